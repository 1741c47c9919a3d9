"""Trains a sweep's runs, here or on Ray."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import freaks_env
from freaks_env.files import read_document, write_document
from freaks_experiments.evaluation import evaluate
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.reports.summary import SUMMARIES
from freaks_experiments.sweep.config import Setting, SweepConfig
from freaks_experiments.sweep.report import Finished, SweepResults, summarise, write_reports
from freaks_experiments.training import RunError, TrainConfig, read_curve, train
from freaks_experiments.training.config import SELF
from freaks_experiments.workers.bundles import Files, Parcel, fingerprint, pack, read_files, write_files
from freaks_experiments.workers.ray_cluster import joined, run_on_ray

FOLDER = WorkFolder("sweep", 1, ("runs", *SUMMARIES, "report.html", "summary.csv", "runs.csv"))
_SCORES = "scores.json"  # written last, so it marks a run as finished

Scores = dict[str, dict[str, Any]]  # an evaluation for each opponent


class Run(NamedTuple):
    folder: str  # within the sweep's
    config: TrainConfig
    games: int


def run_sweep(
    config: SweepConfig,
    out: str | Path,
    *,
    ray: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int, str], object] | None = None,
) -> SweepResults:
    """Trains every run that `out` does not hold yet, and writes the reports there. `progress` counts runs."""
    folder, settings = Path(out), config.settings()
    runs = [_runs_of(setting, number, config) for number, setting in enumerate(settings, 1)]
    plan = {
        "release": freaks_env.__version__,
        "seeds": config.seeds,
        "games": config.games,
        "settings": [{"name": each.name, **each.config.model_dump(mode="json")} for each in settings],
        "fingerprints": [_fingerprints(each) for each in settings],
    }
    with joined(ray), FOLDER.claim(folder, plan, overwrite):
        missing = [run for own in runs for run in own if not (folder / run.folder / _SCORES).exists()]
        total = config.seeds * len(settings)
        done = total - len(missing)

        def show(note: str) -> None:
            if progress:
                progress(done, total, note)

        if ray is None:
            trained = _train_here(folder, missing, show)
        else:
            agents = {agent for run in missing for agent in _agents_of(run.config)}
            trained = _train_on_ray(folder, missing, {agent: pack(agent, remote=True) for agent in agents})
        show("")
        for run, scores in trained:
            write_document(folder / run.folder / _SCORES, "scores", FOLDER.version, {"scores": scores})
            done += 1
            show("")
        results = summarise(settings, [[_finished(folder, run) for run in own] for own in runs])
        write_reports(folder, results)
    return results


def _runs_of(setting: Setting, number: int, sweep: SweepConfig) -> list[Run]:
    seeds = range(setting.config.seed, setting.config.seed + sweep.seeds)
    return [
        Run(f"runs/setting-{number}/seed-{seed}", setting.config.model_copy(update={"seed": seed}), sweep.games)
        for seed in seeds
    ]


def _agents_of(config: TrainConfig) -> list[str]:
    named = [*config.opponents, *config.eval_opponents, *([config.teacher] if config.imitation_steps else [])]
    return [agent for agent in dict.fromkeys(named) if agent != SELF]


def _fingerprints(setting: Setting) -> dict[str, str | None]:
    """This loads each agent, so a mistake in the last setting shows before the first is trained."""
    game = setting.config.load_game()
    return {agent: fingerprint(agent, game) for agent in _agents_of(setting.config)}


def _finished(folder: Path, run: Run) -> Finished:
    scores = read_document(folder / run.folder / _SCORES, "scores", FOLDER.version)["scores"]
    return Finished(run.folder, run.config.seed, scores, read_curve(folder / run.folder))


def _train_and_score(run: Run, folder: Path, progress: Callable[..., None] | None = None) -> Scores:
    """The best agent is scored on fresh games, because those that picked it flatter it."""
    try:
        train(run.config, folder, resume=True, progress=progress)
    except RunError as error:
        raise RunError(f"{run.folder}: {error}") from None
    game = run.config.load_game()
    return {
        opponent: asdict(evaluate(game, folder, opponent, games=run.games, seed=run.config.seed))
        for opponent in run.config.eval_opponents
    }


def _train_here(folder: Path, runs: list[Run], show: Callable[[str], None]) -> Iterator[tuple[Run, Scores]]:
    for run in runs:

        def show_steps(steps: int, total: int, _note: str = "", name: str = run.folder) -> None:
            show(f"{name} {steps / total:.0%}")

        yield run, _train_and_score(run, folder / run.folder, show_steps)


def _train_on_ray(folder: Path, runs: list[Run], parcels: Mapping[str, Parcel]) -> Iterator[tuple[Run, Scores]]:
    threads = max((run.config.threads for run in runs), default=1)
    for run, (scores, files) in run_on_ray(_train_on_worker, parcels, runs, cpus=threads):
        shutil.rmtree(folder / run.folder, ignore_errors=True)  # what an earlier try left unfinished
        write_files(folder / run.folder, files)
        yield run, scores


def _train_on_worker(parcels: Mapping[str, Parcel], run: Run) -> tuple[Scores, Files]:
    """Agents that were shipped go by other names here, so the user's are put back in what is returned."""
    with ExitStack() as stack:
        folder, config = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="freaks-"))), run.config
        here = {agent: stack.enter_context(parcels[agent].unpacked()) for agent in _agents_of(config)}
        renamed = {
            "opponents": {here.get(agent, agent): weight for agent, weight in config.opponents.items()},
            "eval_opponents": tuple(here[agent] for agent in config.eval_opponents),
            "teacher": here.get(config.teacher, config.teacher),
        }
        scores = _train_and_score(run._replace(config=config.model_copy(update=renamed)), folder)
        files = dict(read_files(folder))
    for name in (name for name in files if name.endswith((".json", ".toml"))):
        for agent, alias in here.items():
            files[name] = files[name].replace(
                json.dumps(alias).encode(), json.dumps(agent, ensure_ascii=False).encode()
            )
    return {agent: scores[here[agent]] for agent in config.eval_opponents}, files
