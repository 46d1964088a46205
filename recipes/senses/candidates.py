"""The rule that chooses the inventory's nouns. Run it to list them, most frequent first."""

from itertools import combinations

import wordnet
from wordfreq import zipf_frequency
from wordnet import Synset

# WordNet's lexicographer files.
ANIMAL, ARTIFACT, BODY, FOOD, LOCATION, OBJECT = 5, 6, 8, 13, 15, 17
PERSON, PHENOMENON, PLANT, SHAPE, SUBSTANCE = 18, 19, 20, 25, 27
THINGS = {ANIMAL, ARTIFACT, BODY, FOOD, OBJECT, PLANT}
PICTURABLE = THINGS | {LOCATION, PERSON, SHAPE, SUBSTANCE}
# Picturable kinds in the other files, as (lemma, sense number).
PICTURABLE_KINDS = [
    ("sport", 1), ("game", 1), ("dancing", 1), ("social event", 1), ("gathering", 1),
    ("animal group", 1), ("vegetation", 1), ("atmospheric phenomenon", 1), ("symbol", 1),
    ("sign", 2), ("visual communication", 1), ("document", 1), ("publication", 1),
    ("currency", 1), ("injury", 1), ("blemish", 1), ("gem", 2), ("hair", 1),
]  # fmt: skip
MIN_ZIPF = 2.0  # once in ten million words


def is_picturable(synset: Synset) -> bool:
    kinds = {wordnet.senses()[lemma][number - 1].offset for lemma, number in PICTURABLE_KINDS}
    return synset.lexicographer_file in PICTURABLE or bool(kinds & wordnet.ancestors(synset.offset))


def common_senses(lemma: str) -> list[Synset]:
    """Return the senses in which the lemma is a common noun."""
    return [s for s in wordnet.senses().get(lemma, []) if lemma in s.names and not s.is_instance]


def are_distinct(one: Synset, other: Synset) -> bool:
    """Tell two meanings from near-duplicates. One of the two must be a thing."""
    files = {one.lexicographer_file, other.lexicographer_file}
    if files in ({ANIMAL}, {PLANT}) or not files & THINGS:
        return False  # two species under one name look alike, and mostly share their term
    return set(one.names) != set(other.names) or one.hypernyms != other.hypernyms


def is_ambiguous(lemma: str) -> bool:
    senses = common_senses(lemma)
    if lemma.endswith("s") and senses:  # "glasses" is also the plural of "glass"
        senses += common_senses(lemma[:-1]) or common_senses(lemma.removesuffix("es"))
    pictured = [sense for sense in dict.fromkeys(senses) if is_picturable(sense)]
    return any(are_distinct(*pair) for pair in combinations(pictured, 2))


def candidates() -> list[str]:
    words = [w for w in wordnet.senses() if w.isalpha() and len(w) > 2 and is_ambiguous(w)]
    frequency = {word: zipf_frequency(word, "en") for word in words}
    return sorted((w for w in words if frequency[w] >= MIN_ZIPF), key=lambda w: -frequency[w])


if __name__ == "__main__":
    print("\n".join(candidates()))
