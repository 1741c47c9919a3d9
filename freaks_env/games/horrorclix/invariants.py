"""What must hold of every position."""

from freaks_env.core import PLAYING, count_bits, rule
from freaks_env.games.horrorclix.board import EFFECT_AT, GO_TO_JAIL, JAIL, PROPERTIES, SPACES
from freaks_env.games.horrorclix.challenges import is_in_a_challenge
from freaks_env.games.horrorclix.combat import clicks_left
from freaks_env.games.horrorclix.hangman import is_possible
from freaks_env.games.horrorclix.moves import move_at
from freaks_env.games.horrorclix.state import (
    ALL_CARDS,
    BLANK,
    CARDS,
    CENTRE,
    DARTS_EACH,
    FATAL_MISS,
    MAGIC_PILE,
    MAX_MOVES,
    UNPICKED,
    UNSEEN,
    Phase,
    Setup,
    State,
)


@rule
def check_invariants(state: State, setup: Setup) -> None:
    """Asserts that each card and property is in one place, and that a challenge under way is consistent."""
    cards, owned, magic_pile = state.pile, 0, 0
    for seat in range(setup.num_players):
        assert cards & state.hand[seat] == 0, "a card is in two places"
        assert owned & state.owned[seat] == 0, "a property has two owners"
        cards, owned = cards | state.hand[seat], owned | state.owned[seat]
        _check_player(state, setup, seat)
    assert cards == ALL_CARDS, "a card is lost"
    assert owned >> PROPERTIES == 0, "someone owns what is not a property"
    for place in range(MAGIC_PILE):
        magic_pile |= 1 << int(state.magic_pile[place])
    assert count_bits(magic_pile & ALL_CARDS) == MAGIC_PILE, "the magic pile is not twelve different cards"
    _check_moves(state, setup)
    if state.status != PLAYING:
        return
    assert state.pile, "the game goes on with an empty pile"
    if is_in_a_challenge(state):
        assert state.defender != state.turn_player, "a player challenges themself"
        assert state.owned[state.defender] >> state.disputed & 1, "the defender does not own the property"
    if state.phase == Phase.AIM:
        assert 0 <= state.thrown < 2 * DARTS_EACH, "too many darts"
    if state.phase == Phase.GUESS:
        _check_hangman(state, setup)


@rule
def _check_player(state: State, setup: Setup, seat: int) -> None:
    assert state.known_in_pile[seat] & ~state.pile == 0, "a player is sure of a card that has left the pile"
    assert 0 <= state.space[seat] < SPACES, "a monster is off the board"
    assert EFFECT_AT[state.space[seat]] != GO_TO_JAIL, "a monster stayed on Go To Jail"
    assert not state.jailed[seat] or state.space[seat] == JAIL, "a jailed monster is not in jail"
    assert 0 <= state.dart_level[seat] < setup.dart_levels, "no such dart skill"
    assert 0 <= state.film_level[seat] < setup.film_levels, "no such film knowledge"
    belief = 0.0
    for level in range(setup.film_levels):
        belief += state.film_belief[seat, level]
    assert abs(belief - 1) < 1e-9, "the chances of a player's film levels do not add up"
    if state.monster[seat] == UNPICKED:
        assert state.phase == Phase.PICK_MONSTER, "a player has no monster"
    else:
        assert clicks_left(state, setup, seat) > 0, "a dead monster stayed"


@rule
def _check_moves(state: State, setup: Setup) -> None:
    """Undoes the noted moves one by one, as far as their cards are known."""
    assert 0 <= state.moves_noted <= MAX_MOVES, "more moves are noted than there is room for"
    for place in range(CENTRE, setup.num_players):
        cards = state.pile if place == CENTRE else state.hand[place]
        count, is_known = count_bits(cards), place != CENTRE
        for move in range(state.moves_noted - 1, -1, -1):
            giver, taker, card, among = move_at(state, move)
            assert min(giver, taker) == CENTRE < max(giver, taker) < setup.num_players, "a card moved from nowhere"
            assert UNSEEN <= card < CARDS, "no such card has moved"
            if giver == place or taker == place:
                count, is_known = count + (1 if giver == place else -1), is_known and card != UNSEEN
                assert taker == place or count == among > 0, "the noted moves do not add up"
                if is_known:
                    assert bool(cards >> card & 1) == (taker == place), "the noted moves do not lead to this hand"
                    cards ^= 1 << card


@rule
def _check_hangman(state: State, setup: Setup) -> None:
    assert count_bits(state.missed) < FATAL_MISS, "the stickman is dead and guessing goes on"
    assert is_possible(state, setup, state.word), "the word is not among those still possible"
    assert setup.length_of[state.word] == state.word_length, "the blanks do not fit the word"
    for place in range(state.word_length):
        letter = int(setup.spelling[state.word, place])
        assert state.pattern[place] == (letter if state.guessed >> letter & 1 else BLANK), "the pattern is wrong"
        assert not state.missed >> letter & 1, "a letter of the word counts as a miss"
