"""The fixed words of the results. The views hold each in lower case."""

from enum import StrEnum, auto


class Status(StrEnum):
    """Whether a value is there and, if not, why."""

    OK = auto()
    NO_BAND = auto()
    CONCEPT_PARTIAL = auto()
    UNEQUAL_LISTS = auto()
    CONCEPT_MISSING = auto()
    PAIRS_MISSING = auto()
    WORD_TOO_RARE = auto()
    WORD_MISSING = auto()
    PERIOD_TOO_SMALL = auto()
    UNDER_TRAINED = auto()
    NEEDS_TEXT = auto()
    NO_EARLIER_PERIOD = auto()
    ALIGNMENT_FAILED = auto()
    NO_SPREAD = auto()
    NO_PAIRS = auto()
    NO_WORLD_DATA = auto()
    TOO_FEW_WORDS = auto()
    NO_RESULTS = auto()
    QUERY_NOT_NEUTRAL = auto()
    GROUP_MISSING = auto()
    TOO_FEW_CLASSES = auto()
    TOO_FEW_EXAMPLES = auto()


class Verdict(StrEnum):
    CHANGED = auto()
    CORPUS_WIDE = auto()
    DIFFERS = auto()
    NO_EVIDENCE = auto()
    TOO_LITTLE_DATA = auto()


class Family(StrEnum):
    """Tests whose false discoveries are controlled together."""

    TRACKED = auto()
    DISCOVERED = auto()
    STORY = auto()
    GAP = auto()


class Kind(StrEnum):
    BIAS = auto()
    DRIFT = auto()


class Span(StrEnum):
    """The column `test`: one period against those before it, or the trend over all."""

    PERIOD = auto()
    TREND = auto()


class GapTest(StrEnum):
    GAP = auto()
    GAP_CHANGE = auto()


class Scope(StrEnum):
    WORD = auto()
    GROUP = auto()
    CORPUS = auto()


class LensName(StrEnum):
    DIRECT = auto()
    THEMATIC = auto()
    CONTEXT = auto()
    ENCODER = auto()


class Side(StrEnum):
    BEFORE = auto()
    AFTER = auto()
    EXAMPLE = auto()


class Pick(StrEnum):
    """How a passage was picked."""

    CLEAREST = auto()
    TYPICAL = auto()


class Reference(StrEnum):
    """The period that drift is measured from."""

    PREVIOUS = auto()
    FIRST = auto()


class Course(StrEnum):
    """How a story has gone so far."""

    NEW = auto()
    SPIKE = auto()
    LASTING = auto()
    ENDED = auto()
    GRADUAL = auto()


class Shortage(StrEnum):
    """Which limit kept a test from being made."""

    TOO_FEW_USES = auto()
    TOO_FEW_UNITS = auto()
    CONCEPT_MISSING = auto()
    PERIOD_TOO_SMALL = auto()
    UNDER_TRAINED = auto()
    NO_VECTOR = auto()
    NOTHING_IN_COMMON = auto()
    NO_TEXT = auto()


class Doubt(StrEnum):
    """What a test that passed at first turned out to rest on."""

    ECHOES = auto()
    ONE_PERIOD = auto()
    BROKEN_WORDS = auto()


class Occasion(StrEnum):
    """What an alert can be sent on."""

    NEW = auto()
    LASTING = auto()
    FAILURE = auto()
    QUIET = auto()
    DIGEST = auto()
