"""What every Physical Challenge shares, and those that hold no decision: titles, and a pack's own."""

from freaks_env.core import (
    Table,
    announce,
    below,
    by_weight,
    happens,
    inline_rule,
    is_explicit,
    lowest_bit,
    rule,
    uniform,
    whisper,
    without_lowest_bit,
)
from freaks_env.games.horrorclix.state import AT_RANDOM, DIE_FACES, Happening, Luck, Phase, Setup, State


@inline_rule
def is_in_a_challenge(state: State) -> bool:
    """Whether a property is disputed, from the choice of a challenge until its result."""
    return Phase.CHALLENGE.value <= state.phase <= Phase.GUESS.value


@inline_rule
def settle(state: State, table: Table, attacker_wins: bool) -> None:
    """Ends a challenge: the attacker takes the property, or goes on to combat without it."""
    announce(table, Happening.RESULT, state.turn_player, 1 if attacker_wins else 0)
    state.decider = state.turn_player
    state.phase = Phase.TAKE if attacker_wins else Phase.ATTACK


@inline_rule
def play_titles(state: State, setup: Setup, table: Table) -> None:
    """The letter die is rolled, and both players write the films that they recall. More titles wins."""
    face = below(table, DIE_FACES, Luck.LETTER, state.turn_player)
    announce(table, Happening.LETTER, state.turn_player, face)
    attacker_wrote = _write_titles(state, setup, table, state.turn_player, face)
    settle(state, table, attacker_wrote > _write_titles(state, setup, table, state.defender, face))


@rule
def _write_titles(state: State, setup: Setup, table: Table, seat: int, face: int) -> int:
    if is_explicit(table):  # which titles they are makes no difference
        written = by_weight(table, setup.chance_of_writing[face, :, state.film_level[seat]], Luck.TITLES, seat)
    else:
        written = _recall_titles(state, setup, table, seat, face)
    announce(table, Happening.TITLE_COUNT, seat, written)
    _update_belief(state, setup, seat, face, written)
    return written


@inline_rule
def _recall_titles(state: State, setup: Setup, table: Table, seat: int, face: int) -> int:
    written, recall = 0, setup.recall[state.film_level[seat]]
    for title in range(setup.title_count[face]):
        remembers = uniform(table) < recall
        written += int(remembers)
        if table.recording and remembers:  # in this order, a batch never branches on the dice
            whisper(table, Happening.TITLE, seat, face, title)
    return written


@inline_rule
def _update_belief(state: State, setup: Setup, seat: int, face: int, written: int) -> None:
    """What everyone learns of a player's film knowledge from their count, by Bayes' rule."""
    total = 0.0
    for level in range(setup.film_levels):
        state.film_belief[seat, level] *= setup.chance_of_writing[face, written, level]
        total += state.film_belief[seat, level]
    for level in range(setup.film_levels):
        state.film_belief[seat, level] /= total


@inline_rule
def redraw_film_level(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Draws a player's film knowledge from what their public counts of titles make likely."""
    level = int(setup.fixed_film_level[seat])
    if level == AT_RANDOM:
        level, depth = 0, uniform(table)
        while level < setup.film_levels - 1 and depth >= state.film_belief[seat, level]:
            level, depth = level + 1, depth - state.film_belief[seat, level]
    state.film_level[seat] = level


@inline_rule
def play_own_challenge(state: State, setup: Setup, table: Table, challenge: int) -> None:
    """Settles one of the pack's own by its odds for the two players' levels."""
    levels = state.film_level if setup.tests_films[challenge] else state.dart_level
    odds = setup.odds[challenge, levels[state.turn_player], levels[state.defender]]
    settle(state, table, happens(table, odds, Luck.CONTEST, state.turn_player))


@rule
def odds_against(state: State, setup: Setup, challenge: int, defender: int) -> float:
    """The attacker's chance of winning a challenge, by what the attacker knows."""
    attacker = state.turn_player
    if not setup.tests_films[challenge]:
        return float(setup.odds[challenge, state.dart_level[attacker], state.dart_level[defender]])
    odds = 0.0
    for level in range(setup.film_levels):
        odds += state.film_belief[defender, level] * setup.odds[challenge, state.film_level[attacker], level]
    return odds


@rule
def best_challenge(state: State, setup: Setup, defender: int) -> tuple[int, float]:
    """The challenge in use with the best odds for the attacker, and those odds."""
    best, best_odds, challenges = 0, -1.0, setup.challenges
    while challenges:
        odds = odds_against(state, setup, lowest_bit(challenges), defender)
        if odds > best_odds:
            best, best_odds = lowest_bit(challenges), odds
        challenges = without_lowest_bit(challenges)
    return best, best_odds
