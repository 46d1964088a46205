"""Batched beam search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ugmmt.backends.neural.batches import Pictures, batches, has_picture
from ugmmt.backends.neural.decoded import Decoded
from ugmmt.backends.neural.forced_decoding import force
from ugmmt.backends.neural.logit_statistics import logit_chunks, summarise, top_tokens
from ugmmt.backends.neural.threads import side_by_side, workers_on
from ugmmt.nn.batch import Batch
from ugmmt.nn.interface import TranslationModel


def search(
    model: TranslationModel,
    sources: Sequence[Sequence[int]],
    pictures: Pictures = None,
    beam: int = 5,
    margin: float | None = None,
) -> list[Decoded]:
    """Return each source's best translation. Where it has a picture, also score it without."""
    found = [each[0] for each in n_best(model, sources, pictures, beam, 1, margin)]
    pictured = [n for n in range(len(sources)) if has_picture(model, pictures, n)]
    rescore(model, found, sources, pictures, {n: found[n].tokens for n in pictured})
    return found


def n_best(
    model: TranslationModel,
    sources: Sequence[Sequence[int]],
    pictures: Pictures = None,
    beam: int = 5,
    count: int = 1,
    margin: float | None = None,
) -> list[list[Decoded]]:
    """Return up to `count` translations of each source, best first."""
    margin = model.rules.margin if margin is None else margin
    # The longest first, so that no worker is left with a slow batch at the end.
    jobs = list(batches(model, sources, None, pictures, beam))[::-1]
    results = side_by_side(
        lambda job: _search_batch(model, job[1], beam, count, margin),
        jobs,
        workers_on(model.device),
    )
    found: dict[int, list[Decoded]] = {}
    for (sentences, _), hypotheses in zip(jobs, results, strict=True):
        found.update(zip(sentences.tolist(), hypotheses, strict=True))
    return [found[sentence] for sentence in range(len(sources))]


def rescore(
    model: TranslationModel,
    found: list[Decoded],
    sources: Sequence[Sequence[int]],
    pictures: Pictures,
    targets: dict[int, list[int]],
) -> None:
    """Replace the hypotheses that `targets` numbers by those targets, scored in one pass."""
    scored = force(
        model,
        [sources[n] for n in targets],
        list(targets.values()),
        pictures and [pictures[n] for n in targets],
    )
    for number, hypothesis in zip(targets, scored, strict=True):
        hypothesis.cut_off = found[number].cut_off
        found[number] = hypothesis


class _Step(NamedTuple):
    """The candidates of one step, each a token after one candidate of the step before."""

    previous: np.ndarray
    tokens: np.ndarray
    figures: np.ndarray
    """[candidates, 4], in the order of `Decoded`."""


class _Ending(NamedTuple):
    """The hypotheses that finished at one step."""

    sentence: np.ndarray
    score: np.ndarray
    length: np.ndarray
    candidate: np.ndarray


