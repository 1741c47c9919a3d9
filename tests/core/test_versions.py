"""A game's next version stands beside the first, and takes nothing from it."""

from unittest import mock

import pytest

import freaks_agents
import freaks_env
from examples.boast import heuristic, heuristic_v1
from examples.boast.game_v1 import BoastV1
from freaks_agents import AgentError
from freaks_agents.games import heuristic_of
from freaks_env.games.diaper_bird.game import DiaperBird
from freaks_experiments.replays import Replay
from tests.playing import play, started
from tools import transcribe


@pytest.fixture(autouse=True, scope="module")
def _with_version_one(_toy_game):
    with mock.patch.dict(freaks_env.registry._ENTRY_POINTS["boast"]):
        freaks_env.register_game("boast-v1", "examples.boast.game_v1:BoastV1")
        yield


def test_a_bare_name_is_the_newest_and_a_stored_game_keeps_its_own():
    env = started("boast-v0")
    play(env, "boast", "doubt")
    assert freaks_env.load_game("boast").versioned_name() == "boast-v1"
    assert Replay.from_env(env).play_out().transcript() == env.transcript()
    newer = started("boast")
    play(newer, "boast", "doubt")
    assert newer.transcript() != env.transcript()


def test_each_version_has_its_own_heuristic_or_none():
    scripts = [heuristic_of(freaks_env.load_game(f"boast-v{version}")) for version in (0, 1)]
    assert scripts == [heuristic.choose, heuristic_v1.choose]
    with pytest.raises(AgentError, match="boast-v2 has no heuristic"):
        freaks_agents.make("heuristic", type("BoastV2", (BoastV1,), {"version": 2, "__module__": BoastV1.__module__})())


def test_a_new_version_does_not_get_the_old_ones_agents():
    newer = type("Newer", (DiaperBird,), {"version": 1, "__module__": DiaperBird.__module__})()
    for agent in ("heuristic", "ppo"):
        assert freaks_agents.make(agent, "diaper_bird-v0").game.version == 0
        with pytest.raises(AgentError):
            freaks_agents.make(agent, newer)


def test_transcripts_replay_the_version_that_wrote_them(tmp_path, monkeypatch):
    monkeypatch.setattr(transcribe, "FOLDER", tmp_path)
    for game in ("boast-v0", "boast-v1"):
        transcribe.new(game, "short", {"coins": 3})
    first, second = transcribe.transcript_files()
    for path in (first, second):
        transcribe.check(path)
    second.write_bytes(first.read_bytes())
    with pytest.raises((AssertionError, freaks_env.IllegalActionError)):
        transcribe.check(second)
