"""Creature Features on a terminal's screen: the ring in three columns, the players, and the business in hand."""

from freaks_env.core import PLAYING, player_name
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import fee_for, film_of, holder_of, star_count, wealth
from freaks_env.games.creature_features.previews import fees_text
from freaks_env.games.creature_features.state import BANK, NONE, Phase, State
from freaks_env.games.creature_features.text import (
    WEALTH,
    loose_cards,
    own_name,
    short_money,
    space_name,
    status_lines,
    tokens_by_space,
)
from freaks_env.screens import faint, fitted, flowing, in_columns, seat_badge
from freaks_env.wording import Wording

_NAME_WIDTH = 15


def screen(game: CreatureFeaturesGame, state: State, wording: Wording) -> str:
    """A space shows the tokens on it, its film, the owner with a `*` for each star, and the fee or else the price."""
    spaces = [_space(game, state, space) for space in range(game.setup.space_count)]
    if len(spaces) % 3:
        spaces.append(faint("(@token, owner*stars, fee)"))
    seats = range(game.num_players)
    notes = [
        f"{player_name(seat)} holds {', '.join(own_name(game, card) for card in cards)}."
        for seat in seats
        if (cards := loose_cards(state, seat))
    ]
    notes += status_lines(game, state, wording.viewer)
    if state.status == PLAYING and state.phase == Phase.AUCTION:
        notes.append(fees_text(game, film_of(state.lot)))
    if state.status != PLAYING:
        notes.append(WEALTH)
    players = in_columns([_player(game, state, seat, wording) for seat in seats], 2)
    return "\n".join([*in_columns(spaces, 3), *players, *flowing([wording(note) for note in notes])])


def _space(game: CreatureFeaturesGame, state: State, space: int) -> str:
    setup, film = game.setup, int(game.setup.film_at[space])
    here = tokens_by_space(game, state).get(space, [])
    tokens = "@" + "".join(seat_badge(str(seat), seat) for seat in here) + " " if here else ""
    if film == NONE:
        return tokens + faint(space_name(game, space))
    name, owner = (
        fitted(tokens + space_name(game, space).removeprefix("The "), _NAME_WIDTH),
        holder_of(state, setup, film),
    )
    if owner == BANK:
        return name + faint(f" buy {short_money(setup.bank_price[film]):>6}")
    marks = seat_badge(f"{owner}{'*' * star_count(state.held[owner], film):<2}", owner)
    return f"{name} {marks} {short_money(fee_for(state, setup, owner, film)):>6}"


def _player(game: CreatureFeaturesGame, state: State, seat: int, wording: Wording) -> str:
    name = seat_badge(wording.numbered(seat), seat)
    if state.is_out[seat]:
        return f"{name} bankrupt"
    misses = state.turns_to_miss[seat] and state.status == PLAYING
    standing = "misses a turn" if misses else f"wealth {short_money(wealth(state, game.setup, seat))}"
    return f"{name} cash {short_money(state.cash[seat])}, {standing}"
