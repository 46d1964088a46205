"""Which words of parallel texts translate each other, judged by how often they occur together."""

import numpy as np

_LEAST_DICE = 0.15
# A link must be this much better than either word's next best. That rejects a word that is
# only half of a compound ("tennis player", "Tennisspieler"), and any word that occurs twice.
_MARGIN = 1.6
_ROWS_AT_ONCE = 30_000


def align(sources: list[list[str]], targets: list[list[str]]) -> list[dict[int, int]]:
    """Return, for each row of words, the sure one-to-one links: source -> target position."""
    links: list[dict[int, int]] = []
    parts = max(1, round(len(sources) / _ROWS_AT_ONCE))
    for part in range(parts):
        rows = slice(len(sources) * part // parts, len(sources) * (part + 1) // parts)
        links += _align(sources[rows], targets[rows])
    return links


def _align(sources: list[list[str]], targets: list[list[str]]) -> list[dict[int, int]]:
    ids: dict[str, int] = {}
    source_ids, source_rows, source_starts = _flatten(sources, ids)
    target_ids, _, target_starts = _flatten(targets, ids)

    # Every source word beside every target word of its row, as positions in the flat arrays.
    widths = np.diff(target_starts)[source_rows]
    left = np.repeat(np.arange(len(source_ids)), widths)
    right = np.arange(len(left)) + np.repeat(
        target_starts[source_rows] - (np.cumsum(widths) - widths), widths
    )
    left_ids, right_ids = source_ids[left], target_ids[right]
    _, pair, together = np.unique(
        left_ids * len(ids) + right_ids, return_inverse=True, return_counts=True
    )
    apart = np.bincount(source_ids)[left_ids] + np.bincount(target_ids)[right_ids]
    dice = np.where(together[pair] > 1, np.minimum(1, 2 * together[pair] / apart), 0)
    dice[left_ids == right_ids] += 1

    sure = dice >= _LEAST_DICE
    for side, size in ((left, len(source_ids)), (right, len(target_ids))):
        best = np.zeros(size)
        np.maximum.at(best, side, dice)
        contenders = dice * _MARGIN > best[side]
        sure &= contenders & (np.bincount(side[contenders], minlength=size)[side] == 1)

    rows = source_rows[left[sure]]
    found = (rows, left[sure] - source_starts[rows], right[sure] - target_starts[rows])
    links: list[dict[int, int]] = [{} for _ in sources]
    for row, source, target in zip(*(column.tolist() for column in found), strict=True):
        links[row][source] = target
    return links


def _flatten(
    rows: list[list[str]], ids: dict[str, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each word's id, each word's row, and where each row starts and the last ends."""
    words = [ids.setdefault(word, len(ids)) for row in rows for word in row]
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    return np.array(words, dtype=np.int64), np.repeat(np.arange(len(rows)), lengths), starts
