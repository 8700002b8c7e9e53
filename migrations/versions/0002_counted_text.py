"""What was counted once, and what was in another language."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _repeated_text()
    _other_languages()
    op.add_column("monitor_periods", sa.Column("repeated_words", sa.BigInteger))
    op.add_column("monitor_periods", sa.Column("other_language_words", sa.BigInteger))
    # PostgreSQL can add columns to a view that users' own views are built on; SQLite does not mind the drop.
    _replace_view(
        "period_stats",
        "SELECT corpus, period, period_start, provisional, period_end, documents, tokens, status, duplicates, "
        "vocabulary, epochs, shared_words, alignment_quality, documents_digest, model, model_versions, run_id, "
        "repeated_words, other_language_words FROM monitor_periods",
    )


def _replace_view(name: str, query: str) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
    else:
        op.execute(f"DROP VIEW {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")


def _repeated_text() -> None:
    op.create_table(
        "monitor_repeated",
        sa.Column("corpus", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("period", "text", "text_digest")),
        *(sa.Column(name, sa.BigInteger) for name in ("rank", "copies")),
    )
    op.execute(
        "CREATE VIEW repeated_text AS "
        "SELECT t.corpus, t.period, p.period_start, p.provisional, t.rank, t.text, t.copies, p.run_id "
        "FROM monitor_repeated t JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )


def _other_languages() -> None:
    op.create_table(
        "monitor_other_languages",
        sa.Column("corpus", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("period", "text_digest", "language")),
        sa.Column("words", sa.BigInteger),
        sa.Column("whole", sa.Boolean),
    )
    op.create_index("monitor_other_languages_index", "monitor_other_languages", ["corpus", "text_digest"])
    same_text = "t.corpus = d.corpus AND t.text_digest = d.text_digest AND t.period = d.period"
    op.execute(
        "CREATE VIEW other_languages AS "
        "SELECT t.corpus, t.period, p.period_start, p.provisional, d.source, d.id, t.language, t.words, t.whole, "
        f"p.run_id FROM monitor_other_languages t JOIN monitor_documents d ON {same_text} "
        "JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period"
    )
    _replace_view(
        "documents",
        "SELECT d.corpus, d.source, d.id, d.date, d.cluster, d.period, d.period_start, p.provisional, "
        f"CASE WHEN EXISTS (SELECT 1 FROM monitor_other_languages t WHERE {same_text} AND t.whole) "
        "THEN 'other_language' ELSE d.status END AS status, d.file, d.text_digest, x.text FROM monitor_documents d "
        "JOIN monitor_texts x ON x.corpus = d.corpus AND x.text_digest = d.text_digest "
        "LEFT JOIN monitor_periods p ON p.corpus = d.corpus AND p.period = d.period",
    )
