"""The revision of each model that came from a hub."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "monitor_pretrained_models",
        *(sa.Column(name, sa.Text, nullable=False) for name in ("corpus", "used_for", "model", "revision")),
        sa.Column("pinned", sa.Text),
    )
    op.execute(
        "CREATE VIEW pretrained_models AS "
        "SELECT corpus, used_for, model, revision, pinned FROM monitor_pretrained_models"
    )
