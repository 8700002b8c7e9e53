"""Every card of the demo's report, read against SQL."""

import pytest
from browsing import cells, drawn, numbers, opened, settled
from corpora import Project

import monitor

SAME_SERIES = " AND ".join(
    f"s.{name} IS c.{name}" for name in ("bias", "toward", "lens", "scope", "word", "word_group")
)
CARDS = " UNION ALL ".join(
    f"SELECT finding_id, period, effect, bias, toward, lens, scope, word, word_group FROM {view}"
    for view in ("stories", "changes", "discoveries")
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    def run_briefly(config, jobs):
        """The demo's own text and settings, with far less training and fewer discoveries."""
        settings = config.read_text().replace("epochs = 5", "epochs = 2\nsplits = 0\ndimensions = 32")
        config.write_text(settings.replace("[changes]", "[changes]\ndiscoveries = 3"))
        return monitor.run(config, jobs=jobs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("monitor.commands.demo.run", run_briefly)
        monitor.demo(folder := tmp_path_factory.mktemp("demo"))
    return Project(folder)


def test_each_sentence_chart_and_table_agrees_with_sql(browser, demo):
    evidence = {row["finding_id"]: row for row in demo.rows("SELECT * FROM evidence")}
    with opened(browser, demo) as page:
        page.evaluate(
            "document.querySelectorAll('#stories details, #discovered details').forEach(box => box.open = true)"
        )
        cards = settled(page).locator("#stories .card, #discovered .card").all()
        kinds = [check(demo, card, evidence[card.get_attribute("data-finding")]) for card in cards]
    assert kinds.count("bias") >= 3 and kinds.count("drift") >= 3


def check(demo, card, evidence):
    finding = f"'{evidence['finding_id']}'"
    headlines = demo.column(f"SELECT headline FROM stories WHERE finding_id = {finding}") or [evidence["headline"]]
    assert [card.locator(".headline").text_content()] == headlines
    assert evidence["sentence"] == f"{evidence['headline']}. {card.locator('.detail').text_content()}"
    chart, table = card.locator(".chart").first, cells(card.locator(".numbers table").first)
    if evidence["before"] is None:
        words = demo.rows(f"SELECT * FROM context_words WHERE finding_id = {finding} ORDER BY rank")
        assert table == [
            [row["context_word"], f"{row['rate_before']:.1f}", f"{row['rate_after']:.1f}"] for row in words
        ]
        assert drawn(chart, "rate") == [float(rate) for row in table for rate in row[1:]]
        return "drift"
    series = demo.rows(
        f"SELECT DISTINCT s.*, c.effect, c.period AS began FROM ({CARDS}) c JOIN score_trend s ON {SAME_SERIES} "
        f"WHERE finding_id = {finding} AND value IS NOT NULL ORDER BY period_start"
    )
    values = [row["value"] for row in series]
    assert drawn(chart, "value") == pytest.approx(values, rel=1e-3, abs=1e-3)
    assert [numbers(row[1])[0] for row in table if row[1]] == pytest.approx(values, abs=0.06)
    before, after = numbers(card.locator(".size").text_content())[:2]
    assert (before, after) == pytest.approx((evidence["before"], evidence["after"]), abs=0.06)
    assert (after - before) * series[0]["effect"] > 0 and f": {series[0]['began']}" in chart.text_content()
    return "bias"


def test_the_demo_shows_who_is_mentioned(demo):
    first, *_, last = demo.column(
        "SELECT share FROM mention_trend WHERE concept = 'women' AND segment IS NULL ORDER BY period_start"
    )
    assert first < 0.1 < 0.4 < last
    assert "Republican" in demo.column("SELECT DISTINCT segment FROM segment_trend")
