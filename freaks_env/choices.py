"""A decision in words, and words back into an action: for people at a terminal, and for language models."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from freaks_env.core.game import AnyGame
from freaks_env.core.state import PLAYING
from freaks_env.errors import IllegalActionError

__all__ = ["MAX_ANSWER_LENGTH", "list_choices", "narrow", "numbered", "parse_choice"]

MAX_ANSWER_LENGTH = 20_000
_NEAREST_SHOWN = 3

_MULTIPLES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6}
_TOKEN = re.compile(
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?P<decimals>\.\d{1,6})?"
    r"(?P<multiple>k|m| thousand| million)?(?![^\W_])"
    r"|(?P<word>[^\W_]+(?:'[^\W_]+)*)"
    r"|(?P<pause>[.,;:!?\n()–—]| - )"
)
_CONJUNCTIONS = {"because", "since", "so", "but", "as", "which"}
# Words that may stand round a shortened choice, as in "I think I'll bid 600k".
_FILLER = set(
    re.split(
        " ",
        "a action am an and answer best choice choose decide dollars final for go going here i id ill im is it let "
        "lets like me move my now ok okay option pick play please s select shall should sure take the then therefore "
        "think to want we will with would",
    )
)
_DOUBTS = {"not", "no", "never", "dont", "wont", "cant", "cannot", "shouldnt", "wouldnt", "avoid", "or", "nor"}
_DOUBTS |= {"instead", "than", "if", "unless"}
_BEFORE_A_NUMBER = {"option", "choice", "number", "answer"}


class _Word(NamedTuple):
    text: str
    clause: int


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


def narrow(text: str, choices: Mapping[int, str]) -> list[int]:
    """The actions whose words include every word of `text`, in any order."""
    typed = set(_spelling(text))
    return [action for action, words in choices.items() if typed and typed <= set(_spelling(words))]


def parse_choice(text: str, choices: Mapping[int, str]) -> int:
    """The action that an answer names.

    Letter case and punctuation do not count, and a sum may be written `600k`, `$600,000` or `600000`. The answer may
    be a choice in full, its number in the `numbered` list, or enough of its words to tell it from the others. Any of
    those may stand in a sentence or two, if nothing else there names or doubts a choice.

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
    words, spelt = _words(text), {action: _spelling(each) for action, each in choices.items()}
    whole = [word.text for word in words]
    found = [action for action, each in choices.items() if each == text.strip()]
    found = found or [action for action in spelt if spelt[action] == whole]
    mentions = [(action, False) for action in found] or list(_mentions(words, spelt))
    found = list(dict.fromkeys(action for action, _ in mentions))
    if len(found) == 1 and not any(is_doubted for _, is_doubted in mentions):
        return found[0]
    found = found or narrow(text, choices)
    problem = "could mean more than one choice" if len(found) > 1 else "names no clear choice"
    nearest = sorted(found or choices, key=lambda each: -SequenceMatcher(None, whole[:50], spelt[each]).ratio())
    listed = [f"{list(choices).index(action) + 1} ({choices[action]})" for action in nearest[:_NEAREST_SHOWN]]
    raise IllegalActionError(f"{text!r:.100} {problem}; the nearest of the {len(choices)} are {', '.join(listed)}")


def _words(text: str) -> list[_Word]:
    words, clause = [], 0
    for token in _TOKEN.finditer(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")):
        clause += bool(token["pause"]) or token["word"] in _CONJUNCTIONS
        if token["word"]:
            words.append(_Word(token["word"].replace("'", ""), clause))
        elif token["digits"]:
            number = Decimal(token["digits"].replace(",", "") + (token["decimals"] or ""))
            number *= _MULTIPLES.get((token["multiple"] or "").strip(), 1)
            is_whole = number == int(number) and (token["multiple"] or len(token["decimals"] or "") <= len(".00"))
            words.append(_Word(str(int(number)) if is_whole else token[0], clause))  # 600.000 is thousands to some
    return words


def _spelling(text: str) -> list[str]:
    return [word.text for word in _words(text)]


def _mentions(words: list[_Word], spelt: Mapping[int, list[str]]) -> Iterator[tuple[int, bool]]:
    """Each choice that the words name, and whether its clause casts doubt on it."""
    spans = _whole_choices(words, spelt)
    quoted = {at for _, start, end in spans for at in range(start, end)}
    clauses: dict[int, list[str]] = {}
    for at, word in enumerate(words):
        clauses.setdefault(word.clause, []).extend([] if at in quoted else [word.text])
    for action, start, end in spans:
        around = {each for at in range(start, end) for each in clauses[words[at].clause]}
        yield action, not around.isdisjoint(_DOUBTS)
    with_quotes = {words[at].clause for at in quoted}
    for clause, own in clauses.items():
        for action in _named_in_short(own, spelt, by_number_alone=clause in with_quotes):
            yield action, not _DOUBTS.isdisjoint(set(own) - set(spelt[action]))


def _whole_choices(words: list[_Word], spelt: Mapping[int, list[str]]) -> list[tuple[int, int, int]]:
    """Each choice that is quoted in full, and where, unless that is within a longer one."""
    texts, spans, reach = [word.text for word in words], [], (0, 0)
    starting: dict[str, list[int]] = {}
    for action in sorted(filter(spelt.get, spelt), key=lambda each: -len(spelt[each])):
        starting.setdefault(spelt[action][0], []).append(action)
    for start, first in enumerate(texts):
        for action in starting.get(first, ()):
            end = start + len(spelt[action])
            if texts[start:end] == spelt[action] and (end > reach[1] or (start, end) == reach):
                runs_on = end < len(words) and words[end].clause == words[end - 1].clause
                if not (runs_on and texts[end - 1] in ("a", "i")):  # "I guess a vowel" guesses no A
                    spans.append((action, start, end))
                    reach = (start, end)
    return spans


def _named_in_short(clause: list[str], spelt: Mapping[int, list[str]], by_number_alone: bool) -> list[int]:
    """The choices that one clause names by their numbers in the list, or by words that no other choice has."""
    by_number = {str(number): action for number, action in enumerate(spelt, start=1)}
    meant = [word for word in clause if word not in _FILLER]
    marked = [word for before, word in pairwise(clause) if before in _BEFORE_A_NUMBER]
    fitting = [action for action, words in spelt.items() if meant and set(meant) <= set(words)]
    if len(meant) == 1 and meant[0] in by_number:
        # Where the choices themselves say "move", "move 3" is no number from the list.
        verbs = {words[0] for words in spelt.values() if words}.intersection(clause) - {meant[0]}
        if meant[0] in marked or not verbs:
            return [by_number[meant[0]]]
    if numbers := [by_number[word] for word in marked if word in by_number]:
        return numbers
    if len(clause) == 1:  # a letter to guess may be filler too
        fitting = [
            action for action, words in spelt.items() if clause[0] in words and (meant or words[-1] == clause[0])
        ]
    return fitting if len(fitting) == 1 and not by_number_alone else []
