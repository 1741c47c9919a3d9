"""Writing a position of Creature Features as JSON data, with null for what the viewer cannot know."""

from typing import Any

from freaks_env.core import PLAYING, player_name
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.hidden import is_known
from freaks_env.games.creature_features.position import Names, Naming, round_from
from freaks_env.games.creature_features.state import (
    BANK,
    DOLLARS,
    FIRST_AWARD,
    NONE,
    REASONS,
    SPACE_KINDS,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import cards_in
from freaks_env.games.creature_features.trade import underlying_phase

_Data = dict[str, Any]


def write(game: CreatureFeaturesGame, naming: Naming, state: State, viewer: int | None, sees_unseen: bool) -> _Data:
    """The fields that are the game's own. A game that ended in mid-turn keeps its draw, auction and settlement."""
    names, seats = naming.cards, range(game.num_players)
    films = {FIRST_AWARD + award: film for award, film in enumerate(state.award_film.tolist()) if film != NONE}
    data: _Data = {"first_player": player_name(state.first_player), "rounds": int(state.rounds)}
    data["players"] = [_player(names, state, seat) for seat in seats]
    data |= _those_that_apply(
        awards_on={names[award]: names[film] for award, film in films.items()},
        draw=state.drawn_count and _draw(names, state, viewer, seats),
        auction=state.bidders and _auction(names, state),
        lots=state.lots and {"bankrupt": player_name(state.bankrupt), "cards": _named(names, state.lots)},
        settlement=state.unsettled and _settlement(state),
    )
    if state.status == PLAYING:
        data |= _decision(names, state)
    data["agency_pile"] = _agency_pile(names, state, viewer, seats, sees_unseen)
    for pile, entries in enumerate(naming.piles):
        cards = [entries[entry] for entry in state.piles[pile, : state.pile_count[pile]].tolist()]
        unseen = int(state.unseen[pile])
        data[SPACE_KINDS[pile]] = {"unseen": cards[:unseen] if sees_unseen else [None] * unseen, "seen": cards[unseen:]}
    return data


def _those_that_apply(**fields: Any) -> _Data:
    return {name: value for name, value in fields.items() if value}


def _named(names: Names, cards: int) -> list[str]:
    return [names[card] for card in cards_in(cards)]


def _dollars(units: int) -> int:
    return int(units) * DOLLARS


def _places(places: int) -> list[int]:
    return [place + 1 for place in cards_in(places)]


def _seen_by(seen_by: list[int], seats: range, but: int = NONE) -> _Data:
    places = {seat: [place for place, seen in enumerate(seen_by, 1) if seen >> seat & 1] for seat in seats}
    return {player_name(seat): seen for seat, seen in places.items() if seen and seat != but}


def _player(names: Names, state: State, seat: int) -> _Data:
    space = int(state.space[seat])
    if state.is_out[seat]:
        return {"bankrupt": True, "space": space}
    data = {"cash": _dollars(state.cash[seat]), "space": space, "cards": _named(names, state.held[seat])}
    return data | _those_that_apply(turns_to_miss=int(state.turns_to_miss[seat]))


def _agency_pile(names: Names, state: State, viewer: int | None, seats: range, sees_unseen: bool) -> _Data:
    stars, seen_by = state.stars[: state.star_count].tolist(), state.stars_seen_by[: state.star_count].tolist()
    viewers = -1 if viewer is None else 1 << viewer
    known = [names[star] if sees_unseen or seen & viewers else None for star, seen in zip(stars, seen_by, strict=True)]
    return {"stars": known, "seen_by": _seen_by(seen_by, seats)}


def _draw(names: Names, state: State, viewer: int | None, seats: range) -> _Data:
    count, drawer, picked = int(state.drawn_count), int(state.turn_player), int(state.picked)
    knows_picks = viewer in (None, drawer)
    declined = [place for place in _places(state.priced & ~state.signed) if place != picked + 1]
    stars = [
        names[star] if viewer is None or is_known(state, viewer, place) else None
        for place, star in enumerate(state.drawn[:count].tolist())
    ]
    data = _those_that_apply(
        stars=stars,
        seen_by=_seen_by(state.drawn_seen_by[:count].tolist(), seats, but=drawer),
        loan=bool(state.is_loan),
        signed=_places(state.signed),
        declined=declined if knows_picks else [None] * len(declined),
        titles_sold=_named(names, state.titles_at_draw & ~state.held[drawer]),
    )
    if picked != NONE:
        data |= {"price": _dollars(state.price), "picked": picked + 1 if knows_picks else None}
    return data


def _auction(names: Names, state: State) -> _Data:
    data: _Data = {"card": names[int(state.lot)]}
    if state.leader != NONE:
        data |= {"leader": player_name(state.leader), "bid": _dollars(state.price)}
    bidders = round_from(int(state.decider), state.bidders)
    return data | {"bidders": [player_name(seat) for seat in bidders if seat != state.leader]}


def _settlement(state: State) -> _Data:
    return {"players": list(map(player_name, cards_in(state.unsettled))), "each_pays": _dollars(state.card_sum)}


def _decision(names: Names, state: State) -> _Data:
    """What only a game that goes on has."""
    phase, is_offer, data = Phase(underlying_phase(state)), state.phase >= Phase.BUILD_OFFER, _Data()
    if phase == Phase.DEBT:
        data["debt"] = _those_that_apply(
            amount=_dollars(state.price),
            debtor=player_name(state.proposer if is_offer else state.decider),
            creditor=state.creditor != BANK and player_name(state.creditor),
            reason=REASONS[state.reason],
        )
    elif not (state.drawn_count or state.bidders):
        data["phase"] = phase.name.lower()
    if is_offer:
        cash = {"cash": _dollars(state.offered_cash)} if state.phase == Phase.ANSWER_OFFER else {}
        data["offer"] = {"to": player_name(state.partner), "cards": _named(names, state.offered)} | cash
    data["offers_left"] = int(state.offers_left)  # the default observation shows it all through the turn
    return data | _those_that_apply(
        selling=bool(state.phase == Phase.SELL),
        doubles_to_come=bool(state.has_doubles_choice),
        agency_trip_to_come=bool(state.has_agency_trip),
    )
