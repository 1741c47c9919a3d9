"""The Agency, the event cards and the Major Awards."""

import pytest

from tests.games.creature_features.positions import (
    AT_AGENCY,
    AT_DEAD_OR_ALIVE,
    AT_GOLEM,
    AT_START,
    AT_TOMBSTONE,
    AT_WEREWOLF,
    BEST_FILM,
    CASTLE,
    DRACULA,
    GOLEM,
    NEXT_AGENCY,
    NEXT_TOMBSTONE,
    WEREWOLF,
    cash,
    complete,
    due,
    first,
    hand,
    kinds,
    land,
    legal_picks,
    offer,
    pick,
    position,
    second,
    star_pile,
    values,
)
from tests.playing import legal_names, play

SPARE = [first(7), first(8), first(9)]  # stars that nobody needs
LOAN, AWARD_TRIP = "A rival studio lends a star", "Invited to the awards night"


def at_agency(stars, cards=(GOLEM, CASTLE), **settings):
    env = position(cards, stars=stars, **settings)
    land(env, AT_AGENCY)
    return env


# The Agency


def test_the_agency_needs_a_production():
    assert kinds(land(position([first(GOLEM)]), AT_AGENCY)) == ["roll", "move", "turn"]


def test_three_stars_are_drawn_and_only_the_needed_may_be_bought():
    env = at_agency([first(GOLEM), SPARE[0], second(CASTLE)])
    assert legal_names(env) == {"pick drawn star 0", "pick drawn star 2", "return stars"}


