"""A report in a real browser."""

import re
from contextlib import contextmanager

PHONE = {"viewport": {"width": 375, "height": 700}}


@contextmanager
def opened(browser, project, fragment="", settle=True, **options):
    """Fails on anything in the console, and on any request but for the page itself."""
    url, problems = project.page.as_uri(), []
    page = browser.new_context(offline=True, **options).new_page()
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith((url, "blob:", "data:")) or problems.append(request.url))
    page.goto(url + fragment)
    yield settled(page) if settle else page
    page.context.close()
    assert problems == []


def settled(page):
    page.evaluate("new Promise(resume => setTimeout(resume, 20))")  # `toggle` and `hashchange` come a moment late
    page.wait_for_selector("body[data-drawing=no]", timeout=120_000)
    return page


def points(page, chart):
    marks = page.locator(f"{chart} .role-mark.mark-symbol path[aria-label]")
    return sorted(set(marks.evaluate_all("all => all.map(each => each.getAttribute('aria-label'))")))


def cells(table):
    return table.locator("tbody tr").evaluate_all("all => all.map(row => [...row.cells].map(each => each.textContent))")


def downloaded(page, button):
    page.wait_for_timeout(120)  # Chromium silently drops the eleventh download within a second
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def numbers(text):
    return [float(each.replace("−", "-")) for each in re.findall(r"−?\d+\.\d", text)]


def drawn(chart, name):
    labels = chart.locator(".role-mark.mark-symbol path[aria-label]").evaluate_all(
        "all => all.map(each => each.getAttribute('aria-label'))"
    )
    return [float(re.search(f"{name}: ([^;]+)", label)[1].replace("−", "-")) for label in labels]
