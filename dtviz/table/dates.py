"""Reads dates as people write them: 2024-03-06, 06/03/2024, 6 Mar 2024, 2024年3月6日."""

import datetime as dt
import re

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBER = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3])
}

_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT|(?P<zone>[+-]\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)", "(?P<month>[a-z]+)"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark){_YEAR}",
        # 1.2.10 is more often a version than a date.
        r"(?P<first>\d\d?)\. ?(?P<next>\d\d?)\. ?(?P<year>\d{4}|(?<=\d\d\.\d\d\.)\d\d)",
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME}\.?,?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}\.?[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"{_NAME}\.?[- ](?P<year>\d{{4}})",
    )
]

Pair = tuple[dt.datetime | None, dt.datetime | None]


def readings(text: str) -> Pair:
    """The date if the month comes first, and if the day does; None where it is none."""
    if not 6 <= len(text) <= 60:
        return None, None
    text = " ".join(text.split())
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if found is None:
        return None, None
    parts = found.groupdict()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["next"])
        return _moment(parts, first, second), _moment(parts, second, first)
    name = parts["month"].lower()
    month = int(name) if name.isdigit() else _MONTH_NUMBER.get(name, 0)
    moment = _moment(parts, month, int(parts.get("day") or 1))
    return moment, moment


def from_number(text: str) -> Pair:
    """For a column said to hold dates: 20240306, or a spreadsheet's count of days, 45357."""
    if text.isdecimal() and len(text) == 8:
        return readings(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    if text.isdecimal() and len(text) == 5:
        day = dt.datetime(1899, 12, 30) + dt.timedelta(int(text))
        return day, day
    return readings(text)


def is_date(text: str) -> bool:
    return readings(text) != (None, None)


def _moment(parts: dict[str, str], month: int, day: int) -> dt.datetime | None:
    """A time with a zone is moved to UTC."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # the POSIX rule
    hour, minute, second = (int(parts[key] or 0) for key in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    microsecond = int((parts["fraction"] or ".")[1:7].ljust(6, "0"))
    zone = parts["zone"] or "+0"
    ahead = dt.timedelta(hours=int(zone), minutes=int(zone[0] + (parts["zone_minutes"] or "0")))
    try:
        return dt.datetime(year, month, day, hour, minute, second, microsecond) - ahead
    except (ValueError, OverflowError):
        return None
