"""The games in OpenSpiel, under its own checks and algorithms, and its bots in our evaluations."""

import copy
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from itertools import islice

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts
from open_spiel.python.pytorch import nfsp

import freaks_agents
import freaks_env
from examples.boast.game import Boast
from freaks_agents.open_spiel import ISMCTS, OpenSpielBot
from freaks_env.open_spiel import OpenSpielGame, OpenSpielState, register_games
from freaks_experiments.evaluation import evaluate
from freaks_experiments.tournament import load_benchmark, run_tournament
from tests import toy
from tests.libraries.seats import gymnasium_single

every_game = pytest.mark.parametrize("name", freaks_env.list_games())


def load(name, **parameters):
    return pyspiel.load_game(f"freaks_{name}", {"max_turns": 12, "rng_seed": 0, **parameters})


def random_game(state, seed=0):
    """Yields the state before each action of a random game."""
    rng = random.Random(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))


def played_out(state):
    return [str(each) for each in random_game(state)], state.returns()


@every_game
@pytest.mark.parametrize("parameters", [{}, {"num_players": 4, "reward_mode": "shaped"}], ids=["default", "shaped"])
def test_passes_openspiels_consistency_checks(name, parameters):
    pyspiel.random_sim_test(load(name, **parameters), num_sims=1, serialize=False, verbose=False)


@every_game
def test_plays_the_same_game_as_pettingzoo(name):
    env = freaks_env.make(name, max_turns=12, reward_mode="shaped")
    env.reset(seed=3)
    state = OpenSpielState(OpenSpielGame(env.game), 3)
    while not state.is_terminal():
        seen = env.observe(f"player_{state.current_player()}")
        assert state.observation_tensor() == seen["observation"].tolist()
        assert state.legal_actions_mask() == seen["action_mask"].tolist()
        action = state.legal_actions()[-1]
        env.step(action)
        state.apply_action(action)
        assert state.rewards() == pytest.approx(list(env.rewards.values()), abs=1e-5)
    assert env.last()[2] or env.last()[3]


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
    assert worlds_differ == bool(game.game.secret_parts())


def test_no_secret_reaches_anothers_information_state():
    """Seat 0 has rolled in secret. Seat 1 cannot tell the rolls apart, nor do its samples recall the true one."""
    game = OpenSpielGame(Boast())
    states = [OpenSpielState(game, seed) for seed in range(40)]
    assert len({state.information_state_string(0) for state in states}) == 6
    assert len({state.information_state_string(1) for state in states}) == 1
    samples = [state.resample_from_infostate(1, lambda: 0.5) for state in states]
    assert len({(sample.information_state_string(0), str(sample)) for sample in samples}) == 1


@every_game
def test_an_information_state_has_perfect_recall(name):
    """Wherever random games from one deal reach the same key, the player took the same actions from the same keys."""
    start, pasts = load(name, max_turns=4).new_initial_state(), {}
    for seed in range(10):
        own = {0: (), 1: ()}
        state, rng = start.clone(), random.Random(seed)
        while not state.is_terminal():
            player, key = state.current_player(), state.information_state_string()
            assert pasts.setdefault(key, own[player]) == own[player]
            state.apply_action(action := rng.choice(state.legal_actions()[:2]))
            own[player] += ((key, action),)


def test_every_kind_of_copy_goes_on_alike():
    game = load("diaper_bird")
    state = game.new_initial_state()
    undealt = state.clone()
    assert str(undealt) == str(state)
    for _ in range(5):
        state.apply_action(state.legal_actions()[0])
    copies = [
        state.clone(),
        copy.deepcopy(state),
        pickle.loads(pickle.dumps(state)),
        game.deserialize_state(state.serialize()),
    ]
    assert {(each.information_state_string(), each.history_str()) for each in copies} == {
        (state.information_state_string(), state.history_str())
    }
    copies.append(OpenSpielState.from_batch(game, state.batch))
    assert [played_out(each) for each in copies] == [played_out(state)] * len(copies)


def test_a_seed_fixes_a_series_of_different_deals_and_a_pickle_continues_it():
    def deals(game):
        return [game.new_initial_state().batch.game_seeds[0] for _ in range(3)]

    game = load("diaper_bird")
    first, twin = deals(game), pickle.loads(pickle.dumps(game))
    assert len(set(first)) == 3
    assert first == deals(load("diaper_bird")) != deals(load("diaper_bird", rng_seed=-1))
    assert deals(twin) == deals(game)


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


