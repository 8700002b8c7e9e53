"""Stories, and what has been told of them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _stories()
    _table("known_stories", "story_id about first_day end_day")
    _table("told", "story_id milestone")
    _judged_periods()


def _table(name: str, texts: str, *others: sa.Column) -> None:
    columns = (sa.Column(column, sa.Text) for column in texts.split())
    op.create_table(f"monitor_{name}", sa.Column("corpus", sa.Text, nullable=False), *columns, *others)


def _stories() -> None:
    _table(
        "stories",
        "story_id kind bias toward lens scope word word_group period last_period course new_in proven_in status "
        "headline note finding_id first_finding_id",
        *(sa.Column(name, sa.Double) for name in ("value", "low", "high", "q_value")),
        sa.Column("provisional", sa.Boolean),
    )
    op.execute(
        "CREATE VIEW stories AS SELECT t.corpus, t.story_id, t.kind, t.bias, t.toward, t.lens, t.scope, t.word, "
        "t.word_group, t.period, p.period_start, t.provisional, t.last_period, t.course, t.new_in, t.proven_in, "
        "t.value AS effect, t.low, t.high, t.status, t.q_value, t.headline, t.note, t.finding_id, "
        "t.first_finding_id, p.run_id FROM monitor_stories t "
        "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )


def _judged_periods() -> None:
    # Without a digest a period counts as unchanged, so the next run sends nothing about it.
    op.add_column("monitor_judged_periods", sa.Column("documents_digest", sa.Text))
    op.execute(
        "INSERT INTO monitor_judged_periods (corpus, period) SELECT p.corpus, p.period FROM monitor_periods p "
        "WHERE NOT p.provisional AND NOT EXISTS "
        "(SELECT 1 FROM monitor_judged_periods j WHERE j.corpus = p.corpus AND j.period = p.period)"
    )
