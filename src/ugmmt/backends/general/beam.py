"""A best-first beam (Meister et al. 2020): a rival costs nothing until the leader stumbles."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

END_ID = 1
# What a usual token costs, in nats. Without this credit, a shorter path would always lead.
_PACE = 0.25


class Breadth(NamedTuple):
    width: int
    """The most paths of one length that are followed."""
    margin: float
    """Paths within this many nats of the leader are followed with it. The others wait."""
    slack: float
    """A path is dropped this many nats behind the pace of the best finished one."""
    patience: int = 0
    """A path stops waiting once another is this many tokens longer."""
    merged_after: int | None = None
    """Paths that end in this many equal tokens will go on alike, so only the first does."""


class Offer(NamedTuple):
    """What may follow a path, the likeliest first."""

    slot: int
    tokens: list[int]
    log_probabilities: list[float]
    figures: np.ndarray
    """What the engine keeps of this step."""


class Path(NamedTuple):
    tokens: tuple[int, ...] = ()
    total: float = 0.0
    offers: tuple[Offer, ...] = ()

    @property
    def mean(self) -> float:
        return self.total / len(self.tokens)


class Beam:
    def __init__(self, breadth: Breadth, limit: int) -> None:
        self._breadth, self._limit = breadth, limit
        self.live = [Path()]
        self.finished: list[Path] = []
        """If none ends within the limit, the one that was cut off."""
        self._waiting: list[tuple[float, tuple[int, ...], float, tuple[Offer, ...]]] = []
        self._endings: dict[int, set[tuple[int, ...]]] = defaultdict(set)
        self._longest = 0

    def advance(self, offers: Sequence[Offer]) -> None:
        """Take one offer for each live path, and choose the next live ones."""
        for path, offer in zip(self.live, offers, strict=True):
            length, offered = len(path.tokens) + 1, (*path.offers, offer)
            self._longest = max(self._longest, length)
            for token, chance in zip(offer.tokens, offer.log_probabilities, strict=True):
                total = path.total + chance
                entry = -total - _PACE * length, (*path.tokens, token), total, offered
                heapq.heappush(self._waiting, entry)
        self.live = self._next()

    def _next(self) -> list[Path]:
        width, margin, slack, patience, merged_after = self._breadth
        live, dearest = list[Path](), np.inf
        while self._waiting and self._waiting[0][0] <= dearest and len(live) < width:
            cost, tokens, total, offers = heapq.heappop(self._waiting)
            length = len(tokens)
            # Finished paths are ranked by their mean, so that is the pace to keep.
            is_behind = any(total < each.mean * length - slack for each in self.finished)
            if is_behind or length < self._longest - patience:
                continue
            path, followed = Path(tokens, total, offers), self._endings[length]
            ending = tokens[-merged_after:] if merged_after else tokens
            if tokens[-1] == END_ID:
                self.finished.append(path)
                if len(self.finished) == width:
                    return []
            elif length == self._limit:
                self.finished = self.finished or [path]
                return []
            elif ending not in followed and len(followed) < width:
                followed.add(ending)
                live.append(path)
                dearest = min(dearest, cost + margin)
        return live
