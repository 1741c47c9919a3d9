"""The examples that need only the `train` extra. Illegal actions raise, so finishing proves that masks are honoured."""

from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import gymnasium
import pytest
import torch

import freaks_env
from freaks_experiments.evaluation import evaluate

EXAMPLES = Path(__file__).parents[1] / "examples"


def example(name):
    spec = spec_from_file_location(name, EXAMPLES / f"{name}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("maskable_ppo", {"processes": 0}),
        ("maskable_ppo", {"processes": 2}),
        ("batch_self_play", {}),
        ("recurrent_policy", {}),
    ],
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
    end = next(index for index, step in enumerate(steps) if step.terminated[0])
    results = steps[end].rewards[0]
    assert results.any()
    assert advantages[:end].tolist() == pytest.approx([results[step.current_player[0]] for step in steps[:end]])


def test_the_recurrent_loss_unrolls_the_memory_that_the_rollout_had():
    """Before any update every ratio is 1, so the policy's part of the loss is the mean normalised advantage: 0."""
    script = example("recurrent_policy")
    script.update(GAMES=8, ENTROPY=0)
    envs = gymnasium.make_vec("freaks/creepy_freaks-v0", 8, autoreset_mode="SameStep", max_turns=4)
    network = script["Network"](envs.game)
    rollouts = script["rollouts"](network, envs)
    next(rollouts)
    memory, samples = next(rollouts)
    assert memory.any()
    assert not samples[2].all()  # some games ended
    value_errors = samples[5].square().mean().item()
    assert script["loss"](network, memory, *samples).item() == pytest.approx(value_errors, abs=1e-5)


def test_the_recurrent_agent_repeats_itself_in_several_seats_and_forgets_finished_games():
    script, game = example("recurrent_policy"), freaks_env.load_game("creepy_freaks", num_players=4, max_turns=12)
    torch.manual_seed(0)
    agent = script["RecurrentAgent"](game, script["Network"](game))
    assert evaluate(game, "random", agent, games=8) == evaluate(game, "random", agent, games=8)
    assert agent.memories == {}


def test_the_tree_search_beats_random():
    game = freaks_env.load_game("creepy_freaks", max_turns=20, placement="random")
    assert example("tree_search")["main"](game, simulations=16, games=40) > 0.7
