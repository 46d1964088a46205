from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ugmmt.nn.batch import IGNORED, Examples, one_a_row
from ugmmt.nn.batching import Batcher
from ugmmt.nn.ragged import Ragged

CPU = torch.device("cpu")
tokens = st.lists(st.integers(3, 99), min_size=1, max_size=32)
corpora = st.lists(st.tuples(tokens, tokens, st.integers(-1, 3)), min_size=1, max_size=60)


def examples_of(rows, prefix=(2,)):
    sources, targets, pictures = zip(*rows, strict=True)
    prefixes = np.tile(prefix, (len(rows), 1))
    return Examples(Ragged.of(sources), Ragged.of(targets), prefixes, np.array(pictures)[:, None])


def sentences_in(batch):
    for row in range(len(batch.source)):
        for segment in range(1, int(batch.source_segments[row].max()) + 1):
            in_source = batch.source_segments[row] == segment
            in_target = batch.target_segments[row] == segment
            source, target = batch.source[row, in_source], batch.targets[row, in_target]
            picture = int(batch.picture_rows[row, segment - 1, 0])
            assert batch.source_positions[row, in_source].tolist() == list(range(len(source)))
            assert batch.decoder_input[row, in_target].tolist() == [2, *target[:-1].tolist()]
            assert picture < 0 or row < batch.pictured_rows
            yield tuple(source.tolist()), tuple(target.tolist()), picture


@pytest.mark.parametrize("row_width", [32, None])
@given(rows=corpora, parts=st.integers(1, 3))
def test_an_epoch_holds_every_example_once(row_width, rows, parts):
    batcher = Batcher(128, parts, row_width, 0, None, CPU)
    updates = batcher.updates(examples_of(rows), np.random.default_rng(0))
    found = Counter()
    for update in updates:
        sentences = [sentence for batch in update.batches for sentence in sentences_in(batch)]
        assert update.tokens == sum(len(target) for _, target, _ in sentences)
        assert update.sentences == len(sentences)
        found.update(sentences)
    assert found == Counter((tuple(source), tuple(target), p) for source, target, p in rows)


def test_packing_leaves_little_padding():
    lengths = np.random.default_rng(0).integers(8, 25, 3000)
    examples = examples_of([([5] * n, [5] * n, -1) for n in lengths])
    updates = Batcher(1024, 1, 64, 0, None, CPU).updates(examples, np.random.default_rng(0))
    assert lengths.sum() / (1024 * len(updates)) > 0.93


def test_forced_tokens_are_read_but_not_scored():
    batch = one_a_row(examples_of([([5], [7, 8, 1], -1), ([5], [1], -1)], (2, 9)), 0, None, CPU)
    assert batch.decoder_input.tolist() == [[2, 9, 7, 8], [2, 9, 0, 0]]
    assert batch.targets.tolist() == [[IGNORED, 7, 8, 1], [IGNORED, 1, IGNORED, IGNORED]]


def test_subword_dropout_puts_a_tokens_parts_in_its_place():
    splits = np.array([[-1, -1], [-1, -1], [0, 1], [2, 0]])
    split = Ragged.of([[3, 1], [0], [2, 2]]).split_tokens(splits, 1.0, np.random.default_rng(0))
    assert split.tokens.tolist() == [2, 0, 1, 0, 0, 1, 0, 1]
    assert split.lengths.tolist() == [3, 1, 4]
