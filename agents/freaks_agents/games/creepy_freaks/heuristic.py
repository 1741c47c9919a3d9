"""Creepy Freaks: scare the most, finish off the weak, keep apart, and end where the least harm can come back."""

from freaks_env.core import (
    Legal,
    Table,
    count_bits,
    is_allowed,
    lowest_bit,
    only,
    random_action,
    rule,
    uniform,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PICK, PLACE
from freaks_env.games.creepy_freaks.observation import danger_zones, harm_to, scare_types_of
from freaks_env.games.creepy_freaks.rules import clicks_left, destinations, home_square, victims_from
from freaks_env.games.creepy_freaks.state import STAR, Phase, Setup, State

# Worth, in clicks dealt, from a search over games against itself.
_WEARING_DOWN = 2.0  # taking all of a victim's clicks left
_FREAKING_OUT = 2.0
_DANGER = 0.5  # standing where it can surely be scared
_PERIL = 2.5  # more for that, divided by the figure's clicks left
_CROWDING = 0.1  # each team-mate within two squares
_TIE_BREAK = 0.05


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """The script's action for the decider."""
    if state.phase == Phase.PICK_TO_MOVE:
        return _best_figure(state, setup, table, legal)
    if state.phase == Phase.MOVE:
        end, _ = _best_move(state, setup, table, state.chosen)
        return int(setup.step_to[setup.edge[state.decider], state.square[state.chosen], end])
    if state.phase == Phase.COPY:
        return _best_copy(state, setup, legal)
    if state.phase == Phase.PLACE:
        return _best_file(state, setup, table, legal)
    return random_action(table, legal)


@rule
def _best_file(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """Away from team-mates, since one scare can reach several figures that stand close."""
    best, best_worth = 0, -1e9
    for file in range(8):
        if is_allowed(legal, PLACE + file):
            worth = _TIE_BREAK * uniform(table) - _crowding(state, setup, home_square(state, setup, file), 0)
            if worth > best_worth:
                best, best_worth = PLACE + file, worth
    return best


@rule
def _crowding(state: State, setup: Setup, square: int, leaving: int) -> int:
    """Team-mates near enough to be scared along with a figure on this square."""
    return count_bits(state.held[state.decider] & ~leaving & setup.within[square, 2])


@rule
def _worth(state: State, setup: Setup, victims: int, scare_types: int) -> float:
    dealt, shares, freaked_out = harm_to(state, setup, victims, scare_types)
    return dealt + _WEARING_DOWN * shares + _FREAKING_OUT * freaked_out


@rule
def _best_move(state: State, setup: Setup, table: Table, figure: int) -> tuple[int, float]:
    """The best square for a figure, and how much better that is than leaving the figure alone."""
    seat, start = state.decider, state.square[figure]
    near, far = danger_zones(state, setup, seat, figure)
    risk = (_DANGER + _PERIL / clicks_left(state, setup, figure)) / 2
    scare_types = scare_types_of(state, setup, figure, seat)
    best, best_worth = 0, -1e9
    ends = destinations(state, setup, figure, state.die)
    while ends:
        end = lowest_bit(ends)
        worth = _worth(state, setup, victims_from(state, setup, figure, seat, end), scare_types)
        worth += _TIE_BREAK * uniform(table) - risk * ((near >> end & 1) + (far >> end & 1))
        worth -= _CROWDING * _crowding(state, setup, end, only(start))
        if worth > best_worth:
            best, best_worth = end, worth
        ends = without_lowest_bit(ends)
    best_worth += _CROWDING * _crowding(state, setup, start, only(start))
    return best, best_worth + risk * ((near >> start & 1) + (far >> start & 1))


@rule
def _best_figure(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    best, best_worth = 0, -1e9
    for member in range(setup.team_size):
        if is_allowed(legal, PICK + member):
            _, worth = _best_move(state, setup, table, state.decider * setup.team_size + member)
            if worth > best_worth:
                best, best_worth = PICK + member, worth
    return best


@rule
def _best_copy(state: State, setup: Setup, legal: Legal) -> int:
    victims = victims_from(state, setup, state.chosen, state.decider, state.square[state.chosen])
    best, best_worth = 0, -1.0
    for scare_type in range(STAR):
        worth = _worth(state, setup, victims, 1 << scare_type)
        if is_allowed(legal, COPY_TYPE + scare_type) and worth > best_worth:
            best, best_worth = COPY_TYPE + scare_type, worth
    return best
