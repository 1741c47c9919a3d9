"""The benchmarks of `freaks bench`. Each returns rows with a rate, and its ratio to a reference in the same run."""

import os
import platform
from collections.abc import Callable, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

import freaks_env
from freaks_env.batch import bytes_per_game
from freaks_env.core import AnyGame
from freaks_experiments.bench import contenders, peers
from freaks_experiments.bench.contenders import AEC, BOTS, LIMIT, OURS, batch_label
from freaks_experiments.bench.networks import networks
from freaks_experiments.bench.start import our_starts, peer_starts
from freaks_experiments.bench.timing import race
from freaks_experiments.evaluation.matches import ProgressCallback
from freaks_experiments.files.scratch import scratch_folder

BENCH_VERSION = 1
Row = dict[str, Any]

_KINDS = ("features", "raw", "none")
_SCALES = (1, 10, 100)
_PACKAGES = ("freaks-env", "numba", "pettingzoo", "pgx", "jax", "envpool", "open_spiel", "torch", "sb3-contrib")


def _compare(rows: list[Row], subject: Callable[[Row], bool], **reference: str) -> None:
    """Gives each subject its ratio to the row that has the `reference` values; "own" means the subject's own."""
    for row in filter(subject, rows):
        wanted = {key: row[key] if value == "own" else value for key, value in reference.items()}
        for other in rows:
            if other is not row and all(other[key] == value for key, value in wanted.items()):
                label = " ".join(value for value in reference.values() if value != "own")
                row.setdefault("ratios", {})[label] = row["steps_per_second"] / other["steps_per_second"]


def _is_ours(*interfaces: str) -> Callable[[Row], bool]:
    return lambda row: row["suite"] == OURS and row["interface"] in interfaces


def stepping(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: ProgressCallback
) -> list[Row]:
    """Batches with each kind of observation, and the AEC environment, beside the peers that are installed."""
    field = []
    for game in games:
        kinds = ["features", *["raw"] * bool(game.raw_rules), "none"]
        field += [contenders.our_batch(freaks_env.load_game(game, observation="features"), num_envs, 1)] * (threads > 1)
        field += [
            contenders.our_batch(freaks_env.load_game(game, observation=each), num_envs, threads) for each in kinds
        ]
        field += [contenders.fill_limit(game, num_envs), contenders.aec_loop(OURS, game.name, freaks_env.make(game))]
    rows = race([*field, *peers.installed_peers(num_envs, threads)], rounds, seconds, progress)
    for peer in ("pgx", "EnvPool"):
        _compare(rows, _is_ours(*(batch_label(threads, each) for each in _KINDS)), suite=peer, game="connect_four")
    _compare(rows, _is_ours(batch_label(threads)), game="own", interface=batch_label(1))
    _compare(rows, _is_ours(batch_label(1), AEC), suite="PettingZoo", game="connect_four")
    _compare(rows, _is_ours(batch_label(1)), game="own", interface=LIMIT)
    return rows


def copying(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: ProgressCallback
) -> list[Row]:
    """The forward model beside a step on one thread, and copies of the AEC environment."""
    field = []
    for game in games:
        field += [contenders.our_batch(game, num_envs, 1, batch_label(1)), *contenders.batch_copies(game, num_envs)]
        field += contenders.aec_copies(game)
    rows = race(field, rounds, seconds, progress)
    _compare(rows, lambda row: row["interface"].startswith("copy_games"), game="own", interface=batch_label(1))
    return rows


def agents(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: ProgressCallback
) -> list[Row]:
    """`ppo-v0`, and `Bot`s in `evaluate` beside PettingZoo's own loop."""
    field = [each for game in games for each in (*networks(game, num_envs), contenders.bot_evaluation(game))]
    with threadpool_limits(threads, "blas"):
        rows = race([*field, *peers.pettingzoo_loop()], rounds, seconds, progress)
    _compare(rows, _is_ours(BOTS), suite="PettingZoo", game="connect_four")
    return rows


def start(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: ProgressCallback
) -> list[Row]:
    """Whole processes that import, reset and step once. A row's `steps_per_second` is one over the wait."""
    with scratch_folder() as scratch:
        ours = [each for game in games for each in our_starts(game, Path(scratch, "cache"))]
        rows = race([*ours, *peer_starts()], rounds, 0, progress, warm_ups=0)
    _compare(rows, lambda row: row["suite"] == OURS, suite="pgx", game="backgammon")
    return rows


def scaling(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: ProgressCallback
) -> list[Row]:
    """Batches 1, 10 and 100 times as large, with their memory and how much the process grew as they played."""
    rows, resident = [], list[int]()

    def note_memory(done: int, total: int) -> None:
        resident.append(psutil.Process().memory_info().rss)
        progress(done, total)

    for game in games:  # one at a time, since the largest batches take much memory
        sizes = [num_envs * scale for scale in _SCALES]
        field = [contenders.our_batch(game, size, threads, f"{size:,} games") for size in sizes]
        memory = dict(zip(("output_bytes_per_game", "other_bytes_per_game"), bytes_per_game(game), strict=True))
        resident.clear()
        found = race(field, rounds, seconds, note_memory)
        rows += [row | memory | {"bytes_grown": resident[-1] - resident[len(field) - 1]} for row in found]
    _compare(rows, lambda _: True, game="own", interface=f"{num_envs:,} games")
    return rows


def training(
    games: Sequence[AnyGame], num_envs: int, threads: int, rounds: int, seconds: float, progress: ProgressCallback
) -> list[Row]:
    """Our PPO beside stock MaskablePPO, on one thread and on `threads`."""
    from freaks_experiments.bench.training import add_ratios, learners

    rows = []
    for game in games:
        rows += (own := race(learners(game, num_envs, threads), rounds, seconds, progress))
        add_ratios(own)
    return rows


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
