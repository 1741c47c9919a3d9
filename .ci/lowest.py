"""Prints pip constraints that hold each dependency, torch aside, at the lowest version that pyproject.toml declares."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [needs for name, needs in project["optional-dependencies"].items() if name not in ("bench", "dev")]
for requirement in sum(extras, project["dependencies"]):
    name, lowest = requirement.partition(",")[0].split(">=")
    if name != "torch":
        print(f"{name}=={lowest}")
