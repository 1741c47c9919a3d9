"""The PettingZoo face, including what PettingZoo's own checkers let through."""

import copy
import pickle
from functools import partial

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import render_test
from pettingzoo.utils import random_demo

import freaks_env
from examples.boast.game import BELIEVE, BOAST, DOUBT, FOLD
from freaks_env import IllegalActionError, NotStartedError, OptionError, UnknownGameError
from tests.playing import legal_names, play, same_position, started
from tools.mixed_player import MixedPlayer

TURN = ("boast", "believe")
OUT_OF_RANGE = [-1, 4, 63, 255, 256, 2**31, 2**63, -(2**70), np.int8(-1), np.uint64(2**64 - 1)]
MALFORMED = [None, 1.0, np.float32(1), "1", True, np.True_, [1], np.array([1]), np.array([1, 1]), {"action": 1}]


def with_die(die, **options):
    env = started("boast", **options)
    env.position.die = die
    env.play_on()
    return env


def test_observations_are_fresh_buffers():
    env = with_die(6)
    held = [env.last()[0], env.observe("player_1")]
    kept = copy.deepcopy(held)
    for array in env.last()[0].values():
        array[:] = 9
    np.testing.assert_equal(env.last()[0], kept[0])
    play(env, *TURN, "boast")
    np.testing.assert_equal(held, kept)


def test_the_mask_is_int8_and_all_zero_off_turn_and_after_the_end():
    env = with_die(1, num_players=3, max_turns=1)
    masks = [env.observe(agent)["action_mask"] for agent in env.agents]
    assert [mask.tolist() for mask in masks] == [[1, 1, 0, 0], [0] * 4, [0] * 4]
    assert {mask.dtype for mask in masks} == {np.dtype(np.int8)}
    play(env, "fold")
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)


def test_flags_are_python_bools_and_infos_keep_their_keys():
    env = started("boast", num_players=3, coins=2)
    player, keys = MixedPlayer(env), set(env.last()[4])
    for _ in env.agent_iter():
        assert {type(flag) for flag in [*env.terminations.values(), *env.truncations.values()]} == {bool}
        assert {type(reward) for reward in env.rewards.values()} <= {float, int}
        assert all(set(info) == keys for info in env.infos.values())
        env.step(player.act(env))


def test_spaces_are_alike_for_every_seat_and_the_same_object_each_time():
    env = freaks_env.make("boast", num_players=3)
    for space in (env.observation_space, env.action_space):
        assert space("player_0") == space("player_2")
        assert space("player_2") is space("player_2")
        with pytest.raises(OptionError, match="unknown agent 'player_3'; choose from player_0"):
            space("player_3")


def test_a_player_is_asked_for_one_action_if_that_hides_a_secret():
    env = with_die(6)
    assert (env.agent_selection, legal_names(env)) == ("player_0", {"boast"})


def test_an_eliminated_player_stays_is_never_selected_and_ends_with_everyone():
    env = with_die(1, num_players=3, coins=2)
    play(env, "boast", "doubt")
    assert env.position.is_out[0]
    player, paid = MixedPlayer(env), {}
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        if terminated:
            assert all(env.terminations.values())
            paid[agent] = reward
        else:
            assert agent != "player_0"
            assert env.agents == env.possible_agents
            assert not any(env.terminations.values())
            assert env.observation_space("player_0").contains(env.observe("player_0"))
        env.step(player.act(env))
    assert paid["player_0"] == -0.5
    assert sorted(paid.values()) == [-0.5, -0.5, 1]


def test_a_seed_repeats_a_game_and_the_games_after_it_eliminations_included():
    def three_games(seed):
        env, games = started("boast", seed, num_players=5, coins=2), []
        for _ in range(3):
            player = MixedPlayer(env)
            for _ in env.agent_iter():
                env.step(player.act(env))
            games.append(tuple(env.transcript()))
            env.reset(options={"unknown": 1})
        return games

    assert three_games(1) == three_games(1)
    assert len({*three_games(1), *three_games(2)}) == 6


