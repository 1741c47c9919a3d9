"""`help()` explains every public name, and every method and field of a public class."""

import inspect
import pkgutil
import re
import sys
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from unittest import mock

import pytest

PACKAGES = ("freaks_env", "freaks_agents", "freaks_experiments")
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
    """The adapters' docstrings can be read without RLlib or TorchRL."""
    for name in ("freaks_agents.sb3", "onnx", "onnxruntime"):  # torch and these cannot be imported twice
        import_module(name)
    with mock.patch.dict(sys.modules, {name: _AnyLibrary(name) for name in _HEAVY_LIBRARIES}):
        yield


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith(PACKAGES)


def unexplained(kind):
    ours = [each for each in kind.__mro__ if is_ours(each)]
    words = set(re.findall(r"\w+", " ".join(each.__doc__ or "" for each in ours)))
    described = {name for name, field in getattr(kind, "model_fields", {}).items() if field.description}
    fields = {name for each in ours for name in inspect.get_annotations(each)}
    yield from fields - words - described
    for name, member in ((name, member) for each in ours for name, member in vars(each).items()):
        if inspect.isroutine(member) or isinstance(member, property):
            yield from [] if inspect.getdoc(getattr(kind, name, member)) else [name]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_explained(package):
    missing = set()
    with heavy_libraries_stubbed():
        found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        for module in map(import_module, [package, *(each.name for each in found if "._" not in each.name)]):
            for thing in filter(is_ours, (getattr(module, name) for name in getattr(module, "__all__", ()))):
                if inspect.isclass(thing):
                    members = (name for name in unexplained(thing) if not name.startswith(("_", "model_")))
                    missing |= {f"{thing.__name__}.{name}" for name in members}
                if (inspect.isclass(thing) or inspect.isroutine(thing)) and not thing.__doc__:
                    missing.add(thing.__name__)
    assert not missing, ", ".join(sorted(missing))
