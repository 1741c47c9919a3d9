"""The committed transcripts, which any change to a game's rules or encoding must alter on purpose.

python -m tools.transcribe check [GAME]               replays each
python -m tools.transcribe rewrite [GAME]             rewrites the text, keeping the seed and the actions
python -m tools.transcribe new GAME NAME OPTIONS      plays a new game; OPTIONS is JSON

GAME carries its version, as in creepy_freaks-v0.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np

import freaks_env
from tools.mixed_player import MixedPlayer

FOLDER = Path(__file__).parents[1] / "tests" / "transcripts"
Header = dict[str, Any]


def transcript_files(game: str = "*") -> list[Path]:
    return sorted(FOLDER.glob(f"{game}/*.txt"))


def transcribe(game: str, header: Header) -> tuple[str, float]:
    """The text of a game, and a weighted sum of all its observations."""
    env = freaks_env.make(game, record_events=True, **header["options"])
    env.reset(seed=header["seed"])
    weights = np.sqrt(np.arange(1, env.observation_layout.size + 1))
    lines, checksum = env.transcript(), 0.0
    for action in header["actions"]:
        seen, observation = len(env.events), env.last()[0]
        checksum += float(observation["observation"] @ weights)
        lines.append(f"> {env.agent_selection}: {env.action_name(action)} (of {observation['action_mask'].sum()})")
        env.step(action)
        lines += env.transcript(start=seen)
    return "\n".join([*lines, "", env.view(), ""]), checksum


def read(path: Path) -> tuple[Header, str]:
    first, _, text = path.read_text(encoding="utf-8").partition("\n")
    return json.loads(first), text


def write(path: Path, header: Header) -> None:
    text, checksum = transcribe(path.parent.name, header)
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({**header, "checksum": round(checksum, 3)}) + "\n" + text, encoding="utf-8")


def rewrite(path: Path) -> None:
    write(path, read(path)[0])


def check(path: Path) -> None:
    header, committed = read(path)
    text, checksum = transcribe(path.parent.name, header)
    assert text == committed, f"{path} replays differently"
    assert math.isclose(checksum, header["checksum"], rel_tol=1e-6, abs_tol=5e-4), f"{path} observes differently"


def new(game: str, name: str, options: dict[str, Any]) -> None:
    env = freaks_env.make(game, **options)
    env.reset(seed=1)
    player = MixedPlayer(env, randomness=0.2)
    for _ in env.agent_iter():
        env.step(player.act(env))
    write(FOLDER / game / f"{name}.txt", {"options": options, "seed": 1, "actions": env.actions})


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "new":
        new(arguments[0], arguments[1], json.loads(arguments[2]))
    else:
        for path in transcript_files(*arguments):
            {"check": check, "rewrite": rewrite}[command](path)
            print(path.relative_to(FOLDER))
