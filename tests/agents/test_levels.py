import shutil
import sys
from importlib import import_module
from unittest import mock

import numpy as np
import pytest

import freaks_agents
import freaks_env
from examples.boast.game import Boast
from freaks_agents import AgentError, heuristics
from freaks_agents.games import Tuning, heuristic_of, tuning_of
from freaks_agents.games.creepy_freaks import rivals
from freaks_agents.networks.encoders import encoder_of
from freaks_env.games.creature_features.actions import ACCEPT, OFFER, SEND, TERMS
from freaks_env.games.creepy_freaks.actions import PICK
from freaks_env.games.creepy_freaks.state import COPY, Phase
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.rivals import count_trades, score_rivals
from tests import toy
from tests.nim import Nim

TABLES = [
    ("creepy_freaks", {"num_players": 4, "team_size": 6, "teams": "random"}),
    ("creepy_freaks", {"team_size": 16}),
    ("diaper_bird", {"num_players": 3}),
    ("creature_features", {"num_players": 5, "deal_titles": True, "offers_per_turn": 2, "round_limit": 20}),
    ("horrorclix", {"num_players": 6, "challenges": "darts,ring toss"}),
]
FOUR_TRADERS = freaks_env.load_game("creature_features", num_players=4, round_limit=40)
BEGGING = freaks_env.load_game(FOUR_TRADERS, round_limit=8)  # a beggar tries every offer at every turn


def actions_of(name, game, options, seed=0, steps=100, rows=32):
    batch = freaks_env.make_batch(game, rows, seed=0, observation="none", **options)
    batch.reset()
    agent, played = freaks_agents.make(name, batch, seed=seed), []
    for _ in range(steps):
        played.append(agent.act(batch))
        batch.step(played[-1])  # which refuses an illegal action
    return np.array(played)


@pytest.mark.parametrize(("game", "options"), TABLES)
@pytest.mark.parametrize("name", ["probe", "easy", "medium"])
def test_it_plays_any_table_and_a_seed_repeats_it(name, game, options):
    first = actions_of(name, game, options, rows=16)
    again, other = (actions_of(name, game, options, seed, steps=30, rows=16) for seed in (0, 1))
    assert (first[:30] == again).all()
    assert (again != other).any()


@pytest.mark.parametrize(("game", "options"), TABLES)
def test_hard_plays_any_table(game, options):
    assert len(np.unique(actions_of("hard", game, options, steps=8, rows=2))) > 1


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_every_probe_differs_from_the_heuristic_and_reads_no_secret(game):
    batch = freaks_env.make_batch(game, 64, seed=0, num_players=4, observation="none")
    batch.reset()
    mixed, heuristic = (freaks_agents.make(name, batch, seed=0) for name in ("probe", "heuristic"))
    probes, differed = [freaks_agents.make(f"probe:{style}", batch) for style in range(len(mixed.styles))], set()
    for step in range(200):
        if step % 5 == 0:
            twin = batch.determinize(batch.latest.current_player, seed=step)
            twin.game_ids[:] = batch.game_ids
            for style, probe in zip(mixed.styles, probes, strict=True):
                seen, guessed, usual = (
                    freaks_agents.make(agent, batch, seed=step).act(games)
                    for agent, games in ((probe, batch), (probe, twin), (heuristic, batch))
                )
                np.testing.assert_array_equal(seen, guessed)
                differed |= {style} if (seen != usual).any() else set()
        batch.step(mixed.act(batch))
    assert differed == set(mixed.styles)


def test_probes_make_offers_both_good_and_bad_to_accept():
    trades = count_trades(FOUR_TRADERS, "heuristic", "probe:7", games=40)
    assert 0.02 < trades.received_and_accepted / trades.received < 0.5


