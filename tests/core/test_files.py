import errno
import os
from pathlib import Path

import pytest

from freaks_env import FileFormatError, files


def test_a_document_comes_back_as_written_at_its_version_or_a_later_one(tmp_path):
    path, body = tmp_path / "run.json", {"name": "Zoë", "scores": [0.1, 2]}
    files.write_document(path, "run", 2, body)
    assert files.read_document(path, "run", 2) == files.read_document(path, "run", 3) == body
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert files.read_document(path, "run", 2) == body


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged or not JSON"),
        ('{"format": "freaks-run", "format_ver', "damaged or not JSON"),
        ("[" * 100_000, "damaged or not JSON"),
        ("[1]", "not a freaks-env run file"),
        ('{"format": "freaks-agent", "format_version": 1}', "not a freaks-env run file"),
        ('{"format": "freaks-run"}', "format_version is None"),
        ('{"format": "freaks-run", "format_version": true}', "format_version is True"),
        ('{"format": "freaks-run", "format_version": 2}', "reads up to 1; upgrade"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_document_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(FileFormatError, match=rf"run\.json: .*{message}"):
        files.read_document(tmp_path / "run.json", "run", 1)


def test_a_file_may_be_as_large_as_its_limit_and_no_larger(tmp_path):
    (tmp_path / "notes").write_text("12345")
    assert files.read_text(tmp_path / "notes", 5) == "12345"
    with pytest.raises(FileFormatError, match="larger than the limit of 4 bytes"):
        files.read_text(tmp_path / "notes", 4)


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()], ids=repr)
def test_a_failed_write_keeps_the_old_file_and_leaves_no_litter(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    path = tmp_path / "run.json"
    files.write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        files.write_atomically(path, b"new")
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.parametrize("parent", ["missing", "file"])
def test_a_failed_write_names_the_file_that_was_asked_for(tmp_path, parent):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match=r"run\.json") as error:
        files.write_atomically(tmp_path / parent / "run.json", b"")
    assert error.value.filename == str(tmp_path / parent / "run.json")


def test_a_number_that_json_cannot_hold_is_never_written(tmp_path):
    with pytest.raises(ValueError, match="JSON"):
        files.write_document(tmp_path / "run.json", "run", 1, {"score": float("nan")})
    assert not list(tmp_path.iterdir())


def test_a_migration_is_told_the_stored_version_and_a_body_that_it_cannot_read_is_damaged(tmp_path):
    def migrate(body, version):
        return {"name": body["name"], "was": version}

    files.write_document(path := tmp_path / "run.json", "run", 1, {"name": "old"})
    assert files.read_document(path, "run", 2, migrate) == {"name": "old", "was": 1}
    files.write_document(path, "run", 1, {})
    with pytest.raises(FileFormatError, match=r"run\.json: is damaged"):
        files.read_document(path, "run", 2, migrate)


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "[[{}]]", "a = {{{} = 1}}"])
@pytest.mark.parametrize("part", ["a", ' "a.\\"" ', "'a'"])
def test_a_key_may_be_as_deep_as_its_limit_and_no_deeper(tmp_path, line, part):
    path = tmp_path / "deep.toml"
    path.write_text(line.format(".".join([part] * files.MAX_KEY_DEPTH)))
    assert len(files.read_toml(path)) == 1
    for depth in (files.MAX_KEY_DEPTH + 1, 40_000):
        path.write_text("\n" + line.format(".".join([part] * depth)))
        with pytest.raises(FileFormatError, match="line 2 has a key of more than 32 parts"):
            files.read_toml(path)


def test_a_write_waits_for_a_reader_on_windows(tmp_path, monkeypatch):
    in_use = PermissionError(errno.EACCES, "Access is denied")
    in_use.winerror = 5
    refusals, replace = [in_use, in_use], Path.replace

    def replace_when_free(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(Path, "replace", replace_when_free)
    files.write_atomically(tmp_path / "run.json", b"new")
    assert (tmp_path / "run.json").read_bytes() == b"new"


def test_the_first_write_in_a_folder_clears_what_killed_writers_left_and_nothing_else(tmp_path):
    (tmp_path / ".game.json.0123abcd.partial").write_text("half")
    (tmp_path / ".film.download.partial").write_text("another tool's")
    with files.open_atomically(tmp_path / "run.json") as living:
        files.clear_partial_files(tmp_path)
        living.write(b"whole")
    assert sorted(each.name for each in tmp_path.iterdir()) == [".film.download.partial", "run.json"]


def test_a_file_that_appears_during_a_write_is_replaced_only_if_asked(tmp_path):
    with pytest.raises(FileExistsError), files.open_atomically(tmp_path / "game.json", replace=False):
        (tmp_path / "game.json").write_text("first")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]
