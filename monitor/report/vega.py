"""The Vega libraries as one script, so that a report draws its charts offline."""

from contextlib import suppress
from functools import cache

import vl_convert
from markupsafe import Markup
from platformdirs import user_cache_path

from monitor.writing import replacing

_END = "\n// end of vega\n"  # a power cut can leave a new file short


@cache
def vega_bundle() -> Markup:
    """Bundling takes seconds and gives the same script each time, so it is kept in the user's cache if it can be."""
    kept = user_cache_path("corpus-monitor") / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    with suppress(OSError, UnicodeError):
        if (script := kept.read_text(encoding="utf-8")).endswith(_END):
            return Markup(script)
    script = vl_convert.javascript_bundle() + _END  # type: ignore[call-arg]  # its stub wrongly wants a snippet
    with suppress(OSError), replacing(kept) as partial:
        partial.write_text(script, encoding="utf-8")
    return Markup(script)
