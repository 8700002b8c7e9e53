"""Writes a first settings file from a look at the data."""

import json
import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from monitor.commands.survey import Survey
from monitor.errors import InputError
from monitor.settings.loading import DEFAULT_PATH, first_problem, load_settings
from monitor.settings.schema import Settings, Source
from monitor.sources.ingest import selected_documents
from monitor.text.lexicon import Lexicon

log = logging.getLogger(__name__)

_CLUSTER_NAMES = ("author", "byline", "country", "outlet", "speaker", "user", "username")
_FLAGS = {"date_format": "--date-format", "`encoding`": "--encoding", r"\bformat(`| =)": "--source-format"}
_AS_GIVEN = {"name", "path", "format", "date_format", "date_origin", "encoding"}
_LISTS = {
    "concepts": {"female": "female_wide", "male": "male_wide"},
    "track": {"occupations": "occupations", "traits": "traits"},
}
_TEMPLATE = """\
# Run this with `monitor run`. Paths start at this file's folder.
name = {name}
period = "{period}"  # day, week, month, quarter, year, decade or "20y"
{language}{sources}{segments}
# Each entry below takes words in brackets, a file's name, or a list that `monitor lists` shows.
[concepts]
female = "female_wide"
male = "male_wide"

[biases]  # two or more concepts each, such as religion = ["christian", "muslim", "jewish"]
gender = ["female", "male"]

[track]
occupations = "occupations"
traits = "traits"
# topics = ["immigration", "climate change"]
"""


def init(
    *sources: str | os.PathLike[str],
    config: str | os.PathLike[str] = DEFAULT_PATH,
    text: str | Sequence[str] = (),
    date: str | Sequence[str] | None = None,
    date_format: str | None = None,
    date_origin: str | None = None,
    encoding: str | None = None,
    source_format: str | None = None,
) -> pd.DataFrame:
    """Write `config` for these sources, and return the periods. With no sources, survey the existing settings."""
    path = Path(config)
    if not sources:
        settings = load_settings(path)
        if settings.vectors:
            raise InputError("This project reads `vectors`, so it has no text to survey. Next: monitor run")
        survey = Survey(Lexicon.of(settings))
        for source in settings.sources:
            for document in () if source.is_of_frames else selected_documents(source, settings.folder):
                survey.add(document, source)
        return survey.present(settings)
    if path.exists():
        raise InputError(f"{path} already exists, and was left alone. Edit it, or pass --config with a new name.")
    folder, survey = path.resolve().parent, Survey(Lexicon.of(Settings.model_validate(_LISTS)))
    options = {
        "text": text if isinstance(text, str) else list(text),
        "date": date if date is None or isinstance(date, str) else list(date) or None,
        "date_origin": date_origin,
        "date_format": date_format,
        "encoding": encoding,
        "format": source_format,
    }
    entries, names = [], _names(sources)
    for name, given in zip(names, sources, strict=True):
        try:
            source = Source.model_validate(options | {"name": name, "path": _from_folder(str(given), folder)})
            entries.append(_entry(source, folder, survey))
        except ValidationError as error:
            raise InputError(first_problem(error)) from None
        except InputError as error:  # there is no settings file yet, so name the option too
            named = (f" For init, that is {flag}." for key, flag in _FLAGS.items() if re.search(key, str(error)))
            raise InputError(f"{error}{''.join(named)}") from None
    period, min_tokens = survey.propose()
    language = survey.language()
    setting = f'language = "{language}"  # text in other languages is stored, and does not count\n' if language else ""
    written = _TEMPLATE.format(
        name=_quoted(_free_name(names[0], folder)),
        period=period,
        language=setting,
        sources="".join(entries),
        segments=_segments(survey),
    )
    if min_tokens is not None:
        log.warning(
            "This is little text for word vectors, so min_tokens is set to %d; 100000 is the usual least. "
            "Expect wide bands, and mostly 'too little data'.",
            min_tokens,
        )
        written += (
            f"\n[training]\nmin_tokens = {min_tokens}  # lowered to suit this corpus; 100000 is the usual least\n"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as out:
        out.write(written)
    periods = survey.present(load_settings(path))
    log.info('Wrote %s, with period = "%s". Next: monitor run', path, period)
    return periods


def _segments(survey: Survey) -> str:
    if not (columns := survey.segment_columns()):
        return ""
    listed = ", ".join(f"{name} ({values} values)" for name, values in columns.items())
    log.info("These columns could divide the corpus: %s. Turn them on under [segments].", listed)
    lines = (f"# {_quoted(name)} = {{ column = {_quoted(name)} }}\n" for name in columns)
    return f"\n[segments]  # who says it: series, gaps and drivers for each value of a column\n{''.join(lines)}"


def _entry(source: Source, folder: Path, survey: Survey) -> str:
    """Survey a source, and return its [[sources]] entry."""
    columns, ids, fields, total = set(), set(), Counter[str](), 0
    for document in selected_documents(source, folder):
        survey.add(document, source)
        columns.add(document.columns)
        ids.add(document.fields.get("id"))
        fields.update(document.fields.keys())
        total += 1
    values = source.model_dump(mode="json", include=_AS_GIVEN, exclude_none=True)
    if len(columns) == 1 and not (found := columns.pop()).id:
        values |= {
            key: names if len(names) > 1 else names[0] for key, names in (("text", found.text), ("date", found.date))
        }
        # Row numbers begin again in the next export, where they would overwrite these documents.
        if len(ids) == total and all(ids) and not ids & {"0", "1"}:
            values["id"] = "id"
    elif source.text or source.date:
        values |= source.model_dump(include={"text", "date"}, exclude_defaults=True)
    lines = ["", "[[sources]]", *(f"{key} = {_quoted(value)}" for key, value in values.items())]
    cluster = next((name for name in _CLUSTER_NAMES if name in fields), "author")
    return "\n".join([*lines, f'# cluster = "{cluster}"  # documents that share it are not independent evidence\n'])


def _names(sources: Sequence[str | os.PathLike[str]]) -> list[str]:
    names: list[str] = []
    for given in sources:
        parts = re.split(r"[/\\]", str(given).partition("?")[0].rpartition("@")[2])
        stems = (re.sub(r"[\W_]+", "-", part.partition(".")[0]).strip("-") for part in reversed(parts))
        name = next(filter(None, stems), "corpus")[:80]
        names.append(name if name not in names else f"{name}-{len(names) + 1}")
    return names


def _free_name(name: str, folder: Path) -> str:
    """Settings files in one folder share a database, where a name is a corpus."""
    taken = set()
    for path in folder.glob("*.toml"):
        with suppress(InputError, OSError):
            taken.add(load_settings(path).name)
    return next(each for each in chain([name], (f"{name}-{number}" for number in count(2))) if each not in taken)


def _from_folder(given: str, folder: Path) -> str:
    """A path typed in the working directory, as the settings file must spell it."""
    if "://" in given or "${" in given or Path(given).is_absolute():
        return given
    return Path(os.path.relpath(given, folder)).as_posix()


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
