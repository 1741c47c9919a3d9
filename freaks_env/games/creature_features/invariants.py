"""What must hold of every position."""

from freaks_env.core import PLAYING, count_bits, inline_rule, only, rule
from freaks_env.games.creature_features.hidden import allows_rolls
from freaks_env.games.creature_features.holdings import byte_at, completed, holder_of, means, wealth
from freaks_env.games.creature_features.state import (
    BANK,
    FIRST_AWARD,
    MAJOR_AWARD,
    MAX_AWARDS,
    NONE,
    TITLES,
    Setup,
    State,
)


@rule
def check_invariants(state: State, setup: Setup) -> None:
    """Asserts that money and cards are conserved, and that draws, offers, bids and awards keep to the rules."""
    total = state.bank
    for seat in range(setup.num_players):
        total += state.cash[seat]
        assert state.cash[seat] >= 0, "a player is overdrawn"
        assert 0 <= state.space[seat] < setup.space_count, "a token is off the board"
        assert not state.is_out[seat] or means(state, setup, seat) == 0, "a bankrupt still has something"
        if state.status == PLAYING and setup.wealth_target:
            assert wealth(state, setup, seat) < setup.wealth_target, "the wealth target was met unnoticed"
    assert total == 0, "money moved without a payment"
    _check_cards(state, setup)
    _check_awards(state, setup)
    assert allows_rolls(state, count_bits(state.priced)), "a star was priced against the Agency's rules"
    assert state.offered & ~(state.held[state.proposer] | state.held[state.partner]) == 0, "a stray card is offered"
    if state.bidders and state.leader != NONE:
        assert state.price <= state.cash[state.leader], "a bid exceeds the bidder's cash"


@rule
def _with(found: int, cards: int) -> int:
    assert found & cards == 0, "a card is in two places"
    return found | cards


@inline_rule
def _check_cards(state: State, setup: Setup) -> None:
    found = _with(state.lots, only(state.lot) if state.bidders else 0)
    for seat in range(setup.num_players):
        found = _with(found, state.held[seat])
    for index in range(state.star_count):
        found = _with(found, only(byte_at(state.stars, index)))
    for place in range(state.drawn_count):
        found = _with(found, 0 if state.signed >> place & 1 else only(byte_at(state.drawn, place)))
    for pile in range(2):
        entries = 0
        for index in range(state.pile_count[pile]):
            entry = byte_at(state.piles[pile], index)
            entries = _with(entries, only(entry))
            found = _with(found, only(setup.amount[pile, entry]) if setup.effect[pile, entry] == MAJOR_AWARD else 0)
        for entry in range(setup.pile_sizes[pile]):
            assert entries >> entry & 1 or setup.effect[pile, entry] == MAJOR_AWARD, "an event card is lost"
    assert found | setup.all_cards & TITLES == setup.all_cards, "a star or an award is lost"


@inline_rule
def _check_awards(state: State, setup: Setup) -> None:
    for award in range(MAX_AWARDS):
        holder, film = holder_of(state, setup, FIRST_AWARD + award), byte_at(state.award_film, award)
        complete = 0 if holder == BANK else completed(state.held[holder])
        assert complete == 0 if film == NONE else complete >> film & 1, "an award is not on a complete production"
