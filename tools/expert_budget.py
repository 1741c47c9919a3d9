"""What the expert's budget buys, for the table in docs/opponents.md. For maintainers.

python -m tools.expert_budget measure GAME RIVAL=GAMES ...   adds those matches to docs/figures/expert.json
python -m tools.expert_budget time GAME ...                  stores the thinking times, by turns in the same positions
python -m tools.expert_budget fill                           writes the table from that file

A rival is one of `RIVALS`. Each further match has a seed of its own, and the table pools them all.
"""

import math
import re
import sys
import time
from typing import Any

import numpy as np

import freaks_agents
import freaks_env
from freaks_agents import Agent
from freaks_env.core import AnyGame
from freaks_experiments.evaluation import evaluate
from tools.publish_agents import CREEPY, DOCS, GAMES, SEED, Figures, by_game, figures, scored_game, store

FIGURES, PAGE = DOCS / "figures" / "expert.json", DOCS / "opponents.md"
EXPERT, NETWORK, SLOWEST = "expert-v1", "network", "expert-v1:1600"
RIVALS = NETWORK, "expert-v1:25", SLOWEST, "expert-v0"
_DECISIONS, _WARM_UP = 600, 10


def _store(key: str, result: Any) -> None:
    store({key: result}, FIGURES)
    print(key, result, flush=True)


def _agent(name: str, game: AnyGame) -> Agent:
    agent = freaks_agents.make(EXPERT if name == NETWORK else name, game, SEED)
    agent.is_slow = False  # so that all the games are played at once, which costs less
    return agent.network if name == NETWORK else agent  # type: ignore[attr-defined]


def _matches(name: str, rival: str) -> list[Figures]:
    return [each for key, each in figures(FIGURES).items() if key.startswith(f"{name} {rival} seed")]


def measure(name: str, rival: str, games: int) -> None:
    game, seed = scored_game(name, {}), SEED + len(_matches(name, rival))
    if name == CREEPY and rival != "expert-v0":  # a game that stalls would cost as much as thirty others
        game = freaks_env.load_game(game, max_turns=200)
    removes_luck = name != CREEPY  # there it would cost more than the games that it saves
    found = evaluate(game, _agent(rival, game), _agent(EXPERT, game), games=games, seed=seed, remove_luck=removes_luck)
    result = {key: getattr(found, key) for key in ("score", "ci_low", "ci_high", "games", "truncated_games")}
    _store(f"{name} {rival} seed {seed}", result | {"removes_luck": removes_luck})


def time_thought(name: str) -> None:
    """Processor milliseconds for each decision, in one game at a time, which the expert plays."""
    batch = freaks_env.make_batch(scored_game(name, {}), 1, seed=SEED)
    agents = {rival: _agent(rival, batch.game) for rival in (*RIVALS, EXPERT)}
    times: dict[str, list[float]] = {rival: [] for rival in agents}
    batch.reset()
    for _ in range(_WARM_UP + _DECISIONS):
        for rival, agent in agents.items():
            began = time.process_time()
            actions = agent.act(batch)
            times[rival].append(1000 * (time.process_time() - began))
        batch.step(actions)
    _store(f"{name} time", {rival: float(np.mean(each[_WARM_UP:])) for rival, each in times.items()})


def _cell(name: str, rival: str) -> str:
    matches, shown = _matches(name, rival), "0.5" if rival == EXPERT else "not played"
    if games := sum(each["games"] for each in matches):
        score = sum(each["score"] * each["games"] for each in matches) / games
        margin = math.hypot(*((each["ci_high"] - each["ci_low"]) / 2 * each["games"] for each in matches)) / games
        shown = f"{score:.3f} ±{margin:.3f} ({games:,})"
    return f"{shown}, {figures(FIGURES)[f'{name} time'][rival]:.1f} ms"


def markdown() -> str:
    rows = [
        ["its network alone" if rival == NETWORK else f"`{rival}`", *(_cell(game, rival) for game in GAMES)]
        for rival in (*RIVALS[:2], EXPERT, *RIVALS[2:])
    ]
    return by_game(GAMES, rows)


def filled() -> str:
    marked = r"(<!-- budgets:begin -->\n).*?(<!-- budgets:end -->)"
    return re.sub(marked, lambda each: each[1] + markdown() + each[2], PAGE.read_text("utf-8"), flags=re.DOTALL)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", game_name, *matches] if game_name in GAMES:
            for rival_name, count in (each.split("=") for each in matches):
                measure(game_name, rival_name, int(count))
        case ["time", *names] if set(names) <= set(GAMES):
            for game_name in names:
                time_thought(game_name)
        case ["fill"]:
            PAGE.write_text(filled(), encoding="utf-8")
        case _:
            sys.exit(__doc__)