@pytest.mark.parametrize("total", range(2, 13))
def test_a_contract_costs_50_000_times_the_dice(total):
    env = at_agency([first(GOLEM), *SPARE])
    play(env, "pick drawn star 0", "buy", dice=[total // 2, total - total // 2])
    assert cash(env) == [450 - 5 * total, 450]
    assert first(GOLEM) in hand(env, 0)


def test_each_needed_star_has_one_roll_of_its_own_and_may_be_declined():
    env = at_agency([first(GOLEM), second(GOLEM), second(CASTLE)])
    play(env, "pick drawn star 1", "decline", dice=[6, 6])
    assert legal_picks(env) == {"pick drawn star 0", "pick drawn star 2"}
    play(env, "pick drawn star 2", "buy", "pick drawn star 0", "buy", dice=[1, 2, 3, 4])
    assert (cash(env)[0], star_pile(env)[-1], due(env)) == (400, second(GOLEM), (1, "turn"))


@pytest.mark.parametrize("answer", ["buy", "decline"])
def test_with_none_needed_one_star_may_be_priced_on_speculation(answer):
    env = at_agency(SPARE)
    assert len(legal_picks(env)) == 3
    play(env, "pick drawn star 1", answer)
    assert legal_names(env) == {"return stars"}
    assert (SPARE[1] in hand(env, 0)) == (answer == "buy")


def test_unbought_stars_go_under_in_the_order_drawn():
    env = at_agency([first(GOLEM), second(GOLEM), second(CASTLE)])
    before = star_pile(env)
    play(env, "pick drawn star 2", "decline", "pick drawn star 1", "buy", "return stars")
    assert star_pile(env) == [*before, first(GOLEM), second(CASTLE)]


@pytest.mark.parametrize("left", [0, 2])
def test_a_short_pile_gives_what_is_left(left):
    env = position([GOLEM], range(16 + left, 48))
    assert len(values(land(env, AT_AGENCY), "see_star", "card")) == left


def test_need_is_fixed_at_the_draw():
    env = at_agency([first(GOLEM), SPARE[0], second(GOLEM)], [GOLEM], cash=[0])
    play(env, "pick drawn star 0", "sell", "buy", dice=[1, 1])
    assert (hand(env, 0), legal_picks(env)) == ({first(GOLEM)}, {"pick drawn star 2"})


def test_a_star_bought_before_its_title_counts_once_both_are_held():
    env = position([first(GOLEM)])
    land(env, AT_GOLEM)
    play(env, "buy")
    assert values(land(env, AT_GOLEM), "pay", "amount") == [30]


@pytest.mark.parametrize(
    ("choice", "space", "then"), [("go to agency", 11, (0, "pick_star")), ("stay", 6, (1, "turn"))]
)
def test_ones_own_production_gives_a_trip_to_the_agency(choice, space, then):
    env = position([GOLEM, *complete(CASTLE)])
    assert "draw_card" not in kinds(land(env, AT_GOLEM))
    play(env, choice)
    assert (env.position.space[0], due(env)) == (space, then)


def test_the_choice_for_doubles_comes_after_the_trip_from_ones_own_production():
    env = position([GOLEM])
    land(env, AT_GOLEM, doubles=True)
    play(env, "go to agency", "return stars")
    assert due(env) == (0, "doubles")


# Dead or Alive cards


def test_a_loan_gives_any_one_of_three_stars_for_300_000():
    env = position([GOLEM], stars=[first(GOLEM), *SPARE], card=LOAN)
    land(env, AT_DEAD_OR_ALIVE)
    play(env, "go to agency")
    assert (len(legal_picks(env)), env.position.space[0]) == (3, NEXT_AGENCY)
    play(env, "pick drawn star 1")
    assert (cash(env), hand(env, 0), due(env)) == ([420, 450], {GOLEM, SPARE[0]}, (1, "turn"))
    assert star_pile(env)[-2:] == [first(GOLEM), SPARE[1]]


def test_a_borrower_may_return_all_three_and_gets_no_second_draw():
    env = position([GOLEM], stars=SPARE, card=LOAN, cash=[29])
    land(env, AT_DEAD_OR_ALIVE)
    play(env, "go to agency")
    assert legal_names(env) == {"return stars", "sell"}
    play(env, "return stars")
    assert (star_pile(env)[-3:], due(env)) == (SPARE, (1, "turn"))


def test_a_loan_needs_a_production():
    assert kinds(land(position(card=LOAN), AT_DEAD_OR_ALIVE))[-2:] == ["draw_card", "turn"]


@pytest.mark.parametrize("card", [LOAN, AWARD_TRIP])
def test_a_cards_trip_may_be_declined(card):
    env = position([GOLEM], card=card)
    land(env, AT_DEAD_OR_ALIVE)
    play(env, "stay")
    assert (env.position.space[0], due(env)) == (AT_DEAD_OR_ALIVE, (1, "turn"))


@pytest.mark.parametrize(("cards", "draws", "wins"), [([], 0, False), ([GOLEM], 1, False), (complete(GOLEM), 1, True)])
def test_an_award_trip_draws_once_with_any_production_but_a_major_award_needs_a_complete_one(cards, draws, wins):
    env = position(cards, card=AWARD_TRIP)
    land(env, AT_DEAD_OR_ALIVE)
    assert kinds(play(env, "go to tombstone")).count("draw_card") == draws
    assert (env.position.space[0], BEST_FILM in hand(env, 0)) == (NEXT_TOMBSTONE, wins)
    assert (env.position.piles[1, 15] == 0 and env.position.pile_count[1] == 16) == (draws == 1 and not wins)


@pytest.mark.parametrize(
    ("card", "after"),
    [
        ("Midnight shows sell out", [470, 450, 450]),
        ("The censor wants cuts", [440, 450, 450]),
        ("Drive-ins book your reels", [456, 450, 450]),
        ("Fangs need refitting", [438, 450, 450]),
        ("You rent out your swamp", [460, 445, 445]),
        ("Your bats get loose on every lot", [440, 455, 455]),
    ],
)
def test_a_card_is_followed_and_goes_under_its_pile(card, after):
    env = position([*complete(GOLEM), CASTLE, first(CASTLE), SPARE[0]], [], [], card=card)
    pile = env.position.piles[0, :16].tolist()
    land(env, AT_DEAD_OR_ALIVE)
    assert (cash(env), env.position.piles[0, :16].tolist()) == (after, pile[1:] + pile[:1])


def test_a_move_cards_space_is_resolved():
    env = position([], [GOLEM], card="Chased by villagers")
    land(env, AT_DEAD_OR_ALIVE)
    assert (env.position.space[0], cash(env)) == (AT_GOLEM, [442, 458])


def test_a_missed_turn_is_the_next_one_and_only_that():
    env = position(card="Locked in the crypt")
    land(env, AT_DEAD_OR_ALIVE, doubles=True)
    play(env, "go to agency")
    assert kinds(land(env, AT_START))[-2:] == ["miss_turn", "turn"]
    land(env, AT_START)
    assert (due(env), env.position.turns) == ((0, "turn"), 4)


# Tombstone cards and the Major Awards


@pytest.mark.parametrize(("cards", "after"), [([GOLEM, first(GOLEM), second(CASTLE)], 450), (complete(GOLEM), 430)])
def test_a_tombstone_space_gives_a_card_to_a_complete_production_and_it_cannot_be_refused(cards, after):
    env = position(cards, card="Most Visible Zipper")
    land(env, AT_TOMBSTONE)
    assert (cash(env)[0], due(env), env.position.pile_count[1]) == (after, (1, "turn"), 16)


@pytest.mark.parametrize(
    ("card", "then"), [("Loudest Scream", (0, "agency_trip")), ("A sequel is ordered", (1, "turn"))]
)
def test_ones_own_complete_production_gives_a_card_and_then_the_trip_unless_it_moved_the_token(card, then):
    env = position(complete(GOLEM), card=card)
    assert values(land(env, AT_GOLEM), "draw_card", "pile") == [1]
    assert due(env) == then


@pytest.mark.parametrize(
    ("films", "space", "film"),
    [
        ((CASTLE, GOLEM, WEREWOLF), AT_TOMBSTONE, GOLEM),
        ((GOLEM, WEREWOLF), AT_WEREWOLF, WEREWOLF),
        ((WEREWOLF, DRACULA), AT_TOMBSTONE, DRACULA),
    ],
)
def test_a_major_award_is_kept_on_the_first_complete_production_at_or_behind_the_token(films, space, film):
    env = position([card for each in films for card in complete(each)])
    land(env, space)
    assert (BEST_FILM in hand(env, 0), env.position.award_film[0], env.position.pile_count[1]) == (True, film, 15)


@pytest.mark.parametrize("sold", [GOLEM, second(GOLEM)])
def test_an_award_moves_when_its_production_is_sold_or_loses_a_star(sold):
    env = position([*complete(GOLEM), *complete(CASTLE), BEST_FILM], awards_on=[GOLEM])
    assert values(play(env, "sell", pick(sold)), "place_award", "film") == [CASTLE]


def test_an_award_stays_with_its_player_and_moves_once_the_whole_trade_is_done():
    env = position([*complete(GOLEM), CASTLE, first(CASTLE), BEST_FILM], [second(CASTLE)], awards_on=[GOLEM])
    offer(env, [*complete(GOLEM), second(CASTLE)])
    assert values(play(env, "accept"), "place_award", "film") == [CASTLE]
    assert hand(env, 0) == {*complete(CASTLE), BEST_FILM}


def test_a_waiting_award_adds_no_fee_until_a_production_is_completed():
    env = position([], [GOLEM, first(GOLEM), BEST_FILM], stars=[second(GOLEM)])
    assert values(land(env, AT_GOLEM), "pay", "amount") == [30]
    land(env, AT_AGENCY)
    assert values(play(env, "pick drawn star 0", "buy"), "place_award", "film") == [GOLEM]
