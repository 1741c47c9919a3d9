"""A game's sentences, reworded for the person who reads them."""

import re
from collections.abc import Sequence
from functools import lru_cache

_PLAYER = re.compile(r"\bplayer_(\d+)\b")
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
# Only known verbs are changed after "and" or a comma, where a plural noun could stand as well.
_LATER_VERB = re.compile(
    r"(?<=, )(?:{0})\b|(?<= and )(?:{0})\b".format(
        "is|has|discards|draws|gets|gives|hits|lands|loses|misses|moves|pays|returns|rolls|scores|starts|takes|wins"
    )
)


class Wording:
    """Calls one seat "you", and the others by name. Games write of `player_0`, and never need to know who reads.

    >>> Wording(viewer=0)("player_0 rolls 3, and pays player_1.")
    'You roll 3, and pay Player 1.'

    Args:
        viewer: The reader's seat, or None for a spectator.
        names: What to call each seat. By default, "Player 0" and up.
        says_you: If false, the reader too is called by name, as suits people who share a screen.

    Attributes:
        viewer: The reader's seat, or None.
    """

    def __init__(self, viewer: int | None = None, names: Sequence[str] | None = None, *, says_you: bool = True) -> None:
        self.viewer = viewer
        self._you, self._names = viewer if says_you else None, tuple(names or ())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wording) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return self.viewer or 0

    def name(self, seat: int) -> str:
        """What the reader calls a seat, as a heading."""
        return "You" if seat == self._you else self._names[seat] if seat < len(self._names) else f"Player {seat}"

    def numbered(self, seat: int) -> str:
        """As `name`, but the reader's own has its seat too, for a board whose tokens are numbers."""
        return self.name(seat) + f" ({seat})" * (seat == self._you)

    def __call__(self, text: str) -> str:
        """The text with its players renamed, and its verbs made to agree."""
        if "player_" not in text:
            return text
        if self._you is not None and f"player_{self._you}" in text:
            text = _in_second_person(text, rf"\bplayer_{self._you}\b")
        return _PLAYER.sub(lambda found: self.name(int(found[1])), text)


@lru_cache(4096)  # most sentences come again at the next move
def _in_second_person(text: str, reader: str) -> str:
    text = re.sub(rf"^(Turn \d+): {reader} to ", r"\1, your move: ", text)
    if "?" in text:
        text = re.sub(rf"\b([Dd]o)es(?= {reader}(?!'s)[^.]*\?)", r"\1", text)
        text = re.sub(rf"\bis(?= {reader}(?!'s)[^.]*\?)", "are", text)
    if " of player_" in text:  # the search is slow
        text = re.sub(rf"\b(?:the (\w+)|(\w+ \d+)) of {reader}", r"your \1\2", text)
    text = re.sub(rf"(?m)((?:^ *|[.:;!?] ){reader} (?:[a-z]+ly )?)([a-z]+)(.*?(?=[:;]|\. |$))", _agreeing, text)
    text = re.sub(rf"(?m)(^ *|[.!?] ){reader}('s)?", lambda found: found[1] + ("Your" if found[2] else "You"), text)
    return re.sub(rf"{reader}('s)?", lambda found: "your" if found[1] else "you", text)


def _agreeing(clause: re.Match[str]) -> str:
    subject, verb, rest = clause.groups()
    return subject + _after_you(verb) + _LATER_VERB.sub(lambda later: _after_you(later[0]), rest)


def _after_you(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    if verb.endswith("ies") and len(verb) > len("ties"):
        return verb.removesuffix("ies") + "y"
    return verb.removesuffix("es" if verb.endswith(("sses", "shes", "ches", "xes")) else "s")
