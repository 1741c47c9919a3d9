"""The Combat Challenge."""

from freaks_env.core import Table, announce, inline_rule, roll, rule, seat_after
from freaks_env.games.horrorclix.board import CHANCE_OF_ROLLING, GO, are_within_reach
from freaks_env.games.horrorclix.cards import draw_cards
from freaks_env.games.horrorclix.state import Happening, Luck, Setup, State

KILL_CARDS = 3
DOUBLE_ONE, DOUBLE_SIX = 2, 12
CHANCE_OF_A_DOUBLE = 1 / 36  # of a given one

_CHANCE_OF_AT_LEAST = CHANCE_OF_ROLLING[::-1].cumsum()[::-1].copy()


@inline_rule
def roll_two(table: Table, seat: int) -> tuple[int, int]:
    """Two dice, for a move or an attack."""
    return roll(table, Luck.FIRST_DIE, seat), roll(table, Luck.SECOND_DIE, seat)


@inline_rule
def roll_needed(attack: int, defence: int) -> int:
    """The lowest total that hits. Double 1 never does, and double 6 always."""
    return min(max(defence - attack, DOUBLE_ONE + 1), DOUBLE_SIX)


@inline_rule
def clicks_left(state: State, setup: Setup, seat: int) -> int:
    """How many more clicks would kill this seat's monster."""
    return int(setup.dial_length[state.monster[seat]] - state.clicks[seat])


@inline_rule
def strike_at(state: State, setup: Setup, target: int) -> tuple[int, int]:
    """The roll that the attacker needs against this seat, and the damage of an ordinary hit."""
    monster, click = state.monster[state.turn_player], state.clicks[state.turn_player]
    defence = setup.defence[state.monster[target], state.clicks[target]]
    return roll_needed(setup.attack[monster, click], defence), setup.damage[monster, click]


@inline_rule
def strike_odds(needed: int, damage: int, left: int) -> tuple[float, float, float]:
    """The chance of a hit, the chance of a kill, and the mean share of the target's clicks left that is taken."""
    hit = _CHANCE_OF_AT_LEAST[needed]
    kill = hit if damage >= left else CHANCE_OF_A_DOUBLE if damage + 1 == left else 0.0
    return hit, kill, (hit * min(damage, left) + (CHANCE_OF_A_DOUBLE if damage < left else 0.0)) / left


@inline_rule
def targets_in_reach(state: State, setup: Setup) -> int:
    """One bit for each, from the next seat on."""
    targets, space = 0, int(state.space[state.turn_player])
    for offset in range(1, setup.num_players):
        other = seat_after(setup, state.turn_player, offset)
        targets |= int(are_within_reach(space, int(state.space[other]))) << (offset - 1)
    return targets


@inline_rule
def attack(state: State, setup: Setup, table: Table, target: int) -> None:
    """Rolls the turn player's attack on this seat's monster, and deals the damage."""
    needed, damage = strike_at(state, setup, target)
    first, second = roll_two(table, state.turn_player)
    hits = first + second >= needed
    announce(table, Happening.ATTACK, state.turn_player, target, first, second, 1 if hits else 0)
    if first + second == DOUBLE_ONE:
        _click(state, setup, table, state.turn_player, 1)
    elif hits and _click(state, setup, table, target, damage + int(first + second == DOUBLE_SIX)):
        draw_cards(state, setup, table, KILL_CARDS)


@rule
def _click(state: State, setup: Setup, table: Table, seat: int, clicks: int) -> bool:
    """Turns a monster's dial, and returns whether that killed it."""
    left = max(clicks_left(state, setup, seat) - clicks, 0)
    announce(table, Happening.DAMAGE, seat, clicks, left)
    if left:
        state.clicks[seat] += clicks
        return False
    state.owned[seat], state.space[seat], state.clicks[seat], state.jailed[seat] = 0, GO, 0, 0
    announce(table, Happening.DEATH, seat)
    return True
