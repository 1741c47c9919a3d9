"""Describes each choice by how it changes the columns' builds, and the players' outlooks."""

from freaks_agents.games.diaper_bird.decoded_position import BUILD, BUILDS, OUTLOOK, Position, add_outlook, creatures
from freaks_agents.games.diaper_bird.heuristic import COLUMN_WORTH
from freaks_env.core import Floats, inline_rule, rule
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.rules import is_a_win
from freaks_env.games.diaper_bird.state import COLUMNS, MIDDLE_CARD, PART_COUNT, Setup

# A change to one column: -1 for its build before and 1 for its build after, the change in the owner's outlook, and
# the change in the column's worth to the heuristic, with a win counted high.
_OUTLOOK_AT, _WORTH_AT, CHANGE = BUILDS, BUILDS + OUTLOOK, BUILDS + OUTLOOK + 1
# Making a Creep is a change, and then the best loot: of both cards; of the first; its harm; whether it wins.
LOOT = 4
# Stealing is two changes: the victim's, and the thief's if the card goes to its best place. Then whether it could make
# a Creep, and whether it would be discarded.
STEALING = 2 * CHANGE + 2
_SCALE, _WIN, _NOWHERE = 1 / 8, 32.0, -1


@inline_rule
def _gain(position: Position, setup: Setup, seat: int, index: int, after: int) -> float:
    before, (big_weirdos, shmeirdos) = position.columns[seat, index], creatures(position, setup, seat)
    if after > before and is_a_win(big_weirdos + setup.is_big_weirdo[after], shmeirdos + setup.is_shmeirdo[after]):
        return _WIN
    return float((0 if after & columns.CREEP else COLUMN_WORTH[after]) - COLUMN_WORTH[before])


@rule
def _describe_change(position: Position, setup: Setup, seat: int, index: int, after: int, out: Floats, at: int) -> None:
    before = position.columns[seat, index]
    out[at + BUILD[before]] -= 1
    out[at + BUILD[after]] += 1
    out[at + _WORTH_AT] = _SCALE * _gain(position, setup, seat, index, after)
    add_outlook(position, setup, seat, -1.0, out, at + _OUTLOOK_AT)
    position.columns[seat, index] = after
    add_outlook(position, setup, seat, 1.0, out, at + _OUTLOOK_AT)
    position.columns[seat, index] = before


@rule
def _best_place(position: Position, setup: Setup, card: int) -> tuple[int, float]:
    """The observer's column in which a card gains most, and that gain."""
    best, best_gain = _NOWHERE, 0.0
    for index in range(COLUMNS):
        if setup.fitting[position.columns[0, index]] >> card & 1:
            gain = _gain(position, setup, 0, index, position.columns[0, index] + setup.alone[card])
            if best == _NOWHERE or gain > best_gain:
                best, best_gain = index, gain
    return best, best_gain


@rule
def describe_loot(position: Position, setup: Setup, victim: int, out: Floats, at: int) -> None:
    """Raises the `LOOT` numbers to those of this victim's two best cards, if they are better."""
    first = second = first_harm = 0.0
    wins = False
    for index in range(COLUMNS):
        column = position.columns[victim, index]
        for part in range(PART_COUNT):
            if setup.loose_parts[column] >> part & 1:
                card = int(setup.cards[column, part])
                harm = COLUMN_WORTH[column] - COLUMN_WORTH[column - setup.alone[card]]
                gain = _best_place(position, setup, card)[1]
                worth, wins = gain + harm / (setup.num_players - 1), wins or gain == _WIN
                first_harm = harm if worth > first else first_harm
                first, second = max(first, worth), max(second, min(first, worth))
    if _SCALE * (first + second) > out[at]:
        out[at], out[at + 1], out[at + 2] = _SCALE * (first + second), _SCALE * first, _SCALE * first_harm
        out[at + 3] = wins


@rule
def describe_placings(position: Position, setup: Setup, out: Floats, places_at: int, creeps_at: int) -> None:
    """A row for each column that the card in hand fits, and for each in which it can make a Creep."""
    card = position.hand[0]
    for index in range(COLUMNS):
        column = position.columns[0, index]
        if setup.fitting[column] >> card & 1:
            _describe_change(position, setup, 0, index, column + setup.alone[card], out, places_at + index * CHANGE)
        if setup.creeping[column] >> card & 1:
            at, creep = creeps_at + index * (CHANGE + LOOT), column + setup.alone[card] + columns.CREEP
            _describe_change(position, setup, 0, index, creep, out, at)
            position.columns[0, index] = creep
            for victim in range(1, setup.num_players):
                describe_loot(position, setup, victim, out, at + CHANGE)
            position.columns[0, index] = column


@rule
def describe_swaps(position: Position, setup: Setup, out: Floats, at: int) -> None:
    """A row for each loose middle."""
    for index in range(COLUMNS):
        column = position.columns[0, index]
        if setup.cards[column, 1] and not setup.is_shmeirdo[column]:
            _describe_change(position, setup, 0, index, column - setup.alone[MIDDLE_CARD], out, at + index * CHANGE)


@rule
def describe_steals(position: Position, setup: Setup, victim: int, out: Floats, steals_at: int) -> None:
    """A row for each of the victim's loose cards, once any card that is stolen already is in its best place."""
    place, _ = _best_place(position, setup, position.hand[0])  # no column fits the lack of a card
    if place != _NOWHERE:
        position.columns[0, place] += setup.alone[position.hand[0]]
    for index in range(COLUMNS):
        column = position.columns[victim, index]
        for part in range(PART_COUNT):
            if setup.loose_parts[column] >> part & 1:
                card, at = int(setup.cards[column, part]), steals_at + (index * PART_COUNT + part) * STEALING
                _describe_change(position, setup, victim, index, column - setup.alone[card], out, at)
                place, _ = _best_place(position, setup, card)
                if place != _NOWHERE:
                    after = position.columns[0, place] + setup.alone[card]
                    _describe_change(position, setup, 0, place, after, out, at + CHANGE)
                for own in range(COLUMNS):
                    out[at + 2 * CHANGE] = max(
                        out[at + 2 * CHANGE], setup.creeping[position.columns[0, own]] >> card & 1
                    )
                out[at + 2 * CHANGE + 1] = place == _NOWHERE
