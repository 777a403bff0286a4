"""What the text of one cell means."""

import re
import unicodedata

#: Ways to write a missing feature, in lower case. In the target only an empty cell is missing.
MISSING = ("", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
BOOLEANS = ("false", "true")
#: What may surround a value. Fixed-width exports pad with NUL.
STRAY = " \t\r\n\u00a0\0"
MINUS_SIGN = "\u2212"
#: A number with a mark between its thousands.
GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<group>[,. '\u2019\u00a0\u202f])\d{3}((?P=group)\d{3})*"
    r"((?!(?P=group))[.,]\d+)?",
    re.A,
)

_PLAIN = re.compile(r"[-+]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.I | re.A)
_NUMBER = re.compile("|".join([_PLAIN.pattern, GROUPED.pattern, *BOOLEANS]), _PLAIN.flags)


def clean(cell: str) -> str:
    """Without stray spaces, and with each accent in its usual, composed form."""
    return unicodedata.normalize("NFC", cell.strip(STRAY))


def folded(name: str) -> str:
    return clean(name).casefold()


def is_missing(cell: str) -> bool:
    return cell.strip(STRAY).lower() in MISSING


def is_boolean(cell: str) -> bool:
    return cell.strip(STRAY).lower() in BOOLEANS


def is_number(cell: str) -> bool:
    """In any notation that a feature may have."""
    return _NUMBER.fullmatch(bare(cell)) is not None


def is_plain_number(cell: str) -> bool:
    """With either decimal mark, and no other."""
    return _PLAIN.fullmatch(bare(cell)) is not None


def is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def to_number(cell: str) -> float:
    """Of a plain number."""
    return float(bare(cell).replace(",", "."))


def bare(cell: str) -> str:
    """A number without stray spaces, and with the keyboard's minus."""
    return cell.strip(STRAY).replace(MINUS_SIGN, "-")
