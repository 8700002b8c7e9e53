"""How many of a delivery's rows have no text, and how many new rows a source has had rejected on end."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("monitor_files", sa.Column("without_text", sa.Integer))
    op.add_column("monitor_sources", sa.Column("spoiled", sa.Integer))
