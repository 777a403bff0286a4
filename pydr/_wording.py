"""Counts and users' own text, as messages and reports show them."""

from collections.abc import Sequence

LISTED = 10


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "class")
    ('1 row', '1,200 classes')
    """
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def printable(text: str) -> str:
    """With control characters spelled out, so that a label cannot drive the terminal."""
    return "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)


def shortened(name: str, length: int) -> str:
    """
    >>> shortened("nonflavanoid phenols", 12)
    'nonflavan...'
    """
    name = printable(name)
    return name if len(name) <= length else name[: length - 3] + "..."


def listing(names: Sequence[str], most: int = LISTED) -> str:
    """The first few names, quoted so that odd characters show."""
    shown = ", ".join(repr(name[:80]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
