"""What a command does to the files and pipes around it."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from rfasym import InputError
from rfasym.io.atomic import check_writable, replacing

MANY_ROWS = ["curve", "--psi2", "1..100:5000"]


def test_standard_output_by_name_is_appended_to(command, cli, tmp_path):
    log, line = tmp_path / "log", ["curve", "--psi2", "2", "--format", "csv"]
    log.write_text("earlier\n")
    with log.open("a") as file:
        assert command(*line, "-o", "/dev/stdout", stdout=file).wait() == 0
    assert log.read_text() == "earlier\n" + cli(*line).out


def test_a_descriptor_keeps_its_place_in_the_file(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"one ")
        with replacing(tmp_path / "link") as file:
            file.write(b"two ")
        log.write(b"three")
    assert (tmp_path / "log").read_text() == "one two three"


def test_hopeless_paths_are_refused_before_the_work(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with open(__file__) as for_reading:
        descriptors = [f"/dev/fd/{number}" for number in (for_reading.fileno(), 10**30)]
        for path in ["", tmp_path / "loop", tmp_path / ("x" * 300), *descriptors]:
            with pytest.raises(InputError, match="can't write"):
                check_writable(path)


UNPRIVILEGED = """
import os, sys, rfasym_cli.main as cli
# Another user may be unable to read Python's modules, so load them first.
cli.main(["curve", "--psi2", "2", "--activation", "x", "-o", os.devnull, "--format", "csv"])
if os.geteuid() == 0:
    os.setuid(65534)
for path in sys.argv[1:]:
    print(cli.main(["curve", "--psi2", "2", "--activation", "x", "-o", path]))
"""


def test_a_writable_file_that_cannot_be_replaced_is_refused_before_the_work(python):
    causes = {0o555: "its folder is read-only"}
    causes |= {0o1777: "only its owner"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as top:  # pytest's folder is closed to other users.
        os.chmod(top, 0o755)
        paths = [Path(top, str(mode), "table.csv") for mode in causes]
        for path, mode in zip(paths, causes, strict=True):
            path.parent.mkdir()
            path.touch()
            path.chmod(0o666)
            path.parent.chmod(mode)
        out, err = python("-c", UNPRIVILEGED, *paths).communicate()
    assert out.split() == ["2"] * len(causes), err
    # The work would have been refused for its linear activation, as the first call was.
    first, *lines = err.splitlines()
    assert "--activation" in first
    for cause, line in zip(causes.values(), lines, strict=True):
        assert cause in line


STALLED = """
import os, sys, time, rfasym_cli.main as cli

class Finaliser:
    def __del__(self):
        print("writing", flush=True)
        time.sleep(600)

def fsync(_):
    Finaliser()  # Where Python drops the signal's exception.
    while True:
        time.sleep(0.01)

os.fsync = fsync
sys.exit(cli.main(["curve", "--psi2", "2", "-o", sys.argv[1]]))
"""


def test_sigterm_during_a_write_leaves_the_old_file_and_no_draft(python, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    process = python("-c", STALLED, path)
    assert process.stdout.readline() == "writing\n"
    assert len(os.listdir(tmp_path)) == 2
    process.terminate()
    assert process.communicate(timeout=60) == ("", "rfasym: terminated\n")
    assert process.returncode == 128 + signal.SIGTERM
    assert (os.listdir(tmp_path), path.read_text()) == (["table.csv"], "old")


@pytest.mark.parametrize(
    "line", [MANY_ROWS, [*MANY_ROWS, "-o", "/dev/stdout", "--format", "csv"], ["--version"]]
)
def test_a_closed_pipe_is_141_in_silence(line, command):
    reading, writing = os.pipe()
    os.close(reading)
    process = command(*line, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 141)
