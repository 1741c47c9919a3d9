"""The simulation against figures that do not come from it."""

import itertools

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_env.core.state import PLAYING
from freaks_env.games.horrorclix.actions import CHALLENGE
from freaks_env.games.horrorclix.board import PROPERTY_NAMES
from freaks_env.games.horrorclix.state import HANGMAN, Phase
from tests.games.horrorclix.positions import GAMES, PACK, challenging, copies_of, land, part, step_all
from tests.playing import play


def play_out(batch, choose):
    while len(rows := np.flatnonzero(batch.states["status"] == PLAYING)):
        batch.step(choose(rows), rows)
    return batch.states


@pytest.mark.parametrize(("aim", "number", "average"), [("the bull", 0, 13.52), ("treble 20", 20, 14.36)])
def test_darts_average_what_numerical_integration_gives_at_a_spread_of_26_9_mm(aim, number, average):
    env = challenging(content=None, dart_skill="steady")
    play(env, "challenge to darts")
    batch = copies_of(env, 4 * GAMES)
    for _ in range(18):
        step_all(batch, f"aim at {aim}")
    assert batch.states["points"].mean() / 9 == pytest.approx(average, abs=0.06)  # the standard error is under 0.02
    assert env.game.setup.aim_mean[1, number] == pytest.approx(average, abs=0.02)


def test_each_seat_holds_the_magic_card_as_often_as_its_cards_out_of_40():
    batch = freaks_env.make_batch("horrorclix", GAMES, seed=0, num_players=3, copy=False, auto_reset=False)
    batch.reset()
    script, random = (freaks_agents.make(name, batch, seed=0) for name in ("heuristic", "random"))

    def choose(rows):
        return np.where(batch.states["decider"][rows] == 0, script.act(batch, rows), random.act(batch, rows))

    states = play_out(batch, choose)
    held = np.bitwise_count(states["hand"][:, :3]).mean(axis=0) / 40
    assert held[0] > 0.4
    assert states["shares"][:, :3].mean(axis=0) == pytest.approx(held, abs=0.018)  # the standard error is 0.005


@pytest.mark.parametrize("attack", range(6, 14))
def test_the_hit_rate_for_each_attack_and_defence_is_the_36_rolls_counted_out(attack):
    defences = range(8, 23)
    dials = [[[attack, 0, 1]] * 3] + [[[0, defence, 0]] * 3 for defence in defences]
    pack = {**PACK, "monsters": [{"name": str(number), "dial": dial} for number, dial in enumerate(dials)]}
    batch = copies_of(land(10, content=pack, fields={"space": [0, 10]}), 2 * GAMES)
    batch.states["monster"][:, 1] = 1 + np.arange(batch.num_envs) % len(defences)
    seen = batch.observation_layout.split(batch.play_on().observation)["attacks"][:, 0, 0].copy()
    step_all(batch, "attack seat +1")
    for index, defence in enumerate(defences):
        rolls = itertools.product(range(1, 7), repeat=2)
        chance = sum(dice == (6, 6) or (dice != (1, 1) and sum(dice) + attack >= defence) for dice in rolls) / 36
        hits = batch.states["clicks"][index :: len(defences), 1] > 0
        assert hits.mean() == pytest.approx(chance, abs=4 * (chance * (1 - chance) / len(hits)) ** 0.5)
        assert seen[index] == pytest.approx(chance)


def challenge_won(env, challenge, guess_by=0):
    """The attacker's rate of winning, if both go by one observed fact about each aim, word and letter."""
    batch = copies_of(env, 3 * GAMES // 2)
    batch.states["film_level"][:, 1] = np.arange(batch.num_envs) % 3
    batch.step(np.full(batch.num_envs, CHALLENGE + challenge))

    def choose(rows):
        scores = np.zeros((len(rows), batch.num_actions))
        parts = batch.observation_layout.split(batch.latest.observation[rows])
        for name, fact in (("aims", 0), ("words", 2), ("letters", guess_by)):
            first = batch.observation_layout[name].first_action
            scores[:, first : first + parts[name].shape[1]] = parts[name][..., fact]
        assert (batch.states["phase"][rows] != Phase.ATTACK).all()
        return (scores + batch.latest.action_mask[rows]).argmax(axis=1)

    return (play_out(batch, choose)["owned"][:, 0] != 0).mean()


@pytest.mark.parametrize("challenge", range(3))
def test_the_odds_observed_are_those_of_playing_as_they_suppose(challenge):
    env = challenging(content=None, dart_skill=["sharp", "steady"], film_knowledge=["fan", "random"])
    observed = part(env, "player_0", "challenges")[challenge, 0]
    assert challenge_won(env, challenge) == pytest.approx(observed, abs=0.016)


def test_the_weighted_letters_guess_better_against_a_defender_who_picks_the_harder_word():
    env = challenging(content=None)
    assert challenge_won(env, HANGMAN, guess_by=1) > challenge_won(env, HANGMAN) + 0.08


def test_a_claim_shows_how_near_each_side_is_to_the_monopoly():
    claims = part(land(7, owned={0: [21, 23], 1: [1, 3, 24]}), "player_0", "claims")
    rows = [PROPERTY_NAMES.index(name) for name in ("Illinois Avenue", "Baltic Avenue")]
    np.testing.assert_allclose(claims[rows, :2], [[1, 0.16], [0.4, 1]], atol=1e-6)
