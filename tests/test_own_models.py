"""The examples of a researcher's own backend and own fusion."""

import runpy
import shutil
import tomllib
from pathlib import Path

import pytest
from outputs import read_output
from toy import COLOURS, TINY, picture

from ugmmt import Translator, UgmmtError, train

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_backend_example_gets_checks_files_and_measurements(toy_data, tmp_path, capsys):
    runpy.run_path(EXAMPLES / "own_backend.py")["main"](toy_data, tmp_path / "out.csv")
    record, chrf, verdict = capsys.readouterr().out.splitlines()
    assert record.startswith("ein Hund never rennt") and '"never"' in record
    assert 20 < float(chrf.removeprefix("chrF: ")) < 80
    assert "does not use a picture" in verdict
    assert all(row["translation"] for row in read_output(tmp_path / "out.csv"))


def install(package, folder):
    """Lay the package out as pip would."""
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    info = shutil.copytree(package, folder) / "film_fusion-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1\n")
    ((group, entries),) = project["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    return folder


def test_another_packages_fusion_trains_and_loads_while_it_is_installed(toy_data, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(install(EXAMPLES / "own_fusion", tmp_path / "site"))
        run = train(toy_data, tmp_path / "run", settings=TINY | {"fusion": "film"}, device="cpu")
        records = Translator.load(run).translate(
            ["A man in a shirt runs."] * 4, map(picture, range(4))
        )
    assert [record.translation.split()[3] for record in records] == COLOURS
    assert "film_fusion" not in (run / "model/ugmmt.json").read_text()
    with pytest.raises(UgmmtError, match=r"no fusion 'film'.* install the package"):
        Translator.load(run)
