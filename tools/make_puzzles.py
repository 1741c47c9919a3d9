"""Makes a game's puzzles: `python -m tools.make_puzzles GAME`. A released set never changes, so raise `VERSION` first.

Positions come from games among several agents. Short rollouts pick those whose best and worst actions lie farthest
apart. Long ones, in other worlds, then measure every action. No agent's answers have a say in which are kept.
"""

import gzip
import json
import sys
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

import freaks_agents
from freaks_env import Batch, load_game, make_batch
from freaks_env.core import AnyGame, Longs
from freaks_experiments.evaluation.lines import Appraiser, Line
from freaks_experiments.evaluation.luck import Analyst
from freaks_experiments.evaluation.puzzles import set_path


class Recipe(NamedTuple):
    puzzles: int
    tried: int  # positions for each puzzle
    worlds: int
    turns: int


RECIPES = {
    "creepy_freaks": Recipe(puzzles=500, tried=4, worlds=320, turns=6),
    "diaper_bird": Recipe(puzzles=500, tried=5, worlds=768, turns=6),
    "creature_features": Recipe(puzzles=500, tried=8, worlds=512, turns=6),
    "horrorclix": Recipe(puzzles=100, tried=3, worlds=256, turns=2),
}
SEED = 2718
PLAYERS = ("heuristic-v0", "ppo-v0:1", "ppo-v1:1", "medium-v0")
_LEAST_SHARE = 0.1  # of either seat, so that the game is still open
_MOST_OF_A_KIND = 0.5
_SHORT_WORLDS, _SHORT_TURNS = 24, 2
_FOLLOW_UPS = 16


def positions(analyst: Analyst, count: int) -> Batch:
    """A batch with one open position from each of so many games, picked evenly among its decisions."""
    game, rng, seen = analyst.game, analyst.rng, np.zeros(count)
    batch, kept = (make_batch(game, count, seed=SEED, auto_reset=False, copy=False) for _ in range(2))
    agents = [freaks_agents.make(name, game, seed=SEED) for name in PLAYERS]
    seated, live = rng.integers(len(agents), size=(count, game.num_players)), np.arange(count)
    step, _ = batch.reset(), kept.reset()
    while len(live):
        is_open = (step.action_mask[live].sum(axis=1) > 1) & (analyst.value(batch, live).min(axis=1) > _LEAST_SHARE)
        seen[live[is_open]] += 1
        picked = live[is_open & (rng.random(len(live)) * seen[live] < 1)]
        kept.copy_games(batch, picked, picked)
        actions, deciders = np.zeros_like(live), seated[live, step.current_player[live]]
        for index, agent in enumerate(agents):
            actions[deciders == index] = agent.choose(batch, live[deciders == index])
        step = batch.step(actions, live)
        live = live[~step.terminated[live]]
    return kept


def best_by_action(appraiser: Appraiser, batch: Batch, rows: Longs, worlds: int, turns: int) -> list[dict[Line, float]]:
    """For each legal action, the best line that it begins, with its value."""
    listed = []
    for lines in appraiser.lines(batch, rows):
        firsts = [line[0] for line in lines]
        listed.append({line: lines[line] for at, line in enumerate(lines) if firsts[:at].count(line[0]) < _FOLLOW_UPS})
    found = []
    for lines, shares in zip(
        listed, appraiser.play_out(batch, rows, list(map(list, listed)), worlds, turns), strict=True
    ):
        values = dict(zip(lines, shares.mean(axis=1), strict=True))
        best = {line[0]: line for line in sorted(lines, key=lambda line: values[line] + lines[line])}
        found.append({best[action]: values[best[action]] for action in sorted(best)})
    return found


def make(game: AnyGame, recipe: Recipe) -> list[dict[str, Any]]:
    analyst = Analyst(game, seed=SEED)
    appraiser, batch = Appraiser(analyst), positions(analyst, recipe.puzzles * recipe.tried)
    screened = best_by_action(appraiser, batch, batch.checked_rows(None), _SHORT_WORLDS, _SHORT_TURNS)
    kept: dict[str, int] = {}
    kinds = Counter[str]()
    for row in np.argsort([-np.ptp(list(each.values())) for each in screened], kind="stable").tolist():
        kind, text = (
            game.phase_name(batch.states[row]),
            json.dumps(batch.export_position(row, int(batch.states[row].decider))),
        )
        if len(kept) < recipe.puzzles and text not in kept and kinds[kind] < _MOST_OF_A_KIND * recipe.puzzles:
            kept[text] = row
            kinds[kind] += 1
    texts = sorted(kept, key=kept.__getitem__)  # the games' order, which is random
    rows = np.array([kept[text] for text in texts])
    lines = [list(each) for each in best_by_action(appraiser, batch, rows, 2 * _SHORT_WORLDS, _SHORT_TURNS + 1)]
    shares = appraiser.play_out(batch, rows, lines, recipe.worlds, recipe.turns)
    errors = [(each - each[each.mean(axis=1).argmax()]).std(axis=1).mean() / recipe.worlds**0.5 for each in shares]
    print(f"{game.name}: {dict(kinds)}; an action's loss has a standard error of about {np.mean(errors):.4f}")
    return [
        {
            "position": json.loads(text),
            "kind": game.phase_name(batch.states[row]),
            "values": [[line[0], round(float(each.mean()), 4)] for line, each in zip(own, found, strict=True)],
        }
        for text, row, own, found in zip(texts, rows, lines, shares, strict=True)
    ]


def write(game: AnyGame, recipe: Recipe) -> None:
    document = {
        "format": "freaks-puzzles",
        "format_version": 1,
        "recipe": recipe._asdict(),
        "puzzles": make(game, recipe),
    }
    set_path(game).parent.mkdir(parents=True, exist_ok=True)
    set_path(game).write_bytes(gzip.compress(json.dumps(document, separators=(",", ":")).encode(), mtime=0))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        write(load_game(name), RECIPES[name])
