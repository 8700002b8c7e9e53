"""How each passage was picked, and its document's segments."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("monitor_passages", sa.Column("choice", sa.Text, server_default="clearest"))
    op.add_column("monitor_passages", sa.Column("segments", sa.Text))
    # PostgreSQL can add columns to a view that users' own views are built on; SQLite does not mind the drop.
    postgresql = op.get_bind().dialect.name == "postgresql"
    if not postgresql:
        op.execute("DROP VIEW passages")
    op.execute(
        f"CREATE {'OR REPLACE ' if postgresql else ''}VIEW passages AS "
        "SELECT t.corpus, t.period, p.period_start, p.provisional, t.finding_id, t.side, t.rank, t.source, "
        "t.document_id, t.date, t.passage, t.marks, p.run_id, t.choice, t.segments FROM monitor_passages t "
        "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )
