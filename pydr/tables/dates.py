"""Dates and times as seconds since 1970. One without a time zone counts as UTC."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr.tables.arrow import distinct, from_numbers, mapped, to_numbers, to_texts
from pydr.tables.cells import STRAY, is_missing
from pydr.tables.errors import CellFault

ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
_TIME = re.compile(
    r"(?P<h>\d\d?):(?P<m>[0-5]\d)(:(?P<s>[0-5]\d|60)([.,](?P<fraction>\d+))?)?"
    r"\s?((?P<half>[ap])\.?m\.?)? ?(Z|UTC|GMT)?((?P<sign>[-+])(?P<zh>\d\d)(:?(?P<zm>\d\d))?)?",
    re.I,
)
_BEFORE_TIME = re.compile(r"(?<=\d)t$|,? +$")
_NUMERIC_DAY = re.compile(r"(\d{4}|\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d?)\.?", re.A)
_FILLERS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(st|nd|rd|th)\b( of)?")
_NAMED_DAYS = [
    re.compile(form.replace(" ", "[-/., ]*"), re.A)
    for form in (
        r"(?P<y>\d{4}) (?P<m>[a-z]+) (?P<d>\d\d?)",
        r"(?P<d>\d\d?)? (?P<m>[a-z]+) (?P<y>\d{4})",
        r"(?P<d>\d\d?) (?P<m>[a-z]+) (?P<y>\d\d)",
        r"(?P<m>[a-z]+) (?P<d>\d\d?)\b (?P<y>\d{4}|\d\d)",
        r"(?P<y>(19|20)\d\d)-(?P<m>\d\d)(?P<d>)",
    )
]
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_LONGEST_DATE = 80


def is_date(cell: str) -> bool:
    if len(cell) > _LONGEST_DATE:
        return False
    text = cell.strip(STRAY)
    time = _TIME.search(text)
    return bool(text and _readings(text[: time.start()] if time else text))


class DateColumn:
    """Reads in the given `order`, or else in the one that the cells show.

    `whole_column` gives all cells again, for when those so far leave the order in doubt. If all of
    them do, the `earlier` order holds, which is that of the data that a model learnt from.
    """

    def __init__(
        self,
        order: str | None,
        earlier: str | None,
        whole_column: Callable[[], Iterable[pa.Array]],
    ):
        self._orders = {order} if order else set(ORDERS)
        self._earlier, self._whole_column = earlier, whole_column

    @property
    def order(self) -> str | None:
        """None until it is settled."""
        return next(iter(self._orders)) if len(self._orders) == 1 else None

    def read(self, column: pa.Array) -> NDArray[Any]:
        if pa.types.is_date(column.type):
            column = column.cast(pa.timestamp("ms"))
        if pa.types.is_timestamp(column.type):
            return _seconds(column)
        texts = to_texts(column)
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                texts[:8].cast(pa.timestamp("us", zone))  # A cast is slow to fail on every cell.
                return _seconds(texts.cast(pa.timestamp("us", zone)))
        day, time = _cut_before_time(texts)
        days, codes = distinct(day)
        self._narrow(days)
        for cells in self._whole_column() if self._doubtful(days) else ():
            self._narrow(distinct(_cut_before_time(to_texts(cells))[0])[0])
            if not self._doubtful(days):
                break
        if self._earlier in self._orders and self._doubtful(days):
            self._orders = {self._earlier}
        if doubtful := self._doubtful(days):
            index = int(np.argmax(codes == days.index(doubtful)))
            problem = "has its day and month in an order that no cell of the column settles."
            raise CellFault(index, problem, "date_order")
        seconds = np.array([min(self._values(day), default=np.nan) for day in days], float)[codes]
        seconds += mapped(time, _seconds_into_day)
        missing = np.array(list(map(is_missing, days)))[codes] & ~mapped(time, bool, bool)
        if (bad := np.isnan(seconds) & ~missing).any():
            problem = "is not a date like the column's others. Correct the cell or empty it."
            raise CellFault(int(bad.argmax()), problem)
        return np.where(missing, np.nan, seconds)

    def _values(self, day: str) -> set[float]:
        return {value for order, value in _readings(day).items() if order in self._orders}

    def _doubtful(self, days: list[str]) -> str | None:
        return next((day for day in days if len(self._values(day)) > 1), None)

    def _narrow(self, days: list[str]) -> None:
        for day in days:
            self._orders = self._orders & set(_readings(day)) or self._orders


def _seconds(moments: pa.Array) -> NDArray[Any]:
    """Whole seconds and their fraction apart, so that every unit rounds alike."""
    import pyarrow.compute as pc

    ticks, rate = moments.cast(pa.int64()), _TICKS_A_SECOND[moments.type.unit]
    whole, rest = np.divmod(to_numbers(ticks.drop_null()), rate)
    seconds = np.full(len(ticks), np.nan)
    seconds[to_numbers(pc.is_valid(ticks).cast(pa.uint8())).view(bool)] = whole + rest / rate
    return seconds


def _cut_before_time(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Days and times repeat down a column, where its cells do not, so each is parsed seldom."""
    import pyarrow.compute as pc

    texts = pc.utf8_trim(texts, STRAY)
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1)
    colons = to_numbers(pc.find_substring(texts, ":"))
    cuts = np.where(colons < 0, bounds[1:], bounds[:-1] + colons)
    for _ in "hh":
        rows = np.flatnonzero((colons >= 0) & (cuts > bounds[:-1]))
        before = np.frombuffer(data, np.uint8)[cuts[rows] - 1]
        cuts[rows] -= (before >= ord("0")) & (before <= ord("9"))
    finer = np.append(np.column_stack([bounds[:-1], cuts]), bounds[-1])
    halves = pa.Array.from_buffers(pa.string(), 2 * len(texts), [None, pa.py_buffer(finer), data])
    evens = np.arange(0, len(halves), 2)
    return halves.take(from_numbers(evens)), halves.take(from_numbers(evens + 1))


