import json

import pytest

from tests.released import RELEASES
from tests.released.names import breaks, heavy_libraries_stubbed, signature_break


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_released_name_signature_and_flag_is_still_there(release):
    released = json.loads((release / "names.json").read_text())
    with heavy_libraries_stubbed():
        assert list(breaks(released)) == []


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ("game,seed=None,*,copy=True", None),
        ("game,seed=None,copy=True,jobs=1,**options", None),
        ("game,*,seed=None,copy=True", "seed has moved"),
        ("game,jobs=1,seed=None,*,copy=True", "seed has moved"),
        ("game,seed=None", "copy is gone"),
        ("game,seed=0,*,copy=True", "seed has another default"),
        ("game,seed=None,*,copy=True,jobs", "jobs is now required"),
    ],
)
def test_a_signature_may_grow_and_not_change(new, cause):
    assert signature_break(["game", "seed=None", "*", "copy=True"], new.split(",")) == cause


def test_a_lost_name_method_or_flag_is_noticed():
    names = {"freaks_env:mend": [], "freaks_env:Batch.mend": ["self"], "freaks_env:Step.mended": None}
    lost = {"modules": {}, "names": names, "abstract": {"freaks_agents:Agent": []}, "commands": {"list": ["--mend"]}}
    assert len(list(breaks(lost))) == 5
