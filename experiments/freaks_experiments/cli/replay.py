"""freaks replay"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from freaks_env import OptionError
from freaks_experiments.cli.common import ReplaceFlag, user_path

if TYPE_CHECKING:
    from freaks_experiments.replays import Replay


SourceArgument = Annotated[
    Path, typer.Argument(metavar="SOURCE", parser=user_path, help="A replay file, or a tournament's folder.")
]
NumberArgument = Annotated[
    int | None, typer.Argument(metavar="NUMBER", help="Which of a tournament's games: see its games.csv.")
]


def read_replay(source: Path, number: int | None) -> "Replay":
    """The game that those two arguments name."""
    from freaks_experiments.replays import Replay

    if source.is_dir() and number is None:
        raise OptionError(f"{source}: is a folder; for a tournament's game, add its number from games.csv, such as 0")
    if source.is_file() and number is not None:
        raise OptionError(f"{source}: is a file; a game's number follows only a tournament's folder")
    return Replay.read(source) if number is None else Replay.from_tournament(source, number)


def command(
    source: SourceArgument,
    number: NumberArgument = None,
    seat: Annotated[
        int | None, typer.Option(help="Show only what this seat saw, counting from 0.", show_default="every secret")
    ] = None,
    positions: Annotated[bool, typer.Option("--positions", help="Show the position at each decision.")] = False,
    gif: Annotated[
        Path | None, typer.Option(metavar="FILE", parser=user_path, help="Write the game as an animated GIF.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="How long a frame of the GIF lasts.")] = 0.6,
    max_frames: Annotated[int, typer.Option(help="A longer game is shown at evenly spaced positions.")] = 300,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", parser=user_path, help="Write the game as a replay file.")
    ] = None,
    save_position: Annotated[
        Path | None,
        typer.Option(metavar="FILE", parser=user_path, help="Write the position at --step, to start games from."),
    ] = None,
    step: Annotated[
        int | None, typer.Option(help="How many actions lead to the position to write.", show_default="all")
    ] = None,
    overwrite: ReplaceFlag = False,
) -> None:
    """Show a saved or tournament game as a transcript, or write it as a GIF, or one of its positions.

    \b
    Examples:
      freaks replay creepy_freaks.json
      freaks replay horrorclix.json --seat 0 --positions
      freaks replay results/first 17 --gif game.gif
      freaks replay results/first 17 --save game.json
      freaks replay game.json --step 40 --save-position puzzle.json
    """
    from freaks_experiments.files.new_files import require_free, write_new
    from freaks_experiments.play.terminal.output import show, with_players_marked
    from freaks_experiments.tournament.store import FOLDER

    if step is not None and save_position is None:
        raise OptionError("--step picks the position for --save-position; give that too")
    outputs = [path for path in (gif, save, save_position) if path is not None]
    if len({path.resolve() for path in (source, *outputs)}) <= len(outputs):
        raise OptionError("SOURCE, --gif, --save and --save-position should each name a file of its own")
    for path in outputs:
        require_free(path, overwrite, [source, *FOLDER.entries(source)])
    replay = read_replay(source, number)
    lines = [] if outputs else list(replay.transcript(seat, positions=positions))
    position = None if save_position is None else replay.export_position(step, seat)
    if gif is not None:
        write_new(gif, replay.gif(seat, seconds=seconds, max_frames=max_frames), overwrite)
        count = len(replay.actions) + 1
        lines.append(f"Wrote {gif}, with {min(count, max_frames):,} of the game's {count:,} positions.")
    if save is not None:
        replay.write(save, overwrite=overwrite)
        lines.append(f"Wrote {save}.")
    if save_position is not None:
        write_new(save_position, json.dumps(position, indent=1).encode() + b"\n", overwrite)
        lines.append(f"Wrote {save_position}.")
    show(with_players_marked("\n".join(lines)))
