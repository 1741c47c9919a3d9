"""Keeps every module of an earlier release importable under its old path."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_SITTING = "Sitting=freaks_experiments.play.terminal.session:TerminalSession"

# Each old path, and where its names are now: whole modules, or "OldName=module:NewName" for one that was renamed.
MOVED = {
    "freaks_env.core.canvas": ["freaks_env.drawing.canvas"],
    "freaks_env.core.checks": ["freaks_env.checks"],
    "freaks_env.core.crew": ["freaks_env._engine.threads", "Crew=freaks_env._engine.threads:HelperThreads"],
    "freaks_env.core.files": ["freaks_env.files"],
    "freaks_env.core.kernels": ["freaks_env._engine.kernels", "freaks_env.core.random_play", "freaks_env.core.rewards"],
    "freaks_env.core.ring": ["freaks_env.drawing.ring"],
    "freaks_env.core.storage": ["freaks_env._engine.memory"],
    "freaks_env.games.creature_features.choices": ["freaks_env.games.creature_features.choice_features"],
    "freaks_env.games.horrorclix.contests": ["freaks_env.games.horrorclix.challenges"],
    "freaks_env.games.horrorclix.tables": ["freaks_env.games.horrorclix.lookups"],
    "freaks_agents.gym": ["freaks_agents.envs.gym"],
    "freaks_agents.network": ["freaks_agents.networks.network"],
    "freaks_agents.one_seat": ["freaks_agents.envs.one_seat"],
    "freaks_agents.saved": ["freaks_agents.networks.saved"],
    "freaks_experiments.cli.looking": ["freaks_experiments.cli.common"],
    "freaks_experiments.cli.measuring": ["freaks_experiments.cli.common"],
    "freaks_experiments.config_files": ["freaks_experiments.files.config_files"],
    "freaks_experiments.descriptions": ["freaks_experiments.reports.descriptions"],
    "freaks_experiments.exploit": ["freaks_experiments.evaluation.exploit"],
    "freaks_experiments.folders": ["freaks_experiments.files.folders"],
    "freaks_experiments.intervals": ["freaks_experiments.evaluation.intervals"],
    "freaks_experiments.loopback_ray": ["freaks_experiments.workers.loopback_ray"],
    "freaks_experiments.matches": ["freaks_experiments.evaluation.matches"],
    "freaks_experiments.new_files": ["freaks_experiments.files.new_files"],
    "freaks_experiments.parcels": ["freaks_experiments.workers.bundles"],
    "freaks_experiments.ray_jobs": ["freaks_experiments.workers.ray_cluster"],
    "freaks_experiments.terminal": ["freaks_experiments.play", _SITTING],
    "freaks_experiments.terminal.menu": ["freaks_experiments.play.terminal.menu"],
    "freaks_experiments.terminal.saving": ["freaks_experiments.play.saving"],
    "freaks_experiments.terminal.seating": ["freaks_experiments.play.seating"],
    "freaks_experiments.terminal.sitting": ["freaks_experiments.play.terminal.session", _SITTING],
    "freaks_experiments.training.curve": ["freaks_experiments.reports.curves"],
}


class _OldPaths:
    """Python asks it last, about a module that no file holds."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for source in MOVED[module.__name__]:
            old_name, _, place = source.rpartition("=")
            path, _, new_name = place.partition(":")
            found = vars(import_module(path))
            public = {name: value for name, value in found.items() if not name.startswith("__")}
            vars(module).update({old_name: found[new_name]} if old_name else public)


OLD_PATHS = _OldPaths()
sys.meta_path.append(OLD_PATHS)
