"""Sources that fail, alerts that follow their address, and the project that owns a name."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    texts = ("source", "path_digest", "since", "message", "retry_at")
    op.create_table(
        "monitor_failing",
        sa.Column("corpus", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in texts),
        sa.Column("streak", sa.BigInteger),
    )
    op.execute("CREATE VIEW failing_sources AS SELECT corpus, source, since, message, retry_at FROM monitor_failing")
    # The next run gives each waiting alert the address that its number then stands for.
    op.add_column("monitor_alerts", sa.Column("address", sa.Text))
    op.add_column("monitor_alerts", sa.Column("trouble", sa.Text))
    op.add_column("monitor_files", sa.Column("damaged", sa.Boolean))
    op.execute(  # feeds are read better now, so each is read once more
        "UPDATE monitor_files SET stamp = NULL WHERE (corpus, source) IN "
        "(SELECT corpus, source FROM monitor_documents WHERE from_feed)"
    )
    op.add_column("monitor_corpora", sa.Column("owner", sa.Text))
    op.add_column("monitor_corpora", sa.Column("last_complete_run", sa.BigInteger))
    op.execute(
        "UPDATE monitor_corpora SET last_complete_run = "
        "(SELECT max(id) FROM monitor_runs r WHERE r.corpus = monitor_corpora.corpus AND r.status = 'ok')"
    )
