"""The rules of HorrorClix Physical Challenge: getting started, and the course of a turn."""

import math

from freaks_env.core import (
    PLAYING,
    TRUNCATED,
    Legal,
    Table,
    allow,
    allow_each,
    allow_if,
    announce,
    below,
    count_bits,
    inline_rule,
    lowest_bit,
    rule,
    seat_after,
    whisper,
)
from freaks_env.games.horrorclix.actions import AIM, ATTACK, CHALLENGE, CLAIM, GUESS, PASS, PICK_MONSTER, PICK_WORD
from freaks_env.games.horrorclix.board import (
    EFFECT_AT,
    FREE_PARKING,
    GO_TO_JAIL,
    JAIL,
    OPEN_CHALLENGE,
    PROPERTY,
    PROPERTY_AT,
    SPACES,
    TAX,
    count_monopolies,
)
from freaks_env.games.horrorclix.cards import deal_magic_pile, draw_cards, pay_tax, share_by_cards
from freaks_env.games.horrorclix.challenges import play_own_challenge, play_titles, redraw_film_level
from freaks_env.games.horrorclix.combat import attack, roll_two, targets_in_reach
from freaks_env.games.horrorclix.darts import outlook, start_darts, throw_dart
from freaks_env.games.horrorclix.hangman import guess_letter, pick_word, redraw_words, start_hangman
from freaks_env.games.horrorclix.hidden import redraw_cards
from freaks_env.games.horrorclix.state import (
    AIMS,
    ALL_CARDS,
    AT_RANDOM,
    BANK,
    DARTS,
    FATAL_MISS,
    HANGMAN,
    LETTERS,
    TITLES,
    UNPICKED,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)

FREE_PARKING_CARDS = 3
_MONOPOLY_EDGE = 0.4  # how much more of the pile a monopolist draws, roughly


# Getting started


@rule
def begin(state: State, setup: Setup, table: Table) -> None:
    """Rolls for the first turn, deals the skills, and sets the magic pile aside."""
    state.pile = ALL_CARDS
    state.turn_player = state.decider = _roll_off(setup, table)
    announce(table, Happening.GO_FIRST, state.turn_player)
    for seat in range(setup.num_players):
        darts, films = int(setup.fixed_dart_level[seat]), int(setup.fixed_film_level[seat])
        darts = below(table, setup.dart_levels, Luck.DART_SKILL, seat) if darts == AT_RANDOM else darts
        films = below(table, setup.film_levels, Luck.FILM_KNOWLEDGE, seat) if films == AT_RANDOM else films
        state.dart_level[seat], state.film_level[seat], state.monster[seat] = darts, films, UNPICKED
        for level in range(setup.film_levels):
            state.film_belief[seat, level] = 1 / setup.film_levels
        announce(table, Happening.DART_SKILL, seat, darts)
        whisper(table, Happening.FILM_KNOWLEDGE, seat, films)
    deal_magic_pile(state, table)
    state.phase = Phase.PICK_MONSTER


@inline_rule
def _roll_off(setup: Setup, table: Table) -> int:
    """The highest roll goes first. Those who tie for it roll again."""
    leaders = (1 << setup.num_players) - 1
    while count_bits(leaders) > 1:
        rollers, highest = leaders, 0
        for seat in range(setup.num_players):
            if rollers >> seat & 1:
                first, second = roll_two(table, seat)
                announce(table, Happening.ROLL_OFF, seat, first, second)
                if first + second > highest:
                    leaders, highest = 0, first + second
                leaders |= int(first + second == highest) << seat
    return lowest_bit(leaders)


@inline_rule
def _pick_monster(state: State, setup: Setup, table: Table, monster: int) -> None:
    state.monster[state.decider] = monster
    announce(table, Happening.PICK_MONSTER, state.decider, monster)
    state.decider = seat_after(setup, state.decider, 1)
    if state.decider == state.turn_player:
        state.phase = Phase.ROLL


# A turn


@inline_rule
def _roll_and_move(state: State, setup: Setup, table: Table) -> None:
    seat = state.turn_player
    if state.jailed[seat]:
        state.jailed[seat] = 0
        announce(table, Happening.SKIP_TURN, seat)
        _end_turn(state, setup)
        return
    first, second = roll_two(table, seat)
    space = (int(state.space[seat]) + first + second) % SPACES
    state.dice[0], state.dice[1], state.space[seat] = first, second, space
    announce(table, Happening.MOVE, seat, first, second, space)
    effect, state.phase = EFFECT_AT[space], Phase.ATTACK
    if effect == PROPERTY:
        _dispute(state, setup, PROPERTY_AT[space])
        if state.defender != seat:
            state.phase = Phase.TAKE if state.defender == BANK else Phase.CHALLENGE
    elif effect == OPEN_CHALLENGE:
        state.phase = Phase.CLAIM
    elif effect == FREE_PARKING:
        draw_cards(state, setup, table, FREE_PARKING_CARDS)
    elif effect == TAX:
        pay_tax(state, table)
    elif effect == GO_TO_JAIL:
        state.space[seat], state.jailed[seat] = JAIL, 1
        announce(table, Happening.JAIL, seat)
        _end_turn(state, setup)


@inline_rule
def owner_of(state: State, setup: Setup, deed: int) -> int:
    """The seat that owns a property, or `BANK`."""
    owner = BANK
    for seat in range(setup.num_players):
        owner = seat if state.owned[seat] >> deed & 1 else owner
    return owner


@inline_rule
def _dispute(state: State, setup: Setup, deed: int) -> None:
    state.disputed, state.defender = deed, owner_of(state, setup, deed)


