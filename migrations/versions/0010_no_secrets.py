"""Clears the tokens that came from an address in a ${VARIABLE}, where its last part was stored as a file's name."""

import json
import os
import re
from urllib.parse import unquote, urlsplit

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_ENDING = r"\.(?:xml|rss|atom|csv|tsv|jsonl?|ndjson|parquet|xlsx|txt|zip)(?:\.(?:gz|bz2|xz|zst))?"
_NAMED_IN_A_MESSAGE = re.compile(rf"(?:^|For example, )([^\s/]+{_ENDING})(?=[ :,])")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w~%+=-]{8,}")
_OF_SOURCE = "corpus = :corpus AND source = :source"
_PROSE = {
    "rejected": ("reason", "content"),
    "runs": ("message",),
    "alerts": ("title", "body", "quotation"),
}
_FROM_A_SERVER = {"documents": ("key", "id", "link", "fields"), "passages": ("document_id",), **_PROSE}


def upgrade() -> None:
    for (corpus, source), written in _sources_behind_variables().items():
        names = _stored_names(corpus, source, written)
        tokens = {token for token in _tokens_in(_expanded(written)) if token not in written}
        for name in names:
            shown = _shown_as(name, written)
            for table in ("documents", "rejected"):
                renamed = "replace(file, :name, :shown)"
                query = f"UPDATE monitor_{table} SET file = {renamed} WHERE {_OF_SOURCE} AND file <> {renamed}"
                _execute(query, corpus=corpus, source=source, name=name, shown=shown)
            _replace(_PROSE, corpus, name, shown)
            tokens.update(filter(_TOKEN.fullmatch, [name.partition(".")[0]]))
        for token in tokens:
            _replace(_FROM_A_SERVER, corpus, token, "***")
        if names or tokens:
            op.get_context().config.attributes["cleared_secrets"] = True  # type: ignore[union-attr]
            # The report may quote a link, so the next run writes it again.
            _execute("UPDATE monitor_corpora SET results_key = 'cleared' WHERE corpus = :corpus", corpus=corpus)


def _execute(query: str, **values: str) -> sa.CursorResult:
    return op.get_bind().execute(sa.text(query), values)


def _sources_behind_variables() -> dict[tuple[str, str], str]:
    """The last such path of each source, as the settings wrote it."""
    found: dict[tuple[str, str], str] = {}
    for corpus, settings in _execute("SELECT corpus, settings FROM monitor_runs ORDER BY id").all():
        for source in json.loads(settings or "{}").get("sources", []):
            if _VARIABLE.search(source.get("path") or ""):
                found[corpus, source["name"]] = source["path"]
    # `ingest` alone records no settings, and then a web source is cleared whatever its address.
    never_run = "location = '(web)' AND corpus NOT IN (SELECT corpus FROM monitor_runs)"
    for corpus, source in _execute(f"SELECT corpus, source FROM monitor_files WHERE {never_run}").all():
        found[corpus, source] = "${ADDRESS}"
    return found


def _stored_names(corpus: str, source: str, written: str) -> set[str]:
    """The file names that came out of a variable."""
    if not _VARIABLE.search(_last_part(written)):
        return set()
    of_source = {"corpus": corpus, "source": source}
    places = _execute(f"SELECT location FROM monitor_files WHERE {_OF_SOURCE}", **of_source).scalars().all()
    if places and "(web)" not in places:
        return set()
    names: set[str] = set()
    for table in ("documents", "rejected") if places else ():
        stored = _execute(f"SELECT DISTINCT file FROM monitor_{table} WHERE {_OF_SOURCE}", **of_source).scalars()
        names.update(name.partition("/")[0] for name in stored if name)
    # A source that never delivered has left its name only in the messages of failed runs.
    others = set(_execute("SELECT location FROM monitor_files WHERE corpus = :corpus", corpus=corpus).scalars())
    failed = _execute("SELECT message FROM monitor_runs WHERE corpus = :corpus AND status = 'failed'", corpus=corpus)
    for message in failed.scalars().all():
        named = set(_NAMED_IN_A_MESSAGE.findall(message or "")) - others
        names.update(name for name in named if _TOKEN.fullmatch(name.partition(".")[0]) or name in _expanded(written))
    return {name for name in names if not _VARIABLE.search(name)}


def _expanded(written: str) -> str:
    """As far as the variables are set."""
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], ""), written)


def _tokens_in(address: str) -> list[str]:
    if not address.lower().startswith(("http://", "https://")):
        return []
    parts = [_last_part(address).partition(".")[0], *re.findall(r"=([^&#]+)", address.partition("?")[2])]
    return [part for part in parts if _TOKEN.fullmatch(part)]


def _last_part(address: str) -> str:
    return unquote(urlsplit(address).path.rstrip("/").rpartition("/")[2])


def _shown_as(name: str, written: str) -> str:
    ending, last = re.search(f"{_ENDING}$", name), _last_part(written)
    return last + ending[0] if ending and not last.endswith(ending[0]) else last


def _replace(columns_of: dict[str, tuple[str, ...]], corpus: str, secret: str, shown: str) -> None:
    for table, columns in columns_of.items():
        for column in columns:
            replaced = f"replace({column}, :secret, :shown)"
            query = (
                f"UPDATE monitor_{table} SET {column} = {replaced} WHERE corpus = :corpus AND {column} <> {replaced}"
            )
            _execute(query, corpus=corpus, secret=secret, shown=shown)
