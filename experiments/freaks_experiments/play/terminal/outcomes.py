"""Asking a person what was rolled or drawn. Outcomes go by their words alone, so that 4 is only ever a 4."""

import re
import textwrap
from collections.abc import Callable, Mapping

from freaks_env.screens import faint
from freaks_experiments.play.live_game import LEFT_TO_THE_COMPUTER
from freaks_experiments.play.terminal.menu import read_answer
from freaks_experiments.play.terminal.output import show, terminal_width

DRAW_HELP = """\
  4         what the die or the card shows
  r t       the starts of its words, as for "the red top"; so too 4c, or d20
  Enter     lists what it may be
  *         leaves this draw to the computer
  undo      takes back what was last entered or chosen, and all that followed it
  /undo     a / marks a command, for when UNDO is a word that can be drawn
  chances, rules, view, log, quit   as at a decision"""

_MOST_LISTED = 80
_FILLERS = ("the", "of")


def ask_outcome(
    prompt: str, outcomes: Mapping[int, str], commands: Mapping[str, Callable[[], str]], is_for_computer: bool
) -> int:
    """The outcome that the person names, or `LEFT_TO_THE_COMPUTER`.

    Args:
        prompt: Stands before the answer.
        outcomes: The words of each.
        commands: Other answers, each with a function that gives the text to print.
        is_for_computer: Whether Enter alone leaves it to the computer, as suits an agent's secret.
    """
    by_words = {" ".join(words.casefold().split()): outcome for outcome, words in outcomes.items()}
    show(faint(textwrap.fill(_guide(list(outcomes.values()), is_for_computer), terminal_width())))
    while (answer := read_answer(prompt, by_words)) not in by_words:
        if answer == "*" or (is_for_computer and not answer):
            return LEFT_TO_THE_COMPUTER
        if command := commands.get(answer.removeprefix("/")):
            show(command())
            continue
        fitting = _fitting(answer, outcomes) if answer else list(outcomes)
        if answer and len(fitting) == 1:
            return fitting[0]
        listed = _listing([outcomes[each] for each in fitting])
        show(textwrap.fill(f"Which? {listed}" if fitting else "That is no outcome. Try help.", terminal_width()))
    return by_words[answer]


def _guide(outcomes: list[str], is_for_computer: bool) -> str:
    if is_for_computer:
        return "No player may see this. Enter leaves it to the computer, or an onlooker types it."
    listed = _listing(outcomes)
    if len(listed) > terminal_width():
        listed = f"Type the start of its words. Enter lists the {len(outcomes):,}"
    return f"{listed}; * lets the computer draw."


def _listing(outcomes: list[str]) -> str:
    more = len(outcomes) - _MOST_LISTED
    return ", ".join(outcomes[:_MOST_LISTED]) + f", and {more:,} more" * (more > 0)


def _fitting(answer: str, outcomes: Mapping[int, str]) -> list[int]:
    """Those that have just these words before any bracket; or else those with words that begin so, in this order."""
    typed = _words(answer)
    whole = [outcome for outcome, words in outcomes.items() if _words(words.partition(" (")[0]) == typed]
    return whole or [outcome for outcome, words in outcomes.items() if typed and _begin(typed, _words(words))]


def _begin(typed: list[str], words: list[str]) -> bool:
    rest = iter(words)
    return all(any(word == part if part[-1].isdigit() else word.startswith(part) for word in rest) for part in typed)


def _words(text: str) -> list[str]:
    words = re.findall(r"(?:^-)?\d+(?:\.\d+)?|[^\W\d_]+", text.casefold())
    return [word for word in words if word not in _FILLERS] or words
