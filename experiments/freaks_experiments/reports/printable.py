"""Users' text, made safe to print and to store."""


def printable(text: str) -> str:
    r"""The text on one line, with control characters and lone surrogates spelt out, as `\x1b` is."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
