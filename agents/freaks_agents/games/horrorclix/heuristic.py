"""HorrorClix: always challenge, at the best odds and for what builds a monopoly, and play each one to win."""

import math

import numpy as np

from freaks_env.core import Legal, Table, below, count_bits, lowest_bit, rule, seat_after, without_lowest_bit
from freaks_env.games.horrorclix.actions import AIM, ATTACK, CHALLENGE, CLAIM, GUESS, PASS, PICK_MONSTER, PICK_WORD
from freaks_env.games.horrorclix.board import (
    CHANCE_OF_ROLLING,
    SET_MEMBERS,
    SET_OF,
    SPACES,
    count_monopolies,
    spaces_ahead,
)
from freaks_env.games.horrorclix.challenges import best_challenge
from freaks_env.games.horrorclix.combat import (
    CHANCE_OF_A_DOUBLE,
    KILL_CARDS,
    clicks_left,
    roll_needed,
    strike_at,
    strike_odds,
    targets_in_reach,
)
from freaks_env.games.horrorclix.darts import outlook, points_needed, shortfall
from freaks_env.games.horrorclix.rules import cards_for_a_property
from freaks_env.games.horrorclix.state import AIM_FACTS, AIMS, DARTS_EACH, LETTERS, UNPICKED, Phase, Setup, State

# Worth, in cards.
_MONOPOLY = 0.25  # holding one, for each card of a player's even share of the pile
_PROPERTY = 0.15  # one that goes back to the Bank
_WEARING_DOWN = 1.0  # taking all but the last of a monster's clicks
_THEIR_CHANCES = 0.4  # an opponent's landing on a property of ours

_SPARE_MONOPOLY = 0.2  # beside a first: it is only insurance
_BREAKING = 0.5  # an opponent's loss of one, beside our gain
_DYING = 1.5  # beside a kill, with one opponent: our properties go too
_ATTACKS, _MOST_HITS = 2.0, 6  # by one monster in a game
_NEARNESS = np.array([1, 0.45, 0.1, 0.02])  # by properties missing
# By spaces ahead: the chance of landing there with the next roll or, counting for less, the one after.
_VISITS = CHANCE_OF_ROLLING + 0.7 * np.convolve(CHANCE_OF_ROLLING, CHANCE_OF_ROLLING)[:SPACES]


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """The heuristic's action for the decider. It reads no secret but the decider's own."""
    if state.phase == Phase.AIM:
        return AIM + _best_aim(state, setup)
    if state.phase == Phase.GUESS:
        return GUESS + _commonest_letter(state, table)
    if state.phase == Phase.CHALLENGE:
        return CHALLENGE + best_challenge(state, setup, state.defender)[0]
    if state.phase == Phase.CLAIM:
        return CLAIM + _best_claim(state, setup)
    if state.phase == Phase.PICK_WORD:
        return PICK_WORD + int(_hardness(setup, state.dealt[1]) > _hardness(setup, state.dealt[0]))
    if state.phase == Phase.ATTACK:
        return _best_attack(state, setup)
    return PICK_MONSTER + _best_monster(state, setup)


@rule
def _best_aim(state: State, setup: Setup) -> int:
    """The likeliest to win: exactly for the last dart, and before it by a normal curve, so it gambles when behind."""
    level, behind, needed = state.dart_level[state.decider], shortfall(state, setup), points_needed(state, setup)
    variance_after = outlook(state, setup)[1] - setup.best_variance[level] + 1
    best, best_promise = 0, -1e9
    for aim in range(AIMS):
        if state.thrown == 2 * DARTS_EACH - 1:
            promise = float(setup.aim_facts[level, needed, AIM_FACTS * aim + 1])
        else:
            promise = (setup.aim_mean[level, aim] - behind) / math.sqrt(variance_after + setup.aim_variance[level, aim])
        if promise > best_promise:
            best, best_promise = aim, promise
    return best


@rule
def _commonest_letter(state: State, table: Table) -> int:
    """Ties go at random, so that a defender cannot count on them."""
    best, most, tied = 0, 1, 0
    for letter in range(LETTERS):
        if state.letter_counts[letter] > most:
            most, tied = int(state.letter_counts[letter]), 0
        if state.letter_counts[letter] == most:
            tied += 1
            best = letter if below(table, tied) == 0 else best
    return best


