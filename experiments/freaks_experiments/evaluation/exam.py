"""A benchmark small enough for a slow agent: each game's puzzles, and a short match with the luck removed."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import RootModel

import freaks_agents
import freaks_env
from freaks_agents.factory import AgentSpec
from freaks_agents.names import BuiltInName, label_of, name_of, versioned_agent
from freaks_env import FileFormatError, OptionError, load_game
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import AnyGame, validate
from freaks_env.files import expand_home, read_document, write_document
from freaks_experiments.chat_models import entered, tell_likely_calls
from freaks_experiments.evaluation.head_to_head import Evaluation, evaluate
from freaks_experiments.evaluation.matches import MAX_GAMES, ProgressCallback
from freaks_experiments.evaluation.puzzles import VERSION, PuzzleScore, load_puzzles, score_puzzles
from freaks_experiments.evaluation.startup import checked_time_limit, require_start
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.identity import agent_digest, agent_files
from freaks_experiments.reports.summary import SUMMARIES, write_summary
from freaks_experiments.reports.tables import Heading, ReportItem, with_interval

_PARTS, _PARTS_KIND, _PARTS_VERSION = "parts.json", "exam-parts", 1
_FOLDER = WorkFolder(
    "exam",
    1,
    (_PARTS, *SUMMARIES),
    holds_results=lambda folder: (folder / _PARTS).is_file(),
)


@dataclass(frozen=True)
class Section:
    """One game's part of an exam.

    Attributes:
        game: Its versioned name.
        opponent: In the match, with its version.
        puzzles: The agent's score in them. It is None only until they are done.
        match: Likewise, with the luck removed.
    """

    game: str
    opponent: str
    puzzles: PuzzleScore | None = None
    match: Evaluation | None = None


@dataclass(frozen=True)
class Exam:
    """What `run_exam` returns, and report.json holds.

    Attributes:
        agent: Its name.
        release: Of freaks-env.
        seed: Of the matches.
        sections: One for each game.
    """

    agent: str
    release: str
    seed: int
    sections: list[Section]


def run_exam(
    game: str | Sequence[str],
    agent: AgentSpec,
    out: str | Path,
    *,
    puzzles: int | None = None,
    games: int = 64,
    opponent: str = "easy",
    seed: int = 0,
    overwrite: bool = False,
    progress: ProgressCallback | None = None,
    time_limit: float | None = None,
) -> Exam:
    """Does whatever the folder does not hold yet, with two players and the default rules, and writes the reports there.

    >>> exam = run_exam("diaper_bird", "heuristic", "exam", puzzles=50, games=8)
    >>> exam.sections[0].puzzles.loss, exam.sections[0].match.score

    Args:
        game: A game's name, or several.
        agent: Anything that `freaks_agents.make` takes.
        out: A new or empty folder, or one that holds this same exam.
        puzzles: Asks only the first so many of each game's.
        games: In each game's match.
        opponent: The name of the agent in the other seat.
        seed: The same seed gives the same deals.
        overwrite: Replace any exam in the folder.
        progress: Is called with the games finished in a match, and the games in it.
        time_limit: As for `evaluate`.
    """
    folder, seed = expand_home(out), checked_seed(seed)
    loaded = [load_game(each) for each in ([game] if isinstance(game, str) else game)]
    if not loaded or len({each.name for each in loaded}) < len(loaded):
        raise OptionError("name at least one game, and each only once")
    most = None if puzzles is None else whole_number("puzzles", puzzles, 1, MAX_GAMES)
    games, name = whole_number("games", games, 1, MAX_GAMES), label_of(agent)
    stored = _FOLDER.resumed_plan(folder, overwrite, agent=str, opponent=str, sections=list[dict[str, Any]])
    require_start([agent, opponent], loaded, checked_time_limit(time_limit))
    planned = [_planned(each, agent, opponent, most, stored) for each in loaded]
    plan = {"release": freaks_env.__version__, "agent": name, "opponent": label_of(opponent), "seed": seed}
    plan |= {"games": games, "puzzle_set": VERSION, "sections": planned}
    with _FOLDER.claim(folder, plan, overwrite, inputs=[*agent_files(agent), *agent_files(opponent)]):
        sections = _stored_sections(folder) or [Section(each["name"], each["opponent"]) for each in planned]
        if [each.game for each in sections] != [each["name"] for each in planned]:
            raise FileFormatError(f"{folder / _PARTS}: is damaged: it holds other games than the exam's")
        if all(each.match for each in sections):
            _FOLDER.say_nothing_was_done(folder)
        else:
            matches = [(each, opponent, games) for each in loaded]
            asked = sum(each["puzzles"] for each in planned)
            tell_likely_calls(entered(agent, folder, "", name), matches, asked)
            other_side = [(each, agent, games) for each in loaded]
            tell_likely_calls(entered(opponent, folder, "", label_of(opponent)), other_side)
        for at, (each, versions) in enumerate(zip(loaded, planned, strict=True)):
            own = versions["agent"] if _is_built_in(agent) else agent
            other = versions["opponent"] if _is_built_in(opponent) else opponent
            if sections[at].puzzles is None:
                solver = entered(own, folder, f"{each.name} puzzles", name)
                score = score_puzzles(each, solver, most, seed, time_limit=time_limit)
                sections[at] = replace(sections[at], puzzles=score)
                _store(folder, sections)
            if sections[at].match is None:
                part = f"{each.name} match"
                players = entered(own, folder, part, name), entered(other, folder, part, label_of(other))
                match = evaluate(
                    each, *players, games=games, seed=seed, remove_luck=True, progress=progress, time_limit=time_limit
                )
                sections[at] = replace(sections[at], match=match)
                _store(folder, sections)
        exam = Exam(name, freaks_env.__version__, seed, sections)
        write_summary(folder, "exam", asdict(exam), report_items(exam))
    return exam


def _is_built_in(agent: AgentSpec) -> bool:
    return isinstance(name_of(agent), BuiltInName)


def _planned(
    game: AnyGame, agent: AgentSpec, opponent: str, most: int | None, stored: dict[str, Any]
) -> dict[str, Any]:
    """Makes both agents once, so that a mistake shows before anything is paid. A bare name keeps its stored version."""
    earlier = {each.get("name"): each for each in stored.get("sections", ())}.get(game.versioned_name(), {})
    section: dict[str, Any] = {"name": game.versioned_name(), "puzzles": len(load_puzzles(game)[:most])}
    for role, given in (("agent", agent), ("opponent", opponent)):
        is_kept = role in earlier and stored[role] == label_of(given)
        section[role] = earlier[role] if is_kept else versioned_agent(label_of(given), game)
        player = section[role] if _is_built_in(given) else given
        freaks_agents.make(player, game)
        section[f"{role}_digest"] = agent_digest(player, game)
    return section


def _store(folder: Path, sections: list[Section]) -> None:
    write_document(folder / _PARTS, _PARTS_KIND, _PARTS_VERSION, {"sections": [asdict(each) for each in sections]})


def _stored_sections(folder: Path) -> list[Section]:
    if not (path := folder / _PARTS).is_file():
        return []
    stored = read_document(path, _PARTS_KIND, _PARTS_VERSION).get("sections")
    return validate(RootModel[list[Section]], stored, path, FileFormatError).root


def report_items(exam: Exam) -> Iterator[ReportItem]:
    """The report, for the terminal or Markdown."""
    yield f"Exam of {exam.agent}: freaks-env {exam.release}, seed {exam.seed}, 95% intervals."
    for section in exam.sections:
        yield Heading(section.game)
        if puzzles := section.puzzles:
            yield (
                f"In {puzzles.decisions} of {puzzles.version}, a decision lost {puzzles.loss:.4f} "
                f"({puzzles.ci_low:.4f}–{puzzles.ci_high:.4f}) of the win, where a random one loses "
                f"{puzzles.random_loss:.4f}. It solved {puzzles.solved:.0%}."
            )
            yield from (" ".join(each.sentences()) for each in puzzles.models)
        if (match := section.match) and (plain := match.plain):
            yield (
                f"In {match.games:,} games against {section.opponent}, it scored "
                f"{with_interval(match.score, match.ci_low, match.ci_high)} with the luck removed, and "
                f"{with_interval(plain.score, plain.ci_low, plain.ci_high)} with it left in; 0.5 is even. "
                f"{match.truncated_games:,} were cut off and judged."
            )
            yield from (" ".join(each.sentences()) for each in match.models)
