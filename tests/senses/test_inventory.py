import csv
import hashlib
import subprocess
import sys

import numpy as np
import pytest
from safetensors import safe_open

from ugmmt.senses.inventory import Inventory
from ugmmt.store.models import BUNDLED

FOLDER = BUNDLED / "senses"


@pytest.fixture(scope="module")
def inventory():
    return Inventory.load()


def table(name):
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_a_noun_has_a_term_and_gender_for_each_meaning(inventory):
    assert [(s.term, s.gender) for s in inventory.senses("crane", "de")] == [
        ("Kran", "m"),
        ("Kranich", "m"),
    ]
    assert {(s.term, s.gender) for s in inventory.senses("nail", "fr")} == {
        ("ongle", "m"),
        ("clou", "m"),
    }


def test_a_plural_can_have_senses_of_its_own(inventory):
    german, french = (inventory.senses("glasses", language)[0] for language in ("de", "fr"))
    assert (german.term, german.gender, german.plural) == ("Brille", "f", False)
    assert (french.term, french.gender, french.plural) == ("lunettes", "f", True)


def test_a_usual_meaning_is_kept_though_no_photo_shows_it(inventory):
    usual = max(inventory.senses("bank", "de"), key=lambda sense: sense.prior)
    assert (usual.term, usual.visible) == ("Bank", False)


def test_an_unknown_noun_has_no_senses(inventory):
    assert "bat" in inventory
    assert "giraffe" not in inventory
    assert inventory.senses("giraffe", "de") == ()


@pytest.mark.parametrize("language", ["es", "prior"])
def test_another_language_gets_the_meanings_without_terms(inventory, language):
    senses = inventory.senses("bat", language)
    assert [s.meaning for s in senses] == [s.meaning for s in inventory.senses("bat", "de")]
    assert {(s.term, s.gender) for s in senses} == {(None, None)}


@pytest.mark.parametrize(
    ("lemma", "word", "term"),
    [
        ("crane", "bird", "Kranich"),
        ("crane", "machine", "Kran"),
        ("palm", "tree", "Palme"),
        ("palm", "hand", "Handfläche"),
        ("bat", "baseball", "Schläger"),
        ("trunk", "elephant", "Rüssel"),
        ("trunk", "car", "Kofferraum"),
    ],
)
def test_a_senses_vector_lies_nearest_to_a_related_word(inventory, lemma, word, term):
    nouns = inventory.visual_words("noun")
    vector = nouns.vectors[nouns.words.index(word)] - nouns.vectors.mean(axis=0)
    assert max(inventory.senses(lemma, "de"), key=lambda s: s.vector @ vector).term == term


def test_every_noun_is_well_formed(inventory):
    for lemma in inventory:
        german, french = inventory.senses(lemma, "de"), inventory.senses(lemma, "fr")
        assert len({s.meaning for s in german}) == len(german) >= 2, lemma
        assert any(s.visible for s in german), lemma
        assert sum(s.prior for s in german) == pytest.approx(1, abs=0.005), lemma
        assert all(s.prior > 0 and 1 <= len(s.meaning.split()) <= 6 for s in german), lemma
        assert all(s.term[0].isupper() and s.gender in {"m", "f", "n"} for s in german), lemma
        assert all(s.term and s.gender in {"m", "f"} for s in french), lemma


def test_2000_nouns_have_several_visible_meanings(inventory):
    visible = [sum(s.visible for s in inventory.senses(lemma, "de")) for lemma in inventory]
    assert sum(count >= 2 for count in visible) >= 2000


def test_visual_words_have_unit_vectors(inventory):
    everything, colours = inventory.visual_words(), inventory.visual_words("colour")
    assert everything.vectors.shape == (len(everything.words), 768)
    assert np.linalg.norm(everything.vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert set(everything.kinds) == {"colour", "noun", "verb"}
    assert len(colours.words) == 11
    assert all(word.endswith("ing") for word in inventory.visual_words("verb").words)


def test_vectors_were_built_from_these_tables():
    senses, words = table("senses.tsv"), table("words.tsv")
    cells = [row[name] for row in senses for name in ("lemma", "meaning", "synset")]
    cells += [row[name] for row in words for name in ("word", "kind")]
    with safe_open(FOLDER / "vectors.safetensors", "numpy") as vectors:
        built_from = vectors.metadata()["digest"]
    digest = hashlib.sha256("\t".join(cells).encode()).hexdigest()
    assert built_from == digest, "run recipes/senses/build.py"


def test_inventory_takes_under_10_mb():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 10_000_000


def test_reading_senses_needs_no_torch():
    code = (
        "import sys; from ugmmt.senses.inventory import Inventory;"
        "assert Inventory.load().senses('bat', 'de'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
