"""Diaper Bird read a second time from its rulebook and our rulings, sharing no code with the product.

A card is a `Card`, and a column is a dictionary from part to card.
"""

from collections import Counter, deque
from typing import NamedTuple

BOLT = "bolt"
OPPOSITE = {"top": "bottom", "bottom": "top"}


class Card(NamedTuple):
    part: str
    mark: int | str | None  # a colour's place in the pack, BOLT, or None for a middle

    @property
    def number(self):
        """As events give it."""
        if self.part == "middle":
            return 10
        return (0 if self.part == "top" else 10) + (9 if self.mark == BOLT else self.mark + 1)


class GameWonError(Exception):
    """Leaves the turn from wherever the winning card was placed."""


def whole_deck(pack):
    deck = Counter({Card("middle", None): pack["middles"]})
    deck.update({Card("top", BOLT): pack["birds"], Card("bottom", BOLT): pack["diapers"]})
    for mark, colour in enumerate(pack["colours"]):
        deck.update({Card("top", mark): colour["tops"], Card("bottom", mark): colour["bottoms"]})
    return deck


def is_big_weirdo(column):
    return len(column) == 3


def bolts(column):
    return sum(card.mark == BOLT for card in column.values())


class Referee:
    def __init__(self, match):
        self.match = match
        self.tables = [[{} for _ in range(5)] for _ in range(match.options["num_players"])]
        self.deck, self.discards = whole_deck(match.pack), Counter()
        self.creeps = deque()  # their columns, the acting one first
        self.seat = match.peek().player

    def __call__(self):
        try:
            for _ in range(self.match.options["max_turns"]):
                self.take_turn()
                self.seat = self.seat_after(1)
        except GameWonError:
            return self.match.end([table is self.table for table in self.tables])
        built = [sum(map(is_big_weirdo, table)) for table in self.tables]
        self.match.note("shared win" if built.count(max(built)) > 1 else "judged win")
        return self.match.end([count == max(built) for count in built], truncated=True)

    @property
    def table(self):
        return self.tables[self.seat]

    def seat_after(self, steps):
        return (self.seat + steps) % len(self.tables)

    def expect(self, kind, **values):
        return self.match.expect(kind, self.seat, **values)

    def choose(self, choices):
        return choices[self.match.ask(self.seat, choices)]

    def is_shmeirdo(self, column):
        return is_big_weirdo(column) and column["top"].mark == column["bottom"].mark

    def unlike_columns(self, table):
        """The columns that no Creep holds, less each that repeats an earlier one."""
        found = {}
        for index, column in enumerate(table):
            if not (table is self.table and index in self.creeps) and column not in found.values():
                found[index] = column
        return found

    def loose_cards(self, table):
        columns = self.unlike_columns(table).items()
        return [(index, part) for index, column in columns if not self.is_shmeirdo(column) for part in column]

    def take_turn(self):
        self.expect("turn")
        if self.match.options["count_extras"] == "at_turn_start":
            extras, swapped = self.count_extras(), self.swap_middles()
        else:
            swapped, extras = self.swap_middles(), self.count_extras()
        for _ in range(swapped + 1):
            self.draw_and_play(extra=0)
        for _ in range(extras):
            if not self.choose({"take an extra card": True, "decline the extra cards": False}):
                self.expect("decline")
                break
            self.draw_and_play(extra=1)

    def count_extras(self):
        extras = sum(bolts(column) for column in self.table if is_big_weirdo(column))
        if extras:
            self.expect("extras", count=extras)
        return extras

    def swap_middles(self):
        swapped = 0
        while True:
            middles = [index for index, part in self.loose_cards(self.table) if part == "middle"]
            index = self.choose(
                {"start drawing": None, **{f"swap the middle of column {at + 1}": at for at in middles}}
            )
            if index is None:
                return swapped
            self.expect("swap", column=index)
            if is_big_weirdo(self.table[index]) and bolts(self.table[index]):
                self.match.note(f"swapped under a bolt, counting {self.match.options['count_extras']}")
            self.discards[self.table[index].pop("middle")] += 1
            swapped += 1

    def draw_and_play(self, extra):
        if not self.deck.total():
            # Nobody has won, so each table has a gap, and the least deck allowed would fill them all.
            assert self.discards.total(), "no card is left to draw"
            self.match.expect("reshuffle", None, count=self.discards.total())
            self.deck, self.discards = self.discards, Counter()
        number = self.expect("draw", extra=extra)["card"]
        left = {card.number: card for card in +self.deck}
        assert number in left, f"card {number} was drawn, and the deck holds none"
        self.deck[left[number]] -= 1
        self.play(left[number])
        while self.creeps:
            self.let_creep_act()

    def can_attach(self, card, column):
        if list(column) != [OPPOSITE.get(card.part)]:
            return False
        marks = {card.mark, column[OPPOSITE[card.part]].mark}
        return len(marks) == 1 or BOLT in marks

    def play(self, card):
        choices = {}
        for index, column in self.unlike_columns(self.table).items():
            if card.part not in column:
                choices[f"place in column {index + 1}"] = ("place", index)
            if self.can_attach(card, column):
                choices[f"make a creep in column {index + 1}"] = ("creep", index)
        if not choices:
            self.expect("discard", card=card.number)
            self.discards[card] += 1
            if self.creeps:
                self.match.note("loot discarded")
            return
        way, index = self.choose(choices)
        self.expect(way, card=card.number, column=index)
        column = self.table[index]
        column[card.part] = card
        if way == "creep":
            self.creeps.append(index)
            self.match.note(f"creep with {bolts(column)} bolts")
            self.match.note(f"{len(self.creeps)} creeps in line")
        elif is_big_weirdo(column):
            self.expect("big_weirdo", column=index, shmeirdo=int(self.is_shmeirdo(column)), bolts=bolts(column))
            self.match.note(f"big weirdo with {bolts(column)} bolts")
            self.stop_if_won()

    def stop_if_won(self):
        three = sum(map(self.is_shmeirdo, self.table)) == 3
        if three or all(map(is_big_weirdo, self.table)):
            self.match.note("won by shmeirdos" if three else "won by big weirdos")
            if self.creeps:
                self.match.note("won with loot")
            raise GameWonError

    def let_creep_act(self):
        index = self.creeps[0]
        opponents = {f"rob opponent {steps}": self.seat_after(steps) for steps in range(1, len(self.tables))}
        victims = {name: seat for name, seat in opponents.items() if self.loose_cards(self.tables[seat])}
        loot = []
        if victims:
            victim = self.choose(victims)
            self.expect("rob", victim=victim, column=index)
            while len(loot) < 2 and self.loose_cards(self.tables[victim]):
                loot.append(self.steal(victim))
        self.match.note(f"{len(loot)} stolen")
        for card in loot:
            self.play(card)
        creep = self.table[index]
        self.expect("creep_leaves", column=index, top=creep["top"].number, bottom=creep["bottom"].number)
        self.discards.update(creep.values())
        creep.clear()
        self.creeps.popleft()

    def steal(self, victim):
        loose = self.loose_cards(self.tables[victim])
        index, part = self.choose({f"steal the {part} of column {at + 1}": (at, part) for at, part in loose})
        card = self.tables[victim][index].pop(part)
        self.expect("steal", victim=victim, card=card.number, column=index)
        return card


def referee(match):
    Referee(match)()
