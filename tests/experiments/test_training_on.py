"""Starting from a trained agent, extending a run, and what a run checks when it goes on."""

import json
import re
import shutil

import numpy as np
import pytest

import freaks_agents
from freaks_agents.networks.saved import save_agent
from freaks_env import FileFormatError, FreaksError, load_game
from freaks_experiments.files.config_files import read_config
from freaks_experiments.training import load_config, read_curve, resume, train
from freaks_experiments.training.folder import RunError, read_run_config
from tests.experiments.test_overwriting import TINY

SMALL = {"game": "diaper_bird", "steps": 256, "num_envs": 16, "rollout_steps": 8, "checkpoints": 1, "eval_games": 4}


def small(**changes):
    return load_config(**SMALL | {"threads": 1} | changes)


def weights_of(agent, game="diaper_bird"):
    return freaks_agents.make(agent, game).weights


def refusing(observations, masks):
    return np.full(len(masks), -1)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(small(hidden_sizes=[8]), tmp_path_factory.mktemp("run"))


def test_init_starts_from_a_released_agents_weights_and_takes_its_sizes(tmp_path):
    run = train(small(init="ppo-v0", learning_rate=1e-7), tmp_path)
    before, after = weights_of("ppo-v0"), weights_of(run)
    np.testing.assert_allclose(after["layers.0.weight"], before["layers.0.weight"], atol=1e-5)
    assert (read_run_config(run).hidden_sizes, read_run_config(run).network) == ((64, 64), "table")


def test_a_finished_run_is_extended_by_a_higher_total(finished, tmp_path):
    run = shutil.copytree(finished, tmp_path / "run")
    resume(run, steps=512)
    assert [row["steps"] for row in read_curve(run)] == [256, 256, 512, 512]
    assert not np.array_equal(weights_of(run / "last")["layers.0.bias"], weights_of(finished)["layers.0.bias"])
    with pytest.raises(RunError, match="for 100 more, give 612"):
        resume(run, steps=100)


def test_a_run_does_not_go_on_against_an_opponent_that_was_replaced(finished, tmp_path):
    opponent = shutil.copytree(finished, tmp_path / "opponent")
    run = train(small(opponents=[opponent]), tmp_path / "run")
    train(small(hidden_sizes=[8], seed=1), opponent, overwrite=True)
    with pytest.raises(RunError, match="has changed since"):
        resume(run, steps=512)


def test_a_teacher_that_gives_an_illegal_action_is_named(tmp_path):
    with pytest.raises(FreaksError, match="'mine' played the illegal action -1"):
        train(small(teacher="mine", imitation_steps=128), tmp_path, agents={"mine": refusing})


def test_an_edited_curve_is_refused(finished, tmp_path):
    curve = json.loads((finished / "curve.json").read_text())
    (tmp_path / "curve.json").write_text(json.dumps(curve | {"rows": [{"steps": "many"}]}))
    with pytest.raises(FileFormatError, match="steps"):
        read_curve(tmp_path)


def test_a_mix_of_tables_gives_one_agent_for_tables_that_it_never_met(tmp_path):
    pack = tmp_path / "pack.toml"
    pack.write_text(load_game("diaper_bird").default_pack_path().read_text().replace("middles = 40", "middles = 31"))
    recipe = tmp_path / "recipe.toml"
    recipe.write_text('format_version = 2\n[[tables]]\nnum_players = 3\n[[tables]]\ncontent = "pack.toml"\n')
    run = train(load_config(recipe, **SMALL, threads=1), tmp_path / "run")
    pack.unlink()
    assert read_run_config(resume(run)).tables[1]["content"]["middles"] == 31
    assert freaks_agents.make(run, load_game("diaper_bird", num_players=6)).view.network == "shared"


def test_a_recipe_of_version_1_keeps_the_defaults_that_it_had(tmp_path):
    (tmp_path / "old.toml").write_text('format_version = 1\ngame = "creepy_freaks"\n')
    config = load_config(tmp_path / "old.toml").pinned()
    assert (config.steps, config.hidden_sizes, config.epochs, config.network) == (2_000_000, (128, 128), 2, "table")
    assert config.opponents == {"random": 0.3, "heuristic": 0.4, "self": 0.3}


@pytest.mark.parametrize(
    ("version", "settings", "steps"),
    [
        (3, {}, 6_000_000),
        (3, {"game": "Creepy Freaks", "network": "table"}, 6_000_000),
        (3, {"game": "diaper_bird"}, 8_000_000),
        (3, {"init": "ppo-v1"}, 8_000_000),
        (3, {"network": "my_nets:Net"}, 8_000_000),
        (3, {"algorithm": "td"}, 1_000_000),
        (2, {}, 8_000_000),
        (2, {"algorithm": "td"}, 1_000_000),
    ],
)
def test_a_games_own_defaults_are_only_for_a_new_mlp_and_a_new_recipe(tmp_path, version, settings, steps):
    (tmp_path / "recipe.toml").write_text(f"format_version = {version}")
    config = load_config(tmp_path / "recipe.toml", **{"game": "creepy_freaks", **settings})
    assert (config.steps, config.epochs) == (steps, 2 if steps == 6_000_000 else 1)


def test_the_recipe_of_an_extended_run_trains_for_the_steps_that_are_asked(finished, tmp_path):
    extended = resume(shutil.copytree(finished, tmp_path / "run"), steps=512)
    assert read_curve(train(load_config(extended / "config.toml", steps=128), tmp_path / "short"))[-1]["steps"] == 128


def test_a_config_without_a_version_has_version_2_in_every_release(tmp_path):
    (tmp_path / "plain.toml").write_text("")
    assert read_config(tmp_path / "plain.toml", 9, lambda _, version: {"version": version}) == {"version": 2}


class First(freaks_agents.Bot):
    def choose(self, decision):
        return next(iter(decision.choices))


def test_a_config_takes_any_agent_in_any_role(finished, tmp_path):
    opponents = {First: 1, First(): 1, finished: 1, lambda _, masks: masks.argmax(axis=1): 1}
    init = freaks_agents.make(finished, "diaper_bird")
    run = train(
        small(opponents=opponents, eval_opponents=First, teacher=First(), teacher_weight=1, init=init), tmp_path
    )
    assert list(read_run_config(run).opponents) == [f"{__name__}:First", "<First>", str(finished), "<<lambda>>"]


def failing(observations, masks):
    raise ConnectionError("the server is down")


@pytest.mark.parametrize(
    "line",
    [
        "train boast --opponent AGENT TINY",
        "train boast --set teacher=AGENT --set teacher_weight=1 TINY",
        "train boast --set eval_opponents=AGENT TINY",
        "sweep boast --seeds 2 --set opponents=AGENT --out sweep TINY",
        "exploit boast AGENT TINY",
        "evaluate boast AGENT random",
    ],
)
def test_an_agent_that_raises_is_named_in_one_line(freaks, line):
    status, _, error = freaks(line.replace("AGENT", f"{__name__}:failing").replace("TINY", TINY))
    assert status == 1
    assert re.fullmatch(
        r"freaks: error: .*:failing.* raised ConnectionError: the server is down", error.splitlines()[-1]
    )


def test_a_folder_whose_name_begins_with_a_tilde_is_no_users_home(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = read_run_config(finished)
    assert read_curve(resume(train(config, "~draft9"))) == read_curve(finished)
    save_agent("~agent9", freaks_agents.make(finished, config.load_game()))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["~agent9", "~draft9"]
