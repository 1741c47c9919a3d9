"""Creepy Freaks read a second time from its rulebook and our rulings, sharing no code with the product.

A square is (column, row) from seat 0's left corner. Events number it `8 * row + column`.
"""

from dataclasses import dataclass

ORDINARY = [
    *("biohazard", "brains", "cloud", "critters", "eye", "hairballs"),
    *("mouth", "potty", "snot", "sound", "stink", "vomit"),
]
# Each bar as (steps to its owner's right, steps ahead).
BARS = {
    "forward": (0, 1),
    "forward-right": (1, 1),
    "right": (1, 0),
    "back-right": (1, -1),
    "back": (0, -1),
    "back-left": (-1, -1),
    "left": (-1, 0),
    "forward-left": (-1, 1),
}
# Each edge's left corner, its player's right, and the way that player faces.
SOUTH, WEST = ((0, 0), (1, 0), (0, 1)), ((0, 7), (0, -1), (1, 0))
NORTH, EAST = ((7, 7), (-1, 0), (0, -1)), ((7, 0), (0, 1), (-1, 0))


def number_of(square):
    return 8 * square[1] + square[0]


def shifted(square, edge, right, ahead):
    _, to_right, facing = edge
    return tuple(square[axis] + right * to_right[axis] + ahead * facing[axis] for axis in (0, 1))


@dataclass(eq=False)
class Figure:
    number: int
    kind: int
    seat: int
    letter: str
    printed: dict
    square: tuple | None = None
    circle: int = 0

    @property
    def ids(self):
        return {"figure": self.number, "kind": self.kind}

    @property
    def clicks_left(self):
        return self.printed["clicks"] - self.circle


