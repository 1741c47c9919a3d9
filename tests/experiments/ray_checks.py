"""Checks on one real Ray cluster. test_ray.py runs them, since Ray must not have been imported before."""

import ipaddress
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from freaks_experiments.sweep import load_sweep, run_sweep
from freaks_experiments.tournament import run_tournament, runner
from freaks_experiments.workers.loopback_ray import loopback_cluster
from freaks_experiments.workers.ray_cluster import ClusterError, RayWorkers, _require_listener, joined
from tests.experiments.measuring import TINY_TRAINING, tournament, untrained_agent

BOT = """
import os, pathlib, time
import numpy as np
import freaks_agents
from {name}_taste import TASTE

def act(observations, masks):
    fuse = pathlib.Path({fuse!r})
    if fuse.exists() and len(masks) < 10 and os.getpid() != {driver}:  # late in a block, on a worker
        fuse.unlink(missing_ok=True)
        os.kill(os.getpid(), 9)
    return ((np.random.random(masks.shape) + TASTE[: masks.shape[1]]) * masks + masks).argmax(axis=1)

def stuck(observations, masks):
    time.sleep(1000)

class Tasteful(freaks_agents.Bot):
    def choose(self, decision):
        return int((TASTE[: len(decision.action_mask)] * decision.action_mask).argmax())
"""


@pytest.fixture(scope="module")
def address():
    with loopback_cluster(cpus=1) as address:  # each worker imports everything anew
        yield address


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    """A saved agent, and a function spread over two modules and a data file, in a folder that no worker knows."""
    (folder := tmp_path / "own").mkdir()
    name = f"bot_{tmp_path.name}"
    (folder / f"{name}.py").write_text(BOT.format(name=name, fuse=str(tmp_path / "fuse"), driver=os.getpid()))
    (folder / f"{name}_taste.py").write_text("import numpy as np\nTASTE = np.loadtxt('taste.txt')")
    (folder / "taste.txt").write_text("0.3 0.1 " * 500)
    monkeypatch.chdir(folder)
    return f"{name}:act", untrained_agent(folder / "net", "creepy_freaks")


def delete_own_files(*_):
    for path in list(Path.cwd().iterdir()):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def same_files(tmp_path, *names):
    return all((tmp_path / "here" / name).read_bytes() == (tmp_path / "ray" / name).read_bytes() for name in names)


def test_a_tournament_equals_one_process_with_no_shared_disk_and_a_worker_killed(address, own_files, tmp_path):
    config = tournament("heuristic", *own_files, game="creepy_freaks", options={"max_turns": 40}, games=40)
    config = config.changed(add=[{"agent": own_files[0].replace(":act", ":Tasteful"), "games": 4}])
    (here,) = run_tournament(config, tmp_path / "here").contests
    (tmp_path / "fuse").touch()
    (found,) = run_tournament(config, tmp_path / "ray", ray=address, progress=delete_own_files).contests
    assert not (tmp_path / "fuse").exists()
    assert not found.forfeits
    assert found == here
    assert same_files(tmp_path, "games.csv")


def test_an_agent_that_hangs_on_a_worker_is_withdrawn(address, own_files, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "failures_to_start", lambda *_: {})  # that trial is local, and tested with the workers
    config = tournament("random", "stuck=" + own_files[0].replace(":act", ":stuck"), game="creepy_freaks", games=2)
    (found,) = run_tournament(config, tmp_path / "ray", ray=address, time_limit=0.05).contests
    assert list(found.withdrawn) == ["stuck"]


def test_a_sweep_equals_one_process_with_no_shared_disk(address, own_files, tmp_path):
    settings = TINY_TRAINING | {"opponents": own_files, "eval_opponents": own_files, "checkpoints": 1}
    config = load_sweep(game="creepy_freaks", options={"max_turns": 20}, seeds=2, games=20, **settings)
    run_sweep(config, tmp_path / "here")
    run_sweep(config, tmp_path / "ray", ray=address, progress=delete_own_files)
    run_files = ("run.json", "curve.json", "best/agent.json", "best/weights.safetensors")
    assert same_files(tmp_path, "report.json", *(f"runs/setting-1/seed-1/{name}" for name in run_files))


def test_the_command_joins_by_address(address, tmp_path):
    arguments = ["tournament", "creepy_freaks", "random", "heuristic", "--games=60", f"--out={tmp_path / 'ray'}"]
    subprocess.run([sys.executable, "-m", "freaks_experiments", *arguments, f"--ray={address}"], check=True)
    run_tournament(tournament("random", "heuristic", game="creepy_freaks"), tmp_path / "here")
    assert same_files(tmp_path, "games.csv")


def test_a_workers_error_comes_back_in_one_line(address):
    with joined(address), pytest.raises(ClusterError, match="a Ray worker failed: ZeroDivisionError"):
        list(RayWorkers(cpus=64).run(lambda job, _: 1 / job, [0], 1, print))


def test_the_cluster_uses_loopback_alone(address):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    ends = [
        end
        for each in psutil.net_connections()
        if each.pid in {process.pid for process in processes}
        for end in (each.laddr, each.raddr)
        if end
    ]
    assert ends
    assert all(ipaddress.ip_address(end.ip.removeprefix("::ffff:")).is_loopback for end in ends)


def test_an_address_never_starts_a_cluster_and_a_dead_one_is_refused_at_once():
    for word in ("local", "", "127.0.0.1:port"):
        with pytest.raises(ClusterError, match="HOST:PORT"):
            _require_listener(word)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match="no Ray cluster answers"):
            _require_listener(f"127.0.0.1:{unheard.getsockname()[1]}")
