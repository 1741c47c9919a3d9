import numba
import numpy as np
import pytest

from freaks_env._engine import threads as sharing


@numba.njit
def claim(control, share, thread):
    return sharing.claim_chunk(control, share, thread)


def opened(threads, games):
    control = np.zeros(sharing.control_size(threads), np.int64)
    control[sharing.THREADS] = threads
    sharing.open_round(control, 0, games)
    return control


def test_the_owner_and_another_thread_work_towards_each_other():
    control = opened(2, 10 * sharing.CHUNK)
    assert [claim(control, 1, thread) for thread in (1, 0, 0, 1, 0, 1, 0)] == [5, 9, 8, 6, 7, -1, -1]


@pytest.mark.parametrize("threads", [1, 2, 3, 8])
@pytest.mark.parametrize("games", [0, 1, sharing.CHUNK + 1, 200])
def test_every_chunk_is_claimed_once_in_any_order_of_asking(threads, games):
    control = opened(threads, games)
    askings = np.random.default_rng(0).integers(threads, size=(500, 2))
    claimed = [claim(control, share, thread) for share, thread in askings]
    assert sorted(chunk for chunk in claimed if chunk != -1) == list(range(-(-games // sharing.CHUNK)))
