"""Searching and scoring with the network, on every core.

A thread takes up a new sentence whenever one ends, so that its products stay full.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from math import ceil
from typing import NamedTuple, TypeVar

import numpy as np

from ugmmt.backends.base import Probes, Scores
from ugmmt.backends.engine.decoded import Decoded, length_limit
from ugmmt.backends.engine.tokens import Tokens
from ugmmt.backends.general.beam import Beam, Breadth, Offer, Path
from ugmmt.backends.general.network import NEVER, Cache, Network, Reach, Slots, Step
from ugmmt.backends.general.probe import Probe, projected
from ugmmt.backends.general.vocabulary import PAD, Vocabulary

# On validation text this finds as likely a translation as a whole beam, with a third of its rows.
_DRAFT = Breadth(0, margin=0.2, slack=1.0, patience=8, merged_after=2)
_SEARCH_MARGIN = 4.0
# In units of the machine's rows: how many tokens are read at once, and held by one thread.
_READ, _HELD = 4, 48
_FEWEST_FOR_A_THREAD = 2

_Result = TypeVar("_Result")
_Queue = deque[int]


class _Source(NamedTuple):
    slots: Slots
    probes: np.ndarray


@dataclass
class _Sentence:
    number: int
    source: _Source
    beam: Beam
    written: list[int] = field(default_factory=list)


class Engine:
    def __init__(self, network: Network, vocabulary: Vocabulary, probe: Probe | None) -> None:
        self._network, self._vocabulary, self._probe = network, vocabulary, probe
        self._rows, self._start = network.machine.rows, vocabulary.ids[PAD]

    def draft(self, sources: Sequence[Tokens], beam: int) -> list[Decoded]:
        found = self._searched(sources, _DRAFT._replace(width=beam), [])
        return [max(each, key=lambda d: d.log_probability / len(d.tokens)) for each in found]

    def search(
        self, sources: Sequence[Tokens], beam: int, count: int, banned: Tokens
    ) -> list[list[Decoded]]:
        margin = _SEARCH_MARGIN if count == 1 else -NEVER / 2
        found = self._searched(sources, Breadth(beam, margin, margin), self._ids(banned))
        # A ban changes the other tokens' chances.
        return [[d._replace(scores=None) for d in each] for each in found] if banned else found

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Scores]:
        """All of a target's steps go through at once, and get just what searching gave them."""
        sizes = [max(map(len, pair)) for pair in zip(sources, targets, strict=True)]

        def work(queue: _Queue, share: int) -> Iterator[tuple[int, Scores]]:
            network, cache = self._network, self._network.cache()
            while numbers := _taken(queue, sizes, _READ * self._rows, share):
                read = self._read(cache, [sources[n] for n in numbers])
                given = [self._ids(targets[n]) for n in numbers]
                counts, attended = list(map(len, given)), [each.slots for each in read]
                slots = [cache.take(count) for count in counts]
                tokens = [token for each in given for token in (self._start, *each[:-1])]
                reaches = Reach.of(slots, counts, causal=True), Reach.of(attended, counts)
                logits, states = network.decode(cache, tokens, *reaches)
                step = network.machine.read(logits, np.concatenate(given), 1)
                figures = np.split(self._figures(step, states), np.cumsum(counts)[:-1])
                yield from zip(numbers, map(self._scores, read, figures), strict=True)
                cache.release(list(chain(*attended, *slots)))

        return self._shared_out(sizes, work)

    def log_likelihoods(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[float]:
        return [float(each.log_probability.sum()) for each in self.score(sources, targets)]

    def _searched(
        self, sources: Sequence[Tokens], breadth: Breadth, banned: list[int]
    ) -> list[list[Decoded]]:
        sizes = list(map(len, sources))

        def work(queue: _Queue, share: int) -> Iterator[tuple[int, list[Decoded]]]:
            cache, open_ = self._network.cache(), list[_Sentence]()
            while True:
                while (room := min(self._room(open_), share - len(open_))) > 0 and (
                    numbers := _taken(queue, sizes, _READ * self._rows, room)
                ):
                    read = self._read(cache, [sources[n] for n in numbers])
                    beams = (Beam(breadth, length_limit(sources[n])) for n in numbers)
                    open_ += map(_Sentence, numbers, read, beams)
                if not open_:
                    return
                self._advance(cache, open_, breadth.width, banned)
                for each in open_:
                    if not each.beam.live:
                        cache.release([*each.source.slots, *each.written])
                        yield (
                            each.number,
                            [self._decoded(each.source, p) for p in each.beam.finished],
                        )
                open_ = [each for each in open_ if each.beam.live]

        return self._shared_out(sizes, work)

    def _room(self, open_: Sequence[_Sentence]) -> int:
        """Return how many sentences may join. They wait until enough can share the encoder."""
        free = self._rows - sum(len(each.beam.live) for each in open_)
        is_full = sum(len(each.source.slots) for each in open_) > _HELD * self._rows
        return 0 if is_full or free < self._rows // 8 else free

    def _advance(
        self, cache: Cache, open_: Sequence[_Sentence], width: int, banned: list[int]
    ) -> None:
        paths = [path for each in open_ for path in each.beam.live]
        counts, slots = [len(each.beam.live) for each in open_], cache.take(len(paths))
        lists = [
            [*(o.slot for o in path.offers), slot] for path, slot in zip(paths, slots, strict=True)
        ]
        attended = [each.source.slots for each in open_]
        reaches = Reach.of(lists, [1] * len(paths)), Reach.of(attended, counts)
        tokens = [path.tokens[-1] if path.tokens else self._start for path in paths]
        logits, states = self._network.decode(cache, tokens, *reaches)
        if banned:
            logits.product[:, banned] = NEVER / logits.step
        step = self._network.machine.read(logits, np.array(tokens), width)
        likeliest = step.tokens.tolist(), step.log_probabilities.tolist()
        offers = map(Offer, slots, *likeliest, self._figures(step, states))
        for sentence, count in zip(open_, counts, strict=True):
            own = list(islice(offers, count))
            sentence.written += [each.slot for each in own]
            sentence.beam.advance(own)

    def _shared_out(
        self, sizes: Sequence[int], work: Callable[[_Queue, int], Iterator[tuple[int, _Result]]]
    ) -> list[_Result]:
        """`work` takes numbers from a queue, and holds at most its share of them at a time."""
        # The longest go first, so that none is left to finish alone.
        queue = deque(sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True))
        threads = max(1, min(self._network.machine.threads, len(sizes) // _FEWEST_FOR_A_THREAD))
        share = ceil(len(sizes) / threads)
        with ThreadPoolExecutor(threads) as pool:
            try:
                done = pool.map(lambda _: list(work(queue, share)), range(threads))
                found = dict(chain.from_iterable(done))
            finally:
                queue.clear()  # After an interrupt, the threads end with what they hold.
        return [found[n] for n in range(len(sizes))]

    def _ids(self, tokens: Tokens) -> list[int]:
        return [self._vocabulary.ids[token] for token in tokens]

    def _read(self, cache: Cache, sources: Sequence[Tokens]) -> list[_Source]:
        slots, states = self._network.encode(cache, list(map(self._ids, sources)))
        probes = projected(states, self._probe.source) if self._probe else states[:, :0]
        return list(map(_Source, slots, np.split(probes, np.cumsum(list(map(len, slots))))))

    def _figures(self, step: Step, states: np.ndarray) -> np.ndarray:
        """Return each row's four `Scores`, and then its probes."""
        probes = projected(states, self._probe.target) if self._probe else states[:, :0]
        return np.hstack([step.figures, step.log_probabilities[:, :1], probes])

    def _scores(self, source: _Source, figures: np.ndarray) -> Scores:
        chosen, uncertainty, entropy, top = figures[:, :4].T.astype(float)
        probes = Probes(source.probes, figures[:, 4:]) if self._probe else None
        return Scores(chosen, uncertainty, entropy, top, probes=probes)

    def _decoded(self, source: _Source, path: Path) -> Decoded:
        figures = np.stack([offer.figures for offer in path.offers])
        chosen = zip(path.offers, path.tokens, strict=True)
        figures[:, 0] = [offer.log_probabilities[offer.tokens.index(t)] for offer, t in chosen]
        tokens = [self._vocabulary.tokens[each] for each in path.tokens]
        return Decoded(tokens, path.total, self._scores(source, figures))


def _taken(queue: _Queue, sizes: Sequence[int], tokens: int, most: int) -> list[int]:
    numbers: list[int] = []
    with suppress(IndexError):  # Another thread may take the last.
        while tokens > 0 and len(numbers) < most:
            numbers.append(queue.popleft())
            tokens -= sizes[numbers[-1]]
    return numbers
