import sqlite3
from pathlib import Path

import pytest
from outputs import column, read_output

from ugmmt.jobs.model import Model

AGAIN = "translate --input in.csv --reuse old.csv --output new.jsonl"


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
def test_only_new_and_changed_rows_are_translated(ugmmt, model, suffix):
    Path("a.jpg").write_text("dog")
    Path("b.jpg").write_text("dog")
    rows = "=same?,a.jpg\nreplaced,b.jpg\narrived,c.jpg\nbare,\n"
    Path("in.csv").write_text(f"text,image\n{rows}edited,\nmoved,a.jpg\n")
    ugmmt(f"translate --input in.csv --output old{suffix}")
    Path("b.jpg").write_text("cat")
    Path("c.jpg").write_text("cow")
    Path("in.csv").write_text(f"text,image\nnew,\n{rows}Edited,\nmoved,\n")
    model.batches.clear()

    done = ugmmt(f"translate --input in.csv --reuse old{suffix} --output old{suffix}")
    assert model.texts == ["new", "replaced", "arrived", "Edited", "moved"]
    assert "7 rows, 2 reused" in done.err
    ugmmt(f"translate --input in.csv --output fresh{suffix}")
    assert read_output(f"old{suffix}") == read_output(f"fresh{suffix}")


def test_a_page_is_made_without_loading_the_model(ugmmt, monkeypatch):
    Path("in.csv").write_text("text,image\nwhy?,\n\nb,gone.jpg\n")
    ugmmt("translate --input in.csv --output old.csv")
    monkeypatch.setattr(Model, "translator", property(lambda _: pytest.fail("loaded")))
    assert ugmmt("translate --input in.csv --reuse old.csv --output page.html").status == 1
    assert "WHY?" in Path("page.html").read_text("utf-8")


def test_a_reviewers_marks_come_back(ugmmt, model):
    Path("in.csv").write_text("text\nfixed\nright\nwrong\nunseen\nempty\n")
    Path("old.csv").write_text(
        "text,image,translation,ok,reference,confidence,review,reasons\n"
        "fixed,,F,no,Besser,0.1,true,Low\n"
        "right,,R,yes,,0.2,true,Low\n"
        "wrong,,W,no,,0.9,false,\n"
        'unseen,,U,,,"0,3",WAHR,Low | Rare\n'
        "empty,,,,,,,\n"
    )
    assert "without a stamp" in ugmmt(AGAIN).err
    assert model.texts == ["empty"]
    assert column("new.jsonl", "translation") == ["Besser", "R", "W", "U", "EMPTY"]
    assert column("new.jsonl", "confidence") == [None, 0.2, 0.9, 0.3, 0.75]
    assert column("new.jsonl", "review") == [False, False, True, True, False]
    assert [len(reasons) for reasons in column("new.jsonl", "reasons")] == [0, 0, 1, 2, 0]

    ugmmt("translate --input in.csv --reuse new.jsonl --output next.jsonl")
    assert read_output("next.jsonl") == read_output("new.jsonl")


def test_a_reviewers_file_is_not_overwritten_by_reusing_it(ugmmt):
    Path("old.csv").write_text(marks := "text,translation,ok\na,A,no\n")
    done = ugmmt("translate a --reuse old.csv --output old.csv")
    assert done.status == 2 and "reviewer's marks" in done.err
    assert Path("old.csv").read_text() == marks


def test_identical_rows_take_their_corrections_in_turn_but_are_flagged(ugmmt):
    Path("in.csv").write_text("text\na\na\na\n")
    Path("old.csv").write_text("text,translation,reference\na,A,\na,A,one\na,A,two\n")
    ugmmt(AGAIN)
    assert column("new.jsonl", "translation") == ["A", "one", "two"]
    assert column("new.jsonl", "review") == [True] * 3


def test_the_inputs_own_columns_are_not_taken_for_results_or_marks(ugmmt, model):
    Path("in.csv").write_text("text,translation,reference,ok\na,theirs,REF-1,maybe\n")
    ugmmt("translate --input in.csv --output old.csv")
    ugmmt(AGAIN)
    assert column("new.jsonl", "translation") == ["A"] and model.texts == ["a"]


def test_a_text_edited_in_the_output_is_translated_again(ugmmt):
    Path("in.csv").write_text("text\nred\n")
    ugmmt("translate --input in.csv --output old.csv")
    Path("old.csv").write_bytes(Path("old.csv").read_bytes().replace(b"red", b"blue"))
    assert ugmmt("translate --input old.csv --reuse old.csv").out == "BLUE\n"


def test_another_languages_translations_are_never_reused(ugmmt, model):
    Path("in.csv").write_text("text\na\n")
    ugmmt("translate --input in.csv --output old.csv")
    done = ugmmt(f"{AGAIN} --model en-fr")
    assert done.status == 2 and "into 'de', but this model writes 'fr'" in done.err

    ugmmt("translate --input old.csv --output both.csv --model en-fr")
    Path("both.csv").write_bytes(Path("both.csv").read_bytes().replace(b"a,A,", b"a,German,"))
    assert ugmmt("translate --input in.csv --reuse both.csv").out == "German\n"
    assert ugmmt("translate --input in.csv --reuse both.csv --model en-fr").out == "A\n"
    assert model.texts == ["a", "a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("old.txt", "A\n", "plain text"),
        ("old.html", "<p>", "review page's CSV"),
        ("old.csv", "text\na\n", "no translation column"),
        ("old.csv", "text,translation,ok\na,A,perhaps\n", "row 1 below the header: the ok column"),
    ],
)
def test_a_file_that_cannot_be_reused_is_refused(ugmmt, name, content, message):
    Path(name).write_text(content)
    done = ugmmt(f"translate a --reuse {name}")
    assert done.status == 2 and message in done.err


@pytest.mark.parametrize("first", ["sku", "note"])
def test_the_databases_work_grows_in_step_with_the_rows(ugmmt, monkeypatch, first):
    steps, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(None), 100)
        return connection

    def work(rows):
        lines = "".join(f"{n},text {n}\n" for n in range(rows))
        Path("in.csv").write_text(f"{first},text\n{lines}")
        ugmmt("translate --input in.csv --output old.csv")
        steps.clear()
        assert f"{rows} reused" in ugmmt(AGAIN).err
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", counting)
    assert 0 < work(400) < 5 * work(100)
