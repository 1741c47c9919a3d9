import numpy as np
import pytest

import freaks_env
from freaks_env._engine.stepping import write_mask
from freaks_env._engine.vectors import clear_vector
from freaks_env.core import MAX_ACTIONS, Kernel, Legal, new_records


@Kernel
def write_between(legal, masks, floats, first, end):
    write_mask(legal[0], masks[first:end])
    clear_vector(floats[first:end])


def test_masks_and_zeros_of_every_length_fill_their_place_and_nothing_beside_it():
    rng, legal = np.random.default_rng(0), new_records(Legal, 1)
    for length in range(MAX_ACTIONS + 1):
        allowed, first = rng.integers(2, size=MAX_ACTIONS, dtype=np.int8), 20 + length % 17
        legal["words"] = np.packbits(allowed, bitorder="little").view("<i8")
        masks, floats = np.full(320, 7, np.int8), np.full(320, 7, np.float32)
        write_between(legal, masks, floats, first, first + length)
        before, after = [7] * first, [7] * (320 - first - length)
        assert masks.tolist() == [*before, *allowed[:length], *after]
        assert floats.tolist() == [*before, *[0] * length, *after]


@pytest.mark.parametrize("observation", ["features", "raw"])
@pytest.mark.parametrize("game", freaks_env.list_games())
def test_what_a_user_writes_on_the_outputs_is_gone_after_the_next_step(game, observation):
    clean, marked = (freaks_env.make_batch(game, 40, seed=0, copy=False, observation=observation) for _ in range(2))
    expected, step = clean.reset(), marked.reset()
    for _ in range(50):
        step.observation[:], step.action_mask[:] = np.nan, 9
        expected, step = (each.step(each.random_actions()) for each in (clean, marked))
        assert [array.tobytes() for array in step] == [array.tobytes() for array in expected]


@pytest.mark.parametrize("form", [np.int8, np.array, lambda action: np.array([action], np.int16)])
def test_a_single_game_takes_its_action_in_any_form(form):
    plain, other = (freaks_env.make_batch("diaper_bird", 1, seed=0) for _ in range(2))
    plain.reset(), other.reset()
    for _ in range(20):
        plain.step_one(action := int(plain.random_actions()[0]))
        other.step_one(form(action))
        assert other.latest.observation.tolist() == plain.latest.observation.tolist()
