"""Creature Features: the positions from which the appraiser learns, one at the start of each turn.

Self-play reaches only the deals that the appraiser likes. So now and then another is forced: a random one, or the best
that a proposer finds by searching for the appraiser's errors. The games that follow show what it was really worth.
"""

from freaks_agents.games.creature_features.appraiser import Desk, weigh_choices
from freaks_agents.games.creature_features.books import appraise, open_books
from freaks_agents.games.creature_features.deals import gain_of, open_talks, try_deal
from freaks_agents.games.creature_features.heuristic import most_to_pay
from freaks_agents.networks.appraiser import Appraisal, Positions
from freaks_env.core import (
    PLAYING,
    Kernel,
    Longs,
    Records,
    Table,
    any_of,
    below,
    count_bits,
    inline_rule,
    nth_bit,
    only,
    rule,
    uniform,
)
from freaks_env.games.creature_features.actions import TERMS
from freaks_env.games.creature_features.holdings import film_of, seats_in_play, stars_for
from freaks_env.games.creature_features.state import TRADABLE, Phase, Setup, State
from freaks_env.games.creature_features.trade import accept_offer, possible_terms

_FORCED = 0.02  # of the turns
_MOST_DRAFTS = 12  # a proposer drafts from 1 to this many deals, and the first alone is a random one


@rule
def draft_at_random(dice: Table, own: int, theirs: int) -> int:
    """A few of two hands' cards, each alone or with its holder's other cards of that film."""
    cards, either = 0, (own | theirs) & TRADABLE
    for _ in range(1 + below(dice, 1 + below(dice, 5)) if either else 0):
        card = any_of(dice, either)
        title, hand = only(film_of(card)), own if own >> card & 1 else theirs
        cards |= hand & (title | stars_for(title)) if below(dice, 2) else only(card)
    return cards


@inline_rule
def _search_for_errors(desk: Desk, state: State, setup: Setup, dice: Table) -> tuple[int, int]:
    """Of some drafts, each at the least price that the partner's appraisal would bear, the best on paper."""
    best, best_cash, most = 0, 0, -1e18
    for _ in range(1 + below(dice, 1 + below(dice, _MOST_DRAFTS))):
        cards = draft_at_random(dice, state.held[desk.proposer], state.held[desk.partner])
        terms = possible_terms(state, setup, desk.proposer, desk.partner, cards, False) if cards else 0
        low, high = 0, count_bits(terms) - 1
        while low < high:
            middle = (low + high) // 2
            try_deal(desk, state, setup, cards, TERMS[nth_bit(terms, middle)])
            low, high = (low, middle) if gain_of(desk, desk.partner) > 0 else (middle + 1, high)
        if terms:
            cash = TERMS[nth_bit(terms, low)]
            gain = most_to_pay(state, setup, desk.proposer, desk.partner, cards) - cash
            if gain > most:
                best, best_cash, most = cards, cash, gain
    return best, best_cash


@rule
def _force_deal(desk: Desk, state: State, setup: Setup, dice: Table) -> None:
    """The deal takes the place of no step, and leaves the same choices to the player whose turn it is."""
    seat = state.turn_player
    open_talks(desk, state, setup, seat)
    desk.partner = any_of(dice, seats_in_play(state, setup) & ~only(seat))
    cards, cash = _search_for_errors(desk, state, setup, dice)
    try_deal(desk, state, setup, cards, cash)
    if not 0 < setup.wealth_target <= max(desk.wealth[seat], desk.wealth[desk.partner]):
        state.proposer, state.partner, state.interrupted = seat, desk.partner, Phase.TURN
        state.offered, state.offered_cash = cards, cash
        accept_offer(state, setup, dice)


@Kernel
def _note_positions(
    desks: Records, states: Records, setups: Records, dice: Records, last_noted: Longs, positions: Positions, count: int
) -> int:
    desk, setup, viewer = desks[0], setups[0], 0  # one viewer for the whole game, so that knowledge has time to pay
    for row in range(len(states)):
        state = states[row]
        if state.status == PLAYING and (state.phase != Phase.TURN or state.turns == last_noted[row]):
            continue
        positions.games[count], last_noted[row] = row, state.turns if state.status == PLAYING else -1
        if state.status == PLAYING:
            open_books(desk, state, setup, viewer)
            appraise(desk, state, setup)
        for seat in range(setup.num_players):
            positions.reached[count, seat] = desk.shares[seat] if state.status == PLAYING else state.shares[seat]
        if state.status == PLAYING and uniform(dice[0]) < _FORCED:
            _force_deal(desk, state, setup, dice[0])
            open_books(desk, state, setup, viewer)
            appraise(desk, state, setup)
        for seat in range(setup.num_players):
            positions.judged[count, seat] = desk.shares[seat]
            positions.is_in[count, seat] = state.status == PLAYING and not state.is_out[seat]
        for at in range(positions.features.shape[1]):
            positions.features[count, at] = desk.features[at]
        count += 1
    return count


# The appraiser never sells unless it must, but a turn that offered no choice would start unnoted.
APPRAISAL = Appraisal(Desk, weigh_choices, _note_positions, {"free_selling": True})
