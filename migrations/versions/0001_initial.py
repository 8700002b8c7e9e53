"""Documents, runs, results and the public views."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _table(name: str, key: str = "", index: str = "", **columns_of: str) -> None:
    """Every table has `corpus`. Times are ISO text in UTC, which both databases keep as it is."""
    types: dict[str, Any] = {"text": sa.Text, "whole": sa.BigInteger, "real": sa.Double, "flag": sa.Boolean}
    columns: list[Any] = [sa.Column("corpus", sa.Text, nullable=False)]
    columns += [sa.Column(column, types[kind]) for kind, names in columns_of.items() for column in names.split()]
    if key:
        columns.append(sa.PrimaryKeyConstraint(*key.split()))
    op.create_table(f"monitor_{name}", *columns)
    if index:
        op.create_index(f"monitor_{name}_index", f"monitor_{name}", index.split())


def _view(name: str, query: str) -> None:
    op.execute(f"CREATE VIEW {name} AS {query}")


def _period_view(name: str, table: str, columns: str, where: str = "") -> None:
    _view(
        name,
        f"SELECT t.corpus, t.period, p.period_start, p.provisional, {_of('t', columns)}, p.run_id "
        f"FROM monitor_{table} t JOIN monitor_periods p ON p.corpus = t.corpus AND p.period = t.period {where}",
    )


def _of(alias: str, columns: str) -> str:
    return ", ".join(f"{alias}.{column}" for column in columns.split())


def upgrade() -> None:
    _periods()
    _documents()
    _service()
    _series()
    _findings()
    _validity()


def _documents() -> None:
    _table("corpora", "corpus", text="placement results_key manifest rewriting", whole="revision ingests run_id")
    _table("texts", "corpus text_digest", text="text_digest text")
    _table(
        "documents",
        "corpus source key",
        "corpus period_start text_digest",
        text="source key id date text_digest fields file selector cluster period period_start status",
        whole="seen spared",
        flag="from_feed",
    )
    _table(
        "files",
        text="source location stamp settings",
        whole="accepted malformed",
        index="corpus source location",
    )
    _table("rejected", text="source file location reason content", whole="line", index="corpus source location")
    _table("sources", "corpus source", text="source last_delivery", whole="deliveries", real="longest_gap")
    _view(
        "documents",
        f"SELECT {_of('d', 'corpus source id date cluster period period_start')}, p.provisional, "
        f"{_of('d', 'status file text_digest')}, t.text FROM monitor_documents d "
        "JOIN monitor_texts t ON t.corpus = d.corpus AND t.text_digest = d.text_digest "
        "LEFT JOIN monitor_periods p ON p.corpus = d.corpus AND p.period = d.period",
    )
    _view("rejected_rows", "SELECT corpus, source, file, line, reason, content FROM monitor_rejected")


def _periods() -> None:
    _table(
        "periods",
        "corpus period",
        text="period period_start period_end status documents_digest model model_versions artefacts",
        whole="documents duplicates tokens vocabulary epochs shared_words run_id",
        real="alignment_quality",
        flag="provisional",
    )
    _view(
        "period_stats",
        "SELECT corpus, period, period_start, provisional, period_end, documents, tokens, status, duplicates, "
        "vocabulary, epochs, shared_words, alignment_quality, documents_digest, model, model_versions, run_id "
        "FROM monitor_periods",
    )


def _service() -> None:
    op.create_table(
        "monitor_runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("corpus", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("started_at", "finished_at", "status", "message")),
        *(sa.Column(name, sa.BigInteger) for name in ("documents_added", "models_trained")),
        *(sa.Column(name, sa.Text) for name in ("settings", "versions")),
    )
    _table("concept_choices", "corpus choice_key", text="choice_key words")
    _table("judged_periods", "corpus period", text="period")
    _table(
        "alerts",
        "corpus alert_key destination",
        text="alert_key title body text_digest quotation created_at sent_at",
        whole="destination attempts",
    )
    _view(
        "run_history",
        "SELECT corpus, id, started_at, finished_at, status, documents_added, models_trained, message, "
        "settings, versions FROM monitor_runs",
    )
    _view(
        "alert_history",
        "SELECT corpus, alert_key, destination, title, body, created_at, sent_at, attempts FROM monitor_alerts",
    )


def _series() -> None:
    by_word = "corpus word"
    _table(
        "bias",
        "",
        by_word,
        text="bias toward metric word period status",
        real="value low high",
        whole="occurrences",
    )
    _period_view("bias_trend", "bias", "bias toward metric word value low high occurrences status")
    _table("associations", "", by_word, text="concept word period status", real="value")
    _period_view("association_trend", "associations", "concept word value status")
    _table(
        "groups",
        text="bias toward metric word_group against_group period status",
        real="value low high p_value",
        whole="words",
    )
    _period_view(
        "group_trend",
        "groups",
        "bias toward metric word_group against_group value low high p_value words status",
    )
    _table(
        "drift",
        "",
        by_word,
        text="metric word reference period compared_with status",
        real="value noise_floor",
    )
    _period_view("drift_trend", "drift", "metric word reference compared_with value noise_floor status")
    _table("neighbours", "", by_word, text="word period neighbour", whole="rank", real="similarity")
    _period_view("neighbours", "neighbours", "word rank neighbour similarity")
    _table("paths", text="word period neighbour", real="x y")
    _period_view("word_paths", "paths", "word neighbour x y")
    _table("health", text="period aspect note", real="value")
    _period_view("corpus_health", "health", "aspect value note")
    _table(
        "downstream",
        text="task system variant bias toward metric label period status",
        whole="cutoff cases",
        real="value low high",
    )
    _period_view(
        "downstream_trend",
        "downstream",
        "task system variant bias toward metric cutoff label value low high status cases",
    )
    _table("tracked", text="word_group word", whole="position")
    _view("tracked_words", "SELECT corpus, word_group, word, position FROM monitor_tracked")
    _table("concepts", text="bias concept word", whole="position", flag="used")
    _view("concept_words", "SELECT corpus, bias, concept, position, word, used FROM monitor_concepts")


def _validity() -> None:
    _table(
        "quality",
        text="bias concept period commonest_word most_influential status",
        whole="words occurrences",
        real="coherence frequency_ratio commonest_share largest_shift direction_share",
    )
    _period_view(
        "concept_quality",
        "quality",
        "bias concept words coherence occurrences frequency_ratio commonest_word commonest_share most_influential "
        "largest_shift direction_share status",
    )
    _table("leave_one_out", text="bias toward word period low_without high_without status", real="low high")
    _period_view("leave_one_out", "leave_one_out", "bias toward word low high low_without high_without status")
    _table(
        "world",
        text="bias toward metric period status",
        real="value low high p_value slope mean_bias mean_share",
        whole="words steady_words",
    )
    _period_view(
        "world_trend",
        "world",
        "bias toward metric value low high p_value slope words mean_bias mean_share steady_words status",
    )
    _table("analogies", text="period kind question answer status", whole="rank", real="score")
    _period_view("analogies", "analogies", "kind question rank answer score status")


def _findings() -> None:
    _table(
        "changes",
        index="corpus finding_id",
        text="family finding_id kind test scope bias toward word word_group period baseline_start lens verdict "
        "repeats headline sentence depends_on neighbours_gained neighbours_lost",
        real="effect detectable p_value q_value",
        whole="units rank documents uses",
        flag="survives_document survives_concept_word",
    )
    verdicts = (
        "kind test scope bias toward word word_group finding_id baseline_start lens effect detectable units "
        "p_value q_value verdict repeats"
    )
    _period_view("changes", "changes", verdicts, "WHERE t.family = 'tracked'")
    _period_view("discoveries", "changes", f"{verdicts} rank", "WHERE t.family = 'discovered'")
    _period_view(
        "evidence",
        "changes",
        "finding_id family word word_group headline sentence documents uses survives_document "
        "survives_concept_word depends_on neighbours_gained neighbours_lost",
        "WHERE t.verdict = 'changed'",
    )
    _table("context_words", text="finding_id context_word", whole="rank", real="rate_before rate_after share")
    _view(
        "context_words",
        "SELECT corpus, finding_id, rank, context_word, rate_before, rate_after, share FROM monitor_context_words",
    )
    _table(
        "passages",
        index="corpus finding_id",
        text="finding_id side period source document_id date text_digest passage marks",
        whole="rank",
    )
    _period_view("passages", "passages", "finding_id side rank source document_id date passage marks")
