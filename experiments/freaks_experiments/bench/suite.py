"""The benchmarks of `freaks bench`. Each returns rows with a rate, and its ratio to a reference in the same run."""

import os
import platform
from collections.abc import Callable, Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import freaks_env
from freaks_env.batch import bytes_per_game
from freaks_env.core import AnyGame
from freaks_experiments.bench import contenders
from freaks_experiments.bench.contenders import AEC, LIMIT, OURS
from freaks_experiments.bench.timing import race
from freaks_experiments.evaluation.matches import Progress

BENCH_VERSION = 1
Row = dict[str, Any]

_SCALES = (1, 10, 100)
_PACKAGES = ("freaks-env", "numba", "pettingzoo", "pgx", "jax", "open_spiel", "torch", "sb3-contrib")


def _compare(rows: list[Row], subject: Callable[[Row], bool], **reference: str) -> None:
    """Gives each subject its ratio to the row that has the `reference` values; "own" means the subject's own."""
    for row in filter(subject, rows):
        wanted = {key: row[key] if value == "own" else value for key, value in reference.items()}
        for other in rows:
            if other is not row and all(other[key] == value for key, value in wanted.items()):
                label = " ".join(value for value in reference.values() if value != "own")
                row.setdefault("ratios", {})[label] = row["steps_per_second"] / other["steps_per_second"]


def stepping(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: Progress
) -> list[Row]:
    field = []
    for game in games:
        field += [contenders.our_batch(game, num_envs, count) for count in sorted({1, threads})]
        field += [contenders.fill_limit(game, num_envs), contenders.aec_loop(OURS, game.name, freaks_env.make(game))]
    rows = race([*field, *contenders.installed_peers(num_envs)], rounds, seconds, progress)
    one_thread = contenders.batch_label(1)

    def is_ours(*interfaces: str) -> Callable[[Row], bool]:
        return lambda row: row["suite"] == OURS and row["interface"] in interfaces

    most_threads = is_ours(contenders.batch_label(threads))
    _compare(rows, most_threads, suite="pgx", game="connect_four")
    _compare(rows, most_threads, game="own", interface=one_thread)
    _compare(rows, is_ours(one_thread, AEC), suite="PettingZoo", game="connect_four")
    _compare(rows, is_ours(one_thread), game="own", interface=LIMIT)
    return rows


def scaling(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: Progress
) -> list[Row]:
    rows = []
    for game in games:  # one at a time, since the largest batches take much memory
        sizes = [num_envs * scale for scale in _SCALES]
        field = [contenders.our_batch(game, size, threads, f"{size:,} games") for size in sizes]
        memory = dict(zip(("output_bytes_per_game", "other_bytes_per_game"), bytes_per_game(game), strict=True))
        rows += [row | memory for row in race(field, rounds, seconds, progress)]
    _compare(rows, lambda _: True, game="own", interface=f"{num_envs:,} games")
    return rows


def training(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: Progress
) -> list[Row]:
    from freaks_experiments.bench.training import STOCK, learners
    from freaks_experiments.training.learner import limited_threads

    with limited_threads(threads):
        rows = [row for game in games for row in race(learners(game, num_envs), rounds, seconds, progress)]
    _compare(rows, lambda _: True, suite=STOCK, game="own")
    return rows


def machine() -> dict[str, Any]:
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
