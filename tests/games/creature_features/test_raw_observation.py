import numpy as np
import pytest

from freaks_env.games.creature_features.state import (
    BANK,
    CARDS,
    DECISIONS,
    FIRST_AWARD,
    FIRST_STAR,
    MAX_FILMS,
    MAX_PILE,
    NONE,
    Phase,
)
from freaks_env.games.creature_features.trade import underlying_phase
from tests.games.creature_features.positions import (
    AT_AGENCY,
    AT_DEAD_OR_ALIVE,
    AT_DRACULA,
    AT_GOLEM,
    BEST_FILM,
    CASTLE,
    DRACULA,
    GOLEM,
    WEREWOLF,
    complete,
    due,
    first,
    land,
    offer,
    pack_data,
    position,
    second,
    seen,
)
from tests.games.raw import LeftOut, Used, assert_raw_is_complete, bit_flips, in_phases, is_seated, seats, up_to
from tests.playing import play

PLAYERS = 3
OPTIONS = {"num_players": PLAYERS, "round_limit": 500, "offers_per_turn": 2}
SUMS = (1, 399, 400, 401, 2000, 2001, 4_999_999, 5_000_000)
PAYMENTS = (Phase.BUY_TITLE, Phase.AUCTION, Phase.BUY_STAR, Phase.BORROW_STAR, Phase.DEBT)
in_an_offer = in_phases(Phase.BUILD_OFFER, Phase.ANSWER_OFFER)


def during(*phases):
    """Also while a sale or an offer interrupts them."""
    return lambda cell: underlying_phase(cell.state) in phases


def is_playing(cell):
    return is_seated(cell) and not cell.state.is_out[cell.index]


def in_a_draw(cell):
    return cell.state.drawn_count > 0


def is_unbought(cell):
    return cell.index[0] < cell.state.drawn_count and not cell.state.signed >> cell.index[0] & 1


def in_the_star_pile(cell):
    return cell.index[0] < cell.state.star_count


def stars_outside_the_pile(cell):
    return set(range(FIRST_STAR, FIRST_AWARD)) - set(cell.state.stars)


def draw_flips(cell):
    return bit_flips(cell.state.drawn_count)(cell)


def the_drawer(cell, seat):
    return seat == cell.state.turn_player


def who_has_seen(field):
    return lambda cell, seat: cell.state[field][cell.index] >> seat & 1


