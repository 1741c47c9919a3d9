"""The Creature Features referee's rules for dealing: sales, auctions, trades, debts and the wealth target."""

from collections import deque

from tests.referees.creature_features_books import (
    BANK,
    FIRST_STAR,
    Books,
    Reason,
    is_award,
    is_star,
    is_title,
    units,
)

RAISES = {f"raise ${1000 * step:,}": units(1000 * step) for step in (10, 20, 50, 100, 250)}
LADDER = [1000 * rung for rung in (50, 100, 200, 300, 400, 600, 800, 1000, 1300, 1600, 2000, 3000)]
CASH_TERMS = {
    "send without cash": 0,
    **{f"send paying ${rung:,}": units(rung) for rung in LADDER},
    **{f"send asking ${rung:,}": -units(rung) for rung in LADDER},
}


class GameOver(Exception):
    def __init__(self, how):
        self.how = how


class TurnOver(Exception):
    """The turn's player went bankrupt."""


def picks(cards):
    kinds = ("title", "first star", "second star", "award")
    return {f"pick {kinds[card // FIRST_STAR]} {card % FIRST_STAR}": card for card in cards}


class Market(Books):
    def __init__(self, match):
        super().__init__(match)
        self.options, self.expect, self.note = match.options, match.expect, match.note
        self.players, self.mover = self.options["num_players"], None

    def choose(self, seat, choices, **how):
        """`choices` maps each legal action's name to what it means."""
        return choices[self.match.ask(seat, choices, **how)]

    def check_target(self, step):
        target = self.options["wealth_target"]
        if target is not None and max(map(self.wealth, self.playing)) * 10_000 >= target:
            raise GameOver(f"target met by {step}")

    # Buying and selling

    def sell(self, seat):
        card = self.choose(seat, picks(self.hands[seat]))
        self.surrender(seat, card)
        self.put_back(card)
        self.place_awards(seat)
        if is_award(card):
            self.note("award sold")

    def spend(self, seat, prices, refusal):
        """One of the actions in `prices`, or the refusal. Whoever is short of the least price may sell first."""
        while True:
            affordable = [name for name, price in prices.items() if price <= self.cash[seat]]
            selling = ["sell"] if self.cash[seat] < min(prices.values()) <= self.means(seat) else []
            choice = self.match.ask(seat, [refusal, *affordable, *selling])
            if choice != "sell":
                return choice
            self.note(f"sold rather than {refusal}")
            self.sell(seat)

    def buy(self, seat, card, price):
        self.expect("buy", seat, card=card, price=price)
        self.acquire(seat, card, price)
        self.check_target("a purchase")

    def offer_title(self, seat, title):
        self.for_sale.remove(title)
        if self.spend(seat, {"buy": self.bank_price(title)}, "decline") == "buy":
            self.buy(seat, title, self.bank_price(title))
        else:
            self.expect("decline", seat, card=title)
            self.auction(title, self.others(seat))

    def auction(self, card, bidders):
        opening = (self.bank_price(card) + 1) // 2
        self.expect("auction", None, card=card, opening=opening)
        waiting, leader, highest = deque(bidders), None, 0
        while waiting and waiting[0] != leader:
            seat = waiting.popleft()
            bids = {name: highest + step for name, step in RAISES.items()} if highest else {"open bidding": opening}
            choice = self.spend(seat, bids, "pass")
            if choice == "pass":
                self.expect("pass", seat)
            else:
                leader, highest = seat, bids[choice]
                self.expect("bid", seat, amount=highest)
                waiting.append(seat)
        if is_star(card):
            self.note("star unsold" if leader is None else "star auctioned")
        if leader is None:
            self.expect("unsold", None, card=card)
            self.put_back(card)
        else:
            self.buy(leader, card, highest)

    # Trading

    def partners(self, seat, offers):
        return {f"offer to seat +{(other - seat) % self.players}": other for other in self.others(seat) if offers}

    def terms(self, seat, partner, givers, debt):
        """The ways to send an offer of these cards, each with what the proposer would pay."""
        gain = sum(self.bank_price(card) * (1 if giver == partner else -1) for card, giver in givers.items())
        most = min(self.cash[seat], self.means(seat) + gain - debt) if debt else self.cash[seat]
        return {
            name: cash for name, cash in CASH_TERMS.items() if -self.cash[partner] <= cash <= most and (cash or givers)
        }

    def bargain(self, seat, partner, debt=0):
        self.expect("begin_offer", seat, partner=partner)
        left = {card: side for side in (seat, partner) for card in self.hands[side] if not is_award(card)}
        givers = {}
        while True:
            cards, terms = picks(left), self.terms(seat, partner, givers, debt)
            choice = self.match.ask(seat, ["cancel offer", *cards, *terms])
            if choice not in cards:
                break
            card = cards[choice]
            givers[card] = left.pop(card)
            self.expect("add_card", seat, card=card, giver=givers[card])
        if choice == "cancel offer":
            self.expect("cancel", seat)
            return
        self.expect("offer", seat, partner=partner, cash=terms[choice])
        answer = self.match.ask(partner, ["accept", "refuse"])
        self.expect(answer, partner, proposer=seat)
        if answer == "accept":
            self.note("debtor's trade" if debt else "trade")
            self.exchange(seat, partner, givers, terms[choice])

    def exchange(self, seat, partner, givers, cash):
        for card, giver in sorted(givers.items()):
            taker = partner if giver == seat else seat
            self.expect("hand_over", giver, card=card, taker=taker)
            self.hands[giver].remove(card)
            self.hands[taker].add(card)
        self.pay(*((seat, partner) if cash > 0 else (partner, seat)), abs(cash), Reason.TRADE)
        self.place_awards(seat)
        self.place_awards(partner)
        self.check_target("a trade")

    # Debts

    def settle(self, payer, payee, amount, reason):
        if payer == BANK or self.cash[payer] >= amount or self.raises_cash(payer, payee, amount):
            self.pay(payer, payee, amount, reason)
            self.check_target("a payment")
        else:
            self.go_bankrupt(payer, payee)

    def raises_cash(self, seat, creditor, debt):
        self.expect("debt", seat, creditor=creditor, amount=debt)
        offers = self.options["offers_per_turn"]
        while self.cash[seat] < debt:
            partners = self.partners(seat, offers)
            choice = self.match.ask(seat, ["sell" if self.means(seat) >= debt else "concede", *partners])
            if choice == "concede":
                return False
            if choice == "sell":
                self.sell(seat)
            else:
                offers -= 1
                self.bargain(seat, partners[choice], debt)
        return True

    def go_bankrupt(self, seat, creditor):
        self.expect("bankrupt", seat, creditor=creditor)
        self.note("bankrupt to the Bank" if creditor == BANK else "bankrupt to a player")
        cards = sorted(self.hands[seat])
        for card in cards:
            self.surrender(seat, card)
        self.pay(seat, creditor, self.cash[seat], Reason.BANKRUPTCY)
        self.playing.remove(seat)
        if len(self.playing) == 1:
            raise GameOver("last player left")
        self.check_target("a bankruptcy")
        for award in filter(is_award, cards):
            self.put_back(award)
        for card in [*filter(is_title, cards), *filter(is_star, cards)]:
            self.auction(card, self.others(seat))
        if seat == self.mover:
            raise TurnOver
        self.note("played on after a bankruptcy out of turn")
