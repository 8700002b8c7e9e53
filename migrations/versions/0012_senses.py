"""The senses of tracked words, and their passages."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    _table("senses", texts="period word label status", reals="value low high", wholes="sense uses")
    _period_view("senses", "t.word, t.sense, t.label, t.value AS share, t.low, t.high, t.uses, t.status")
    _table(
        "sense_passages",
        texts="period word source document_id date text_digest passage marks segments",
        wholes="sense rank",
    )
    columns = "t.word, t.sense, t.rank, t.source, t.document_id, t.date, t.passage, t.marks, t.segments"
    _period_view("sense_passages", f"{columns}, 'example' AS side, 'typical' AS choice")


def _table(name: str, texts: str, wholes: str, reals: str = "") -> None:
    kinds = ((texts, sa.Text), (reals, sa.Double), (wholes, sa.BigInteger))
    columns = (sa.Column(column, kind) for names, kind in kinds for column in names.split())
    op.create_table(f"monitor_{name}", sa.Column("corpus", sa.Text, nullable=False), *columns)


def _period_view(name: str, columns: str) -> None:
    op.execute(
        f"CREATE VIEW {name} AS SELECT t.corpus, t.period, p.period_start, p.provisional, {columns}, p.run_id "
        f"FROM monitor_{name} t JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )
