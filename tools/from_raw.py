"""What each algorithm learns from the raw observation, by the recipes in configs/agents. For maintainers.

python -m tools.from_raw train RUNS [RECIPE ...]   trains each into that folder, and notes its processor time
python -m tools.from_raw score RUNS [RECIPE ...]   stores what docs/figures/from_raw.json lacks of each last agent
python -m tools.from_raw ship RUNS [RECIPE ...]    makes each `td` that is the heuristic's equal the newest built-in one
python -m tools.from_raw show                      draws the curves, and prints the table of scores

A recipe goes by its file's stem, such as td_diaper_bird. A version of `td` that has been released never changes.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure

import freaks_env
from freaks_agents.built_ins import shipped_folder, versions_of
from freaks_agents.networks.saved import LAST
from freaks_experiments.training.folder import read_curve
from tools import publish_agents as published
from tools.publish_agents import CLIX, CREEPY, DOCS, FEATURES, GAMES, Figures, match, shown

RECIPES = DOCS.parent / "configs" / "agents"
FIGURES, PICTURE = DOCS / "figures" / "from_raw.json", DOCS / "pictures" / "from_raw.png"
ALGORITHMS = {"td": "#0072b2", "raw_ppo": "#d55e00"}  # as a recipe's name begins, and the colour of its curve
GAME_OF = {f"{algorithm}_{game}": game for algorithm in ALGORITHMS for game in GAMES}
HEURISTIC = "`heuristic-v0`"
# By what the table calls it: the opponent, the game's options, and the games that it is played in.
MATCHES: dict[str, tuple[str, Figures, tuple[str, ...]]] = {
    HEURISTIC: ("heuristic-v0", {}, GAMES),
    f"{HEURISTIC}, random teams": ("heuristic-v0", {"teams": "random"}, (CREEPY,)),
    "`ppo-v1`": ("ppo-v1", {}, GAMES),
}
_GAMES = 4000
_FEWER_GAMES = {(f"td_{game}", "ppo-v1"): 1000 for game in (FEATURES, CLIX)}  # where a game costs td the most
_EQUAL_IN_CLIX = 0.49  # its scores lie so close together that its interval is far narrower than the others'


def figures() -> Figures:
    return published.figures(FIGURES)


def train(runs: Path, recipe: str) -> None:
    command = "-m", "freaks_experiments", "train", "--config", RECIPES / f"{recipe}.toml", "--out", runs / recipe
    before = os.times()
    subprocess.run([sys.executable, *map(str, command)], check=True)
    seconds = os.times().children_user + os.times().children_system - before.children_user - before.children_system
    (runs / f"{recipe}.seconds").write_text(f"{seconds:.0f}", encoding="utf-8")


def score(runs: Path, recipe: str) -> None:
    name, seconds = GAME_OF[recipe], float((runs / f"{recipe}.seconds").read_text(encoding="utf-8"))
    own = figures().get(recipe, {"seconds": seconds, "curve": read_curve(runs / recipe)})
    for label, (opponent, options, games) in MATCHES.items():
        if name in games and label not in own:
            count = _FEWER_GAMES.get((recipe, opponent), _GAMES)
            own[label] = match(published.scored_game(name, options), runs / recipe / LAST, opponent, count)
            published.store({recipe: own}, FIGURES)
            print(recipe, "against", label, shown(own[label]), flush=True)


def is_good_enough(recipe: str) -> bool:
    result = figures()[recipe][HEURISTIC]
    return bool(result["score"] >= _EQUAL_IN_CLIX if GAME_OF[recipe] == CLIX else result["ci_high"] >= 0.5)


def ship(runs: Path, recipe: str) -> None:
    if recipe.startswith("td_") and is_good_enough(recipe):
        folder = shipped_folder(freaks_env.load_game(GAME_OF[recipe]), versions_of("td")[-1].version or 0, "td")
        print(shutil.copytree(runs / recipe / LAST, folder, dirs_exist_ok=True))


def markdown() -> str:
    rows = []
    for algorithm in ALGORITHMS:
        name, own = f"`{algorithm.removeprefix('raw_')}`", [figures()[f"{algorithm}_{game}"] for game in GAMES]
        rows += [
            [f"{name} against {label}", *(shown(each[label]) if label in each else "" for each in own)]
            for label in MATCHES
        ]
        costs = [f"{each['curve'][-1]['steps'] / 1e6:.1f} M, {each['seconds'] / 60:.1f} min" for each in own]
        rows.append([f"{name}: steps, processor time", *costs])
    return published.by_game(GAMES, rows)


def draw() -> None:
    """A run's processor time is spread evenly over its steps."""
    figure = Figure(figsize=(11, 3.1), layout="constrained")
    for axes, game in zip(figure.subplots(1, len(GAMES)), GAMES, strict=True):
        for algorithm, colour in ALGORITHMS.items():
            run = figures()[f"{algorithm}_{game}"]
            curve, final, total = run["curve"], run[HEURISTIC], run["seconds"] / 60
            minutes = [total * row["steps"] / curve[-1]["steps"] for row in curve]
            scores, low, high = ([row[key] for row in curve] for key in ("score", "ci_low", "ci_high"))
            axes.plot(minutes, scores, color=colour, marker=".", label=algorithm.removeprefix("raw_"))
            axes.fill_between(minutes, low, high, color=colour, alpha=0.15, linewidth=0)
            label = f"{final['games']:,} fresh games" if algorithm == list(ALGORITHMS)[-1] else None
            axes.plot(total, final["score"], "D", color="black", markersize=4, label=label)
        axes.axhline(0.5, color="grey", linestyle=":")
        axes.set(title=published.title_of(game), xlabel="processor minutes", xlim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.axes[0].set_ylabel("score against the heuristic")
    figure.axes[0].legend(loc="lower right")
    figure.savefig(PICTURE, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["train" | "score" | "ship" as task, runs, *recipes] if set(recipes) <= GAME_OF.keys():
            for recipe in recipes or GAME_OF:
                {"train": train, "score": score, "ship": ship}[task](Path(runs), recipe)
        case ["show"]:
            draw()
            print(markdown())
        case _:
            sys.exit(__doc__)
