import io
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import shouting
import weekly

from ugmmt.app.main import main


@pytest.fixture
def model(monkeypatch):
    return shouting.install(monkeypatch.setattr)


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["ugmmt", *shlex.split(line)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


@pytest.fixture
def ugmmt(model, command):
    """The same, with the translator that only capitalises."""
    return command


@pytest.fixture
def shown(monkeypatch):
    """The lines of the last review page."""
    return weekly.watch_pages(monkeypatch.setattr)


@pytest.fixture
def cases(command):
    """Files that the first release wrote, and people then edited, in the command's folder."""
    shutil.copytree(Path(__file__).parent / "cases", ".", dirs_exist_ok=True)