@inline_rule
def _opponents_properties(state: State, setup: Setup) -> int:
    properties = 0
    for seat in range(setup.num_players):
        properties |= state.owned[seat]
    return int(properties & ~state.owned[state.turn_player])


@inline_rule
def _challenge(state: State, setup: Setup, table: Table, challenge: int) -> None:
    announce(table, Happening.CHALLENGE, state.turn_player, state.disputed, state.defender, challenge)
    if challenge == DARTS:
        start_darts(state)
    elif challenge == TITLES:
        play_titles(state, setup, table)
    elif challenge == HANGMAN:
        start_hangman(state, setup, table)
    else:
        play_own_challenge(state, setup, table, challenge)


@inline_rule
def cards_for_a_property(state: State, seat: int) -> int:
    """One, and one more for a monopoly held already, however many."""
    return 2 if count_monopolies(state.owned[seat]) else 1


@inline_rule
def _take_property(state: State, setup: Setup, table: Table) -> None:
    cards = cards_for_a_property(state, state.turn_player)
    if state.defender != BANK:
        state.owned[state.defender] &= ~(1 << state.disputed)
    state.owned[state.turn_player] |= 1 << state.disputed
    announce(table, Happening.TAKE, state.turn_player, state.disputed, state.defender)
    state.phase = Phase.ATTACK
    draw_cards(state, setup, table, cards)


@rule
def _end_turn(state: State, setup: Setup) -> None:
    state.turns += 1
    if state.turns >= setup.max_turns:
        share_by_cards(state, setup, TRUNCATED)
    else:
        state.turn_player = state.decider = seat_after(setup, state.turn_player, 1)
        state.phase = Phase.ROLL


# The contract with the core


@rule
def list_actions(state: State, setup: Setup, legal: Legal) -> None:
    """Allows nothing in the phases `ROLL` and `TAKE`, which hold no choice."""
    if state.phase == Phase.AIM:
        allow_each(legal, AIM, (1 << AIMS) - 1)
    elif state.phase == Phase.GUESS:
        allow_each(legal, GUESS, ((1 << LETTERS) - 1) & ~state.guessed)
    elif state.phase == Phase.ATTACK:
        allow(legal, PASS)
        allow_each(legal, ATTACK, targets_in_reach(state, setup))
    elif state.phase == Phase.CHALLENGE:
        allow_if(legal, PASS, EFFECT_AT[state.space[state.turn_player]] == PROPERTY)  # a claim is binding
        allow_each(legal, CHALLENGE, setup.challenges)
    elif state.phase == Phase.CLAIM:
        allow(legal, PASS)
        allow_each(legal, CLAIM, _opponents_properties(state, setup))
    elif state.phase == Phase.PICK_WORD:
        allow_each(legal, PICK_WORD, 0b11)
    elif state.phase == Phase.PICK_MONSTER:
        allow_each(legal, PICK_MONSTER, (1 << setup.monster_count) - 1)


@rule
def apply(state: State, setup: Setup, table: Table, action: int) -> None:
    """Plays one action, or one step that needs none."""
    if state.phase == Phase.AIM:
        throw_dart(state, setup, table, action - AIM)
    elif state.phase == Phase.GUESS:
        guess_letter(state, setup, table, action - GUESS)
    elif state.phase == Phase.ROLL:
        _roll_and_move(state, setup, table)
    elif state.phase == Phase.TAKE:
        _take_property(state, setup, table)
    elif state.phase == Phase.ATTACK:
        if action != PASS:
            attack(state, setup, table, seat_after(setup, state.turn_player, 1 + action - ATTACK))
        if state.status == PLAYING:
            _end_turn(state, setup)
    elif action == PASS:
        state.phase = Phase.ATTACK
    elif state.phase == Phase.CLAIM:
        _dispute(state, setup, action - CLAIM)
        state.phase = Phase.CHALLENGE
    elif state.phase == Phase.CHALLENGE:
        _challenge(state, setup, table, action - CHALLENGE)
    elif state.phase == Phase.PICK_WORD:
        pick_word(state, setup, table, action - PICK_WORD)
    else:
        _pick_monster(state, setup, table, action - PICK_MONSTER)


@rule
def redraw_secrets(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Draws afresh the cards, film knowledge and hangman words that this seat cannot know."""
    redraw_cards(state, setup, table, seat)
    for other in range(setup.num_players):
        if other != seat:
            redraw_film_level(state, setup, table, other)
    if seat != state.defender:
        redraw_words(state, setup, table)


@rule
def standing(state: State, setup: Setup, seat: int) -> float:
    """Cards held, a share of those to come, and the likely gain from a challenge under way."""
    pile = count_bits(state.pile)
    edge = 1 + _MONOPOLY_EDGE * (cards_for_a_property(state, seat) - 1)
    at_stake = min(cards_for_a_property(state, state.turn_player), pile) * _chance_so_far(state, setup)
    to_come = (pile - at_stake) * edge / setup.num_players
    return count_bits(state.hand[seat]) + to_come + (at_stake if seat == state.turn_player else 0.0)


@inline_rule
def _chance_so_far(state: State, setup: Setup) -> float:
    """Roughly, that the attacker wins the darts or hangman being played."""
    if state.phase == Phase.AIM:
        lead, variance = outlook(state, setup)
        return 0.5 + 0.5 * math.erf(lead / math.sqrt(2 * variance + 1))
    if state.phase == Phase.PICK_WORD:
        return float(setup.odds[HANGMAN, 0, 0])
    if state.phase == Phase.GUESS:
        lives = FATAL_MISS - count_bits(state.missed)
        return lives / (lives + math.log(state.words_left))
    return 0.0
