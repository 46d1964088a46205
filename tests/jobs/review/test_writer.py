import weakref

import pytest
from web import png

from ugmmt.jobs.review import write_report
from ugmmt.records import Translation

ABOUT = {"title": "captions", "source": "en", "target": "de"}


def test_an_interrupted_report_leaves_the_earlier_one_alone(tmp_path):
    def rows():
        yield from [(Translation("a", None, "b"), None)] * 600
        raise KeyboardInterrupt

    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_report(path, rows(), **ABOUT)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_records_are_let_go_as_they_are_written(tmp_path):
    alive = weakref.WeakValueDictionary()
    counts = []

    def rows():
        for number in range(5000):
            alive[number] = record = Translation(str(number), None, "b")
            counts.append(len(alive))
            yield record, None

    write_report(tmp_path / "report.html", rows(), **ABOUT)
    assert len(counts) == 5000
    assert max(counts) < 1500


def test_a_picture_of_many_rows_is_stored_once(tmp_path):
    picture = tmp_path / "a.png"
    picture.write_bytes(png("red"))
    path = tmp_path / "report.html"
    write_report(path, [(Translation("a", "a.png", "b"), picture)] * 600, **ABOUT)
    assert path.read_text("utf-8").count('id="picture-') == 1
