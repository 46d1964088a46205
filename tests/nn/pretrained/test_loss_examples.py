import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize("example", ["loss_plain_loop.py", "loss_seq2seq_trainer.py"])
def test_the_example_lowers_cross_entropy_and_uncertainty(example, backbone, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [example, str(backbone("t5"))])
    runpy.run_path(str(EXAMPLES / example))
    lines = re.findall(r"cross-entropy (\S+) uncertainty (\S+)", capsys.readouterr().out)
    first, last = ([float(figure) for figure in lines[at]] for at in (0, -1))
    assert last[0] < 0.95 * first[0]
    assert last[1] < first[1]
