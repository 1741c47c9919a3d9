"""Finds in the logs what a chat model wrote for a move of a stored game."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from freaks_agents.chat.agent import digest_of
from freaks_agents.chat.log import ChatLog
from freaks_agents.names import versioned_agent
from freaks_env import FileFormatError

_LONGEST = 20_000  # letters; the end is kept, since the answer is there
_READING = Lock()


class _Written(NamedTuple):
    player: str
    position: str
    action: int
    text: str


class _Index:
    """A log's moves by seed, seat and the number of the seat's decision, kept up as it grows."""

    def __init__(self, path: Path) -> None:
        self._log = ChatLog(path)
        self._moves = defaultdict[tuple[int, int, int], list[_Written]](list)

    def moves_at(self, where: tuple[int, int, int]) -> list[_Written]:
        with _READING, suppress(OSError, FileFormatError):
            for line in self._log.read_on():
                if line["kind"] == "reply" and line["action"] is not None:
                    note = (
                        f"[{line['failure'].replace('_', ' ')}: this move was played at random]"
                        if line["failure"]
                        else ""
                    )
                    text = "\n\n".join(filter(None, (line["reasoning"].strip(), line["reply"].strip(), note)))
                    written = _Written(line["player"], line["position"], line["action"], text[-_LONGEST:])
                    self._moves[line["seed"], line["seat"], line["decision"]].append(written)
        return self._moves.get(where, [])


@lru_cache(maxsize=8)
def _index_of(path: Path) -> _Index:
    return _Index(path)


def reasoning_of(timeline: Any, step: int, logs: Iterable[Path]) -> str | None:
    """All that a chat model wrote for the action that leads from a step of a game; or None for any other move.

    It is the model's own text, and may hold its seat's secrets.

    Args:
        timeline: A `play.Timeline`, with its players named as its replay stores them.
        step: From 0.
        logs: As `logs_of` gives them.
    """
    if not 0 <= step < timeline.steps or timeline.moments[step].draw or not timeline.players:
        return None
    seat, action = timeline.moments[step].decider, timeline.env.actions[step]
    number = sum(moment.decider == seat and not moment.draw for moment in timeline.moments[: step + 1])
    where, player = (timeline.env.game_seed, seat, number), versioned_agent(timeline.players[seat], timeline.game)
    found = [each for log in logs for each in _index_of(log.absolute()).moves_at(where)]
    found = [each for each in found if each.player == player]  # others have had this seat on this seed
    position = digest_of(timeline.game.show(timeline.at(step).position, seat)) if found else None
    return next((each.text for each in reversed(found) if (each.position, each.action) == (position, action)), None)
