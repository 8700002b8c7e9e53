"""The scores that are tested, the words behind the thematic lens, and more evidence."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_WITH_PERIOD = "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"


def upgrade() -> None:
    _scores()
    _related_words()
    _evidence()


def _scores() -> None:
    texts = ("period", "bias", "toward", "lens", "scope", "word", "word_group", "status")
    op.create_table(
        "monitor_scores",
        sa.Column("corpus", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in texts),
        *(sa.Column(name, sa.Double) for name in ("value", "low", "high")),
        sa.Column("uses", sa.BigInteger),
    )
    op.create_index("monitor_scores_index", "monitor_scores", ["corpus", "word"])
    op.execute(
        "CREATE VIEW score_trend AS SELECT t.corpus, t.period, p.period_start, p.provisional, t.bias, t.toward, "
        "t.lens, t.scope, t.word, t.word_group, t.value, t.low, t.high, t.uses, t.status, p.run_id "
        f"FROM monitor_scores t {_WITH_PERIOD}"
    )


def _related_words() -> None:
    op.create_table(
        "monitor_related",
        sa.Column("corpus", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("bias", "concept", "word")),
        sa.Column("rank", sa.BigInteger),
        sa.Column("used", sa.Boolean),
    )
    op.execute("CREATE VIEW related_words AS SELECT corpus, bias, concept, rank, word, used FROM monitor_related")


def _evidence() -> None:
    op.add_column("monitor_changes", sa.Column("carried_by", sa.Text))
    op.add_column("monitor_changes", sa.Column("level_before", sa.Double))
    op.add_column("monitor_changes", sa.Column("level_after", sa.Double))
    # PostgreSQL can add columns to a view that users' own views are built on; SQLite does not mind the drop.
    postgresql = op.get_bind().dialect.name == "postgresql"
    if not postgresql:
        op.execute("DROP VIEW evidence")
    op.execute(
        f"CREATE {'OR REPLACE ' if postgresql else ''}VIEW evidence AS "
        "SELECT t.corpus, t.period, p.period_start, p.provisional, t.finding_id, t.family, t.word, t.word_group, "
        "t.headline, t.sentence, t.documents, t.uses, t.survives_document, t.survives_concept_word, t.depends_on, "
        "t.neighbours_gained, t.neighbours_lost, p.run_id, t.carried_by, "
        f't.level_before AS "before", t.level_after AS "after" FROM monitor_changes t {_WITH_PERIOD} '
        "WHERE t.verdict = 'changed'"
    )
