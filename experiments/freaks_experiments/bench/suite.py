"""The benchmarks of `freaks bench`. Each returns rows with a rate, and its ratio to a reference in the same run."""

import os
import platform
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import psutil

import freaks_env
from freaks_agents.envs.one_seat import LEARNER
from freaks_env.batch import bytes_per_game
from freaks_env.core import AnyGame
from freaks_experiments.bench import commands, contenders, peers, tasks
from freaks_experiments.bench.agents import ONNX, choosers, value_networks
from freaks_experiments.bench.contenders import AEC, BOTS, LIMIT, batch_label
from freaks_experiments.bench.installations import RELEASE, Installation, remote_task
from freaks_experiments.bench.timing import OURS, Contender, counted, race
from freaks_experiments.evaluation.matches import ProgressCallback
from freaks_experiments.files.scratch import scratch_folder

BENCH_VERSION = 1
Row = dict[str, Any]

_KINDS = ("features", "raw", "none")
_SCALES = (1, 10, 100)
_PACKAGES = ("freaks-env", "numba", "pettingzoo", "pgx", "jax", "envpool", "open_spiel", "torch", "sb3-contrib")


@dataclass(frozen=True)
class Plan:
    """What `freaks bench` was asked for. `release` is the earlier copy to take turns with, if there is one."""

    games: Sequence[AnyGame]
    num_envs: int
    threads: int
    rounds: int
    seconds: float
    release: Installation | None
    progress: ProgressCallback

    @property
    def releases(self) -> list[Installation]:
        """The release, or nothing."""
        return [self.release] if self.release else []

    def race(self, field: Sequence[Contender]) -> list[Row]:
        """A row for each contender, with its ratio to the same work in the release."""
        return _beside(RELEASE, race(field, self.rounds, self.seconds, self.progress))


def _beside(suite: str, rows: list[Row]) -> list[Row]:
    _compare(rows, lambda row: row["suite"] == OURS, suite=suite, game="own", interface="own")
    return rows


def _compare(rows: list[Row], subject: Callable[[Row], bool], name: str = "", **reference: str) -> None:
    """Gives each subject its ratio to the row that has the `reference` values; "own" means the subject's own."""
    for row in filter(subject, rows):
        wanted = {key: row[key] if value == "own" else value for key, value in reference.items()}
        for other in rows:
            if other is not row and all(other[key] == value for key, value in wanted.items()):
                label = name or " ".join(value for value in reference.values() if value != "own")
                row.setdefault("ratios", {})[label] = row["steps_per_second"] / other["steps_per_second"]


def _is_ours(*interfaces: str) -> Callable[[Row], bool]:
    return lambda row: row["suite"] == OURS and row["interface"] in interfaces


def stepping(plan: Plan) -> list[Row]:
    """Batches with each kind of observation, and the AEC environment, beside the peers that are installed."""
    field, num_envs, threads = [], plan.num_envs, plan.threads
    for game in plan.games:
        kinds = ["features", *["raw"] * bool(game.raw_rules), "none"]
        field += [contenders.our_batch(freaks_env.load_game(game, observation="features"), num_envs, 1)] * (threads > 1)
        field += [
            contenders.our_batch(freaks_env.load_game(game, observation=each), num_envs, threads) for each in kinds
        ]
        field += [contenders.fill_limit(game, num_envs), contenders.aec_loop(OURS, game.name, freaks_env.make(game))]
    rows = plan.race([*field, *peers.installed_peers(num_envs, threads)])
    for peer in ("pgx", "EnvPool"):
        _compare(rows, _is_ours(*(batch_label(threads, each) for each in _KINDS)), suite=peer, game="connect_four")
    _compare(rows, _is_ours(batch_label(threads)), game="own", interface=batch_label(1))
    _compare(rows, _is_ours(batch_label(1), AEC), suite="PettingZoo", game="connect_four")
    _compare(rows, _is_ours(batch_label(1)), game="own", interface=LIMIT)
    return rows


def copying(plan: Plan) -> list[Row]:
    """The forward model beside a step on one thread, and copies of the AEC environment."""
    field = []
    for game in plan.games:
        field += [contenders.our_batch(game, plan.num_envs, 1, batch_label(1))]
        field += [*contenders.batch_copies(game, plan.num_envs), *contenders.aec_copies(game)]
    rows = plan.race(field)
    _compare(rows, lambda row: row["interface"].startswith("copy_games"), game="own", interface=batch_label(1))
    return rows


def agents(plan: Plan) -> list[Row]:
    """The trained and searching agents beside the release's, and `Bot`s in `evaluate` beside PettingZoo's own loop."""
    with plan.release.running(tasks.__file__) if plan.release else nullcontext() as worker:
        field = []
        for game in plan.games:
            field += [*choosers(game, plan.num_envs, worker), *value_networks(game, plan.num_envs)]
            field += [contenders.bot_evaluation(game)]
        rows = _beside(ONNX, plan.race([*field, *peers.pettingzoo_loop()]))
    _compare(rows, _is_ours(BOTS), suite="PettingZoo", game="connect_four")
    return rows


