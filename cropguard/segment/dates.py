"""When each photo was taken, from a column of dates or of days. What is ambiguous is never guessed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, NamedTuple

from cropguard.data.labels.columns import flag
from cropguard.errors import UsageError
from cropguard.wording import option

Order = Literal["dmy", "mdy", "ymd"]

_CLOCK = re.compile(r"[T ]\s*\d{1,2}:\d\d.*")  # the day counts, and the hour does not
_NUMERIC = re.compile(r"(?:\w+,? )?(\d{4}|\d\d?) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d{4}|\d\d?)[.日]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0+)?")
_SERIAL = re.compile(r"([345]\d{4})(?:[.,]\d+)?")  # a date cell that has lost its format
_COUNT = re.compile(r"(?:d|days?)? ?(-?\d{1,3}(?:[.,]\d{1,2}|\.\d{4,})?) ?(?:d|days?|d[ap][ipst])?", re.I)


class Time(NamedTuple):
    day: float | None  # on any axis of days; None for a visit that has only a name
    name: str  # in one spelling


def is_date(text: str) -> bool:
    """Whether a cell in a column of any name is plainly a whole date."""
    numbers = _numbers(text)
    has_year = bool(re.search(r"\b(19|20)\d\d(?!\d)", text)) or bool(numbers and "/" in text)
    return has_year and any(_date(text, order) for order in ("dmy", "mdy"))


def read_days(cells: Mapping[str, str], days_each: float = 1) -> dict[str, Time] | None:
    """Counts such as `14` or `14 dai`, if all the cells are."""
    counts = {text: _COUNT.fullmatch(flag(text)) for text in cells}
    numbers = {text: float(match[1].replace(",", ".")) for text, match in counts.items() if match}
    if len(numbers) < len(cells):
        if 2 * len(numbers) >= len(cells):
            odd = next(text for text in cells if text not in numbers)
            raise UsageError(f"{cells[odd]}: {odd!r} is not a number, as the others in its column are.")
        return None
    return {text: Time(number * days_each, f"{number:g}") for text, number in numbers.items()}


def read_dates(cells: Mapping[str, str], order: Order | None = None) -> dict[str, Time]:
    """`cells` gives each spelling's place in the sheet. The whole column has one order of day and month."""
    orders: tuple[Order, ...] = (order,) if order else ("dmy", "mdy", "ymd")
    readings = {it: {text: _date(text, it) for text in cells} for it in orders}
    for text, where in cells.items():
        if not any(reading[text] for reading in readings.values()):
            raise UsageError(
                f"{where}: {text!r} is not a whole date{f' in the order {order}' if order else ''}. Write it "
                f"as 2026-06-15, or head a column of days `days`. {option('trial.date')} chooses another "
                "column, or none."
            )
    whole = {
        it: {text: day for text, day in reading.items() if day}
        for it, reading in readings.items()
        if all(reading.values())
    }
    # 15.6.26 might be in 2015, but people seldom write so. It counts only if it brings the dates closer.
    if "ymd" in whole and any(
        _span(whole[it].values()) <= _span(whole["ymd"].values()) for it in whole if it != "ymd"
    ):
        del whole["ymd"]
    if not whole:
        first, second = (next(it for it in cells if not readings[way][it]) for way in orders[:2])
        raise UsageError(
            f"The dates have day and month in different orders: {first!r} ({cells[first]}) and {second!r} "
            f"({cells[second]}). Write them all as 2026-06-15."
        )
    (way, dates), *others = whole.items()
    for other_way, other in others:
        if text := next((it for it in cells if dates[it] != other[it]), ""):
            raise UsageError(
                f"{cells[text]}: {text!r} could be {dates[text]:%d %B %Y} or {other[text]:%d %B %Y}. "
                f"Set {option('trial.date_order')} to {way} for the first, or to {other_way} for the second."
            )
    _refuse_half_converted(dates, cells)
    return {text: Time(day.toordinal(), day.isoformat()) for text, day in dates.items()}


def _refuse_half_converted(dates: Mapping[str, date], cells: Mapping[str, str]) -> None:
    """An American Excel turns 01/06/2026 into a cell for 6 January, and leaves 15/06/2026 as text."""
    typed = [text for text in dates if (numbers := _numbers(text)) and len(numbers[0]) < 4]
    converted = {text: day for text, day in dates.items() if text not in typed}
    if (
        typed
        and all(dates[text].day > 12 for text in typed)
        and all(it.day <= 12 for it in converted.values())
    ):
        swapped = {text: date(day.year, day.day, day.month) for text, day in converted.items()}
        if _span({**dates, **swapped}.values()) < _span(dates.values()):
            text = next(it for it in swapped if swapped[it] != dates[it])
            raise UsageError(
                f"{cells[text]}: beside {typed[0]!r}, {text!r} may be {swapped[text]:%d %B %Y} with its day "
                "and month swapped by a spreadsheet. Check the dates, and write them all as 2026-06-15."
            )


def _span(dates: Iterable[date]) -> int:
    days = [day.toordinal() for day in dates]
    return max(days) - min(days)


def _plain(text: str) -> str:
    return _CLOCK.sub("", unicodedata.normalize("NFKC", text)).rstrip(", ")


def _numbers(text: str) -> tuple[str, ...]:
    match = _NUMERIC.fullmatch(_plain(text)) or _COMPACT.fullmatch(_plain(text))
    return match.groups() if match else ()


def _date(text: str, order: Order) -> date | None:
    with suppress(ValueError, OverflowError):
        if numbers := _numbers(text):  # dateutil would swap a day and a month that do not fit the order
            parts = (
                "Ymd" if len(numbers[0]) == 4 else order.replace("y", "Y" if len(numbers[2]) == 4 else "y")
            )
            return datetime.strptime(" ".join(numbers), " ".join(f"%{part}" for part in parts)).date()
        if serial := _SERIAL.fullmatch(text):
            from openpyxl.utils.datetime import from_excel

            return from_excel(int(serial[1])).date()
        if re.search(r"[A-Za-z]{3}", _plain(text)):
            from dateutil.parser import parse

            # It fills in what is missing from the default, so two defaults show whether anything is.
            one, other = (
                parse(_plain(text), default=default, yearfirst=order == "ymd", ignoretz=True).date()
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 20))
            )
            return one if one == other else None
    return None
