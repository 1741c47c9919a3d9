"""A seed fixes every result, with any agent and any number of workers."""

import random

import numpy as np
import pytest

from freaks_agents import Agent
from freaks_agents.built_ins import BUILT_INS
from freaks_env import load_game
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.exploit import run_exploit
from freaks_experiments.sweep import load_sweep, run_sweep
from freaks_experiments.tournament import TournamentConfig, run_tournament
from freaks_experiments.tournament.config import ContestConfig
from freaks_experiments.training import load_config, train
from tests.conftest import RIVALS_GAMES
from tests.experiments import measuring as bots
from tests.experiments.measuring import TINY_TRAINING

TINY = TINY_TRAINING | {"steps": 128, "checkpoints": 1, "num_envs": 8, "eval_games": 2, "network": "table"}


class Drawing(Agent):
    """Draws from every global generator and with no seed, as it is made and as it plays."""

    def __init__(self, game):
        super().__init__(game)
        self.liking = self.noise(game.num_actions)

    def noise(self, *shape):
        import torch

        return (np.random.random(shape) + torch.rand(shape).numpy()) ** random.random()

    def choose(self, batch, rows):
        masks = batch.latest.action_mask[rows]
        unseeded = batch.determinize(0).random_actions()[rows, None] == np.arange(masks.shape[1])
        return (masks * (self.liking + self.noise(*masks.shape) + unseeded)).argmax(axis=1)


def agents_of(game):
    names = []
    for row in BUILT_INS:
        is_for_the_bird = row.exists_for(load_game("diaper_bird"))
        if RIVALS_GAMES.get(row.family, "diaper_bird" if is_for_the_bird else "creepy_freaks") == game:
            name = row.family + ("" if row.version is None else f"-v{row.version}")
            name += {"budget": ":4", "temperature": ":1"}.get(row.setting.name, "") if row.setting else ""
            names += [name, *([f"{name}@ppo:1"] if row.rests_on else [])]
    return names + [f"{__name__}:Drawing"] * (game == "diaper_bird")


def weights_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("weights.safetensors")}


@pytest.mark.parametrize("game", ["diaper_bird", *sorted(set(RIVALS_GAMES.values()))])
def test_a_seed_fixes_every_kind_of_work(tmp_path, game, monkeypatch):
    import torch  # noqa: F401 (as the module of an agent that uses it would)

    for name, short in {"_LESSONS": 1, "_FINALISTS": 2, "_GAMES_PER_ROUND": 4}.items():  # the opener's practice
        monkeypatch.setattr(f"freaks_agents.games.creepy_freaks.rivals.{name}", short)
    agents, options = agents_of(game), {"max_turns": 8}
    contest = ContestConfig(game=game, options=options)
    baselines = [{"agent": each, "rating": 0} for each in agents]  # so that each plays only the newcomer
    cup = TournamentConfig(contests=[contest], agents=[*baselines, "new=random"], games=4, seed=5)
    recipe = TINY | {"game": game, "options": options, "opponents": agents, "eval_opponents": agents, "seed": 5}
    found = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        score = evaluate(load_game(game, **options), agents[-1], "random", games=4, seed=5)  # the curve has the rest
        run_tournament(cup, folder / "cup")
        train(load_config(**recipe, teacher=agents[-1], teacher_weight=1), folder / "run")
        exploits = run_exploit([contest], agents[-1], folder / "exploit", eval_games=4, settings=TINY)
        curve = (folder / "run/curve.json").read_text()
        found.append((score, (folder / "cup/games.csv").read_text(), curve, exploits, weights_in(folder)))
    assert found[0] == found[1]


def test_workers_change_nothing_in_diaper_bird_and_name_the_same_failed_runs(tmp_path):
    agents, options = agents_of("diaper_bird"), {"max_turns": 8}
    baselines = [{"agent": each, "rating": 0} for each in agents[:-1]]
    cup = TournamentConfig(
        contests=[{"game": "diaper_bird", "options": options}],
        agents=[*baselines, f"new={bots.__name__}:noisy"],
        games=4,
    )
    vary = {"opponents": [agents, f"{bots.__name__}:broken"]}
    sweep = load_sweep(game="diaper_bird", options=options, seeds=2, games=4, vary=vary, **TINY)
    found = []
    for jobs in (0, 2):
        # With code of a user's among its agents, a tournament takes a worker even for one job.
        run_tournament(cup, (folder := tmp_path / str(jobs)) / "cup", jobs=jobs // 2)
        results = run_sweep(sweep, folder / "sweep", jobs=jobs)
        found.append(((folder / "cup/games.csv").read_text(), results, weights_in(folder)))
    assert found[0] == found[1]
    assert [each.folder for each in results.failures] == ["runs/setting-2/seed-0", "runs/setting-2/seed-1"]
