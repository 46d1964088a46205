"""`make demo`, with the real models and with none to be had."""

import re
import runpy
from pathlib import Path

import pytest
from local_hub import serving

from ugmmt import Translator

DEMO = Path(__file__).parents[1] / "examples/demo.py"


def shown(capsys):
    runpy.run_path(str(DEMO), run_name="__main__")
    return capsys.readouterr().out.split("\n\n")


def test_the_demo_translates_everyday_text_and_follows_its_pictures(capsys):
    animal, club, window, order, bottle, dog, red, blue, swapped, _ = shown(capsys)
    assert re.search("eine Flederm[aä]us", animal) and "einen Schläger" in club
    assert "Fenster" in window
    assert "{name}" in order and re.search("<b>(noch )?nicht</b>", order)
    assert "Edelstahl" in bottle and "750 ml" in bottle and "Nicht" in bottle
    assert "brauner Hund" in dog
    assert re.search("rote[nm] Hemd", red) and re.search("blaue[nm] Hemd", blue)
    assert "does not seem to belong" in swapped
    assert not any("does not seem to belong" in each for each in (animal, club, dog, red, blue))


@pytest.mark.xfail(
    reason='T5 splits "fand" and "fanden" unlike, and prefers the first.', strict=True
)
def test_the_demos_first_verb_agrees_with_its_subject():
    (record,) = Translator.load().translate(["The children found a bat in the garden."])
    assert "Kinder fand " not in record.translation


@pytest.mark.xfail(
    reason='The model finds "eine Fledermäuse" likelier. It is flagged.', strict=True
)
def test_the_demos_first_noun_agrees_with_its_article():
    texts, pictures = (
        ["The children found a bat in the garden."],
        [DEMO.with_name("flying-bat.png")],
    )
    (record,) = Translator.load().translate(texts, pictures)
    assert "eine Fledermaus" in record.translation


def test_with_no_backbone_it_says_so_and_uses_the_caption_model(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("UGMMT_CACHE", str(tmp_path / "cache"))
    with serving(monkeypatch, tmp_path / "hub"):
        refusal, dog, *_, last = shown(capsys)
    assert "--model en-de" in refusal.splitlines()[0]
    assert "brauner Hund" in dog
    assert "without their pictures" in last


def test_a_word_that_the_picture_filled_in_has_the_largest_gain():
    picture = DEMO.with_name("red-shirt.png")
    (record,) = Translator.load().translate(["A man in a <mask> shirt."], [picture])
    assert record.image_gain > 0.2
    assert max(record.words, key=lambda word: word.image_gain).text in ("roten", "rotem")
