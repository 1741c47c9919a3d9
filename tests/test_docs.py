import re
from pathlib import Path

import pytest

from tools import publish_agents
from tools.generate_docs import PAGES, filled

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", PAGES)
def test_generated_tables_are_current(page):
    assert PAGES[page].read_text(encoding="utf-8") == filled(page), "run: python -m tools.generate_docs tables"


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append((file, anchor))
    assert broken == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = [*ROOT.glob("docs/*.md"), *ROOT.glob("docs/games/*.md")]
    assert [page.name for page in pages if page.relative_to(ROOT).as_posix() not in readme] == []


@pytest.mark.parametrize("page", publish_agents.PAGES, ids=lambda page: page.name)
def test_the_agents_scores_are_those_that_were_measured(page):
    assert page.read_text(encoding="utf-8") == publish_agents.filled(page), "run: python -m tools.publish_agents fill"
