"""HorrorClix Physical Challenge read a second time from its rulebook and our rulings, sharing no code with the product.

A property is known by its space. Each outcome of chance is noted as a `Chance`, so that a test can check the odds.
"""

import math
import re
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple

MONOPOLIES = [
    {1: "Mediterranean Avenue", 3: "Baltic Avenue"},
    {6: "Oriental Avenue", 8: "Vermont Avenue", 9: "Connecticut Avenue"},
    {11: "St. Charles Place", 13: "States Avenue", 14: "Virginia Avenue"},
    {16: "St. James Place", 18: "Tennessee Avenue", 19: "New York Avenue"},
    {21: "Kentucky Avenue", 23: "Indiana Avenue", 24: "Illinois Avenue"},
    {26: "Atlantic Avenue", 27: "Ventnor Avenue", 29: "Marvin Gardens"},
    {31: "Pacific Avenue", 32: "North Carolina Avenue", 34: "Pennsylvania Avenue"},
    {37: "Park Place", 39: "Boardwalk"},
    {5: "Reading Railroad", 15: "Pennsylvania Railroad", 25: "B. & O. Railroad", 35: "Short Line"},
    {12: "Electric Company", 28: "Water Works"},
]
NAMES = {space: name for monopoly in MONOPOLIES for space, name in monopoly.items()}
PROPERTIES = sorted(NAMES)
GO, JAIL, FREE_PARKING, GO_TO_JAIL = 0, 10, 20, 30
TAXES, CHESTS_AND_CHANCES = (4, 38), (2, 7, 17, 22, 33, 36)
LETTER_DIE = "ABCDEFGHIJKLMNOPRSTW"
SECTORS = [20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5]


def point(sector, radius):
    angle = math.radians(18 * SECTORS.index(sector))
    return radius * math.sin(angle), radius * math.cos(angle)


# In millimetres, and in the order that events number them.
AIMS = {
    "aim at the bull": (0, 0),
    **{f"aim at treble {sector}": point(sector, 103) for sector in range(1, 21)},
    **{f"aim at single {sector}": point(sector, 55) for sector in range(1, 21)},
}


def dart_score(x, y):
    """From micrometres. A wire belongs to the inner ring, and to the sector nearer the vertical."""
    radius = math.hypot(x, y)
    if radius <= 15_900:
        return 50 if radius <= 6_350 else 25
    times = 3 if 99_000 < radius <= 107_000 else 2 if 162_000 < radius <= 170_000 else int(radius <= 170_000)
    return times * SECTORS[round(math.degrees(math.atan2(x, y * (1 + 1e-12))) / 18) % 20]


class Chance(NamedTuple):
    what: str
    odds: float
    happened: bool


class PileEmptyError(Exception):
    """Leaves the turn from wherever the last card was drawn."""


@dataclass(eq=False)
class Player:
    seat: int
    levels: dict = field(default_factory=dict)  # by skill: "darts" and "films"
    dial: list = field(default_factory=list)
    click: int = 0
    space: int = GO
    jailed: bool = False
    cards: set = field(default_factory=set)


