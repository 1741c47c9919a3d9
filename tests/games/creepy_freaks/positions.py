"""Hand-built positions of Creepy Freaks, on figures made to show one rule each."""

from freaks_env.games.creepy_freaks.rules import pick_up, put_down
from freaks_env.games.creepy_freaks.state import DIRECTIONS, GONE, Phase
from tests.playing import legal_names, play, started

GAME = "creepy_freaks"
CROSS = ("forward", "right", "back", "left")


def printed(name, scare, bars=CROSS, clicks=6, weaknesses=()):
    return {"name": name, "scare": scare, "bars": list(bars), "clicks": clicks, "weaknesses": dict(weaknesses)}


FIGURES = [
    printed("kid", "star"),
    printed("plain", "eye"),
    printed("snotty", "snot"),
    printed("stinky", "stink"),
    printed("copycat", "copy"),
    printed("spinner", "eye", DIRECTIONS),
    printed("lopsided", "eye", ("forward", "forward-right")),
    printed("timid", "mouth", clicks=8, weaknesses={2: "snot", 4: "stink", 6: "snot"}),
    printed("queasy", "vomit", weaknesses={3: "stink"}),
]
NAMES = [figure["name"] for figure in FIGURES]
PACK = {"format_version": 1, "game": GAME, "name": "test figures", "figures": FIGURES}


def square_number(name):
    return "abcdefgh".index(name[0]) + 8 * (int(name[1]) - 1)


def square_name(number):
    return "abcdefgh"[number % 8] + str(number // 8 + 1)


def position(*teams, die=6, turn=0, **options):
    """A game in which `turn` has just rolled. A team reads "plain d4, kid a1, timid d5 3": the 3 is clicks so far.

    Each team is filled up with figures that have run away, so an empty team is out.
    """
    placed = [[entry.split() for entry in team.split(",") if entry] for team in teams]
    size, rosters = 4 if max(map(len, placed)) < 4 else 6, []
    for entries in placed:
        names = [entry[0] for entry in entries]
        rosters.append([*names, *["kid"] * ("kid" not in names), *["plain"] * size][:size])
    env = started(GAME, content=PACK, teams=rosters, num_players=len(teams), placement="random", **options)
    state = env.position
    for figure in range(size * len(teams)):
        pick_up(state, figure // size, figure)
        state.clicks[figure] = FIGURES[state.kind[figure]]["clicks"]
    for seat, entries in enumerate(placed):
        state.is_out[seat] = not entries
        for figure, (_, square, *clicks) in enumerate(entries, start=seat * size):
            put_down(state, seat, figure, square_number(square))
            state.clicks[figure] = int(*clicks)
    state.phase, state.die, state.turn_player, state.decider = Phase.PICK_TO_MOVE, die, turn, turn
    env.play_on()
    env.batch.check_invariants()
    return env


def take_turn(env, *actions, figure="A", dice=None):
    """Picks a figure and plays these actions, or stays."""
    return play(env, f"pick figure {figure}", *(actions or ["stay"]), dice=dice)


def clicks_by_square(env):
    """How far the dial of each figure on the board has turned."""
    count = env.game.num_players * env.game.options.team_size
    squares, clicks = env.position.square[:count], env.position.clicks[:count]
    return {square_name(square): int(turned) for square, turned in zip(squares, clicks, strict=True) if square != GONE}


def scared(env):
    return {square: clicks for square, clicks in clicks_by_square(env).items() if clicks}


def set_up(**options):
    """Plays the placing, always taking the last choice. Returns the game, and each seat's squares in order."""
    env = started(GAME, **options)
    while env.events[-1].kind != "roll":
        play(env, max(legal_names(env)))
    placings = [event for event in env.events if event.kind == "place"]
    seats = range(env.game.num_players)
    return env, [[square_name(event["square"]) for event in placings if event.player == seat] for seat in seats]


def winners(env):
    """The seats that won a game that ended by the rules, or None while it goes on."""
    assert not any(env.truncations.values())
    if not any(env.terminations.values()):
        return None
    return [seat for seat, reward in enumerate(env.rewards.values()) if reward > 0]
