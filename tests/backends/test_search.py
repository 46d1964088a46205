import math
from dataclasses import astuple

import numpy as np
import pytest
import torch
from toy import random_model, random_pictures, random_sentences

from ugmmt import uncertainty
from ugmmt.backends.neural.batches import batches
from ugmmt.backends.neural.beam_search import n_best, search
from ugmmt.backends.neural.forced_decoding import force
from ugmmt.backends.neural.logit_statistics import top_tokens

pytestmark = pytest.mark.usefixtures("with_and_without_kernels")

SOURCES, PICTURES = random_sentences(9, longest=5), random_pictures(9)


@pytest.fixture(scope="module")
def model():
    return random_model()


@torch.no_grad()
def logits_of(model, source, target, picture):
    _, batch = next(batches(model, [source], [target], [picture]))
    return model.states(batch).multimodal[0] @ model.embedding.T


def next_log_probabilities(model, source, tokens, picture):
    """One full pass, with no cache."""
    rules = model.rules
    scores = logits_of(model, source, [*tokens, rules.end], picture)[-1].log_softmax(-1)
    if len(tokens) + 1 >= 3 * len(source) + 10:
        return scores.where(torch.arange(len(scores)) == rules.end, -math.inf)
    scores[[*rules.banned, *([] if tokens else [rules.end])]] = -math.inf
    return scores


def plain_beam_search(model, source, picture, beam, margin=math.inf):
    live, finished = [(0.0, [])], []
    while live and len(finished) < beam:
        candidates = [
            (score + value, [*tokens, token])
            for score, tokens in live
            for token, value in enumerate(
                next_log_probabilities(model, source, tokens, picture).tolist()
            )
            if value > -math.inf
        ]
        candidates.sort(reverse=True)
        # A finished hypothesis competes with its mean score, at this length.
        length = len(candidates[0][1])
        leader = max([candidates[0][0], *(s / len(tokens) * length for s, tokens in finished)])
        candidates = [each for each in candidates if each[0] > leader - margin]
        finished += [each for each in candidates[:beam] if each[1][-1] == model.rules.end]
        live = [each for each in candidates if each[1][-1] != model.rules.end][:beam]
    return max(finished, key=lambda each: each[0] / len(each[1]))[1]


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert one.tokens == other.tokens
        for figures, wanted in zip(astuple(one)[1:-1], astuple(other)[1:-1], strict=True):
            assert (figures is None) == (wanted is None)
            if wanted is not None:
                np.testing.assert_allclose(figures, wanted, atol=2e-4)


def test_beam_of_one_is_greedy(model):
    found = search(model, SOURCES, PICTURES, beam=1)
    for source, picture, hypothesis in zip(SOURCES, PICTURES, found, strict=True):
        tokens = []
        while model.rules.end not in tokens:
            tokens.append(int(next_log_probabilities(model, source, tokens, picture).argmax()))
        assert hypothesis.tokens == tokens


def test_search_without_pruning_is_plain_beam_search(model):
    found = search(model, SOURCES, PICTURES, beam=3, margin=math.inf)
    assert [hypothesis.tokens for hypothesis in found] == [
        plain_beam_search(model, *pair, beam=3) for pair in zip(SOURCES, PICTURES, strict=True)
    ]
    assert len({len(hypothesis.tokens) for hypothesis in found}) > 2


def test_pruned_search_is_plain_beam_search_without_what_falls_behind(model):
    found = [each.tokens for each in search(model, SOURCES, PICTURES, beam=3, margin=0.3)]
    pairs = zip(SOURCES, PICTURES, strict=True)
    assert found == [plain_beam_search(model, *pair, beam=3, margin=0.3) for pair in pairs]
    for other in ({"beam": 1}, {"beam": 3, "margin": math.inf}):
        assert found != [each.tokens for each in search(model, SOURCES, PICTURES, **other)]


def test_batched_equals_one_at_a_time(model):
    alone = [search(model, [s], [p])[0] for s, p in zip(SOURCES, PICTURES, strict=True)]
    assert_same(search(model, SOURCES, PICTURES), alone)


def test_scoring_a_translation_gives_what_search_found(model):
    found = [each[0] for each in n_best(model, SOURCES)]
    assert_same(force(model, SOURCES, [hypothesis.tokens for hypothesis in found]), found)


def test_figures_are_those_of_the_logits(model):
    source, target = random_sentences(2, seed=3)
    (scored,) = force(model, [source], [target], [PICTURES[1]])
    logits, text_logits = (logits_of(model, source, target, p) for p in (PICTURES[1], None))
    tokens = torch.distributions.Categorical(logits=logits)
    text_tokens = torch.distributions.Categorical(logits=text_logits)
    for figures, expected in [
        (scored.log_probability, tokens.log_prob(torch.tensor(target))),
        (scored.entropy, tokens.entropy()),
        (scored.top_log_probability, tokens.logits.amax(1)),
        (scored.uncertainty, uncertainty(logits)),
        (scored.text_only_log_probability, text_tokens.log_prob(torch.tensor(target))),
        (scored.text_only_uncertainty, uncertainty(text_logits)),
    ]:
        np.testing.assert_allclose(figures, expected, atol=1e-4)


@pytest.mark.parametrize("size", [7, 1000, 8000, 32_101])
def test_top_tokens_equals_topk(size):
    logits = torch.randn(50, size, generator=torch.Generator().manual_seed(0))
    logits[0, -1] = logits[1, 0] = 9
    torch.testing.assert_close(top_tokens(logits, 6), tuple(logits.topk(6)))


def test_the_n_best_are_distinct_ranked_and_begin_with_the_best():
    model, sources = random_model(), random_sentences(12)
    best = search(model, sources, beam=4, margin=50)
    found = n_best(model, sources, beam=4, count=3, margin=50)
    for one, several in zip(best, found, strict=True):
        assert several[0].tokens == one.tokens
        assert len({tuple(each.tokens) for each in several}) == 3
        means = [each.log_probability.mean() for each in several]
        assert means == pytest.approx(sorted(means, reverse=True), abs=1e-5)
