"""How a trained agent samples."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.networks.saved import save_agent
from freaks_agents.networks.temperatures import steady_temperature
from freaks_env import OptionError
from freaks_env.games.creepy_freaks.state import Phase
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


def set_ups_of(agent, games, **options):
    """Each seat's figures' files, from its own edge, as in the agent's file."""
    batch = freaks_env.make_batch("creepy_freaks", games, seed=0, observation="none", **options)
    batch.reset()
    while batch.states["phase"][0] < Phase.PICK_TO_MOVE:
        batch.step(agent.act(batch))
    squares = batch.states["square"]
    return [Counter("".join(map(str, each + 1)) for each in own) for own in (squares[:, :4], 63 - squares[:, 4:8])]


def test_the_default_draws_whole_set_ups_by_the_odds_in_its_file():
    agent = freaks_agents.make("ppo", "creepy_freaks", seed=0)
    for drawn, odds in zip(set_ups_of(agent, 4000), agent.set_ups.odds, strict=True):
        assert drawn.keys() <= odds.keys()
        assert max(drawn.values()) < 0.25 * 4000
        expected = np.array(list(odds.values())) / sum(odds.values()) * 4000
        assert chisquare([drawn[files] for files in odds], expected).pvalue > 0.001
    assert len(set_ups_of(agent, 200, teams="random")[0].keys() - agent.set_ups.odds[0].keys()) > 20


@pytest.mark.parametrize("mix", [{}, {"1123": 1}, {"123": 1}, {"1239": 1}, {"1234": 0}])
def test_a_mix_that_cannot_be_placed_is_refused(mix, tmp_path):
    save_agent(tmp_path, freaks_agents.make("ppo-v2", "creepy_freaks"))
    card = json.loads((tmp_path / "agent.json").read_text())
    card["set_ups"]["odds"][1] = mix
    (tmp_path / "agent.json").write_text(json.dumps(card))
    with pytest.raises(AgentError, match="set_ups"):
        freaks_agents.make(tmp_path, "creepy_freaks")
