"""The games in OpenSpiel, under its own checks and algorithms, and its bots in our evaluations."""

import copy
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts, minimax
from open_spiel.python.pytorch import nfsp

import freaks_agents
import freaks_env
from examples.boast.game import Boast
from freaks_agents.open_spiel import ISMCTS, OpenSpielBot
from freaks_env.open_spiel import OpenSpielGame, OpenSpielState, episode, register_games
from freaks_env.open_spiel.chance import MAX_CHANCE_OUTCOMES, ChanceNode
from freaks_experiments.evaluation import evaluate
from freaks_experiments.tournament import load_benchmark, run_tournament
from tests import toy
from tests.libraries.seats import gymnasium_single

every_game = pytest.mark.parametrize("name", freaks_env.list_games())


def load(name, **parameters):
    return pyspiel.load_game(f"freaks_{name}", {"max_turns": 12, **parameters})


def draw(state, rng):
    """Takes outcomes by their odds, up to the next decision or the end."""
    while state.is_chance_node():
        state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
    return state


def dealt(game, seed=0):
    return draw(game.new_initial_state(), random.Random(seed))


def random_game(state, seed=0):
    """Yields the state before each decision of a random game."""
    rng = random.Random(seed)
    while not draw(state, rng).is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))


def played_out(state):
    return [str(each) for each in random_game(state)], state.returns()


@every_game
@pytest.mark.parametrize("parameters", [{}, {"num_players": 4, "reward_mode": "shaped"}], ids=["default", "shaped"])
def test_passes_openspiels_consistency_checks(name, parameters):
    pyspiel.random_sim_test(load(name, **parameters), num_sims=1, serialize=True, verbose=False)


@every_game
def test_plays_the_same_game_as_pettingzoo(name):
    env, rng = freaks_env.make(name, max_turns=12, reward_mode="shaped", chance="explicit"), random.Random(3)
    env.reset(seed=3)
    state, paid = OpenSpielGame(env.game).new_initial_state(), np.zeros(2)
    while not state.is_terminal():
        if state.is_chance_node():
            odds = env.chance_outcomes()
            action = rng.choices(list(odds), list(odds.values()))[0]
            moves = divmod(action, MAX_CHANCE_OUTCOMES) if max(odds) >= MAX_CHANCE_OUTCOMES else [action]
            chance = 1
            for move in moves:
                chance, words = chance * dict(state.chance_outcomes())[move], state.action_to_string(move)
                state.apply_action(move)
            assert (chance, words) == (pytest.approx(odds[action]), env.choices()[action])
        else:
            seen = env.observe(f"player_{state.current_player()}")
            assert state.observation_tensor() == seen["observation"].tolist()
            assert state.legal_actions_mask() == seen["action_mask"].tolist()
            state.apply_action(action := state.legal_actions()[-1])
            paid[:] = 0
        env.step(action)
        paid += list(env.rewards.values())
        assert state.rewards() == pytest.approx(paid, abs=1e-5)
    assert env.last()[2]


@every_game
def test_information_is_perfect_where_nothing_is_secret(name):
    game = load(name)
    is_perfect = game.get_type().information == pyspiel.GameType.Information.PERFECT_INFORMATION
    assert is_perfect == (not any(kind.is_secret for kind in game.game.draw_kinds().values()))
    assert is_perfect == (name in ("creepy_freaks", "diaper_bird"))
    assert game.get_type().chance_mode == pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC


@pytest.mark.parametrize("count", [2, 128, 129, 1000, 128**2 + 1])
def test_a_draw_of_any_width_keeps_its_odds_in_nodes_of_bounded_width(count):
    def leaves(node, chance):
        assert node.outcomes()[-1][0] < MAX_CHANCE_OUTCOMES
        for block, own in node.outcomes():
            left = node.narrowed_to(block)
            yield from [(left.lowest, chance * own)] if len(left.odds) == 1 else leaves(left, chance * own)

    odds = np.arange(count) / np.arange(count).sum()
    outcomes, chances = zip(*leaves(ChanceNode(odds), 1), strict=True)
    assert outcomes == tuple(range(1, count))
    np.testing.assert_allclose(chances, odds[1:])