@lru_cache(1 << 16)
def _readings(day: str) -> dict[str, float]:
    """The day's first second, for each order of day, month and year in which it is a date."""
    text = _FILLERS.sub("", _BEFORE_TIME.sub("", day.lower()))
    spellings: dict[str, tuple[str, str, str]] = {}
    if not day:
        return dict.fromkeys(ORDERS, 0)  # A time of day alone.
    if numeric := _NUMERIC_DAY.fullmatch(text):
        first, mark, second, third = numeric.groups()
        if len(first) == 4:
            spellings = dict.fromkeys(ORDERS, (first, second, third))
        # 1.2.10 is a version.
        elif len(third) == 4 or (len(third) == 2 and (mark == "/" or len(first + second) == 4)):
            spellings = {"dmy": (third, second, first), "mdy": (third, first, second)}
            if mark == "-" and len(third) == 2:
                spellings["ymd"] = (first, second, third)
    elif named := next(filter(None, (form.fullmatch(text) for form in _NAMED_DAYS)), None):
        month = str(_MONTH_OF.get(named["m"], named["m"]))
        spellings = dict.fromkeys(ORDERS, (named["y"], month, named["d"] or "1"))
    readings: dict[str, float] = {}
    for order, (year, month, of_month) in spellings.items():
        # As POSIX has it, 68 is 2068 and 69 is 1969.
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        with suppress(ValueError):
            found = date(century + int(year), int(month), int(of_month))
            readings[order] = (found - date(1970, 1, 1)).total_seconds()
    return readings


@lru_cache(1 << 17)
def _seconds_into_day(text: str) -> float:
    """In UTC. NaN if `text` is no time."""
    if not (time := _TIME.fullmatch(text or "0:00")) or int(time["h"]) > 24:
        return np.nan
    hours = int(time["h"])
    if time["half"]:
        hours = hours % 12 + 12 * (time["half"] in "pP")
    ahead = 60 * int(time["zh"] or 0) + int(time["zm"] or 0)
    minutes = 60 * hours + int(time["m"]) + (ahead if time["sign"] == "-" else -ahead)
    return 60 * minutes + float(f"{time['s'] or 0}.{time['fraction'] or 0}")