class Referee:
    def __init__(self, match):
        self.match, self.options = match, match.options
        self.seats = range(self.options["num_players"])
        self.edges = (SOUTH, NORTH) if len(self.seats) == 2 else (SOUTH, WEST, NORTH, EAST)
        self.board = {}

    def __call__(self):
        teams = [self.form_team(seat) for seat in self.seats]
        self.check_teams([[figure.printed["name"] for figure in team] for team in teams])
        for _ in range(self.options["team_size"]):
            for team in teams:
                self.place_one([figure for figure in team if figure.square is None])
        seat = 0
        for _ in range(self.options["max_turns"]):
            self.take_turn(seat)
            counts = [len(self.team(each)) for each in self.seats]
            ahead = [count == max(counts) for count in counts]
            if 0 in counts and self.options["knockout_wins"]:
                self.match.note("knockout by the leader" if ahead[seat] else "knockout from behind")
                return self.match.end([each == seat for each in self.seats])
            if 0 in counts and sum(ahead) == 1:
                self.match.note("won with rivals still in" if counts.count(0) < len(counts) - 1 else "won outright")
                return self.match.end(ahead)
            if 0 in counts:
                self.match.note("played on after a team went out")
            seat = next(each for each in [*self.seats[seat + 1 :], *self.seats] if counts[each])
        self.match.note("shared win" if sum(ahead) > 1 else "judged win")
        return self.match.end(ahead, truncated=True)

    def team(self, seat):
        return sorted((figure for figure in self.board.values() if figure.seat == seat), key=lambda each: each.number)

    def form_team(self, seat):
        size, team = self.options["team_size"], []
        for member in range(size):
            kind = self.match.expect("join", seat, figure=seat * size + member)["kind"]
            team.append(Figure(seat * size + member, kind, seat, chr(65 + member), self.match.pack["figures"][kind]))
        assert [figure.printed["scare"] for figure in team].count("star") == 1
        return team

    def check_teams(self, names):
        wanted = self.options["teams"]
        if wanted == "starter":
            (starter,) = (team for team in self.match.pack["starter_teams"] if len(team) == len(names[0]))
            assert names == [starter] * len(names)
        elif wanted == "mirror":
            assert names == [names[0]] * len(names)
        elif wanted != "random":
            assert names == wanted

    def open_squares(self, seat):
        """The free squares of the row that must be filled, by file from the player's left."""
        rows = [range(8), range(8)] if len(self.seats) == 2 else [range(2, 6), range(3, 5)]
        edge = self.edges[seat]
        for ahead, files in enumerate(rows):
            squares = {file + 1: shifted(edge[0], edge, file, ahead) for file in files}
            if free := {file: square for file, square in squares.items() if square not in self.board}:
                return free
        raise AssertionError("nowhere to place")

    def choose(self, seat, choices):
        return choices[self.match.ask(seat, choices)]

    def pick(self, figures):
        return self.choose(figures[0].seat, {f"pick figure {figure.letter}": figure for figure in figures})

    def place_one(self, waiting):
        seat = waiting[0].seat
        squares = self.open_squares(seat)
        if self.options["placement"] == "random":
            event = self.match.peek()
            (figure,) = (each for each in waiting if each.number == event["figure"])
            (square,) = (each for each in squares.values() if number_of(each) == event["square"])
        else:
            figure = self.pick(waiting)
            square = self.choose(seat, {f"place on file {file}": square for file, square in squares.items()})
        self.match.expect("place", seat, **figure.ids, square=number_of(square))
        figure.square, self.board[square] = square, figure

    def along(self, figure, bar, steps):
        right, ahead = BARS[bar]
        return shifted(figure.square, self.edges[figure.seat], right * steps, ahead * steps)

    def moves(self, figure, die):
        moves = {"stay": figure.square}
        for bar in figure.printed["bars"]:
            for steps in range(1, die + 1):
                square = self.along(figure, bar, steps)
                if square in self.board or not all(0 <= axis < 8 for axis in square):
                    break
                moves[f"move {bar} {steps}"] = square
        return moves

    def take_turn(self, seat):
        die = self.match.expect("roll", seat)["die"]
        assert 1 <= die <= 6
        figure = self.pick(self.team(seat))
        moves = self.moves(figure, die)
        if len(moves) == 1:
            self.match.note("hemmed in")
        end = self.choose(seat, moves)
        self.match.expect("move", seat, **figure.ids, start=number_of(figure.square), end=number_of(end))
        del self.board[figure.square]
        figure.square, self.board[end] = end, figure
        pointed_at = [self.board.get(self.along(figure, bar, 1)) for bar in figure.printed["bars"]]
        if victims := [each for each in pointed_at if each and each.seat != seat]:
            self.scare(victims, self.scare_type(figure))
            self.send_away(victims)

    def scare_type(self, figure):
        if figure.printed["scare"] != "copy":
            return figure.printed["scare"]
        on_offer = {each.printed["scare"] for each in self.board.values() if each.seat != figure.seat} & {*ORDINARY}
        self.match.note(f"copy with {min(len(on_offer), 2)} on offer")
        if not on_offer:
            return None
        copied = self.choose(figure.seat, {f"copy {each}": each for each in on_offer})
        self.match.expect("copy", figure.seat, scare_type=ORDINARY.index(copied))
        return copied

    def next_circle(self, victim, scare_type):
        pictures = victim.printed.get("weaknesses", {})
        ahead = [int(at) for at, picture in pictures.items() if scare_type in (picture, "star")]
        return min((circle for circle in ahead if circle > victim.circle), default=victim.circle + 1)

    def in_any_order(self, figures):
        """Things that happen at once may be announced in any order."""
        pending = {figure.number: figure for figure in figures}
        while pending:
            event = self.match.peek()
            assert event is not None, f"nothing happened to figures {list(pending)}"
            assert event.values.get("figure") in pending, f"expected news of figures {list(pending)}; got {event}"
            yield pending.pop(event["figure"])

    def scare(self, victims, scare_type):
        if len({victim.seat for victim in victims}) > 1:
            self.match.note("two teams scared at once")
        for victim in self.in_any_order(victims):
            before, victim.circle = victim.circle, self.next_circle(victim, scare_type)
            clicks = victim.circle - before
            self.match.expect("scare", victim.seat, **victim.ids, clicks=clicks, clicks_left=victim.clicks_left)

    def send_away(self, victims):
        for victim in self.in_any_order(each for each in victims if each.clicks_left == 0):
            self.match.expect("freak_out", victim.seat, **victim.ids, alone=0)
            del self.board[victim.square]
        for seat in sorted({victim.seat for victim in victims}):
            if len(self.team(seat)) < 2:
                self.match.note(f"team out with {len(self.team(seat))} left")
                for last in self.team(seat):
                    self.match.expect("freak_out", seat, **last.ids, alone=1)
                    del self.board[last.square]
                self.match.expect("team_out", seat)


def referee(match):
    Referee(match)()
