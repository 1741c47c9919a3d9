import pytest

from freaks_env import FileFormatError, OptionError
from freaks_experiments.files.folders import WorkFolder

FOLDER = WorkFolder("match", 1, ("games",))


def start(folder, kind=FOLDER, overwrite=False, **plan):
    with kind.claim(folder, plan, overwrite) as is_fresh:
        return is_fresh


def test_a_plan_of_an_older_release_is_migrated_before_it_is_compared(tmp_path):
    newer = WorkFolder("match", 2, (), lambda plan, version: plan | {"agent": f"{plan['agent']}-v{version - 1}"})
    assert start(tmp_path, agent="ppo", release="0.1.0")
    assert not start(tmp_path, newer, agent="ppo-v0", release="0.2.0")
    with pytest.raises(OptionError, match="agent: was 'ppo-v0', is now 'ppo-v1'"):
        start(tmp_path, newer, agent="ppo-v1")


def test_overwrite_replaces_a_plan_that_was_cut_short(tmp_path):
    start(tmp_path, seed=1)
    plan = tmp_path / "match.json"
    plan.write_bytes(plan.read_bytes()[:40])
    with pytest.raises(FileFormatError, match="damaged"):
        start(tmp_path, seed=1)
    assert start(tmp_path, overwrite=True, seed=2)
    assert FOLDER.read_plan(tmp_path) == {"seed": 2}


@pytest.mark.parametrize("text", ["", "{", '{"teams": 2}', '{"teams": ', "notes"])
def test_overwrite_spares_another_tools_folder(tmp_path, text):
    (tmp_path / "match.json").write_text(text)
    (tmp_path / "games").write_text("precious")
    with pytest.raises(FileFormatError):
        start(tmp_path, overwrite=True)
    assert (tmp_path / "games").read_text() == "precious"