@pytest.mark.parametrize("mode", ["win", "shaped"])
def test_last_pays_each_reward_once_and_a_cut_off_game_in_full(mode):
    env, totals, actions = with_die(1, num_players=3, max_turns=3, reward_mode=mode), {}, [FOLD, *[BOAST, BELIEVE] * 2]
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        assert (terminated, truncated) == (not actions, not actions)
        totals.setdefault(agent, []).append(reward)
        env.step(actions.pop(0) if actions else None)
    assert [sum(totals[agent]) for agent in env.possible_agents] == pytest.approx([-0.5, 1, -0.5], abs=1e-6)
    assert any(totals["player_1"][:-1]) == (mode == "shaped")


@pytest.mark.parametrize("action", [DOUBT, *OUT_OF_RANGE, *MALFORMED], ids=repr)
def test_an_illegal_or_malformed_action_is_named_and_changes_nothing(action):
    env, twin = started("boast", reward_mode="shaped"), started("boast", reward_mode="shaped")
    for each in (env, twin):
        play(each, *TURN)
    with pytest.raises(IllegalActionError, match="player_1 in phase 'claim'") as error:
        env.step(action)
    assert f"action {action}" in str(error.value) or f"action {action!r}" in str(error.value)
    np.testing.assert_equal(env.last(), twin.last())
    for each in (env, twin):
        play(each, *TURN * 5)
    assert (env.actions, env.events, env.rewards) == (twin.actions, twin.events, twin.rewards)


def test_an_illegal_action_lists_the_legal_ones():
    with pytest.raises(IllegalActionError, match=r"0 \(fold\) is not legal .* legal actions are 1 \(boast\)$"):
        with_die(6).step(FOLD)


@pytest.mark.parametrize("action", [np.int64(BOAST), np.uint8(BOAST), np.array(BOAST)], ids=repr)
def test_any_kind_of_integer_is_an_action(action):
    env = started("boast")
    env.step(action)
    assert [(each, type(each)) for each in env.actions] == [(BOAST, int)]


@pytest.mark.parametrize("action", [DOUBT, -1, 2**70, None, "1"])
def test_a_forfeit_gives_the_win_to_the_others_still_in(action):
    env = with_die(1, num_players=4, coins=2, on_illegal="forfeit")
    play(env, "boast", "doubt")
    env.step(action)
    assert list(env.rewards.values()) == pytest.approx([-1 / 3, -1 / 3, 1 / 3, 1 / 3])
    assert all(env.terminations.values())


@pytest.mark.parametrize("action", [DOUBT, -1, 2**70, None, "1"])
def test_a_random_substitute_is_legal_and_leaves_the_dice_alone(action):
    env, twin, substitutes = started("boast", on_illegal="random"), started("boast"), set()
    for seed in range(30):
        for each in (env, twin):
            each.reset(seed=seed)
        env.step(action)
        substitutes.add(substitute := "boast" if env.events[1].kind == "boast" else "fold")
        play(twin, substitute)
        for each in (env, twin):
            play(each, *["believe"] * (substitute == "boast"), *TURN * 3)
        assert env.events == twin.events
    assert substitutes == {"boast", "fold"}


def test_use_out_of_order_is_refused():
    env = freaks_env.make("boast", max_turns=1, render_mode="ansi")
    calls = [env.last, env.render, partial(env.step, BOAST), partial(env.observe, "player_0")]
    for call in [*calls, partial(env.determinize, "player_0"), lambda: next(env.agent_iter())]:
        with pytest.raises(NotStartedError, match=r"call reset\(\) first"):
            call()
    env.reset()
    play(env, *TURN)
    with pytest.raises(IllegalActionError, match="steps with None"):
        env.step(BOAST)
    for _ in env.agent_iter():
        env.step(None)
    with pytest.raises(NotStartedError):
        env.step(None)


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "1", True])
def test_a_bad_seed_is_refused_and_the_game_goes_on(seed):
    env = started("boast")
    play(env, "boast")
    with pytest.raises(OptionError, match="seed is a whole number"):
        env.reset(seed=seed)
    assert legal_names(env) == {"believe", "doubt"}


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_is_independent_and_goes_on_to_the_same_next_game(clone):
    pack = {"format_version": 1, "game": "boast", "name": "unlucky", "lucky_faces": []}
    env = started("boast", content=pack, reward_mode="shaped")
    play(env, *TURN)
    twin = clone(env)
    play(twin, *["fold"] * 9)
    assert env.position.turns == 1
    play(env, *["fold"] * 9)
    np.testing.assert_equal(env.last(), twin.last())
    for each in (env, twin):
        each.reset()
    assert env.game_seed == twin.game_seed


