import errno
import json
import os
import pickle
import signal
import subprocess
import sys
from functools import partial

import loky
import psutil
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from freaks_agents.learning.forks import CAN_FORK, Forks
from freaks_agents.networks.saved import read_card
from freaks_agents.sb3 import ppo
from freaks_env import FileFormatError, FreaksError, load_game
from freaks_experiments import training
from freaks_experiments.cli import main
from freaks_experiments.sweep import load_sweep
from freaks_experiments.training import load_config, read_curve, train
from freaks_experiments.training.checkpoint import Checkpoint
from freaks_experiments.training.folder import RunError
from freaks_experiments.training.league import shares_in
from freaks_experiments.training.run import resolved

TINY = {
    "game": "creepy_freaks",
    "options": {"max_turns": 40},
    "steps": 1024,
    "num_envs": 16,
    "rollout_steps": 16,
    "batch_size": 128,
    "hidden_sizes": [16],
    "checkpoints": 4,
    "pool_size": 2,
    "opponents": {"learner": 2, "self": 1, "exploiter": 1, "heuristic": 1},
    "exploiter_steps": 256,
    "tables": [{"weight": 2}, {"num_players": 4}],
    "imitation_steps": 256,
    "eval_games": 8,
    "threads": 1,
}
KEPT = ("checkpoint.safetensors", "curve.json", "best/weights.safetensors", "last/weights.safetensors")


def tiny(**changes):
    return load_config(**TINY | changes)


def contents(run):
    return {name: (run / name).read_bytes() for name in KEPT}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tiny(), tmp_path_factory.mktemp("run"))


def test_a_run_folder_holds_all_that_it_should(unbroken):
    manifest = json.loads((unbroken / "run.json").read_text())
    assert manifest["config"]["game"] == "creepy_freaks-v0"
    assert manifest["config"]["options"]["team_size"] == 4
    assert manifest["versions"]["torch"] == torch.__version__
    assert (unbroken / "curve.png").read_bytes().startswith(b"\x89PNG")
    logs = EventAccumulator(str(unbroken / "tensorboard")).Reload()
    assert [event.step for event in logs.Scalars("eval/random")] == [256, 512, 768, 1024]
    assert read_card(unbroken / "last").record["imitation_steps"] == 256
    saved = Checkpoint.load(unbroken / "checkpoint.safetensors")
    assert (len(saved.pool), len(saved.exploiters)) == (2, 2)


def test_the_best_agent_is_the_one_that_scored_best(unbroken):
    totals = {}
    for row in read_curve(unbroken):
        totals[row["steps"]] = totals.get(row["steps"], 0) + row["score"]
    assert totals[read_card(unbroken / "best").record["steps"]] == max(totals.values())


def test_the_saved_config_gives_the_same_run_and_another_seed_does_not(unbroken, tmp_path):
    assert contents(train(load_config(unbroken / "config.toml"), tmp_path / "same")) == contents(unbroken)
    other = contents(train(tiny(seed=1), tmp_path / "other"))
    assert other["last/weights.safetensors"] != contents(unbroken)["last/weights.safetensors"]


WIDE = {"num_envs": 1024, "rollout_steps": 2, "steps": 12288, "batch_size": 512, "checkpoints": 2}


def forks():
    return [each for each in psutil.Process().children() if each.cmdline() == psutil.Process().cmdline()]


def test_a_run_is_the_same_on_one_thread_on_three_and_in_forks(tmp_path, monkeypatch):
    def run(threads, can_fork):
        monkeypatch.setattr(ppo, "CAN_FORK", can_fork)
        config, seen = tiny(**WIDE, threads=threads, imitation_steps=4096), set()
        folder = train(config, tmp_path, overwrite=True, progress=lambda *_: seen.add(len(forks())))
        assert (max(seen), forks()) == (can_fork, [])
        return [contents(folder)[name] for name in KEPT[1:]]

    assert run(1, False) == run(3, False) == run(2, CAN_FORK)