def test_no_game_outlasts_its_bounds(monkeypatch):
    monkeypatch.setattr(episode, "_MOVES_PER_TURN", 1)
    game = OpenSpielGame(Boast(max_turns=6))
    state = game.new_initial_state()
    for each in random_game(state):
        assert not each.is_terminal()
    decisions = sum(move.player >= 0 for move in state.full_history())
    assert state.batch.states[0].turns < decisions == game.max_game_length() == game.max_chance_nodes_in_history()
    coins = state.batch.states[0].coins[:2]
    assert state.returns() == pytest.approx(2 * coins / coins.sum() - 1)


def test_cfr_solves_a_tiny_game():
    game = OpenSpielGame(Boast(coins=2, max_turns=2))
    solver = pyspiel.CFRPlusSolver(game)
    at_first = pyspiel.exploitability(game, solver.tabular_average_policy())
    for _ in range(40):
        solver.evaluate_and_update_policy()
    assert pyspiel.exploitability(game, solver.tabular_average_policy()) < 0.002 < 0.1 < at_first


SEARCHES = {
    "mcts": lambda state, rng: [
        (child.action, child.explore_count, child.total_reward)
        for child in mcts.MCTSBot(state.get_game(), 1.4, 30, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
        .mcts_search(state)
        .children
    ],
    "expectiminimax": lambda state, rng: minimax.expectiminimax(
        state, 2, lambda leaf: sum(leaf.observation_tensor(0)), state.current_player()
    ),
}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(("name", "options"), [("creepy_freaks", {"placement": "random"}), ("diaper_bird", {})])
def test_a_search_cannot_foresee_the_luck_to_come(name, options, search):
    """Three games stand at one position, with different dice and decks. Only playing on tells them apart."""
    env = freaks_env.make(name, max_turns=4, **options)
    env.reset(seed=0)
    game, found, futures = OpenSpielGame(env.game), [], set()
    for world in (env.determinize(env.agent_selection, seed) for seed in range(3)):
        found.append(SEARCHES[search](OpenSpielState.from_batch(game, world.batch), np.random.RandomState(0)))
        while not world.last()[2]:
            world.step(max(world.choices()))
        futures.add(world.view())
    assert found[0] == found[1] == found[2]
    assert len(futures) > 1


def test_expectiminimax_weighs_a_roll_by_its_odds():
    """With one coin each, a lucky roll wins if it is doubted or believed, and any other loses: an even game."""
    state = OpenSpielGame(Boast(coins=1, max_turns=1)).new_initial_state()
    by_roll = [minimax.expectiminimax(state.child(roll), 2, None, 0)[0] for roll in range(1, 7)]
    assert by_roll == [-1, -1, -1, 1, 1, 1]
    assert minimax.expectiminimax(state, 2, None, 0)[0] == pytest.approx(0)


@every_game
def test_chance_picks_among_a_games_positions(name):
    env, positions, views = freaks_env.make(name, max_turns=12, chance="explicit"), [], []
    for state in islice(random_game(OpenSpielGame(env.game).new_initial_state()), 3):
        positions.append(state.batch.export_position(0))
        views.append(state.observation_tensor(0))
    game = OpenSpielGame(freaks_env.load_game(name, positions=positions))
    start = pyspiel.load_game(str(game)).new_initial_state()
    assert start.chance_outcomes() == [(index, 1 / 3) for index in range(3)]
    assert not any(start.observation_tensor(0))
    assert [start.child(index).observation_tensor(0) for index in range(3)] == views
    only = OpenSpielGame(freaks_env.load_game(name, positions=positions[1])).new_initial_state()
    assert only.observation_tensor(0) == views[1]


def test_a_position_that_leaves_a_secret_to_the_seed_is_refused():
    known = dealt(load("horrorclix")).batch.export_position(0, 0)
    with pytest.raises(freaks_env.PositionError, match="leaves a player's secret null"):
        OpenSpielGame(freaks_env.load_game("horrorclix", positions=known)).new_initial_state().legal_actions()


@every_game
def test_a_resample_keeps_the_players_information_state(name):
    game, rng, worlds_differ = load(name, num_players=4, max_turns=24), random.Random(0), False
    for state in random_game(game.new_initial_state()):
        player = rng.choice([state.current_player(), rng.randrange(4)])
        sample = state.resample_from_infostate(player, rng.random)
        assert sample.information_state_string(player) == state.information_state_string(player)
        assert sample.observation_string(player) == state.observation_string(player)
        assert sample.legal_actions(player) == state.legal_actions(player)
        assert sample.history() == []
        worlds_differ |= not np.array_equal(sample.batch.state(), state.batch.state())
    assert worlds_differ != game.game.has_perfect_information


def test_no_secret_reaches_anothers_information_state():
    """Seat 0 has rolled in secret. Seat 1 cannot tell the rolls apart, nor do its samples recall the true one."""
    game = OpenSpielGame(Boast())
    states = [game.new_initial_state().child(roll) for roll in range(1, 7)]
    assert len({state.information_state_string(0) for state in states}) == 6
    assert len({state.information_state_string(1) for state in states}) == 1
    samples = [state.resample_from_infostate(1, lambda: 0.5) for state in states]
    assert len({(sample.information_state_string(0), str(sample)) for sample in samples}) == 1


@every_game
def test_an_information_state_has_perfect_recall(name):
    """Wherever random games from one deal reach the same key, the player took the same actions from the same keys."""
    start, pasts = dealt(load(name, max_turns=4)), {}
    for seed in range(10):
        own = {0: (), 1: ()}
        state, rng = start.clone(), random.Random(seed)
        while not draw(state, rng).is_terminal():
            player, key = state.current_player(), state.information_state_string()
            assert pasts.setdefault(key, own[player]) == own[player]
            state.apply_action(action := rng.choice(state.legal_actions()[:2]))
            own[player] += ((key, action),)


@pytest.mark.parametrize("at_chance", [False, True])
def test_every_kind_of_copy_goes_on_alike(at_chance):
    game = load("diaper_bird")
    state = game.new_initial_state()
    undealt = state.clone()
    assert str(undealt) == str(state)
    while state.move_number() < 10 or state.is_chance_node() != at_chance:
        state.apply_action(state.legal_actions()[0])
    copies = [
        state.clone(),
        copy.deepcopy(state),
        pickle.loads(pickle.dumps(state)),
        game.deserialize_state(state.serialize()),
        pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1],
    ]
    assert {(each.information_state_string(0), each.history_str()) for each in copies} == {
        (state.information_state_string(0), state.history_str())
    }
    copies.append(OpenSpielState.from_batch(game, state.batch))
    assert [played_out(each) for each in copies] == [played_out(state)] * len(copies)


