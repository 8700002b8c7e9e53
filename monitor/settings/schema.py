"""Every setting, declared once, with its default and its checks."""

import datetime
import hashlib
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from monitor.enums import Occasion
from monitor.errors import suggestion
from monitor.measures.registry import OPTIONAL, STANDARD
from monitor.settings import wordlists
from monitor.settings.cron import Cron
from monitor.settings.default_encoder import DEFAULT_ENCODER
from monitor.settings.periods import Calendar
from monitor.settings.word_file import read_words

LONGEST_NAME = 100
_PASSWORD = re.compile(r":[^:/?]*(?=@)|(?<=[?&])pass(word)?=[^&]*")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    if not (match := re.fullmatch(r"(\d{1,5}) ?([smhdw])", str(value))):
        raise ValueError('write a number and a unit (s, m, h, d or w), such as "3d"')
    return timedelta(**{_UNITS[match[2]]: int(match[1])})


def _named_list(value: Any, info: ValidationInfo) -> Any:
    """A string names a built-in list, or a file with a word or phrase on each line."""
    if not isinstance(value, str):
        return value
    if value in wordlists.built_in():
        return list(wordlists.built_in()[value].words)
    path = (info.context or {}).get("folder", Path()) / value
    if not path.is_file():
        raise ValueError(
            f"'{value}' is neither a file nor a built-in list. Put words in brackets, or name a list. "
            + suggestion(value, wordlists.built_in())
        )
    return read_words(path, value)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | date) else value


Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Text = Annotated[str, BeforeValidator(_as_text)]
Duration = Annotated[timedelta, BeforeValidator(_duration)]
Words = Annotated[
    list[Name],
    Field(min_length=1),
    BeforeValidator(_named_list),
    AfterValidator(lambda terms: list(dict.fromkeys(" ".join(term.split()) for term in terms))),
]
Format = Literal[
    "csv", "json", "jsonl", "parquet", "xlsx", "stata", "text", "pdf", "docx", "html", "tei", "wordpress", "feed"
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                misplaced = cls is not Settings and key in Settings.model_fields
                fix = "Move it above the first [section]." if misplaced else suggestion(key, cls.model_fields)
                raise ValueError(f"unknown setting '{key}'. {fix}")
        return given


class Source(Section):
    name: Name = "default"
    path: str | None = None
    format: Format | None = None
    database: str | None = None
    query: str | None = None
    text: Annotated[list[str], BeforeValidator(_listed)] = []
    date: str | list[str] | None = None
    id: str | None = None
    cluster: str | None = None
    link: str | None = None
    title: str | None = None
    where: dict[str, Annotated[list[Text], BeforeValidator(_listed)]] = {}
    date_format: str | None = None
    date_origin: datetime.date | None = None
    encoding: str | None = None
    sheet: str | None = None
    rolling: bool = False
    quiet_after: Duration | None = None
    deadline: Duration | None = None
    strip: Annotated[list[str], BeforeValidator(_listed)] = []

    @property
    def dates(self) -> list[str]:
        """The columns that `date` names."""
        return [self.date] if isinstance(self.date, str) else self.date or []

    @property
    def is_of_frames(self) -> bool:
        """Its documents come from Python, so there is nothing to read again."""
        return not (self.path or self.query)

    @field_validator("strip")
    @classmethod
    def _patterns(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                regex.compile(pattern)
            except regex.error as error:
                raise ValueError(f"'{pattern}' is not a regular expression: {error}") from None
        return patterns

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding. Try utf-8, cp1252 or shift_jis") from None
        return name

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if bool(self.database) != bool(self.query) or (self.path and self.query):
            raise ValueError("give either `path`, or both `database` and `query`")
        if self.is_of_frames and "name" not in self.model_fields_set:
            raise ValueError("give a `path` (or only a `name`, for documents that come from Python)")
        return self


class Segmentation(Section):
    """A way to divide the corpus. With no column, it goes by the source's name."""

    column: str | None = None
    table: str | None = None


def _segmentation(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return {} if value.strip().lower() == "source" else {"column": value}


class Training(Section):
    dimensions: int = Field(default=100, ge=2, le=1000)
    window: int = Field(default=5, ge=1, le=50)
    min_count: int = Field(default=5, ge=1)
    epochs: Literal["auto"] | int = "auto"
    splits: int = Field(default=1, ge=0, le=20)
    min_tokens: int = Field(default=100_000, ge=0)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @field_validator("epochs", mode="before")
    @classmethod
    def _epochs(cls, value: Any) -> Any:
        if value != "auto" and not (type(value) is int and 1 <= value <= 1000):
            raise ValueError('use "auto" or a whole number from 1 to 1000')
        return value


class Changes(Section):
    false_discovery_rate: float = Field(default=0.05, gt=0, lt=1)
    baseline_periods: int = Field(default=4, ge=1)
    min_occurrences: int = Field(default=20, ge=1)
    min_units: int = Field(default=8, ge=1)
    min_displacement: float = Field(default=0.1, ge=0, le=2)
    discoveries: int = Field(default=15, ge=0, le=1000)
    whole_trend: bool = False
    adjust_for: Name | None = None
    not_related: Annotated[list[Name], BeforeValidator(_listed)] = []


class Alert(Section):
    url: str = Field(min_length=1)
    on: Annotated[list[Occasion], BeforeValidator(_listed)] = [each for each in Occasion if each is not Occasion.DIGEST]

    @property
    def address(self) -> str:
        """Stands for the recipient, without giving the URL away. Correcting a password keeps it."""
        return hashlib.sha256(_PASSWORD.sub("", self.url).encode()).hexdigest()[:16]


class World(Section):
    path: str
    toward: str | None = None
    word: str | None = None
    year: str | None = None
    share: str | None = None


class Analogies(Section):
    questions: list[tuple[Name, Name, Name]] = []
    pairs: int = Field(default=15, ge=0, le=500)


class Contextual(Section):
    model: str = Field(default=DEFAULT_ENCODER, min_length=1)
    uses: int = Field(default=100, ge=0, le=2000)
    sentences: int = Field(default=40, ge=2, le=10_000)
    layers: int | None = Field(default=None, ge=1)


class Search(Section):
    queries: str | None = None
    cutoffs: Annotated[list[Annotated[int, Field(ge=1, le=200)]], BeforeValidator(_listed), Field(min_length=1)] = [10]
    sample: int = Field(default=50_000, ge=10, le=5_000_000)
    bi_encoder: str | None = None
    cross_encoder: str | None = None
    depth: int = Field(default=50, ge=1, le=200)
    transfer_seeds: int = Field(default=0, ge=0, le=50)


class Classifier(Section):
    classes: str | None = None
    examples: str | None = None


class Settings(Section):
    """The contents of monitor.toml. Read a file with `load_settings`."""

    name: Name = "corpus"
    database: str = "sqlite:///monitor.db"
    workspace: str = "workspace"
    report: str = "report.html"
    about: str | None = None
    passages: bool = True
    period: str | list[Text] = "year"
    timezone: str = "UTC"
    schedule: str = "0 3 * * *"
    close_after: Duration = timedelta(days=3)
    metrics: Annotated[list[str], BeforeValidator(_listed)] = []
    language: str | None = None
    repeats: Literal["once", "all"] = "once"
    vectors: str | None = None
    sources: list[Source] = []
    concepts: dict[Name, Words] = {}
    biases: dict[Name, Annotated[list[str], Field(min_length=2)]] = Field({"gender": ["female", "male"]}, min_length=1)
    track: dict[Name, Words] = {}
    weat: dict[Name, tuple[str, str]] = {}
    pairs: dict[Name, Annotated[list[list[Name]], Field(min_length=1)]] = {}
    merge: dict[Name, Annotated[list[Name], BeforeValidator(_listed)]] = {}
    segments: dict[Name, Annotated[Segmentation, BeforeValidator(_segmentation)]] = {}
    training: Training = Training()
    changes: Changes = Changes()
    alerts: list[Alert] = []
    world: World | None = None
    analogies: Analogies | None = None
    contextual: Contextual | None = None
    search: Search | None = None
    classifier: Classifier | None = None
    _folder: Path = Path()
    _file_name: str = ""

    def model_post_init(self, context: Any) -> None:
        self._folder = (context or {}).get("folder", Path.cwd())
        self._file_name = (context or {}).get("file_name", "")

    @field_validator("period", mode="before")
    @classmethod
    def _period(cls, period: Any) -> Any:
        period = [str(bound) for bound in period] if isinstance(period, list) else str(period).lower()
        Calendar(period)
        return period

    @field_validator("metrics")
    @classmethod
    def _metrics(cls, names: list[str]) -> list[str]:
        known = ["all", *STANDARD, *OPTIONAL]
        for name in names:
            if name not in known:
                raise ValueError(f"there is no metric '{name}'. {suggestion(name, known)}")
        return [name for name in OPTIONAL if name in names or "all" in names]

    @field_validator("language")
    @classmethod
    def _language(cls, code: str | None) -> str | None:
        if code is None:
            return None
        if not (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", code.strip().lower())):
            raise ValueError('give one language by its code, such as "en" or "de"')
        return match[1]

    @field_validator("timezone")
    @classmethod
    def _timezone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"'{name}' is not a time zone. Use a name such as Europe/Vienna") from None
        return name

    @field_validator("schedule")
    @classmethod
    def _schedule(cls, expression: str) -> str:
        Cron(expression, "UTC")
        return expression

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        if len({source.name for source in self.sources}) < len(self.sources):
            raise ValueError("sources: give each source its own `name`")
        known = [*self.concepts, *wordlists.built_in()]
        for bias, names in self.biases.items():
            if len(set(names)) < len(names):
                raise ValueError(f"biases.{bias}: name each concept once")
            _require_known(f"biases.{bias}", "concept", names, known)
        for test, lists in self.weat.items():
            _require_known(f"weat.{test}", "tracked list", list(lists), list(self.track))
        _require_known("pairs", "bias", list(self.pairs), list(self.biases))
        for bias, pairs in self.pairs.items():
            if any(len(set(pair)) != len(pair) or len(pair) != len(self.biases[bias]) for pair in pairs):
                raise ValueError(f"pairs.{bias}: give each entry one word for each of: {', '.join(self.biases[bias])}")
        if self.world and self.world.toward:
            in_biases = [name for names in self.biases.values() for name in names]
            _require_known("world.toward", "concept of a bias", [self.world.toward], in_biases)
        if self.classifier and self.classifier.classes:
            _require_known("classifier.classes", "tracked list", [self.classifier.classes], list(self.track))
        if self.changes.adjust_for:
            _require_known("changes.adjust_for", "entry of [segments]", [self.changes.adjust_for], list(self.segments))
        if self.vectors and self.segments:
            raise ValueError("[segments] divides documents, and a project of `vectors` has none")
        if self.vectors and self.sources:
            raise ValueError("give either `vectors` or [[sources]]; for both, make two projects")
        return self

    @property
    def side_files(self) -> list[str]:
        """The paths that results depend on, apart from the sources."""
        tables = (self.world and self.world.path, self.classifier and self.classifier.examples)
        paths = [self.vectors, self.search and self.search.queries, *tables]
        paths += [each.table for each in self.segments.values()]
        models = [self.contextual.model] if self.contextual else []
        models += filter(None, (self.search.bi_encoder, self.search.cross_encoder) if self.search else ())
        return [path for path in paths if isinstance(path, str)] + [m for m in models if (self.folder / m).is_dir()]

    @property
    def splits(self) -> int:
        return 0 if self.vectors else self.training.splits

    @property
    def encoder(self) -> Contextual | None:
        """[contextual], if it gives the senses and the verdicts of drift."""
        return self.contextual if self.contextual and self.contextual.uses else None

    @property
    def exact_copies(self) -> bool:
        """Whether texts that differ only in spacing are told apart."""
        return self.repeats == "all"

    @property
    def folder(self) -> Path:
        """Where relative paths start."""
        return self._folder

    @property
    def file(self) -> Path:
        """The settings file or, for settings made in Python, their folder."""
        return self._folder / self._file_name

    @property
    def calendar(self) -> Calendar:
        return Calendar(self.period, self.timezone)

    @property
    def idle_concepts_note(self) -> str | None:
        idle = ", ".join(name for name in self.concepts if name not in self.concepts_in_use)
        return f"No bias names these concepts, so they are not measured: {idle}. Add one to [biases]." if idle else None

    @property
    def concepts_in_use(self) -> dict[str, list[str]]:
        return {
            name: self.concepts.get(name) or list(wordlists.built_in()[name].words)
            for names in self.biases.values()
            for name in names
        }


def _require_known(place: str, kind: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}: there is no {kind} '{name}'. {suggestion(name, known)}")
