"""Whether a document had gone from its source when the settings changed, so that it could not be read again."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("monitor_documents", sa.Column("had_gone", sa.Boolean))
