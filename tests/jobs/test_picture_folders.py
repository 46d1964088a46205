from pathlib import Path

import pytest
from outputs import column


@pytest.fixture(autouse=True)
def _folders(ugmmt):
    Path("shop/photos").mkdir(parents=True)
    Path("private.png").write_text("secret")
    Path("shop/photos/a.png").write_text("dog")
    Path("shop/link.png").symlink_to("../private.png")


@pytest.mark.parametrize("name", ["../private.png", "..\\private.png", "link.png", "absolute"])
def test_a_picture_outside_the_folder_reaches_no_model_or_page(ugmmt, shown, name):
    name = Path("private.png").resolve() if name == "absolute" else name
    Path("shop/in.csv").write_text(f"text,image\na,{name}\nb,photos/../photos/a.png\n")
    line = "translate --input shop/in.csv --output out.csv --review page.html"
    done = ugmmt(line)
    assert done.status == 1 and "name a folder that holds it with --images" in done.err
    assert column("out.csv", "translation") == ["A", "B [dog]"] and shown[0].picture is None

    assert ugmmt(f"{line} --images .").status == 0
    assert column("out.csv", "translation") == ["A [secret]", "B [dog]"]


def test_with_images_the_inputs_folder_is_not_read_and_each_named_one_is(ugmmt):
    Path("in.csv").write_text("text,image\na,a.png\nb,private.png\nc,../../private.png\n")
    assert ugmmt("translate --input in.csv --images shop/photos").out == "A [dog]\nB\nC\n"
    done = ugmmt("translate --input in.csv --images shop/photos --images .")
    assert done.out == "A [dog]\nB [secret]\nC [secret]\n"


def test_a_picture_named_on_the_command_line_may_be_anywhere(ugmmt, monkeypatch):
    monkeypatch.chdir("shop")
    assert ugmmt("translate a --image ../private.png").out == "A [secret]\n"
