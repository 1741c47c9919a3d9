"""HTML pages that need no other file, no script and no network."""

from pathlib import Path
from typing import Any

from freaks_env.files import write_atomically
from freaks_experiments.reports.curves import charts_of
from freaks_experiments.reports.tables import rate

_LOSING, _EVEN, _WINNING = (239, 138, 98), (247, 247, 247), (103, 169, 207)


def _heat(score: float, even: float) -> str:
    """From orange at 0, through white at an even score, to blue at 1."""
    far, depth = (_WINNING, (score - even) / (1 - even)) if score > even else (_LOSING, 1 - score / even)
    return "#" + "".join(f"{round(pale + (deep - pale) * depth):02x}" for pale, deep in zip(_EVEN, far, strict=True))


def write_page(path: Path, template: str, **values: Any) -> None:
    """Fills one of the templates with `values`, all escaped, and writes it to `path`."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template(template).render(charts_of=charts_of, heat=_heat, rate=rate, **values)
    write_atomically(path, page.encode(errors="replace"))
