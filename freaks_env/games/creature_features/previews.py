"""What a choice in Creature Features would do, told before it is made, and an offer as one form."""

from freaks_env.core import PLAYING, Form, FormGroup, FormItem, only, player_name, seat_after
from freaks_env.games.creature_features import actions
from freaks_env.games.creature_features.actions import BID, CARD, DRAWN, NO_CASH, OFFER, RAISES, SEND, TERMS, money
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import fee_for, film_of, holder_of, printed_fee
from freaks_env.games.creature_features.state import (
    AWARD_FEE,
    BANK,
    FIRST_AWARD,
    FIRST_STAR,
    PRICE_PER_PIP,
    TRADABLE,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import card_name, cards_in, space_name

_PLAIN = {
    actions.PASS: "A pass is final.",
    actions.RETURN_STARS: "The rest go under the Agency pile.",
    actions.CONCEDE: "Bankruptcy: out of the game.",
    actions.GO_TO_TOMBSTONE: "With a complete film, draw a Tombstone card there.",
}


def preview_action(game: CreatureFeaturesGame, state: State, action: int) -> str:
    """The fees that a card would earn or lose, the cash that would be left, or the risk of a roll."""
    seat, cash = int(state.decider), int(state.cash[state.decider])
    if action >= SEND:
        return ""
    if action >= CARD:
        return worth(game, state, seat, action - CARD)
    if action >= DRAWN:
        price = "" if state.is_loan else f" Costs {money(2 * PRICE_PER_PIP)} to {money(12 * PRICE_PER_PIP)}."
        return worth(game, state, seat, int(state.drawn[action - DRAWN])) + price
    if action >= BID:
        return f"Leaves {money(cash - state.price - RAISES[action - BID])}."
    if action == actions.BUY:
        card = state.lot if state.phase == Phase.BUY_TITLE else state.drawn[state.picked]
        return f"{worth(game, state, seat, int(card))} Leaves {money(cash - state.price)}."
    if action == actions.DECLINE:
        return "The others may bid for it, from half its price." if state.phase == Phase.BUY_TITLE else ""
    if action == actions.ROLL:
        return _risk(game, state, seat)
    if action == actions.GO_TO_AGENCY:
        space = int(game.setup.nearest_agency[state.space[seat]])
        return f"Move to the {space_name(game, space)} (space {space}); with a film, draw stars there."
    if action == actions.ACCEPT:
        return _deal(game, state)
    return _PLAIN.get(action, "")


def fees_text(game: CreatureFeaturesGame, film: int) -> str:
    """A film's three fees."""
    bare, one, two = map(money, game.setup.fees[film])
    return f"Fee {bare}; {one} with a star; {two} with both."


def worth(game: CreatureFeaturesGame, state: State, seat: int, card: int) -> str:
    """What a card earns a seat that holds it, or would earn one that got it."""
    if card >= FIRST_AWARD:
        return f"Adds {money(AWARD_FEE)} to a complete film's fee."
    film, held = film_of(card), int(state.held[seat])
    if card < FIRST_STAR:
        return fees_text(game, film)
    if held >> film & 1:
        without, with_it = (printed_fee(game.setup, cards, film) for cards in (held & ~only(card), held | only(card)))
        return f"Fee {money(with_it)} with this star, {money(without)} without."
    owner = holder_of(state, game.setup, film)
    return "Nobody owns its film." if owner == BANK else f"Its film belongs to {player_name(owner)}."


def _risk(game: CreatureFeaturesGame, state: State, seat: int) -> str:
    setup, chance, most = game.setup, 0.0, 0
    for film in range(setup.film_count):
        owner, odds = holder_of(state, setup, film), float(setup.landing_odds[state.space[seat], film])
        if odds and owner not in (BANK, seat):
            chance, most = chance + odds, max(most, fee_for(state, setup, owner, film))
    return (
        f"{chance:.0%} to land on a rival's film; fees up to {money(most)}." if chance else "No rival's film in range."
    )


def _deal(game: CreatureFeaturesGame, state: State) -> str:
    changes = []
    for seat in (int(state.partner), int(state.proposer)):
        held, after = int(state.held[seat]), int(state.held[seat] ^ state.offered)
        fees = [sum(printed_fee(game.setup, cards, film) for film in range(FIRST_STAR)) for cards in (held, after)]
        changes.append(f"{player_name(seat)}'s fees in all: {money(fees[0])} now, {money(fees[1])} after.")
    return " ".join(changes)


def offer_forms(game: CreatureFeaturesGame, state: State) -> dict[int, Form]:
    """An offer to each rival: the cards of both sides, and the sums that the payer has."""
    if state.status != PLAYING or state.phase not in (Phase.TURN, Phase.DEBT) or not state.offers_left:
        return {}
    partners = {OFFER + step - 1: seat_after(game.setup, state.decider, step) for step in range(1, game.num_players)}
    return {action: _offer_form(game, state, seat) for action, seat in partners.items() if not state.is_out[seat]}


def _offer_form(game: CreatureFeaturesGame, state: State, partner: int) -> Form:
    seat = int(state.decider)

    def cards_of(giver: int) -> FormGroup:
        cards = cards_in(state.held[giver] & TRADABLE)
        items = (FormItem(CARD + card, card_name(game, card), worth(game, state, seat, card)) for card in cards)
        return FormGroup(f"{player_name(giver)} gives", tuple(items))

    sums = tuple(
        FormItem(
            SEND + index, f"{player_name(seat if cash > 0 else partner)} pays {money(abs(cash))}" if cash else "No cash"
        )
        for index, cash in enumerate(TERMS.tolist())
        if -state.cash[partner] <= cash <= state.cash[seat]
    )
    groups = (cards_of(seat), cards_of(partner))
    return Form(f"An offer to {player_name(partner)}", groups, FormGroup("Cash", sums), SEND + NO_CASH)


def continues_choice(before: State, after: State) -> bool:
    """An offer is being built, or a sale has been begun. A roll that leads straight to a forced sale is neither."""
    has_begun_sale = (
        (after.phase, after.interrupted) == (Phase.SELL, before.phase)
        and (after.turns, after.decider, after.price) == (before.turns, before.decider, before.price)
        and after.held[after.decider] == before.held[after.decider]
    )
    return bool(after.status == PLAYING and (has_begun_sale or after.phase == Phase.BUILD_OFFER))