@pytest.mark.skipif(not CAN_FORK, reason="only Linux forks")
def test_a_fork_that_is_killed_ends_the_run_with_its_cause(tmp_path):
    with pytest.raises(FreaksError, match="training games died"):
        train(tiny(**WIDE, threads=2), tmp_path, progress=lambda *_: [each.kill() for each in forks()])
    assert forks() == []


@pytest.mark.skipif(not CAN_FORK, reason="only Linux forks")
def test_a_forks_error_is_raised_here():
    def divide(by, number):
        yield
        return number / by

    helpers = Forks([partial(divide, 0)])
    with pytest.raises(ZeroDivisionError):
        helpers.ask(6, partial(divide, 2))
    helpers.close()
    assert forks() == []


@pytest.mark.parametrize(("cores", "share", "threads"), [(3, "", 3), (64, "", 8), (4, "1", 1), (2, "16,2", 2)])
def test_auto_is_the_cores_that_a_run_may_use_and_is_settled_where_torch_learns(monkeypatch, cores, share, threads):
    monkeypatch.setattr(loky, "cpu_count", lambda: cores)
    monkeypatch.setenv("OMP_NUM_THREADS", share)
    compiled, td = (resolved(load_config(game="diaper_bird", algorithm=name)) for name in ("ppo", "td"))
    assert (compiled.threads, compiled.thread_count(), td.threads) == ("auto", threads, threads)
    sweep = load_sweep(game="diaper_bird", vary={"algorithm": ["ppo", "td"]})
    assert [(each.config.threads, each.config.num_envs) for each in sweep.settings()] == [("auto", 1024), (1, 512)]
    assert load_config(game="diaper_bird", threads="auto").with_defaults_from(td).threads == threads


@pytest.mark.parametrize(("batches", "networks"), [(1, 4), (2, 3), (4, 1), (4, 4), (5, 3)])
def test_past_selves_have_even_shares_of_a_table_that_is_split(batches, networks):
    shares = [shares_in(batch, batches, networks) for batch in range(batches)]
    assert [sum(each.values()) for each in shares] == pytest.approx([1] * batches)
    totals = [sum(each.get(network, 0) for each in shares) for network in range(networks)]
    assert totals == pytest.approx([batches / networks] * networks)


def test_ctrl_c_loses_nothing_and_resuming_unpickles_nothing(unbroken, tmp_path, monkeypatch):
    def interrupt(done, total, note):
        if done == 768:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tiny(), tmp_path, progress=interrupt)
    for module, name in ((pickle, "load"), (pickle, "loads"), (torch, "load")):
        monkeypatch.setattr(module, name, None)
    done = []
    training.resume(tmp_path, progress=lambda steps, *_: done.append(steps))
    assert done == [768, 1024]
    assert contents(tmp_path) == contents(unbroken)


@pytest.mark.parametrize("failing_write", [4, 12, 13, 15])
def test_a_full_disk_loses_nothing(unbroken, tmp_path, monkeypatch, failing_write):
    writes = iter(range(1, 1000))

    def fsync(descriptor):
        if next(writes) >= failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match="No space left"):
            train(tiny(), tmp_path)
    assert not list(tmp_path.rglob("*.partial"))
    assert contents(training.resume(tmp_path)) == contents(unbroken)


