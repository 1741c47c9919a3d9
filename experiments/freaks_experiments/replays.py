"""Replays: a game as its options, seed and actions, and as a transcript or a GIF."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from PIL import Image
from pydantic import Field

from freaks_env import FileFormatError, FreaksEnv, FreaksError, IllegalActionError, OptionError, make
from freaks_env.checks import MAX_SEED, whole_number
from freaks_env.core import AnyGame, Model, Whole, player_name, validate
from freaks_env.files import read_document
from freaks_env.registry import game_class
from freaks_experiments.files.new_files import write_new

REPLAY_VERSION = 1
MAX_FRAMES = 2000  # Pillow holds every frame of a GIF in memory

_PALETTE_SAMPLES = 5
_LAST_FRAME_SECONDS = 3


class Replay(Model):
    """One game, finished or not. A game saved by `freaks play` is a replay too."""

    game: str
    options: dict[str, Any] = Field(default_factory=dict)
    content: dict[str, Any] | None = None  # a user's whole pack, and never a path
    seed: Whole = Field(ge=0, le=MAX_SEED)
    players: tuple[str, ...] = ()  # by seat
    forfeit: str | None = None  # who forfeited, and why
    actions: tuple[Annotated[Whole, Field(ge=-MAX_SEED, le=MAX_SEED)], ...]

    @classmethod
    def from_env(cls, env: FreaksEnv, players: Sequence[str] = ()) -> Self:
        """The game that an environment has played since its last reset."""
        env = env.unwrapped
        return cls._from_spec(env.game.spec(), seed=env.game_seed, actions=env.actions, players=players)

    @classmethod
    def from_tournament(cls, folder: str | Path, number: int) -> Self:
        """One game of a tournament, by its number in games.csv."""
        from freaks_experiments.tournament import read_game

        spec, seed, actions, agents, forfeit = read_game(folder, number)
        return cls._from_spec(spec, seed=seed, actions=actions, players=agents, forfeit=forfeit)

    @classmethod
    def _from_spec(cls, spec: dict[str, Any], **fields: Any) -> Self:
        options = dict(spec)
        return cls(game=options.pop("game"), content=options.pop("content"), options=options, **fields)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Refuses a file whose game cannot be loaded, or whose actions do not fit it."""
        path = Path(path)
        replay = validate(cls, read_document(path, "replay", REPLAY_VERSION), path, FileFormatError)
        try:
            replay.play_out()
        except FreaksError as error:
            raise FileFormatError(f"{path}: {error}") from None
        return replay

    def write(self, path: str | Path, *, overwrite: bool = False) -> None:
        write_new(Path(path), self.to_json().encode(), overwrite)

    def to_json(self) -> str:
        """A line for each field, so that a long game stays a short file."""
        document = {"format": "freaks-replay", "format_version": REPLAY_VERSION, **self.model_dump(mode="json")}
        return "{\n" + ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in document.items()) + "\n}\n"

    def load_game(self) -> AnyGame:
        kind = game_class(self.game)
        validate(kind.options_type, self.options, "options", OptionError)  # so none is taken for an argument
        game = kind(self.content, **self.options)
        if len(self.players) not in (0, game.num_players):
            raise OptionError(f"players has {len(self.players)} names for {game.num_players} seats")
        return game

    def positions(self) -> Iterator[FreaksEnv]:
        """One environment, at the start and then after each action."""
        env = make(self.load_game(), record_events=True)
        env.reset(seed=self.seed)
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

    def transcript(self, seat: int | None = None, *, positions: bool = False) -> Iterator[str]:
        """The game in words, as one seat saw it or with every secret. `positions` adds the one at each decision."""
        game, told = self.load_game(), 0
        viewer = None if seat is None else player_name(_checked_seat(game, seat))
        yield f"{game.title} ({game.versioned_name()}), seed {self.seed}"
        yield from (f"{player_name(each)} is {name}" for each, name in enumerate(self.players))
        yield ""
        for env, action in zip(self.positions(), [*self.actions, None], strict=True):
            yield from env.transcript(viewer, told)
            told = len(env.events)
            if action is None:
                yield from ("", env.view(viewer))
            elif viewer in (None, env.agent_selection):  # another's choice may be a secret
                yield from ("", env.view(viewer), "") if positions else ()
                yield f"> {env.agent_selection}: {_choice(env, action)}"
        if self.forfeit:
            yield f"\nForfeited: {self.forfeit}"

    def gif(self, seat: int | None = None, *, seconds: float = 0.6, max_frames: int = 300) -> bytes:
        """A frame for each position, or for `max_frames` evenly spaced ones if there are more."""
        if not 0.02 <= seconds <= 60:
            raise OptionError(f"a frame lasts from 0.02 to 60 seconds; got {seconds}")
        game = self.load_game()
        viewer = None if seat is None else _checked_seat(game, seat)
        shown = _spread(len(self.actions) + 1, whole_number("max_frames", max_frames, 2, MAX_FRAMES))
        states = [env.batch.states.copy()[0] for index, env in enumerate(self.positions()) if index in shown]
        # One palette for all keeps still parts of the picture identical, which is what a GIF can compress.
        samples = [np.asarray(game.draw(states[index], viewer)) for index in _spread(len(states), _PALETTE_SAMPLES)]
        palette = Image.fromarray(np.concatenate(samples)).quantize(255, Image.Quantize.MAXCOVERAGE)
        frames = (game.draw(state, viewer).quantize(palette=palette, dither=Image.Dither.NONE) for state in states)
        durations = [1000 * seconds] * (len(states) - 1) + [1000 * max(seconds, _LAST_FRAME_SECONDS)]
        file = io.BytesIO()
        next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
        return file.getvalue()


def is_over(env: FreaksEnv) -> bool:
    return not env.batch.latest.action_mask.any()


def legal_actions(env: FreaksEnv) -> list[int]:
    return [int(action) for action in np.flatnonzero(env.batch.latest.action_mask[0])]


def _choice(env: FreaksEnv, action: int) -> str:
    return env.game.describe_action(env.position, action) if action in legal_actions(env) else "no legal action"


def _checked_seat(game: AnyGame, seat: int) -> int:
    return whole_number("seat", seat, 0, game.num_players - 1)


def _spread(count: int, most: int) -> set[int]:
    """Up to `most` evenly spaced indices below `count`, with the first and the last."""
    return set(np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist())
