"""Creature Features in words."""

from freaks_env.core import PLAYING, TRUNCATED, Event, headline, player_name, seat_after
from freaks_env.games.creature_features.actions import BID, BUY, CARD, DRAWN, OFFER, RAISES, SELL, SEND, TERMS, money
from freaks_env.games.creature_features.content import CreatureFeaturesGame, EventCard
from freaks_env.games.creature_features.hidden import is_known
from freaks_env.games.creature_features.holdings import bank_value, fee_for, holder_of, star_count, stars_for, wealth
from freaks_env.games.creature_features.state import (
    AWARD_WEALTH,
    BANK,
    DOLLARS,
    FIRST_AWARD,
    FIRST_STAR,
    LOAN_FEE,
    MAX_FILMS,
    NONE,
    PRODUCTION,
    STAR_WEALTH,
    TITLES,
    Phase,
    State,
)
from freaks_env.games.creature_features.trade import underlying_phase
from freaks_env.showing import ending, unpacked, winners

WEALTH = f"Wealth is cash, films at cost, {money(STAR_WEALTH)} a star and {money(AWARD_WEALTH)} an award."

_SPACE_NAMES = ("Dead or Alive", "Tombstone", "Ghoul Agency", "Start")
_REASONS = ("for reaching Start", "for it", "as a fee", "for the card", "for it", "in the trade", "as all that is left")
_SENTENCES = {
    "deal": "{player} is dealt {card}.",
    "turn": "It is the turn of {player}.",
    "miss_turn": "{player} misses a turn.",
    "roll": "{player} rolls {first} and {second}.",
    "move": "{player} moves to {end}.",
    "stay": "{player} stays put.",
    "pay": "{payer} pays {payee} {amount} {reason}.",
    "buy": "{player} buys {card}.",
    "decline": "{player} does not buy {card}.",
    "auction": "The Bank auctions {card}, from {opening}.",
    "bid": "{player} bids {amount}.",
    "pass": "{player} passes.",
    "unsold": "Nobody bids for {card}.",
    "draw_stars": "{player} draws {count} from the Agency pile.",
    "see_star": "{player} sees {card}.",
    "pick_star": "{player} lays {card} face down.",
    "price_roll": "{player} rolls {first} and {second} for a contract: {price}.",
    "buy_star": "{player} signs {card}.",
    "decline_star": "{player} does not sign.",
    "return_stars": "{player} puts {count} under the Agency pile.",
    "draw_card": "{player} draws a {pile} card. {entry}.",
    "win_award": "{player} wins {card}.",
    "place_award": "{card} {film}.",
    "sell": "{player} sells {card} to the Bank.",
    "begin_offer": "{player} begins an offer to {partner}.",
    "add_card": "{player} adds {card}, held by {giver}.",
    "offer": "{player} makes the offer to {partner}, {cash}.",
    "cancel": "{player} cancels the offer.",
    "accept": "{player} accepts the offer of {proposer}.",
    "refuse": "{player} refuses the offer of {proposer}.",
    "hand_over": "{player} hands {card} to {taker}.",
    "debt": "{player} owes {creditor} {amount}, and is short of cash.",
    "bankrupt": "{player} cannot pay {creditor}, and is bankrupt.",
}


def party(seat: int) -> str:
    """A player's name, or the Bank's."""
    return "the Bank" if seat == BANK else player_name(seat)


def short_money(units: int) -> str:
    """A sum in few letters, as in "$450k" or "$1.35M"."""
    dollars = int(units) * DOLLARS
    return f"${dollars / 1e6:.2f}M" if dollars >= 1e6 else f"${dollars // 1000}k" if dollars else "$0"


def cards_in(cards: int) -> list[int]:
    """The members of a set held as bits, in rising order."""
    bits = int(cards)
    return [card for card in range(bits.bit_length()) if bits >> card & 1]