def start(plan: Plan) -> list[Row]:
    """Whole processes. A row's `steps_per_second` is one over the wait. A first start is made only once."""
    with scratch_folder() as scratch:
        ours = [(commands.with_cache(scratch / str(index)), game) for index, game in enumerate(plan.games)]
        field = [commands.first_step(copy, game, commands.COLD) for copy, game in ours]
        rows = race([*field, *commands.peer_starts()], 1, 0, plan.progress, warm_ups=0)
        field = [commands.first_step(each, game, commands.WARM) for own, game in ours for each in (own, *plan.releases)]
        rows += plan.race([*field, *map(commands.help_page, (Installation(), *plan.releases))])
    _compare(rows, _is_ours(commands.COLD, commands.WARM), suite="pgx", game="backgammon")
    return rows


def scaling(plan: Plan) -> list[Row]:
    """Batches 1, 10 and 100 times as large, with their memory and how much the process grew as they played."""
    rows, resident = [], list[int]()

    def note_memory(done: int, total: int) -> None:
        resident.append(psutil.Process().memory_info().rss)
        plan.progress(done, total)

    for game in plan.games:  # one at a time, since the largest batches take much memory
        sizes = [plan.num_envs * scale for scale in _SCALES]
        field = [contenders.our_batch(game, size, plan.threads, counted(size, "game")) for size in sizes]
        memory = dict(zip(("output_bytes_per_game", "other_bytes_per_game"), bytes_per_game(game), strict=True))
        resident.clear()
        found = race(field, plan.rounds, plan.seconds, note_memory)
        rows += [row | memory | {"bytes_grown": resident[-1] - resident[len(field) - 1]} for row in found]
    _compare(rows, lambda _: True, game="own", interface=counted(plan.num_envs, "game"))
    return rows


def training(plan: Plan) -> list[Row]:
    """Our PPO on one thread and on several: beside stock MaskablePPO, as many separate runs, and the release."""
    from freaks_experiments.bench.training import AGAINST_RANDOM, ALL_SEATS, STOCK, learners, training_label

    rows, threads = [], plan.threads
    shared, separate = training_label(ALL_SEATS, threads), f"{ALL_SEATS}, {commands.separately(threads)}"
    others = [([Installation()] * threads, separate, 1)] * (threads > 1) + [(plan.releases, shared, threads)]
    with ExitStack() as stack:
        workers = [[stack.enter_context(copy.running(tasks.__file__)) for copy in copies] for copies, *_ in others]
        for game in plan.games:
            field = [
                Contender.of(suite, game, training_label(task, count), tasks.updating(model, count))
                for count in sorted({1, threads})
                for (suite, task), model in learners(game, plan.num_envs).items()
            ]
            for contender in (each for each in field if each.suite == OURS):
                contender.advance()  # a learner's first rollout compiles, and only its second starts its helpers
            for processes, (copies, interface, each) in zip(workers, others, strict=True):
                arguments = (game.spec(), plan.num_envs, LEARNER, each)
                if copies and (advance := remote_task(processes, tasks.learning, *arguments)):
                    field.append(Contender.of(copies[0].suite, game, interface, advance))
            rows += plan.race(field)
    for count in {1, threads}:
        subjects = _is_ours(training_label(AGAINST_RANDOM, count), training_label(ALL_SEATS, count))
        _compare(rows, subjects, STOCK, suite=STOCK, game="own", interface=training_label(AGAINST_RANDOM, count))
    _compare(rows, _is_ours(shared), commands.separately(threads), game="own", interface=separate)
    return rows


def learning(plan: Plan) -> list[Row]:
    """The wait until `freaks train` reaches a score. A row's `steps_per_second` is one over the wait."""
    games = [game for game in plan.games if game.name in commands.SCORES_TO_REACH]
    if not games:
        raise freaks_env.OptionError(
            f"--kind learning has a score to reach only in {', '.join(commands.SCORES_TO_REACH)}"
        )
    field = [commands.training_run(copy, game) for game in games for copy in (Installation(), *plan.releases)]
    return _beside(RELEASE, race(field, plan.rounds, 0, plan.progress, warm_ups=0))


def tournament(plan: Plan) -> list[Row]:
    """Games a second in `freaks tournament` with a job for each thread, beside as many tournaments of one job."""
    field = [each for game in plan.games for each in commands.tournaments(game, plan.threads, plan.seconds)]
    rows = race(field, plan.rounds, 0, plan.progress, warm_ups=0)
    _compare(rows, _is_ours(counted(plan.threads, "job")), game="own", interface=commands.separately(plan.threads))
    return rows


def server(plan: Plan) -> list[Row]:
    """A person's moves at `freaks serve`, over loopback."""
    with ExitStack() as stack:
        servers = [stack.enter_context(commands.serving(copy)) for copy in (Installation(), *plan.releases)]
        return plan.race([commands.persons_move(each, game) for game in plan.games for each in servers])


def machine() -> dict[str, Any]:
    """The processor and the libraries' versions, to keep beside the results."""
    import llvmlite.binding

    versions = {}
    for package in _PACKAGES:
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    return {
        "processor": llvmlite.binding.get_host_cpu_name(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "versions": versions,
    }
