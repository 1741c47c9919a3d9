"""freaks content"""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from freaks_env import ContentError, FreaksError, OptionError
from freaks_env.core import AnyGame, key_of, load_pack, validate
from freaks_env.registry import game_class
from freaks_experiments.cli.common import GameArgument, GameOptions, ReplaceFlag, parse_pairs, user_path
from freaks_experiments.reports.printable import printable


def command(
    game: GameArgument,
    check: Annotated[
        Path | None, typer.Option(metavar="FILE", parser=user_path, help="Check this pack, and write nothing.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", parser=user_path, help="Where to write; - prints it.", show_default="GAME.toml"),
    ] = None,
    option: GameOptions = None,
    overwrite: ReplaceFlag = False,
) -> None:
    """Write a game's default content pack for you to edit, or check a pack of your own.

    A pack holds the figures, deck or board. A check tries it at every player count, and fails if it serves none. Any
    command that takes --option can then use it.

    \b
    Examples:
      freaks content diaper_bird --out my_deck.toml
      freaks content diaper_bird --check my_deck.toml
      freaks play diaper_bird --option content=my_deck.toml
    """
    from freaks_experiments.files.new_files import write_new

    kind = game_class(game)
    if check is not None:
        if out is not None or overwrite:
            raise OptionError("--check writes nothing; leave out --out and --overwrite")
        _check(kind, check, parse_pairs(option))
    elif option:
        raise OptionError("--option goes with --check; the default pack is the same for all options")
    elif out == Path("-"):
        typer.echo(kind.default_pack_path().read_bytes(), nl=False)
    else:
        out = out or Path(f"{kind.name}.toml")
        write_new(out, kind.default_pack_path().read_bytes(), overwrite)
        print(f"Wrote {out}. Edit it, then run: freaks content {kind.name} --check {shlex.quote(str(out))}")


def _check(kind: type[AnyGame], path: Path, options: dict[str, Any]) -> None:
    from freaks_experiments.reports.descriptions import in_words, player_counts

    pack = load_pack(kind.pack_type, kind.name, path)
    if "num_players" in map(key_of, options):
        tries = {validate(kind.options_type, options, "--option", OptionError).num_players: options}
    else:
        tries = {count: options | {"num_players": count} for count in player_counts(kind)}
    refusals = {count: refusal for count, each in tries.items() if (refusal := _refusal(kind, path, each))}
    served = [count for count in tries if count not in refusals]
    if not served:
        raise ContentError(next(iter(refusals.values())))
    print(f"{path}: '{pack.name}' is a good pack of {kind.title} for {in_words(served)} players.")
    for count, refusal in refusals.items():
        print(printable(f"  Not for {count}: {refusal.removeprefix(f'{path}: ')}"))


def _refusal(kind: type[AnyGame], path: Path, options: dict[str, Any]) -> str | None:
    try:
        kind(**options | {"content": path})
    except FreaksError as error:
        return str(error)
    return None