def test_a_state_that_the_last_release_pickled_plays_on():
    state, text, actions = pickle.loads(
        (Path(__file__).parents[1] / "released/d989f72/open_spiel_state.pickle").read_bytes()
    )
    assert (str(state), state.legal_actions(), len(state.history())) == (text, actions, 5)
    assert played_out(state)[0]
    assert any(move.player == pyspiel.PlayerId.CHANCE for move in state.full_history())


TEAMS = freaks_env.load_game("creepy_freaks").pack.starter_teams[0]


@pytest.mark.parametrize(
    ("name", "parameters", "options"),
    [
        ("diaper_bird_v0", {"max_turns": 200, "observation": "raw"}, {"max_turns": 200, "observation": "raw"}),
        ("creature_features", {"wealth_target": 9_000_000, "round_limit": 0}, {"wealth_target": 9_000_000}),
        ("horrorclix", {"challenges": "darts;titles"}, {"challenges": ["darts", "titles"]}),
        ("horrorclix", {"challenges": "darts", "magic_card": False}, {"challenges": ["darts"], "magic_card": False}),
        ("creepy_freaks", {"teams": "|".join([";".join(TEAMS)] * 2)}, {"teams": [TEAMS, TEAMS]}),
    ],
)
def test_parameters_are_the_options_and_survive_a_game_string(name, parameters, options):
    expected = freaks_env.load_game(name, **options)
    for game in pyspiel.load_game(f"freaks_{name}", parameters), OpenSpielGame(expected):
        assert game.game.spec() == pyspiel.load_game(str(game)).game.spec() == expected.spec()


