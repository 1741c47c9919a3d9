"""Finds the files behind a user's agent, without importing any."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import TypeGuard

from freaks_agents import AgentError
from freaks_agents.networks.saved import AGENT_FILES, locate_agent
from freaks_experiments.files.reads import INSTALL_FOLDERS, OUR_PACKAGES

SCRIPT = "__main__"


def trained_files(path: Path) -> list[Path]:
    """The two files of the trained agent at this path, or none if there is no such agent."""
    try:
        return [file for name in AGENT_FILES if (file := locate_agent(path) / name).exists()]
    except (AgentError, OSError, ValueError):
        return []


def is_library(module: str) -> bool:
    """Whether a module is Python's, ours or installed, rather than a user's own."""
    return module != SCRIPT and (_is_pythons_or_ours(module) or _is_installed(_file_of(module)))


def source_files(modules: set[str], own_package: str) -> set[Path]:
    """The files of these modules and of all the user's modules that they import, wherever in them.

    Args:
        modules: Their names. A script is left out, since it holds much more than its agent.
        own_package: The agent's, which counts even if it is installed, and then counts whole.
    """
    files = set(users_modules(modules).values())
    if own_package != SCRIPT and not _is_pythons_or_ours(own_package) and _is_installed(top := _file_of(own_package)):
        files.update(top.parent.rglob("*.py") if top.stem == "__init__" else [top])
    return files


def users_modules(modules: Iterable[str]) -> dict[str, Path]:
    """The user's own among these modules and all that they import, each with its file."""
    files, waiting, seen = {}, list(modules), {SCRIPT}
    while waiting:
        if (module := waiting.pop()) in seen or _is_pythons_or_ours(module):
            continue
        seen.add(module)
        if (file := _file_of(module)) and not _is_installed(file):
            files[module] = file
            waiting += _imported_by(module, file)
    return files


def _is_pythons_or_ours(module: str) -> bool:
    return (package := module.partition(".")[0]) in OUR_PACKAGES or package in sys.stdlib_module_names


def _is_installed(file: Path | None) -> TypeGuard[Path]:
    return file is not None and not INSTALL_FOLDERS.isdisjoint(file.parts)


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None and module not in sys.modules:
        package, *parts = module.split(".")
        with suppress(ImportError, ValueError, KeyError):
            spec = find_spec(package) or PathFinder.find_spec(package, [os.fspath(Path.cwd())])
            for part in parts:
                spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
            file = spec and spec.origin
    return Path(file) if isinstance(file, str) and Path(file).is_file() else None


def _imported_by(module: str, file: Path) -> Iterator[str]:
    """Every name that may be a module: `from a import b` gives both `a` and `a.b`."""
    parent = module.rpartition(".")[0]
    yield from [parent] if parent else []
    for name in _imports_in(file.read_bytes()) if file.suffix == ".py" else []:
        with suppress(ImportError):
            yield resolve_name(name, module if file.stem == "__init__" else parent)


@cache
def _imports_in(source: bytes) -> list[str]:
    names = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [each.name for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = "." * node.level + (node.module or "")
                names += [base, *(base + "." * bool(node.module) + each.name for each in node.names)]
    return names