def test_kill_9_in_mid_write_loses_nothing(unbroken, tmp_path):
    script = f"""
import os, signal
from freaks_experiments.training import load_config, train
writes = iter(range(1, 1000))
os.fsync = lambda descriptor: next(writes) < 20 or os.kill(os.getpid(), signal.SIGKILL)
train(load_config(**{TINY!r}), {str(tmp_path)!r})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert list(tmp_path.rglob("*.partial"))
    with pytest.raises(SystemExit, match="0"):
        main(["train", "--out", str(tmp_path), "--resume"])
    assert contents(tmp_path) == contents(unbroken)
    assert not list(tmp_path.rglob("*.partial"))


def test_a_run_is_never_overwritten_unasked(unbroken):
    before = contents(unbroken)
    with pytest.raises(RunError, match="holds a run already"):
        train(tiny(), unbroken)
    with pytest.raises(RunError, match="seed: was 0, is now 5"):
        train(tiny(seed=5), unbroken, resume=True)
    with pytest.raises(FreaksError, match="unknown agent"):
        train(tiny(opponents="nobody"), unbroken, overwrite=True)
    with FileLock(unbroken / ".lock"), pytest.raises(RunError, match="another process"):
        train(tiny(), unbroken, overwrite=True)
    assert contents(unbroken) == before


def test_overwrite_touches_only_a_runs_own_files(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.txt").write_text("precious")
    with pytest.raises(RunError, match="holds other files"):
        train(tiny(), tmp_path / "mine", overwrite=True)
    run = train(tiny(steps=512), tmp_path / "run")
    (run / "notes.txt").write_text("precious")
    train(tiny(steps=256), run, overwrite=True)
    assert [row["steps"] for row in read_curve(run)] == [256, 256]
    assert (run / "notes.txt").read_text() == "precious"


def test_a_damaged_or_foreign_checkpoint_is_refused(unbroken, tmp_path):
    checkpoint = train(tiny(steps=256), tmp_path) / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1])
    with pytest.raises(FileFormatError, match="damaged"):
        training.resume(tmp_path)
    checkpoint.write_bytes(contents(unbroken)["checkpoint.safetensors"])
    with pytest.raises(RunError, match="other settings"):
        training.resume(tmp_path)


def test_trains_with_four_players_against_a_given_run_and_a_pack_of_ones_own(tmp_path):
    pack = tmp_path / "pack.toml"
    pack.write_text(load_game("creepy_freaks").default_pack_path().read_text().replace("Sock Lurker", "Sock Thief"))
    options = {"num_players": 4, "max_turns": 20, "content": pack}
    first = train(tiny(steps=256, options=options), tmp_path / "first")
    second = train(tiny(steps=256, options=options, opponents=[first, "self"]), tmp_path / "second")
    pack.unlink()
    assert "Sock Thief" in str(load_config(second / "config.toml").load_game().pack)
    assert read_card(training.resume(second) / "best").record["config"]["opponents"] == {str(first): 1, "self": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a game"),
        (["creepy_freak"], "did you mean 'creepy_freaks'"),
        (["creepy_freaks", "--steps", "0"], "steps"),
        (["creepy_freaks", "--option", "num_player=4"], "did you mean 'num_players'"),
        (["creepy_freaks", "--set", "threads=0"], "threads"),
        (["creepy_freaks", "--set", "entrop=1"], "did you mean 'entropy'"),
        (["creepy_freaks", "--set", "device=abacus"], "device 'abacus'"),
        (["creepy_freaks", "--opponent", "random=0"], "weight above 0"),
        (["creepy_freaks", "--config", "missing.toml"], "missing.toml"),
        (["creepy_freaks", "--option", "game=x"], "not an option"),
        (["--resume"], "holds no run"),
        (["creepy_freaks", "--set", "device=meta"], "device 'meta'"),
        (["creepy_freaks", "--set", f"hidden_sizes={[8192] * 16}"], "the limit is"),
        (["creepy_freaks", "--init", "heuristic"], "has no weights"),
        (["creepy_freaks", "--init", "ppo-v0", "--set", "hidden_sizes=[3]"], "leave those unset"),
        (["creepy_freaks", "--set", 'tables=[{"num_players": 3}]'], "num_players is 2 or 4"),
        (["creepy_freaks", "--set", 'tables=[{"weight": 0}]'], "numbers above 0"),
        (["creepy_freaks", "--set", 'tables=[{"observation": "raw"}]'], "the same at every table"),
        (["creepy_freaks", "--set", 'tables=[{"num_players": 4}]', "--set", "network=table"], "needs network"),
        (["creepy_freaks", "--set", "network=shared", "--option", "observation=raw"], "reads the"),
    ],
)
def test_the_command_fails_in_one_line_and_writes_nothing(tmp_path, capsys, arguments, message):
    with pytest.raises(SystemExit, match="1"):
        main(["train", *arguments, "--out", str(tmp_path / "run")])
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "run").exists()


def test_a_misspelt_flag_is_one_line_too(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["train", "creepy_freaks", "--step", "5"])
    (line,) = capsys.readouterr().err.splitlines()
    assert "--steps" in line