FIELDS = {
    "phase": Used(up_to(DECISIONS - 1)),
    "is_out": Used(up_to(1), when=is_seated),
    "cash": Used(lambda cell: SUMS, when=is_playing),
    "held": Used(bit_flips(CARDS), when=is_playing),
    "space": Used(up_to(27), when=is_playing),
    "turns_to_miss": Used(up_to(2), when=is_playing),
    "award_film": Used(up_to(MAX_FILMS - 1, least=NONE)),
    "bank": LeftOut("the Bank never runs out, and only the invariants count its money"),
    "first_player": Used(seats),
    "rounds": Used(lambda cell: (0, 1, 498, 499)),
    "has_doubles_choice": Used(up_to(1)),
    "has_agency_trip": Used(up_to(1)),
    "unsettled": Used(lambda cell: [cell.value ^ 1 << seat for seat in seats(cell) if not cell.state.is_out[seat]]),
    "card_sum": Used(lambda cell: (-32_000, -1, 1, 31_999, 32_000), when=lambda cell: cell.state.unsettled),
    "lots": Used(bit_flips(FIRST_AWARD), when=during(Phase.AUCTION)),
    "bankrupt": Used(seats, when=lambda cell: cell.state.lots),
    "price": Used(lambda cell: SUMS, when=during(*PAYMENTS)),
    "lot": Used(
        lambda cell: [card for card in range(FIRST_AWARD) if not cell.state.lots >> card & 1],
        when=during(Phase.BUY_TITLE, Phase.AUCTION),
    ),
    "bidders": Used(
        lambda cell: [cell.value ^ 1 << seat for seat in seats(cell) if not cell.state.is_out[seat]],
        when=during(Phase.AUCTION),
    ),
    "leader": Used(up_to(PLAYERS - 1, least=NONE), when=during(Phase.AUCTION)),
    "creditor": Used(up_to(PLAYERS - 1, least=BANK), when=during(Phase.DEBT)),
    "reason": LeftOut("it only words the payment's event"),
    "interrupted": Used(lambda cell: (Phase.TURN, *PAYMENTS), when=lambda cell: cell.state.phase >= Phase.SELL),
    "offers_left": Used(up_to(2), when=during(Phase.TURN, Phase.DEBT)),
    "proposer": Used(seats, when=in_an_offer),
    "partner": Used(seats, when=in_an_offer),
    "offered": Used(bit_flips(FIRST_AWARD), when=in_an_offer),
    "offered_cash": Used(lambda cell: (-300, -5, 0, 5, 300), when=in_phases(Phase.ANSWER_OFFER)),
    "is_loan": LeftOut("it is set in `borrow_star` alone"),
    "drawn_count": Used(lambda cell: range(cell.value), when=in_a_draw),
    "titles_at_draw": Used(bit_flips(MAX_FILMS), when=in_a_draw),
    "priced": Used(draw_flips, known_to=the_drawer),
    "signed": Used(draw_flips),
    "picked": Used(lambda cell: range(cell.state.drawn_count), when=during(Phase.BUY_STAR), known_to=the_drawer),
    "drawn": Used(up_to(FIRST_AWARD - 1, least=FIRST_STAR), when=is_unbought, known_to=who_has_seen("drawn_seen_by")),
    "drawn_seen_by": Used(
        lambda cell: [cell.value ^ 1 << seat for seat in seats(cell) if not the_drawer(cell, seat)], when=is_unbought
    ),
    "star_count": Used(lambda cell: range(cell.value)),
    "stars": Used(stars_outside_the_pile, when=in_the_star_pile, known_to=who_has_seen("stars_seen_by")),
    "stars_seen_by": Used(bit_flips(PLAYERS), when=in_the_star_pile),
    "pile_count": LeftOut("a pile holds all its cards but the awards that players hold"),
    "unseen": Used(lambda cell: range(cell.state.pile_count[cell.index] + 1)),
    "piles": Used(
        lambda cell: (16, MAX_PILE - 1),
        when=lambda cell: cell.index[1] < cell.state.pile_count[cell.index[0]],
        known_to=lambda cell, seat: cell.index[1] >= cell.state.unseen[cell.index[0]],
    ),
}


def raw(*hands, **options):
    return position(*hands, observation="raw", **options)


def rare_positions():
    """A debt with another player still to settle, and the auction of a bankrupt's cards."""
    env = raw([], [GOLEM, first(GOLEM)], [], cash=[450, 0, 450], card="You rent out your swamp", **OPTIONS)
    land(env, AT_DEAD_OR_ALIVE)
    yield env.batch.states.copy()
    env = raw([CASTLE, first(GOLEM)], complete(DRACULA), [], cash=[0, 450, 450], **OPTIONS)
    land(env, AT_DRACULA)
    play(env, "concede")
    yield env.batch.states.copy()


def test_positions_that_differ_look_different():
    assert_raw_is_complete("creature_features-v0", FIELDS, range(DECISIONS), also=rare_positions(), **OPTIONS)


def pricing(stars):
    env = raw([GOLEM, CASTLE], stars=stars)
    land(env, AT_AGENCY)
    play(env, "pick drawn star 0", dice=[3, 4])
    assert due(env) == (0, "buy_star")
    return env


