"""What a choice in Creature Features would do, told before it is made, and an offer as one form."""

import copy
from functools import lru_cache
from typing import Any

import numpy as np

from freaks_env.core import PLAYING, Form, FormGroup, FormItem, Table, new_records, only, player_name, seat_after
from freaks_env.games.creature_features import actions
from freaks_env.games.creature_features.actions import BID, CARD, DRAWN, NO_CASH, OFFER, RAISES, SEND, TERMS, money
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import bank_value, fee_for, film_of, holder_of, place_awards
from freaks_env.games.creature_features.state import (
    AWARD_FEE,
    BANK,
    FIRST_AWARD,
    FIRST_STAR,
    NONE,
    PRICE_PER_PIP,
    TITLES,
    TRADABLE,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import card_name, cards_in, short_money, space_name
from freaks_env.showing import unpacked
from freaks_env.trying import after, try_actions

_PLAIN = {
    actions.PASS: "A pass is final.",
    actions.RETURN_STARS: "The rest go under the Agency pile.",
    actions.CONCEDE: "Bankruptcy: out of the game.",
}
_BEFORE_THE_DEBT = ", before the debt is paid"  # which it is as soon as cash covers it, so the board will show less
_UNRECORDED: Table = new_records(Table, 1)[0]


def preview_action(game: CreatureFeaturesGame, state: State, action: int) -> str:
    """The fees that a card would earn or lose, the cash that would be left, or the risk of a roll."""
    if action >= OFFER:
        return ""
    record: Any = state
    game, state = unpacked(game, state)
    seat = int(state.decider)
    if action >= SEND:
        return f"{_deal(game, state, int(TERMS[action - SEND]))} {_consequences(game, record.tobytes(), record.dtype)}"
    if action == actions.ACCEPT:
        return f"{_deal(game, state, int(state.offered_cash))} {_fee_changes(game, record, seat)}"
    if action >= CARD and state.phase == Phase.BUILD_OFFER:
        return worth(game, state, seat, action - CARD)
    if DRAWN <= action < CARD and not state.is_loan:
        price = f"Costs {money(2 * PRICE_PER_PIP)} to {money(12 * PRICE_PER_PIP)}."
        return f"{worth(game, state, seat, int(state.drawn[action - DRAWN]))} {price}"
    if action >= DRAWN or action == actions.BUY:
        dealt = after(game, record, action)
        (card,) = cards_in(dealt.held[seat] ^ state.held[seat])
        left = money(dealt.cash[seat]) + _BEFORE_THE_DEBT * bool(dealt.phase == Phase.DEBT)
        return f"{worth(game, state, seat, card)} Leaves {left}.{_unasked(game, record, action, 'Then')}"
    if action >= BID:
        return f"If it wins, leaves {money(state.cash[seat] - state.price - RAISES[action - BID])}."
    if action == actions.DECLINE:
        return "The others may bid for it, from half its price." if state.phase == Phase.BUY_TITLE else ""
    if action == actions.ROLL:
        return _risk(game, state, seat)
    if action in (actions.GO_TO_AGENCY, actions.GO_TO_TOMBSTONE):
        return _trip(game, after(game, record, action), seat)
    return _PLAIN.get(action, "")


def _unasked(game: CreatureFeaturesGame, state: State, action: int, when: str) -> str:
    """What a debtor would be left with no choice but to do, which the game then does for them."""
    if int(state.interrupted) != Phase.DEBT:
        return ""
    ((left, forced),) = try_actions(game, state, [action])
    cards = cards_in(left.held[left.decider])
    if forced == actions.CONCEDE:
        return f" {when}, nothing can save {player_name(left.decider)} from bankruptcy."
    return (
        f" {when}, {card_name(game, cards[0])} goes to the Bank." if (forced, len(cards)) == (actions.SELL, 1) else ""
    )


def fees_text(game: CreatureFeaturesGame, film: int) -> str:
    """A film's three fees."""
    bare, one, two = map(money, game.setup.fees[film])
    return f"Fee {bare}; {one} with a star; {two} with both."


def worth(game: CreatureFeaturesGame, state: State, seat: int, card: int) -> str:
    """What a card earns a seat that holds it, or would earn one that got it."""
    if card >= FIRST_AWARD:
        return f"Adds {money(AWARD_FEE)} to a complete film's fee."
    film = film_of(card)
    if card < FIRST_STAR:
        fee = _fee_if(game, state, seat, card, True)
        earned = "" if fee == game.setup.fees[film, 0] else f" With the cards of {player_name(seat)}: {money(fee)}."
        return fees_text(game, film) + earned
    if state.held[seat] >> film & 1:
        with_it, without = (_fee_if(game, state, seat, card, is_held) for is_held in (True, False))
        return f"Fee {money(with_it)} with this star, {money(without)} without."
    owner = holder_of(state, game.setup, film)
    return "Nobody owns its film." if owner == BANK else f"Its film belongs to {player_name(owner)}."


def _fee_if(game: CreatureFeaturesGame, state: State, seat: int, card: int, is_held: bool) -> int:
    """The fee of a card's film if the seat held that card, or did not, once its awards have moved by the rules."""
    supposed = copy.copy(state)
    supposed.held, supposed.award_film = state.held.copy(), state.award_film.copy()
    supposed.held[seat] = state.held[seat] | only(card) if is_held else state.held[seat] & ~only(card)
    place_awards(supposed, game.setup, _UNRECORDED, seat)
    for award in cards_in(~state.held[seat] >> FIRST_AWARD & (1 << len(state.award_film)) - 1):
        supposed.award_film[award] = NONE  # another's award does not come with a card
    return fee_for(supposed, game.setup, seat, film_of(card))


def _trip(game: CreatureFeaturesGame, arrived: State, seat: int) -> str:
    space, has_film = int(arrived.space[seat]), arrived.held[seat] & TITLES
    if not has_film:
        there = "Without a film, nothing is drawn there."
    elif arrived.phase == Phase.DRAW_CARD:
        there = "A card is drawn there."
    else:
        there = "Stars are drawn there." if arrived.star_count else "No star is left to draw."
    return f"Move to the {space_name(game, space)} (space {space}). {there}"


def _risk(game: CreatureFeaturesGame, state: State, seat: int) -> str:
    setup, chance, most = game.setup, 0.0, 0
    for film in range(setup.film_count):
        owner, odds = holder_of(state, setup, film), float(setup.landing_odds[state.space[seat], film])
        if odds and owner not in (BANK, seat):
            chance, most = chance + odds, max(most, fee_for(state, setup, owner, film))
    return (
        f"{chance:.0%} to land on a rival's film; fees up to {money(most)}." if chance else "No rival's film in range."
    )


def _deal(game: CreatureFeaturesGame, state: State, cash: int) -> str:
    """An offer in which the proposer pays so much, as the decider reads it."""
    seat, sentences = int(state.decider), []
    paid = {int(state.proposer): cash, int(state.partner): -cash}
    for giver in sorted(paid, key=lambda side: side != seat):
        goods = [card_name(game, card) for card in cards_in(state.offered & state.held[giver])]
        goods += [money(paid[giver])] * (paid[giver] > 0)
        sentences.append(f"{player_name(giver)} gives {', '.join(goods) or 'nothing'}.")
    owes = seat == state.proposer and int(state.interrupted) == Phase.DEBT
    left = money(state.cash[seat] - paid[seat]) + _BEFORE_THE_DEBT * bool(owes)
    return " ".join([*sentences, f"That leaves {player_name(seat)} {left}."])


@lru_cache(16)  # the same for each of the sums that may be sent
def _consequences(game: CreatureFeaturesGame, building: bytes, dtype: np.dtype[Any]) -> str:
    """What the cards of an offer that is being built would do to the fees, and what a refusal would force."""
    state = np.frombuffer(building, dtype)[0]
    sent = after(game, state, SEND + NO_CASH)
    return _fee_changes(game, sent, int(state.decider)) + _unasked(game, sent, actions.REFUSE, "After a refusal")


def _fee_changes(game: CreatureFeaturesGame, offered: State, seat: int) -> str:
    (_, done), (_, state) = unpacked(game, after(game, offered, actions.ACCEPT)), unpacked(game, offered)
    sentences = []
    for side in (seat, int(state.proposer + state.partner - seat)):
        now, then = (money(_all_fees(game, each, side)) for each in (state, done))
        sentences.append(f"{player_name(side)}'s fees in all: {now} now, {then} after.")
    return " ".join(sentences)


def _all_fees(game: CreatureFeaturesGame, state: State, seat: int) -> int:
    return sum(fee_for(state, game.setup, seat, film) for film in cards_in(state.held[seat] & TITLES))


def why_not(game: CreatureFeaturesGame, state: State, action: int) -> str:
    """Why an offer cannot be sent with this cash."""
    if state.phase != Phase.BUILD_OFFER or not SEND <= action < OFFER:
        return ""
    cash, seat = int(TERMS[action - SEND]), int(state.proposer)
    payer = seat if cash > 0 else int(state.partner)
    if not cash and not state.offered:
        return "An offer needs a card or some cash."
    if abs(cash) > state.cash[payer]:
        return f"{player_name(payer)} has only {money(state.cash[payer])}."
    raised = state.cash[seat] - cash + bank_value(game.setup, state.held[seat] ^ state.offered)
    return (
        f"An offer must leave enough to pay the debt of {money(state.price)}. "
        f"This one leaves {money(raised)}, even with every card sold to the Bank."
    )


def offer_forms(game: CreatureFeaturesGame, state: State) -> dict[int, Form]:
    """An offer to each rival: the cards of both sides, and the sums that the payer has."""
    if state.status != PLAYING or state.phase not in (Phase.TURN, Phase.DEBT) or not state.offers_left:
        return {}
    game, state = unpacked(game, state)
    partners = {OFFER + step - 1: seat_after(game.setup, state.decider, step) for step in range(1, game.num_players)}
    own = _goods(game, state, int(state.decider))
    return {action: _offer_form(game, state, own, seat) for action, seat in partners.items() if not state.is_out[seat]}


def _goods(game: CreatureFeaturesGame, state: State, giver: int) -> FormGroup:
    seat, cards = int(state.decider), cards_in(state.held[giver] & TRADABLE)
    items = (FormItem(CARD + card, card_name(game, card), worth(game, state, seat, card)) for card in cards)
    return FormGroup(f"{player_name(giver)} has {short_money(state.cash[giver])}, and gives", tuple(items))


def _offer_form(game: CreatureFeaturesGame, state: State, own: FormGroup, partner: int) -> Form:
    seat, held = int(state.decider), state.cash.tolist()
    sums = tuple(
        FormItem(
            SEND + index, f"{player_name(seat if cash > 0 else partner)} pays {money(abs(cash))}" if cash else "No cash"
        )
        for index, cash in enumerate(TERMS.tolist())
        if -held[partner] <= cash <= held[seat]
    )
    groups = (own, _goods(game, state, partner))
    return Form(f"An offer to {player_name(partner)}", groups, FormGroup("Cash", sums), SEND + NO_CASH)


def continues_choice(before: State, after: State) -> bool:
    """An offer is being built, or a sale has been begun. A roll that leads straight to a forced sale is neither."""
    has_begun_sale = (
        (after.phase, after.interrupted) == (Phase.SELL, before.phase)
        and (after.turns, after.decider, after.price) == (before.turns, before.decider, before.price)
        and after.held[after.decider] == before.held[after.decider]
    )
    return bool(after.status == PLAYING and (has_begun_sale or after.phase == Phase.BUILD_OFFER))
