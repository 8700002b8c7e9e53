"""A digest of each document's words, whatever their spacing."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_PAGE = sa.text(
    "SELECT d.corpus, d.source, d.key, t.text FROM monitor_documents d "
    "JOIN monitor_texts t ON t.corpus = d.corpus AND t.text_digest = d.text_digest "
    "WHERE (d.corpus, d.source, d.key) > (:corpus, :source, :key) ORDER BY d.corpus, d.source, d.key LIMIT 200"
)
_FILL = sa.text(
    "UPDATE monitor_documents SET words_digest = :digest WHERE corpus = :corpus AND source = :source AND key = :key"
)


def upgrade() -> None:
    op.add_column("monitor_documents", sa.Column("words_digest", sa.Text))
    connection, last = op.get_bind(), {"corpus": "", "source": "", "key": ""}
    while page := connection.execute(_PAGE, last).all():
        rows = [{"corpus": row.corpus, "source": row.source, "key": row.key, "digest": _of(row.text)} for row in page]
        connection.execute(_FILL, rows)
        last = rows[-1]


def _of(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:32]
