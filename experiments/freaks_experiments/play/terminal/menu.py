"""Asking a person to pick one of a list, which may be long."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from freaks_env import IllegalActionError
from freaks_env.choices import narrow, parse_choice

_ROWS_A_PAGE = 16
_FEWEST_ROWS_TO_SPLIT = 8
_LEAVING = ("quit", "exit", "save")


class Left(Exception):
    """The person has left the game."""


def read_answer(prompt: str) -> str:
    """A typed line in lower case. Raises `Left` at the end of the input, or at a word for leaving."""
    try:
        answer = input(prompt)
    except EOFError:
        print()
        raise Left from None
    except UnicodeDecodeError:
        answer = "\N{REPLACEMENT CHARACTER}"
    answer = " ".join(answer.casefold().split())
    if answer in _LEAVING:
        raise Left
    return answer


class Menu:
    """A numbered list to pick from. It understands what `parse_action` does, but a few words only narrow the list.

    Args:
        choices: The words of each choice. They keep their numbers when the list is narrowed.
        commands: Other answers, each with a function that gives the text to print.
    """

    def __init__(self, choices: Sequence[str], commands: Mapping[str, Callable[[], str]]) -> None:
        self._choices, self._commands = dict(enumerate(choices)), commands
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
            print(self._commands[answer]())
            self._listed, self._to_come = [], []
            print("(Enter lists your choices.)")
            return None
        if not answer:
            return self._take_enter()
        with suppress(ValueError):
            if 1 <= (number := int(answer.rstrip(".)"))) <= len(self._choices):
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
        entries = [f"{index + 1:>3}  {self._choices[index]}" for index in self._to_come]
        width = max(map(len, entries)) + 2
        columns = max(1, min(shutil.get_terminal_size().columns // width, -(-len(entries) // _FEWEST_ROWS_TO_SPLIT)))
        page, self._to_come = entries[: columns * _ROWS_A_PAGE], self._to_come[columns * _ROWS_A_PAGE :]
        rows = -(-len(page) // columns)
        for row in range(rows):
            print("".join(entry.ljust(width) for entry in page[row::rows]).rstrip())
        if self._to_come:
            print(f"({len(self._to_come)} more: Enter shows them, and words narrow the list.)")
