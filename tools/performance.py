"""Measures the figures of docs/performance.md, and writes its tables. Run it on a quiet machine.

python -m tools.performance [KIND ...] --against PATH   runs those kinds of `freaks bench`, or all, and stores the JSON
python -m tools.performance tables                      only rewrites the tables from the stored JSON
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import freaks_env
from freaks_experiments.bench.installations import RELEASE
from freaks_experiments.bench.timing import OURS, duration, rate

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
RESULTS = PAGE.parent / "figures" / "bench"
AGAINST = "--against PATH"
FLAGS = {
    "stepping": "--rounds 21 --seconds 0.05",
    "copying": "--rounds 9 --seconds 0.04",
    "agents": f"--rounds 7 --seconds 0.04 {AGAINST}",
    "scaling": "--rounds 9 --seconds 0.1",
    "start": f"--rounds 5 {AGAINST}",
    "training": f"--rounds 2 {AGAINST}",
    "learning": f"--rounds 5 {AGAINST}",
    "tournament": "creepy_freaks",
    "server": f"--rounds 7 {AGAINST}",
}
TIMED = {"copying", "start", "learning", "server"}  # these read better as a time than as a rate
# Rows and ratios that only the stored JSON keeps.
NOT_SHOWN = re.compile(f"fill limit|EnvPool|^{RELEASE}|^onnxruntime|^sb3-contrib|separate runs $")
MEMORY = {
    "output_bytes_per_game": "Bytes a game: outputs",
    "other_bytes_per_game": "Bytes a game: all else",
    "bytes_grown": "Bytes that the process grew while playing",
}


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
        if not row["game"]:
            peers.append([row["suite"], "", row["interface"], "", "", shown])
            continue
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
    titles = {game: title for game, title in titles.items() if any(game in cells for cells in lines.values())}
    rows = [
        [f"&emsp;× {reference}" if reference else name, *(cells.get(game, "") for game in titles)]
        for (name, reference), cells in (lines | memory).items()
        if not NOT_SHOWN.search(f"{name} {reference}")
    ]
    parts = [f"`freaks bench --kind {results['kind']} {FLAGS[results['kind']]}`", table(["", *titles.values()], rows)]
    if peers:
        parts.append(table(["Suite", "Game", "Interface", "Inputs", "Actions", "Result"], peers, words=3))
    return "\n\n".join(parts)


def machine(runs: list[dict[str, Any]]) -> str:
    """The runs may have met different processors, since the machine is virtual."""
    versions = {package: version for run in runs for package, version in run["versions"].items()}
    processors = " or ".join(sorted({f"`{run['processor']}`" for run in runs}))
    listed = ", ".join(f"{package} {version}" for package, version in versions.items())
    releases = "".join({f" The earlier release is {run['release']}." for run in runs if run.get("release")})
    return (
        f"Measured on {runs[-1]['cores']} cores ({processors}), with Python {runs[-1]['python']}, {listed}.{releases}"
    )


def filled(page: str, stored: list[dict[str, Any]]) -> str:
    """The page, with each marked part written from its results."""
    parts = {results["kind"]: tables(results) for results in stored}
    if stored:
        parts["machine"] = machine([results["machine"] for results in stored])
    for name, text in parts.items():
        before, _, after = re.split(f"(?s)(?<=<!-- {name}:begin -->)(.*)(?=<!-- {name}:end -->)", page)
        page = f"{before}\n{text}\n{after}"
    return page


def stored_results() -> list[dict[str, Any]]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(RESULTS.glob("*.json"))]


def measure(kind: str, against: str) -> None:
    flags = [against if flag == "PATH" else flag for flag in FLAGS[kind].split()]
    command = [sys.executable, "-m", "freaks_experiments", "bench", "--kind", kind, *flags, "--json"]
    results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{kind}.json").write_text(json.dumps(results) + "\n", encoding="utf-8")
    print(tables(results), flush=True)


def write_page() -> None:
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8"), stored_results()), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(FLAGS), metavar="KIND")
    parser.add_argument("--against", metavar="PATH", help="an installed copy of the last release")
    given = parser.parse_args()
    kinds = [kind for kind in given.kinds if kind != "tables"]
    if not set(kinds) <= set(FLAGS) or (not given.against and any(AGAINST in FLAGS[kind] for kind in kinds)):
        parser.error(
            f"the kinds are {', '.join(FLAGS)}, and those that the page compares with a release need --against"
        )
    for kind in kinds:
        measure(kind, given.against)
    write_page()


if __name__ == "__main__":
    main()
