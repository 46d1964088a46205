import os
import subprocess
import sys

import numpy as np

from ugmmt.graphs.building import Graph, quantised
from ugmmt.graphs.running import Session

RANDOM = np.random.default_rng(0)
WEIGHT, ROWS = (RANDOM.normal(size=shape).astype(np.float32) for shape in ((300, 256), (9, 256)))


def saved(path):
    graph = Graph()
    graph.save(path, graph.linear(graph.input("rows", None, 256), WEIGHT))
    return path


def test_an_int8_product_is_close_whatever_the_size_of_its_row(tmp_path):
    sizes = np.geomspace(1e-4, 1e4, len(ROWS), dtype=np.float32)[:, None]
    (found,) = Session(saved(tmp_path / "g.onnx"))(ROWS * sizes)
    expected = ROWS @ WEIGHT.T
    assert np.abs(found / sizes - expected).max() < 0.06 * expected.std()


def test_a_row_does_not_depend_on_the_others(tmp_path):
    session = Session(saved(tmp_path / "g.onnx"))
    rows = np.vstack([ROWS, np.zeros_like(ROWS[:1])])
    assert np.array_equal(session(rows)[0], np.vstack([session(row[None])[0] for row in rows]))


def test_two_neighbouring_products_fit_sixteen_bits():
    levels = quantised(WEIGHT)[0].astype(int)
    assert 255 * np.abs(levels[:, ::2] + levels[:, 1::2]).max() < 2**15


def test_the_runtime_keeps_no_record_of_its_user(tmp_path):
    (home := tmp_path / "home").mkdir()
    program = f"from ugmmt.graphs.running import Session; Session({str(saved(tmp_path / 'g'))!r})"
    # It also keeps quiet where it finds the variables of a build service.
    environment = {"HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert not list(home.iterdir())
