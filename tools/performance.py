"""Measures the figures of docs/performance.md, and writes its tables. Run it on a quiet machine.

python -m tools.performance [KIND ...]     runs those kinds of `freaks bench`, or all, and stores their JSON
python -m tools.performance tables         only rewrites the tables from the stored JSON
"""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import freaks_env
from freaks_experiments.bench.contenders import OURS
from freaks_experiments.bench.timing import duration

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
RESULTS = PAGE.parent / "figures" / "bench"
FLAGS = {
    "stepping": "--rounds 21 --seconds 0.05",
    "copying": "--rounds 9 --seconds 0.04",
    "agents": "--rounds 5 --seconds 0.1",
    "scaling": "--rounds 9 --seconds 0.1",
    "start": "--rounds 1",
    "training": "--rounds 2",
}
TIMED = {"copying", "start"}  # these read better as a time than as a rate
NOT_SHOWN = re.compile("fill limit|EnvPool|bfloat16")  # rows and ratios that only the stored JSON keeps
MEMORY = {
    "output_bytes_per_game": "Bytes a game: outputs",
    "other_bytes_per_game": "Bytes a game: all else",
    "bytes_grown": "Bytes that the process grew while playing",
}


def rate(per_second: float) -> str:
    size, unit = next((each for each in ((1e6, "M"), (1e3, "k")) if per_second >= 0.9995 * each[0]), (1, ""))
    return f"{per_second / size:.3g}{unit}"


def ratio(times: float) -> str:
    return f"{times:,.2f}" if times < 10 else f"{times:,.0f}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> str:
    rule = ["---" if column < words else "---:" for column in range(len(header))]
    return "\n".join("| " + " | ".join(line) + " |" for line in (header, rule, *rows))


def tables(results: dict[str, Any]) -> str:
    """One `freaks bench --json` as Markdown: a column for each of our games, and then the peers' own games."""
    titles = {
        name: freaks_env.load_game(name).title.removesuffix(" Physical Challenge") for name in freaks_env.list_games()
    }
    figure = (lambda per_second: duration(1 / per_second)) if results["kind"] in TIMED else rate
    lines: dict[tuple[str, str], dict[str, str]] = {}
    memory: dict[tuple[str, str], dict[str, str]] = {}
    peers = []
    for row in results["results"]:
        shown = figure(row["steps_per_second"])
        if row["game"] not in titles:
            sizes = (f"{row[key]:,}" for key in ("observation_size", "num_actions"))
            peers.append([row["suite"], row["game"], row["interface"], *sizes, shown])
            continue
        name = row["interface"] if row["suite"] == OURS else f"{row['suite']}: {row['interface']}"
        lines.setdefault((name, ""), {})[row["game"]] = shown
        for reference, times in row.get("ratios", {}).items():
            lines.setdefault((name, reference), {})[row["game"]] = ratio(times)
        for key in MEMORY:
            if key in row:
                memory.setdefault((MEMORY[key], ""), {})[row["game"]] = f"{row[key]:,}"
    rows = [
        [f"&emsp;× {reference}" if reference else name, *(cells.get(game, "") for game in titles)]
        for (name, reference), cells in (lines | memory).items()
        if not NOT_SHOWN.search(f"{name} {reference}")
    ]
    parts = [f"`freaks bench --kind {results['kind']} {FLAGS[results['kind']]}`", table(["", *titles.values()], rows)]
    if peers:
        parts.append(table(["Peer", "Game", "Interface", "Inputs", "Actions", "Result"], peers, words=3))
    return "\n\n".join(parts)


def machine(facts: dict[str, Any]) -> str:
    versions = ", ".join(f"{package} {version}" for package, version in facts["versions"].items())
    return f"Measured on {facts['cores']} cores (`{facts['processor']}`), with Python {facts['python']}, {versions}."


def filled(page: str, stored: list[dict[str, Any]]) -> str:
    """The page, with each marked part written from its results."""
    parts = {results["kind"]: tables(results) for results in stored}
    if stored:
        parts["machine"] = machine(stored[-1]["machine"])
    for name, text in parts.items():
        before, _, after = re.split(f"(?s)(?<=<!-- {name}:begin -->)(.*)(?=<!-- {name}:end -->)", page)
        page = f"{before}\n{text}\n{after}"
    return page


def stored_results() -> list[dict[str, Any]]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(RESULTS.glob("*.json"))]


def measure(kind: str) -> None:
    command = [sys.executable, "-m", "freaks_experiments", "bench", "--kind", kind, *FLAGS[kind].split(), "--json"]
    results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{kind}.json").write_text(json.dumps(results) + "\n", encoding="utf-8")
    print(tables(results), flush=True)


def write_page() -> None:
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8"), stored_results()), encoding="utf-8")


if __name__ == "__main__":
    kinds = sys.argv[1:] or list(FLAGS)
    if kinds == ["tables"]:
        write_page()
    elif set(kinds) <= set(FLAGS):
        for kind in kinds:
            measure(kind)
            write_page()
    else:
        sys.exit(__doc__)
