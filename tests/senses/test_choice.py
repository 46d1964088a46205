"""The choice of senses, with the bundled inventory and a translator whose scores are set here.

A picture's features are a sense's own vector, scaled to a photo's usual cosine.
"""

import re
from dataclasses import replace

import numpy as np
import pytest
from text_tower_for_tests import reading

from ugmmt import Translator
from ugmmt.backends.base import Hypothesis
from ugmmt.quality.review_rule import MISMATCH
from ugmmt.senses.ambiguity import ambiguities
from ugmmt.senses.inventory import Inventory
from ugmmt.text.postprocessing.restoring import SourceSentence
from ugmmt.unit import Part

WORDS = {"Here": "Hier", "is": "ist", "the": "der", "The": "Der", "lifts": "hebt", "it": "es"}


class Cranes:
    """It takes a crane for a machine, and is sure of that only where the crane lifts something."""

    source, target, takes_terms = "en", "de", True

    def __init__(self, habit=-4.0, lean=40):
        self.habit, self.lean, self.read = habit, lean, []

    def generate(self, sentences, beam):
        self.read += sentences
        texts = [
            re.sub(r"\w+", lambda word: WORDS.get(word[0], word[0]), each.text).replace(
                "crane", each.terms[0].target if each.terms else "Kran"
            )
            for each in sentences
        ]
        return [[scored] for scored in self.score(sentences, texts)]

    def score(self, sentences, translations):
        return [
            [(word, self.log_probability(sentence, word)) for word in text.split()]
            for sentence, text in zip(sentences, translations, strict=True)
        ]

    def log_probability(self, sentence, word):
        if sentence.terms or not word.startswith("Kran"):
            return -0.01
        bird = self.habit - self.lean * ("lifts" in sentence.text)
        return bird if "Kranich" in word else np.log1p(-np.exp(bird))


def photo(term=None, cosine=0.12):
    """Return features with this cosine to one sense of "crane", and 0 to the others."""
    senses = Inventory.load().senses("crane", "de")
    vectors = np.array([sense.vector for sense in senses])
    shown = np.linalg.pinv(vectors) @ [cosine * (sense.term == term) for sense in senses]
    unrelated = np.linalg.svd(vectors)[2][-1]
    return shown + unrelated * np.sqrt(1 - shown @ shown)


def translator(backend=None, captions=None):
    pipeline = Translator.from_backend(backend or Cranes()).pipeline
    captions = captions or reading()
    return Translator(
        replace(
            pipeline,
            pictures=replace(pipeline.pictures, captions=captions),
            sense_chooser=replace(pipeline.sense_chooser, captions=captions),
            assessor=replace(pipeline.assessor, matcher=None),
        )
    )


def translated(text, picture, backend=None, **options):
    return translator(backend).translate([text], [picture], **options)[0]


def chosen(record):
    return [(sense.word, sense.term, sense.chosen_by) for sense in record.senses]


def test_the_picture_decides_what_the_sentence_leaves_open():
    bird, machine = (translated("Here is the crane.", photo(t)) for t in ("Kranich", "Kran"))
    assert bird.translation == "Hier ist der Kranich."
    assert chosen(bird) == [("crane", "Kranich", "picture")] and "bird" in bird.senses[0].meaning
    assert bird.image_gain > 0.5
    assert bird.words[-1].image_gain == pytest.approx(3.99) and bird.words[0].image_gain == 0
    assert (machine.translation, machine.image_gain) == ("Hier ist der Kran.", 0)
    assert chosen(machine) == [("crane", "Kran", "picture")]


@pytest.mark.parametrize(
    ("text", "about", "term", "chosen_by"),
    [
        ("The crane waits.", None, "Kranich", "picture"),
        ("The crane waits.", "Kran", "Kran", "text"),
        ("The crane lifts it.", None, "Kran", "text"),
    ],
)
def test_the_text_tower_or_the_translator_may_overrule_the_picture(text, about, term, chosen_by):
    (record,) = translator(captions=reading(text, about)).translate([text], [photo("Kranich")])
    assert record.translation.split()[1] == term
    assert chosen(record) == [("crane", term, chosen_by)]


def test_a_sense_that_the_text_made_likely_is_offered_when_the_picture_overrules_it():
    """The more the translator's scores lean to the machine, the less the picture may do."""
    outcomes = []
    for lean in range(0, 61, 2):
        record = translated("The crane lifts it.", photo("Kranich"), Cranes(lean=lean))
        outcome = record.translation.split()[1], [each.split()[1] for each in record.alternatives]
        assert any("may mean" in reason for reason in record.reasons) == bool(outcome[1])
        outcomes += [outcome] * (outcome not in outcomes[-1:])
    assert outcomes == [
        ("Kranich", []),
        ("Kranich", ["Kran"]),
        ("Kran", ["Kranich"]),
        ("Kran", []),
    ]


def test_a_noun_that_only_the_term_base_has_is_settled_in_a_sentence_too():
    class Throws(Cranes):
        def generate(self, sentences, beam):
            texts = [
                f"Hier: {each.terms[0].target if each.terms else 'Wurf'}" for each in sentences
            ]
            return [[scored] for scored in self.score(sentences, texts)]

    def captions(texts):
        return np.array([-photo() if "throwing" in text else photo() for text in texts])

    assert "throw" not in Inventory.load()
    (record,) = translator(Throws(), captions).translate(["Here is the throw."], [photo()])
    assert chosen(record) == [("throw", "Wohndecke", "picture")]


