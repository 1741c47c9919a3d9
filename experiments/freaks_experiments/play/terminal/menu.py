"""Asking a person to pick one of a list, which may be long."""

import re
import textwrap
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

from freaks_env import IllegalActionError
from freaks_env.choices import narrow, parse_choice
from freaks_env.screens import faint
from freaks_experiments.play.terminal.output import show, terminal_width

_ROWS_A_PAGE = 16
_FEWEST_ROWS_TO_SPLIT = 4
_INDENT = " " * 5
_LEAVING = ("quit", "exit", "save")


class Left(Exception):
    """The person has left the game."""


def read_answer(prompt: str, meant: Container[str] = ()) -> str:
    """A typed line in lower case. Raises `Left` at the end of the input, or at a word for leaving, unless `meant`."""
    try:
        answer = input(prompt)
    except EOFError:
        print()
        raise Left from None
    except UnicodeDecodeError:
        answer = "\N{REPLACEMENT CHARACTER}"
    answer = " ".join(answer.casefold().split())
    if answer.removeprefix("/") in _LEAVING and answer not in meant:
        raise Left
    return answer


class Menu:
    """A numbered list to pick from. It understands what `parse_action` does, but a few words only narrow the list.

    Args:
        choices: The words of each choice. They keep their numbers when the list is narrowed.
        commands: Other answers, each with a function that gives the text to print.
        previews: What each choice would do. They are listed if there is room, and "?3" asks for one.
        rows: The most lines that the list may take.
    """

    def __init__(
        self,
        choices: Sequence[str],
        commands: Mapping[str, Callable[[], str]],
        previews: Sequence[str] = (),
        rows: int = _ROWS_A_PAGE,
    ) -> None:
        self._choices, self._commands, self._rows = dict(enumerate(choices)), commands, rows
        self._previews = dict(enumerate(previews))
        self._listed: list[int] = []
        self._to_come: list[int] = []  # those listed that are on later pages

    def ask(self, prompt: str) -> int:
        """The index of the choice. A command's text is printed, and the question asked again."""
        self._list(range(len(self._choices)))
        while (index := self._take(read_answer(prompt))) is None:
            pass
        return index

    def _take(self, answer: str) -> int | None:
        if answer in self._commands:
            show(self._commands[answer]())
            self._listed, self._to_come = [], []
            print("(Enter lists your choices.)")
            return None
        if not answer:
            return self._take_enter()
        with suppress(ValueError):
            if 1 <= (number := int(answer.strip("?").rstrip(".)"))) <= len(self._choices):
                if "?" in answer:
                    self._list([number - 1])
                    return None
                return number - 1
        return self._take_words(answer)

    def _take_enter(self) -> int | None:
        if self._to_come:
            self._show_page()
        elif len(self._listed) == 1:
            return self._listed[0]
        else:
            self._list(range(len(self._choices)))
        return None

    def _take_words(self, answer: str) -> int | None:
        fitting = narrow(answer, self._choices)
        with suppress(IllegalActionError):
            index = parse_choice(answer, self._choices)
            is_whole = narrow(self._choices[index], {index: answer})
            is_a_sentence = not fitting and any(map(str.isalpha, answer))
            if is_whole or is_a_sentence:
                return index
        if fitting:
            self._list(fitting)
        elif answer == "q":  # only now, because it may be a letter to guess
            raise Left
        else:
            self._listed, self._to_come = [], []
            print(f"That is no choice. Type a number from 1 to {len(self._choices)}, words from a choice, or help.")
        return None

    def _list(self, indices: Sequence[int]) -> None:
        self._listed, self._to_come = list(indices), list(indices)
        self._show_page()
        if len(indices) == 1:
            print("(Enter plays it.)")

    def _show_page(self) -> None:
        """Shows the fullest form of the list that fits: with previews, in columns, or cut down and in pages."""
        indices, self._to_come = self._to_come, []
        words = {index: self._choices[index] for index in self._listed}
        explained = [line for index in indices for line in self._explained(index)]
        if len(explained) <= self._rows or len(indices) == 1:
            show("\n".join(explained))
            return
        start = ""
        is_too_wide = len(_INDENT) + max(map(len, words.values())) > terminal_width()
        if is_too_wide or len(words) > self._rows * _columns_for(words):
            start, words = _abridged(words)
        columns = _columns_for(words)
        is_whole = not start and len(indices) <= self._rows * columns
        shown = len(indices) if is_whole else (self._rows - 1) * columns
        self._to_come = indices[shown:]
        show("\n".join(_in_columns({index: words[index] for index in indices[:shown]}, columns)))
        if self._to_come:
            print(f"({start}{len(self._to_come)} more: Enter shows them, and words narrow the list.)")
        elif start:
            show(faint(f"({start}?{indices[0] + 1} shows a choice in full.)"))

    def _explained(self, index: int) -> list[str]:
        width, preview = terminal_width(), self._previews.get(index, "")
        lines = textwrap.wrap(_entry(index, self._choices[index]), width, subsequent_indent=_INDENT)
        if preview and len(f"{lines[-1]}  {preview}") <= width:
            return [*lines[:-1], f"{lines[-1]}  {faint(preview)}"]
        return lines + [_INDENT + faint(line) for line in textwrap.wrap(preview, width - len(_INDENT))]


def _entry(index: int, words: str) -> str:
    return f"{index + 1:>3}  {words}"


def _columns_for(words: Mapping[int, str]) -> int:
    width = len(_INDENT) + max(map(len, words.values())) + 1
    return max(1, min((terminal_width() + 1) // width, -(-len(words) // _FEWEST_ROWS_TO_SPLIT)))


def _in_columns(words: Mapping[int, str], columns: int) -> list[str]:
    entries = [_entry(index, each) for index, each in words.items()]
    width, rows = max(map(len, entries)) + 1, -(-len(entries) // columns)
    return ["".join(entry.ljust(width) for entry in entries[row::rows]).rstrip() for row in range(rows)]


def _abridged(words: Mapping[int, str]) -> tuple[str, dict[int, str]]:
    """A note of the words that all begin with, and the choices without those or a closing remark in brackets."""
    brief = {index: re.sub(r" \([^()]*\)$", "", each) for index, each in words.items()}
    if len(set(brief.values())) < len(brief):
        brief = dict(words)
    places = zip(*(each.split()[:-1] for each in brief.values()), strict=False)
    start = "".join(f"{place[0]} " for place in takewhile(lambda place: len(set(place)) == 1, places))
    note = f'Each begins "{start.strip()}". ' if start else ""
    return note, {index: each.removeprefix(start) for index, each in brief.items()}