def card_name(game: CreatureFeaturesGame, card: int) -> str:
    """A title, star or Major Award in words."""
    if card >= FIRST_AWARD:
        return f"the award {game.pack.awards[card - FIRST_AWARD].name}"
    film = game.pack.films[card % MAX_FILMS]
    return film.name if card < FIRST_STAR else f"{film.stars[card // MAX_FILMS - 1]} (star of {film.name})"


def own_name(game: CreatureFeaturesGame, card: int) -> str:
    """As `card_name`, but a star's without its film."""
    if FIRST_STAR <= card < FIRST_AWARD:
        return game.pack.films[card % MAX_FILMS].stars[card // MAX_FILMS - 1]
    return card_name(game, card)


def space_name(game: CreatureFeaturesGame, space: int) -> str:
    """A space's film, or its kind."""
    kind = int(game.setup.space_kind[space])
    return card_name(game, game.setup.film_at[space]) if kind == PRODUCTION else _SPACE_NAMES[kind]


def instructions(game: CreatureFeaturesGame, card: EventCard) -> str:
    """What an event card does."""
    goes_either_way = game.options.nearest == "either_way" and card.goes_to_nearest
    others = f" {'from' if card.effect == 'collect' else 'to'} each player" if card.each_player else ""
    return {
        "move": f"move {abs(card.steps)} {'forward' if card.steps > 0 else 'back'}",
        "go_to": f"go to the nearest {card.to}" if goes_either_way else f"go forward to {card.to}",
        "miss_turn": "miss a turn",
        "loan": f"with a production, go to the Agency for one star at {money(LOAN_FEE)} if you wish",
        "award_trip": "go to the nearest Tombstone space if you wish",
        "major_award": "a Major Award for a complete production",
    }.get(card.effect, f"{card.effect} ${card.amount:,}{others}" + ("" if card.per == "once" else f" per {card.per}"))


def _terms(cash: int) -> str:
    return f"{'paying' if cash > 0 else 'asking'} {money(abs(cash))}" if cash else "without cash"


def first_line(game: CreatureFeaturesGame, state: State) -> str:
    """Who must do what, or who has won and why."""
    if state.status != PLAYING:
        return ending(game, state, _how_won(game, state))
    task = {
        Phase.TURN: "roll, or first do business",
        Phase.BUY_TITLE: "buy a production or decline",
        Phase.AUCTION: "bid or pass",
        Phase.DOUBLES: "roll again or go to the Agency",
        Phase.AGENCY_TRIP: "go to the Agency or stay",
        Phase.LOAN_TRIP: "go to the Agency for a loan or stay",
        Phase.AWARD_TRIP: "go to a Tombstone space or stay",
        Phase.PICK_STAR: "pick a star to price, or return them",
        Phase.BUY_STAR: "sign the star or decline",
        Phase.BORROW_STAR: f"sign one star for {money(LOAN_FEE)}, or return them",
        Phase.DEBT: "settle a debt",
        Phase.SELL: "pick a card to sell",
        Phase.BUILD_OFFER: "build an offer",
        Phase.ANSWER_OFFER: "answer an offer",
    }.get(Phase(state.phase), "")
    return headline(state, game.setup, task)


def _how_won(game: CreatureFeaturesGame, state: State) -> str:
    setup, most = game.setup, wealth(state, game.setup, winners(state)[0])
    greatest = f"with the greatest wealth ({money(most)})"
    if state.status == TRUNCATED:
        return greatest
    if state.is_out.sum() == game.num_players - 1:
        return "as the last player who can pay"
    if 0 < setup.wealth_target <= most:
        return f"{greatest} once the target of {money(setup.wealth_target)} is reached"
    rounds = f"{setup.round_limit:,} round{'s' * int(setup.round_limit > 1)}"
    return f"{greatest} after {rounds}" if 0 < setup.round_limit <= state.rounds else ""


def option_lines(game: CreatureFeaturesGame, state: State) -> list[str]:
    """Lines on the options that were agreed."""
    setup, lines = game.setup, []
    if setup.wealth_target:
        lines.append(f"The first to a wealth of {money(setup.wealth_target)} wins.")
    if state.status == PLAYING and game.options.nearest == "either_way":
        lines.append("The nearest space may be behind a token. Going back passes no Start.")
    if state.status == PLAYING and setup.round_limit:
        lines.append(f"Round {state.rounds + 1} of {setup.round_limit}.")
    return lines


def business_lines(game: CreatureFeaturesGame, state: State) -> list[str]:
    """Lines on the purchase, auction or debt in hand."""
    if state.status != PLAYING:
        return []
    setup, lines = game.setup, []
    phase = underlying_phase(state)
    is_offer = state.phase in (Phase.BUILD_OFFER, Phase.ANSWER_OFFER)
    if phase == Phase.BUY_TITLE:
        lines.append(f"For sale: {card_name(game, state.lot)}, at {money(state.price)}.")
    elif phase == Phase.AUCTION:
        bid = "Bidding opens at" if state.leader == NONE else f"{player_name(state.leader)} leads with"
        bidders = ", ".join(player_name(seat) for seat in cards_in(state.bidders))
        lines.append(f"At auction: {card_name(game, state.lot)}, worth {money(setup.bank_price[state.lot])}.")
        lines += [f"{bid} {money(state.price)}.", f"Still in: {bidders}."]
        if state.lots:
            lines.append(f"Lots to come: {', '.join(card_name(game, card) for card in cards_in(state.lots))}.")
    elif phase == Phase.DEBT:
        debtor = state.proposer if is_offer else state.decider
        lines.append(f"{player_name(debtor)} owes {party(state.creditor)} {money(state.price)}.")
    elif phase == Phase.BUY_STAR:
        lines.append(f"The contract costs {money(state.price)}.")
    return lines


def status_lines(game: CreatureFeaturesGame, state: State, viewer: int | None) -> list[str]:
    """Lines on the options that were agreed, and on the purchase, auction, draw, debt or offer in hand."""
    game, state = unpacked(game, state)
    setup, lines = game.setup, [*option_lines(game, state), *business_lines(game, state)]
    if state.status != PLAYING:
        return lines
    for place in range(state.drawn_count):
        name = card_name(game, state.drawn[place]) if viewer is None or is_known(state, viewer, place) else "face down"
        is_picked = viewer in (None, state.turn_player) and place == state.picked
        note = ", signed" if state.signed >> place & 1 else ", priced" if is_picked else ""
        lines.append(f"Drawn: {name}{note}.")
    if state.phase in (Phase.BUILD_OFFER, Phase.ANSWER_OFFER):
        for giver, cash in ((state.proposer, state.offered_cash), (state.partner, -state.offered_cash)):
            cards = int(state.offered & state.held[giver])
            goods = [card_name(game, card) for card in cards_in(cards)] + [money(cash)] * int(cash > 0)
            value = money(bank_value(setup, cards) + max(cash, 0))
            lines.append(f"{player_name(giver)} would give {', '.join(goods) or 'nothing'}: {value} at Bank prices.")
    return lines


def tokens_by_space(game: CreatureFeaturesGame, state: State) -> dict[int, list[int]]:
    """The seats whose tokens stand on each space that has any."""
    standing: dict[int, list[int]] = {}
    for seat in range(game.num_players):
        if not state.is_out[seat]:
            standing.setdefault(int(state.space[seat]), []).append(seat)
    return standing


def loose_cards(state: State, seat: int) -> list[int]:
    """A player's stars and awards that are on no production."""
    held = int(state.held[seat])
    return [
        card
        for card in cards_in(held & ~TITLES & ~stars_for(held))
        if card < FIRST_AWARD or state.award_film[card - FIRST_AWARD] == NONE
    ]


def show(game: CreatureFeaturesGame, state: State, viewer: int | None) -> str:
    """The ring, the players and what is pending, as a seat may see them. None is a spectator."""
    game, state = unpacked(game, state)
    setup, seats, standing = game.setup, range(game.num_players), tokens_by_space(game, state)
    lines = [first_line(game, state), ""]
    for space in range(setup.space_count):
        tokens = "".join(map(str, standing.get(space, ())))
        lines.append(f"{tokens:>{len(seats)}} {space:>2} {_space_line(game, state, space)}".rstrip())
    lines.append("")
    for seat in seats:
        fortune = f"{money(state.cash[seat])} in cash, wealth {money(wealth(state, setup, seat))}"
        misses = ", misses a turn" if state.turns_to_miss[seat] else ""
        lines.append(f"{player_name(seat)}: {'bankrupt' if state.is_out[seat] else fortune}{misses}")
        lines += [f"  holds {card_name(game, card)}" for card in loose_cards(state, seat)]
    top = [
        card_name(game, state.stars[index]) if viewer is None or state.stars_seen_by[index] >> viewer & 1 else "?"
        for index in range(min(setup.draw_size, state.star_count))
    ]
    lines.append(f"Agency pile of {state.star_count}" + (f", from the top: {', '.join(top)}" if top else ""))
    return "\n".join([*lines, "", *status_lines(game, state, viewer)]).rstrip()


def _space_line(game: CreatureFeaturesGame, state: State, space: int) -> str:
    film = int(game.setup.film_at[space])
    if film == NONE:
        return f"- {space_name(game, space)} -"
    owner = holder_of(state, game.setup, film)
    line = f"{space_name(game, space):<22} {money(game.setup.bank_price[film]):>10}"
    if owner == BANK:
        return line
    symbols = "*" * star_count(state.held[owner], film) + "+" * int((state.award_film == film).sum())
    return f"{line}  {player_name(owner)} {symbols:<3} fee {money(fee_for(state, game.setup, owner, film))}"


def describe_action(game: CreatureFeaturesGame, state: State, action: int) -> str:
    """What a legal action would do here, with its card and price."""
    game, state = unpacked(game, state)
    if action >= OFFER:
        return f"make an offer to {player_name(seat_after(game.setup, state.decider, action - OFFER + 1))}"
    if action >= SEND:
        return f"send the offer, {_terms(TERMS[action - SEND])}"
    if action >= CARD:
        card = action - CARD
        if state.phase == Phase.SELL:
            return f"sell {card_name(game, card)} for {money(game.setup.bank_price[card])}"
        return f"{'give' if state.held[state.decider] >> card & 1 else 'ask for'} {card_name(game, card)}"
    if action >= DRAWN:
        return f"{'sign' if state.is_loan else 'roll a price for'} {card_name(game, state.drawn[action - DRAWN])}"
    if action >= BID:
        return f"bid {money(state.price + RAISES[action - BID])}"
    if action == BUY:
        card = state.lot if state.phase == Phase.BUY_TITLE else state.drawn[state.picked]
        return f"buy {card_name(game, card)} for {money(state.price)}"
    return "sell a card to the Bank" if action == SELL else game.action_name(action)


def describe_event(game: CreatureFeaturesGame, event: Event) -> str:
    """The event as one sentence."""
    words = {field: _value_in_words(game, event, field) for field in event.values}
    sentence = _SENTENCES[event.kind].format(player=player_name(event.player or 0), **words)
    return sentence.replace("the", "The", 1) if sentence.startswith("the") else sentence


def _value_in_words(game: CreatureFeaturesGame, event: Event, field: str) -> str:
    value = event[field]
    match field:
        case "card":
            return card_name(game, value)
        case "film":
            return "waits for a complete production" if value == NONE else f"goes on {card_name(game, value)}"
        case "end":
            return f"{space_name(game, value)} (space {value})"
        case "amount" | "price" | "opening":
            return money(value)
        case "payer" | "payee" | "partner" | "proposer" | "giver" | "taker" | "creditor":
            return party(value)
        case "cash":
            return _terms(value)
        case "reason":
            return _REASONS[value]
        case "pile":
            return _SPACE_NAMES[value]
        case "entry":
            card = game.pack.piles[event["pile"]][value]
            return f"{card.name}: {instructions(game, card)}"
        case _:
            return str(value)
