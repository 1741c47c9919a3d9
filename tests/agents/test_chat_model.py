"""`chat-model:NAME`, against a mock on loopback."""

import copy
import json
import logging
import os
import pickle
import traceback
from pathlib import Path

import gymnasium
import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError, AgentUnavailableError, parse_agent
from freaks_agents.chat.address import Address
from freaks_agents.chat.settings import ChatSettings
from freaks_agents.names import is_path, label_of
from tools.chat_server import choices_in, number_for, reasoned, saying, serving

KEY = "sk-test-4f9a7c1e0b2d48e6a3c5"
LOG = Path("chat-logs/m.jsonl")


def opening(game="creepy_freaks", seed=0, **options):
    env = freaks_env.make(game, **options)
    env.reset(seed=seed)
    return env


def act(name="chat-model:m", env=None, **settings):
    env = env or opening()
    return freaks_agents.make(name, env, **settings).act(env)


def lines(kind):
    return [line for line in map(json.loads, LOG.read_text().splitlines()) if line["kind"] == kind]


def in_turn(*answers):
    waiting = list(answers)
    return lambda body: waiting.pop(0) if waiting else reasoned(body)


def test_a_name_holds_its_settings_and_parses_again():
    name = parse_agent(
        " Chat-Model: @cf/org/m:8b, Temperature=0.5,max-calls=9,prompt=a%2Cb.txt,extra.top_k=4,extra.x=y"
    )
    assert (name.model, name.settings.prompt, name.settings.extra) == (
        "@cf/org/m:8b",
        "a,b.txt",
        {"top_k": 4, "x": "y"},
    )
    assert parse_agent(str(name)) == name
    assert (is_path(str(name)), name.imports_code, "max_calls" in label_of(name)) == (False, True, False)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("chat-model", "chat-model:NAME"),
        ("chat-model:temperature=1", "chat-model:NAME"),
        ("chat-model:m,temprature=1", "did you mean 'temperature'"),
        ("chat-model:m,tries=1,tries=2", "once"),
        ("chat-model:m,calls_at_once=0", "calls_at_once"),
        ("chat-model:m,extra.stream=true", "cannot set"),
        ("chat-model:m,address=localhost:80", "should be an address"),
        ("chat-model:m,prompt=absent.txt", "absent.txt"),
        ("expert@chat-model:org/m", "cannot be the network"),
        (f"chat-model:m,api_key={KEY}", "unknown name 'api_key'"),
        (f"chat-model:m,{KEY}", "once"),
        (f"chat-model:m,key_variable={KEY}", "never the key"),
        (f"chat-model:m,extra.api_key={KEY}", "takes no key"),
        (f"chat-model:m,address=http://me:{KEY}@127.0.0.1/v1", "OPENAI_BASE_URL"),
        (f"chat-model:m,address=http://127.0.0.1/v1?key={KEY}", "OPENAI_BASE_URL"),
        (f"chat-model:m,address=http://127.0.0.1/{KEY}/v1", "OPENAI_BASE_URL"),
    ],
)
def test_a_bad_name_is_refused_without_quoting_a_key(chat_server, name, cause):
    with pytest.raises(AgentError, match=cause) as refusal:
        freaks_agents.make(name, "creepy_freaks")
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize("name", [f"chat-model:{KEY}", f"chat-model:m,extra.user={KEY}"])
@pytest.mark.parametrize("variable", ["OPENAI_API_KEY", "OTHER_KEY"])
def test_a_name_may_not_hold_the_key_of_any_variable(monkeypatch, name, variable):
    monkeypatch.setenv(variable, KEY)
    with pytest.raises(AgentError, match=f"leave the key in {variable}$"):
        parse_agent(f"{name},key_variable={variable}")


def test_which_addresses_are_kept_from_a_proxy():
    hosts = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "127.example.org", "example.org"]
    assert [Address(f"http://{host}:8000/v1").is_local for host in hosts] == [True] * 4 + [False] * 2


@pytest.mark.parametrize("address", [None, " "])
def test_with_no_address_no_agent_is_made(monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address) if address else None
    with pytest.raises(AgentError, match="needs an address"):
        freaks_agents.make("chat-model:m", "creepy_freaks")


def test_neither_a_redirect_nor_a_proxy_takes_a_prompt_elsewhere(chat_server, monkeypatch):
    with serving() as elsewhere:
        monkeypatch.setenv("HTTP_PROXY", elsewhere.address.removesuffix("/v1"))
        monkeypatch.setenv("NO_PROXY", "")
        chat_server.answer = lambda body: (307, {}, {"Location": f"{elsewhere.address}/chat/completions"})
        with pytest.raises(AgentUnavailableError, match="HTTP 307"):
            act()
    assert (len(chat_server.requests), elsewhere.requests) == (1, [])


