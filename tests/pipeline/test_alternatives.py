import pytest
from backends_for_tests import Dictionary

from ugmmt import Translator, UgmmtError


class Several(Dictionary):
    def generate(self, sentences, beam):
        return [
            [best, best.replace(".", "!"), best.replace("rennt", "läuft"), "Der Hund eilt."]
            for best in super().generate(sentences, beam)
        ]


def alternatives(backend, text, count):
    (record,) = Translator.from_backend(backend).translate([text], alternatives=count)
    return record.alternatives


def test_alternatives_differ_in_more_than_punctuation():
    assert alternatives(Several(), "The dog runs.", 3) == ["Der Hund läuft.", "Der Hund eilt."]
    assert alternatives(Several(), "The dog runs.", 1) == ["Der Hund läuft."]
    assert alternatives(Several(), "The dog runs.", 0) == []


def test_an_alternative_keeps_the_protected_spans():
    assert alternatives(Several(), "The dog AB-1 runs.", 3) == ["Der Hund AB-1 läuft."]


def test_each_sentence_of_a_row_gets_its_turn():
    assert alternatives(Several(), "The dog runs. The cat runs.", 2) == [
        "Der Hund läuft. Der Katze rennt.",
        "Der Hund rennt. Der Katze läuft.",
    ]


def test_the_other_gender_is_offered_only_where_the_source_leaves_it_open():
    backend = Dictionary(teacher="Lehrer", bottle="Flasche", his="seine")
    assert alternatives(backend, "The teacher runs.", 2) == ["Der Lehrerin rennt."]
    assert alternatives(backend, "The teacher runs his cat.", 2) == []


def test_a_count_out_of_range_is_refused():
    with pytest.raises(UgmmtError, match="alternatives must be"):
        alternatives(Several(), "The dog runs.", -1)
