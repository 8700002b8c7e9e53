"""A new sense's share of the uses in the period before it was told apart."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("monitor_senses", sa.Column("share_before", sa.Double))
    # PostgreSQL can add columns to a view that users' own views are built on; SQLite does not mind the drop.
    postgresql = op.get_bind().dialect.name == "postgresql"
    if not postgresql:
        op.execute("DROP VIEW senses")
    op.execute(
        f"CREATE {'OR REPLACE ' if postgresql else ''}VIEW senses AS "
        "SELECT t.corpus, t.period, p.period_start, p.provisional, t.word, t.sense, t.label, t.value AS share, "
        "t.low, t.high, t.uses, t.status, p.run_id, t.words_near, t.share_before FROM monitor_senses t "
        "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )
