"""R's escaping, quoting and padding of text."""

import unicodedata
from collections.abc import Iterable

import pandas as pd

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(32), 127)} | {
    ord(character): "\\" + letter
    for character, letter in zip("\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True)
}


def encode(labels: Iterable[object], quote: bool = False) -> list[str]:
    """Turn labels of any type into the text that R shows for them."""
    return [_encode(label, quote) for label in labels]


def display_width(text: str) -> int:
    """Count the terminal columns that `text` takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def widest(texts: Iterable[str]) -> int:
    """Return the greatest display width."""
    return max(map(display_width, texts), default=0)


def justify(text: str, width: int, right: bool) -> str:
    """Pad `text` with blanks to `width` columns."""
    blanks = " " * (width - display_width(text))
    return blanks + text if right else text + blanks


def _encode(label: object, quote: bool) -> str:
    if label is None or label is pd.NA or label != label:
        return "NA" if quote else "<NA>"
    text = str(label).translate(_ESCAPES)
    return '"' + text.replace('"', '\\"') + '"' if quote else text


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
