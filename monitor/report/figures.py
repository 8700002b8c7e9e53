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
        "How far the words around it are from those of the {} period; 1 is unrelated. Grey is what noise gives, "
        "and where uses are few, chance can give far more.",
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
    found = [_score(card, views, series)] if card.topic.bias else [_company(card), _drift(card, series)]
    # Results that an earlier release stored have no scores until the next run.
    return [figure for figure in found if figure] or [_company(card)]


def _score(card: Card, views: Views, series: Series) -> Figure | None:
    contrast = views.contrast(str(card.topic.bias), str(card.topic.toward))
    caption = f"The tested score: {score_unit(contrast, card.topic.lens)}. Green is its 95% interval, cut if huge."
    rows, spec = series.rows("score_trend", **vars(card.topic)), f"bias{views.contrasts.index(contrast)}"
    return _over_time(card, spec, caption, ["value", "low", "high", "uses"], rows)


def _drift(card: Card, series: Series) -> Figure | None:
    """A change over several periods shows best from the first period, but the word may be too rare there."""
    metric, caption = _DRIFT[card.topic.lens]

    def measured_from(reference: str, note: str = "") -> Figure | None:
        rows = series.rows("drift_trend", metric=metric, reference=reference, word=card.topic.word)
        return _over_time(card, "drift", caption.format(reference) + note, ["value", "noise_floor"], rows)

    if card.last_period in (None, card.period):
        return measured_from("previous")
    return measured_from("first") or measured_from("previous", " A change that stays is a single peak here.")


def _over_time(card: Card, spec: str, caption: str, columns: list[str], rows: list[PageData]) -> Figure | None:
    if all(row["value"] is None for row in rows):
        return None
    labels, last = [row["period"] for row in rows], card.last_period or card.period
    label = f"{COURSES[card.course]}: {from_to(card.period, last)}"
    course = {"first": labels.index(card.period), "last": labels.index(last), "label": label}
    cells = [[row[name] if name == "uses" else rounded(row[name]) for name in columns] for row in rows]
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