class Referee:
    def __init__(self, match):
        self.match, self.options, self.pack = match, match.options, match.pack
        self.players = [Player(seat) for seat in range(self.options["num_players"])]
        self.pile, self.owners = set(range(40)), {}

    def __call__(self):
        first = self.roll_off()
        for player in self.players:
            player.levels["darts"] = self.deal_level(player, "dart_skill", "dart_levels", private=False)
            player.levels["films"] = self.deal_level(player, "film_knowledge", "film_levels", private=True)
        for steps in range(len(self.players)):
            self.pick_monster(self.after(first, steps))
        try:
            for turn in range(self.options["max_turns"]):
                player = self.after(first, turn)
                self.take_turn(player)
        except PileEmptyError:
            return self.find_winner(player)
        held = [len(player.cards) for player in self.players]
        self.match.note("judged by cards" if any(held) else "judged with no cards")
        return self.match.end(held if any(held) else [1] * len(held), truncated=True)

    def after(self, player, steps):
        return self.players[(player.seat + steps) % len(self.players)]

    def expect(self, kind, player, /, **values):
        return self.match.expect(kind, player.seat, **values)

    def choose(self, player, choices):
        return choices[self.match.ask(player.seat, choices)]

    def chance(self, what, odds, happened):
        self.match.note(Chance(what, odds, bool(happened)))

    def next_dice(self):
        event = self.match.peek()
        dice = {die: event and event.values.get(die) for die in ("first", "second")}
        assert set(dice.values()) <= {1, 2, 3, 4, 5, 6}, f"expected a roll, and got {event}"
        self.chance("a roll of 7", 1 / 6, sum(dice.values()) == 7)
        return dice

    def roll_off(self):
        rivals = self.players
        while len(rivals) > 1:
            if rivals is not self.players:
                self.match.note("rolled off again")
            rolls = {each: sum(self.expect("roll_off", each, **self.next_dice()).values.values()) for each in rivals}
            rivals = [each for each in rivals if rolls[each] == max(rolls.values())]
        self.expect("go_first", rivals[0])
        return rivals[0]

    def deal_level(self, player, option, key, private):
        names = [level["name"] for level in self.pack[key]]
        wanted = self.options[option][player.seat if len(self.options[option]) > 1 else 0]
        level = self.expect(option, player, private=private)["level"]
        assert level in (range(len(names)) if wanted == "random" else [names.index(wanted)])
        if wanted == "random":
            self.chance(f"the first of {key}", 1 / len(names), level == 0)
        return level

    def pick_monster(self, player):
        monsters = self.pack["monsters"]
        monster = self.choose(player, {f"pick monster {index + 1}": index for index in range(len(monsters))})
        self.expect("pick_monster", player, monster=monster)
        player.dial = monsters[monster]["dial"]

    def take_turn(self, player):
        if player.jailed:
            self.expect("skip_turn", player)
            player.jailed = False
            return
        dice = self.next_dice()
        player.space = space = (player.space + sum(dice.values())) % 40
        self.expect("move", player, **dice, space=space)
        if space == GO_TO_JAIL:
            self.expect("jail", player)
            player.space, player.jailed = JAIL, True
            return
        if space == FREE_PARKING:
            self.draw(player, 3)
        elif space in TAXES:
            self.pay_tax(player)
        elif space in CHESTS_AND_CHANCES:
            claims = {f"claim {NAMES[at]}": at for at, owner in self.owners.items() if owner is not player}
            if claimed := self.choose(player, {"pass": None, **claims}):
                self.challenge(player, claimed, {})
        elif space in NAMES and space not in self.owners:
            self.take(player, space)
        elif space in NAMES and self.owners[space] is not player:
            self.challenge(player, space, {"pass": None})
        self.offer_combat(player)

    def has_monopoly(self, player):
        return any(all(self.owners.get(space) is player for space in monopoly) for monopoly in MONOPOLIES)

    def take(self, player, space):
        owner, bonus = self.owners.get(space), self.has_monopoly(player)
        self.expect("take", player, property=PROPERTIES.index(space), owner=owner.seat if owner else -1)
        self.owners[space] = player
        if self.has_monopoly(player):
            self.match.note("took with a monopoly" if bonus else "completed a first monopoly")
        self.draw(player, 1 + bonus)

    def move_cards(self, kind, player, count, source, target):
        for _ in range(count):
            card = self.expect(kind, player, private=True)["card"]
            assert card in source, f"card {card} is not there to be moved"
            lower_half = sorted(source)[: len(source) // 2]
            if len(source) % 2 == 0:
                self.chance(f"{kind} from the lower half", 0.5, card in lower_half)
            source.remove(card)
            target.add(card)

    def draw(self, player, due):
        count = min(due, len(self.pile))
        self.move_cards("card_drawn", player, count, self.pile, player.cards)
        self.expect("draw", player, cards=count, pile=len(self.pile))
        if not self.pile:
            self.match.note("ended in mid-draw" if count < due else "ended on a whole draw")
            raise PileEmptyError

    def pay_tax(self, player):
        count = min(2, len(player.cards))
        self.move_cards("card_returned", player, count, player.cards, self.pile)
        self.expect("tax", player, cards=count, pile=len(self.pile))
        self.match.note(f"tax of {count}")

    def challenge(self, attacker, space, ways_out):
        standard = ["darts", "titles", "hangman"]
        kinds = [*standard, *(contest["name"] for contest in self.pack.get("contests", []))]
        numbers = [kinds.index(name) for name in self.options["challenges"]]
        choices = {f"challenge to {standard[kind] if kind < 3 else f'contest {kind - 2}'}": kind for kind in numbers}
        kind, defender = self.choose(attacker, choices | ways_out), self.owners[space]
        if kind is None:
            return
        self.expect("challenge", attacker, property=PROPERTIES.index(space), defender=defender.seat, challenge=kind)
        if kind < 3:
            won = (self.darts, self.titles, self.hangman)[kind](attacker, defender)
        else:
            won = self.contest(attacker, defender, self.pack["contests"][kind - 3])
        self.expect("result", attacker, won=int(won))
        self.match.note(f"{kinds[kind]} {'won' if won else 'lost'}")
        if defender.jailed:
            self.match.note("defended from jail")
        if won:
            self.take(attacker, space)

    def beats(self, attacker, defender, game):
        if attacker == defender:
            self.match.note(f"{game} tied")
        return attacker > defender

    def darts(self, attacker, defender):
        totals = {attacker: 0, defender: 0}
        for thrower in ([attacker] * 3 + [defender] * 3) * 3:
            aim = self.match.ask(thrower.seat, AIMS)
            x, y = self.match.peek()["x"], self.match.peek()["y"]
            score = dart_score(x, y)
            totals[thrower] += score
            self.expect("dart", thrower, aim=list(AIMS).index(aim), score=score, total=totals[thrower])
            if self.match.is_explicit:  # only the bed is named
                continue
            spread = self.pack["dart_levels"][thrower.levels["darts"]]["spread"]
            errors = [(landed / 1000 - aimed) / spread for landed, aimed in zip((x, y), AIMS[aim], strict=True)]
            assert math.hypot(*errors) < 7, f"a dart cannot land {errors} spreads from its aim"
            self.chance(f"a dart within {spread} mm", 1 - math.exp(-0.5), math.hypot(*errors) < 1)
            self.chance("a dart high and to the right", 0.25, min(errors) > 0)
        return self.beats(*totals.values(), "darts")

    def titles(self, attacker, defender):
        face = self.expect("letter", attacker)["face"]
        self.chance("a letter from A to J", 0.5, face in range(10))
        listed = sum(re.sub("^(The|An?) ", "", title)[0] == LETTER_DIE[face] for title in self.pack["titles"])
        return self.beats(*(self.write_titles(writer, face, listed) for writer in (attacker, defender)), "titles")

    def write_titles(self, writer, face, listed):
        recall = self.pack["film_levels"][writer.levels["films"]]["recall"]
        if self.match.is_explicit:  # only the count is named
            count = self.expect("title_count", writer)["titles"]
            assert 0 <= count <= listed
            for title in range(listed):
                self.chance("a title", recall, title < count)
            return count
        written = []
        while self.match.peek().kind == "title":
            written.append(self.expect("title", writer, private=True, face=face)["title"])
        assert written == [title for title in range(listed) if title in written]
        self.expect("title_count", writer, titles=len(written))
        for title in range(listed):
            self.chance("a title", recall, title in written)
        self.chance("a letter's last title", recall, listed - 1 in written)
        return len(written)

    def hangman(self, attacker, defender):
        dealt = self.expect("words_dealt", defender, private=True)
        assert dealt["first"] != dealt["second"]
        picked = self.choose(defender, {"pick word 1": dealt["first"], "pick word 2": dealt["second"]})
        self.expect("word_picked", defender, private=True, word=picked)
        word, guessed, misses = self.pack["words"][picked].upper(), set(), 0
        self.expect("blanks", defender, length=len(word))
        while misses < 6 and not guessed >= set(word):
            letter = self.choose(attacker, {f"guess {each}": each for each in ascii_uppercase if each not in guessed})
            guessed.add(letter)
            misses += letter not in word
            places = sum(2**place for place, each in enumerate(word) if each == letter)
            self.expect("guess", attacker, letter=ascii_uppercase.index(letter), places=places, misses=misses)
        return misses < 6

    def contest(self, attacker, defender, contest):
        odds = contest["odds"][attacker.levels[contest["skill"]]][defender.levels[contest["skill"]]]
        won = self.match.peek()["won"] == 1
        self.chance("a contest", odds, won)
        return won

    def in_reach(self, player, other):
        return (player.space - other.space) % 40 in (39, 0, 1)

    def offer_combat(self, player):
        others = {f"attack seat +{steps}": self.after(player, steps) for steps in range(1, len(self.players))}
        targets = {name: other for name, other in others.items() if self.in_reach(player, other)}
        if target := self.choose(player, {"pass": None, **targets}):
            self.attack(player, target)

    def attack(self, player, target):
        dice = self.next_dice()
        roll, (attack, _, damage) = sum(dice.values()), player.dial[player.click]
        reaches = roll + attack >= target.dial[target.click][1]
        hit = roll == 12 or (roll > 2 and reaches)
        self.expect("attack", player, target=target.seat, **dice, hit=int(hit))
        if hit != reaches:
            self.match.note(f"double {roll // 2} overruled the dials")
        if abs(player.space - target.space) == 39:
            self.match.note("attacked round the corner")
        if roll == 2 and self.wound(player, 1):
            self.match.note("killed itself")
        if hit and self.wound(target, damage + (roll == 12)):
            self.draw(player, 3)

    def wound(self, player, clicks):
        """Returns whether the monster dies."""
        player.click += clicks
        self.expect("damage", player, clicks=clicks, clicks_left=max(0, len(player.dial) - player.click))
        if player.click < len(player.dial):
            return False
        self.expect("death", player)
        if player.jailed:
            self.match.note("died in jail")
        self.owners = {space: owner for space, owner in self.owners.items() if owner is not player}
        player.space, player.click, player.jailed = GO, 0, False
        return True

    def find_winner(self, last_drawer):
        if not self.options["magic_card"]:
            return self.match.end([len(player.cards) for player in self.players])
        shown = [self.expect("reveal", self.after(last_drawer, steps))["card"] for steps in range(1, 13)]
        assert len(set(shown) & set(range(40))) == 12, f"{shown} are not twelve cards of one deck"
        (winner,) = (player for player in self.players if shown[-1] in player.cards)
        self.expect("magic_card", winner, card=shown[-1])
        self.chance("a red magic card", 0.5, shown[-1] in range(10, 30))
        return self.match.end([player is winner for player in self.players])


def referee(match):
    Referee(match)()
