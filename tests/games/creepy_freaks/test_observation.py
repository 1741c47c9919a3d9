"""Every feature of the observation, against a slow reckoning with the referee's figures and moves."""

from types import SimpleNamespace

import numpy as np
import pytest

from freaks_env.games.creepy_freaks.state import GONE, SCARE_TYPES
from tests.games.creepy_freaks.positions import GAME, position
from tests.playing import started
from tests.referees.creepy_freaks import BARS, ORDINARY, Figure, Referee, shifted
from tools.mixed_player import MixedPlayer

PHASES = ["pick_to_place", "place", "pick_to_move", "move", "copy"]


class Reckoning(Referee):
    def __init__(self, env):
        super().__init__(SimpleNamespace(options=env.game.options.model_dump()))
        self.game, self.state, self.size = env.game, env.position, env.game.options.team_size
        self.figures = {}
        for number in range(self.size * len(self.seats)):
            square, kind = int(self.state.square[number]), self.state.kind[number]
            if square != GONE:
                printed, at = env.game.pack.figures[kind].model_dump(), divmod(square, 8)[::-1] if square >= 0 else None
                self.figures[number] = Figure(number, kind, number // self.size, "", printed, at)
                self.figures[number].circle = int(self.state.clicks[number])
        self.board = {figure.square: figure for figure in self.figures.values() if figure.square}

    def opposing(self, seat):
        return [figure for figure in self.board.values() if figure.seat != seat]

    def pointed_at(self, figure, square):
        return {shifted(square, self.edges[figure.seat], *BARS[bar]) for bar in figure.printed["bars"]}

    def copyable(self, seat):
        return {figure.printed["scare"] for figure in self.opposing(seat)} & {*ORDINARY}

    def harm(self, figure, square, types=None):
        """For each victim of a scare from this square: the clicks dealt, and their share of its clicks left."""
        scare = figure.printed["scare"]
        types = types or {scare, *(self.copyable(figure.seat) if scare == "copy" else ())}
        victims = [each for each in self.opposing(figure.seat) if each.square in self.pointed_at(figure, square)]
        dealt = [max(self.next_circle(victim, each) for each in types) - victim.circle for victim in victims]
        return np.array(dealt), np.array(dealt) / [victim.clicks_left for victim in victims]

    def in_reach(self, seat, die):
        ends = [(figure, end) for figure in self.opposing(seat) for end in self.moves(figure, die).values()]
        return {square for figure, end in ends for square in self.pointed_at(figure, end)}

    def parts(self, seat):
        state, players = self.state, len(self.seats)
        parts = {name: np.zeros(part.shape) for name, part in self.game.layout.items()}
        parts["turns_left"][0] = 1 - state.turns / self.options["max_turns"]
        edge = self.edges[seat]
        as_seen = {shifted(edge[0], edge, file, row): (file, row) for file in range(8) for row in range(8)}
        for figure in self.figures.values():
            offset, printed = (figure.seat - seat) % players, figure.printed
            file, row = as_seen.get(figure.square, (0, 0))
            parts["figures"][offset, figure.number % self.size] = [
                *(figure.square is not None, 0, file / 7, row / 7, figure.clicks_left / 12),
                *(bar in printed["bars"] for bar in BARS),
                *(printed["scare"] == each for each in SCARE_TYPES),
                *((self.next_circle(figure, each) - figure.circle) / figure.clicks_left for each in SCARE_TYPES[:13]),
            ]
            if figure.square:
                parts["board"][min(offset, 1), row, file] = 1
                parts["team_strength"][offset] += 1 / self.size
        if state.status:
            return parts
        phase, offset = self.game.phase_name(state), (state.decider - seat) % players
        parts["phase"][PHASES.index(phase)] = parts["decider"][offset] = 1
        parts["die"][state.die - 1] = "place" not in phase
        parts["figures"][offset, state.chosen % self.size, 1] = "pick" not in phase
        if seat == state.decider and "place" not in phase:
            getattr(self, f"fill_{phase}")(parts, self.figures.get(state.chosen))
        return parts

    def fill_pick_to_move(self, parts, _):
        seat = self.state.decider
        for figure in self.team(seat):
            harms = [self.harm(figure, end) for end in self.moves(figure, self.state.die).values()]
            dealt, shares = (np.concatenate(each).max(initial=0) for each in zip(*harms, strict=True))
            parts["picks"][figure.number % self.size] = [
                *(dealt / 4, shares, shares == 1, any(len(each) > 1 for each, _ in harms)),
                *(figure.square in self.in_reach(seat, 0), figure.clicks_left / 4),
            ]

    def fill_move(self, parts, figure):
        for name, end in self.moves(figure, self.state.die).items():
            dealt, shares = self.harm(figure, end)
            self.board[end] = self.board.pop(figure.square)
            danger = sum(0.5 * (end in self.in_reach(figure.seat, die)) for die in (3, 6))
            self.board[figure.square] = self.board.pop(end)
            parts["moves"][self.game.action_names.index(name)] = [sum(dealt) / 4, sum(shares), sum(shares == 1), danger]

    def fill_copy(self, parts, figure):
        for each in self.copyable(figure.seat):
            dealt, shares = self.harm(figure, figure.square, {each})
            parts["copies"][ORDINARY.index(each)] = [sum(dealt) / 4, sum(shares)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"team_size": 10, "teams": "random", "max_turns": 40},
        {"num_players": 4, "team_size": 6, "max_turns": 40},
        {"num_players": 4, "teams": "random"},
    ],
    ids=str,
)
def test_every_feature_equals_its_slow_reckoning(options):
    env, used = started(GAME, **options), set()
    player = MixedPlayer(env)
    for count, agent in enumerate(env.agent_iter()):
        reckoning = Reckoning(env)
        for observer in {agent, env.possible_agents[count % env.game.num_players]}:
            seen = env.observation_layout.split(env.observe(observer)["observation"])
            for name, wanted in reckoning.parts(env.seat_of(observer)).items():
                assert np.abs(seen[name] - wanted).max() < 1e-5, f"{name}, for {observer}:\n{env.view()}"
                used |= {name} if wanted.any() else set()
        env.step(player.act(env))
    assert set(env.observation_layout) - used <= ({"copies"} if "teams" in options else set())


def test_a_position_looks_the_same_from_every_edge():
    def turned(square):
        return "abcdefgh"[int(square[1]) - 1] + str(8 - "abcdefgh".index(square[0]))

    teams = [[("lopsided", "c2"), ("kid", "e4")], [("timid", "c5"), ("kid", "b6")]]
    teams += [[("snotty", "e5"), ("kid", "g7")], [("spinner", "f4"), ("kid", "h2")]]
    seen = []
    for seat in range(4):
        env = position(*(", ".join(map(" ".join, team)) for team in teams), turn=seat)
        seen.append([env.last()[0]])
        env.step(env.game.action_names.index("pick figure A"))
        seen[-1].append(env.last()[0])
        teams = [[(name, turned(square)) for name, square in team] for team in [teams[-1], *teams[:-1]]]
    np.testing.assert_equal(seen, [seen[0]] * 4)


def test_the_rows_that_describe_actions_line_up_with_them():
    game = started(GAME).game
    for name, first, last in [
        ("moves", "stay", "move forward-left 6"),
        ("copies", "copy biohazard", "copy vomit"),
        ("picks", "pick figure A", "pick figure D"),
    ]:
        part = game.layout[name]
        assert [game.action_name(part.first_action + row) for row in (0, part.shape[0] - 1)] == [first, last]
