import time

from monitor.report import vega
from monitor.report.files import cache_vega
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Workspace

read_or_bundle = vega.vega_bundle.__wrapped__


def test_the_script_is_bundled_again_only_if_it_was_not_kept_whole(tmp_path, monkeypatch):
    scripts = iter(["first", "second", "third"])
    monkeypatch.setattr(vega.vl_convert, "javascript_bundle", lambda: next(scripts))
    monkeypatch.setattr(vega, "user_cache_path", lambda name: tmp_path / name)
    assert [read_or_bundle().split()[0] for _ in range(2)] == ["first", "first"]

    (kept,) = tmp_path.glob("*/*.js")
    kept.write_text("fir")
    assert read_or_bundle().split()[0] == "second"

    monkeypatch.setattr(vega, "user_cache_path", lambda name: kept / "no folder can be made here")
    assert read_or_bundle().split()[0] == "third"


def test_a_worker_can_bundle_the_script_for_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(vega.vl_convert, "javascript_bundle", lambda: "bundled here")
    with Workers(Workspace(str(tmp_path)), jobs=2) as workers:
        workers.warm_up(cache_vega)
        deadline = time.monotonic() + 120
        while not list(tmp_path.glob("*/vega-*.js")) and time.monotonic() < deadline:
            time.sleep(0.1)
    assert "vegaEmbed" in read_or_bundle()
