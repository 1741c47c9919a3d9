"""Evaluations, tournaments and games with a chat model: what they cost, what stops them, and what they report."""

import json
import random
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentUnavailableError
from freaks_experiments import cli
from freaks_experiments.chat_models import logs_of, reasoning_of
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.exam import run_exam
from freaks_experiments.play import Timeline
from freaks_experiments.replays import Replay
from freaks_experiments.tournament import TournamentConfig, read_game, read_results, run_tournament
from tools.chat_server import reasoned, saying

GAME = freaks_env.load_game("diaper_bird", max_turns=8)
SMALL = "--games 4 --option max_turns=8"
KEY = "sk-test-4f9a7c1e0b2d48e6a3c5"


def cup(out, agent="chat-model:m", others=("random",), games=6, **keywords):
    contests = [{"game": "diaper_bird", "options": {"max_turns": 8}}]
    config = TournamentConfig(contests=contests, agents=[agent, *others], games=games, self_play_games=0)
    results = run_tournament(config, out, **keywords)
    return results.contests[0], [read_game(out, number).actions for number in range(results.contests[0].games)]


def sometimes_lost(body):
    """A third of its decisions never get a usable reply."""
    return saying("Hmm.", "length") if zlib.crc32(body["messages"][1]["content"].encode()) % 3 == 0 else reasoned(body)


def after(count, server, fault):
    return lambda body: reasoned(body) if len(server.answered) < count else fault()


def test_failed_calls_and_the_order_of_replies_change_no_game(chat_server):
    chat_server.answer = sometimes_lost
    calm, games = cup("calm", "chat-model:m,tries=1")
    rng, faults = random.Random(0), [(500, "down"), (429, "busy"), None, (200, "<html>")]
    chat_server.answer = lambda body: rng.choice(faults) if rng.random() < 0.25 else sometimes_lost(body)
    chat_server.delay = lambda: rng.random() / 100
    stormy, same_games = cup("stormy", "chat-model:m,tries=1")
    assert (games, calm, stormy.forfeits) == (same_games, stormy, [])
    assert (calm.models[0].failed_calls, bool(stormy.models[0].failed_calls)) == ({}, True)
    assert read_results("stormy").contests[0].models[0].failed_calls == stormy.models[0].failed_calls


def test_32_calls_are_in_flight_and_no_more(chat_server):
    together = threading.Barrier(32)

    def delay():
        if len(chat_server.requests) <= 32:
            together.wait(30)
        return 0

    chat_server.delay = delay
    evaluate(
        freaks_env.load_game("creepy_freaks", max_turns=1, placement="random"), "chat-model:m", "search:2", games=72
    )
    assert chat_server.most_in_flight == 32


@pytest.mark.parametrize(
    ("settings", "fault", "cause"),
    [
        ("patience=0.02", (503, "down"), "HTTP 503: down"),
        ("tries=3", (402, {"error": {"message": "no credit"}}), "HTTP 402: no credit"),
        ("max_calls=7", None, "max_calls=7"),
        ("max_total_tokens=5700", None, "tokens are spent"),
    ],
)
def test_a_stopped_evaluation_resumes_and_pays_for_nothing_twice(chat_server, settings, fault, cause):
    chat_server.answer = after(7, chat_server, lambda: fault or saying("past the cap"))
    with pytest.raises(AgentUnavailableError, match=cause):
        evaluate(GAME, f"chat-model:m,{settings}", "random", games=4)
    assert 0 < len(chat_server.answered) <= 7
    chat_server.answer = reasoned
    resumed = evaluate(GAME, "chat-model:m", "random", games=4)
    assert resumed.models[0].calls == len(chat_server.answered) > 7
    if settings == "max_calls=7":  # once finished, it is asked afresh: the model may be another by now
        assert evaluate(GAME, "chat-model:m", "random", games=4) == resumed
        assert len(chat_server.answered) == 2 * resumed.models[0].calls


def test_a_killed_evaluation_resumes(chat_server):
    def kill():
        process.kill()

    chat_server.answer = after(5, chat_server, kill)
    line = f"evaluate diaper_bird chat-model:m,calls_at_once=1 random {SMALL}"
    process = subprocess.Popen([sys.executable, "-m", "freaks_experiments", *line.split()])
    assert process.wait() != 0
    chat_server.answer = reasoned
    assert evaluate(GAME, "chat-model:m,calls_at_once=1", "random", games=4).models[0].calls == len(
        chat_server.answered
    )
    assert [path.suffix for path in Path("chat-logs").iterdir() if path.suffix != ".lock"] == [".jsonl"]


