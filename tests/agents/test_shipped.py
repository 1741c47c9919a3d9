from pathlib import Path

import pytest

import freaks_agents
import freaks_env
from freaks_agents.factory import shipped_folder
from freaks_agents.networks.saved import read_card
from freaks_experiments.evaluation import evaluate
from freaks_experiments.training import load_config
from freaks_experiments.training.run import resolved

RECIPES = Path(__file__).parents[2] / "configs" / "agents"


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("name", freaks_env.list_games())
def test_a_shipped_agent_follows_its_recipe_and_plays_as_recorded(name, players):
    recipe = resolved(load_config(RECIPES / f"{name}_{players}.toml"))
    game = recipe.load_game()
    record = read_card(shipped_folder(game)).record
    assert load_config(**record["config"], options=recipe.options) == recipe
    result, recorded = evaluate(game, "ppo", "heuristic", games=400, seed=1), record["scores"]["heuristic"]
    assert result.score == pytest.approx(recorded["score"], abs=result.ci_high - result.ci_low)
    assert result.truncated_games <= 8


def test_the_shipped_agents_take_under_8_mb():
    folder = shipped_folder(freaks_env.load_game("creepy_freaks")).parents[1]
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 8e6


def test_a_higher_temperature_is_an_easier_opponent():
    assert evaluate("creepy_freaks", "ppo:5", "ppo", games=200).ci_high < 0.4


@pytest.mark.parametrize(
    ("game", "options"), [("creepy_freaks", {"team_size": 5}), ("diaper_bird", {"num_players": 3})]
)
def test_where_none_fits_it_says_how_to_train_one(game, options):
    ((key, value),) = options.items()
    with pytest.raises(freaks_agents.AgentError, match=f"freaks train {game} --out run --option {key}={value}"):
        freaks_agents.make("ppo", freaks_env.make(game, **options))
