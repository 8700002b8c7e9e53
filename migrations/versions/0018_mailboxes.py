"""The mailboxes that took an alert which others of its address refused, as digests."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("monitor_alerts", sa.Column("taken_by", sa.Text))
