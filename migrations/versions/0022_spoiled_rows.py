"""How many of a delivery's rows have no text, and how many new rows a source has had rejected on end."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("monitor_files", sa.Column("without_text", sa.Integer))
    op.add_column("monitor_sources", sa.Column("spoiled", sa.Integer))
    # A file that has not changed is not read again. A download or a query is.
    op.execute(
        "UPDATE monitor_files SET without_text = (SELECT count(*) FROM monitor_rejected r WHERE r.reason = 'no text' "
        "AND r.corpus = monitor_files.corpus AND r.source = monitor_files.source "
        "AND r.location = monitor_files.location) WHERE location NOT IN ('(web)', '(query)')"
    )
