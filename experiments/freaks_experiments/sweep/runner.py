"""Trains a sweep's runs, on any workers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

import freaks_env
from freaks_agents.names import chat_name_of, label_of
from freaks_env import FileFormatError, FreaksError, MissingExtraError, OptionError
from freaks_env.core import AnyGame, validate
from freaks_env.files import expand_home, read_document, write_document
from freaks_experiments.chat_models import in_part
from freaks_experiments.evaluation import evaluate
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.files.scratch import scratch_folder
from freaks_experiments.identity import agent_digest
from freaks_experiments.reports.printable import printable
from freaks_experiments.reports.summary import SUMMARIES
from freaks_experiments.sweep.config import Setting, SweepConfig
from freaks_experiments.sweep.report import FailedRun, FinishedRun, SweepResults, summarise, write_reports
from freaks_experiments.training import TrainConfig, load_config, read_curve
from freaks_experiments.training import folder as run_folder
from freaks_experiments.training.folder import RunError
from freaks_experiments.training.recipes import migrate_settings
from freaks_experiments.training.run import chat_models_in, network_digest, require_sound_network, tell_cost, train_part
from freaks_experiments.workers import Fault, Jobs, Monitor, open_workers
from freaks_experiments.workers.bundles import Files, PortableAgent, portable, portable_class, read_files, write_files
from freaks_experiments.workers.interface import CannotTravelError

_SCORES, _SCORES_VERSION = "scores.json", 1  # written last, so it marks a run as finished
_START_SECONDS = 10  # of a worker that imports torch
_LONGEST_CAUSE = 300


def _migrate_plan(plan: dict[str, Any], version: int) -> dict[str, Any]:
    """Fills in settings and game options that were added since. In version 1, a bare name is v0."""
    for setting in plan["settings"]:
        setting.update(migrate_settings({key: value for key, value in setting.items() if key != "name"}, version))
    if version == 1:
        plan["digests"] = plan.pop("fingerprints")
    return plan


_RUNS = "runs/setting-*/seed-*"
FOLDER = WorkFolder(
    "sweep",
    3,
    (*run_folder.FOLDER.within(_RUNS), f"{_RUNS}/{_SCORES}", *SUMMARIES, "report.html", "summary.csv", "runs.csv"),
    _migrate_plan,
    holds_results=lambda folder: any(map(run_folder.FOLDER.holds_results, folder.glob(_RUNS))),
)


class _Run(NamedTuple):
    name: str  # its folder within the sweep's
    setting: str
    config: TrainConfig
    games: int


class _Job(NamedTuple):
    run: _Run
    game: AnyGame
    folder: Path | None  # None on a worker that shares no disk
    agents: Mapping[str, PortableAgent]


def run_sweep(
    config: SweepConfig,
    out: str | Path,
    *,
    ray: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int, str], object] | None = None,
    jobs: Jobs = 0,
) -> SweepResults:
    """Trains and scores every run that the folder does not hold yet, and writes the reports there.

    A run that fails is listed in the results' `failures`, and the rest go on. It is tried again on resuming.

    >>> results = run_sweep(load_sweep(game="diaper_bird", seeds=3, vary={"entropy": [0.01, 0.05]}), "sweep")

    Args:
        config: As from `load_sweep`.
        out: A new or empty folder, or one that holds this same sweep.
        ray: The address of a Ray cluster to train on, as HOST:PORT or "auto".
        overwrite: Replace any sweep in the folder, unless the config names an agent in it.
        progress: Is called with the runs finished, the runs in all, and a note on those under way.
        jobs: How many runs to train at once, in worker processes, or "auto". By default all stays in this process.

    Raises:
        RunError: Every run failed.
    """
    folder = expand_home(out).absolute()
    stored = FOLDER.resumed_plan(folder, overwrite, release=str, digests=list[dict[str, str | None]])
    settings = _with_stored_versions(config, stored).settings()
    earlier: Iterator[dict[str, str | None]] = chain(stored.get("digests", []), repeat({}))
    runs = [_runs_of(setting, number, config) for number, setting in enumerate(settings, 1)]
    plan = {
        "release": freaks_env.__version__,
        "seeds": config.seeds,
        "games": config.games,
        "settings": [{"name": each.name, **each.config.model_dump(mode="json")} for each in settings],
        "digests": [_digests(each.config, next(earlier)) for each in settings],
    }
    is_paid = any(chat_name_of(each.config.agent(name)) for each in settings for name in each.config.agent_names())
    if ray and is_paid:
        raise OptionError("a chat model's log and limits are kept on one machine: sweep with --jobs, not --ray")
    for setting in settings if not stored else ():
        require_sound_network(setting.config)
    threads = max(1 if each.config.threads == "auto" else each.config.threads for each in settings)
    total, failures = config.seeds * len(settings), []

    def is_finished(run: _Run) -> bool:
        return (folder / run.name / _SCORES).exists()

    def show(under_way: float = 0) -> None:
        if progress:
            progress(done, total, f"+{under_way:.2f} under way" if under_way else "")

    with (
        # Unguarded, "auto" would begin a run here and then abandon it, with the calls that it has paid for.
        open_workers(
            jobs, ray, guarded=is_paid and jobs == "auto", cpus=threads, start_seconds=_START_SECONDS
        ) as workers,
        FOLDER.claim(expand_home(out), plan, overwrite, inputs=config.files()),
    ):
        missing = [job for own in runs for job in _jobs(own, None if ray else folder) if not is_finished(job.run)]
        done = total - len(missing)
        tell_cost((job.run.config for job in missing), folder, config.games)
        show()
        with closing(workers.run(_train, missing, len(missing), show)) as results:
            for job, result in results:
                if isinstance(result, Fault | str):
                    cause = result if isinstance(result, str) else "its worker process died again and again"
                    failures.append(FailedRun(job.run.setting, job.run.name, job.run.config.seed, cause))
                elif job.folder is None:
                    write_files(folder / job.run.name, dict(sorted(result.items(), key=lambda it: it[0] == _SCORES)))
                done += 1
                show()
        if len(failures) == total:
            raise RunError(f"every run failed; {failures[0].folder}: {failures[0].cause}")
        finished = [[_read_run(folder, run) for run in own if is_finished(run)] for own in runs]
        summary = summarise(settings, finished, failures)
        write_reports(folder, summary)
    if not missing:
        FOLDER.say_nothing_was_done(expand_home(out))
    return summary


def _with_stored_versions(config: SweepConfig, plan: dict[str, Any]) -> SweepConfig:
    """In a sweep that is resumed, a bare name keeps the version that it stood for, and a setting its old default."""
    stored, recipe = plan.get("settings", []), config.train
    if stored and plan["release"] != freaks_env.__version__:
        recipe = recipe.with_defaults_from(load_config(**{key: stored[0][key] for key in stored[0].keys() - {"name"}}))
    versions = {name: version for setting in stored for name, version in setting["agent_versions"].items()}
    recipe = recipe.model_copy(update={"agent_versions": versions | config.train.agent_versions})
    return config.model_copy(update={"train": recipe})


def _runs_of(setting: Setting, number: int, sweep: SweepConfig) -> list[_Run]:
    config = setting.config
    return [
        _Run(f"runs/setting-{number}/seed-{seed}", setting.name, config.model_copy(update={"seed": seed}), sweep.games)
        for seed in range(config.seed, config.seed + sweep.seeds)
    ]


def _digests(config: TrainConfig, stored: Mapping[str, str | None]) -> dict[str, str | None]:
    """This loads each agent, so a mistake in the last setting shows before the first is trained."""
    game = config.load_game()
    agents = {name: agent_digest(config.agent(name), game, stored.get(name)) for name in config.agent_names()}
    return agents | network_digest(config)


def _jobs(runs: list[_Run], folder: Path | None) -> Iterator[_Job]:
    """For the runs of one setting."""
    game = (config := runs[0].config).load_game()
    config = config.with_agents(chat_models_in(config, folder) if folder else {})
    agents = {name: portable(config.agent(name), game, remote=folder is None) for name in config.agent_names()}
    if config.has_module:
        agents[config.network] = portable_class(config.network, config.network_class(), remote=folder is None)
    runs = [run._replace(config=load_config(**run.config.model_dump())) for run in runs]  # objects go in `agents` alone
    return (_Job(run, game, folder and folder / run.name, agents) for run in runs)


def _train(job: _Job, monitor: Monitor) -> Files | str:
    """Returns why the run failed, or else those of its files that are not in their place already."""
    try:
        if job.folder:
            _train_and_score(job, job.folder, monitor)
            return {}
        with scratch_folder() as folder:
            _train_and_score(job, folder, monitor)
            return read_files(folder)
    except (OSError, MissingExtraError, CannotTravelError):  # these would fail every run alike
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, FreaksError) else f"{type(error).__name__}: {error}"
        return printable(" ".join(cause.split())[:_LONGEST_CAUSE])


def _train_and_score(job: _Job, folder: Path, monitor: Monitor) -> None:
    """The best agent is scored on fresh games, because those that picked it flatter it."""
    config, agents = job.run.config, {name: agent.unpack() for name, agent in job.agents.items()}

    def report(steps: int, total: int, _note: str = "") -> None:
        monitor.report(steps / total)

    train_part(config.with_agents(agents), folder, report)
    score = partial(evaluate, job.game, folder, games=job.run.games, seed=config.seed)
    scores = {label_of(name): asdict(score(in_part(agents[name], job.run.name))) for name in config.eval_opponents}
    write_document(folder / _SCORES, "scores", _SCORES_VERSION, {"scores": scores})


def _read_run(folder: Path, run: _Run) -> FinishedRun:
    path = folder / run.name / _SCORES
    found = read_document(path, "scores", _SCORES_VERSION) | {"folder": run.name, "seed": run.config.seed}
    return validate(FinishedRun, found | {"curve": read_curve(path.parent)}, path, FileFormatError)
