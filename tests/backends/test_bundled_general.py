"""What the bundled general model has learnt. None of these texts is in its training data."""

from functools import cache

import pytest

from ugmmt import Translator, UgmmtError, translate_file
from ugmmt.languages import is_informal


@cache
def translator(target):
    try:
        return Translator.load(target=target)
    except UgmmtError as error:
        if "cannot be downloaded" not in str(error):
            raise
        pytest.skip(str(error))


def translated(text, target="de", **options):
    return translator(target).translate([text], **options)[0].translation


def test_a_trade_word_gets_its_term_unless_a_glossary_has_another():
    assert "Estrich" in translated("Let the screed dry for a week.")
    assert "chape" in translated("Let the screed dry for a week.", "fr")
    ours = translated("Let the screed dry for a week.", glossary={"screed": "Unterboden"})
    assert "Unterboden" in ours and "Estrich" not in ours


@pytest.mark.parametrize("target", ["de", "fr"])
def test_the_reader_is_addressed_as_asked(target):
    text = "You can change your delivery address until Friday."
    assert is_informal(translated(text, target, formality="informal"), target)
    assert {"de": "Ihre", "fr": "votre"}[target] in translated(text, target)


@pytest.mark.parametrize(("noun", "pronoun"), [("kettle", "Er"), ("bag", "Sie")])
def test_a_pronoun_takes_the_gender_of_the_sentence_before(noun, pronoun):
    assert f". {pronoun} ist" in translated(f"This {noun} comes from Portugal. It is very sturdy.")


def test_a_catalogues_strings_are_softwares(tmp_path):
    (tmp_path / "en.json").write_text('{"menu": "Collapse the pane"}')
    translate_file(tmp_path / "en.json", tmp_path / "fr.json", model=translator("fr"))
    assert "Réduire le" in (tmp_path / "fr.json").read_text("utf-8")


def test_a_name_arrives_letter_for_letter():
    assert "Örnsköldsvik" in translated("Our sawmill is near Örnsköldsvik.")
    assert "Çeşme" in translated("The ferry leaves from Çeşme.", "fr")


def test_swiss_german_has_no_sharp_s_but_in_a_name():
    swiss = translated("Mr. Voß sells large white towels.", "de-CH")
    assert "grosse" in swiss and "weisse" in swiss and "Voß" in swiss


def test_a_line_does_not_depend_on_its_neighbours():
    short = [f"{who} {does}." for who in ("I", "We", "They") for does in ("sing", "paid", "left")]
    long = "The harbour, " + "which the storm had hit hard and the town rebuilt, " * 4 + "reopened."
    alone, among = (translator("de").translate(texts) for texts in (short, [*short, long]))
    assert [(r.translation, r.log_probability) for r in alone] == [
        (r.translation, r.log_probability) for r in among[:-1]
    ]
