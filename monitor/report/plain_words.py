"""What the report calls the fixed words of the results, and how it explains them."""

from collections.abc import Sequence

from monitor.enums import Course, Shortage, Status
from monitor.text.lexicon import Contrast

TREND, STEP, GAP = "trend", "step", "gap"  # cards that follow no story
# In the order of the page.
COURSES = {
    Course.LASTING: "Lasting",
    Course.GRADUAL: "Gradual",
    Course.NEW: "Unconfirmed",
    TREND: "Long-run trend",
    STEP: "One period",
    Course.ENDED: "Ended",
    Course.SPIKE: "Spike",
    GAP: "Gap",
}
MEANINGS = {
    Course.LASTING: "it has stayed",
    Course.GRADUAL: "it built up over many periods, and has stayed",
    Course.NEW: "one period stands out, and the others do not show whether that stays",
    TREND: "the whole span has a slope, which is weaker evidence",
    STEP: "it differs from the periods before it",
    Course.ENDED: "it held for some periods, then faded",
    Course.SPIKE: "it faded at once",
}
NOTES = {
    TREND: "The whole span has a slope. It has not been shown to go beyond the usual movement between periods.",
    STEP: "This period differs from those before it.",
    GAP: "It describes what each wrote about, and how. It is no verdict on them.",
}
STATUSES = {status.value: status.replace("_", " ") for status in Status} | {
    Status.OK: "",
    Status.NO_BAND: "no interval",
    Status.CONCEPT_PARTIAL: "some concept words are missing",
    Status.CONCEPT_MISSING: "a concept's words are missing",
    Status.WORD_TOO_RARE: "word too rare",
    Status.PERIOD_TOO_SMALL: "too little text for a model",
    Status.NEEDS_TEXT: "this needs the text",
    Status.NO_WORLD_DATA: "no real shares for these years",
    Status.NO_RESULTS: "the queries found nothing",
    Status.GROUP_MISSING: "a group has no examples",
}
# Each is filled from the settings of `training` and `changes`.
SHORTAGES = {
    Shortage.TOO_FEW_USES: "the word has under {min_occurrences} uses before or after. Longer periods would help, or "
    "tracking a list of like words",
    Shortage.TOO_FEW_UNITS: "the word is in under {min_units} {units} before or after. Longer periods would help, "
    "or more sources",
    Shortage.CONCEPT_MISSING: "no word of a concept occurs. Give that concept more words",
    Shortage.PERIOD_TOO_SMALL: "a change of meaning needs models, and so periods of {min_tokens:,} words. Longer "
    "periods would help",
    Shortage.UNDER_TRAINED: "the model of one side is under-trained. More `epochs` would help, or longer periods",
    Shortage.NO_VECTOR: "the word is too rare for a model to learn its meaning. Longer periods would help",
    Shortage.NOTHING_IN_COMMON: "no segment uses the word on both sides. Coarser segments would help",
    Shortage.NO_TEXT: "one side has no text that counts. Check the settings `language` and `strip`",
}


def others_of(contrast: Contrast) -> str:
    return " and ".join(contrast.others)


def score_unit(contrast: Contrast, lens: str) -> str:
    counted = "{} words" if lens == "direct" else "words related to {}"
    others = counted.format(others_of(contrast))
    less = others if len(contrast.others) == 1 else f"the mean of {others}"
    return f"{counted.format(contrast.toward)} near every 100 uses, less {less}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def from_to(first: object, last: object) -> str:
    """One value, if the two are the same."""
    return f"{first}" if first == last else f"{first} to {last}"


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def figure(value: float, sign: str = "") -> str:
    """A score, with a true minus."""
    return f"{value:{sign if round(value, 1) else ''}z,.1f}".replace("-", "−")
