"""Runs every Python block and shell line of the manual, at a small size.

A page's blocks run in order, in the folder that a reader has after the README. A block whose first line names a file,
as in `# my_bots.py`, is saved in that folder too, unless it is quoted from a file of the project.
"""

import functools
import importlib.util
import io
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest
import typer

from freaks_env.core import Model
from freaks_experiments import cli
from freaks_experiments.play import web
from tests import toy
from tools.chat_server import serving

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/**/*.md"))
COMMANDS = typer.main.get_command(cli.build_app()).commands

# No flag, option or setting of these names gets past its cap.
CAPS = {
    "max_turns": 16,  # enough for the steps that the manual names
    "games": 4,
    "eval_games": 4,
    "self_play_games": 2,
    "seeds": 2,
    "steps": 128,
    "num_envs": 16,
    "rollout_steps": 4,
    "checkpoints": 1,
    "threads": 1,
    "rounds": 1,
    "seconds": 0.02,
}
ALWAYS = {"jobs": 0, "time_limit": None, "puzzles": 4}

NOT_RUN = {
    r"source |export |py -3 -m venv ": "sets up the reader's shell or Python",
    r"python -m pytest ": "is this suite",
    r"tensorboard ": "is another project's server",
    r"python -m tools\.": "measures for minutes, or writes to the project",
    r"python examples/": "trains for minutes; tests/test_examples.py runs it small",
}


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def file_named_by(block):
    named = re.match(r"# (\S+\.(py|toml))\n", block)
    return named and named[1]


def capped(values):
    return {key: min(value, CAPS[key]) for key, value in values.items() if key in CAPS and type(value) in (int, float)}


def shrunk(value):
    """Caps a validated config, and those inside it."""
    if isinstance(value, Model):
        vars(value).update(capped(vars(value)))
        for tried in vars(value).get("vary", {}).values():  # a sweep
            del tried[1:]
        shrunk(tuple(vars(value).values()))
    elif isinstance(value, tuple):
        for each in value:
            shrunk(each)
    return value


def small(command):
    @functools.wraps(command)
    def run(**flags):
        flags |= capped(flags) | {key: ALWAYS[key] for key in ALWAYS.keys() & flags}
        # Puzzles lie deep in games, and a short game may end before a person is asked.
        with mock.patch.dict(CAPS, {"max_turns": 1000} if {"puzzles", "seat"} & flags.keys() else {}):
            return command(**flags)

    return run


@contextmanager
def reading_in(folder):
    """Sizes are capped, a player quits at once, the server is made but does not listen, and a model is a mock."""
    validate, build = Model.model_validate.__func__, Model.__init__

    def build_small(model, /, **fields):
        build(model, **fields)
        shrunk(model)

    with pytest.MonkeyPatch.context() as patch, chdir(folder), serving() as chat_server:
        patch.setenv("OPENAI_BASE_URL", chat_server.address)
        patch.setattr(Model, "model_validate", classmethod(lambda *given: shrunk(validate(*given))))
        patch.setattr(Model, "__init__", build_small)
        for module in (import_module(f"{cli.__name__}.{name}") for name in COMMANDS):
            patch.setattr(module, "command", small(module.command))
        patch.setattr(web, "serve", lambda *sources, **address: web.create_app(*sources))
        patch.syspath_prepend(folder)
        yield
    for module in ("my_bots", "my_judge", "my_nets"):
        sys.modules.pop(module, None)


def run_freaks(arguments):
    if "--ray" in arguments:  # it would join a cluster
        COMMANDS[arguments[0]].make_context("freaks", arguments[1:])
        return
    with mock.patch("sys.stdin", io.StringIO("quit\n")), pytest.raises(SystemExit) as ending:
        cli.main(arguments)
    assert ending.value.code == 0, shlex.join(arguments)


