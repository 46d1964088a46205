import pytest

from ugmmt import Translator
from ugmmt.senses.noun_genders import gender_of


@pytest.mark.parametrize(
    ("term", "language", "gender"),
    [
        ("Kinderfahrrad", "de", "n"),
        ("rote Wandertasche", "de", "f"),
        ("Gartenstuhl", "de", "m"),
        ("Verpackung", "de", "f"),
        ("leicht", "de", None),
        ("USB", "de", None),
        ("table de jardin", "fr", "f"),
        ("pliable", "fr", None),
        ("silla", "es", None),
    ],
)
def test_a_term_gets_its_gender_if_it_is_a_noun(term, language, gender):
    assert gender_of(term, language) == gender


def test_a_backend_is_told_the_gender_of_a_singular_term():
    class Reading:
        source, target, takes_terms = "en", "de", True

        def generate(self, sentences, beam):
            return [f"{each.terms[0].target} {each.terms[0].gender}" for each in sentences]

    glossary = {"bag": "Wandertasche", "shoes": "Schuhe"}
    records = Translator.from_backend(Reading()).translate(["a bag", "shoes"], glossary=glossary)
    assert [record.translation for record in records] == ["Wandertasche f", "Schuhe None"]
