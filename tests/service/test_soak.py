"""The short form of benchmarks/soak.py, which starts a PostgreSQL cluster of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SOAK = Path(__file__).parents[2] / "benchmarks/soak.py"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the soak forks its runs")
def test_weeks_of_troubles_lose_nothing():
    databases = ["sqlite", "postgresql"] if os.environ.get("MONITOR_TEST_POSTGRES") else ["sqlite"]
    soak = subprocess.run([sys.executable, SOAK, *databases, "--short"], capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    assert soak.stdout.count(" 0 faults") == len(databases)