@rule
def _hardness(setup: Setup, word: int) -> float:
    commonness, misses = setup.word_facts[word, 1], setup.word_facts[word, 2]
    return float(misses - 0.1 * commonness)


@rule
def _best_claim(state: State, setup: Setup) -> int:
    seat, opponents = state.turn_player, setup.num_players - 1
    monopoly = _MONOPOLY * count_bits(state.pile) / setup.num_players
    cards = cards_for_a_property(state, seat)
    building = monopoly if cards == 1 else _SPARE_MONOPOLY * monopoly
    best, best_worth = 0, -1e9
    for offset in range(1, setup.num_players):
        owner = seat_after(setup, seat, offset)
        odds, deeds = best_challenge(state, setup, owner)[1], state.owned[owner]
        breaking = _BREAKING * monopoly / opponents / max(count_monopolies(deeds), 1) ** 2
        while deeds:
            deed = lowest_bit(deeds)
            worth = cards + building * _nearness(state.owned[seat] | 1 << deed, deed)
            worth += breaking * _nearness(state.owned[owner], deed)
            # Landing on one's own property earns nothing, and landing on another's is a chance to challenge.
            worth -= cards * odds * _VISITS[spaces_ahead(state.space[seat], deed)]
            worth -= _THEIR_CHANCES / opponents * _VISITS[spaces_ahead(state.space[owner], deed)]
            if odds * worth > best_worth:
                best, best_worth = deed, odds * worth
            deeds = without_lowest_bit(deeds)
    return best


@rule
def _nearness(owned: int, deed: int) -> float:
    """1 if these properties make a monopoly of this one's set, and less for each that is missing."""
    return float(_NEARNESS[count_bits(SET_MEMBERS[SET_OF[deed]] & ~owned)])


@rule
def _best_attack(state: State, setup: Setup) -> int:
    """The likeliest kill, unless a double 1 would cost more than any attack would gain."""
    seat, targets = state.turn_player, targets_in_reach(state, setup)
    at_risk = _PROPERTY * count_bits(state.owned[seat]) if clicks_left(state, setup, seat) == 1 else 0.0
    best, best_worth = PASS, CHANCE_OF_A_DOUBLE * at_risk
    while targets:
        target = seat_after(setup, seat, lowest_bit(targets) + 1)
        needed, damage = strike_at(state, setup, target)
        _, kill, share = strike_odds(needed, damage, clicks_left(state, setup, target))
        worth = kill * (KILL_CARDS + _PROPERTY * count_bits(state.owned[target])) + _WEARING_DOWN * share
        if worth > best_worth:
            best, best_worth = ATTACK + lowest_bit(targets), worth
        targets = without_lowest_bit(targets)
    return best


@rule
def _kills(setup: Setup, monster: int, victim: int) -> float:
    """How often one monster would kill another in a game, by first clicks and a Poisson count of hits."""
    damage, clicks = setup.damage[monster, 0], setup.dial_length[victim]
    hit, _, _ = strike_odds(roll_needed(setup.attack[monster, 0], setup.defence[victim, 0]), damage, clicks)
    kills, chance, dealt, so_far = 0.0, math.exp(-_ATTACKS * hit), 0, 0
    for hits in range(1, _MOST_HITS + 1):
        chance, dealt = chance * _ATTACKS * hit / hits, dealt + damage
        if dealt >= clicks:
            dealt, so_far = 0, so_far + 1
        kills += chance * so_far
    return kills


@rule
def _best_monster(state: State, setup: Setup) -> int:
    """The best trade of blows with the monsters picked already, and with any monster for those still to pick."""
    best, best_edge, dying = 0, -1e9, _DYING / (setup.num_players - 1)
    for monster in range(setup.monster_count):
        edge = 0.0
        for rival in range(setup.monster_count):
            rivals = 0.0
            for offset in range(1, setup.num_players):
                picked = state.monster[seat_after(setup, state.decider, offset)]
                rivals += 1 / setup.monster_count if picked == UNPICKED else int(picked == rival)
            if rivals:
                edge += rivals * (_kills(setup, monster, rival) - dying * _kills(setup, rival, monster))
        if edge > best_edge:
            best, best_edge = monster, edge
    return best
