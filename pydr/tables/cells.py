"""What the text of one cell means."""

import re
import unicodedata
from decimal import Decimal

#: Ways to write a missing value, in lower case: those of programs, then spreadsheets' errors.
MISSING = frozenset(
    ["", "?", "na", "n/a", "<na>", "nan", "-nan", "nat", "null", "none", "\\n"]
    + [f"#{error}" for error in ("n/a", "name?", "getting_data")]
    + [f"#{error}!" for error in ("div/0", "value", "ref", "num", "null", "spill", "calc")]
)
BOOLEANS = {"false": False, "true": True}
#: What may surround a value. Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
STRAY = " \t\r\n\u00a0\0\x1a"
#: A number with a mark between its thousands.
GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<group>[,. '\u2019\u00a0\u202f])\d{3}((?P=group)\d{3})*"
    r"((?!(?P=group))[.,]\d+)?",
    re.A,
)

_PLAIN = re.compile(r"[-+]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.I | re.A)
_NUMBER = re.compile("|".join([_PLAIN.pattern, GROUPED.pattern, *BOOLEANS]), _PLAIN.flags)
# A leading zero marks a code, such as 007.
_QUANTITY = re.compile(r"[-+]?((0|[1-9]\d{0,30})(\.\d+)?|\.\d+)(e[-+]?\d\d?)?", _PLAIN.flags)


def clean(cell: str) -> str:
    """Without stray spaces, and with each accent in its usual, composed form."""
    return unicodedata.normalize("NFC", cell.strip(STRAY))


def folded(name: str) -> str:
    """What two spellings of a column's name share. A header may be written as a comment."""
    return clean(clean(name).removeprefix("#")).casefold()


def bare(cell: str) -> str:
    """A number without stray spaces, and with the keyboard's minus."""
    return cell.strip(STRAY).replace("\u2212", "-")


def is_missing(cell: str) -> bool:
    return cell.strip(STRAY).lower() in MISSING


def is_number(cell: str) -> bool:
    """In any notation that a feature may have."""
    return _NUMBER.fullmatch(bare(cell)) is not None


def is_plain_number(cell: str) -> bool:
    """With either decimal mark, and no other."""
    return _PLAIN.fullmatch(bare(cell)) is not None


def to_number(cell: str) -> float:
    """Of a plain number."""
    return float(bare(cell).replace(",", "."))


def identity(cell: str, decimal: str | None = ".") -> str:
    """The one spelling of a value that each format writes in its own way.

    >>> [identity(cell) for cell in ("1.00e+00", "TRUE", "0.50", "007")]
    ['1', 'True', '0.5', '007']
    """
    text = bare(cell).lower()
    if text in BOOLEANS:
        return str(BOOLEANS[text])
    if decimal == ",":
        text = text.replace(",", ".") if "," in text or not GROUPED.fullmatch(text) else ""
    if not _QUANTITY.fullmatch(text):
        return clean(cell)
    number = Decimal(text)
    return str(int(number)) if number == int(number) else repr(float(number))
