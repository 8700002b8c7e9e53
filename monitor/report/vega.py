"""The script that draws the charts. The report carries it, so that it opens without a network."""

from functools import cache


@cache
def vega_bundle() -> str:
    """It takes about two seconds to make."""
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub wrongly wants a snippet
