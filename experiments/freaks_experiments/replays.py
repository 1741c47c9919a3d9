"""Replays: a game as its options, start, seed and actions, and as a transcript or a GIF."""

import copy
import io
import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from PIL import Image
from pydantic import FailFast, Field

from freaks_agents.names import agent_in_old_file, versioned_agent
from freaks_env import FileFormatError, FreaksEnv, FreaksError, IllegalActionError, OptionError, make
from freaks_env.batch_view import Chance
from freaks_env.checks import MAX_SEED, whole_number
from freaks_env.core import CHANCE_NAME, MAX_PLAYERS, AnyGame, Model, Whole, player_name, validate
from freaks_env.files import MAX_JSON_BYTES, expand_home, parse_document, read_text
from freaks_env.positions import index_for
from freaks_env.registry import game_class
from freaks_experiments.files.new_files import write_new
from freaks_experiments.reports.printable import printable

REPLAY_VERSION = 3
MAX_FRAMES = 2000  # Pillow holds every frame of a GIF in memory

_PALETTE_SAMPLES = 5
_LAST_FRAME_SECONDS = 3


class Replay(Model):
    """One game, finished or not, as its seed and actions. A game saved by `freaks play` is a replay too.

    >>> Replay.from_env(env).write("game.json")
    >>> print(*Replay.read("game.json").transcript(seat=0), sep="\\n")

    Attributes:
        game: The game's name, with its version.
        options: Its options; those left out have their defaults.
        content: A user's whole pack as data, never a path. None is the default pack.
        position: The position that the game started from, or None for the beginning.
        chance: "sampled" from the seed, or "explicit": the outcome of each draw is then among the actions.
        seed: The game's seed.
        players: A name for each seat, or none at all. "human" is a person.
        forfeit: Who forfeited a tournament's game, and why.
        actions: Every action so far, in order.
    """

    game: str
    options: dict[str, Any] = Field(default_factory=dict)
    content: dict[str, Any] | None = None
    position: dict[str, Any] | None = None
    chance: Chance = "sampled"
    seed: Whole = Field(ge=0, le=MAX_SEED)
    players: Annotated[tuple[str, ...], FailFast()] = ()
    forfeit: str | None = None
    actions: Annotated[tuple[Annotated[Whole, Field(ge=-MAX_SEED, le=MAX_SEED)], ...], FailFast()]

    @classmethod
    def from_env(cls, env: FreaksEnv, players: Sequence[str] = ()) -> Self:
        """The game that an environment has played since its last reset.

        Args:
            env: From `freaks_env.make`, wrapped or not.
            players: A name for each seat. A built-in agent's is recorded with its version.

        Raises:
            OptionError: The seed and the actions do not give this game.
        """
        env = env.unwrapped
        if not env.is_replayable:
            raise OptionError(
                "this game cannot be replayed from its seed: its dice were scripted, or its state was set or sampled"
            )
        names = [versioned_agent(name, env.game) for name in players]
        spec = env.game.spec() | ({"positions": [env.start_position]} if env.start_position else {})
        return cls._from_spec(spec, env.game_seed, chance=env.batch.chance, actions=env.actions, players=names)

    @classmethod
    def from_tournament(cls, folder: str | Path, number: int) -> Self:
        """One game of a tournament, by its number in games.csv."""
        from freaks_experiments.tournament import read_game

        spec, seed, actions, agents, forfeit = read_game(folder, number)
        return cls._from_spec(spec, seed, actions=actions, players=agents, forfeit=forfeit)

    @classmethod
    def _from_spec(cls, spec: dict[str, Any], seed: int, **fields: Any) -> Self:
        options = dict(spec)
        if positions := options.pop("positions", None):
            fields["position"] = positions[index_for(seed, len(positions))]
        return cls(game=options.pop("game"), content=options.pop("content"), options=options, seed=seed, **fields)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Reads a replay file of this release or an earlier one.

        Raises:
            FileFormatError: The file is damaged, its game cannot be loaded, or an action does not fit it.
        """
        path = expand_home(path)
        replay = cls.from_json(read_text(path, MAX_JSON_BYTES), path)
        try:
            replay.play_out()
        except FreaksError as error:
            raise FileFormatError(f"{path}: {error}") from None
        return replay

    @classmethod
    def from_json(cls, text: str | bytes, source: object = "the replay") -> Self:
        """The replay that a file's text holds. Unlike `read`, this does not play its actions to check them.

        Raises:
            FileFormatError: The text is damaged or no replay. The message begins with `source`.
        """
        return validate(cls, parse_document(text, source, "replay", REPLAY_VERSION, _migrate), source, FileFormatError)

    def write(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Writes the replay as JSON. It replaces an existing file only with `overwrite`."""
        write_new(expand_home(path), self.to_json().encode(), overwrite)

    def to_json(self) -> str:
        """The text of its file. There is a line for each field, so that a long game stays a short file."""
        document = {"format": "freaks-replay", "format_version": REPLAY_VERSION, **self.model_dump(mode="json")}
        return "{\n" + ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in document.items()) + "\n}\n"

    def load_game(self) -> AnyGame:
        """The game with this replay's options and content."""
        kind = game_class(self.game)
        validate(kind.options_type, self.options, "options", OptionError)  # so none is taken for an argument
        game = kind(self.content, **self.options)
        if len(self.players) not in (0, game.num_players):
            raise OptionError(f"players has {len(self.players)} names for {game.num_players} seats")
        return game

    def positions(self) -> Iterator[FreaksEnv]:
        """Yields one and the same environment at the start, and again after each action."""
        env = make(self.load_game(), record_events=True, chance=self.chance)
        env.reset(seed=self.seed, options={"position": self.position})
        yield env
        for number, action in enumerate(self.actions, start=1):
            if is_over(env):
                raise IllegalActionError(f"the game is over after {number - 1} of its {len(self.actions)} actions")
            try:
                env.step(action)
            except IllegalActionError as error:
                raise IllegalActionError(f"actions #{number}: {error}") from None
            yield env

    def play_out(self) -> FreaksEnv:
        """An environment at the last position, from which play may go on."""
        return list(self.positions())[-1]

    def export_position(self, step: int | None = None, seat: int | None = None) -> dict[str, Any]:
        """A position of the game as JSON data, which other games can start from.

        Args:
            step: How many actions lead to it; by default all.
            seat: Gives only what this seat knows, with null for the rest. None gives every secret.

        Raises:
            OptionError: There is no such step, or a draw is due at it.
        """
        step = len(self.actions) if step is None else whole_number("step", step, 0, len(self.actions))
        env = next(islice(self.positions(), step, None))
        if env.draw:
            raise OptionError(f"step {step} has no position to write, since a draw is due: {env.draw.question}")
        return env.export_position(_viewer(env.game, seat))

    def transcript(self, seat: int | None = None, *, positions: bool = False) -> Iterator[str]:
        """Yields the game in words, line by line.

        Args:
            seat: Shows only what this seat saw. None shows every secret.
            positions: Adds the position at each decision that is shown.
        """
        game, told = self.load_game(), 0
        viewer = _viewer(game, seat)
        chance = ", explicit chance" if self.chance == "explicit" else ""
        yield f"{game.title} ({game.versioned_name()}), seed {self.seed}{chance}"
        yield from (f"{player_name(each)} is {printable(name)}" for each, name in enumerate(self.players))
        yield ""
        if self.position is not None:
            yield from ("It starts from this position:", next(self.positions()).view(viewer), "")
        before, asked_at = None, 0  # the latest decision, until it is recapped
        for env, action in zip(self.positions(), [*self.actions, None], strict=True):
            yield from env.transcript(viewer, told)
            told = len(env.events)
            if before is not None and (recap := game.recap(before, env.events[asked_at:])):
                before = None
                yield recap
            if not env.draw:
                before, asked_at = env.batch.states.copy()[0], told
            if action is None:
                yield from [game.prompt(env.position, seat)] if is_over(env) else ()
                yield from ("", env.view(viewer))
            elif draw := env.draw:
                yield from [f"> {draw.question} {draw.words(action)}"] if draw.is_visible_to(seat) else ()
            elif viewer in (None, env.agent_selection):  # another's choice may be a secret
                yield from ("", env.view(viewer), "") if positions else ()
                yield f"> {env.agent_selection}: {env.choices().get(action, 'no legal action')}"
        if self.forfeit:
            yield f"\nForfeited: {printable(self.forfeit)}"

    def gif(self, seat: int | None = None, *, seconds: float = 0.6, max_frames: int = 300) -> bytes:
        """The bytes of an animated GIF, with a frame for each position.

        Args:
            seat: Shows only what this seat saw. None shows every secret.
            seconds: How long a frame lasts, from 0.02 to 60.
            max_frames: A longer game is shown at this many evenly spaced positions; at most `MAX_FRAMES`.
        """
        if not 0.02 <= seconds <= 60:
            raise OptionError(f"a frame lasts from 0.02 to 60 seconds; got {seconds}")
        viewer = _viewer(self.load_game(), seat)
        shown = _spread(len(self.actions) + 1, whole_number("max_frames", max_frames, 2, MAX_FRAMES))
        envs = [copy.deepcopy(env) for index, env in enumerate(self.positions()) if index in shown]
        # One palette for all keeps still parts of the picture identical, which is what a GIF can compress.
        samples = [np.asarray(envs[index].picture(viewer)) for index in _spread(len(envs), _PALETTE_SAMPLES)]
        palette = Image.fromarray(np.concatenate(samples)).quantize(255, Image.Quantize.MAXCOVERAGE)
        frames = (env.picture(viewer).quantize(palette=palette, dither=Image.Dither.NONE) for env in envs)
        durations = [1000 * seconds] * (len(envs) - 1) + [1000 * max(seconds, _LAST_FRAME_SECONDS)]
        file = io.BytesIO()
        next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
        return file.getvalue()


def is_over(env: FreaksEnv) -> bool:
    """Whether the environment's game has ended."""
    return not env.batch.latest.action_mask.any() and env.agent_selection != CHANCE_NAME


def legal_actions(env: FreaksEnv) -> list[int]:
    """The current player's legal actions, or a draw's outcomes, in rising order; none once the game is over."""
    if env.agent_selection == CHANCE_NAME:
        return list(env.chance_outcomes())
    return list(env.batch.latest.action_mask[0].nonzero()[0].tolist())


def _migrate(document: dict[str, Any], version: int) -> dict[str, Any]:
    """Version 1 came before agents had versions. Version 3 added `position` and `chance`, which have defaults."""
    players = document.get("players")
    if version == 1 and isinstance(players, list) and len(players) <= MAX_PLAYERS:
        document["players"] = [agent_in_old_file(name) if isinstance(name, str) else name for name in players]
    return document


def _viewer(game: AnyGame, seat: int | None) -> str | None:
    return None if seat is None else player_name(whole_number("seat", seat, 0, game.num_players - 1))


def _spread(count: int, most: int) -> set[int]:
    """Up to `most` evenly spaced indices below `count`, with the first and the last."""
    return set(np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist())
