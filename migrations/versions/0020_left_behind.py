"""Whether a person should hear of it if a change of the settings does not read this document again."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("monitor_documents", sa.Column("is_missed", sa.Boolean))
