"""Lists a release's public names, and finds what a program written against that list would miss today.

python -m tests.released.names > tests/released/COMMIT/names.json     run on the commit that is released
"""

import inspect
import json
import pkgutil
import sys
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from unittest import mock

import typer.main
from pydantic import BaseModel

PACKAGES = ("freaks_env", "freaks_agents", "freaks_experiments")
# Beside every `__all__`: the modules whose own names are all public, and single names from others.
WHOLE_MODULES = [
    "freaks_env.errors",
    "freaks_env.registry",
    "freaks_env.core.canvas",
    "freaks_env.core.content",
    "freaks_env.core.dice",
    "freaks_env.core.events",
    "freaks_env.core.game",
    "freaks_env.core.layout",
    "freaks_env.core.legal",
    "freaks_env.core.options",
    "freaks_env.core.records",
    "freaks_env.core.ring",
    "freaks_env.core.state",
    "freaks_env.core.table",
    "freaks_env.core.validation",
    "freaks_agents.rllib",
    "freaks_agents.torchrl",
    "freaks_agents.one_seat",
    "freaks_experiments.evaluation",
    "freaks_experiments.loopback_ray",
    "freaks_experiments.replays",
]
SINGLE_NAMES = {
    "freaks_env.core.compiler": "rule inline_rule",
    "freaks_env.core.intrinsics": "only count_bits lowest_bit highest_bit without_lowest_bit",
    "freaks_env.core.kernels": "random_action",
    "freaks_env.rendering": "Renderer",
    "freaks_agents.gym": "OneSeatEnv OneSeatVectorEnv",
    "freaks_agents.saved": "load_agent save_agent read_card",
    "freaks_experiments.cli": "main",
    "freaks_experiments.exploit": "Exploit run_exploit",
    "freaks_experiments.shipping": "ship",
    "freaks_experiments.sweep.report": "RunScore SettingScore",
    "freaks_experiments.tournament.config": "ContestConfig Entry",
    "freaks_experiments.tournament.results": "ContestResults Forfeits Pairing Rating SeatScore",
}
_HEAVY_LIBRARIES = [
    "tensordict",
    "torchrl",
    "torchrl.data",
    "torchrl.envs",
    "ray",
    "ray.rllib.core.columns",
    "ray.rllib.core.rl_module.apis",
    "ray.rllib.core.rl_module.torch",
    "ray.rllib.env.wrappers.pettingzoo_env",
]


class _AnyLibrary(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (), {"step": lambda self, action: None} if name == "PettingZooEnv" else {})  # inherited


@contextmanager
def heavy_libraries_stubbed():
    """The adapters' signatures can be read without RLlib or TorchRL."""
    import_module("freaks_agents.sb3")  # torch cannot be imported twice
    with mock.patch.dict(sys.modules, {name: _AnyLibrary(name) for name in _HEAVY_LIBRARIES}):
        yield


def parameters_of(function):
    """Each as "name", "*name", "**name" or "name=default", with a "*" before those that are keyword-only."""
    if inspect.isclass(function) and issubclass(function, BaseModel):
        return ["**data"]  # a model's signature changes at its first use; its fields are listed as members
    try:
        signature = inspect.signature(function)
    except ValueError:
        return []
    plain = [
        each.replace(annotation=each.empty, default=each.default if _is_literal(each.default) else ...)
        for each in signature.parameters.values()
    ]
    return [each.strip() for each in str(inspect.Signature(plain))[1:-1].split(",") if each]


def _is_literal(default):
    return default is inspect.Parameter.empty or default is None or type(default) in (bool, int, float, str)


def _is_ours(thing):
    return getattr(thing, "__module__", "").startswith(PACKAGES)


