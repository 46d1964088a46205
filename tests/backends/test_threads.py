from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from toy import random_model, random_pictures, random_sentences

from ugmmt.backends.neural import batches
from ugmmt.backends.neural.beam_search import search
from ugmmt.backends.neural.threads import side_by_side


@pytest.fixture
def four_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(before)


def default_of_a_new_thread():
    with ThreadPoolExecutor(1) as other:
        return other.submit(torch.get_num_threads).result()


def test_workers_share_the_threads_and_no_other_thread_notices(four_threads):
    def work(job):
        return job, torch.get_num_threads(), default_of_a_new_thread()

    assert side_by_side(work, range(5), workers=2) == [(job, 2, 4) for job in range(5)]
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda job: 1 / job, [1, 0, 2], workers=2)
    assert default_of_a_new_thread() == torch.get_num_threads() == 4


def test_batches_side_by_side_equal_one_after_another(four_threads, monkeypatch):
    monkeypatch.setitem(batches._TOKENS_A_BATCH, "cpu", 16)
    job = random_model(), random_sentences(12, longest=5), random_pictures(12)
    together = search(*job)
    torch.set_num_threads(1)
    for one, other in zip(together, search(*job), strict=True):
        assert one.tokens == other.tokens
        assert one.uncertainty == pytest.approx(other.uncertainty, abs=1e-5)
