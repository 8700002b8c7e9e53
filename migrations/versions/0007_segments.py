"""Mentions, series and gaps by segment, and who drives a finding."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_SUBJECT = "bias toward lens scope word word_group"


def upgrade() -> None:
    for name in ("low", "high"):
        op.add_column("monitor_changes", sa.Column(name, sa.Double))

    _table("mentions", "period bias concept segmentation segment status", "value low high", "mentions")
    _period_view("mention_trend", "mentions", "bias concept segmentation segment mentions low high status", "share")

    _table("segment_scores", f"period segmentation segment {_SUBJECT} status", "value low high", "uses")
    op.create_index("monitor_segment_scores_index", "monitor_segment_scores", ["corpus", "word"])
    _period_view("segment_trend", "segment_scores", f"segmentation segment {_SUBJECT} low high uses status", "value")

    texts = f"segmentation segment test kind {_SUBJECT} verdict finding_id sentence"
    _table("gaps", texts, "effect low high p_value q_value", "units run_id")
    _table("drivers", "finding_id segmentation segment", "within mix", "uses")
    op.execute("CREATE VIEW segment_gaps AS SELECT * FROM monitor_gaps")
    op.execute("CREATE VIEW drivers AS SELECT * FROM monitor_drivers")


def _table(name: str, texts: str, reals: str, wholes: str) -> None:
    kinds = ((texts, sa.Text), (reals, sa.Double), (wholes, sa.BigInteger))
    columns = (sa.Column(column, kind) for names, kind in kinds for column in names.split())
    op.create_table(f"monitor_{name}", sa.Column("corpus", sa.Text, nullable=False), *columns)


def _period_view(name: str, table: str, columns: str, value: str) -> None:
    listed = ", ".join(f"t.{column}" for column in columns.split())
    op.execute(
        f"CREATE VIEW {name} AS SELECT t.corpus, t.period, p.period_start, p.provisional, {listed}, "
        f"t.value AS {value}, p.run_id FROM monitor_{table} t "
        "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )
