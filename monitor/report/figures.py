"""The figures of a card: which chart, with which rows, and what to say beneath it."""

from dataclasses import dataclass

from monitor.report.cards import PER_USES, Card
from monitor.report.plain_words import COURSES, GAP, from_to, score_unit
from monitor.report.series import Series, rounded
from monitor.report.views import PageData, Views, records

MOST_GAPS_DRAWN = 25
GAP_KEY = "Lines are 95% intervals. A point is filled if the gap stands when all the other tests are allowed for."

_DRIFT = {  # by lens
    "context": (
        "context_displacement",
        "How far the words around it are from those of the {} period; 1 is unrelated. Grey is what noise gives. "
        "The test gives long documents less weight, so its figure can differ.",
    ),
    "encoder": (
        "pair_distance",
        "How far its uses are from those of the {} period. Grey is the distance between two uses of one period.",
    ),
}


@dataclass(frozen=True)
class Figure:
    spec: str  # the function in `charts`; for a score, with the number of its contrast
    title: str
    caption: str
    columns: list[str]
    cells: list[list[object]]  # a row for each period, where there is a `course`
    course: PageData | None = None  # the places of its first and last periods, and a label

    def rows(self, periods: list[PageData]) -> list[PageData]:
        """As `cardRows` in the page's script."""
        rows = [dict(zip(self.columns, cells, strict=True)) for cells in self.cells]
        if not self.course:
            return rows
        rows[self.course["first"]]["label"] = self.course["label"]
        inside = range(self.course["first"], self.course["last"] + 1)
        return [row | periods[at] | {"inCourse": at in inside} for at, row in enumerate(rows)]


def figures_of(card: Card, views: Views, series: Series) -> list[Figure]:
    if card.segmentation:
        return [_gaps(card, views, series)] if card.course == GAP else []
    found = [_score(card, views, series)] if card.topic.bias else [_company(card), _drift(card, views, series)]
    # Results that an earlier release stored have no scores until the next run.
    return [figure for figure in found if figure] or [_company(card)]


def _score(card: Card, views: Views, series: Series) -> Figure | None:
    contrast = views.contrast(str(card.topic.bias), str(card.topic.toward))
    caption = f"The tested score: {score_unit(contrast, card.topic.lens)}. Green is its 95% interval, cut if huge."
    rows, spec = series.rows("score_trend", **vars(card.topic)), f"bias{views.contrasts.index(contrast)}"
    return _over_time(card, spec, caption, ["value", "low", "high", "uses"], rows)


def _drift(card: Card, views: Views, series: Series) -> Figure | None:
    """A change over several periods shows best from the first period, but the word may be too rare there."""
    metric, caption = _DRIFT[card.topic.lens]
    rows = {reference: series.drift(card.topic.word, metric, reference) for reference in ("first", "previous")}
    is_long = card.last_period not in (None, card.period)
    # With few uses all along, a whole change still stands out more than its steps do.
    first_serves = _has_line(rows["first"]) or (_has_values(rows["first"]) and not _has_line(rows["previous"]))
    reference = "first" if is_long and first_serves else "previous"
    caption, columns = caption.format(reference), ["value", "noise_floor"]
    if is_long and reference == "previous":
        caption += " A change that stays is a single peak here."
    if _has_values([row for row in rows[reference] if row["scant"]]):
        caption += f" At a cross, either period has under {views.fewest_uses} uses, and chance can give far more."
        columns.append("scant")
    return _over_time(card, "drift", caption, columns, rows[reference])


def _has_values(rows: list[PageData]) -> bool:
    return any(row["value"] is not None for row in rows)


def _has_line(rows: list[PageData]) -> bool:
    return _has_values([row for row in rows if not row["scant"]])


def _over_time(card: Card, spec: str, caption: str, columns: list[str], rows: list[PageData]) -> Figure | None:
    if not _has_values(rows):
        return None
    labels, last = [row["period"] for row in rows], card.last_period or card.period
    label = f"{COURSES[card.course]}: {from_to(card.period, last)}"
    course = {"first": labels.index(card.period), "last": labels.index(last), "label": label}
    cells = [[row[name] if name in ("uses", "scant") else rounded(row[name]) for name in columns] for row in rows]
    caption += " Orange marks the change"
    caption += ", and a hollow point a period that is still open." if rows[-1]["provisional"] else "."
    return Figure(spec, card.headline, caption, columns, cells, course)


def _company(card: Card) -> Figure:
    cells = [[row["context_word"], round(row["rate_before"], 1), round(row["rate_after"], 1)] for row in card.context]
    caption = "The words behind the change, and how often each stood near 100 uses."
    return Figure("context", card.headline, caption, ["word", "before", "after"], cells)


def _gaps(card: Card, views: Views, series: Series) -> Figure:
    key = {name: value for name, value in vars(card.topic).items() if name != "lens"}
    tested = series.select("segment_gaps", segmentation=card.segmentation, test="gap", **key).dropna(subset="effect")
    rows = records(tested.sort_values(["p_value", "segment"]).head(MOST_GAPS_DRAWN).sort_values("effect"))[::-1]
    cells = [
        [
            row["segment"] + ("" if row["lens"] == card.topic.lens else " *"),
            *(rounded(PER_USES * row[name]) for name in ("effect", "low", "high")),
            row["verdict"] == "differs",
        ]
        for row in rows
    ]
    contrast = views.contrast(str(card.topic.bias), str(card.topic.toward))
    caption = f"Each {card.segmentation} less the others, in {score_unit(contrast, card.topic.lens)}. "
    caption += f"Right of zero is toward {contrast.toward}. {GAP_KEY}"
    if any(row["lens"] != card.topic.lens for row in rows):
        caption += f" * Counted by {'related' if card.topic.lens == 'direct' else 'the concepts’ own'} words."
    if len(tested) > len(rows):
        caption += f" These are the {len(rows)} surest of {len(tested)}."
    return Figure("forest", card.headline, caption, ["word", "value", "low", "high", "differs"], cells)
