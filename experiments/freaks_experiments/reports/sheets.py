"""CSV files that a spreadsheet shows as they were written."""

import codecs
import csv
import re
import tempfile
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from freaks_env.files import open_atomically

_CHARACTERS_AT_A_TIME = 1 << 16
_PLAIN = re.compile(r"[^\W\d_]|\.{0,2}/|$")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FLAG_OR_DATE = re.compile(rf"true|false|({_MONTHS})[a-z]*[-/ ]?\d+", re.IGNORECASE)
_FORMULA_AFTER_SEMICOLON = re.compile(r";(?=[\s\"]*[=+\-@])")  # where the locale splits cells at semicolons


@lru_cache(maxsize=1024)
def as_text(text: str) -> str:
    """Puts an apostrophe before whatever a spreadsheet would take for a formula, number, flag or date."""
    safe = _FORMULA_AFTER_SEMICOLON.sub(";'", text)
    return safe if _PLAIN.match(text) and not _FLAG_OR_DATE.fullmatch(text) else f"'{safe}"


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Streams UTF-8, with the byte-order mark that Excel needs only if the text goes beyond ASCII."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="", dir=path.parent) as draft:
        writer = csv.writer(draft)
        writer.writerow(map(as_text, header))
        writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        draft.seek(0)
        is_ascii = all(text.isascii() for text in iter(lambda: draft.read(_CHARACTERS_AT_A_TIME), ""))
        draft.seek(0)
        with open_atomically(path) as file:
            file.write(b"" if is_ascii else codecs.BOM_UTF8)
            file.writelines(map(str.encode, draft))
