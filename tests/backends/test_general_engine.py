import numpy as np
import pytest
import torch
from tiny_general import WIDTH, save_general

from ugmmt.backends.engine.decoded import Decoded, ranked
from ugmmt.backends.general.beam import END_ID, Beam, Breadth, Offer
from ugmmt.backends.general.cache import SUBWORDS, engine_folder
from ugmmt.backends.general.cpu import Cpu, PlainCpu
from ugmmt.backends.general.engine import Engine
from ugmmt.backends.general.gpu import Gpu
from ugmmt.backends.general.network import FARTHEST, Logits, Network, Reach
from ugmmt.backends.general.probe import Probe
from ugmmt.backends.general.vocabulary import Vocabulary
from ugmmt.nn.kernels.compiled import built

FAST_MACHINES = [
    pytest.param(Cpu, marks=pytest.mark.skipif(not built(), reason="needs the kernels")),
    pytest.param(lambda: Gpu("cpu"), id="PyTorch"),
    pytest.param(
        lambda: Gpu("cuda"),
        id="GPU",
        marks=[
            pytest.mark.gpu,
            pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
        ],
    ),
]
PROBE = Probe(np.eye(WIDTH, 3, dtype="f4"), np.eye(WIDTH, 4, dtype="f4"))
TEXTS = ["a", "the red dog", "a bank sees the red dog", "dog #1", "the bank", "red, red, red"] * 3


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    save_general(folder := tmp_path_factory.mktemp("general"))
    return engine_folder(str(folder / "backbone"), None, folder / "model/adapter.safetensors")


def engine_on(machine, folder):
    vocabulary = Vocabulary(folder / SUBWORDS)
    sources = [vocabulary.source(text, "de") for text in TEXTS]
    return Engine(Network(folder, machine), vocabulary, PROBE), sources


@pytest.mark.parametrize("fast", FAST_MACHINES)
@pytest.mark.parametrize(("causal", "biased"), [(False, False), (False, True), (True, True)])
def test_attention_is_the_plain_one(fast, causal, biased):
    random, heads = np.random.default_rng(0), 3
    lists = np.split(random.permutation(200), [1, 40])
    reach = Reach.of(lists, list(map(len, lists)), causal)
    projected = random.normal(0, 0.5, (200, 3 * heads * 64)).astype("f4")
    bias = random.normal(size=(2 * FARTHEST + 1, heads)).astype("f4")

    def attended(machine):
        (cache,), rows = machine.cache(1, 200, 2 * heads * 64), machine.array(projected)
        machine.keep(cache, reach.slots, rows)
        return machine.attend(rows, cache, reach, heads, machine.array(bias) if biased else None)

    np.testing.assert_allclose(attended(fast()).tolist(), attended(PlainCpu()), atol=0.003)


@pytest.mark.parametrize("fast", [*FAST_MACHINES, PlainCpu])
def test_the_active_units_alone_give_the_whole_product(fast):
    random, machine = np.random.default_rng(0), fast()
    units = (random.normal(size=(4, 301)) + np.array([[-9], [-2], [0], [9]])).astype("f4")
    step, levels = random.random((4, 1), "f4"), random.integers(-127, 128, (301, 70), "i1")
    found = machine.feed(*map(machine.array, (units, step, levels)))
    np.testing.assert_allclose(found.tolist(), units.clip(0) @ levels * step, atol=0.02)


@pytest.mark.parametrize("fast", FAST_MACHINES)
def test_logits_are_read_as_the_plain_way_reads_them(fast):
    random = np.random.default_rng(0)
    parts = [random.normal(0, 2, shape).astype("f4") for shape in ((4, 333), (4, 1), (4, 1), 333)]
    given, machine = np.array([0, 332, 7, 7]), fast()
    expected = PlainCpu().read(Logits(*parts), given, 5)
    found = machine.read(Logits(*map(machine.array, parts)), given, 5)
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize("fast", FAST_MACHINES)
def test_every_machine_scores_what_it_writes_as_the_plain_one_does(fast, converted):
    engine, sources = engine_on(fast(), converted)
    drafts = engine.draft(sources[:4], 3)
    plain = engine_on(PlainCpu(), converted)[0].score(sources[:4], [d.tokens for d in drafts])
    for draft, scores in zip(drafts, plain, strict=True):
        assert np.abs(draft.scores.log_probability - scores.log_probability).mean() < 0.02
        assert draft.scores.uncertainty == pytest.approx(scores.uncertainty, abs=0.02)
        for one, other in zip(draft.scores.probes, scores.probes, strict=True):
            assert np.abs(one - other).mean() < 0.02


def test_neither_threads_nor_room_change_a_draft(converted):
    crowded = Cpu() if built() else PlainCpu()
    crowded.rows, crowded.threads = 8, 3
    engine, sources = engine_on(crowded, converted)
    for source, draft in zip(sources, engine.draft(sources, 3), strict=True):
        assert engine.draft([source], 3)[0][:2] == draft[:2]


def test_a_banned_token_is_not_written(converted):
    engine, sources = engine_on(PlainCpu(), converted)
    banned = engine.draft(sources[:1], 1)[0].tokens[:1]
    (found,) = engine.search(sources[:1], 3, 1, banned)
    assert found
    assert not any(banned[0] in each.tokens for each in found)


def searched(breadth, chances):
    """`chances` has the log-probabilities of what may follow some paths. Any other ends."""
    beam, rows = Beam(breadth, limit=9), 0
    while beam.live:
        offered = [chances.get(path.tokens, {END_ID: 0.0}) for path in beam.live]
        beam.advance([Offer(0, list(each), list(each.values()), None) for each in offered])
        rows += len(offered)
    return max(beam.finished, key=lambda path: path.mean).tokens[:-1], rows


def test_a_rival_costs_no_row_while_the_leader_keeps_its_pace():
    chances = {(): {5: -0.2, 6: -1.8}, (5,): {7: -0.1, 8: -3.0}}
    assert searched(Breadth(5, margin=0.2, slack=1, patience=8), chances) == ((5, 7), 3)


@pytest.mark.parametrize(("patience", "best"), [(1, (5, 7, 9)), (2, (6, 8, 9))])
def test_a_waiting_rival_wins_if_the_leader_stumbles_soon_enough(patience, best):
    chances = {(): {5: -0.2, 6: -1.8}, (5,): {7: 0.0}, (6,): {8: 0.0}}
    chances |= {(5, 7): {9: -3.0}, (6, 8): {9: 0.0}}
    assert searched(Breadth(5, 0.2, 1, patience), chances)[0] == best


def test_paths_that_meet_again_go_on_as_one():
    chances = {(): {5: -0.7, 6: -0.9}, (5,): {7: 0.0}, (6,): {7: 0.0}}
    assert searched(Breadth(5, 1, 1), chances) == ((5, 7), 5)
    assert searched(Breadth(5, 1, 1, merged_after=1), chances) == ((5, 7), 4)


def test_a_path_that_never_ends_is_cut_off_at_the_limit():
    chances = {(5,) * length: {5: 0.0} for length in range(20)}
    assert searched(Breadth(5, 0.2, 1, 8), chances) == ((5,) * 8, 9)


def test_two_spellings_of_one_text_pool_their_chances():
    one, other = Decoded(["▁ab", "c"], -1.2), Decoded(["▁a", "bc"], -1.4)
    rival, pooled = Decoded(["▁a", "d"], -1.0), np.logaddexp(-1.2, -1.4)
    assert ranked([rival, one, other]) == [(one, 0), (rival, pytest.approx(pooled + 1))]
