"""What a type checker sees: the public interface, and the records behind it."""

import subprocess
import sys
from pathlib import Path

import monitor

IMPORTS = """
import monitor
from monitor.enums import Verdict
from monitor.estimate import Estimate
from monitor.results.records import ConceptChoice
"""
MISTAKES = {
    "monitor.runn()": "has no attribute",
    "monitor.run(jobs='two')": "incompatible type",
    "monitor.run().findings": "has no attribute",
    "Verdict.CHANGD": "has no attribute",
    "ConceptChoice(choice_key='', words='', wrods='')": "Unexpected keyword",
    "Estimate('okay')": "incompatible type",
}


def test_mypy_knows_the_public_names_and_finds_mistakes(tmp_path):
    sound = [f"monitor.{name}" for name in monitor.__all__]
    program = tmp_path / "program.py"
    program.write_text("\n".join([IMPORTS, *sound, *MISTAKES]))
    command = [sys.executable, "-m", "mypy", "--no-error-summary", "--hide-error-context", program]
    checked = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    errors = [line for line in checked.stdout.splitlines() if ": error:" in line]
    assert len(errors) == len(MISTAKES), checked.stdout
    assert all(expected in error for expected, error in zip(MISTAKES.values(), errors, strict=True))


def test_every_public_name_loads():
    assert all(getattr(monitor, name).__name__ == name for name in monitor.__all__)
    assert (Path(monitor.__file__).parent / "py.typed").is_file()
