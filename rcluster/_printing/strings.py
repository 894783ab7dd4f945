"""R's escaping, quoting and padding of text."""

import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(32), 127)} | {
    ord(character): "\\" + letter
    for character, letter in zip("\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True)
}


def encode(labels: Iterable[object], quote: bool = False) -> list[str]:
    """Turn labels of any type into the text that R shows for them."""
    return [_encode(label, quote) for label in labels]


def is_missing(label: object) -> bool:
    """Tell whether R would hold `label` as NA."""
    return label is None or label is pd.NA or label != label


def widest(texts: Sequence[str]) -> int:
    """Return the most terminal columns that any of `texts` takes."""
    return max(map(len if "".join(texts).isascii() else _display_width, texts), default=0)


def justified(texts: Sequence[str], width: int, right: bool) -> list[str]:
    """Pad each of `texts` with blanks to `width` columns."""
    pad = str.rjust if right else str.ljust
    if "".join(texts).isascii():
        return [pad(text, width) for text in texts]
    return [pad(text, width + len(text) - _display_width(text)) for text in texts]


def _display_width(text: str) -> int:
    return sum(map(_character_width, text))


def _encode(label: object, quote: bool) -> str:
    if type(label) is int and not quote:
        return str(label)
    if is_missing(label):
        return "NA" if quote else "<NA>"
    text = str(label).translate(_ESCAPES)
    return '"' + text.replace('"', '\\"') + '"' if quote else text


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
