from pathlib import Path

import pytest

import freaks_agents
import freaks_env
from freaks_agents.built_ins import SHIPPED, shipped_folder
from freaks_agents.networks.saved import read_card
from freaks_experiments.evaluation import evaluate
from freaks_experiments.training import TrainConfig, load_config
from freaks_experiments.training.recipes import migrate_settings
from freaks_experiments.training.run import resolved

RECIPES = Path(__file__).parents[2] / "configs" / "agents"
PPO_RECIPES = sorted(path for game in freaks_env.list_games() for path in RECIPES.glob(f"{game}*.toml"))


@pytest.mark.parametrize("path", PPO_RECIPES, ids=lambda path: path.stem)
def test_a_shipped_agent_follows_its_recipe_and_plays_as_recorded(path):
    recipe, version = resolved(load_config(path)), 0 if path.stem[-1].isdigit() else 1
    version += recipe.init == "ppo-v1" and "four_players" not in path.stem
    game = freaks_env.load_game(recipe.load_game(), **({"num_players": 4} if "four_players" in path.stem else {}))
    record = read_card(shipped_folder(game, version)).record
    assert TrainConfig(**migrate_settings(record["config"] | {"options": recipe.options}, version + 1)) == recipe
    result, recorded = evaluate(game, f"ppo-v{version}", "heuristic", games=300, seed=1), record["scores"]["heuristic"]
    assert result.score == pytest.approx(recorded["score"], abs=result.ci_high - result.ci_low)
    assert result.truncated_games <= 8


@pytest.mark.parametrize("name", freaks_env.list_games())
def test_the_newest_recipes_meet_the_heuristic_in_at_most_a_quarter_of_the_seats_and_no_rival(name):
    opponents = load_config(RECIPES / f"{name}.toml").opponents
    assert opponents["heuristic"] <= sum(opponents.values()) / 4
    assert opponents.keys() <= {"learner", "self", "exploiter", "probe", "heuristic"}


def test_the_shipped_agents_take_under_16_mb():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 16e6


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("creepy_freaks", {"team_size": 11, "teams": "mirror"}),
        ("creepy_freaks", {"num_players": 4, "team_size": 6, "knockout_wins": True}),
        ("diaper_bird", {"num_players": 3, "count_extras": "at_turn_start"}),
        ("creature_features", {"num_players": 5, "nearest": "either_way", "observation": "none"}),
        ("horrorclix", {"num_players": 6, "magic_card": False, "challenges": ["darts"]}),
    ],
)
def test_the_newest_beats_random_at_any_table(game, options):
    result = evaluate(freaks_env.load_game(game, **options), "ppo", "random", games=90)
    assert result.score > 1.15 * result.even_score


def test_copies_of_the_newest_do_not_stall():
    game = freaks_env.load_game("creepy_freaks", num_players=4)
    assert evaluate(game, "ppo", "ppo", games=200).truncated_games <= 8


@pytest.mark.parametrize(
    ("game", "options"), [("creepy_freaks", {"team_size": 5}), ("diaper_bird", {"num_players": 3})]
)
def test_where_none_fits_it_says_how_to_train_one(game, options):
    ((key, value),) = options.items()
    with pytest.raises(freaks_agents.AgentError, match=f"freaks train {game} --out run --option {key}={value}"):
        freaks_agents.make("ppo-v0", freaks_env.make(game, **options))