def test_the_limits_hold_over_workers_and_a_higher_cap_resumes(chat_server):
    chat_server.delay = lambda: 0.05
    others = ("random", "heuristic")
    with pytest.raises(AgentUnavailableError, match="max_calls=25"):
        cup("cup", "mine=chat-model:org/m,calls_at_once=3,max_calls=25", others, jobs=2)
    assert (len(chat_server.requests), chat_server.most_in_flight <= 3) == (25, True)
    chat_server.delay = lambda: 0
    contest, _ = cup("cup", "mine=chat-model:org/m", others)
    assert (contest.models[0].calls, contest.forfeits) == (len(chat_server.requests), [])


def test_a_folder_is_for_one_model_at_one_address(chat_server, monkeypatch):
    cup("cup", games=2)
    with monkeypatch.context() as patch, pytest.raises(freaks_env.OptionError, match="digest"):  # noqa: PT012
        patch.setenv("OPENAI_BASE_URL", f"{chat_server.address}/other")
        cup("cup", games=2)
    paid = len(chat_server.answered)
    with pytest.raises(AgentUnavailableError):
        cup("cup", "chat-model:m,max_calls=2", games=2, overwrite=True)
    cup("cup", games=2)
    assert len(chat_server.answered) == 2 * paid
    with pytest.raises(freaks_env.OptionError, match="not --ray"):
        cup("far", ray=chat_server.address)
    assert not Path("chat-logs").exists()


ASK_NO_MODEL = {"bench", "review", "exploit"}  # the last trains, and is tested with TRAINING
MEASURING = {
    "evaluate": f"evaluate diaper_bird AGENT random {SMALL}",
    "compare": "compare diaper_bird AGENT random --games 4 --option max_turns=8",
    "puzzles": "puzzles diaper_bird AGENT --puzzles 9",
    "exam": "exam diaper_bird AGENT --puzzles 9 --games 2 --opponent heuristic --out out",
    "tournament": f"tournament diaper_bird AGENT random {SMALL} --out out --jobs 0",
}


