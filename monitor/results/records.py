"""A row of results on its way to or from a table."""

from typing import Any

Row = dict[str, Any]
