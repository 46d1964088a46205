import io
import shlex
import sys
from types import SimpleNamespace

import pytest
import shouting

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
