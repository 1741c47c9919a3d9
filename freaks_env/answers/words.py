"""Text as a list of words, in which spellings that mean the same are alike."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

_MULTIPLES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6}
_TOKEN = re.compile(
    r"(?<![^\W_])(?P<digits>(?:(?<!\S)-)?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15}))(?P<decimals>\.\d{1,6})?"
    r"(?P<multiple>k|m| thousand| million)?(?![^\W_])"
    r"|(?P<word>[^\W_]+(?:'[^\W_]+)*)"
    r"|(?P<sign>~~|!=|[?#]|[<>](?= ?\d)|(?<!\S)\.(?=\d))"
    r"|(?P<pause>[.,;:!\n()\[\]–—]| - )"
    r"|[^\x00-\x7f]"
)
_RESPELT = (
    (re.compile(r"\bwon't\b"), "will not"),
    (re.compile(r"\b(?:don'?t\b|no(?= [^\W_]))"), "do not"),
    (re.compile(r"\\(?:text|math)\w*|\\[,;! ]"), " "),  # LaTeX
    (re.compile(r"\{,\}|(?<=\d) (?=(?:\d{3} )?000\b)"), ","),
    (re.compile(r"\b(?:go|going) (?:with|for)\b|\b(?:my|best|final) (?:move|pick)\b"), "choose"),
    (re.compile(r"\b(?:take|pick|play|make) (?=option|choice|#)"), ""),
    (re.compile(r"\b(?:i|a)(?= +[^\W_])"), ""),  # the pronoun and the article, which are no letters to guess
)
_DECORATIONS = set("“”‘«»•→⇒✅✔✓👍👉🎯🎲\ufe0f\u20e3")  # noqa: RUF001 (any other sign may be a cross or a wink)


class Word(NamedTuple):
    """A word in lower case, a number in plain digits, or a sign that may change the meaning, such as `?`.

    Attributes:
        text: Its spelling.
        before: The word directly before it, or "" after punctuation.
    """

    text: str
    before: str

    @property
    def is_number(self) -> bool:
        """Whether it is written in digits alone."""
        return self.text.replace(".", "").isdecimal()


def words_of(text: str) -> list[Word]:
    """The words of a text, without its punctuation, letter case and Markdown."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    for pattern, plain in _RESPELT:
        text = pattern.sub(plain, text)
    words, before = [], ""
    for token in _TOKEN.finditer(text):
        if token["pause"]:
            before = ""
        elif token[0] not in _DECORATIONS:
            words.append(Word(_number(token) if token["digits"] else _stem(token[0]), before))
            before = words[-1].text
    return words


def spelling(text: str) -> list[str]:
    """Just the words' texts."""
    return [word.text for word in words_of(text)]


def vocabulary(text: str) -> frozenset[str]:
    """The set of a text's words."""
    return frozenset(spelling(text))


def _stem(word: str) -> str:
    """ "Scare" and "scaring" are one word."""
    return re.sub(r"(?<=...)(?:ing|e)$", "", word.replace("'", ""))


def _number(token: re.Match[str]) -> str:
    number = Decimal(token["digits"].replace(",", "") + (token["decimals"] or ""))
    number *= _MULTIPLES.get((token["multiple"] or "").strip(), 1)
    is_whole = number == int(number) and (token["multiple"] or len(token["decimals"] or "") <= len(".00"))
    return str(int(number)) if is_whole else token[0]  # 600.000 is thousands to some
