"""`nearest="either_way"`. The Agencies are spaces 4, 11, 18 and 25 of 28, and the Tombstones 7, 14 and 21."""

import pytest

from freaks_env import ContentError, load_game
from tests.games.creature_features.positions import (
    AT_AGENCY,
    AT_CASTLE,
    AT_DEAD_OR_ALIVE,
    AT_DRACULA,
    AT_GOLEM,
    AT_START,
    AT_TOMBSTONE,
    AT_WEREWOLF,
    CASTLE,
    DRACULA,
    GAME,
    GOLEM,
    NEXT_AGENCY,
    WEREWOLF,
    cash,
    complete,
    due,
    land,
    pack_data,
    position,
    seen,
    values,
)
from tests.playing import play


def either_way(*hands, **options):
    return position(*hands, nearest="either_way", **options)


def on_board(*names):
    """The stand-in pack with these spaces renamed, by number, and $100,000 for Start."""
    data = {**pack_data(), "start_pay": 100_000}
    for space, name in names:
        data["board"][space] = name
    return data


@pytest.mark.parametrize(
    ("film", "space", "agency"),
    [(GOLEM, AT_GOLEM, AT_AGENCY), (WEREWOLF, AT_WEREWOLF, NEXT_AGENCY), (DRACULA, AT_DRACULA, 25)],
)
def test_a_trip_goes_to_the_closer_agency_in_either_direction(film, space, agency):
    env = either_way([film])
    assert "may be behind" in env.view()
    land(env, space)
    assert values(play(env, "go to agency"), "move", "end") == [agency]
    assert due(env) == (0, "pick_star")


def test_a_tie_goes_ahead_and_the_current_space_never_counts():
    env = either_way()
    land(env, NEXT_AGENCY, doubles=True)
    assert values(play(env, "go to agency"), "move", "end") == [18]


@pytest.mark.parametrize("space", [AT_START, AT_CASTLE])
def test_going_back_from_or_over_start_pays_nothing(space):
    env = either_way([CASTLE], content=on_board((AT_AGENCY, "tombstone")))
    land(env, space, doubles=space == AT_START)
    before = cash(env)
    assert values(play(env, "go to agency"), "move", "end") == [25]
    assert cash(env) == before == [460, 450]


def test_going_ahead_over_start_still_pays():
    env = either_way([DRACULA], content=on_board((25, "tombstone")))
    land(env, AT_DRACULA)
    assert values(play(env, "go to agency"), "move", "end") == [AT_AGENCY]
    assert cash(env) == [460, 450]


def test_an_award_trip_goes_back_to_a_closer_tombstone_and_draws_there():
    env = either_way([GOLEM], card="Invited to the awards night")
    land(env, AT_DEAD_OR_ALIVE)
    events = play(env, "go to tombstone")
    assert (values(events, "move", "end"), values(events, "draw_card", "pile")) == ([AT_TOMBSTONE], [1])


def test_a_loan_trip_goes_back_to_a_closer_agency():
    env = either_way(
        [GOLEM], card="A rival studio lends a star", content=on_board((7, "dead or alive"), (9, "tombstone"))
    )
    land(env, 7)
    assert values(play(env, "go to agency"), "move", "end") == [AT_AGENCY]
    assert due(env) == (0, "borrow_star")


@pytest.mark.parametrize(
    ("card", "end", "words"),
    [
        ("Agents come calling", AT_AGENCY, "go to the nearest agency"),
        ("A sequel is ordered", AT_START, "go forward to"),
    ],
)
def test_a_card_sends_to_a_kind_of_space_either_way_but_to_start_only_forward(card, end, words):
    env = either_way(complete(GOLEM), card=card, content=on_board())
    assert values(land(env, AT_TOMBSTONE), "move", "end") == [AT_TOMBSTONE, end]
    assert cash(env)[0] == (460 if end == AT_START else 450)
    assert any(words in line for line in env.transcript())


def test_the_observation_looks_ahead_from_the_agency_that_the_trip_would_reach():
    env = either_way([GOLEM], [WEREWOLF])
    land(env, AT_GOLEM)
    assert seen(env, 0)["prospects"][1] == pytest.approx(0.09 * 3 / 36)  # four on from the Agency behind


def test_a_pack_whose_cards_cycle_only_when_going_back_is_refused_only_then():
    data = pack_data()
    data["board"] = ["start", "agency", "tombstone", "dead or alive", *["agency"] * 6, "tombstone", "agency", "Dracula"]
    data["films"] = data["films"][-1:]
    data["dead_or_alive"] = [{"name": "Trip", "effect": "award_trip"}]
    data["tombstone"] = [{"name": "On", "effect": "move", "steps": 1}]
    load_game(GAME, content=data)
    with pytest.raises(ContentError, match=r'with nearest="either_way", move cards could .* cycle: .*tombstone \(#3\)'):
        load_game(GAME, content=data, nearest="either_way")
