"""Status 1 means "done", so no failure may end with it, or with a traceback."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest
import shouting

COMMAND = [sys.executable, shouting.__file__, "translate", "--input", "in.txt"]


@pytest.fixture(autouse=True)
def _input(command):
    Path("in.txt").write_text("".join(f"row {n}\n" for n in range(40)))


@pytest.mark.parametrize("error", [ValueError("two\nlines"), EOFError(), MemoryError()])
def test_any_failure_is_one_line_and_status_2(ugmmt, model, error):
    def fail():
        raise error

    model.meanwhile = fail
    done = ugmmt("translate --input in.txt --output out.csv")
    assert (done.status, done.err.count("\n")) == (2, 1) and done.err.startswith("error: ")
    assert [path.name for path in Path().iterdir()] == ["in.txt"]


def test_a_full_disk_keeps_the_old_output_and_the_job_can_go_on(ugmmt):
    Path("out.csv").write_text("last week")
    done = subprocess.run(
        [*COMMAND, "--output", "out.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "be written" in done.stderr
    assert Path("out.csv").read_text() == "last week"
    assert ugmmt("translate --input in.txt --output out.csv").status == 0


def test_a_reader_that_leaves_ends_the_job_quietly():
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_is_a_failure():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(COMMAND, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_the_summary_names_an_encoding_that_was_guessed(ugmmt):
    Path("in.csv").write_bytes("text\ncafé\n".encode("cp1252"))
    done = ugmmt("translate --input in.csv --output out.csv")
    assert all(part in done.err for part in ("1252", "café", "--encoding"))
