"""The two reports that every kind of result has."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from freaks_env.files import write_atomically, write_document
from freaks_experiments.reports.tables import ReportItem, as_markdown

REPORT_VERSION = 1
SUMMARIES = (JSON, MARKDOWN) = ("report.json", "report.md")


def write_summary(
    folder: Path, kind: str, results: Mapping[str, Any], items: Iterable[ReportItem], version: int = REPORT_VERSION
) -> None:
    """Writes `results` to report.json, and `items` to report.md."""
    write_document(folder / JSON, f"{kind}-report", version, results)
    write_atomically(folder / MARKDOWN, as_markdown(items).encode())
