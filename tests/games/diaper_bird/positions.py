"""Diaper Bird positions from short text.

A card is a letter: R, G, B and P are tops, r, g, b and p bottoms, m a middle, V the bird and v the diaper.
A player's columns are words of those letters, as in "Rmr G . Bb", where a dot is an empty column.
"""

import numpy as np

from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.state import Phase
from tests.playing import started

CARD = {"R": 1, "G": 2, "B": 3, "P": 4, "V": 9, "m": 10, "r": 11, "g": 12, "b": 13, "p": 14, "v": 19}
_LETTER = {card: letter for letter, card in CARD.items()}


def position(*players, hand="", draws="", discards="", deck=None, turns=0, **options):
    """Seat 0 is to play the card in `hand`, or else to start its turn. The next cards drawn are `draws`.

    The deck holds all the other cards, unless `deck` lists it: then the rest are discards.
    """
    env = started("diaper_bird", num_players=len(players), **options)
    state = env.position
    env.batch.states[0] = np.zeros(1, state.dtype)[0]
    for seat, words in enumerate(players):
        for index, word in enumerate(words.split()):
            state.columns[seat, index] = sum(columns.alone(CARD[letter]) for letter in word.strip("."))
    rest = env.game.setup.copies - _counts("".join(players) + hand)
    state.deck = rest - _counts(discards) if deck is None else _counts(deck)
    state.discards, state.deck_size, state.turns = rest - state.deck, state.deck.sum(), turns
    state.phase, state.draws_due, state.hand[0] = (Phase.PLACE, 0, CARD[hand]) if hand else (Phase.SWAP, 1, 0)
    _stack_the_deck(env, draws)
    env.events.clear()
    env.play_on()
    env.batch.check_invariants()
    return env


def _counts(letters):
    return np.bincount([CARD[letter] for letter in letters if letter in CARD], minlength=20)


def _stack_the_deck(env, draws):
    """A draw takes the card at a random depth in a deck that is sorted by number."""
    deck, depths = env.position.deck.copy(), []
    for letter in draws:
        depths.append(int(deck[: CARD[letter]].sum()))
        deck[CARD[letter]] -= 1
    env.batch.script_dice(depths)


def tableau(env, seat):
    words = ["".join(_LETTER.get(card, "") for card in columns.cards(each)) for each in env.position.columns[seat]]
    return " ".join(word or "." for word in words).rstrip(" .")


def pile(counts):
    return "".join(letter * counts[card] for letter, card in CARD.items())


def this_turn(env, *kinds):
    """The events of seat 0's turn, of these kinds if any are given."""
    ends = [index for index, event in enumerate(env.events) if event.kind == "turn"]
    return [event for event in env.events[: ends[0] if ends else None] if event.kind in kinds or not kinds]


def drawn(env):
    return "".join(_LETTER[event["card"]] for event in this_turn(env, "draw"))
