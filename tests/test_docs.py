import pytest

from tests.generate_docs import PAGES, filled


@pytest.mark.parametrize("page", PAGES)
def test_generated_tables_are_current(page):
    assert PAGES[page].read_text(encoding="utf-8") == filled(page), "run: python -m tests.generate_docs tables"
