"""The odds of the first player and of every draw."""

from itertools import permutations

import numpy as np
import pytest

import freaks_env
from freaks_env.games.diaper_bird.actions import DRAW
from tests.games.diaper_bird.positions import CARD, position
from tests.games.odds import assert_even, assert_odds

GAMES = 4096


def drawn_in_copies(env, action):
    """The cards that the next step draws, in many samples of this position."""
    batch = freaks_env.make_batch(env.game, GAMES, seed=0, auto_reset=False, record_events=True)
    batch.copy_games(env.batch, [0] * GAMES, range(GAMES), seen_by=0, seed=1)
    batch.step(np.full(GAMES, action))
    return [tuple(event["card"] for event in events if event.kind == "draw") for events in batch.events]


def test_the_first_player_and_the_first_card():
    batch = freaks_env.make_batch("diaper_bird", GAMES, seed=0, num_players=6, max_turns=1)
    batch.reset()
    copies = batch.game.setup.copies
    first_cards = (copies - batch.states["deck"]).argmax(axis=1)
    odds = {(seat, card): count for seat in range(6) for card, count in enumerate(copies)}
    assert_odds(np.stack([batch.states["turn_player"], first_cards], axis=1), odds)


@pytest.mark.parametrize("deck", ["RRGBBBV", ""], ids=["from the deck", "from the discards"])
def test_draws_come_as_from_a_shuffled_pile(deck):
    """No top fits, so two are drawn with no decision between them."""
    env = position("Vr Rm Gm Bg Pg", "m", deck=deck, max_turns=1)
    env.position.draws_due = 2
    if not deck:
        env.position.discards = np.bincount([CARD[letter] for letter in "RRGBBBV"], minlength=20)
    assert_even(drawn_in_copies(env, DRAW), permutations([CARD[letter] for letter in "RRGBBBV"], 2))
