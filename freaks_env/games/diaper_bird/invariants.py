"""What must hold of every position."""

from freaks_env.core import PLAYING, rule
from freaks_env.games.diaper_bird.columns import CREEP
from freaks_env.games.diaper_bird.rules import column_at, is_a_win, loose_cards, tally
from freaks_env.games.diaper_bird.state import CARD_LIMIT, COLUMNS, NO_CARD, PART_COUNT, Phase, Setup, State


@rule
def check_invariants(state: State, setup: Setup) -> None:
    """Asserts that no card is made or lost, and that the phase fits the hand and the Creeps."""
    _check_cards(state, setup)
    _check_creeps(state, setup)
    assert state.decider == state.turn_player, "a player is asked out of turn"
    assert state.draws_due >= 0, "more cards were drawn than were due"
    assert state.extras_left >= 0, "more extra cards were drawn than were earned"
    assert state.hand[0] or not state.hand[1], "the hand has a gap"
    if state.status != PLAYING:
        return
    for seat in range(setup.num_players):
        big_weirdos, shmeirdos, _ = tally(state, setup, seat)
        assert not is_a_win(big_weirdos, shmeirdos), "play goes on after a win"
    if state.phase == Phase.STEAL:
        assert state.victim != state.decider, "a Creep robs its owner"
        assert loose_cards(state, setup, state.victim), "a Creep robs a player with nothing to take"
    else:
        assert (state.hand[0] != NO_CARD) == (state.phase == Phase.PLACE), "a card is kept in hand"


@rule
def _check_cards(state: State, setup: Setup) -> None:
    in_deck = 0
    for card in range(1, CARD_LIMIT):
        assert min(state.deck[card], state.discards[card]) >= 0, "a pile holds fewer than no cards"
        in_deck += int(state.deck[card])
        found = int(state.deck[card] + state.discards[card]) + int(state.hand[0] == card) + int(state.hand[1] == card)
        for seat in range(setup.num_players):
            for index in range(COLUMNS):
                for part in range(PART_COUNT):
                    found += int(setup.cards[column_at(state, seat, index), part] == card)
        assert found == setup.copies[card], "a card was made or lost"
    assert in_deck == state.deck_size, "the deck's size is not its count of cards"


@rule
def _check_creeps(state: State, setup: Setup) -> None:
    queued = 0
    for place in range(state.creep_count):
        assert not queued >> int(state.creeps[place]) & 1, "a Creep is in line twice"
        queued |= 1 << int(state.creeps[place])
    for seat in range(setup.num_players):
        for index in range(COLUMNS):
            is_queued = seat == state.turn_player and queued >> index & 1 == 1
            assert (column_at(state, seat, index) & CREEP != 0) == is_queued, "the Creeps are not those in line"
    assert state.creep_count or not state.creep_has_acted, "a Creep that is gone still acts"
    if state.phase == Phase.SWAP or state.phase == Phase.EXTRA:
        assert state.creep_count == 0, "a Creep was left waiting"
