import runpy
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("make_reference.py")
RELU = runpy.run_path(str(SCRIPT.with_name("test_reference.py")))["RELU"]
ROWS = {f"bounds {inputs}": f"{fit} {bounds}" for inputs, fit, bounds in RELU}
ROWS["near 0.5 1.5 0.1 4 0.6"] = "1.9935089997"


@pytest.mark.parametrize(
    "row", ["bounds 2.5 1.5 0.1 1 1.5", "bounds inf 1e4 0 1 1.5", "near 0.5 1.5 0.1 4 0.6"]
)
def test_the_script_makes_the_reference_figures_without_the_product(row):
    command = [sys.executable, "-X", "importtime", SCRIPT, *row.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert list(map(Decimal, done.stdout.split())) == list(map(Decimal, ROWS[row].split()))
    imported = done.stderr.split()
    assert "mpmath" in imported
    assert "rfasym" not in imported