@pytest.mark.parametrize("game", freaks_env.list_games())
@pytest.mark.parametrize(("stronger", "weaker"), [("easy", "random"), ("medium", "easy"), ("ppo", "medium")])
def test_each_level_beats_the_one_below(game, stronger, weaker):
    loaded = freaks_env.load_game(game, **({"magic_card": False} if game == "horrorclix" else {}))
    assert evaluate(loaded, stronger, weaker, games=200 if game == "horrorclix" else 100).ci_low > 0.5


def winning_actions(batch, rows):
    """By trying each legal action in the real games."""
    places, actions = batch.latest.action_mask[rows].nonzero()
    tried = freaks_env.make_batch(batch.game, len(places), auto_reset=False)
    tried.copy_games(batch, rows[places], range(len(places)))
    wins = np.zeros((len(rows), batch.num_actions), bool)
    wins[places, actions] = (
        tried.step(actions).rewards[range(len(places)), batch.latest.current_player[rows[places]]] == 1
    )
    return wins


@pytest.mark.parametrize("game", ["creepy_freaks", "diaper_bird", Nim()], ids=str)
def test_a_level_that_always_slips_still_takes_a_win(game):
    batch, rows, offered, overlooked = (
        freaks_env.make_batch(game, 64, seed=0, observation="none"),
        np.arange(64),
        0,
        [0, 0],
    )
    batch.reset()
    agents = [freaks_agents.make(name, batch, seed=0) for name in ("easy-v0", "easy-v1")]
    for _ in range(220):
        wins = winning_actions(batch, rows)
        is_sure = np.all(
            [winning_actions(batch.determinize(batch.latest.current_player, seed), rows) & wins for seed in range(6)], 0
        )
        for version, agent in enumerate(agents):
            agent.slip_rate = 1.0
            actions = agent.act(batch)
            overlooked[version] += (is_sure.any(axis=1) & ~wins[rows, actions]).sum()
        offered += is_sure.any(axis=1).sum()
        batch.step(actions)
    assert offered > 20
    assert overlooked[1] == 0


def test_a_level_picks_the_figure_that_can_win():
    batch, rows, won = freaks_env.make_batch("creepy_freaks", 128, seed=0, observation="none"), np.arange(128), 0
    batch.reset()
    agent = freaks_agents.make("easy-v1", batch, seed=0)
    agent.slip_rate, tried = 1.0, freaks_env.make_batch(batch.game, 128, auto_reset=False)
    for _ in range(90):
        actions, by_pick = agent.act(batch), np.zeros((128, batch.num_actions), bool)
        for pick in range(PICK, batch.num_actions):
            tried.copy_games(batch, rows, rows)
            own = np.flatnonzero(batch.latest.action_mask[:, pick] & (batch.states["phase"] == Phase.PICK_TO_MOVE))
            tried.step(np.full(len(own), pick), own)
            if len(own := own[tried.states["phase"][own] == Phase.MOVE]):
                by_pick[own, pick] = winning_actions(tried, own).any(axis=1)
        can_win, seats = by_pick.any(axis=1), batch.latest.current_player.copy()
        step = batch.step(actions)
        for row in np.flatnonzero(can_win & ~by_pick[rows, actions]):  # it won by a figure with no choice, or by a copy
            assert (
                step.rewards[row, seats[row]] == 1
                or batch.game.setup.scare_type[batch.states[row].kind[batch.states[row].chosen]] == COPY
            )
        won += can_win.sum()
    assert won > 20


@pytest.mark.parametrize("game", [Boast(), Nim()], ids=["with a heuristic", "with none"])
def test_the_levels_play_a_game_that_has_no_network(game):
    assert evaluate(game, "hard", "easy", games=100).score > 0.5
    assert evaluate(game, "medium", "random", games=200).score > 0.5


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_a_weak_level_gives_nothing_away(level):
    trades = count_trades(FOUR_TRADERS, level, "probe:0", games=8)
    assert (trades.gifts, trades.received > 10) == (0, True)
    assert count_trades(BEGGING, level, f"beggar@{level}", games=4).gifts == 0
    batch = freaks_env.make_batch(FOUR_TRADERS, 32, seed=0)
    batch.reset()
    agent, states, offers = freaks_agents.make(level, batch, seed=0), batch.states, 0
    for _ in range(250):
        batch.step(agent.act(batch))
        asked = states[batch.latest.action_mask[:, ACCEPT] == 1]
        gets_cards = asked["offered"] & asked["held"][np.arange(len(asked)), asked["partner"]] != 0
        assert (gets_cards | (asked["offered_cash"] < 0)).all()
        offers += len(asked)
    assert offers > 5