def test_a_pack_is_given_by_its_path(tmp_path):
    default = freaks_env.load_game("diaper_bird")
    path = tmp_path / "mine.toml"
    path.write_text(default.default_pack_path().read_text().replace(default.pack.name, "Mine"))
    game = load("diaper_bird", content=str(path)).game
    assert game.pack.name == "Mine"
    with pytest.raises(freaks_env.ContentError, match="<Mine>"):  # rather than play with the default pack
        pyspiel.load_game(str(OpenSpielGame(game)))


def test_bad_input_is_refused_and_changes_nothing():
    with pytest.raises(freaks_env.OptionError, match="num_players"):
        load("creepy_freaks", num_players=3)
    game = load("creepy_freaks")
    state = game.new_initial_state()
    key = state.information_state_string()
    for action in 9999, -5, state.legal_actions_mask().index(0):
        with pytest.raises(freaks_env.IllegalActionError):
            state.apply_action(action)
    assert (state.information_state_string(), state.history()) == (key, [])
    with pytest.raises(freaks_env.OptionError, match="player"):
        state.information_state_string(2)
    with pytest.raises(freaks_env.OptionError, match="use observation_tensor"):
        state.information_state_tensor(0)
    everything = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.ALL_PLAYERS)
    with pytest.raises(freaks_env.OptionError, match="one player's secrets"):
        observation.make_observation(game, everything)


def test_an_observer_names_the_parts():
    game = load("creepy_freaks")
    state, observer = game.new_initial_state(), observation.make_observation(game)
    observer.set_from(state, 1)
    assert list(observer.dict) == list(game.game.layout)
    assert observer.tensor.tolist() == state.observation_tensor(1) == pyspiel.State.observation_tensor(state, 1)


@every_game
def test_ismcts_plays_a_game_against_one_of_our_agents(name):
    game, rng = load(name, max_turns=4), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(random_state=rng), 1.4, 10, random_state=rng)
    state, ours = game.new_initial_state(), freaks_agents.make("heuristic", game.game)
    while not state.is_terminal():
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


def test_ismcts_repeats_its_results():
    first, second = (evaluate(Boast(), QuickISMCTS, "random", games=6, seed=1) for _ in range(2))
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
        pyspiel.random_sim_test(pyspiel.load_game("freaks_boast"), num_sims=3, serialize=False, verbose=False)


def test_a_program_that_imports_it_exits_cleanly():
    script = "import pyspiel, freaks_env.open_spiel; game = pyspiel.load_game('freaks_diaper_bird', {'max_turns': 200})"
    subprocess.run([sys.executable, "-c", script], check=True)


# The arguments of the methods that need some. Every other is called with none.
ARGUMENTS = {"child": lambda state: state.legal_actions()[:1], "deserialize_state": lambda state: [state.serialize()]}
DEALING = {"new_initial_state", "new_initial_states"}
USES = {
    f"{kind.__name__}.{name}": (kind, name)
    for kind in (pyspiel.Game, pyspiel.State)
    for name in dir(kind)
    if name[0] != "_" and name not in DEALING
}
OTHER_USES = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda state: pickle.loads(pickle.dumps(state)),
    "a clone in C++": pyspiel.State.clone,
    "a resample": lambda state: state.resample_from_infostate(0, random.random),
    "an observer": lambda state: observation.make_observation(state.get_game()).set_from(state, 0),
    "an environment": lambda state: rl_environment.Environment(state.get_game()).observation_spec(),
}


@pytest.mark.parametrize("use", [*USES, *OTHER_USES])
def test_the_deals_depend_on_the_seed_alone(use):
    plain, game = load("diaper_bird"), load("diaper_bird")
    state, _ = game.new_initial_state(), plain.new_initial_state()
    if use in OTHER_USES:
        OTHER_USES[use](state)
    else:
        kind, name = USES[use]
        with suppress(TypeError, RuntimeError, freaks_env.OptionError):  # it needs arguments, or is refused
            getattr(game if kind is pyspiel.Game else state, name)(*ARGUMENTS.get(name, lambda _: [])(state))
    twin = pickle.loads(pickle.dumps(game))
    assert len({each.new_initial_state().batch.game_seeds[0] for each in (plain, game, twin)}) == 1


@pytest.mark.parametrize("rng_seed", [-1, 0])
def test_an_rl_environments_seed_fixes_the_deals(rng_seed):
    def deals(seed, by_sampler=False):
        sampler = rl_environment.ChanceEventSampler(seed) if by_sampler else None
        env = rl_environment.Environment(load("diaper_bird", rng_seed=rng_seed), 1.0, sampler)
        if not by_sampler:
            env.reset()
            env.seed(seed)
        return [env.reset().observations["info_state"] for _ in range(3)]

    assert deals(1) == deals(1) == deals(1, by_sampler=True) != deals(2)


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
    assert game.max_history_length() == game.max_game_length()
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
