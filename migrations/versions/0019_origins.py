"""Where each delivery came from, as a digest, and the columns that its source has taken and passed over."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("monitor_files", sa.Column("origin", sa.Text))
    op.add_column("monitor_files", sa.Column("columns_seen", sa.Text))
    # A download's server may not give a row again, so its columns are noted before they can change.
    op.execute("UPDATE monitor_files SET stamp = NULL WHERE location = '(web)'")