def test_a_twin_keeps_no_trace_of_secrets_or_of_the_dice_to_come():
    env = with_die(6, num_players=3)
    play(env, "boast", dice=[2])
    twins = [env.determinize("player_1", seed) for seed in range(60)]
    assert {twin.position.die for twin in twins} == {1, 2, 3, 4, 5, 6}
    assert {play(twin, "believe")[-1]["die"] for twin in twins} == {1, 2, 3, 4, 5, 6}
    assert env.game_seed not in {twin.game_seed for twin in twins}
    assert [event.kind for event in env.determinize("player_1").events] == ["boast"]
    assert same_position(env.determinize("player_0").position, env.position)
    assert play(env, "believe")[-1]["die"] == 2


def test_a_transcript_holds_what_that_player_saw():
    env = started("boast")
    play(env, *TURN, dice=[3])
    assert env.transcript("player_1") == ["player_0 boasts.", "player_1 pays 1.", "player_1 rolls 3."]
    assert env.transcript()[1:] == env.transcript("player_1")
    silent = freaks_env.make("boast")
    silent.reset()
    with pytest.raises(OptionError, match="record_events=True"):
        silent.transcript()


@pytest.mark.parametrize("game", ["boast", "creepy_freaks"])
def test_every_render_mode_passes_pettingzoos_check(game):
    render_test(partial(freaks_env.make, game))


def test_pettingzoo_makes_a_game_and_max_cycles_counts_rounds():
    env = pettingzoo.make("aec", "freaks/creepy_freaks-v0", num_players=4, max_cycles=3)
    assert (len(env.possible_agents), env.unwrapped.game.options.max_turns) == (4, 12)
    assert pettingzoo.make("aec", "freaks/boast").unwrapped.game.options.max_turns == 1000
    with pytest.raises(OptionError, match="not both"):
        freaks_env.make("boast", max_cycles=3, max_turns=3)
    with pytest.raises(OptionError, match="max_cycles is a whole number"):
        freaks_env.make("boast", max_cycles=0)


@pytest.mark.parametrize("name", ["creepy_freaks-v0", "Creepy Freaks", " creepy-freaks ", "freaks/creepy_freaks_v0"])
def test_a_games_name_may_be_spelt_many_ways(name):
    assert freaks_env.load_game(name).versioned_name() == "creepy_freaks-v0"


def test_an_unknown_game_or_version_is_refused():
    with pytest.raises(UnknownGameError, match="did you mean 'creepy_freaks'"):
        freaks_env.make("creepy_freak")
    with pytest.raises(UnknownGameError, match="no version 7 of boast; it has v0"):
        freaks_env.make("boast-v7")
    with pytest.raises(OptionError, match="registered with its version"):
        freaks_env.register_game("brag", "examples.boast.game:Boast")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 3}, "did you mean 'num_players'"),
        ({"contnet": "pack.toml"}, "did you mean 'content'"),
        ({"rendermode": "ansi"}, "did you mean 'render_mode'"),
        ({"render_mode": "rgb"}, "unknown render_mode 'rgb'.*rgb_array"),
        ({"num_players": 7}, "num_players: .*6"),
        ({"num_players": True}, "num_players: should be a number"),
        ({"max_turns": 0}, "max_turns: .*1"),
        ({"max_turns": 2.5}, "max_turns: .*integer"),
        ({"reward_mode": "dense"}, "reward_mode: .*'win' or 'shaped'"),
        ({"on_illegal": None}, "on_illegal: .*'raise', 'forfeit' or 'random'"),
    ],
    ids=str,
)
def test_a_bad_option_is_refused_with_what_would_be_right(options, message):
    with pytest.raises(OptionError, match=message):
        freaks_env.make("boast", **options)


def test_options_may_be_numpy_numbers_or_spelt_loosely():
    options = freaks_env.load_game("boast", num_players=np.int64(3), Reward_Mode=" Shaped", max_turns="9").options
    assert (options.num_players, options.reward_mode, options.max_turns) == (3, "shaped", 9)


def test_render_with_no_mode_only_warns_as_pettingzoos_games_do():
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert random_demo(freaks_env.make("boast"), render=True, episodes=1) == pytest.approx(0)
