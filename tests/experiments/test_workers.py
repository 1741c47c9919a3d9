"""Local worker processes, the time limit, and agents that hang or crash."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import freaks_env
from freaks_agents import AgentError
from freaks_env import OptionError
from freaks_experiments.evaluation import evaluate, startup
from freaks_experiments.tournament import read_game, run_tournament, runner
from freaks_experiments.workers import Fault, choice, local, open_workers
from freaks_experiments.workers.interface import InProcess
from tests import toy
from tests.experiments import misbehaving as bots
from tests.experiments.measuring import bot, rows_of, run_command, tournament, untrained_agent

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _in_an_empty_folder_and_leaving_no_worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with toy.registered():
        yield
    assert [each for each in psutil.Process().children(recursive=True) if "popen_loky" in str(each.cmdline())] == []


@pytest.fixture
def _blamed_at_once(monkeypatch):
    """Each further try costs a new process. Other tests here make them all."""
    monkeypatch.setattr(local, "_CRASHES_TO_BLAME", 1)
    monkeypatch.setattr(local, "_TIMEOUTS_TO_BLAME", 1)


def games_in(folder):
    return Path(folder, "games.csv").read_bytes()


def test_a_tournament_is_the_same_at_any_count_for_every_kind_of_agent_and_after_a_kill(tmp_path):
    stubborn = bots.Stubborn(freaks_env.load_game("boast"), favourite=1)
    agents = [bot(bots.killed_once), bot(bots.Forgetful), bot(bots.Stubborn), {"name": "object", "agent": stubborn}]
    config = tournament("search:2", "net=" + untrained_agent(tmp_path / "net", "boast"), *agents, games=30)
    here = run_tournament(config, "here")
    Path("fuse").touch()
    assert run_tournament(config, "workers", jobs=2) == here
    assert games_in("workers") == games_in("here")
    assert (Path("fuse").exists(), here.contests[0].forfeits, stubborn.calls) == (False, [], 0)


def test_workers_serve_one_run_after_another_and_are_replaced_after_one_that_is_abandoned():
    def process_in(workers, whole=True):
        results = workers.run(lambda *_: os.getpid(), [0, 1], 2, lambda _: None)
        (_, process), *_ = results if whole else [next(results)]
        results.close()
        return process

    with open_workers(1, guarded=True) as workers:
        assert process_in(workers) == process_in(workers, whole=False) != process_in(workers)


def test_a_searchers_self_play_goes_first_and_a_fault_there_costs_no_rated_game(monkeypatch):
    def play(task, monitor):
        played.append(task[0].is_self_play and task[0].members[0])
        return Fault(0, False) if played[-1] == 1 and not task[1].barred else real(task, monitor)

    played, real = [], runner._play_and_encode
    monkeypatch.setattr(runner, "_play_and_encode", play)
    (found,) = run_tournament(tournament("random", "search:2", games=4), "cup").contests
    assert (played[0], played[-2:], found.forfeits, list(found.withdrawn)) == (1, [1, 1], [], ["search:2"])


def test_an_evaluation_is_the_same_at_any_count():
    asked, calls = ("boast", lambda *given: bots.noisy(*given), "random"), []
    assert evaluate(*asked, games=3100, jobs=2, progress=lambda *call: calls.append(call)) == evaluate(
        *asked, games=3100
    )
    assert (calls, calls[-1]) == (sorted(calls), (3100, 3100))


def test_an_agent_that_hangs_in_c_is_withdrawn_and_named_and_is_not_asked_again_on_resuming():
    config = tournament("random", bot(bots.stuck), "heuristic", games=4)
    (found,) = run_tournament(config, "cup", time_limit=0.2).contests
    assert found.withdrawn == {"stuck": "went over the time limit of 0.2 s for a decision"}
    assert [(each.agent, each.games) for each in found.forfeits] == [("stuck", 8)]
    assert read_game("cup", 0).forfeit.startswith("stuck was withdrawn, as it went over")
    assert "Withdrawn: stuck went over" in Path("cup/report.md").read_text(encoding="utf-8")
    assert run_tournament(config, "cup").contests == [found]


def test_an_agent_that_crashes_forfeits_from_there_on_and_the_command_survives(capsys):
    arguments = ("boast", "random", bot(bots.crashing), "heuristic", bot(bots.restless), "--games=20", "--jobs=1")
    status, out, _ = run_command(capsys, "tournament", *arguments, "--out=cup", "--json")
    assert (status, json.loads(out)["contests"][0]["withdrawn"]) == (0, {"crashing": "crashed its process"})
    rows = rows_of(Path("cup/games.csv"))
    assert all((row["forfeited_by"] == "crashing") == ("crashing" in (row["agent_0"], row["agent_1"])) for row in rows)


def test_neither_an_import_nor_one_stalled_call_costs_an_agent_anything(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path.cwd())])
    monkeypatch.delitem(sys.modules, "slow_to_import", raising=False)
    Path("slow_to_import.py").write_text(
        "import time\ntime.sleep(2)"
    )  # longer than the limit and the first call's extra
    Path("fuse").touch()
    limited = evaluate("boast", bots.slow_at_first, "random", games=220, time_limit=0.25)
    assert not Path("fuse").exists()
    assert limited == evaluate("boast", bots.noisy, "random", games=220)


@pytest.mark.usefixtures("_blamed_at_once")
@pytest.mark.parametrize("command", ["evaluate", "puzzles", "exam"])
def test_a_score_ends_with_the_name_of_an_agent_that_hangs(command, capsys, monkeypatch):
    monkeypatch.setattr(startup, "failures_to_start", lambda *_: {})  # it would cost another process
    more = {"evaluate": ["random"], "puzzles": ["--puzzles=1"], "exam": ["--puzzles=1", "--out=exam"]}[command]
    status, _, error = run_command(capsys, command, "diaper_bird", f"{bots.__name__}:stuck", *more, "--time-limit=1e-4")
    assert (status, "stuck' went over the time limit of 0.0001 s" in error) == (1, True)


@pytest.mark.usefixtures("_blamed_at_once")
def test_an_agent_that_crashes_as_it_is_made_forfeits_and_is_named():
    (found,) = run_tournament(tournament("random", bot(bots.DeadOnArrival), games=4), "cup", time_limit=1).contests
    assert found.withdrawn == {"DeadOnArrival": "crashed its process as it started"}
    assert [(each.agent, each.games) for each in found.forfeits] == [("DeadOnArrival", 4)]


@pytest.mark.usefixtures("_blamed_at_once")
def test_an_evaluation_ends_with_the_name_of_an_agent_that_hangs_as_it_is_made(monkeypatch):
    monkeypatch.setattr(startup, "_LEAST_SECONDS_TO_START", 0.2)
    with pytest.raises(AgentError, match=r"'NeverReady' took over 0\.2 s to start"):
        evaluate("boast", bots.NeverReady, "random", time_limit=0.001)


def test_kill_9_of_the_parent_leaves_no_process_even_one_stuck_in_c():
    script = f"""
