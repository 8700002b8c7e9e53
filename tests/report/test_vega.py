from monitor.report import vega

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
