"""The versions that a result came from."""

import platform
from functools import cache
from importlib.metadata import version

_LIBRARIES = ("corpus-monitor", "gensim", "numpy", "scipy", "regex", "sqlalchemy", "altair")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}