def test_it_plays_the_final_answer_and_logs_the_call(chat_server):
    env = opening()
    action = act("chat-model:m,temperature=0.5,extra.top_k=4", env, max_tokens=50)
    ((body,), (setup,), (line,)) = chat_server.requests, lines("setup"), lines("reply")
    assert body.items() >= {"model": "m", "temperature": 0.5, "top_k": 4, "max_tokens": 50}.items()
    assert env.choices()[action] == choices_in(body)[number_for(body) - 1] == line["move"]
    assert body["messages"] == [{"role": "system", "content": setup["system"]}, *line["messages"]]
    assert env.game.how_to_play in setup["system"]
    assert setup["settings"].keys() >= ChatSettings.model_fields.keys() - {"log"}
    assert (line["format_version"], line["prompt_tokens"], line["reply_tokens"], line["seed"]) == (1, 700, 20, 0)
    assert line["seconds"] > 0


@pytest.mark.parametrize("name", ["mine.txt", "~draft.txt"])
def test_a_prompt_of_ones_own(chat_server, name):
    Path(name).write_text('Play {title} as {"a": 1}.\r\n{rules}\r\n{decision}\r\nBe bold.', encoding="utf-16")
    act(prompt=Path(name))
    system, user = (each["content"] for each in chat_server.requests[0]["messages"])
    assert system.startswith('Play Creepy Freaks as {"a": 1}.\nScare the')
    assert user.endswith("\n\nBe bold.")


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        (saying("Final answer: 1", "length"), "cut_off", "cut off"),
        (saying(None, refusal="I cannot help."), "refused", "only a board game"),
        ((400, {"error": {"code": "content_filter"}}), "refused", "only a board game"),
        (saying("Final answer: 99"), "illegal", "not one of your choices"),
        (saying("99"), "illegal", "not one of your choices"),
        (saying("Either 1 or 2 would do, \ud83d"), "not_understood", "not understood"),
        (saying(None, reasoning_content="Final answer: 1"), "not_understood", "not understood"),
    ],
)
def test_a_reply_that_cannot_be_used_is_asked_for_again_with_the_reason(chat_server, reply, kind, reason):
    chat_server.answer = in_turn(reply, saying([{"type": "text", "text": "Final answer: 2"}]))
    env = opening()
    assert act(env=env) == list(env.choices())[1]
    assert reason in chat_server.requests[1]["messages"][-1]["content"]
    assert [(line["failure"], line["action"] is None) for line in lines("reply")] == [(kind, True), (None, False)]


def test_every_kind_of_failed_call_is_made_again(chat_server):
    waits = iter([1])
    chat_server.delay = lambda: next(waits, 0) if len(chat_server.requests) == 7 else 0
    faults = [(500, "down"), (429, {}, {"Retry-After": "0.01"}), None, (200, "<html>"), (200, {"choices": []})]
    chat_server.answer = in_turn(*faults, saying("Final answer: 1", "error"))
    act(timeout=0.25, patience=600)
    kinds = {"server_error", "rate_limited", "no_connection", "garbled", "timed_out"}
    assert {line["error"] for line in lines("error")} == kinds
    assert [line["try"] for line in lines("reply")] == [1]


@pytest.mark.parametrize("place", ["variable", "password", "query", "path"])
def test_a_key_reaches_the_server_and_nothing_else(chat_server, monkeypatch, caplog, place):
    caplog.set_level(logging.DEBUG)
    address = {
        "password": chat_server.address.replace("//", f"//me:{KEY}@"),
        "query": f"{chat_server.address}?key={KEY}",
        "path": chat_server.address.replace("/v1", f"/{KEY}/v1"),
    }.get(place, chat_server.address)
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    monkeypatch.setenv("OPENAI_API_KEY", f" {KEY}\n" if place == "variable" else "")
    echoes = [
        (500, f"bad {KEY}"),
        saying(f"{KEY}?"),
        (401, {"error": {"message": f"{KEY[:12]}***{KEY[-4:]} is wrong"}}),
    ]
    chat_server.answer = in_turn(*echoes)
    agent = freaks_agents.make("chat-model:m", env := opening())
    with pytest.raises(AgentUnavailableError, match=r"HTTP 401: \*\*\* is wrong") as stop:
        agent.act(env)
    path, authorization = chat_server.seen[0]
    assert KEY in path or authorization == (
        f"Bearer {KEY}" if place == "variable" else "Basic " + "bWU6c2stdGVzdC00ZjlhN2MxZTBiMmQ0OGU2YTNjNQ=="
    )
    shown = [LOG.read_text(), caplog.text, *traceback.format_exception(stop.value), repr(pickle.dumps(agent))]
    assert [text for text in [*shown, json.dumps(chat_server.requests)] if KEY[:12] in text] == []


