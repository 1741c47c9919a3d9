"""Hand-built positions of HorrorClix. Seat 0 is to play, and the game is cut off after `turns` turns."""

import math

import numpy as np

import freaks_env
from freaks_env.games.horrorclix.board import PROPERTY_AT
from freaks_env.games.horrorclix.state import ALL_CARDS, Phase
from tests.playing import started

DIAL = [[10, 17, 2], [9, 16, 2], [8, 15, 1], [7, 14, 1]]
PACK = {
    "format_version": 1,
    "game": "horrorclix",
    "name": "for tests",
    "monsters": [
        {"name": "Plain", "dial": DIAL},
        {"name": "Feeble", "dial": [[0, 30, 0]]},
        {"name": "Mighty", "dial": [[30, 0, 12]] * 2},
    ],
    "dart_levels": [{"name": "sharp", "spread": 20}, {"name": "wild", "spread": 40}],
    "film_levels": [{"name": "casual", "recall": 0.2}, {"name": "buff", "recall": 0.5}],
    "contests": [
        {"name": "quoits", "skill": "darts", "odds": [[0.5, 0.8], [0.1, 0.5]]},
        {"name": "quiz", "skill": "films", "odds": [[0.4, 0.2], [0.7, 0.6]]},
    ],
    "words": ["cat", "cot", "cut", "dog", "moon", "noon", "mood", "book"],
}
GAMES = 8192  # enough to test odds
FAR_AWAY = 25  # where opponents stand unless a test says otherwise


def bits(indices):
    return sum(1 << int(index) for index in indices)


def deeds(*spaces):
    return bits(PROPERTY_AT[space] for space in spaces)


def table(turns=1, owned=None, hands=None, fields=None, **options):
    """`owned` and `hands` map seats to spaces and cards; `fields` maps a state field to its values by seat."""
    env = started("horrorclix", **{"content": PACK, "max_turns": turns, "dart_skill": "sharp", **options})
    state, players = env.position, env.game.num_players
    state.phase, state.turn_player, state.decider = Phase.ROLL, 0, 0
    state.monster[:players], state.space[1:players] = 0, FAR_AWAY
    for seat, spaces in (owned or {}).items():
        state.owned[seat] = deeds(*spaces)
    for seat, cards in (hands or {}).items():
        state.hand[seat] = bits(cards)
    state.pile = ALL_CARDS & ~int(state.hand.sum())
    for field, values in (fields or {}).items():
        state[field][: len(values)] = values
    env.events.clear()
    return env


def roll(env, *dice):
    env.batch.script_dice(dice)
    env.play_on()
    env.batch.check_invariants()
    return env


def land(space, dice=(), **arguments):
    """Seat 0 lands on a space by rolling 1 and 2. Any further `dice` come next."""
    env = table(**arguments)
    second = 3 if space == 33 else 2  # nobody can stand on Go To Jail
    env.position.space[0] = (space - 1 - second) % 40
    return roll(env, 1, second, *dice)


def challenging(**arguments):
    """Seat 0 has landed on seat 1's Oriental Avenue."""
    return land(6, owned={1: [6]}, **arguments)


def cards(env):
    return [int(hand).bit_count() for hand in env.position.hand[: env.game.num_players]]


def kinds(events):
    return [event.kind for event in events]


def only(events, kind):
    return [event for event in events if event.kind == kind]


def part(env, agent, name):
    return env.observation_layout.split(env.observe(agent)["observation"])[name]


def off_by(right, up, spread=20):
    """The two dice that put a dart so many millimetres from its aim."""
    right = right or 1e-4
    away = math.hypot(right, up)
    radius = math.exp(-((away / spread) ** 2) / 4)
    return [(1 + radius * right / away) / 2, (1 + radius * up / away) / 2]


def dealing(env, first, second):
    """The two dice that deal these words."""
    one, other = env.game.words.index(first), env.game.words.index(second)
    return [one, other - (other > one)]


def copies_of(env, count=GAMES, **arguments):
    """A batch in this position, with different dice in each game."""
    batch = freaks_env.make_batch(env.game, count, seed=0, copy=False, auto_reset=False, **arguments)
    batch.reset()
    batch.states[:] = env.position
    batch.play_on()
    return batch


def step_all(batch, name):
    batch.step(np.full(batch.num_envs, batch.game.action_names.index(name)))