def test_at_buy_star_the_drawer_sees_the_other_stars_of_the_draw_and_a_rival_does_not():
    one, other = pricing([first(GOLEM), second(GOLEM), first(7)]), pricing([first(GOLEM), first(8), first(7)])
    np.testing.assert_array_equal(*(env.batch.observe(0, kind="features") for env in (one, other)))
    np.testing.assert_array_equal(*(env.batch.observe(1) for env in (one, other)))
    assert (32 * seen(one, 0)["drawn"][:, 0]).tolist() == [4, 20, 8, 0]
    assert (32 * seen(other, 0)["drawn"][:, 0]).tolist() == [4, 9, 8, 0]
    assert seen(one, 0)["stars"][[3, 19, 7, 8], 2].tolist() == [1, 0.5, 0.5, 0]


def test_a_rival_sees_how_many_stars_were_priced_but_not_which():
    env = pricing([first(GOLEM), second(GOLEM), first(7)])
    play(env, "decline", "pick drawn star 1")
    assert seen(env, 1)["turn"][6] == 2 / 4
    assert seen(env, 1)["drawn"].tolist() == [[0, 0, 0, 1, 0, 1]] * 3 + [[0] * 6]
    assert seen(env, 0)["drawn"][:, 1:3].tolist() == [[1, 0], [1, 1], [0, 0], [0, 0]]


def test_returned_stars_show_their_depth_to_the_drawer_and_in_the_state():
    env = pricing([first(GOLEM), second(GOLEM), first(7)])
    play(env, "decline", "return stars")
    depths = [1 / 30, 1 / 31, 1 / 32]
    np.testing.assert_allclose(seen(env, 0)["stars"][[3, 19, 7], 3], depths)
    assert not seen(env, 1)["stars"].any()
    assert np.flatnonzero(seen(env, 1)["seen_by_rivals"]).tolist() == [29, 30, 31]
    secrets = env.game.layout_of("state").split(env.batch.state()[0])["secret_star_depths"]
    np.testing.assert_allclose(secrets[[0, 1, 3, 19, 7]], [1, 1 / 2, *depths])


def test_each_card_has_a_row_with_its_holder_and_its_part_in_an_offer():
    env = raw([*complete(GOLEM), BEST_FILM], [WEREWOLF], awards_on=[GOLEM], cash=[400, 500])
    offer(env, [WEREWOLF], "send paying $600,000")
    partners = seen(env, 1)
    assert partners["titles"][[GOLEM, WEREWOLF, CASTLE]].tolist() == [[0, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 0]]
    assert partners["awards"][0].tolist() == [0, 1, 0, 4 / 16]
    assert np.flatnonzero(partners["phase"]).tolist() == [Phase.TURN, Phase.ANSWER_OFFER]
    np.testing.assert_allclose([*partners["cash"], *partners["sums"]], [1, 0.8, 0, 0, 0.6, 0])


def test_the_board_and_the_films_are_seen_from_ones_own_token():
    env = raw()
    land(env, AT_GOLEM)
    np.testing.assert_allclose(seen(env, 0)["films"][WEREWOLF], [2 / 64, 0.45, 0.09, 0.34, 0.68])
    np.testing.assert_allclose(20 * seen(env, 0)["board"][[0, 1, 22, 28]], [5 + GOLEM, 2, 4, 0])
    assert (64 * seen(env, 0)["players"][:, 1]).tolist() == [0, 22]


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.update(start_pay=10_000),
        lambda data: data["board"].append("agency"),
        lambda data: data["board"].insert(3, data["board"].pop(4)),
        lambda data: data["films"][15].update(cost=1_010_000),
        lambda data: data["films"][15].update(fees=[200_000, 750_000, 1_510_000]),
        lambda data: data["dead_or_alive"][0].update(effect="award_trip"),
        lambda data: data["dead_or_alive"][7].update(amount=40_000),
        lambda data: data["dead_or_alive"][7].update(per="star"),
        lambda data: data["dead_or_alive"][7].update(each_player=True),
        lambda data: data["dead_or_alive"][13].update(steps=3),
        lambda data: data["dead_or_alive"][14].update(to="agency"),
    ],
)
def test_every_printed_fact_of_a_pack_shows(change):
    data = pack_data()
    change(data)
    assert not np.array_equal(*(raw(content=pack).batch.observe(0) for pack in (data, None)))