def test_an_agent_goes_on_after_an_outage_and_can_be_copied(chat_server):
    chat_server.answer = in_turn((503, "down"))
    agent = freaks_agents.make("chat-model:m,patience=0", env := opening())
    with pytest.raises(AgentUnavailableError, match="HTTP 503"):
        agent.act(env)
    assert agent.act(env) == copy.deepcopy(agent).act(opening())
    assert [line["decision"] for line in lines("reply")] == [1, 1]  # one's own loop never takes an answer from the log


def test_horrorclix_asks_once_a_round_of_darts_and_keeps_hints_out_if_told_to(chat_server):
    chat_server.answer = lambda body: reasoned(body) if body["messages"][2:] else saying("Final answer: aim")
    env = opening("horrorclix", challenges=["darts"], max_turns=60)
    agent, aims = freaks_agents.make("chat-model:m,hints=false", env), []
    other = freaks_agents.make("heuristic", env, seed=0)
    while len(aims) < 9:
        if env.agent_selection == "player_0" and "aim at the bull" in str(env.choices()):
            aims.append(agent.act(env))
            env.step(aims[-1])
        else:
            env.step(other.act(env))
    assert aims == [aims[0]] * 3 + [aims[3]] * 3 + [aims[6]] * 3
    assert [line["decision"] for line in lines("reply") if line["move"]] == [1, 4, 7]
    assert "averages" not in json.dumps(chat_server.requests)
    assert chat_server.requests[-1]["messages"][1]["content"].count("and scores") == 6  # all since it was last asked


def test_creature_features_asks_nothing_where_there_is_one_choice(chat_server):
    env, forced = opening("creature_features"), 0
    agent, other = (freaks_agents.make(each, env, seed=0) for each in ("chat-model:m", "heuristic"))
    while not forced:
        forced = len(env.choices()) == 1
        env.step((agent if forced else other).act(env))
    assert chat_server.requests == []


def test_it_is_an_opponent_in_a_one_seat_environment(chat_server):
    env = gymnasium.make_vec("freaks/diaper_bird-v0", 3, opponent="chat-model:m", max_turns=8)
    env.reset(seed=0)
    for _ in range(3):
        env.step(freaks_agents.make("random", env, seed=0).act(env))
    assert len(lines("reply")) == len(chat_server.requests) > 0


@pytest.mark.parametrize(
    ("edit", "calls"),
    [
        (lambda text: text[:-40], 1),
        (lambda text: text + text[:9], 0),
        (lambda text: text.rstrip(), 0),
        (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"), 0),
    ],
    ids=["torn", "torn at once", "no last line break", "saved by an editor"],
)
def test_a_log_is_taken_up_as_a_kill_or_an_editor_leaves_it(chat_server, edit, calls):
    action = act(log=LOG)
    LOG.write_bytes(edit(LOG.read_bytes()))
    assert (act(log=LOG), len(chat_server.requests)) == (action, 1 + calls)
    act(env=opening(seed=1))
    assert [json.loads(line)["kind"] for line in LOG.read_bytes().split(b"\n") if line.strip()] == [
        "setup",
        "reply",
        "reply",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("my notes", "line 1: is damaged or not JSON"),
        ('{"format": "freaks-chat-log", "format_version": 2}\n', "upgrade"),
        ('{"format": "freaks-chat-log", "format_version": 1, "kind": "reply"}\n', "run is missing"),
        ('{"format": "freaks-chat-log", "format_version": 1, "kind": "finished"}\r' * 2, "line 1: .* Extra data"),
    ],
)
def test_a_file_that_is_no_sound_log_is_left_alone(chat_server, text, cause):
    Path("notes").write_bytes(text.encode())
    with pytest.raises(AgentUnavailableError, match=cause):
        act(log="notes")
    assert (Path("notes").read_bytes().decode(), chat_server.requests) == (text, [])


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_log_that_could_not_be_read_back_is_refused_before_any_call(chat_server, make):
    make("special")
    with pytest.raises(AgentError, match=r"special: .* ordinary file"):
        freaks_agents.make("chat-model:m,log=special", "creepy_freaks")
