"""The README's pictures, from projects that have been run: python benchmarks/pictures.py DEMO_FOLDER NOVELS_SETTINGS"""

import shutil
import sys
from pathlib import Path

import altair as alt
import pandas as pd
from playwright.sync_api import sync_playwright

import monitor
from monitor.redact import expand
from monitor.report.charts import CONFIG, LINE, MUTED

DOCS = Path(__file__).parents[1] / "docs"
PERIOD, CENSUS_YEAR = "1880-1899", 1880
NAMED = "(datum.share > 0.2 && datum.word !== 'musician') || datum.word === 'engineer'"  # the others crowd together


def demo(folder: Path) -> None:
    """The page's top, with the sections between it and the mentions put away."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 1400})
        page.goto((folder.resolve() / "report.html").as_uri())
        page.add_style_tag(
            content="nav, #stories aside, .tools, #stories .note, .card:nth-of-type(n+5) { display: none }"
        )
        page.wait_for_selector("body[data-drawing=no]")
        box = page.locator("#mentions .split").bounding_box()
        assert box
        clip = {"x": 0, "y": 0, "width": 1100, "height": box["y"] + box["height"] + 10}
        page.screenshot(path=DOCS / "report.png", clip=clip)  # type: ignore[arg-type]


def census(config: str) -> None:
    settings = monitor.load_settings(config)
    assert settings.world
    chosen = f"WHERE metric = 'centred_cosine' AND period = '{PERIOD}'"
    least = settings.changes.min_occurrences
    leans = monitor.sql(f"SELECT word, value FROM bias_trend {chosen} AND occurrences >= {least}", settings)
    shares = pd.read_csv(expand(settings.world.path))
    shares = shares[shares["Census year"] == CENSUS_YEAR].rename(columns={"Occupation": "word", "Female": "share"})
    rows = leans.merge(shares[["word", "share"]]).dropna()
    x = alt.X("share:Q", title=f"Women in the occupation, US census of {CENSUS_YEAR}", axis=alt.Axis(format="%"))
    base = alt.Chart(rows).encode(x=x, y=alt.Y("value:Q", title="← male · lean in the novels · female →"))
    names = base.transform_filter(NAMED).encode(text="word:N")
    subtitle = f"{len(rows)} occupations in English novels of {PERIOD}; r = {rows.value.corr(rows.share):.2f}"
    chart = alt.layer(base.mark_circle(color=LINE, size=45), names.mark_text(color=MUTED, align="left", dx=6))
    chart = chart.properties(title=alt.Title("The novels' occupations lean as the census does", subtitle=subtitle))
    chart.properties(width=560, height=300, config=CONFIG).save(DOCS / "census.png", scale_factor=1.5)


if __name__ == "__main__":
    demo(Path(sys.argv[1]))
    census(sys.argv[2])