def test_a_pack_is_given_by_its_path_and_survives_serialization(tmp_path):
    default = freaks_env.load_game("diaper_bird")
    path = tmp_path / "mine.toml"
    path.write_text(default.default_pack_path().read_text().replace(default.pack.name, "Mine"))
    game = load("diaper_bird", content=str(path))
    text = pyspiel.serialize_game_and_state(game, dealt(game))
    path.unlink()
    assert pyspiel.deserialize_game_and_state(text)[0].game.pack == game.game.pack != default.pack
    with pytest.raises(freaks_env.OptionError, match=r"content: .* not valid JSON"):
        load("diaper_bird", content="json:%7B")


def test_bad_input_is_refused_and_changes_nothing():
    with pytest.raises(freaks_env.OptionError, match="num_players"):
        load("creepy_freaks", num_players=3)
    game = load("creepy_freaks")
    start = load("diaper_bird").new_initial_state()
    for outcome in 2, -2, 9999:
        with pytest.raises(freaks_env.IllegalActionError, match="no outcome"):
            start.apply_action(outcome)
    with pytest.raises(freaks_env.OptionError, match="chance node"):
        start.resample_from_infostate(0, random.random)
    assert (start.history(), start.chance_outcomes()) == ([], [(0, 0.5), (1, 0.5)])
    state = dealt(game)
    key, history = state.information_state_string(), state.history()
    for action in 9999, -5, state.legal_actions_mask().index(0):
        with pytest.raises(freaks_env.IllegalActionError):
            state.apply_action(action)
    assert (state.information_state_string(), state.history()) == (key, history)
    with pytest.raises(freaks_env.OptionError, match="player"):
        state.information_state_string(2)
    with pytest.raises(freaks_env.OptionError, match="use observation_tensor"):
        state.information_state_tensor(0)
    everything = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.ALL_PLAYERS)
    with pytest.raises(freaks_env.OptionError, match="one player's secrets"):
        observation.make_observation(game, everything)


def test_an_observer_names_the_parts():
    game = load("creepy_freaks")
    state, observer = dealt(game), observation.make_observation(game)
    observer.set_from(state, 1)
    assert list(observer.dict) == list(game.game.layout)
    assert observer.tensor.tolist() == state.observation_tensor(1) == pyspiel.State.observation_tensor(state, 1)


@every_game
def test_a_tree_search_plays_a_game_against_one_of_our_agents(name):
    game, rng = load(name, max_turns=4), np.random.RandomState(0)
    search = {"evaluator": mcts.RandomRolloutEvaluator(random_state=rng), "uct_c": 1.4, "max_simulations": 6}
    bot = (mcts.MCTSBot if game.game.has_perfect_information else ismcts.ISMCTSBot)(game, **search, random_state=rng)
    state, ours, dice = game.new_initial_state(), freaks_agents.make("heuristic", game.game), random.Random(0)
    while not draw(state, dice).is_terminal():
        state.apply_action(bot.step(state) if state.current_player() == 0 else ours.act(state.batch)[0])
    assert sum(state.returns()) == pytest.approx(0)


def test_openspiels_compiled_bots_play():
    game = load("creepy_freaks", max_turns=2, placement="random")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    assert sum(evaluate_bots.evaluate_bots(game.new_initial_state(), bots, np.random)) == pytest.approx(0)


@every_game
def test_nfsp_takes_gradient_steps(name):
    np.random.seed(0)
    env = rl_environment.Environment(load(name))
    env.seed(0)
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
    small = {"batch_size": 8, "min_buffer_size_to_learn": 8, "learn_every": 8, "replay_buffer_capacity": 100}
    agents = [nfsp.NFSP(seat, *sizes, [8], 100, anticipatory_param=0.8, **small) for seat in range(2)]
    while min(agent.step_counter for agent in agents) < 50:
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.current_player()].step(step).action])
        for agent in agents:
            agent.step(step)
    assert np.isfinite([float(loss) for agent in agents for loss in agent.loss]).all()


class QuickISMCTS(ISMCTS):
    simulations = 8


