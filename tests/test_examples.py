"""The examples that need only the `train` extra. Illegal actions raise, so finishing proves that masks are honoured."""

from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

import freaks_env
from freaks_experiments.evaluation import evaluate

EXAMPLES = Path(__file__).parents[1] / "examples"


def example(name, folder=EXAMPLES):
    spec = spec_from_file_location(name, folder / f"{name}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("maskable_ppo", {"processes": 0}), ("maskable_ppo", {"processes": 2}), ("batch_self_play", {})],
)
def test_trains_and_then_plays_only_legal_actions(name, settings):
    script, results = example(name), []
    script["evaluate"] = lambda *players: results.append(evaluate(*players, games=10)) or results[0]
    assert script["main"]("creepy_freaks", steps=512, **settings) == results[0].score


def test_self_play_credits_each_seat_with_its_own_result():
    """With no discount and a silent critic, a return is the game's result as the mover will get it."""
    script = example("batch_self_play")
    script.update(GAMMA=1, LAMBDA=1, ROLLOUT=400)
    batch = freaks_env.make_batch("creepy_freaks", 1, seed=0, num_players=4, max_turns=100, placement="random")
    network, steps, real_step = script["Network"](batch.game), [batch.reset()], batch.step
    network.layers[-1].weight.data.zero_()
    network.layers[-1].bias.data.zero_()
    batch.step = lambda actions: steps.append(real_step(actions)) or steps[-1]
    advantages = script["collect"](network, batch)[4].flip(0)
    end = next(index for index, step in enumerate(steps) if step.terminated[0] or step.truncated[0])
    results = steps[end].rewards[0]
    assert results.any()
    assert advantages[:end].tolist() == pytest.approx([results[step.current_player[0]] for step in steps[:end]])
