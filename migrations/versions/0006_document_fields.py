"""A document's other columns, with its link and title."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    # The next ingest fills these from the stored fields, also for documents whose file has gone.
    for name in ("link", "title"):
        op.add_column("monitor_documents", sa.Column(name, sa.Text))
    postgresql = op.get_bind().dialect.name == "postgresql"
    each_field = "json_each_text(CAST(d.fields AS json))" if postgresql else "json_each(d.fields)"
    op.execute(
        "CREATE VIEW document_fields AS "
        f"SELECT d.corpus, d.source, d.id, f.key AS field, f.value FROM monitor_documents d, {each_field} f "
        "WHERE NOT (f.key = 'link' AND d.link IS NOT NULL) AND NOT (f.key = 'title' AND d.title IS NOT NULL) "
        "UNION ALL SELECT corpus, source, id, 'link', link FROM monitor_documents WHERE link IS NOT NULL "
        "UNION ALL SELECT corpus, source, id, 'title', title FROM monitor_documents WHERE title IS NOT NULL"
    )