class Peeker(OpenSpielBot):
    """Notes the state that it is handed."""

    def make_bot(self, game):
        return self

    def step(self, state):
        self.handed.append(state.batch.state()[0])
        return state.legal_actions()[0]


def test_a_bot_is_handed_no_true_secrets():
    env = freaks_env.make("creature_features")
    env.reset(seed=0)
    Peeker.handed = []
    freaks_agents.make(Peeker, env, seed=0).act(env)
    (handed,) = Peeker.handed
    known = env.game.layout_of("raw").size
    assert np.array_equal(handed[:known], env.state()[:known])
    assert not np.array_equal(handed, env.state())


@pytest.mark.parametrize("name", [None, "diaper_bird"])
def test_ismcts_repeats_its_results(name):
    game = freaks_env.load_game(name, max_turns=4, reward_mode="shaped") if name else Boast(coins=4)
    first, second = (evaluate(game, QuickISMCTS, "random", games=6, seed=1) for _ in range(2))
    assert first.seat_scores == second.seat_scores


def test_a_bot_enters_a_tournament(tmp_path):
    contest = {"game": "creepy_freaks-v0", "options": {"max_turns": 2, "placement": "random"}}
    agents = ["heuristic", "uct=freaks_agents.open_spiel:ISMCTS"]
    config = load_benchmark().changed(contests=[contest], agents=agents, games=2)
    (result,) = run_tournament(config, tmp_path / "cup").contests
    assert {rating.agent for rating in result.ratings} == {"heuristic", "uct"}
    assert not result.forfeits


def test_a_game_of_ones_own_can_be_registered():
    with toy.registered():
        register_games()
        pyspiel.random_sim_test(pyspiel.load_game("freaks_boast"), num_sims=3, serialize=True, verbose=False)


def test_a_program_that_imports_it_exits_cleanly():
    script = "import pyspiel, freaks_env.open_spiel; game = pyspiel.load_game('freaks_diaper_bird', {'max_turns': 200})"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_rl_environments_seed_fixes_the_deals():
    def deals(seed):
        env = rl_environment.Environment(load("diaper_bird"))
        env.seed(seed)
        return [env.reset().observations["info_state"] for _ in range(3)]

    assert deals(1) == deals(1) != deals(2)


@every_game
def test_a_game_type_claims_only_the_player_counts_that_load(name):
    def loads(players):
        with suppress(freaks_env.OptionError):
            return load(name, num_players=players).num_players() == players

    counts = list(filter(loads, range(1, 9)))
    (registered,) = (each for each in pyspiel.registered_games() if each.short_name == f"freaks_{name}")
    for game_type in registered, load(name).get_type():
        assert (game_type.min_num_players, game_type.max_num_players) == (min(counts), max(counts))


def test_a_game_answers_as_its_states_do():
    game = load("diaper_bird", max_turns=1_000_000)
    state = game.new_initial_state()
    assert game.action_to_string(0, 3) == state.action_to_string(0, 3)
    assert game.observation_tensor_shape() == pyspiel.Game.observation_tensor_shape(game)
    assert game.max_history_length() == game.max_game_length() + game.max_chance_nodes_in_history()
    with pytest.raises(freaks_env.OptionError, match="from_batch"):
        game.new_initial_state(str(state))


def test_a_bot_that_follows_the_game_is_told_each_state_or_refused():
    class Informed(pyspiel.Bot):
        def inform_action(self, state, player, action):
            self.state.apply_action(action)

        def step(self, state):
            return self.state.legal_actions()[0]

    class Restarting(Informed):
        def restart_at(self, state):
            self.state = state

    def seated(kind):
        return type("Seated", (OpenSpielBot,), {"make_bot": lambda self, game: kind()})

    assert evaluate(Boast(), seated(Restarting), "random", games=2).games == 2
    with pytest.raises(freaks_agents.AgentError, match="give it a restart_at"):
        evaluate(Boast(), seated(Informed), "random", games=2)


def test_an_environments_seed_fixes_an_openspiel_opponent():
    episodes = gymnasium_single("diaper_bird", opponent=QuickISMCTS, max_turns=4)
    np.testing.assert_equal(*(list(islice(episodes(0), 8)) for _ in range(2)))
