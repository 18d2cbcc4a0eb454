"""The manual's `sh` and `python` blocks are run, in order, in an empty folder."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from rfasym.core.status import Status

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    (page, blocks)
    for page in PAGES
    if (blocks := re.findall(r"```(sh|python)\n(.*?)```", page.read_text(encoding="utf-8"), re.S))
]


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Warning:" not in done.stderr
    return done.stdout


@pytest.mark.parametrize(("page", "blocks"), EXAMPLES, ids=[page.name for page, _ in EXAMPLES])
def test_examples(page, blocks, cli, tmp_path, monkeypatch):
    """In this process, where the libraries are loaded once, unless a line needs a shell."""
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    for language, code in blocks:
        if language == "python":
            exec(code, {"__name__": "__main__"})
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "rfasym" and not set("|<>$&") & set(line):
                done = cli(*arguments)
                assert done.code == 0, (line, done.err)
            else:
                run(["bash", "-eo", "pipefail", "-c", line], tmp_path)
    pyplot.close("all")


def test_the_fitting_script(tmp_path):
    lines = run([sys.executable, ROOT / "docs/examples/fit_power_laws.py"], tmp_path).splitlines()
    assert lines[1].endswith("-0.4885  drifting")
    assert lines[3].endswith("ok")


def test_the_notebook(tmp_path):
    script = """
import sys, nbclient, nbformat
cells = nbclient.execute(nbformat.read(sys.argv[1], 4)).cells
print(sum("image/png" in out.get("data", {}) for cell in cells for out in cell.get("outputs", [])))
"""
    assert run([sys.executable, "-c", script, ROOT / "docs/examples/tour.ipynb"], tmp_path) == "4\n"


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r'(?:\]\(|src=")([\w./-]+)', page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists()


def test_every_status_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [code for code in Status if f"`{code.name}`" not in manual] == []


def test_ci_runs_the_readmes_test_command():
    (line,) = (
        line
        for line in PAGES[0].read_text(encoding="utf-8").splitlines()
        if line.endswith("pytest")
    )
    assert set(line.split(" && ")) <= set((ROOT / ".ci/run").read_text().splitlines())
