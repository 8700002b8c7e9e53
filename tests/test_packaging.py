import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_runs_outside_the_checkout(project, tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    script = "import sys, monitor; print(monitor.__file__); monitor.run(sys.argv[1], jobs=1)"
    done = subprocess.run(
        [sys.executable, "-c", script, project.add(2001).config], cwd=site, capture_output=True, text=True
    )
    assert done.stdout.startswith(str(site)) and done.returncode == 0, done.stderr
    assert (project.folder / "report.html").exists()
