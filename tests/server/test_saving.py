"""Nothing is acknowledged that is not saved, and finished games cost a new one nothing."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from freaks_experiments.play.web import replay_files
from freaks_experiments.replays import Replay
from tests.server.routes import request_for, routes
from tools.client import API, RefusedError

STORING_NOTHING = ("/agents", "/move", "/replays", "/rules")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("method", "path"), [route for route in routes() if route[0] != "GET"])
def test_a_change_that_cannot_be_saved_is_refused_and_can_be_sent_again(api, serve, saves, monkeypatch, method, path):
    view = api.play(api.start("creepy_freaks", "human", "random"))
    if path.endswith("advance"):
        view = api.play(view, advance=False)
    if path.endswith("resume"):
        view = api.view(api.http.post(f"{API}/replays", content=(saves / f"{view['id']}.json").read_bytes()).json())
    request, files = request_for(method, path, view), files_in(saves)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full_disk)
        answer = api.http.request(**request)
    assert (api.view(view), files_in(saves)) == (view, files)
    if path in STORING_NOTHING:
        assert answer.is_success
        return
    assert (answer.status_code, answer.json()["code"]) == (500, "disk_failed")
    assert "No space left" in answer.text
    assert str(saves) not in answer.text
    assert api.http.request(**request).is_success
    assert files_in(saves) != files
    for each in api.get("/tables"):
        assert serve().view(each)["log"] == api.view(each)["log"]


def test_a_persons_move_stands_when_only_the_reply_cannot_be_saved(api, saves, monkeypatch):
    view = api.play(api.start("creepy_freaks", "human", "random"))
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", lambda _: disk.setattr(os, "fsync", full_disk))
        with pytest.raises(RefusedError, match="500 disk_failed"):
            api.play(view)
    view = api.view(view)
    assert (view["status"], view["steps"], len(Replay.read(saves / f"{view['id']}.json").actions)) == ("agent", 2, 2)
    assert api.change(view, "advance")["status"] == "person"


def test_a_game_that_cannot_be_removed_is_not_closed_either(api, saves, monkeypatch):
    view, unlink = api.start("boast", "human", "random"), Path.unlink
    files = files_in(saves)
    monkeypatch.setattr(Path, "unlink", lambda path: full_disk() if path.parent == saves else unlink(path))
    assert api.http.request(**request_for("DELETE", "/tables/{id}", view)).status_code == 500
    assert files_in(saves) == files


@pytest.mark.parametrize(("method", "path"), [route for route in routes() if route[0] != "GET"])
def test_a_file_in_place_of_a_folder_is_the_disks_fault_and_shows_no_path(api, saves, method, path):
    request = request_for(method, path, api.start("boast", "human", "random"))
    if path == "/tables":
        shutil.rmtree(saves)
    (saves / "closed" if saves.exists() else saves).touch()
    answer = api.http.request(**request)
    assert str(saves) not in answer.text
    if method == "DELETE" or path == "/tables":
        assert (answer.status_code, answer.json()["code"]) == (500, "disk_failed")


def test_what_a_kill_left_of_a_save_is_cleared_at_the_start(serve, saves):
    for folder in (saves, saves / "closed"):
        folder.mkdir()
        (folder / ".game.json.0123abcd.partial").touch()
    serve()
    assert files_in(saves) == {}


def test_finished_games_are_not_played_through_for_a_new_one_nor_listed_twice(api, serve, saves, monkeypatch):
    first = saves / f"{api.finish(api.start('boast', 'human', 'random'))['id']}.json"
    for number in range(150):
        shutil.copy(first, saves / f"{number}.json")
    played, play_out = [], Replay.play_out
    monkeypatch.setattr(Replay, "play_out", lambda replay: played.append(replay) or play_out(replay))
    serve().start("boast", "human", "random")
    assert len(played) == 1
    listed = serve().get("/tables")
    assert [each["status"] for each in listed].count("over") == 151

    replay_files._outcome.cache_clear()
    played.clear()
    assert (serve().get("/tables"), len(played)) == (listed, 1)  # the unfinished one
    (saves / ".finished").write_text("damaged")
    assert serve().get("/tables") == listed
    Replay(game="boast", seed=1, players=("human", "human"), actions=()).write(first, overwrite=True)
    assert serve().get("/tables")[0]["status"] == "person"