def test_the_traders_fleece_the_first_network_and_not_the_heuristic():
    fleeced = score_rivals(freaks_env.load_game("creature_features", num_players=4), "ppo-v0", games=16)
    assert min(fleeced["trader"].score, fleeced["beggar"].score) > 0.5
    assert count_trades(BEGGING, "ppo-v0", "beggar@ppo-v0", games=4).gifts > 1
    trades = count_trades(FOUR_TRADERS, "trader@heuristic", "heuristic", games=8)
    assert trades.sent_and_accepted == trades.sent > 0
    assert score_rivals("diaper_bird", "ppo") == {}


def test_the_beggar_asks_a_soft_victim_for_all_that_an_offer_can_hold():
    def soft(observations, masks):
        return masks.argmax(axis=1)  # accepting comes before refusing

    env = freaks_env.make("creature_features")
    env.reset(seed=0)
    beggar, played = freaks_agents.make("beggar", env, victim=soft), []
    for _ in range(3):
        env.step(action := beggar.act(env))
        played.append(action)
    assert played == [OFFER, SEND + TERMS.argmin(), ACCEPT]


def test_the_opener_always_sets_up_the_same_way(monkeypatch):
    for name, value in {"_LESSONS": 1, "_FINALISTS": 4, "_GAMES_PER_ROUND": 16}.items():
        monkeypatch.setattr(rivals, name, value)
    placing = actions_of("opener@heuristic", "creepy_freaks", {}, steps=12)
    assert (placing == placing[:, :1]).all()
    assert (actions_of("heuristic", "creepy_freaks", {}, steps=12) != placing).any()


def test_a_rival_refuses_a_victim_with_memory():
    class First(freaks_agents.Bot):
        def choose(self, decision):
            return min(decision.choices)

    with pytest.raises(AgentError, match="with memory"):
        freaks_agents.make("trader", "creature_features", victim=First)


def test_a_users_game_keeps_its_agents_beside_its_class(tmp_path, monkeypatch):
    modules = {
        "game": "from examples.boast.game import Boast\nclass Own(Boast): pass\nclass Newer(Boast): version = 1",
        "heuristic": "from examples.boast.heuristic import choose\nSEARCH_HORIZON, SEARCH_CAUTION = 7, 2",
        "slips": "SLIP_RATES = {'easy': 0.25}",
        "encoder": "from freaks_agents.networks.encoders import PooledEncoder\nclass GameEncoder(PooledEncoder): pass",
        "tuning_v1": "from freaks_agents.games import Tuning\nTUNING = Tuning(expert_turns=9)",
    }
    (tmp_path / "own_game").mkdir()
    shutil.copy(toy.FOLDER / "content.toml", tmp_path / "own_game")
    for name, code in modules.items():
        (tmp_path / "own_game" / f"{name}.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    own = import_module("own_game.game")
    game, newer = own.Own(), own.Newer()
    assert freaks_agents.make("easy", game).slip_rate == 0.25
    assert type(encoder_of(game, "shared")).__module__ == "own_game.encoder"
    assert (tuning_of(game), tuning_of(newer)) == (Tuning(7, 2), Tuning(expert_turns=9))
    monkeypatch.setattr(heuristics, "__path__", [str(tmp_path)])
    (tmp_path / "boast_v1.py").write_text(modules["heuristic"])
    with mock.patch.dict(sys.modules):
        assert heuristic_of(newer) is heuristic_of(game) is not None
