"""Clears the hosts that were not found from stored failures. After a bare @, part of a password passed for one."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

_PROSE = {"runs": "message", "alerts": "body", "failing": "message"}
_UNKNOWN_HOST = re.compile(
    r"(?P<before>The database \S+://\*\*\*@)(?:(?! failed: ).)* failed: "
    r"""(?:failed to resolve host (['"]).*?\2: |could not translate host name ".*?" to address: |(?=\[Errno))"""
)


def upgrade() -> None:
    for table, column in _PROSE.items():
        _clear(table, column)


def _clear(table: str, column: str) -> None:
    suspects = sa.text(f"SELECT DISTINCT {column} FROM monitor_{table} WHERE {column} LIKE :failures")
    update = sa.text(f"UPDATE monitor_{table} SET {column} = :shown WHERE {column} = :stored")
    for stored in op.get_bind().execute(suspects, {"failures": "%The database %"}).scalars().all():
        if (shown := _UNKNOWN_HOST.sub(r"\g<before>*** failed: its host was not found: ", stored)) != stored:
            op.get_bind().execute(update, {"shown": shown, "stored": stored})
            op.get_context().config.attributes["cleared_secrets"] = True  # type: ignore[union-attr]
