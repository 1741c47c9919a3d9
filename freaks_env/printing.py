"""Text for an output that is not Unicode, such as a redirect on Windows."""

import codecs
import sys
import unicodedata

STAND_INS = "freaks-stand-ins"
"""An `errors` value for `str.encode` and text streams. It writes plain characters for those that cannot be encoded."""

_PLAIN = {
    **dict(zip("↑↗→↘↓↙←↖", ("N ", "NE ", "E ", "SE ", "S ", "SW ", "W ", "NW "), strict=True)),
    **dict(zip("–—−×µ·•‘’“”", "---xu.*''\"\"", strict=True)),  # noqa: RUF001
}


def _stand_in(letter: str) -> str:
    unaccented = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _PLAIN.get(letter) or unaccented or ascii(letter)[1:-1]


def _stand_in_for_each(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_stand_in, error.object[error.start : error.end])), error.end


codecs.register_error(STAND_INS, _stand_in_for_each)


def fit_to_stdout(text: str) -> str:
    """The text as `print` can write it. Where standard output is UTF-8, that is the text itself."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, STAND_INS).decode(encoding)
