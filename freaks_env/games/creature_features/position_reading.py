"""Reading a position of Creature Features: the players, and the business in hand."""

from collections.abc import Sequence

import numpy as np

from freaks_env.core import PLAYING, index_of, player_name, reading, require
from freaks_env.games.creature_features.actions import TERMS, money
from freaks_env.games.creature_features.auction import least_bid
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import completed, first_behind, means, wealth
from freaks_env.games.creature_features.position import (
    MOST_MISSED,
    Auction,
    Debt,
    Lots,
    Naming,
    Offer,
    Position,
    Producer,
    Settlement,
    round_from,
)
from freaks_env.games.creature_features.position_cards import Cards, as_set, read_event_pile, read_stars
from freaks_env.games.creature_features.state import (
    AGENCY,
    BANK,
    DEAD_OR_ALIVE,
    DOLLARS,
    FIRST_AWARD,
    FOR_CARD,
    FOR_FEE,
    NONE,
    PRODUCTION,
    STARTING_CASH,
    TITLES,
    TRADABLE,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import cards_in
from freaks_env.games.creature_features.trade import possible_terms

_ONLY_IN_PLAY = ("phase", "debt", "offer", "selling", "offers_left", "doubles_to_come", "agency_trip_to_come")
_SPACES = {PRODUCTION: "a film", AGENCY: "an Agency space", DEAD_OR_ALIVE: "a Dead or Alive space"}
_PAYING = (Phase.BUY_TITLE, Phase.AUCTION, Phase.BUY_STAR, Phase.BORROW_STAR, Phase.DEBT)


def read(
    game: CreatureFeaturesGame, naming: Naming, position: Position, state: State, rng: np.random.Generator
) -> None:
    """Writes the position into a state that holds only whose turn it is."""
    reader = _Reader(game, Cards(naming.cards), position, state)
    reader.read_players()
    reader.read_rounds()
    reader.read_business()
    read_stars(game, reader.cards, position, state, rng)
    for pile, names in enumerate(naming.piles):
        read_event_pile(game, names, position, state, pile, rng)
    if reader.is_playing:
        reader.read_rest_of_turn()
        reader.read_sale_or_offer()


class _Reader:
    def __init__(self, game: CreatureFeaturesGame, cards: Cards, position: Position, state: State) -> None:
        self.game, self.setup, self.cards, self.position, self.state = game, game.setup, cards, position, state
        self.seat, self.is_playing = int(state.turn_player), bool(state.status == PLAYING)
        self.bankrupts = [seat for seat, player in enumerate(position.players) if player.bankrupt]
        self.cash: list[int] = []
        self.held: list[int] = []
        self.spaces: list[int] = []

    # The players

    def read_players(self) -> None:
        state, players, count = self.state, self.position.players, self.game.num_players
        for seat, player in enumerate(players):
            with reading("players", seat):
                self._read_player(player)
        state.cash[:count], state.held[:count], state.space[:count] = self.cash, self.held, self.spaces
        state.turns_to_miss[:count] = [player.turns_to_miss for player in players]
        state.is_out[:count], state.bank = [player.bankrupt for player in players], -sum(self.cash)
        left = count - len(self.bankrupts)
        require(left, "players", "the last one left does not go bankrupt")
        require(left > 1 or not self.is_playing, "result", "is missing, though only one player is left")
        require(not any(state.shares[seat] for seat in self.bankrupts), "result, shares", "a bankrupt has no share")
        if self.is_playing and (target := self.setup.wealth_target):
            is_met = any(wealth(state, self.setup, seat) >= target for seat in range(count))
            require(not is_met, "result", "is missing, though a player has reached wealth_target")
        self._read_awards()

    def _read_player(self, player: Producer) -> None:
        has_something = player.cash or player.cards or player.turns_to_miss
        require(not (player.bankrupt and has_something), "bankrupt", "a bankrupt has no cash, cards or turns to miss")
        starting_cash = 0 if player.bankrupt else STARTING_CASH
        self.cash.append(starting_cash if player.cash is None else player.cash // DOLLARS)
        self.held.append(as_set(self.cards.place("cards", player.cards)))
        board, space = self.game.pack.board, player.space
        if isinstance(space, str):
            with reading("space"):
                space = index_of(space, board, "space")
            codes = self.game.pack.space_codes()
            require(codes.count(codes[space]) == 1, "space", "several have that name, so give its steps from Start")
        require(0 <= space < len(board), "space", f"is {space}, and the board has 0 to {len(board) - 1}")
        self.spaces.append(space)

    def _read_awards(self) -> None:
        given, cards = self.position.awards_on, self.cards
        awards = cards.find("awards_on", given, ~TRADABLE)
        films = dict(zip(awards, (cards.find("awards_on", [name], TITLES)[0] for name in given.values()), strict=True))
        cards.refuse("awards_on", as_set(awards) & ~cards.placed, "is among no player's cards")
        self.state.award_film[:] = NONE
        for held, space in zip(self.held, self.spaces, strict=True):
            for award in cards_in(held & ~TRADABLE):
                complete = completed(held)
                if award in films:
                    cards.refuse("awards_on", 1 << films[award] & ~complete, "is no complete film of its holder's")
                elif complete:
                    films[award] = first_behind(self.setup, space, complete)
                self.state.award_film[award - FIRST_AWARD] = films.get(award, NONE)

    def read_rounds(self) -> None:
        position, count, limit = self.position, self.game.num_players, self.game.options.round_limit
        with reading("first_player"):
            first = position.seat_of(position.first_player) if position.first_player else self.seat - position.turns
        rounds = position.turns // count if position.rounds is None else position.rounds
        require(rounds <= position.turns, "rounds", f"is {rounds:,}, which is more than `turns`")
        require(not limit or rounds + self.is_playing <= limit, "rounds", f"is {rounds:,}, and round_limit is {limit}")
        self.state.first_player, self.state.rounds = first % count, rounds

    def _seats_in(self, field: str, players: Sequence[str]) -> list[int]:
        """The seats of some players, who must all differ and be in the game."""
        with reading(field):
            seats = [self.position.seat_of(player) for player in players]
        for seat in seats:
            require(seat not in self.bankrupts, field, f"{player_name(seat)} is bankrupt")
        require(len(set(seats)) == len(seats), field, "gives a player twice")
        return seats

    def _require_token_on(self, field: str, kind: int) -> None:
        is_there = self.setup.space_kind[self.spaces[self.seat]] == kind
        require(is_there, field, f"needs {player_name(self.seat)}, whose turn it is, to be on {_SPACES[kind]}")

    def _film_here(self) -> int:
        return int(self.setup.film_at[self.spaces[self.seat]])

    # The business in hand

    def read_business(self) -> None:
        position, state = self.position, self.state
        given = [field for field in ("phase", "draw", "auction", "debt") if getattr(position, field)]
        if len(given) > 1:
            require(False, given[1], f"cannot go with `{given[0]}`")
        if self.is_playing:
            is_in = self.seat not in self.bankrupts
            require(is_in or position.auction, "turn_player", "is bankrupt, and no card of theirs is at auction")
            require(position.auction or not position.lots, "lots", "need an `auction`")
        else:
            for field in _ONLY_IN_PLAY:
                require(not getattr(position, field), field, "cannot go with `result`")
        state.picked = state.leader = NONE
        if position.lots:
            with reading("lots"):
                self._read_lots(position.lots)
        if position.auction:
            with reading("auction"):
                self._read_auction(position.auction)
        elif position.debt:
            with reading("debt"):
                self._read_debt(position.debt)
        elif position.draw:
            self._require_token_on("draw", AGENCY)
        else:
            self._read_phase(Phase[(position.phase or "turn").upper()])
        if position.settlement:
            with reading("settlement"):
                self._read_settlement(position.settlement)

    def _read_phase(self, phase: Phase) -> None:
        self.state.phase = phase
        if phase in (Phase.BUY_TITLE, Phase.AGENCY_TRIP):
            self._require_token_on("phase", PRODUCTION)
        elif phase in (Phase.LOAN_TRIP, Phase.AWARD_TRIP):
            self._require_token_on("phase", DEAD_OR_ALIVE)
        if phase == Phase.BUY_TITLE:
            film = self.state.lot = self._film_here()
            self.cards.refuse("phase", self.cards.placed & 1 << film, "is owned, so it is not for sale")
            self.state.price = self.setup.bank_price[film]
        require(phase != Phase.LOAN_TRIP or self.held[self.seat] & TITLES, "phase", "a loan needs a title")

    def _read_lots(self, lots: Lots) -> None:
        with reading("bankrupt"):
            seat = self.state.bankrupt = self.position.seat_of(lots.bankrupt)
        require(seat in self.bankrupts, "bankrupt", f"{lots.bankrupt} is still in the game")
        self.state.lots = as_set(self.cards.place("cards", lots.cards, TRADABLE))

    def _read_auction(self, auction: Auction) -> None:
        position, state = self.position, self.state
        (card,) = self.cards.place("card", [auction.card], TRADABLE)
        self.cards.refuse("card", int(state.lots) & (1 << card) - 1, "is a lot that would be auctioned before it")
        price = (int(self.setup.bank_price[card]) + 1) // 2
        require(bool(auction.leader) == bool(auction.bid), "bid", "goes with a `leader`")
        leaders = self._seats_in("leader", [auction.leader] if auction.leader else [])
        if auction.bid:
            require(auction.bid // DOLLARS >= price, "bid", f"is below the opening bid of {money(price)}")
            price, state.leader = auction.bid // DOLLARS, leaders[0]
            require(price <= self.cash[leaders[0]], "bid", "is more than the leader's cash")
        # Whoever declined the title, or went bankrupt, takes no part, and the bidding starts on their left.
        bidders = self._seats_in("bidders", auction.bidders or ())
        has_declined = card == self._film_here() and self.seat not in (*bidders, *leaders, *self.bankrupts)
        has_declined &= not (position.settlement or position.agency_trip_to_come)
        barred = [int(state.bankrupt)] if position.lots else [self.seat] * has_declined + self.bankrupts
        require(barred, "card", "with no bankrupt, it is the film that the turn's player is on and may not bid for")
        require(not set(leaders) & set(bidders), "bidders", "are those other than the leader")
        seats = as_set(bidders) or (1 << self.game.num_players) - 1 & ~as_set([*self.bankrupts, barred[0], *leaders])
        require(seats, "bidders", "with none left, the auction is over")
        orders = [round_from(seat, seats) for seat in leaders or barred]
        expected = ", ".join(map(player_name, orders[0]))
        require(not bidders or bidders in orders, "bidders", f"are asked round the table, in the order {expected}")
        state.phase, state.lot, state.price = Phase.AUCTION, card, price
        state.bidders, state.decider = seats | as_set(leaders), (bidders or orders[0])[0]

    def _read_debt(self, debt: Debt) -> None:
        state, amount, film = self.state, debt.amount // DOLLARS, self._film_here()
        (debtor,) = self._seats_in("debtor", [debt.debtor or player_name(self.seat)])
        (creditor,) = self._seats_in("creditor", [debt.creditor]) if debt.creditor else (BANK,)
        require(debtor != creditor, "creditor", "is the debtor")
        require(self.seat in (debtor, creditor), "debtor", "a debt is owed by the turn's player or to them")
        require(amount > self.cash[debtor], "amount", "is within the debtor's cash, so it would have been paid")
        could_be_fee = debtor == self.seat and creditor != BANK and film != NONE
        is_fee = debt.reason == "fee" if debt.reason else could_be_fee and self.held[creditor] >> film & 1
        require(could_be_fee or not is_fee, "reason", "a fee is owed to a rival by the turn's player, on a film")
        state.phase, state.decider, state.creditor, state.price = Phase.DEBT, debtor, creditor, amount
        state.reason = FOR_FEE if is_fee else FOR_CARD

    def _read_settlement(self, settlement: Settlement) -> None:
        state, each_pays = self.state, settlement.each_pays // DOLLARS
        seats = self._seats_in("players", settlement.players)
        require(self.seat not in (*seats, *self.bankrupts), "players", "are rivals of a turn's player who is still in")
        require(each_pays, "each_pays", "is 0, so there is nothing to settle")
        if self.position.debt:
            other, pays = (state.creditor, -state.price) if state.decider == self.seat else (state.decider, state.price)
            is_for_it = state.reason == FOR_CARD and other != BANK and pays == each_pays
            require(is_for_it, "each_pays", "does not match the `debt`, which is for the same card")
            require(other not in seats, "players", "are those other than the one in the `debt`")
        elif self.is_playing:
            is_held_up = self.position.auction and each_pays > 0
            require(is_held_up, "players", "wait only for a `debt`, or the `auction` of a rival who could not pay")
        state.unsettled, state.card_sum = as_set(seats), each_pays

    # What interrupts it, and what follows it

    def read_rest_of_turn(self) -> None:
        position, state = self.position, self.state
        phase, is_in = state.phase, self.seat not in self.bankrupts
        if position.doubles_to_come:
            has_rolled = is_in and phase not in (Phase.TURN, Phase.DOUBLES)
            require(has_rolled, "doubles_to_come", "follows the first roll of a player who is still in")
        if position.agency_trip_to_come:
            is_held_up = is_in and (position.auction or (position.debt and state.reason == FOR_CARD))
            require(is_held_up, "agency_trip_to_come", "waits only for a card's `debt`, or a rival's `auction`")
            self._require_token_on("agency_trip_to_come", PRODUCTION)
        state.has_doubles_choice, state.has_agency_trip = position.doubles_to_come, position.agency_trip_to_come
        cards_to_come = position.doubles_to_come + (phase in (Phase.DOUBLES, Phase.AWARD_TRIP))
        most = 0 if phase == Phase.TURN else MOST_MISSED - cards_to_come
        field = f"players #{self.seat + 1}, turns_to_miss"
        require(position.players[self.seat].turns_to_miss <= most, field, f"is at most {most} here in their own turn")

    def read_sale_or_offer(self) -> None:
        position, state = self.position, self.state
        most = self.game.options.offers_per_turn - bool(position.offer)
        require(most >= 0, "offer", "trading is off, as offers_per_turn is 0")
        left = most if position.offers_left is None else position.offers_left
        require(left <= most, "offers_left", f"is {left}, and offers_per_turn leaves at most {most}")
        state.offers_left = left
        if position.offer:
            require(not position.selling, "selling", "cannot go with `offer`")
            require(state.phase in (Phase.TURN, Phase.DEBT), "offer", "is made only before the roll, or in debt")
            with reading("offer"):
                self._read_offer(position.offer)
        elif position.selling:
            self._read_sale()

    def _read_sale(self) -> None:
        state, seat = self.state, int(self.state.decider)
        if state.phase == Phase.TURN:
            may_sell = self.game.options.free_selling and self.held[seat]
            require(may_sell, "selling", "before the roll, this needs free_selling and a card to sell")
        else:
            price = least_bid(state) if state.phase == Phase.AUCTION else state.price
            may_sell = state.phase in _PAYING and self.cash[seat] < price <= means(state, self.setup, seat)
            require(may_sell, "selling", "is only for one who is short of a price, and could raise it")
        state.interrupted, state.phase = state.phase, Phase.SELL

    def _read_offer(self, offer: Offer) -> None:
        state, proposer, (partner,) = self.state, int(self.state.decider), self._seats_in("to", [offer.to])
        require(partner != proposer, "to", f"{offer.to} is the one who makes it")
        cards = as_set(self.cards.find("cards", offer.cards, TRADABLE))
        self.cards.refuse("cards", cards & ~self.held[proposer] & ~self.held[partner], "is held by neither side")
        state.proposer, state.partner, state.offered = proposer, partner, cards
        state.interrupted, state.phase = state.phase, Phase.BUILD_OFFER
        if offer.cash is not None:
            terms = possible_terms(state, self.setup, proposer, partner, cards, state.interrupted == Phase.DEBT)
            sums = (TERMS[cards_in(terms)] * DOLLARS).tolist()
            require(offer.cash in sums, "cash", f"is {offer.cash}, and the sums that can go with it are {sums}")
            state.offered_cash, state.decider, state.phase = offer.cash // DOLLARS, partner, Phase.ANSWER_OFFER
