"""Diaper Bird: put a worth on each column, and make the move that adds most to one's own or takes most from others'."""

from freaks_env.core import Legal, Table, inline_rule, is_allowed, lowest_bit, rule, seat_after, without_lowest_bit
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.actions import ATTACH, DRAW, PLACE, ROB, STEAL, SWAP, TAKE_EXTRA
from freaks_env.games.diaper_bird.rules import column_at, is_a_win, stealable_cards, tally
from freaks_env.games.diaper_bird.state import COLUMNS, Phase, Setup, State

# Worths are rounded from a search over games against itself and against random players.
_WIN = 100.0
_CHAIN = 2.0  # a stolen card that makes another Creep
_CLEARING = 1.0  # a Creep, apart from its loot
_HARM = 0.8  # an opponent's loss beside one's own gain, shared among the opponents
_HARM_PER_SHMEIRDO = 0.3


def _column_worth(column: int) -> float:
    """Unlike ends are worth little even in a full column: they can never become a Shmeirdo or a Creep."""
    top, middle, bottom = columns.cards(column)
    has_bolt = columns.bolts(column) > 0
    if columns.is_shmeirdo(column):
        return 27.0 if has_bolt else 17.0
    if columns.is_big_weirdo(column):
        return 6.5 if has_bolt else 0.5
    if columns.ends_match(column):
        return 12.5 if has_bolt else 7.5
    if top and bottom:
        return 2.0 if has_bolt else -1.5
    if has_bolt:
        return 5.0 if middle else 4.0
    return (1.2 if top or bottom else 0.0) + (2.0 if middle else 0.0)


COLUMN_WORTH = columns.tabulate(_column_worth)


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """The heuristic's action for the decider."""
    if state.phase == Phase.SWAP:
        return _spare_middle(state, setup, legal)
    if state.phase == Phase.EXTRA:
        return TAKE_EXTRA
    if state.phase == Phase.STEAL:
        place, _ = _best_loot(state, setup, state.victim)
        return STEAL + place
    if state.phase == Phase.ROB:
        steps, _ = _best_victim(state, setup)
        return ROB + steps - 1
    return _best_placing(state, setup, legal)


@inline_rule
def _spare_middle(state: State, setup: Setup, legal: Legal) -> int:
    """Middles are plentiful, so one that completes nothing is worth less than the draw that it buys."""
    for index in range(COLUMNS):
        if is_allowed(legal, SWAP + index) and not setup.is_big_weirdo[column_at(state, state.decider, index)]:
            return SWAP + index
    return DRAW


@inline_rule
def _gain(setup: Setup, column: int, card: int, big_weirdos: int, shmeirdos: int) -> float:
    after = column + setup.alone[card]
    if is_a_win(big_weirdos + setup.is_big_weirdo[after], shmeirdos + setup.is_shmeirdo[after]):
        return _WIN
    return float(COLUMN_WORTH[after] - COLUMN_WORTH[column])


@inline_rule
def _best_placing(state: State, setup: Setup, legal: Legal) -> int:
    big_weirdos, shmeirdos, _ = tally(state, setup, state.decider)
    best, best_gain, loot = 0, -1e9, -1.0
    for index in range(COLUMNS):
        column = column_at(state, state.decider, index)
        if is_allowed(legal, PLACE + index):
            gain = _gain(setup, column, state.hand[0], big_weirdos, shmeirdos)
            if gain > best_gain:
                best, best_gain = PLACE + index, gain
        if is_allowed(legal, ATTACH + index):
            if loot < 0:
                _, loot = _best_victim(state, setup)
            if loot - COLUMN_WORTH[column] > best_gain:
                best, best_gain = ATTACH + index, loot - COLUMN_WORTH[column]
    return best


@rule
def _best_victim(state: State, setup: Setup) -> tuple[int, float]:
    best, best_loot = 1, -1e9
    for steps in range(1, setup.num_players):
        place, loot = _best_loot(state, setup, seat_after(setup, state.decider, steps))
        if place >= 0 and loot > best_loot:
            best, best_loot = steps, loot
    return best, best_loot + _CLEARING if best_loot >= 0 else 0.0


@rule
def _best_loot(state: State, setup: Setup, victim: int) -> tuple[int, float]:
    """The place of the best card to steal (-1 if there is none), and the worth of the best two."""
    big_weirdos, shmeirdos, _ = tally(state, setup, state.decider)
    _, their_shmeirdos, _ = tally(state, setup, victim)
    harm = (_HARM + _HARM_PER_SHMEIRDO * their_shmeirdos) / (setup.num_players - 1)
    best, first, second = -1, 0.0, 0.0
    places = stealable_cards(state, setup, victim)
    while places:
        index, part = divmod(lowest_bit(places), 3)
        robbed = column_at(state, victim, index)
        card, gain = int(setup.cards[robbed, part]), 0.0
        for own in range(COLUMNS):
            column = column_at(state, state.decider, own)
            if setup.fitting[column] >> card & 1:
                gain = max(gain, _gain(setup, column, card, big_weirdos, shmeirdos))
            if setup.creeping[column] >> card & 1:
                gain = max(gain, _CHAIN)
        if card == state.hand[0]:  # its twin, stolen first, gets the best place
            gain = 0.0
        worth = gain + harm * (COLUMN_WORTH[robbed] - COLUMN_WORTH[robbed - setup.alone[card]])
        if best < 0 or worth > first:
            best, first, second = lowest_bit(places), worth, first
        else:
            second = max(second, worth)
        places = without_lowest_bit(places)
    return best, first + second
