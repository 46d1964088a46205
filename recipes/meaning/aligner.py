"""A word translation table: IBM model 1, trained by agreement (Liang et al. 2006)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ugmmt.quality.meaning.table import Side, Stems, TranslationTable
from ugmmt.quality.meaning.tokens import tokenise

ITERATIONS = 6
NULL = 0.08
DIAGONAL = 1.5
SPLIT_BELOW = 4
FEWEST_LINKS = 0.25
# A stem's reliability is drawn toward that of rare stems, as if by this many uses.
PRIOR_USES, PRIOR = 3.0, 0.5


def fit_table(pairs: Sequence[tuple[str, str]], languages: tuple[str, str]) -> TranslationTable:
    # A source with ten translations is not ten times the evidence.
    repeats = Counter(source for source, _ in pairs)
    weights = np.array([repeats[source] ** -0.75 for source, _ in pairs], np.float32)
    (source_stems, ours, our_lengths), (target_stems, theirs, their_lengths) = (
        numbered([pair[side] for pair in pairs], languages[side]) for side in (0, 1)
    )
    # A cell for each source word with each target word of its sentence.
    sizes = our_lengths * their_lengths
    sentence = np.repeat(np.arange(len(pairs), dtype=np.int32), sizes)
    offset = np.arange(sizes.sum(), dtype=np.int32) - starts(sizes)[sentence]
    row, column = np.divmod(offset, their_lengths[sentence])
    distance = (row + 0.5) / our_lengths[sentence] - (column + 0.5) / their_lengths[sentence]
    prior = np.exp(-DIAGONAL * np.abs(distance)).astype(np.float32)
    row, column = row + starts(our_lengths)[sentence], column + starts(their_lengths)[sentence]
    keys, pair = np.unique(ours[row] * len(target_stems) + theirs[column], return_inverse=True)
    stems, words, tokens = np.divmod(keys, len(target_stems)), (ours, theirs), (row, column)
    uses = [np.repeat(weights, lengths) for lengths in (our_lengths, their_lengths)]
    counts = [np.bincount(words[side], uses[side]) for side in (0, 1)]
    weight = weights[sentence]

    chances = [np.ones(len(keys), np.float32)] * 2
    for iteration in range(ITERATIONS):
        posteriors = []
        for side in (0, 1):
            scores = chances[side][pair] * prior
            unaligned = NULL * (counts[side] / counts[side].sum())[words[side]] * 8
            totals = np.bincount(tokens[side], scores, len(words[side])) + unaligned
            posteriors.append(scores / totals.astype(np.float32)[tokens[side]])
        # The geometric mean lets a compound keep both of its source words.
        agreed = np.sqrt(posteriors[0] * posteriors[1])
        links = np.bincount(pair, agreed * weight)
        if iteration < ITERATIONS - 1:
            chances = [
                (links / (counts[1 - s][stems[1 - s]] + 1)).astype(np.float32) for s in (0, 1)
            ]

    # Each use is judged by the links of the other sentences alone, as a new sentence will be.
    others = np.maximum(links[pair] - agreed * weight, 0)
    shares = [others / (counts[side][stems[side]][pair] - weight + 1) for side in (0, 1)]
    strength = np.maximum(np.sqrt(shares[0] * shares[1]), 0.3 * np.maximum(*shares))
    match = np.clip(np.log(strength / 0.004 + 1e-9) / np.log(0.15 / 0.004), 0, 1)
    match *= others >= FEWEST_LINKS
    sides = []
    for side, names in enumerate((source_stems, target_stems)):
        best = np.zeros(len(words[side]))
        np.maximum.at(best, tokens[side], match)
        matched = np.bincount(words[side], best * uses[side])
        reliability = (matched + PRIOR * PRIOR_USES) / (counts[side] + PRIOR_USES)
        reliability[0] = 0.3
        sides.append(Side(languages[side], names, counts[side], reliability))
    kept = (links >= FEWEST_LINKS) & (
        links >= 0.004 * np.minimum(counts[0][stems[0]], counts[1][stems[1]])
    )
    return TranslationTable(*sides, np.column_stack(stems)[kept], links[kept])


def numbered(texts: Sequence[str], language: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the stems, the number of each word's stem, and each text's length in those."""
    lines = [[token.key for token in tokenise(text, language)] for text in texts]
    words = Counter(word for line in lines for word in line)
    counts: Counter[str] = Counter()
    stemmer = Stems(language, counts)
    for word, count in words.items():
        counts[stemmer.stem(word)] += count
    numbers, units = {"": 0}, {}
    for word in words:
        stem = stemmer.stem(word)
        parts = stemmer.parts(word) if counts[stem] < SPLIT_BELOW else []
        parts = parts if len(word) > 9 and all(counts[part] > 3 for part in parts) else []
        units[word] = [numbers.setdefault(each, len(numbers)) for each in parts or [stem]]
    lines_of_numbers = [[number for word in line for number in units[word]] for line in lines]
    flat = np.array([number for line in lines_of_numbers for number in line])
    return list(numbers), flat, np.array(list(map(len, lines_of_numbers)), np.int32)


def starts(lengths: np.ndarray) -> np.ndarray:
    return (np.cumsum(lengths) - lengths).astype(np.int32)
