"""Byte-pair merges as Sennrich, Haddow and Birch (2016) learn them, for the paper's vocabulary."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

WORD_END = "</w>"

Pair = tuple[str, str]


def learn_merges(word_counts: Mapping[str, int], limit: int) -> tuple[list[Pair], Counter[str]]:
    """Return up to `limit` merges, and the counts of the symbols that then spell the words.

    Like subword-nmt, this takes the commonest pair, breaks ties towards the pair that sorts
    last, and stops when no pair occurs twice. The trainer in `tokenizers` breaks ties otherwise.
    """
    words = [[*word[:-1], word[-1] + WORD_END] for word in word_counts]
    counts = list(word_counts.values())
    frequency: Counter[Pair] = Counter()
    holders: defaultdict[Pair, set[int]] = defaultdict(set)
    for index, word in enumerate(words):
        for pair in pairwise(word):
            frequency[pair] += counts[index]
            holders[pair].add(index)

    @cache
    def descending(symbol: str) -> tuple[int, ...]:
        return (*(-ord(character) for character in symbol), 1)

    def entry(pair: Pair) -> tuple[int, tuple[int, ...], tuple[int, ...], Pair]:
        return -frequency[pair], descending(pair[0]), descending(pair[1]), pair

    queue = sorted(map(entry, frequency))
    merges: list[Pair] = []
    while queue and len(merges) < limit:
        negated, _, _, best = heapq.heappop(queue)
        if -negated != frequency[best]:
            continue  # A later entry holds this pair's present count.
        if frequency[best] < 2:
            break
        merges.append(best)
        changes: Counter[Pair] = Counter()
        for index in holders.pop(best):
            for pair in pairwise(words[index]):
                changes[pair] -= counts[index]
            words[index] = _merged(words[index], best)
            for pair in pairwise(words[index]):
                changes[pair] += counts[index]
                holders[pair].add(index)
        for pair, change in changes.items():
            frequency[pair] += change
            if change and frequency[pair]:
                heapq.heappush(queue, entry(pair))

    symbols: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        for symbol in word:
            symbols[symbol] += count
    return merges, symbols


def _merged(word: list[str], pair: Pair) -> list[str]:
    merged: list[str] = []
    for symbol in word:
        if merged and (merged[-1], symbol) == pair:
            merged[-1] += symbol
        else:
            merged.append(symbol)
    return merged
