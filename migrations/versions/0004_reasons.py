"""Why a test had too little data, and what would help."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("monitor_changes", sa.Column("reason", sa.Text))
    op.add_column("monitor_changes", sa.Column("advice", sa.Text))
    # PostgreSQL can add columns to a view that users' own views are built on; SQLite does not mind the drop.
    postgresql = op.get_bind().dialect.name == "postgresql"
    if not postgresql:
        op.execute("DROP VIEW changes")
    op.execute(
        f"CREATE {'OR REPLACE ' if postgresql else ''}VIEW changes AS "
        "SELECT t.corpus, t.period, p.period_start, p.provisional, t.kind, t.test, t.scope, t.bias, t.toward, t.word, "
        "t.word_group, t.finding_id, t.baseline_start, t.lens, t.effect, t.detectable, t.units, t.p_value, t.q_value, "
        "t.verdict, t.repeats, p.run_id, t.reason, t.advice FROM monitor_changes t "
        "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period WHERE t.family = 'tracked'"
    )