@torch.inference_mode()
def _search_batch(
    model: TranslationModel, batch: Batch, beam: int, keep: int, margin: float
) -> list[list[Decoded]]:
    """Only live hypotheses are computed: a flat list, grouped by sentence, best first.

    A hypothesis is finished if its end mark ranks within the beam. A sentence is done when
    `beam` are finished, or none is left within the margin.
    """
    rules, device = model.rules, model.device
    count = len(batch.source)
    source_lengths = (batch.source_segments > 0).sum(1).cpu().numpy()
    limits = np.minimum(3 * source_lengths + 10, rules.max_length - len(rules.prefix))
    stepper = model.stepper(batch)
    for token in rules.prefix:
        states = stepper.step(torch.full((count,), token, device=device))

    sentence, scores, origin = np.arange(count), np.zeros(count), np.zeros(count, int)
    finished = np.zeros(count, int)
    best_score = np.full(count, -np.inf)
    endings: list[_Ending] = []
    steps: list[_Step] = []
    while True:
        length = len(steps) + 1
        penalty = length**model.info.length_penalty
        log_probabilities, tokens, figures = _expand(
            model, states, beam + 1, may_end=length > 1, must_end=limits[sentence] <= length
        )
        totals = scores[:, None] + log_probabilities
        leader = best_score * penalty
        np.maximum.at(leader, sentence, totals[:, 0])
        parent, choice = np.nonzero(totals > leader[sentence, None] - margin)
        order = np.lexsort((-totals[parent, choice], sentence[parent]))
        parent, choice = parent[order], choice[order]
        sentence, scores, tokens = sentence[parent], totals[parent, choice], tokens[parent, choice]
        figures = figures[parent]
        figures[:, 0] = log_probabilities[parent, choice]
        steps.append(_Step(origin[parent], tokens, figures))

        ends = tokens == rules.end
        first = np.searchsorted(sentence, sentence)
        finishing = np.flatnonzero(ends & (np.arange(len(sentence)) - first < beam))
        finished += np.bincount(sentence[finishing], minlength=count)
        ranks = scores[finishing] / penalty
        np.maximum.at(best_score, sentence[finishing], ranks)
        endings.append(
            _Ending(sentence[finishing], ranks, np.full(len(finishing), length), finishing)
        )

        live_before = np.cumsum(~ends) - ~ends
        in_beam = live_before - live_before[first] < beam
        origin = np.flatnonzero(~ends & in_beam & (finished[sentence] < beam))
        if not len(origin):
            return _best_of(steps, endings, limits, keep)
        sentence, scores = sentence[origin], scores[origin]
        stepper.reorder(torch.from_numpy(parent[origin]).to(device))
        states = stepper.step(torch.from_numpy(tokens[origin]).to(device))


def _expand(
    model: TranslationModel, states: torch.Tensor, count: int, may_end: bool, must_end: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each hypothesis's best next tokens: log-probabilities, tokens, and its summary."""
    rules = model.rules
    banned = torch.tensor(
        rules.banned if may_end else (*rules.banned, rules.end), dtype=torch.long
    ).to(states.device)
    parts = []
    for _, logits in logit_chunks(states, model.output_layer()):
        figures = summarise(logits)
        of_end = logits[:, rules.end].clone()
        parts.append(
            (*top_tokens(logits.index_fill_(1, banned, -torch.inf), count), figures, of_end)
        )
    best, tokens, summary, end = (
        torch.cat(part).cpu().numpy() for part in zip(*parts, strict=True)
    )
    best[must_end] = -np.inf
    best[must_end, 0], tokens[must_end, 0] = end[must_end], rules.end
    return best - summary[:, :1], tokens, summary


def _best_of(
    steps: list[_Step], endings: list[_Ending], limits: np.ndarray, keep: int
) -> list[list[Decoded]]:
    sentence, score, length, candidate = map(np.concatenate, zip(*endings, strict=True))
    order = np.lexsort((-score, sentence))
    order = order[np.arange(len(order)) - np.searchsorted(sentence[order], sentence[order]) < keep]
    sentence, length = sentence[order], length[order]
    found: list[list[Decoded]] = [[] for _ in limits]
    traced = _trace_back(steps, length, candidate[order], length >= limits[sentence])
    for number, hypothesis in zip(sentence.tolist(), traced, strict=True):
        found[number].append(hypothesis)
    return found


def _trace_back(
    steps: list[_Step], lengths: np.ndarray, candidates: np.ndarray, cut_off: np.ndarray
) -> list[Decoded]:
    tokens = np.zeros((len(lengths), len(steps)), int)
    figures = np.zeros((len(lengths), 4, len(steps)), np.float32)
    for position, step in reversed(list(enumerate(steps))):
        reached = lengths > position
        chosen = candidates[reached]
        tokens[reached, position] = step.tokens[chosen]
        figures[reached, :, position] = step.figures[chosen]
        candidates[reached] = step.previous[chosen]
    hypotheses = []
    for number, length in enumerate(lengths):
        hypothesis = Decoded(tokens[number, :length].tolist(), *figures[number, :, :length])
        hypothesis.cut_off = bool(cut_off[number])
        hypotheses.append(hypothesis)
    return hypotheses
