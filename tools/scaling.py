"""Times whole tournament commands, and prints a table: `python -m tools.scaling GAME AGENT...`"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from freaks_experiments.reports.tables import ReportTable, as_markdown

MEBIBYTE = 1 << 20
MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(arguments: list[str], games: int) -> list[str]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "freaks_experiments", "tournament", *arguments, f"--games={games}", "--jobs=0"]
        start = time.perf_counter()
        with subprocess.Popen([*command, f"--out={out}"], stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = (time.perf_counter() - start, usage.ru_utime + usage.ru_stime)
        if status:
            sys.exit("the tournament failed")
        sizes = (usage.ru_maxrss * MEMORY_UNIT, sum(path.stat().st_size for path in Path(out).iterdir()))
    return [f"{games:,}", *(f"{each:.1f} s" for each in seconds), *(f"{each / MEBIBYTE:,.0f} MiB" for each in sizes)]


if __name__ == "__main__":
    measure(sys.argv[1:], 2)  # compiles whatever is not in the cache yet
    rows = [measure(sys.argv[1:], games) for games in (5_000, 50_000)]
    header = ("games for each pairing", "wall time", "CPU time", "peak memory", "on disk")
    print(
        as_markdown([ReportTable(f"{' '.join(sys.argv[1:])}, start-up and reports included:", header, rows, names=0)])
    )
