"""The order of day and month that a file took from the source's other files, where its own dates showed none."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("monitor_files", sa.Column("borrowed_order", sa.Text))
