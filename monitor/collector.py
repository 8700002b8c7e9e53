"""Sets Python's collector of garbage for the processes that are ours: the command and its workers."""

import atexit
import gc

_NEW_OBJECTS = 100_000


def collect_seldom() -> None:
    """By default it walks all the libraries' objects again and again while rows are made, and frees none."""
    gc.set_threshold(_NEW_OBJECTS)
    atexit.register(gc.freeze)  # or it walks them again on the way out, for half a second
