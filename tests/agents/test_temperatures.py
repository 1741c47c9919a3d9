"""How a trained agent samples."""

import json

import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.networks.saved import save_agent
from freaks_agents.networks.temperatures import steady_temperature
from freaks_env import OptionError
from freaks_experiments.evaluation import evaluate

SET_UP = {"pick_to_place": 1, "place": 1}


def choices_by_phase(agent):
    """For each phase, whether the agent's choice in one position ever depended on its seed."""
    batch, varied = freaks_env.make_batch("creepy_freaks", 64, seed=0), {}
    batch.reset()
    for _ in range(30):
        first, second = agent.act(batch), agent.act(batch)
        for state, differs in zip(batch.states, first != second, strict=True):
            varied[batch.game.phase_name(state)] = varied.get(batch.game.phase_name(state), False) | differs
        batch.step(first)
    return {phase for phase, differs in varied.items() if differs}


def test_an_agents_own_file_says_in_which_phases_it_samples(tmp_path):
    save_agent(tmp_path, freaks_agents.make("ppo-v1", "creepy_freaks", temperature={"place": 3, "move": 0.5}))
    assert choices_by_phase(freaks_agents.make(tmp_path, "creepy_freaks", seed=0)) == {"place", "move"}
    assert choices_by_phase(freaks_agents.make(tmp_path, "creepy_freaks", seed=0, temperature=0)) == set()
    card = json.loads((tmp_path / "agent.json").read_text())
    (tmp_path / "agent.json").write_text(json.dumps(card | {"temperature": {"place": -1}}))
    with pytest.raises(AgentError, match="temperature"):
        freaks_agents.make(tmp_path, "creepy_freaks")


@pytest.mark.parametrize(
    ("name", "temperature", "why"),
    [("ppo", {"plcae": 1}, "did you mean 'place'"), ("ppo", {"place": "1"}, "a number"), ("td", SET_UP, "a number")],
)
def test_a_bad_temperature_is_refused(name, temperature, why):
    with pytest.raises(OptionError, match=why):
        freaks_agents.make(name, "creepy_freaks", temperature=temperature)


def test_a_network_that_stalls_against_its_copies_gets_a_temperature_at_which_it_does_not():
    two, four = (freaks_env.load_game("creepy_freaks", num_players=count, max_turns=400) for count in (2, 4))
    stalling = freaks_agents.make("ppo-v0", four)
    stalling.temperature = steady_temperature(stalling, [four], 40, seed=0)
    cut_off = [evaluate(four, each, each, games=40, seed=1).truncated_games for each in (stalling, "ppo-v0")]
    assert cut_off[0] < 8 < cut_off[1]
    brisk = steady_temperature(freaks_agents.make("ppo-v1", two), [two], 40, seed=0)
    assert {phase: each for phase, each in brisk.items() if each} == SET_UP


def test_a_limit_that_cuts_off_every_game_is_no_reason_to_sample():
    short = freaks_env.load_game("diaper_bird", max_turns=2)
    assert steady_temperature(freaks_agents.make("ppo-v1", short), [short], 20, seed=0) == 0
