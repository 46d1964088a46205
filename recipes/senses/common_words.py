"""List the candidates for words.tsv: nouns and activities that mostly mean something visible."""

from collections import Counter

import wordnet
from candidates import common_senses, is_picturable
from wordfreq import zipf_frequency

# WordNet's lexicographer files of verbs: body, competition, consumption, contact, creation, motion.
ACTIVITIES = {29, 33, 34, 35, 36, 38}
NOUNS, VERBS = 1800, 500


def nouns() -> list[str]:
    """Return the nouns whose tagged uses, if they have any, are at least half picturable."""
    uses: Counter[str] = Counter()
    for (lemma, _, _), count in wordnet.tag_counts().items():
        uses[lemma] += count
    found = []
    for lemma in filter(str.isalpha, wordnet.senses()):
        pictured = list(filter(is_picturable, common_senses(lemma)))
        count = sum(wordnet.tag_counts()[lemma, "noun", sense.offset] for sense in pictured)
        if pictured and len(lemma) > 2 and 2 * count >= uses[lemma]:
            found.append(lemma)
    return most_frequent(found, NOUNS)


def verbs() -> list[str]:
    """Return the -ing forms of verbs with an activity among their first two senses."""
    found = [
        most_frequent([f"{lemma.removesuffix('e')}ing", f"{lemma}{lemma[-1]}ing"], 1)[0]
        for lemma, senses in wordnet.senses("verb").items()
        if lemma.isalpha() and any(s.lexicographer_file in ACTIVITIES for s in senses[:2])
    ]
    return most_frequent(list(dict.fromkeys(found)), VERBS)


def most_frequent(words: list[str], count: int) -> list[str]:
    return sorted(words, key=lambda word: -zipf_frequency(word, "en"))[:count]


if __name__ == "__main__":
    print(*nouns())
    print(*verbs())
