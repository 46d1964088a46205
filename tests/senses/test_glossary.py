import pytest
from backends_for_tests import Dictionary

from ugmmt import Translator, UgmmtError
from ugmmt.backends.terms import find_term
from ugmmt.senses.glossary import Glossary

TERMS = {
    "chair": "Sessel",
    "office chair": "Bürostuhl",
    "chair leg cap": "Stuhlbeinkappe",
    "Shelf": "Regal",
    "battery": "Akku",
    "plan": "Tarif",
    "t-shirt": "Shirt",
    "Apple": "",
    "US": "USA",
    "bat": ["Schläger", "Fledermaus"],
}


def found(text):
    return [(text[m.start : m.end], *m.targets) for m in Glossary.of(TERMS).find(text)]


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("Two CHAIRS.", [("CHAIRS", "Sessel")]),
        ("An office chair and a chair", [("office chair", "Bürostuhl"), ("chair", "Sessel")]),
        ("office chair leg caps", [("chair leg caps", "Stuhlbeinkappe")]),
        ("In the office, chairs", [("chairs", "Sessel")]),
        ("shelves and batteries", [("shelves", "Regal"), ("batteries", "Akku")]),
        ("Planes, a chairman", []),
        ("a T shirt", [("T shirt", "Shirt")]),
        ("Apple gave us an apple in the US.", [("Apple", "Apple"), ("US", "USA")]),
        ("The bat's wing", [("bat", "Schläger", "Fledermaus")]),
    ],
)
def test_matching_handles_case_plurals_and_phrases_longest_first(text, matches):
    assert found(text) == matches


@pytest.mark.parametrize(
    "content",
    [
        "source,target\nchair,Sessel\nZephyr,\n",
        "Our terms\n\nFR;EN;De\nfauteuil;chair;Sessel\n;;\n;Zephyr;\n",
    ],
)
def test_a_table_names_its_columns_or_its_languages(tmp_path, content):
    (tmp_path / "terms.csv").write_text(content)
    glossary = Glossary.open(tmp_path / "terms.csv", "en", "de")
    assert [m.targets for m in glossary.find("A Zephyr chair")] == [("Zephyr",), ("Sessel",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [("en,fr\nchair,fauteuil\n", "or en and de"), ("source,target\n,Sessel\n", "has no source")],
)
def test_an_unusable_table_is_refused(tmp_path, content, message):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(UgmmtError, match=message):
        Glossary.open(tmp_path / "terms.csv", "en", "de")


def test_a_texts_digest_follows_only_its_own_terms():
    before, after = Glossary.of(TERMS), Glossary.of(TERMS | {"chair": "Stuhl"})
    assert before.digest("A chair.") != after.digest("A chair.")
    assert before.digest("A shelf.") == after.digest("A shelf.") != ""
    assert before.digest("A dog.") == ""


@pytest.mark.parametrize(
    ("term", "translation", "arrived"),
    [
        ("Maus", "mit den Mäusen", True),
        ("Schläger", "zwei Baseballschlägern", True),
        ("Museum", "alle Museen", True),
        ("rote Bete", "mit roter Bete", True),
        ("cheval", "des chevaux", True),
        ("écran", "sur l'écran.", True),
        ("chauve-souris", "des chauves-souris", True),
        ("Kranich", "ein Kran", False),
        ("Kran", "ein Kranich", False),
        ("Tor", "ein Motor", False),
        ("chauve-souris", "une souris", False),
    ],
)
def test_a_term_is_found_in_its_inflected_forms(term, translation, arrived):
    assert (find_term(term, translation) is not None) == arrived


@pytest.mark.parametrize("copies_placeholders", [True, False])
def test_terms_reach_the_translation_of_a_backend_that_never_learnt_them(copies_placeholders):
    backend = Dictionary()
    backend.copies_placeholders = copies_placeholders
    (record,) = Translator.from_backend(backend).translate(
        ["The dog runs. The cat runs."], glossary={"dog": "treuer Köter", "cat": ""}
    )
    assert record.translation == "Der treuer Köter rennt. Der cat rennt."


def test_a_term_may_hold_a_protected_span():
    (record,) = Translator.from_backend(Dictionary()).translate(
        ["The dog X-200 runs AB-1."], glossary={"dog X-200": "Roboterhund"}
    )
    assert record.translation == "Der Roboterhund rennt AB-1."
    assert not any("lacks" in reason for reason in record.reasons)


def test_a_term_that_does_not_arrive_is_flagged():
    class Stubborn(Dictionary):
        def generate(self, sentences, beam):
            return ["Der Hund rennt." for _ in sentences]

    (record,) = Translator.from_backend(Stubborn()).translate(
        ["The dog runs."], glossary={"dog": "Köter"}
    )
    assert record.review
    assert 'The term “Köter” for "dog" is not in the translation.' in record.reasons
