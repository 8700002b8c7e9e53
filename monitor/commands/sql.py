"""Read-only queries on the results."""

import pandas as pd
import sqlalchemy as sa

from monitor.results.database import Database
from monitor.results.query import read_only
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings


def sql(query: str, config: Config = DEFAULT_PATH) -> pd.DataFrame:
    """Run one SELECT. It sees every corpus in the database."""
    engine = Database(load_settings(config)).engine
    views = ", ".join(sorted(sa.inspect(engine).get_view_names()))
    columns, *rows = read_only(engine, query, f"SELECT * shows a view's columns. The views are: {views}.")
    frame = pd.DataFrame(rows, columns=list(columns))
    for position in range(len(columns)):
        cells = [row[position] for row in rows]
        if {type(cell) for cell in cells} == {int, type(None)}:  # pandas would make these floats
            frame.isetitem(position, pd.array(cells, dtype="Int64"))
    return frame
