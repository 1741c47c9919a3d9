"""Turns a finished tournament into a benchmark: a config whose agents keep the ratings that they earned."""

from pathlib import Path
from typing import Any

import tomli_w

from freaks_agents.names import BuiltInName, PathName, name_of
from freaks_env import OptionError
from freaks_env.files import expand_home
from freaks_experiments.files.new_files import require_free, write_new
from freaks_experiments.identity import other_files
from freaks_experiments.tournament.config import CONFIG_VERSION, FRESH, ContestConfig, TournamentConfig
from freaks_experiments.tournament.planning import entries_of
from freaks_experiments.tournament.results import ContestResults, Results


def write_baselines(config: TournamentConfig, results: Results, path: str | Path, *, overwrite: bool = False) -> None:
    """Writes a config that draws a fresh seed, and rates any agent that joins it against this tournament's agents.

    Args:
        config: The tournament that was played.
        results: What `run_tournament` returned for it.
        path: The TOML file to write.
        overwrite: Replace the file if it exists, unless it is one that the tournament reads.
    """
    require_free(expand_home(path), overwrite, config.files())
    settings = config.model_dump(exclude={"contests", "agents"}, exclude_none=True)
    contests = [_contest(config, *pair) for pair in zip(config.contests, results.contests, strict=True)]
    text = tomli_w.dumps({"format_version": CONFIG_VERSION, **settings, "seed": FRESH, "contests": contests})
    origin = f"# The ratings were fitted by freaks-env {results.release}, on seed {results.seed}.\n"
    write_new(expand_home(path), (origin + text).encode(), overwrite)


def _contest(config: TournamentConfig, asked: ContestConfig, found: ContestResults) -> dict[str, Any]:
    if not found.games:
        raise OptionError(f"{found.name} was not played, so it has no ratings to save; leave it out with --only")
    if found.forfeits:
        raise OptionError(f"{found.forfeits[0].agent} forfeited games in {found.name}, so its rating is no baseline")
    game, ratings = asked.load()[1], {each.agent: each for each in found.ratings}
    options = game.options.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
    if found.content:
        options["content"] = game.pack.model_dump(mode="json", exclude_none=True)
    if game.positions:
        raise OptionError(f"{found.name} starts from given positions, which a file of baselines cannot hold")
    agents = []
    for entry in entries_of(config, asked).values():
        if (name := name_of(entry.agent)) is None:
            raise OptionError(f"{entry.name} is an object, which a file cannot name; enter it as module:name")
        if rating := ratings.get(entry.name):
            agent = str(name.absolute().versioned(game)) if isinstance(name, PathName) else rating.played_by
            fixed = {"rating": round(rating.rating, 1), "rating_margin": round(rating.ci_high - rating.rating, 1)}
            own: dict[str, Any] = {
                "games": entry.games,
                "digest": None if isinstance(name, BuiltInName) else rating.digest,
            }
            own["files"] = other_files(entry.agent)
            agents.append({"name": entry.name, "agent": agent} | fixed | {key: own[key] for key in own if own[key]})
    games = {"games": asked.games} if asked.games else {}
    return {"name": found.name, "game": found.game, **games, "options": options, "agents": agents}
