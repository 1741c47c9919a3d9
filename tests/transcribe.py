"""The committed transcripts, which any change to a game's rules or encoding must alter on purpose.

python -m tests.transcribe check [GAME]               replays each
python -m tests.transcribe rewrite [GAME]             rewrites the text, keeping the seed and the actions
python -m tests.transcribe new GAME NAME OPTIONS      plays a new game; OPTIONS is JSON

GAME carries its version, as in creepy_freaks-v0.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np

from tests.playing import MixedPlayer, started

FOLDER = Path(__file__).with_name("transcripts")


def transcript_files(game="*"):
    return sorted(FOLDER.glob(f"{game}/*.txt"))


def transcribe(game, header):
    """The text of a game, and a weighted sum of all its observations."""
    env = started(game, header["seed"], **header["options"])
    weights = np.sqrt(np.arange(1, env.observation_layout.size + 1))
    lines, checksum = env.transcript(), 0.0
    for action in header["actions"]:
        seen, observation = len(env.events), env.last()[0]
        checksum += float(observation["observation"] @ weights)
        lines.append(f"> {env.agent_selection}: {env.action_name(action)} (of {observation['action_mask'].sum()})")
        env.step(action)
        lines += env.transcript(start=seen)
    return "\n".join([*lines, "", env.view(), ""]), checksum


def read(path):
    first, _, text = path.read_text(encoding="utf-8").partition("\n")
    return json.loads(first), text


def write(path, header):
    text, checksum = transcribe(path.parent.name, header)
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({**header, "checksum": round(checksum, 3)}) + "\n" + text, encoding="utf-8")


def check(path):
    header, committed = read(path)
    text, checksum = transcribe(path.parent.name, header)
    assert text == committed, f"{path} replays differently"
    assert math.isclose(checksum, header["checksum"], rel_tol=1e-6, abs_tol=5e-4), f"{path} observes differently"


def new(game, name, options):
    env = started(game, seed=1, **options)
    player = MixedPlayer(env, randomness=0.2)
    for _ in env.agent_iter():
        env.step(player.act(env))
    write(FOLDER / game / f"{name}.txt", {"options": options, "seed": 1, "actions": env.actions})


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "new":
        new(*arguments[:2], json.loads(arguments[2]))
    else:
        for path in transcript_files(*arguments):
            {"check": check, "rewrite": lambda each: write(each, read(each)[0])}[command](path)
            print(path.relative_to(FOLDER))
