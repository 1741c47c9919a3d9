"""Creature Features read a second time from its rulebook and our rulings, sharing no code with the product.

Whatever interrupts play (a debt, an auction, an offer) is a nested call, so nothing is ever pending.
"""

from collections import Counter
from itertools import count

from tests.referees.creature_features_books import BANK, Reason, title_of, units
from tests.referees.creature_features_market import GameOver, Market, TurnOver

LOAN_FEE, PRICE_PER_PIP = units(300_000), units(50_000)


class Referee(Market):
    def __init__(self, match):
        super().__init__(match)
        self.turns_to_miss = Counter()

    def __call__(self):
        try:
            self.play()
        except GameOver as over:
            most = max(map(self.wealth, self.playing))
            winners = [seat for seat in self.playing if self.wealth(seat) == most]
            self.note(over.how)
            if len(winners) > 1:
                self.note("shared win")
            self.match.end([seat in winners for seat in range(self.players)], truncated=over.how == "out of turns")

    def play(self):
        if self.options["deal_titles"]:
            self.deal()
        first, turns = self.match.peek().player, 0
        self.note(f"seat {first} began")
        for passed in count():
            rounds, offset = divmod(passed, self.players)
            self.mover = (first + offset) % self.players
            if rounds == self.options["round_limit"]:
                raise GameOver("round limit")
            if self.mover in self.playing:
                if turns == self.options["max_turns"]:
                    raise GameOver("out of turns")
                turns += 1
                try:
                    self.turn(self.mover)
                except TurnOver:
                    self.note("played on after the mover's bankruptcy")
                self.audit()

    def deal(self):
        for seat in self.playing:
            for _ in range(3 if self.players <= 4 else 2):
                title = self.expect("deal", seat)["card"]
                self.for_sale.remove(title)
                self.hands[seat].add(title)

    # A turn

    def turn(self, seat):
        if self.turns_to_miss[seat]:
            self.turns_to_miss[seat] -= 1
            self.expect("miss_turn", seat)
            return
        self.expect("turn", seat)
        self.do_business(seat)
        if self.roll_and_move(seat):
            if self.match.ask(seat, ["roll", "go to agency"]) == "roll":
                self.roll_and_move(seat)
            else:
                self.go_to(seat, "agency")
                self.visit_agency(seat)

    def do_business(self, seat):
        offers = self.options["offers_per_turn"]
        while True:
            partners = self.partners(seat, offers)
            selling = ["sell"] if self.options["free_selling"] and self.hands[seat] else []
            choice = self.match.ask(seat, ["roll", *selling, *partners])
            if choice == "roll":
                return
            if choice == "sell":
                self.sell(seat)
            else:
                offers -= 1
                self.bargain(seat, partners[choice])

    def dice(self, event):
        first, second = event["first"], event["second"]
        assert {first, second} <= {1, 2, 3, 4, 5, 6}
        return first, second

    def roll_and_move(self, seat):
        """Whether it was doubles."""
        first, second = self.dice(self.expect("roll", seat))
        self.move(seat, first + second)
        self.resolve_space(seat)
        return first == second

    def move(self, seat, steps):
        start = self.token[seat]
        laps, self.token[seat] = divmod(start + steps, len(self.board))
        self.expect("move", seat, start=start, end=self.token[seat])
        if laps > 0:
            self.pay(BANK, seat, units(self.pack.get("start_pay", 0)), Reason.START)
            self.check_target("passing Start")

    def go_to(self, seat, space):
        ahead = self.board[self.token[seat] + 1 :] + self.board
        steps = ahead.index(space) + 1
        if self.options["nearest"] == "either_way" and space in ("agency", "tombstone", "dead or alive"):
            back = next(back for back in count(1) if self.board[self.token[seat] - back] == space)
            if back <= steps:
                self.note("nearest is tied" if back == steps else "nearest is behind")
            if back < steps:
                steps = -back
                if back > self.token[seat]:
                    self.note("back over Start")
        self.move(seat, steps)

    def takes_trip(self, seat, space):
        if self.match.ask(seat, [f"go to {space}", "stay"]) == "stay":
            self.expect("stay", seat)
            return False
        self.go_to(seat, space)
        return True

    def resolve_space(self, seat):
        space = self.board[self.token[seat]]
        if space in self.film_named:
            self.land_on_film(seat, self.film_named[space])
        elif space == "agency":
            self.visit_agency(seat)
        elif space == "dead or alive":
            self.draw_card(seat, "dead_or_alive")
        elif space == "tombstone" and self.complete(seat):
            self.draw_card(seat, "tombstone")

    def land_on_film(self, seat, title):
        owner = self.owner(title)
        if owner == BANK:
            self.offer_title(seat, title)
        elif owner != seat:
            self.settle(seat, owner, self.fee(title), Reason.FEE)
        elif title in self.complete(seat) and self.draw_card(seat, "tombstone") in ("move", "go_to"):
            self.note("moved off an own production")
        elif self.takes_trip(seat, "agency"):
            self.visit_agency(seat)

    # The Ghoul Agency

    def draw_stars(self, seat):
        """The stars drawn, by their place in the draw."""
        if not self.productions(seat):
            return {}
        wanted = 4 if self.options["deal_titles"] else 3
        size, drawn = min(wanted, len(self.stars)), {}
        if size < wanted:
            self.note("short draw" if size else "no star to draw")
        if size:
            self.expect("draw_stars", seat, count=size)
        for place in range(size):
            drawn[place] = self.expect("see_star", seat, private=True, place=place)["card"]
            self.stars.draw(drawn[place])
        return drawn

    def sign(self, seat, drawn, place, price):
        self.expect("buy_star", seat, card=drawn[place], price=price, place=place)
        self.acquire(seat, drawn.pop(place), price)

    def return_stars(self, seat, drawn):
        self.expect("return_stars", seat, count=len(drawn))
        for star in drawn.values():
            self.stars.put_under(star)
        self.check_target("a star")

    def visit_agency(self, seat):
        drawn = self.draw_stars(seat)
        if not drawn:
            return
        needed = {place for place, star in drawn.items() if title_of(star) in self.hands[seat]}
        allowed, size = needed or set(drawn), len(drawn)
        for priced in range(1, size + 1):
            # Always asked, or the others would learn whether any of the rest is needed.
            choices = {"return stars": None, **{f"pick drawn star {place}": place for place in allowed}}
            place = self.choose(seat, choices, always=True)
            if place is None:
                break
            self.price_star(seat, drawn, place)
            allowed = allowed - {place} if needed else set()
            self.note(f"needed star {priced} priced" if needed else "speculation")
            if priced < size:
                self.check_target("a star")
        self.return_stars(seat, drawn)

    def price_star(self, seat, drawn, place):
        self.expect("pick_star", seat, private=True, card=drawn[place], place=place)
        roll = self.expect("price_roll", seat)
        price = PRICE_PER_PIP * sum(self.dice(roll))
        assert roll["price"] == price, f"expected a price of {price}, and got {roll}"
        if self.spend(seat, {"buy": price}, "decline") == "buy":
            self.sign(seat, drawn, place, price)
        else:
            self.expect("decline_star", seat)

    def borrow_star(self, seat):
        drawn = self.draw_stars(seat)
        if drawn:
            places = {f"pick drawn star {place}": place for place in drawn}
            choice = self.spend(seat, dict.fromkeys(places, LOAN_FEE), "return stars")
            if choice in places:
                self.sign(seat, drawn, places[choice], LOAN_FEE)
            self.return_stars(seat, drawn)

    # Dead or Alive and Tombstone cards

    def draw_card(self, seat, pile):
        """Follows the top card, and returns the name of its effect."""
        entry = self.expect("draw_card", seat, pile=int(pile == "tombstone"))["entry"]
        self.piles[pile].draw(entry)
        card = self.pack[pile][entry]
        effect = card["effect"]
        kept = effect == "major_award" and self.complete(seat)
        if not kept:
            self.piles[pile].put_under(entry)
        match effect:
            case "major_award" if kept:
                self.win_award(seat, self.award_of_entry[entry])
            case "major_award":
                self.note("award missed")
            case "collect" | "pay":
                self.follow_money_card(seat, card)
            case "move":
                self.move(seat, card["steps"])
                self.resolve_space(seat)
            case "go_to":
                self.go_to(seat, card["to"])
                self.resolve_space(seat)
            case "miss_turn":
                self.turns_to_miss[seat] += 1
            case "loan" if self.productions(seat) and self.takes_trip(seat, "agency"):
                self.borrow_star(seat)
            case "award_trip" if self.takes_trip(seat, "tombstone") and self.productions(seat):
                self.draw_card(seat, "tombstone")
        return effect

    def win_award(self, seat, award):
        self.expect("win_award", seat, card=award)
        self.hands[seat].add(award)
        self.place_awards(seat)
        self.check_target("an award")

    def follow_money_card(self, seat, card):
        titles = self.productions(seat)
        times = {None: 1, "production": len(titles), "star": sum(self.stars_on(seat, title) for title in titles)}
        amount = units(card["amount"]) * times[card.get("per")]
        for other in self.others(seat) if card.get("each_player") else [BANK]:
            payer, payee = (seat, other) if card["effect"] == "pay" else (other, seat)
            self.settle(payer, payee, amount, Reason.CARD)


def referee(match):
    Referee(match)()