@pytest.mark.parametrize("picture", [None, photo(), photo("Kranich", 0.01)])
def test_a_picture_that_shows_no_sense_changes_nothing_and_costs_no_search(picture):
    backend = Cranes()
    record = translated("Here is the crane.", picture, backend)
    assert record.translation == "Hier ist der Kran."
    assert chosen(record) == [("crane", "Kran", "text")]
    assert len(backend.read) == 1


def test_a_confirmed_noun_is_scored_as_sure_and_not_translated_again():
    backend = Cranes(habit=np.log(0.7))
    record = translated("Here is the crane.", photo("Kran"), backend)
    assert record.translation == "Hier ist der Kran."
    assert record.words[-1].image_gain == pytest.approx(-0.01 - np.log(0.3))
    assert len(backend.read) == 1


def test_a_confirmed_noun_gets_the_article_of_its_term():
    class WrongArticle(Cranes):
        def generate(self, sentences, beam):
            texts = [f"Hier ist {'der' if each.terms else 'die'} Kran." for each in sentences]
            return [[scored] for scored in self.score(sentences, texts)]

        def log_probability(self, sentence, word):
            return -2.0 if word == "die" else -0.01

    record = translated("Here is the crane.", photo("Kran"), WrongArticle())
    assert record.translation == "Hier ist der Kran."


def test_two_likely_meanings_are_flagged_and_the_other_is_offered():
    record = translated("Here is the crane.", None, Cranes(habit=np.log(0.45)))
    assert record.review and any('"crane" may mean “Kran”' in reason for reason in record.reasons)
    assert record.alternatives == ["Hier ist der Kranich."]


def test_the_picture_chooses_among_a_glossarys_terms_and_a_fixed_term_holds():
    several = translated(
        "Here is the crane.", photo("Kranich"), glossary={"crane": ["Kran", "Kranich"]}
    )
    assert chosen(several) == [("crane", "Kranich", "picture")]
    fixed = translated("Here is the crane.", photo("Kranich"), glossary={"crane": "Kran"})
    assert fixed.translation == "Hier ist der Kran."
    assert chosen(fixed) == [("crane", "Kran", "glossary")]


def test_a_term_that_the_inventory_lacks_is_seen_through_the_text_tower():
    def captions(texts):
        return np.array([-photo() if text == "Hebekran" else photo("Kranich") for text in texts])

    (record,) = translator(captions=captions).translate(
        ["Here is the crane."], [photo("Kranich")], glossary={"crane": ["Hebekran", "Kranvogel"]}
    )
    assert record.translation == "Hier ist der Kranvogel."


def test_score_reports_what_translate_did_and_doubts_the_other_meaning():
    texts, pictures = ["Here is the crane."] * 2, [photo("Kranich")] * 2
    own = translated(texts[0], pictures[0])
    right, wrong = translator().score(texts, [own.translation, "Hier ist der Kran."], pictures)
    assert (right.log_probability, right.image_gain) == (own.log_probability, own.image_gain)
    assert wrong.translation == "Hier ist der Kran."
    assert any('In the picture, "crane" seems to be “Kranich”' in each for each in wrong.reasons)


@pytest.mark.parametrize("text", ["They crane their necks.", "The crane operator is here."])
def test_a_verb_or_a_modifier_gets_no_nouns_term(text):
    class Other(Cranes):
        def generate(self, sentences, beam):
            self.read += sentences
            return ["Etwas anderes." for _ in sentences]

    backend = Other()
    translated(text, photo("Kranich"), backend)
    assert not any(s.text[t.start : t.end] == "crane" for s in backend.read for t in s.terms)


def test_a_mask_is_filled_from_the_picture_or_flagged():
    def captions(texts):
        return np.array([photo() * (0.12 if "an orange shirt" in text else 0.02) for text in texts])

    seen, unseen = translator(captions=captions).translate(
        ["In a <mask> shirt."] * 2, [photo(), None]
    )
    assert seen.translation == "In an orange shirt."
    assert unseen.review and any("no picture to fill in" in reason for reason in unseen.reasons)


def test_a_picture_that_shows_nothing_that_the_text_names_is_noticed():
    pipeline = Translator.from_backend(Cranes()).pipeline
    read = []

    def captions(texts):
        read.extend(texts)
        return np.zeros((len(texts), 768))

    matcher = replace(pipeline.assessor.matcher, captions=captions)
    checked = Translator(replace(pipeline, assessor=replace(pipeline.assessor, matcher=matcher)))
    texts = ["Here is the crane."] * 2 + ["Here it is."] + ["The crane lifts a car."] * 2
    inventory = Inventory.load()
    both = sum(inventory.senses(noun, "de")[0].vector for noun in ("crane", "car"))
    both = both - 2 * inventory.mean_vector
    records = checked.translate(texts, [photo("Kran"), photo(), photo(), both, photo()])
    assert [MISMATCH in record.reasons for record in records] == [False, True, False, False, True]
    assert read == texts[-1:]


@pytest.mark.parametrize(
    ("text", "nouns"), [("An orange toy.", []), ("I see an orange.", ["orange"])]
)
def test_a_colour_before_a_noun_has_no_senses(text, nouns):
    part = Part(SourceSentence(text), hypothesis=Hypothesis.unscored("Un jouet orange."))
    found = [each.word for each in ambiguities(Inventory.load(), part, "fr")]
    assert [word for word in found if word != "toy"] == nouns
