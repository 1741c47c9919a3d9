"""Creepy Freaks for a shared network: each choice is described by what it deals now, and by the reply that it allows.

Nothing here names a figure by its place in the team, so one network plays any teams of any size.
"""

from freaks_agents.games.creepy_freaks.decoded_position import Position, opponents_of, read_position
from freaks_agents.games.creepy_freaks.encoded_choices import MOVE_WIDTH, PICK_WIDTH, describe_choices
from freaks_agents.networks.encoders import WrittenEncoder, copy_run
from freaks_env.core import (
    Floats,
    Kernel,
    Layout,
    Longs,
    Part,
    Records,
    count_bits,
    lowest_bit,
    rule,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PICK, STAY, action_names
from freaks_env.games.creepy_freaks.state import MAX_DIAL, MAX_SEATS, MAX_TEAM, SCARE_TYPES, STAR, Phase, Setup

_TEAM_WIDTH, _TYPES, _FEW = 12, len(SCARE_TYPES), 4
_MOST = 32.0  # no feature comes near it
_LAYOUT = Layout(
    [
        Part("phase", (len(Phase),), "as in the observation"),
        Part("die", (6,), "as in the observation"),
        Part("turns_left", (1,), "as in the observation"),
        Part("table", (3,), "four play; a knockout wins; the team size / 16"),
        Part(
            "teams",
            (MAX_SEATS, _TEAM_WIDTH),
            "one-hot: two, three, or four figures are left; figures as a share of the team; has the most alone; ties "
            "for the most; as means over the full team: clicks left / 6, scares needed / 4, and harm that a figure "
            "does; the two highest shares that a scare takes from its figures; clicks left / 12 of its strongest",
            high=_MOST,
        ),
        Part("types", (2, 2, _TYPES), "own and opposing figures by scare type: their number; their clicks", high=_MOST),
        Part("board", (2, 8, 8), "as in the observation"),
        Part("chosen", (_TYPES + 3,), "the figure being moved: its type; clicks left; menace; frailty", high=_MOST),
        Part("moves", (COPY_TYPE, MOVE_WIDTH), "see `choices`; placings are among them", high=_MOST, first_action=STAY),
        Part("copies", (STAR, 2), "as in the observation", high=_MOST, first_action=COPY_TYPE),
        Part("picks", (MAX_TEAM, PICK_WIDTH), "see `choices`", high=_MOST, first_action=PICK),
    ]
)
_PHASE, _DIE, _TURNS, _TABLE, _TEAMS, _BY_TYPE, _BOARD, _CHOSEN, _MOVES, _COPIES, _PICKS = (
    part.start for part in _LAYOUT.values()
)


@rule
def _describe_team(position: Position, setup: Setup, seat: int, out: Floats) -> None:
    at, figures, size = _TEAMS + seat * _TEAM_WIDTH, position.in_play[seat], setup.team_size
    count, most_of_others = count_bits(figures), 0
    opponents = max(count_bits(opponents_of(position, setup, seat)), 1)
    for other in range(setup.num_players):
        most_of_others = max(most_of_others, count_bits(position.in_play[other]) if other != seat else 0)
    if 2 <= count <= _FEW:
        out[at + count - 2] = 1
    out[at + 3], out[at + 4], out[at + 5] = count / size, count > most_of_others, count == most_of_others
    weight = _FEW / size / (setup.num_players - 1 if seat else 1)
    while figures:
        figure, figures = lowest_bit(figures), without_lowest_bit(figures)
        position.menace[figure] /= opponents
        position.frailty[figure] /= opponents
        left, frailty = position.left[figure], position.frailty[figure]
        out[at + 6] += left / 6 / size
        out[at + 7] += 1 / max(frailty, 1 / MAX_DIAL) / 4 / size
        out[at + 8] += position.menace[figure] / size
        out[at + 9], out[at + 10] = max(out[at + 9], frailty), max(out[at + 10], min(out[at + 9], frailty))
        out[at + 11] = max(out[at + 11], left / MAX_DIAL)
        by_type = _BY_TYPE + min(seat, 1) * 2 * _TYPES + position.scare_type[figure]
        out[by_type] += weight
        out[by_type + _TYPES] += weight * left / 6
        if figure == position.chosen:
            out[_CHOSEN + position.scare_type[figure]], out[_CHOSEN + _TYPES] = 1, left / 6
            out[_CHOSEN + _TYPES + 1], out[_CHOSEN + _TYPES + 2] = position.menace[figure], frailty


@Kernel
def _encode_rows(positions: Records, setups: Records, observations: Floats, rows: Longs, encoded: Floats) -> None:
    position, setup = positions[0], setups[0]
    for index in range(len(rows)):
        observation, out = observations[rows[index]], encoded[index]
        for column in range(len(out)):
            out[column] = 0
        copy_run(observation, setup.at.phase, out, _PHASE, _DIE - _PHASE)
        copy_run(observation, setup.at.die, out, _DIE, _TABLE - _DIE)
        copy_run(observation, setup.at.board, out, _BOARD, _CHOSEN - _BOARD)
        copy_run(observation, setup.at.copies, out, _COPIES, _PICKS - _COPIES)
        out[_TABLE], out[_TABLE + 1] = setup.num_players == MAX_SEATS, setup.knockout_wins
        out[_TABLE + 2] = setup.team_size / MAX_TEAM
        read_position(position, setup, observation)
        for seat in range(setup.num_players):
            _describe_team(position, setup, seat, out)
        die = 0
        for face in range(6):
            die += (face + 1) * int(out[_DIE + face])
        for phase in range(_DIE):
            if out[_PHASE + phase] and observation[setup.at.decider]:
                describe_choices(position, setup, phase, die, out, _MOVES, _PICKS)


class GameEncoder(WrittenEncoder):
    """The encoder of Creepy Freaks at any table."""

    shape = _LAYOUT, MAX_SEATS, tuple(action_names(MAX_TEAM))
    scratch_type, kernel = Position, _encode_rows
