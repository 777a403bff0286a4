"""What the text of one cell means."""

import re
import unicodedata

#: Ways to write a missing feature, in lower case. In the target only an empty cell is missing.
MISSING = ("", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
#: What may surround a value. Fixed-width exports pad with NUL.
STRAY = " \t\r\n\u00a0\0"

_NUMBER = re.compile(r"[-+]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.I | re.A)


def clean(cell: str) -> str:
    """Without stray spaces, and with each accent in its usual, composed form."""
    return unicodedata.normalize("NFC", cell.strip(STRAY))


def folded(name: str) -> str:
    return clean(name).casefold()


def is_missing(cell: str) -> bool:
    return cell.strip(STRAY).lower() in MISSING


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return _NUMBER.fullmatch(cell.strip(STRAY)) is not None


def is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def to_number(cell: str) -> float:
    return float(cell.strip(STRAY).replace(",", "."))