def _members(kind):
    ours = [each for each in kind.__mro__ if _is_ours(each)]
    names = {name for each in ours for name in (*vars(each), *inspect.get_annotations(each))}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def _public_names(module):
    own = vars(module).items() if module.__name__ in WHOLE_MODULES else ()
    defined = [name for name, thing in own if getattr(thing, "__module__", "") == module.__name__ or name.isupper()]
    names = {*getattr(module, "__all__", ()), *SINGLE_NAMES.get(module.__name__, "").split(), *defined}
    source = inspect.getsource(module)
    names |= {name for name, _ in own if f"\n{name} = " in source}
    return sorted(name for name in names if name[0] != "_" and (not name.isupper() or f"\n{name} = " in source))


def commands():
    """Each command's arguments in order, and then its flags."""
    from freaks_experiments.cli import build_app

    return {
        name: [each.opts[0] + "!" * each.required for each in command.params]
        for name, command in typer.main.get_command(build_app()).commands.items()
    }


def listing():
    modules = {*PACKAGES, *WHOLE_MODULES, *SINGLE_NAMES}
    for package in map(import_module, PACKAGES):
        modules |= {each.name for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")}
    modules, names, abstract = sorted(each for each in modules if not each.endswith("__main__")), {}, {}
    for module in map(import_module, modules):
        for name in _public_names(module):
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            names[path] = parameters_of(thing) if callable(thing) and _is_ours(thing) else None
            if inspect.isclass(thing) and _is_ours(thing):
                abstract |= {path: sorted(thing.__abstractmethods__)} if inspect.isabstract(thing) else {}
                for member in _members(thing):
                    value = getattr(thing, member, None)
                    names[f"{path}.{member}"] = parameters_of(value) if inspect.isroutine(value) else None
    return {"modules": dict.fromkeys(modules), "names": names, "abstract": abstract, "commands": commands()}


def signature_break(old, new):
    """Why a call that fitted the old parameters may not fit the new, if that is so."""
    by_position = [next((at for at, each in enumerate(ps) if each[0] == "*"), len(ps)) for ps in (old, new)]
    defaults = dict(each.partition("=")[::2] for each in new)
    for at, (name, _, default) in enumerate(each.partition("=") for each in old):
        if name not in defaults and name != "*":
            return f"{name} is gone"
        if at < by_position[0] and (at >= by_position[1] or new[at].partition("=")[0] != name):
            return f"{name} has moved"
        if default and defaults[name] != default:
            return f"{name} has another default"
    known = {each.partition("=")[0] for each in old}
    needed = [name for name, default in defaults.items() if not default and name not in known and name[0] != "*"]
    return f"{needed[0]} is now required" if needed else None


def _name_break(path, parameters):
    owner, _, member = path.rpartition(".") if "." in path.partition(":")[2] else (path, "", "")
    try:
        thing = pkgutil.resolve_name(owner)
        if member and parameters is None:
            return None if hasattr(thing, member) or member in _members(thing) else "is gone"
        thing = getattr(thing, member) if member else thing
    except (ImportError, AttributeError):
        return "is gone"
    return None if parameters is None else signature_break(parameters, parameters_of(thing))


def breaks(released):
    for module in released["modules"]:
        import_module(module)
    for path, parameters in released["names"].items():
        if cause := _name_break(path, parameters):
            yield f"{path}: {cause}"
    for path, methods in released["abstract"].items():
        for method in pkgutil.resolve_name(path).__abstractmethods__ - set(methods):
            yield f"{path}: subclasses must now write {method}"
    for name, old in released["commands"].items():
        new = commands().get(name, [])
        kept = {*new, *(f"{each}!" for each in new)}
        changed = [each for each in old if each not in kept] + [each for each in new if "!" in each and each not in old]
        yield from (f"freaks {name}: {each} is gone, or now required" for each in changed)


if __name__ == "__main__":
    with heavy_libraries_stubbed():
        sections = [
            f'"{title}": {{\n' + ",\n".join(f' "{key}": {json.dumps(each)}' for key, each in section.items()) + "\n}"
            for title, section in listing().items()
        ]
    print("{\n" + ",\n".join(sections) + "\n}")
