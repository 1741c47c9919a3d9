"""A decision in words, and words back into an action: for people at a terminal, and for language models."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from freaks_env.answers.marks import final_mark, named_by_mark
from freaks_env.answers.reading import Menu
from freaks_env.answers.words import spelling
from freaks_env.core.game import AnyGame
from freaks_env.core.state import PLAYING
from freaks_env.errors import IllegalActionError

__all__ = ["MAX_ANSWER_LENGTH", "is_definite", "list_choices", "narrow", "numbered", "parse_choice", "without_hints"]

MAX_ANSWER_LENGTH = 200_000
_LONGEST_UNMARKED = 1000
_NEAREST_SHOWN = 3


def list_choices(game: AnyGame, state: Any, action_mask: ArrayLike) -> dict[int, str]:
    """What each legal action would do in this position, in words for the player who must decide.

    Args:
        game: The loaded game.
        state: One position, such as `batch.states[row]`.
        action_mask: That game's mask.

    Returns:
        The words for each action, in rising order of action. No two are alike.
    """
    actions = np.flatnonzero(action_mask).tolist()
    if state.status != PLAYING:
        return dict.fromkeys(actions, "see the result")
    return {action: game.describe_action(state, action) for action in actions}


def numbered(choices: Mapping[int, str]) -> str:
    """The choices on a line each, counted from 1. These numbers, and not the actions, are what `parse_choice` reads."""
    return "\n".join(f"{number}. {words}" for number, words in enumerate(choices.values(), start=1))


def without_hints(game: AnyGame, text: str) -> str:
    """A position or choices in words, less the game's odds and look-ahead, such as "about 50% to win"."""
    return re.sub(game.hint_pattern, "", text)


def narrow(text: str, choices: Mapping[int, str]) -> list[int]:
    """The actions whose words include every word of `text`, in any order."""
    typed = set(spelling(text))
    return [action for action, words in choices.items() if typed and typed <= set(spelling(words))]


def is_definite(text: str, choices: Mapping[int, str]) -> bool:
    """Whether a reply that `parse_choice` refuses gave a plain answer all the same: one that is not on offer."""
    menu, text = Menu(choices), text[-MAX_ANSWER_LENGTH:]
    if mark := final_mark(text, menu):
        words = spelling(mark.answer[:_LONGEST_UNMARKED])
        return bool(words) and (words[0].isdecimal() or words[0] in menu.verbs) and not _could_name(words, menu)
    words = spelling(text[:_LONGEST_UNMARKED])
    return len(words) == 1 and words[0].isdecimal()


def _could_name(words: list[str], menu: Menu) -> bool:
    return any(words[0] == each.place or set(words) <= set(each.texts) for each in menu.choices.values())


def parse_choice(text: str, choices: Mapping[int, str]) -> int:
    """The action that an answer names. It never guesses, since a wrong move is far worse than a refusal.

    The answer may be a choice in full, its number in the `numbered` list, or enough of its words to tell it from the
    others. Any other word must be a harmless one, as in "I think I'll bid 600k". A reply that reasons must mark its
    final answer, and only that is read: after "Final answer:", in `\\boxed{}` or `<answer>` tags, as a JSON object's
    "answer", or after a closed `<think>`. Letter case and punctuation do not count, and a sum may be written `600k`,
    `$600,000` or `600000`.

    Args:
        text: The answer, of at most `MAX_ANSWER_LENGTH` characters.
        choices: As `list_choices` gives them.

    Raises:
        IllegalActionError: If the answer names no choice or several. The message lists the nearest.
    """
    if not isinstance(text, str) or len(text) > MAX_ANSWER_LENGTH:
        raise IllegalActionError(f"an answer is text of at most {MAX_ANSWER_LENGTH:,} characters; got {text!r:.60}")
    if not choices:
        raise IllegalActionError(f"{text!r:.60} came after the game ended: there is nothing to choose")
    if exact := [action for action, each in choices.items() if each == text.strip()]:
        return exact[0]
    menu = Menu(choices)
    if mark := final_mark(text, menu):
        found = named_by_mark(mark, menu)
    else:
        found = menu.named_by(text) if len(text) <= _LONGEST_UNMARKED else []
    if len(found) == 1:
        return found[0]
    answer = (mark.answer if mark and mark.answer else text)[:_LONGEST_UNMARKED]
    found, words = found or narrow(answer, choices), spelling(answer)[:50]
    problem = "could mean more than one choice" if len(found) > 1 else "names no clear choice"
    nearest = sorted(found or choices, key=lambda each: -SequenceMatcher(None, words, menu.choices[each].texts).ratio())
    listed = [f"{menu.choices[action].place} ({choices[action]})" for action in nearest[:_NEAREST_SHOWN]]
    raise IllegalActionError(f"{answer!r:.100} {problem}; the nearest of the {len(choices)} are {', '.join(listed)}")
