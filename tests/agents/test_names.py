import sys
from pathlib import Path
from unittest import mock

import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError, built_ins, parse_agent
from freaks_agents.built_ins import BUILT_INS, BuiltIn, shipped, shipped_folder
from freaks_agents.names import BuiltInName, CodeName, PathName, agent_in_old_file, versioned_agent
from freaks_agents.players.scripted import HeuristicAgent, RandomAgent
from freaks_experiments.training import load_config
from tests.agents.test_players import save_untrained

BIRD = freaks_env.load_game("diaper_bird-v0")


@pytest.mark.parametrize(
    ("text", "parsed", "stored"),
    [
        ("random", BuiltInName("random"), "random"),
        ("heuristic", BuiltInName("heuristic"), "heuristic-v0"),
        (" Search : 200 ", BuiltInName("search", None, 200), "search-v0:200"),
        ("PPO-v0:2.0", BuiltInName("ppo", 0, 2), "ppo-v0:2"),
        ("ppo:1e300", BuiltInName("ppo", None, 1e300), "ppo-v2:1e+300"),
        ("./ppo", PathName(Path("ppo")), "./ppo"),
        ("runs/a:b", PathName(Path("runs/a:b")), "runs/a:b"),
        ("ppo_v0:act", CodeName("ppo_v0", "act"), "ppo_v0:act"),
    ],
)
def test_a_name_is_parsed_and_stored_with_its_version(text, parsed, stored):
    assert parse_agent(text) == parsed == parse_agent(str(parsed))
    assert versioned_agent(text, BIRD) == str(parsed.versioned(BIRD)) == stored
    assert (parsed.imports_code, parsed.is_slow) == (text.endswith("act"), "Search" in text)


@pytest.mark.parametrize(("text", "cause"), [("ppo-v9", "it has ppo-v0"), ("random-v0", "it has random")])
def test_an_unknown_version_is_refused(text, cause):
    with pytest.raises(AgentError, match=cause):
        parse_agent(text)


@pytest.mark.parametrize("family", sorted({row.family for row in BUILT_INS} - {"random"}))  # Python has that module
def test_a_users_module_may_share_a_built_in_agents_name(family, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [f"{family}:act", f"{family}:Bots.act", f"{family.title()}:act", f"expert-v0@{family}:act"]
    for name in names:  # wherever it is read, so before the module exists too
        assert parse_agent(name).imports_code
        assert versioned_agent(name, BIRD) == agent_in_old_file(name) == name
    with pytest.raises(AgentError, match=r"No module named .* should be a number"):
        freaks_agents.make(names[0], BIRD)
    config = load_config(game="diaper_bird", opponents=[*names, family]).pinned()
    assert list(map(config.agent, names)) == names
    Path(f"{family}.py").write_text("act = len\nclass Bots:\n    act = len")
    with mock.patch.dict(sys.modules):
        assert [freaks_agents.make(name, BIRD).function for name in names[:2]] == [len, len]


def test_a_path_can_be_made_absolute(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert parse_agent("~/run").absolute() == PathName(tmp_path.resolve() / "run")


def test_a_bare_name_is_the_newest_version_for_its_game_and_v0_in_an_old_file(tmp_path, monkeypatch):
    released = freaks_agents.make("ppo-v0", BIRD)
    monkeypatch.setattr(built_ins, "SHIPPED", tmp_path)
    newer = [shipped("ppo", 1), BuiltIn("heuristic", 1, RandomAgent)]
    monkeypatch.setattr(built_ins, "BUILT_INS", built_ins.BUILT_INS + newer)
    other = freaks_env.load_game("creepy_freaks-v0")
    save_untrained(shipped_folder(BIRD, 1), "diaper_bird-v0")
    save_untrained(shipped_folder(other, 0), "creepy_freaks-v0")
    assert [versioned_agent("ppo:2", game) for game in (BIRD, other)] == ["ppo-v1:2", "ppo-v0:2"]
    assert len(freaks_agents.make("ppo", BIRD).weights) < len(released.weights)
    assert type(freaks_agents.make("heuristic", BIRD)) is RandomAgent
    assert type(freaks_agents.make("heuristic-v0", BIRD)) is HeuristicAgent
    old = ["ppo:2", "heuristic", "ppo-v1", "random", "human", "./ppo", "search:lots"]
    assert list(map(agent_in_old_file, old)) == ["ppo-v0:2", "heuristic-v0", *old[2:]]
