"""Clears lists of columns from stored failures. A download's could be an error page's words, with its token."""

import json
import re

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

_PROSE = {"runs": "message", "alerts": "body", "failing": "message"}
_COLUMNS = re.compile(r"(: no (?:column '[^']*' is|\w+ column was found) among: ).*?(?=\. (?:Name it with|Call it))")
_MAY_BE_A_DOWNLOAD = re.compile(r"https?://|\$\{", re.IGNORECASE)


def upgrade() -> None:
    for corpus in _corpora_with_downloads():
        for table, column in _PROSE.items():
            _clear(table, column, corpus)


def _corpora_with_downloads() -> set[str]:
    recorded = op.get_bind().execute(sa.text("SELECT DISTINCT corpus, settings FROM monitor_runs")).all()
    return {
        corpus
        for corpus, settings in recorded
        for source in json.loads(settings or "{}").get("sources", [])
        if _MAY_BE_A_DOWNLOAD.match(source.get("path") or "")
    }


def _clear(table: str, column: str, corpus: str) -> None:
    suspects = sa.text(f"SELECT DISTINCT {column} FROM monitor_{table} WHERE corpus = :corpus AND {column} LIKE :lists")
    update = sa.text(f"UPDATE monitor_{table} SET {column} = :shown WHERE corpus = :corpus AND {column} = :stored")
    for stored in op.get_bind().execute(suspects, {"corpus": corpus, "lists": "% among: %"}).scalars().all():
        if (shown := _COLUMNS.sub(r"\1***", stored)) != stored:
            op.get_bind().execute(update, {"corpus": corpus, "shown": shown, "stored": stored})
            op.get_context().config.attributes["cleared_secrets"] = True  # type: ignore[union-attr]
