import gzip
import os

import pytest

from monitor.threads import in_spare_thread
from monitor.writing import replacing, text_file


def test_a_packed_file_unpacks_to_its_own_name(tmp_path):
    with replacing(path := tmp_path / "texts.csv.gz") as partial, text_file(partial) as out:
        out.write("nurse")
    name_in_header = path.read_bytes()[10:].partition(b"\0")[0]
    assert name_in_header == b"texts.csv" and gzip.decompress(path.read_bytes()) == b"nurse"
    assert list(tmp_path.iterdir()) == [path]


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    (path := tmp_path / "report.html").mkdir()
    with pytest.raises(OSError) as raised, replacing(path) as partial:
        partial.write_text("new")
    assert str(raised.value).endswith(f": {str(path)!r}") and ".writing" not in str(raised.value)
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes")
def test_a_named_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = in_spare_thread(pipe.read_text)
    with replacing(pipe) as partial:
        partial.write_text("nurse")
    assert received.result(timeout=20) == "nurse" and pipe.is_fifo()