import sys
sys.path.append({str(ROOT)!r})
from freaks_experiments.evaluation import evaluate
from examples.boast.game import Boast
evaluate(Boast(), "tests.experiments.misbehaving:stuck", "random", jobs=2)
"""
    parent = psutil.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": "."})
    while len(list(Path().glob("*.pid"))) < 2 and parent.poll() is None:
        time.sleep(0.05)
    family = parent.children(recursive=True)
    parent.kill()
    parent.wait()
    assert len(family) >= 2
    for _ in range(400):
        if not (alive := [each for each in family if is_alive(each)]):
            break
        time.sleep(0.05)
    assert alive == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_agent_that_prints_or_changes_folder_spoils_nothing_in_this_process(capsys):
    status, out, error = run_command(capsys, "evaluate", "boast", f"{bots.__name__}:restless", "random", "--json")
    assert (status, json.loads(out)["games"], "thinking aloud" in error) == (0, 2000, True)
    arguments = ("boast", "random", bot(bots.restless), "--games=4", "--jobs=0", "--out=cup", "--json")
    assert json.loads(run_command(capsys, "tournament", *arguments)[1]) == json.loads(
        Path("cup/report.json").read_text()
    )


@pytest.mark.parametrize(("seconds", "handed_over"), [(0.001, []), (3, [0, 1, 2])])
def test_workers_are_started_only_for_work_that_repays_them(monkeypatch, seconds, handed_over):
    clock, elsewhere = [0], []

    class Elsewhere(InProcess):
        def run(self, work, jobs, count, on_progress):
            elsewhere.extend(jobs)
            return super().run(work, elsewhere, count, on_progress)

    def work(job, monitor):
        clock[0] += seconds
        monitor.report(1)
        return -job

    monkeypatch.setattr(choice, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    results = choice._OnceItRepays(Elsewhere(), start_seconds=2).run(work, range(3), 3, lambda _: None)
    assert (list(results), elsewhere) == ([(0, 0), (1, -1), (2, -2)], handed_over)


def test_auto_keeps_calls_that_may_be_paid_for_in_this_process(monkeypatch):
    class Waiting(bots.Forgetful):
        async def choose(self, decision):
            return super().choose(decision)

    monkeypatch.setattr(choice, "_cores", lambda: 2)
    monkeypatch.delattr(choice, "_OnceItRepays")
    assert evaluate("boast", Waiting, "random", games=2, jobs="auto").games == 2


def test_one_core_means_no_workers(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    with open_workers("auto") as workers:
        assert type(workers) is InProcess


@pytest.mark.parametrize(
    "bad", [{"jobs": -1}, {"jobs": "many"}, {"jobs": 10**6}, {"time_limit": 0}, {"time_limit": 1e999}]
)
def test_bad_counts_and_limits_are_refused_before_anything_is_written(bad):
    with pytest.raises(OptionError, match=r"jobs is|time limit is"):
        run_tournament(tournament("random", "heuristic"), "cup", **bad)
    assert not Path("cup").exists()