@pytest.mark.parametrize("command", sorted(set(cli._COMMANDS["Measure"]) - ASK_NO_MODEL))
def test_every_report_counts_the_failures_and_none_holds_the_key(chat_server, freaks, monkeypatch, command):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{chat_server.address}?key={KEY}")
    faults = [(500, f"who is {KEY}?")]
    chat_server.answer = lambda body: faults.pop() if faults else sometimes_lost(body)
    ran = freaks(MEASURING[command].replace("AGENT", "chat-model:m,tries=1,hints=false"))
    assert (ran.status, "likely to take" in ran.err) == (0, True), ran.err
    files = {path.name: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert [name for name, data in {**files, "output": str(ran).encode()}.items() if KEY.encode() in data] == []
    for report in [ran.out, *(files[name].decode() for name in ("report.md", "report.html") if name in files)]:
        words = " ".join(report.replace("\\", "").split())
        assert all(each in words for each in ("without hints", "played at random (", "cut off)", "(1 server error)"))
    ran = freaks(MEASURING[command].replace("AGENT", "chat-model:m,tries=1,hints=false") + " --json")
    assert all(
        each in ran.out for each in ('"played_at_random"', '"temperature"', f'"address": "{chat_server.address}"')
    )


def test_the_reasoning_is_found_for_each_of_a_models_moves(chat_server):
    chat_server.answer = lambda body: saying(
        f"Final answer: {1 + (body['model'] == 'b')}", reasoning=f"<b>{body['model']}"
    )
    cup("cup", "chat-model:a", ["chat-model:b", "random"], games=2)
    for number in range(6):
        timeline = Timeline(Replay.from_tournament("cup", number))
        for step, moment in enumerate(timeline.moments[:-1]):
            model = timeline.players[moment.decider].partition(":")[2]
            found = reasoning_of(timeline, step, logs_of([], Path("cup")))
            assert found == (f"<b>{model}\n\nFinal answer: {1 + (model == 'b')}" if model else None)


def test_a_game_at_the_terminal_resumes_only_if_the_model_is_named_and_pays_once(chat_server, freaks):
    model = "--opponent chat-model:org/m,max_calls=50"
    assert freaks(f"play creepy_freaks {model} --seat 1 --save game.json", ["1", "1", "quit"]).status == 0
    paid = len(chat_server.requests)
    assert freaks("play --resume game.json", ["quit"]).status == 1
    assert freaks(f"play --resume game.json {model}", ["1", "1", "quit"]).status == 0
    assert len(chat_server.requests) == len(set(map(json.dumps, chat_server.requests))) > paid > 0
    timeline = Timeline(Replay.read("game.json"))
    assert "Final answer" in reasoning_of(timeline, 0, logs_of(["chat-model:org/m"]))


def test_a_made_agent_is_counted_too(chat_server):
    agent = freaks_agents.make("chat-model:m", GAME, temperature=0.5)
    (usage,) = evaluate(GAME, agent, agent, games=2).models
    assert (usage.settings["temperature"], usage.calls) == (0.5, len(chat_server.requests))


def test_an_exam_resumes_in_either_part_and_keeps_what_is_finished(chat_server):
    def exam(settings="", out="exam"):
        return run_exam("diaper_bird", f"chat-model:m{settings}", out, puzzles=5, games=2, opponent="heuristic")

    for cap in (3, 9):
        with pytest.raises(AgentUnavailableError, match="max_calls"):
            exam(f",max_calls={cap}")
        assert len(chat_server.requests) == cap
    (section,) = (result := exam()).sections
    assert (section.puzzles.models[0].calls, section.match.models[0].calls) == (5, len(chat_server.requests) - 5)
    assert section.match.plain.games == 2
    assert exam(",max_calls=0") == result
    with pytest.raises(freaks_env.OptionError, match="holds a different exam"):
        exam(",hints=false")


def test_a_model_that_joins_a_finished_tournament_is_costed_first(chat_server, caplog):
    caplog.set_level("INFO", "freaks_experiments")
    cup("cup", "random", ["heuristic"], games=2)
    cup("cup", "random", ["heuristic", "chat-model:m"], games=2)
    assert "chat-model:m: this run is likely to take" in caplog.text


def test_an_exams_opponent_is_costed_too(chat_server, caplog):
    caplog.set_level("INFO", "freaks_experiments")
    with pytest.raises(AgentUnavailableError, match="max_calls"):
        run_exam("diaper_bird", "random", "exam", puzzles=1, games=2, opponent="chat-model:m,max_calls=0")
    assert "chat-model:m: this run is likely to take" in caplog.text


TINY = "--option max_turns=4 --steps 32 --set num_envs=4 --set rollout_steps=4 --set eval_games=2 --set checkpoints=1"
BOTH_ROLES = "--set opponents=chat-model:m --set eval_opponents=chat-model:m"
TRAINING = {
    "train": f"train diaper_bird {BOTH_ROLES} --out run {TINY}",
    "sweep": f"sweep diaper_bird {BOTH_ROLES} --seeds 2 --games 2 --jobs 0 --out run {TINY}",
    "exploit": f"exploit diaper_bird chat-model:m --games 2 --out run {TINY}",
}


@pytest.mark.parametrize("command", TRAINING)
def test_a_cap_holds_over_all_of_a_training_and_a_higher_one_resumes(chat_server, freaks, command):
    def run(cap, flags=""):
        return freaks(TRAINING[command].replace("chat-model:m", f"chat-model:m,max_calls={cap}") + flags)

    resume = " --resume" * (command == "train")
    whole, calls = run(999), len(chat_server.requests)
    assert (whole.status, "likely to take" in whole.err) == (0, True), whole.err
    for cap, flags in [(9, " --overwrite"), (calls - 1, resume)]:
        stopped = run(cap, flags)
        assert f"max_calls={cap} is reached" in " ".join((stopped.out + stopped.err).split())
        assert len(chat_server.requests) == calls + cap
    resumed = run(calls, resume)
    assert (resumed.status, len(chat_server.requests), Path("chat-logs").exists()) == (0, 2 * calls, False)
    assert resumed.out == whole.out.replace("=999", f"={calls}")
    if command == "exploit":  # a search would ask the model about every position that it imagines
        (found,) = json.loads(Path("run/report.json").read_text())["exploits"]
        assert (found["found_by"], 0 < found["models"][0]["calls"] < 20) == ("best response", True)
        assert found["trials"] == {}


@pytest.mark.parametrize(
    ("line", "advice"), [("exploit diaper_bird chat-model:m", "--steps"), (f"{TRAINING['sweep']} --ray auto", "--jobs")]
)
def test_training_that_could_not_be_paid_for_or_capped_is_refused(chat_server, freaks, monkeypatch, line, advice):
    monkeypatch.delattr("freaks_experiments.sweep.runner.open_workers")  # no cluster is ever looked for
    ran = freaks(line.replace("--jobs 0", ""))
    assert (ran.status, advice in ran.err, chat_server.requests) == (1, True, [])


@pytest.mark.parametrize("command", TRAINING)
def test_training_shows_no_key_that_was_typed_into_a_name(chat_server, freaks, command):
    ran = freaks(TRAINING[command].replace("chat-model:m", f"chat-model:m,api_key={KEY}"))
    assert (ran.status, KEY[:12] in ran.err + ran.out, Path("run").exists()) == (1, False, False), ran.err