def run_line(line):
    match shlex.split(line, comments=True):
        case ["freaks", *arguments]:
            run_freaks(arguments)
        case ["make", *arguments]:
            subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
        case ["pip", "install", *_, package] | ["python", "-m", "pip", "install", *_, package]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
            assert package.startswith("."), line
            assert set(re.findall(r"[\w-]+", package)) <= extras.keys(), line
        case _ if not any(re.match(start, line) for start in NOT_RUN):
            pytest.fail(f"nothing runs this line, and NOT_RUN gives no reason: {line}")
        case ["python", "-m", module, *_]:
            assert importlib.util.find_spec(module), line
        case ["python", script, *_]:
            assert (ROOT / script).is_file(), line


def run_page(page):
    names = {"__name__": "manual"}
    for language, block in blocks_of(page):
        file = file_named_by(block)
        if language == "python" and file and (ROOT / file).exists():
            exec(block, dict(vars(import_module(file.removesuffix(".py").replace("/", ".")))))
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language in ("sh", "bat"):
            for line in block.splitlines():
                run_line(line.removeprefix(".venv\\Scripts\\"))
        elif language == "console":
            assert page.name == "http-api.md", "tests/server/test_contract.py runs only that page's sessions"
        else:
            assert language in ("toml", "json", "text"), f"a block of an unknown language, {language!r}"


@pytest.fixture(scope="module")
def after_the_readme(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "configs", folder / "configs")
    for _, block in (each for page in PAGES for each in blocks_of(page)):
        if (file := file_named_by(block)) and not (ROOT / file).exists():
            (folder / file).write_text(block, encoding="utf-8")
    with reading_in(folder):
        run_page(README)
    return folder


@pytest.fixture
def reader(after_the_readme, tmp_path):
    with reading_in(shutil.copytree(after_the_readme, tmp_path / "reader")):
        yield


def test_the_readme_leaves_a_trained_and_rated_agent(after_the_readme):
    assert "\ndiaper_bird-2p,mine," in (after_the_readme / "results/bird/ratings.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.stem.replace("_", "-"))
@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_a_pages_examples_run(reader, page):
    with toy.registered() if page.stem == "adding-a-game" else nullcontext():  # forgets the game afterwards
        run_page(page)


@pytest.mark.parametrize(
    "block",
    [
        "sh\nfreaks evaluate diaper_bird runs/bird heuristic --absent 4",
        "sh\nfreaks evaluate diaper_bird runs/absent heuristic",
        "sh\nfreaks sweep --out rates --absent --ray auto",
        "sh\nfreaks serve --watch results/absent",
        "sh\nmake absent",
        "sh\npip install '.[absent]'",
        "sh\npython -m tools.absent",
        "sh\nabsent",
        "python\nfrom freaks_env import absent",
        "absent\nfreaks list",
    ],
)
def test_a_wrong_example_is_caught(reader, block):
    Path("page.md").write_text(f"```{block}\n```\n")
    with pytest.raises((Exception, pytest.fail.Exception), match="absent"):
        run_page(Path("page.md"))


def test_the_commands_and_flags_in_the_prose_exist():
    flags = {
        flag for command in COMMANDS.values() for each in command.params for flag in each.opts + each.secondary_opts
    }
    prose = re.sub(r"(?s)```.*?```", "", "\n".join(page.read_text(encoding="utf-8") for page in [README, *PAGES]))
    quoted = [each for each in re.findall(r"`([^`]+)`", prose) if each.startswith(("freaks ", "--"))]
    assert {each.split()[1] for each in quoted if each.startswith("freaks ")} <= COMMANDS.keys()
    scripts = "\n".join(
        path.read_text("utf-8") for folder in ("examples", "tools") for path in ROOT.glob(f"{folder}/*.py")
    )
    named = {flag for each in quoted for flag in re.findall(r"--[a-z-]+", each)}
    assert {flag for flag in named - flags - {"--help"} if f'"{flag}"' not in scripts} == set()
