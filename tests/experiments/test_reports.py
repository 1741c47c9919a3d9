import io
import re
from contextlib import redirect_stdout
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from rich.text import Text

import freaks_env
from freaks_experiments.reports.sheets import as_text
from freaks_experiments.reports.tables import Heading, ReportTable, as_markdown, print_report
from freaks_experiments.tournament import run_tournament
from freaks_experiments.tournament.report import describe, report_items
from tests import toy
from tests.experiments import measuring as bots
from tests.experiments.measuring import bot, rows_of, tournament

NAMES = ['<img src=x onerror="alert(1)">', "=HYPERLINK(A1)", "[red]a|b[/bold]", "_Zoë_ 怪物 *{{7*7}}*"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    with toy.registered():
        config = tournament(*(f"{name}=random" for name in NAMES), bot(bots.broken), title="</title><script>", games=4)
        return folder, list(report_items(run_tournament(config, folder)))


def test_the_page_is_self_contained_and_names_stay_text(played):
    page = Page((played[0] / "report.html").read_text(encoding="utf-8"))
    assert {*NAMES, "</title><script>"} <= set(page.texts)
    assert any("broken" in text and "<script>alert(1)</script>" in text for text in page.texts)
    assert not page.tags & {"script", "img", "iframe"}
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_names_stay_text_in_markdown(played):
    page = Page(MarkdownIt().enable("table").render((played[0] / "report.md").read_text(encoding="utf-8")))
    assert set(NAMES) <= set(page.texts)
    assert page.tags == {"p", "h3", "table", "thead", "tbody", "tr", "th", "td"}


def test_names_stay_text_in_the_terminal(played, capsys):
    print_report(played[1])
    out = capsys.readouterr().out
    assert all(name in out for name in NAMES)


def test_no_figure_is_broken_across_lines_at_80_columns(tmp_path, capsys, monkeypatch):
    with toy.registered():
        config = tournament(*(f"contender_{at}=random" for at in range(7)), games=4)
        items = list(report_items(run_tournament(config, tmp_path)))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("FORCE_COLOR", "1")
    print_report(items)
    out = Text.from_ansi(capsys.readouterr().out).plain
    assert max(map(len, out.splitlines())) <= 80
    assert (
        len(re.findall(r"\(\d\.\d{3}–\d\.\d{3}\)", out)) == 7 * 6 + 7 + 2
    )  # pairings, worst scores and the order of play


def test_escapes_and_lone_surrogates_are_spelt_out(capsys):
    items = [Heading("\x1b[2J"), "\ud800", ReportTable("\x1b[2J", ["\x9b"], [["\ud800"]])]
    print_report(items)
    for text in (capsys.readouterr().out, as_markdown(items)):
        assert [text.count(spelt) for spelt in ("x1b", "ud800", "x9b")] == [2, 2, 1]
        assert "\x1b" not in text


def test_a_terminal_with_few_characters_still_gets_the_tables(played):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)) as out:
        print_report(played[1])
    assert b"_Zoe_ \\u" in out.buffer.getvalue()


def test_only_options_that_differ_from_the_defaults_are_listed(tmp_path):
    with toy.registered():
        (contest,) = run_tournament(tournament("random", "heuristic", games=2), tmp_path).contests
    options = freaks_env.load_game("horrorclix", magic_card=False).options.model_dump(mode="json")
    described = describe(replace(contest, game="horrorclix-v0", options=options))
    assert described.startswith("horrorclix-v0, 2 players, magic_card=false: 2 games")


def test_names_stay_text_in_a_spreadsheet_and_numbers_stay_numbers(played):
    expected = {"broken", *(f"'{name}" for name in NAMES)}
    for file, column in (("ratings.csv", "agent"), ("cross_play.csv", "opponent"), ("games.csv", "agent_0")):
        assert {row[column] for row in rows_of(played[0] / file)} == expected
        assert (played[0] / file).read_bytes().startswith(b"\xef\xbb\xbf")
    assert float(rows_of(played[0] / "ratings.csv")[-1]["rating"]) < 0


@pytest.mark.parametrize("name", ["=1", "+1", "-1", "@SUM(1)", "\t=1", "007", "1e5", "3/4", "TRUE", "Mar-1", ".5"])
def test_what_a_spreadsheet_would_convert_is_marked_as_text(name):
    assert as_text(name) == f"'{name}"


def test_ordinary_names_are_left_alone_and_no_formula_follows_a_semicolon():
    names = ["ppo:1.5", "./run", "/runs/a", "Zoë", "mary"]
    assert [as_text(name) for name in names] == names
    assert as_text("a;=1+1") == "a;'=1+1"
