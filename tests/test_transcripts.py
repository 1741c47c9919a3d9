import os
import subprocess
import sys

import pytest

import freaks_env
from tools.transcribe import FOLDER, check, transcript_files


@pytest.mark.parametrize("path", transcript_files(), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_transcript_replays_compiled(path):
    check(path)


@pytest.mark.parametrize("game", sorted(path.name for path in FOLDER.iterdir()))
def test_transcripts_replay_uncompiled(game):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", "tools.transcribe", "check", game]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    result = subprocess.run(command, env=environment, cwd=FOLDER.parents[1], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(result.stdout.split()) == len(transcript_files(game)) >= 2


def test_every_version_of_every_game_has_transcripts():
    games = freaks_env.list_games(versioned=True)
    built_in = [game for game in games if type(freaks_env.load_game(game)).__module__.startswith("freaks_env.")]
    assert sorted(built_in) == sorted(path.name for path in FOLDER.iterdir())
