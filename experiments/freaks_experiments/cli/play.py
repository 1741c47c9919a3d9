"""freaks play"""

import secrets
import shlex
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freaks_env import OptionError, load_game
from freaks_env.core import key_of
from freaks_env.positions import game_in, read_positions
from freaks_env.registry import game_class
from freaks_experiments.cli.common import AGENT_HELP, GameOptions, ReplaceFlag, parse_pairs, user_path

if TYPE_CHECKING:
    from freaks_experiments.play import LiveGame
    from freaks_experiments.replays import Replay

_SEEDS = 1_000_000_000  # short enough to type again


def command(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="A name from `freaks list`, unless a file names the game.")
    ] = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help=f"human (another person at this terminal), {AGENT_HELP}. Give one for all other seats, or one each.",
            show_default="ppo if one fits, else heuristic",
        ),
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Your seat, counting from 0.", show_default="0")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the dice and the agents' play.", show_default="random")
    ] = None,
    option: GameOptions = None,
    position: Annotated[
        Path | None,
        typer.Option(metavar="FILE", parser=user_path, help="Start from this position, or from one of a list."),
    ] = None,
    chance: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="sampled: the computer rolls and deals. explicit: you enter each roll and card, from a real table.",
            show_default="sampled",
        ),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", parser=user_path, help="Where to save.", show_default="GAME.json, or a free name like it"
        ),
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", parser=user_path, help="Go on with a saved game.")
    ] = None,
    overwrite: ReplaceFlag = False,
) -> None:
    """Play a game in the terminal, against agents or other people.

    You see what has happened since your last decision, the position, and your choices. Type a choice's number, undo,
    hint or help. The game is saved as you play, so you may leave at any time, and watch it again with `freaks replay`.

    \b
    Examples:
      freaks play creepy_freaks
      freaks play diaper_bird --opponent easy --seat 1
      freaks play horrorclix --opponent human --opponent heuristic
      freaks play diaper_bird --chance explicit
      freaks play --position puzzle.json
      freaks play --resume creepy_freaks.json
    """
    from freaks_experiments.files.config_files import pack_files
    from freaks_experiments.files.new_files import require_free
    from freaks_experiments.identity import agent_files
    from freaks_experiments.play import SaveFile
    from freaks_experiments.play.terminal import TerminalSession

    options = parse_pairs(option)
    if resume is None:
        if position is not None and options.setdefault("positions", position) is not position:
            raise OptionError("give --position or --option positions, not both")
        replay = _new_game(game, options, opponent or [], seat or 0, seed, key_of(chance or "sampled"))
    elif option or position or chance or seed is not None:
        raise OptionError(
            "a resumed game keeps its own seed and options; leave out --seed, --option, --position and --chance"
        )
    else:
        replay = _resumed_game(resume, game, opponent or [], seat)
    session = TerminalSession(replay)
    if save is not None and not (resume and save.resolve() == resume.resolve()):
        require_free(save, overwrite, chain(pack_files(options), *map(agent_files, replay.players)))
        session.replay().write(save, overwrite=overwrite)
    path = save or resume
    file = SaveFile.taking_up(path) if path else SaveFile(Path(f"{session.env.game.name}.json"))
    try:
        session.play(file)
    finally:
        if file.has_moved_on(session.replay()) and file.holds(session.replay()):
            print(f"\nAnother program has played on in {file.path}, so that file is left as it is.")
        elif file.holds(session.replay()):
            print(f"\nSaved in {file.path}. {_next_step(session.live, file.path)}")
        else:
            whole = session.replay().to_json()
            print(
                f"\nThe game as it stands could not be saved in {file.path}. To keep it, put this in a file:\n{whole}"
            )


def _new_game(
    name: str | None, options: dict[str, Any], opponents: list[str], seat: int, seed: int | None, chance: Any
) -> "Replay":
    from freaks_env import make
    from freaks_experiments.play import names_code, seat_players
    from freaks_experiments.replays import Replay

    if name is None and "positions" in options and (named := game_in(read_positions(options["positions"])[0])):
        name = str(named)
    if name is None:
        raise OptionError("name a game, as in: freaks play creepy_freaks")
    if len(opponents) > 1 and "num_players" not in map(key_of, options):
        options["num_players"] = len(opponents) + 1
    game = load_game(name, **options)
    players = seat_players(game, opponents, seat)
    env = make(game, chance=chance)
    env.reset(seed=secrets.randbelow(_SEEDS) if seed is None else seed)
    replay = Replay.from_env(env, players)  # which drops what changes no move, such as a language model's caps
    seated = (given if names_code(given) else kept for given, kept in zip(players, replay.players, strict=True))
    return replay.model_copy(update={"players": tuple(seated)})


def _resumed_game(path: Path, name: str | None, opponents: list[str], seat: int | None) -> "Replay":
    from freaks_experiments.play import HUMAN, names_code, seat_players
    from freaks_experiments.replays import Replay, is_over

    replay = Replay.read(path)
    if name is not None and game_class(name).name != game_class(replay.game).name:
        raise OptionError(f"{path}: is a game of {replay.game}, not {name}")
    if is_over(replay.play_out()):
        raise OptionError(f"{path}: this game is over; read it with freaks replay")
    if seat is None and not opponents and HUMAN in replay.players:
        for player in filter(names_code, replay.players):
            raise OptionError(
                f"{path}: seats {player!r}, which runs code or calls a server only if you name it with --opponent"
            )
        return replay
    if seat is None:
        seat = replay.players.index(HUMAN) if HUMAN in replay.players else 0
    return replay.model_copy(update={"players": tuple(seat_players(replay.load_game(), opponents, seat))})


def _next_step(live: "LiveGame", path: Path) -> str:
    from freaks_experiments.play import HUMAN, names_code

    if live.is_over:
        return f"Read it with: {shlex.join(['freaks', 'replay', str(path)])}"
    words, others = ["freaks", "play", "--resume", str(path)], list(live.players)
    others.remove(HUMAN)
    if any(map(names_code, others)):
        words += [word for name in others for word in ("--opponent", name)]
    return f"Go on with: {shlex.join(words)}"
