"""freaks review"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freaks_env import OptionError
from freaks_env.checks import whole_number
from freaks_env.core import player_name
from freaks_experiments.cli.common import (
    JsonFlag,
    print_document,
    progress_bar,
    user_path,
)
from freaks_experiments.cli.replay import NumberArgument, SourceArgument, read_replay
from freaks_experiments.cli.scoring import JudgeOption
from freaks_experiments.reports.tables import ReportItem, ReportTable, print_report

if TYPE_CHECKING:
    from freaks_experiments.evaluation.mistakes import Mistake
    from freaks_experiments.evaluation.review import Review
    from freaks_experiments.replays import Replay

_WORST, _LUCKIEST, _GAMES, _MAX_GAMES = 10, 5, 20, 10_000


def command(
    source: SourceArgument,
    number: NumberArgument = None,
    seat: Annotated[
        int | None, typer.Option(help="Review only this seat, counting from 0.", show_default="every seat")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Review this agent of a tournament, over many of its games.")
    ] = None,
    games: Annotated[
        int | None, typer.Option(help="How many of the agent's games to sample.", show_default=str(_GAMES))
    ] = None,
    save_worst: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", parser=user_path, help="Write the worst decisions' positions, as worst-1.json and on."
        ),
    ] = None,
    judge: JudgeOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Tell a game's bad moves from its bad luck, or find where an agent loses.

    Each decision is judged by what its seat knew. Figures are points of the win,
    out of 100; in JSON they are shares, out of 1.

    \b
    Examples:
      freaks review creepy_freaks.json
      freaks review results/first 17 --seat 0
      freaks review results/first --agent mine --save-worst mistakes
    """
    from freaks_experiments.evaluation.mistakes import games_of, mistakes_in, review_agent
    from freaks_experiments.evaluation.review import review
    from freaks_experiments.files.new_files import require_free, write_new

    if (games is not None) if agent is None else (number, seat) != (None, None):
        raise OptionError("give NUMBER and --seat for one game, or --agent and --games for many, and not both")
    if agent is None and number is None and source.is_dir():
        raise OptionError(f"{source}: is a folder; add a game's number from its games.csv, or --agent NAME")
    files = [save_worst / f"worst-{place + 1}.json" for place in range(_WORST)] if save_worst else []
    for path in files:
        if path.exists():
            raise OptionError(f"{path}: exists already; name another folder")
        require_free(path)
    data: dict[str, Any]
    if agent is None:
        replay = read_replay(source, number)
        found = review(replay, judge, seat)
        worst = mistakes_in({"": replay}, (("", each) for each in found.decisions), _WORST)
        data = {"game": replay.game, "players": replay.players, **asdict(found)}
        parts = _game_report(replay, found, worst, seat)
    else:
        replays = games_of(source, agent, whole_number("games", _GAMES if games is None else games, 1, _MAX_GAMES))
        with progress_bar("Reviewing") as report:
            kinds, worst = review_agent(replays, agent, judge=judge, worst=_WORST, progress=report)
        data = {"agent": agent, "games": len(replays), "kinds": [each._asdict() for each in kinds]}
        data["worst"] = [{"number": int(each.source), **asdict(each.choice)} for each in worst]
        rows = [(*each[:2], f"{each.decisions:,}", f"{each.mistakes:,}", f"{100 * each.loss:.1f}") for each in kinds]
        header = ("game", "kind of decision", "decisions", "with a loss", "points lost a game")
        parts = [ReportTable(f"{agent}, in {len(replays):,} games:", header, rows, names=2), *_mistakes(worst)]
    saved = [(path, each.position) for path, each in zip(files, worst, strict=False) if each.position]
    for path, position in saved:
        write_new(path, json.dumps(position, indent=1).encode() + b"\n")
    if as_json:
        print_document("review" if agent is None else "agent-review", data)
    else:
        print_report([*parts, *([f"\nWrote {len(saved)} positions in {save_worst}."] if save_worst else [])])


def _game_report(replay: "Replay", found: "Review", worst: list["Mistake"], seat: int | None) -> list[ReportItem]:
    seats = range(len(found.start))
    names = [player_name(each) + (f" ({replay.players[each]})" if replay.players else "") for each in seats]
    gifts = [(sum(found.loss) - own) / (len(seats) - 1) for own in found.loss]
    changes = zip(found.luck, (-each for each in found.loss), gifts, found.rest, strict=True)
    rows: list[tuple[str, ...]] = [
        (name, f"{100 * start:.1f}", *map(_points, change), f"{100 * result:.1f}")
        for name, start, change, result in zip(names, found.start, changes, found.result, strict=True)
    ]
    header: tuple[str, ...] = ("player", "start", "luck", "own moves", "others' moves", "unexplained", "result")
    if seat is not None:  # the others' moves were not judged
        header, rows = (*header[:4], "all else", "result"), [rows[seat][:4] + rows[seat][5:]]
    caption = f"{replay.game}, in points of the win, as judged by {found.judge}:"
    parts: list[ReportItem] = [ReportTable(caption, header, rows), *_mistakes(worst)]
    swings = [(each, max(seats, key=each.luck.__getitem__) if seat is None else seat) for each in found.draws]
    parts += ["\nThe draws that mattered most:"] * bool(swings)
    for draw, who in sorted(swings, key=lambda each: -abs(each[0].luck[each[1]]))[:_LUCKIEST]:
        parts.append(f"{_points(draw.luck[who]):>6}  for {player_name(who)}, turn {draw.turn}: {draw.words}")
    return parts


def _mistakes(worst: list["Mistake"]) -> list[str]:
    lines = ["The worst decisions:" if worst else "No decision had a clear loss."]
    for source, choice, _ in worst:
        where = f"game {source}, " * bool(source) + f"turn {choice.turn}, step {choice.step}"
        lines.append(f"{_points(-choice.loss):>6}  {player_name(choice.seat)}, {where}: {choice.words}")
        lines.append(f"        better: {choice.better}")
    return lines


def _points(share: float) -> str:
    return f"{100 * share:+z.1f}"
