"""Plays games in front of a referee: a second, plain-Python reading of a game's rulebook and our rulings.

A referee is a function `referee(match)` that imports nothing of the product. It walks through one whole game as
the rulebook would, keeps the position by itself, and tells the `Match` what must happen next:

    def referee(match):
        die = match.expect("roll", seat)["die"]             # chance is read from the event
        choice = match.ask(seat, ["stay", "go"])            # any seat, so out of turn too
        match.expect("draw", seat, private=True, count=2)   # the values that are given must agree
        match.end([1, 0])

Any disagreement is an `AssertionError` that gives the options, the seed and the game's last lines. A test calls
`referee_games` for each set of options, and `assert_covers` on all that those games reached.
"""

import tomllib
from collections import Counter

import pytest

import freaks_env
from tests.playing import legal_names
from tools.mixed_player import MixedPlayer

_LINES_SHOWN = 15


class Match:
    """One game as a referee sees it. `options` and `pack` are plain data; the pack is as `tomllib` reads it."""

    def __init__(self, env, player, pack, reached):
        self.options = env.game.options.model_dump(mode="json")
        self.pack = pack
        self.ended = False
        self._env, self._player, self._reached = env, player, reached
        self._followed = 0
        self._paid = [0.0] * env.game.num_players

    def peek(self):
        """The next event, not yet taken, or None. For what chance alone decides, such as a random order."""
        events = self._env.events
        return events[self._followed] if self._followed < len(events) else None

    def expect(self, kind, player, /, *, private=False, **values):
        """Takes the next event and returns it. `player` is the seat that it is about, or None; `...` takes any.

        A `private` event must be hidden from all but that seat, and any other must be public.
        """
        event = self.peek()
        assert event is not None, f"expected {kind} about {player} with {values}, and nothing happened"
        player = event.player if player is ... else player
        wanted = (kind, player, player if private else None, values)
        found = (event.kind, event.player, event.seen_by, {name: event.values.get(name) for name in values})
        assert found == wanted, f"expected (kind, about, seen by, values) {wanted}, and got {event}"
        self._followed += 1
        self._reached[f"event {kind}"] += 1
        return event

    def ask(self, seat, names, *, always=False):
        """The name of the action that `seat` takes, of exactly these. Every earlier event must have been taken.

        A single action is played unasked, unless being asked is what hides a secret: then pass `always`.
        """
        env, names = self._env, set(names)
        assert names, "the referee allows no action"
        if len(names) == 1 and not always:
            return names.pop()
        assert self.peek() is None, f"expected a decision of seat {seat}, and got {self.peek()}"
        assert not any(env.last()[2:4]), f"expected a decision of seat {seat}, and the game is over"
        assert env.agent_selection == f"player_{seat}", f"expected seat {seat}, and {env.agent_selection} is asked"
        offered = legal_names(env)
        assert offered == names, f"wrongly offered: {sorted(offered - names)}; missing: {sorted(names - offered)}"
        self._reached[f"phase {env.game.phase_name(env.position)}"] += 1
        action = self._player.act(env)
        env.step(action)
        self._paid = [paid + reward for paid, reward in zip(self._paid, env.rewards.values(), strict=True)]
        return env.action_name(action)

    def note(self, label):
        """Counts a rare turn of play, so that a test can require that its games reached it."""
        self._reached[label] += 1

    def end(self, scores, *, truncated=False):
        """The game must be over, with the win shared in proportion to `scores`, and paid accordingly."""
        env, players = self._env, len(self._paid)
        if not env.actions:  # over before anyone was asked: one step reports that
            env.step(0)
            self._paid = list(env.rewards.values())
        assert self.peek() is None, f"expected the end, and got {self.peek()}"
        flags = env.last()[2:4]
        assert flags == (True, truncated), f"expected the end, and (terminated, truncated) is {flags}"
        rewards = [(players * score / sum(scores) - 1) / (players - 1) for score in scores]
        assert self._paid == pytest.approx(rewards, abs=1e-4), f"expected rewards {rewards}, and got {self._paid}"
        self._reached["truncated" if truncated else "finished"] += 1
        self.ended = True


def referee_games(game, referee, games, *, randomness=(1.0, 0.3, 0.05), seed=0, **options):
    """Plays so many games, taking each share of random actions in turn; the heuristic picks the other actions.

    Returns a `Counter` of what they reached: "phase NAME", "event KIND", "finished", "truncated" and any notes.
    `content`, if given, is a pack's path or its data.
    """
    env, reached = freaks_env.make(game, record_events=True, **options), Counter()
    pack = options.get("content") or env.game.default_pack_path()
    if not isinstance(pack, dict):
        with open(pack, "rb") as file:  # noqa: PTH123 (a string or a path)
            pack = tomllib.load(file)
    for number in range(seed, seed + games):
        env.reset(seed=number)
        match = Match(env, MixedPlayer(env, number, randomness[number % len(randomness)]), pack, reached)
        try:
            referee(match)
            assert match.ended, "the referee never called end()"
        except Exception as error:
            error.add_note(f"{game} with {options!s:.300}, seed {number}, after {len(env.actions)} actions:")
            error.add_note("\n".join([*env.transcript()[-_LINES_SHOWN:], "", env.view()]))
            raise
    return reached


def assert_covers(game, reached, *notes, unasked=()):
    """The games reached every phase, every kind of event, both endings, and these notes.

    `unasked` names the phases, in lower case, in which nobody is ever asked.
    """
    loaded = freaks_env.load_game(game)
    phases = {f"phase {phase.name.lower()}" for phase in loaded.phases}
    events = {f"event {kind.name.lower()}" for kind in loaded.event_fields}
    missing = {*phases, *events, "finished", "truncated", *notes} - set(reached)
    assert missing == {f"phase {name}" for name in unasked}, f"the games never reached {sorted(missing)}"
