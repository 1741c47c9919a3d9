"""The final answer that a reply marks, as language models do."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from freaks_env.answers.reading import Menu
from freaks_env.answers.words import spelling, vocabulary

_THOUGHT = re.compile(r"<(?P<closes>/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_NAMES = r"(?:answer|choice|decision|move|action|option|selection|pick)"
_LABEL = re.compile(
    rf"(?<![^\W_])(?:(?:final|my|chosen|selected)[ _]{_NAMES}|answer|choice|decision|final)[*_ ]{{0,6}}"
    r"(?:(?:is|would be|will be)\b[*_ ]{0,6}:?|[:=：→–—-]|(?=\n))",  # noqa: RUF001
    re.IGNORECASE,
)
_ENCLOSED = re.compile(
    r"\\(?:boxed|fbox) ?\{(?P<boxed>(?:[^{}]|\{(?:[^{}]|\{,\}){0,200}\}){0,400})\}"
    rf"|<(?P<tag>(?:final[ _]?)?{_NAMES})>(?P<tagged>[^<]{{0,400}})</(?P=tag)>",
    re.IGNORECASE,
)
_KEY = re.compile(
    r"(?:final|chosen|selected|best|my)?[ _]?"
    rf"(?:{_NAMES}|response|result|target|word|letter|square|figure|card|amount|)"
    r"[ _]?(?:number|index|id|text|label|name)?"
)
_MOST_OBJECTS = 100
_LONGEST_ORDER = 6  # words; a longer clause that begins with a choice's verb only talks about it
_LONGEST_ANSWER = 400
_CLAUSE_END = re.compile(
    r"[.!;:,](?![^\s*_`\"])|[\n(\[–—]| - "
    r"|(?<=\d) (?=(?:to|for) )| (?=(?:because|since|as|which|so|and|rather|instead) )"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_CONTRAST = re.compile(r"\W*(?:not|rather than|instead of) ", re.IGNORECASE)
# These leave a marked answer in doubt: in the sentence that leads to it, anywhere after it, or directly after it.
_SUPPOSING = vocabulary(
    "~~ if not never unless example format template say says said would was were might could maybe their they "
    "opponent opponent's wrong tempting"
)
_RETRACTING = vocabulary(
    "~~ wait actually scratch correction sorry oops kidding mistake wrong ignore reconsider changed change switch "
    "hmm unless nope meant however thought edit update reflection rethink revise"
)
_HEDGING = vocabulary("or but if maybe not instead otherwise, no")


class Mark(NamedTuple):
    """A marked answer, with the text on either side of it."""

    before: str
    answer: str
    after: str


def final_mark(reply: str, menu: Menu) -> Mark | None:
    """The last answer that the reply marks, or None if it marks none. A reply cut off in thought marks nothing."""
    thoughts = list(_THOUGHT.finditer(reply))
    if thoughts and not thoughts[-1]["closes"]:
        return Mark(reply, "", "")
    text = reply[thoughts[-1].end() :] if thoughts else reply
    marks = [*_enclosed_marks(text), *_json_marks(text, menu)]
    last = max(marks, key=lambda mark: -len(mark.after), default=None)
    labels = list(_LABEL.finditer(text, len(text) - len(last.after) if last else 0))
    if labels:
        return _first_line(text[: labels[-1].start()], text[labels[-1].end() :])
    return last or (_first_line("", text) if thoughts else None)


def _first_line(before: str, text: str) -> Mark:
    line, end, after = re.sub(r"^(?:[\s*_:>$]|```[a-z]*\n|\\\[)*", "", text).partition("\n")
    return Mark(before, line, end + after)


def _enclosed_marks(text: str) -> Iterator[Mark]:
    for found in _ENCLOSED.finditer(text):
        yield Mark(text[: found.start()], found["boxed"] or found["tagged"] or "", text[found.end() :])


def _json_marks(text: str, menu: Menu) -> Iterator[Mark]:
    end = 0
    for start in [found.start() for found in re.finditer(r'\{\s*"', text)][-_MOST_OBJECTS:]:
        if start >= end:
            with suppress(ValueError, RecursionError):
                data, end = json.JSONDecoder().raw_decode(text, start)
                yield Mark(text[:start], _answer_in(data, menu), text[end:])


def _answer_in(data: Any, menu: Menu) -> str:
    """All the fields that give the answer, which must then agree. A "final" one overrules the others."""
    if not isinstance(data, dict):
        return str(data)
    fields = {key.lower(): _answer_in(value, menu) for key, value in data.items() if _KEY.fullmatch(key.lower())}
    answers = [value for key, value in fields.items() if key.startswith("final")] or [*fields.values()]
    for key, value in data.items():  # as in {"bid": "600k"} or {"attack": false}
        if key.lower() not in fields and vocabulary(key) <= menu.words:
            answers.append(key if value is True else f"do not {key}" if value is False else f"{key} {value}")
    return "; ".join(sorted(answers, key=lambda each: not each.isdecimal()))


def named_by_mark(mark: Mark, menu: Menu) -> list[int]:
    """The actions that a marked answer may name. A reason may follow it, so long as that takes nothing back."""
    answer = mark.answer[:_LONGEST_ANSWER]
    for end in (len(answer), *reversed([found.start() for found in _CLAUSE_END.finditer(answer)])):
        named, after = menu.named_by(answer[:end]), mark.answer[end:] + mark.after
        if len(named) == 1:
            return named if _leads_to(mark.before, named[0], menu) and not _takes_back(after, named[0], menu) else []
        if named:
            return named
    return []


def _leads_to(text: str, action: int, menu: Menu) -> bool:
    """Whether the mark's own clause only presents it, and nothing else on its line marks another answer."""
    line = text[-_LONGEST_ANSWER:].rpartition("\n")[2]
    sentence = _SENTENCE_END.split(line)[-1]
    clause = [each for each in _CLAUSE_END.split(sentence) if spelling(each)][-1:]
    is_set_apart = sentence.rstrip("*_ ").endswith(",")
    if _SUPPOSING & vocabulary(sentence) or not (is_set_apart or menu.allows("".join(clause), action)):
        return False
    rivals = [] if _RETRACTING & vocabulary(line) else [menu.named_by(each.answer) for each in _enclosed_marks(line)]
    return all(named in ([], [action]) for named in rivals)


def _is_an_afterthought(text: str) -> bool:
    """As in "If that fails, ...", in a new sentence."""
    return bool(re.match(r"[*_$\s]*[.\n][*_$\s]*If ", text))


def _takes_back(text: str, action: int, menu: Menu) -> bool:
    if len(text) > 10 * _LONGEST_ANSWER or "?" in text.partition("\n")[0] or _RETRACTING & vocabulary(text):
        return True
    if not menu.allows(_CLAUSE_END.split(text)[0], action):
        return True
    clauses = [(clause, words) for clause in _CLAUSE_END.split(text) if (words := spelling(clause))]
    for at, (clause, words) in enumerate(clauses):
        if (contrast := _CONTRAST.match(clause)) and (rejected := menu.named_by(clause[contrast.end() :])):
            is_against = rejected == [action]
        else:
            named = menu.named_by(clause)
            is_against = action not in named and bool(
                named or (words[0] in menu.verbs and len(words) <= _LONGEST_ORDER)
            )
            is_against |= at == 0 and words[0] in _HEDGING and not named and not _is_an_afterthought(text)
        if is_against:
            return True
    return False
