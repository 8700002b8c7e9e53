"""Marks the results that belong to one period for good, so that a run can leave them where they are."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_LARGE = "bias groups associations drift neighbours leave_one_out changes scores segment_scores senses"
_SMALL = (
    "periods repeated other_languages health tracked concepts related concept_choices paths quality world analogies "
    "downstream stories known_stories context_words passages pretrained_models mentions gaps drivers sense_passages"
)


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":  # there, a view of * would show the new column
        for view, table in (("segment_gaps", "monitor_gaps"), ("drivers", "monitor_drivers")):
            columns = ", ".join(column["name"] for column in sa.inspect(connection).get_columns(table))
            op.execute(f"DROP VIEW {view}")
            op.execute(f"CREATE VIEW {view} AS SELECT {columns} FROM {table}")
    for name in f"{_LARGE} {_SMALL}".split():
        op.add_column(f"monitor_{name}", sa.Column("part", sa.Text))
    for name in _LARGE.split():
        op.create_index(f"monitor_{name}_part", f"monitor_{name}", ["part"])
    op.add_column("monitor_periods", sa.Column("results_key", sa.Text))
