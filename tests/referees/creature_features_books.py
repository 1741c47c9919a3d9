"""The Creature Features referee's own books: who has which card and how much money, and the order of the piles.

Sums are in units of $10,000, as in the events. Cards are numbered as the events number them.
"""

from collections import deque
from enum import IntEnum

BANK = WAITING = -1
FIRST_STAR, SECOND_STAR, FIRST_AWARD = 16, 32, 48
Reason = IntEnum("Reason", "START PURCHASE FEE CARD SALE TRADE BANKRUPTCY", start=0)


def units(dollars):
    return int(str(dollars).replace("$", "").replace(",", "")) // 10_000


def is_title(card):
    return card < FIRST_STAR


def is_award(card):
    return card >= FIRST_AWARD


def is_star(card):
    return not is_title(card) and not is_award(card)


def title_of(star):
    return star % FIRST_STAR


class Pile:
    """Shuffled once: the cards that nobody has drawn lie in some order on top of all that were put under."""

    def __init__(self, cards):
        self.unseen, self.known = set(cards), deque()

    def __len__(self):
        return len(self.unseen) + len(self.known)

    def __iter__(self):
        return iter([*self.unseen, *self.known])

    def draw(self, card):
        if self.unseen:
            assert card in self.unseen, f"{card} was drawn, and the top card is one of {sorted(self.unseen)}"
            self.unseen.remove(card)
        else:
            top = self.known.popleft()
            assert card == top, f"{card} was drawn, and the top card is {top}"

    def put_under(self, card):
        self.known.append(card)


class Books:
    """Money moves in `pay` alone, and only by an event that says so."""

    def __init__(self, match):
        self.match, self.pack = match, match.pack
        self.films, self.board = self.pack["films"], self.pack["board"]
        self.film_named = {film["name"]: title for title, film in enumerate(self.films)}
        seats = range(match.options["num_players"])
        self.playing = list(seats)
        self.cash = dict.fromkeys(seats, units("$4,500,000"))
        self.hands = {seat: set() for seat in seats}
        self.token = dict.fromkeys(seats, 0)
        self.for_sale = set(self.film_named.values())
        stars = [first + title for title in self.for_sale for first in (FIRST_STAR, SECOND_STAR)]
        self.stars = Pile(stars)
        self.piles = {name: Pile(range(len(self.pack[name]))) for name in ("dead_or_alive", "tombstone")}
        majors = [entry for entry, card in enumerate(self.pack["tombstone"]) if card["effect"] == "major_award"]
        self.award_of_entry = {entry: FIRST_AWARD + number for number, entry in enumerate(majors)}
        self.award_on = {}
        self.all_cards = sorted([*self.for_sale, *stars, *self.award_of_entry.values()])

    def audit(self):
        """Between turns, each title, star and award is in exactly one place."""
        unwon = [self.award_of_entry[entry] for entry in self.piles["tombstone"] if entry in self.award_of_entry]
        held = [card for hand in self.hands.values() for card in hand]
        assert sorted([*self.for_sale, *self.stars, *unwon, *held]) == self.all_cards

    def bank_price(self, card):
        return units(self.films[card]["cost"] if is_title(card) else 100_000 if is_star(card) else 200_000)

    def worth(self, card):
        return units(self.films[card]["cost"] if is_title(card) else 200_000 if is_star(card) else 300_000)

    def means(self, seat):
        return self.cash[seat] + sum(map(self.bank_price, self.hands[seat]))

    def wealth(self, seat):
        return self.cash[seat] + sum(map(self.worth, self.hands[seat]))

    def owner(self, title):
        return next((seat for seat, hand in self.hands.items() if title in hand), BANK)

    def productions(self, seat):
        return [card for card in self.hands[seat] if is_title(card)]

    def stars_on(self, seat, title):
        return len({FIRST_STAR + title, SECOND_STAR + title} & self.hands[seat])

    def complete(self, seat):
        return [title for title in self.productions(seat) if self.stars_on(seat, title) == 2]

    def fee(self, title):
        awards = list(self.award_on.values()).count(title)
        if awards:
            self.match.note("fee with an award" if awards == 1 else "fee with several awards")
        return units(self.films[title]["fees"][self.stars_on(self.owner(title), title)]) + awards * units(150_000)

    def others(self, seat):
        """Those still in, starting on the left of `seat`."""
        return sorted(set(self.playing) - {seat}, key=lambda other: (other - seat) % len(self.cash))

    def pay(self, payer, payee, amount, reason):
        if not amount:
            return
        about = payee if payer == BANK else payer
        self.match.expect("pay", about, payer=payer, payee=payee, amount=amount, reason=reason)
        if payer != BANK:
            self.cash[payer] -= amount
            assert self.cash[payer] >= 0, f"seat {payer} paid more than it had"
        if payee != BANK:
            self.cash[payee] += amount

    def acquire(self, seat, card, price):
        self.hands[seat].add(card)
        self.pay(seat, BANK, price, Reason.PURCHASE)
        self.place_awards(seat)

    def surrender(self, seat, card):
        """The Bank buys the card. The caller says where it goes."""
        self.match.expect("sell", seat, card=card, price=self.bank_price(card))
        self.hands[seat].remove(card)
        self.award_on.pop(card, None)
        self.pay(BANK, seat, self.bank_price(card), Reason.SALE)

    def put_back(self, card):
        if is_title(card):
            self.for_sale.add(card)
        elif is_star(card):
            self.stars.put_under(card)
        else:
            self.piles["tombstone"].put_under(next(at for at, award in self.award_of_entry.items() if award == card))

    def place_awards(self, seat):
        """An award that is not on a complete production of its holder's goes on the first at or behind the token."""
        complete = self.complete(seat)

        def steps_behind(title):
            return (self.token[seat] - self.board.index(self.films[title]["name"])) % len(self.board)

        for award in sorted(filter(is_award, self.hands[seat])):
            before, nearest = self.award_on.get(award), min(complete, key=steps_behind, default=WAITING)
            if before not in complete and before != nearest:
                self.match.expect("place_award", seat, card=award, film=nearest)
                self.award_on[award] = nearest
                if before is not None:
                    self.match.note("award waits" if nearest == WAITING else "award moved")
