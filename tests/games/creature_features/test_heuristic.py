import numpy as np
import pytest

import freaks_agents
import freaks_env
from tests.games.creature_features.positions import (
    AT_GOLEM,
    CASTLE,
    DRACULA,
    GAME,
    GOLEM,
    WEREWOLF,
    cash,
    complete,
    due,
    first,
    hand,
    land,
    offer,
    pick,
    position,
    second,
)
from tests.playing import legal_names, play


def choice(env):
    return env.action_name(freaks_agents.make("heuristic", env, seed=0).act(env))


def play_out(opponent, games=200, **options):
    batch = freaks_env.make_batch(GAME, games, seed=0, auto_reset=False, **options)
    step, rows = batch.reset(), np.arange(games)
    own, other = (freaks_agents.make(name, batch, seed=0) for name in ("heuristic", opponent))
    while len(rows):
        step = batch.step(np.where(step.current_player[rows] == 0, own.act(batch, rows), other.act(batch, rows)), rows)
        rows = rows[~(step.terminated | step.truncated)[rows]]
    return batch.states


@pytest.mark.parametrize(("options", "least"), [({}, 0.97), ({"offers_per_turn": 0, "free_selling": False}, 0.9)])
def test_it_beats_random(options, least):
    assert play_out("random", **options)["shares"][:, 0].mean() >= least


@pytest.mark.parametrize("players", [2, 4, 6])
def test_its_games_end_by_bankruptcy(players):
    assert (play_out("heuristic", 60, num_players=players)["is_out"].sum(axis=1) == players - 1).mean() >= 0.9


@pytest.mark.parametrize(
    ("cards", "terms", "answer"),
    [
        ([], "send asking $50,000", "refuse"),
        ([], "send paying $50,000", "accept"),
        ([WEREWOLF], "send paying $400,000", "refuse"),
        ([WEREWOLF], "send paying $1,000,000", "accept"),
        ([CASTLE], "send asking $400,000", "refuse"),
        ([CASTLE], "send asking $200,000", "accept"),
        ([second(DRACULA)], "send paying $400,000", "refuse"),
        ([second(DRACULA)], "send paying $1,600,000", "accept"),
        ([first(GOLEM)], "send paying $300,000", "refuse"),
        ([first(7)], "send asking $200,000", "refuse"),
    ],
)
def test_it_answers_offers_by_what_both_sides_gain(cards, terms, answer):
    env = position([DRACULA, first(DRACULA), CASTLE, first(7)], [*complete(GOLEM), WEREWOLF, second(DRACULA)])
    offer(env, cards, terms)
    assert choice(env) == answer


@pytest.mark.parametrize("cards", [[CASTLE], [DRACULA], complete(CASTLE), [first(GOLEM)], [DRACULA, first(GOLEM)]])
def test_selling_to_it_and_buying_back_makes_no_money(cards):
    def best_deal(env):
        for terms in (name for name in env.game.action_names if name.startswith("send")):
            twin = env.determinize("player_0", seed=0)
            play(twin, "offer to seat +1", *map(pick, cards))
            if terms in legal_names(twin) and play(twin, terms) and choice(twin) == "accept":
                play(twin, "accept")
                return twin
        return pytest.fail("it takes no price at all")

    assert cash(best_deal(best_deal(position(cards, [GOLEM], offers_per_turn=2))))[0] <= 450


def test_it_does_not_rescue_its_last_rival():
    env = position([first(CASTLE)], [*complete(GOLEM), CASTLE, second(CASTLE)], cash=[49])
    land(env, AT_GOLEM)
    offer(env, [first(CASTLE)], "send asking $200,000")
    assert choice(env) == "refuse"


def test_it_does_not_pay_a_rival_up_to_the_wealth_target():
    env = position([first(DRACULA)], [DRACULA, second(DRACULA)], cash=[870], wealth_target=9_000_000)
    offer(env, [first(DRACULA)], "send asking $300,000")
    assert choice(env) == "refuse"


def test_two_of_them_swap_the_stars_that_each_needs():
    env = position([GOLEM, first(GOLEM), second(WEREWOLF)], [WEREWOLF, first(WEREWOLF), second(GOLEM)], [])
    while choice(env) != "roll":
        play(env, choice(env))
    assert (hand(env, 0), hand(env, 1)) == (set(complete(GOLEM)), set(complete(WEREWOLF)))


def test_it_bids_a_title_past_its_bank_price_but_not_far():
    env = position([], [], [])
    land(env, AT_GOLEM)
    play(env, "decline")
    while due(env)[1] == "auction":
        play(env, choice(env))
    assert 40 <= 1350 - sum(cash(env)) <= 70


def test_in_debt_it_sells_a_bare_title_before_a_complete_production():
    env = position([*complete(CASTLE), WEREWOLF], complete(GOLEM), cash=[30])
    land(env, AT_GOLEM)
    play(env, choice(env))
    assert choice(env) == pick(WEREWOLF)
