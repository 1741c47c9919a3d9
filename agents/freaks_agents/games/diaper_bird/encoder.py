"""Diaper Bird for a shared network: columns are counted by their build, whatever their colours and their order."""

from freaks_agents.games.diaper_bird.decoded_position import (
    BUILD,
    BUILDS,
    OUTLOOK,
    Position,
    add_outlook,
    read_position,
)
from freaks_agents.games.diaper_bird.encoded_choices import (
    CHANGE,
    LOOT,
    STEALING,
    describe_loot,
    describe_placings,
    describe_steals,
    describe_swaps,
)
from freaks_agents.networks.encoders import WrittenEncoder, copy_run
from freaks_env.core import MAX_PLAYERS, Floats, Kernel, Layout, Longs, Part, Records, rule
from freaks_env.games.diaper_bird.actions import ATTACH, PLACE, ROB, STEAL, SWAP, action_names
from freaks_env.games.diaper_bird.state import CARD_TRAITS, CARDS_STOLEN, COLUMNS, PART_COUNT, Phase, Setup

_TALLIES, _CARD_KINDS = 4, 4
_PLAYER_WIDTH = _TALLIES + OUTLOOK
_VICTIM_WIDTH = _PLAYER_WIDTH + LOOT
_MOST = 16.0  # no feature comes near it


def _choices(name: str, rows: int, width: int, first_action: int) -> Part:
    return Part(name, (rows, width), "see `choices`", -_MOST, _MOST, first_action)


_LAYOUT = Layout(
    [
        Part("phase", (len(Phase),), "as in the observation"),
        Part("pending", (4,), "as in the observation", high=_MOST),
        Part("table_size", (MAX_PLAYERS + 1,), "one-hot: the number of players"),
        Part("victim", (MAX_PLAYERS,), "as in the observation"),
        Part("hand", (CARDS_STOLEN, _CARD_KINDS), "the cards to be placed: top, middle, bottom; bolt"),
        Part("players", (MAX_PLAYERS, _PLAYER_WIDTH), "as in the observation, and each one's outlook", high=_MOST),
        Part("builds", (3, BUILDS), "columns by build / 2: own; the rivals' mean; the victim's", high=_MOST),
        _choices("places", COLUMNS, CHANGE, PLACE),
        _choices("creeps", COLUMNS, CHANGE + LOOT, ATTACH),
        _choices("swaps", COLUMNS, CHANGE, SWAP),
        _choices("steals", COLUMNS * PART_COUNT, STEALING, STEAL),
        _choices("victims", MAX_PLAYERS - 1, _VICTIM_WIDTH, ROB),
    ]
)
_PHASE, _PENDING, _TABLE, _VICTIM, _HAND, _PLAYERS, _BUILDS, _PLACES, _CREEPS, _SWAPS, _STEALS, _VICTIMS = (
    part.start for part in _LAYOUT.values()
)


@rule
def _describe_table(position: Position, setup: Setup, observation: Floats, out: Floats) -> int:
    """Returns the seat that is being robbed, or 0."""
    copy_run(observation, setup.at.phase, out, _PHASE, _PENDING - _PHASE)
    copy_run(observation, setup.at.pending, out, _PENDING, _TABLE - _PENDING)
    copy_run(observation, setup.at.victim, out, _VICTIM, setup.num_players)
    out[_TABLE + setup.num_players], victim = 1, 0
    for place in range(CARDS_STOLEN):
        copy_run(observation, setup.at.hand + place * CARD_TRAITS, out, _HAND + place * _CARD_KINDS, _CARD_KINDS)
    for seat in range(setup.num_players):
        at, victim = _PLAYERS + seat * _PLAYER_WIDTH, seat if out[_VICTIM + seat] else victim
        copy_run(observation, setup.at.players + seat * _TALLIES, out, at, _TALLIES)
        add_outlook(position, setup, seat, 1.0, out, at + _TALLIES)
        for index in range(COLUMNS):
            build = BUILD[position.columns[seat, index]]
            out[_BUILDS + min(seat, 1) * BUILDS + build] += 0.5 / (setup.num_players - 1) if seat else 0.5
            out[_BUILDS + 2 * BUILDS + build] += 0.5 * out[_VICTIM + seat]
    return victim


@Kernel
def _encode_rows(positions: Records, setups: Records, observations: Floats, rows: Longs, encoded: Floats) -> None:
    position, setup = positions[0], setups[0]
    for index in range(len(rows)):
        observation, out = observations[rows[index]], encoded[index]
        for column in range(len(out)):
            out[column] = 0
        read_position(position, setup, observation)
        victim = _describe_table(position, setup, observation, out)
        if not observation[setup.at.decider]:
            continue
        if out[_PHASE + Phase.PLACE.value]:
            describe_placings(position, setup, out, _PLACES, _CREEPS)
        elif out[_PHASE + Phase.SWAP.value]:
            describe_swaps(position, setup, out, _SWAPS)
        elif out[_PHASE + Phase.STEAL.value]:
            describe_steals(position, setup, victim, out, _STEALS)
        elif out[_PHASE + Phase.ROB.value]:
            for seat in range(1, setup.num_players):
                at = _VICTIMS + (seat - 1) * _VICTIM_WIDTH
                copy_run(out, _PLAYERS + seat * _PLAYER_WIDTH, out, at, _PLAYER_WIDTH)
                describe_loot(position, setup, seat, out, at + _PLAYER_WIDTH)


class GameEncoder(WrittenEncoder):
    """The encoder of Diaper Bird at any table."""

    shape = _LAYOUT, MAX_PLAYERS, tuple(action_names(MAX_PLAYERS))
    scratch_type, kernel = Position, _encode_rows
