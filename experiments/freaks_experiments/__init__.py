"""Training, evaluation, tournaments, benchmarks and the `freaks` command."""

import sys
from importlib.machinery import ModuleSpec


class _OldPaths:
    """Finds this package's moved modules. It loads `freaks_env` only then, so that the command starts at once."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(f"{__name__}."):
            return None
        from freaks_env._moved import OLD_PATHS

        return OLD_PATHS.find_spec(name)


sys.meta_path.append(_OldPaths())
