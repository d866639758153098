"""How one cell is read: as a number, a date or a category, by its column's format.

Exported Python holds a copy of this file, so it imports only from the standard library.
"""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value")


class Format(NamedTuple):
    """How a column's cells are written. It is decided once, from the training table."""

    decimal: str = "."
    unit: str = ""  # a word after each number, such as kg
    any_unit: bool = False  # version 1 did not save the unit, so it is looked for in new rows
    percent: str = "points"  # 5% is 5 in "points", 0.05 in "shares"; "stored": as its file has it
    # A workbook stores 5% as 0.05. In a column of percentages, a number without % is read as such
    # a share if it is at most this limit.
    share_limit: float = 0.0
    least_percent: float = 0.0  # a little below the smallest training percentage
    largest_share: float = 0.0  # a little above the largest one, written as a share
    clock: bool = False  # the numbers are seconds, written like 8:30
    single: bool = False  # the numbers have 32 bits
    missing_ranges: tuple[
        tuple[float, float], ...
    ] = ()  # numbers that mean "no answer", as 999 may
    day_first: bool | None = None  # None if no cell showed whether 03/04/2024 is in April
    first_year: int = 1969  # a year of two digits is one of the hundred from here on
    missing: tuple[str, ...] = ()  # words that are no category
    spellings: tuple[tuple[str, str], ...] = ()  # pairs of a cell and the category that it means
    verbatim: bool = False  # text is a category only as it is spelt, as in scikit-learn
    others: bool = False  # the last category stands for every word that is none of the rest
    complete: bool = False  # no cell was empty, so a rule need not say where gaps would go
    # The forms that the cells take, which SQL has to be told.
    thousands: str = ""
    no_decimals: bool = False  # a point marks thousands and no cell has decimals, so 2.4 was 2.400
    affixes: tuple[str, ...] = ()  # with # for the digits, as in "$#"
    patterns: tuple[str, ...] = ()  # of dates and times
    unusual: tuple[str, ...] = ()  # cells with digits that take none of these forms
    irregular: bool = False  # there were too many unusual cells to list
    fragile: bool = False  # a program that guesses types would change what the cells mean


# Every kind of space, and the invisible marks that come along with copied text.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u2060\ufeff"
_ZEROS = str.maketrans("123456789", "0" * 9)


def label(value: Any) -> str:
    """A value as people write it: ``1``, never ``1.0``."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def is_gap(value: Any) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "NaN", "NaT", "<NA>")


def shape_of(text: str) -> str:
    """``$0,000`` for ``$3,693``."""
    return text.translate(_ZEROS)


def either(readings: tuple[Value | None, Value | None], second: bool) -> Value | None:
    """The column's reading of a cell, unless the cell allows only the other."""
    return readings[not second] if readings[second] is None else readings[second]


def match_names(wanted: Sequence[str], given: Sequence[Any]) -> dict[str, Any]:
    """Finds columns by exact name, or else whatever the letter case and spacing."""
    exact, asked = {str(name): name for name in given}, set(wanted)
    loose = {name_key(name): exact[name] for name in reversed(exact) if name not in asked}
    found = {n: exact[n] if n in exact else loose.pop(name_key(n), None) for n in wanted}
    return {name: match for name, match in found.items() if match is not None}


def match_places(wanted: Sequence[str], target: str, given: Sequence[Any]) -> dict[str, Any]:
    """For a training table without a header, whose columns are column_1, column_2 and so on."""
    if not all(re.fullmatch(r"column_\d+", name) for name in (*wanted, target)):
        return {}
    if any(name in wanted and name != f"column_{place}" for place, name in enumerate(given, 1)):
        return {}  # they have these names, in places of their own
    places = {name: int(name[7:]) for name in (*wanted, target)}
    if len(given) == max(places.values()) - 1:  # the target has been taken out
        gone = places.pop(target)
        places = {name: place - (place > gone) for name, place in places.items()}
    return {name: given[place - 1] for name, place in places.items() if 0 < place <= len(given)}


def name_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.strip(SPACES)).casefold()


CURRENCY = r"(?:US|HK|NT|[RAC])?\$|[€£¥￥₹₩₽₺₫฿₪元円]|USD|EUR|GBP|CNY|RMB|JPY|CHF|kr\.?|zł|Kč"
_ASCII = str.maketrans("−–－＋．，％＄’\u00a0\u202f\u2009", "---+.,%$'   ")
SCALES = {"千": "e3", "万": "e4", "萬": "e4", "亿": "e8", "億": "e8"}  # 3.5万 is 3.5e4
NUMBER = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{CURRENCY})? *+(?P<late_sign>[+-]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)"
    rf"(?:(?P<exponent>[eE][+-]?\d+)| ?(?P<scale>[{''.join(SCALES)}]))?"
    rf"(?P<last_sign>(?<=[.,]\d\d)-)? ?(?P<after>{CURRENCY}|%)?"
)
# An accountant writes a negative number in brackets, and zero as a dash.
_BRACKETED = re.compile(rf"((?:{CURRENCY})?) *+\((.*)\)( ?(?:{CURRENCY}))?")
_DASH = re.compile(rf"(?:{CURRENCY}) *+-|- *+(?:{CURRENCY})")
_GROUPED = {  # the second form with a point is India's 1,23,456
    ".": re.compile(r"(\d*|(?!0)\d{1,3}([, '])\d{3}(\2\d{3})*|[1-9][\d,]*,\d\d,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|(?!0)\d{1,3}([. '])\d{3}(\2\d{3})*)(,\d+)?"),
}
_UNGROUP = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,6}) days?,? \+?)?(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?\s?(?P<half>[ap]m)?",
    re.IGNORECASE,
)


def read_number(cell: Any, form: Format) -> float:
    """NaN if it is none. A duration or a time of day counts in seconds."""
    if isinstance(cell, dt.timedelta):
        return cell.total_seconds()
    if isinstance(cell, str | dt.time):
        text = str(cell).strip(SPACES)
        return in_units(either(number_readings(text, form.unit), form.decimal == ","), text, form)
    return math.nan if is_gap(cell) else in_units(float(cell), "", form)


def number_readings(text: str, unit: str = "") -> tuple[float | None, float | None]:
    """The number if the decimal mark is a point, and if it is a comma; None where it is none."""
    text = in_ascii(text.removesuffix(unit).rstrip())
    bracketed = _BRACKETED.fullmatch(text) if "(" in text else None
    number = "".join(bracketed.groups("")) if bracketed else text
    found = NUMBER.fullmatch(number) if len(text) < 400 else None
    if found is None:
        if _DASH.fullmatch(text):
            return 0.0, 0.0
        if re.fullmatch(r"(?a)[+-]?(inf|infinity|∞)", text.lower()):
            return (infinity := float(text.replace("∞", "inf"))), infinity
        return (seconds := _seconds(text)), seconds
    signs = found["sign"] + found["late_sign"] + (found["last_sign"] or "") + "-" * bool(bracketed)

    def value(mark: str) -> float | None:
        digits, exponent = found["digits"], found["exponent"] or ""
        plain = digits.translate(_UNGROUP[mark])
        if (
            len(signs) > 1
            or not _GROUPED[mark].fullmatch(digits)
            or (exponent and len(plain) < len(digits))
        ):
            return None
        return float(signs + plain + SCALES.get(found["scale"], exponent))

    return value("."), value(",")


def in_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_ASCII)


def in_units(value: float | None, text: str, form: Format) -> float:
    """Converts between 5% and 0.05, rounding so that 0.07 gives exactly 7."""
    if value is None or any(low <= value <= high for low, high in form.missing_ranges):
        return math.nan
    if text.rstrip(")").endswith(("%", "％")):
        is_share = form.percent == "shares" and abs(value) < 1e290
        return round(value * 1e10) / 1e12 if is_share else value
    return round(value * 1e12) / 1e10 if 0 < abs(value) <= form.share_limit else value


def _seconds(text: str) -> float | None:
    if not (time := CLOCK.fullmatch(text)):
        return None
    hours = int(time["hours"])
    if time["half"]:
        hours = hours % 12 + 12 * (time["half"].lower() == "pm")
    minutes = (int(time["days"] or 0) * 24 + hours) * 60 + int(time["minutes"])
    return (minutes * 60_000_000 + round(float(time["seconds"] or 0) * 1e6)) / 1e6


EPOCH = dt.datetime(1970, 1, 1)
DAY_COUNT, EIGHT_DIGITS = "days", "%Y%m%d"  # a spreadsheet's 45367, and 20240316
MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
WEEKDAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
# These turn the shape of a cell into a pattern for strptime. # is a day, a month or a short year.
_FIELDS = (
    (r"^0{8}t0{6}", "%Y##t%H%M%S"),
    (r"(?<!0)00?:00(?=.*[ap]m)", "%I:%M"),
    (r"(?<![0+-])00?:00", "%H:%M"),
    (r"(?<=%M):00", ":%S"),
    (r"(?<=%S)\.0{1,6}", ".%f"),
    (r"(?<=[MSf ])[ap]m", "%p"),
    (r"(%[MSfp] ?)(z|[+-]00:?00)$", r"\1%z"),
    (r"(?<!0)0000(?!0)", "%Y"),
    (r"(?<!0)00?(?!0)", "#"),
    (MONTHS.replace("may|", ""), "%B"),
    ("|".join(month[:3] for month in MONTHS.split("|")), "%b"),
    (WEEKDAYS, "%A"),
    ("|".join(day[:3] for day in WEEKDAYS.split("|")), "%a"),
)
# What each # stands for, by the order of the year (Y), the month's name (b) and the numbers.
_ORDERS = {"Y##": "md", "##Y": "md", "###": "mdy", "Y#": "m", "#bY": "d", "b#Y": "d", "Yb#": "d"}
_ORDERS |= {"#b#": "dy", "b##": "dy", "bY": ""}
_PLAIN_DATE = re.compile(r"(?a)(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?: (\d\d?):(\d\d)(?::(\d\d))?)?")
_NO_DATE = re.compile(r"[%#]|^(0\.0+|00\.0)\.00$|^0+[ ,]+0|^0000(\.0+|[-/]0)$")  # as 1.2.10


def read_date(cell: Any, form: Format) -> dt.datetime | None:
    """A time with a zone is moved to UTC."""
    text = label(cell).strip(SPACES)
    return either(date_readings(text, form), puts_day_first(text, form))


def puts_day_first(text: str, form: Format) -> bool:
    """Where nothing shows the order, points do: no one writes 12.31.2024."""
    return "." in text[:3] if form.day_first is None else form.day_first


def date_readings(text: str, form: Format) -> tuple[dt.datetime | None, dt.datetime | None]:
    """The date if the month comes first, and if the day does; None where it is none."""
    if not 5 <= len(text) <= 60:
        return None, None
    if plain := _PLAIN_DATE.fullmatch(text):  # the commonest form, without the slow strptime
        first, second, year, *time = map(int, plain.groups("0"))
        return _moment(year, first, second, *time), _moment(year, second, first, *time)
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError, OverflowError):
            return (moment := _in_utc(dt.datetime.fromisoformat(text))), moment
    if DAY_COUNT in form.patterns and len(text) == 5 and text.isdecimal():
        return (day := dt.datetime(1899, 12, 30) + dt.timedelta(int(text))), day
    text = tidy_date(text)
    is_digits = EIGHT_DIGITS in form.patterns and len(text) == 8 and text.isdecimal()
    pattern = EIGHT_DIGITS if is_digits else date_pattern(shape_of(text))
    if (swapped := with_day_first(pattern)) == pattern:
        return (same := _parse_date(text, pattern, form)), same
    # Parsing is slow, so a reading with a month past 12 is not tried.
    first, second = (int(number) for number in re.findall(r"\d+", text)[:2])
    month_first = _parse_date(text, pattern, form) if first <= 12 else None
    return month_first, _parse_date(text, swapped, form) if second <= 12 else None


def _moment(year: int, month: int, *rest: Any) -> dt.datetime | None:
    try:
        return dt.datetime(year, month, *rest) if month <= 12 else None
    except ValueError:
        return None


def tidy_date(text: str) -> str:
    """In small letters, and without what strptime does not know, such as the th of 16th."""
    text = " ".join(text.lower().split())
    return re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b| ?(utc|gmt)$|(?<=\.\d{6})\d+", "", text)


@lru_cache(maxsize=1000)
def date_pattern(shape: str) -> str:
    """The pattern for cells of this shape, with the month before the day; "" if there is none."""
    if _NO_DATE.search(shape):
        return ""
    for found, field in _FIELDS:
        shape = re.sub(found, field, shape)
    order = _ORDERS.get("".join(re.findall("[#Yb]", shape.replace("B", "b"))))
    if order is None or re.sub(r"%\w|[-#/.,: t年月日号년월일]", "", shape):
        return ""
    return shape.replace("#", "%{}").format(*order)


@lru_cache(maxsize=1000)
def with_day_first(pattern: str) -> str:
    return re.sub(r"^([^YbB]*)%m(\W+)%d", r"\1%d\2%m", pattern)


def _parse_date(text: str, pattern: str, form: Format) -> dt.datetime | None:
    with suppress(ValueError, OverflowError, re.error):
        moment = dt.datetime.strptime(text, pattern)
        if "%y" in pattern:
            moment = moment.replace(form.first_year + (moment.year - form.first_year) % 100)
        return _in_utc(moment) if "%d" in pattern or 1900 <= moment.year < 2100 else None
    return None


def _in_utc(moment: dt.datetime) -> dt.datetime:
    return moment.replace(tzinfo=None) - (moment.utcoffset() or dt.timedelta())


PLAIN_NUMBER = re.compile(r"[-+]?([0-9]++\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
# What databases make of yes and no.
TRUTHS = {"true": ("yes", "t", "T", "1"), "false": ("no", "f", "F", "0")}


def spelling_key(word: str) -> str:
    """What the spellings of one category share. A single letter keeps its case: a is not A."""
    word = " ".join(unicodedata.normalize("NFKC", word).split())
    if word[-2:-1].isalpha():  # some files end a row with a full stop
        word = word.removesuffix(".").removesuffix("。")
    return word if len(word) == 1 else word.casefold()


def number_key(word: str) -> float | None:
    """A spreadsheet saves 007 as 7, and pandas saves 1 as 1.0."""
    is_exact = PLAIN_NUMBER.fullmatch(word) and abs(float(word)) < 2**53
    return float(word) if is_exact else None


class Categories:
    """Finds a cell among a column's categories: as it is, or else by its spelling."""

    def __init__(self, values: Iterable[Any], form: Format) -> None:
        self.values, self.form = list(values), form
        self.codes = {value: code for code, value in enumerate(self.values)}
        self.other = len(self.values) - 1 if form.others else None

    def find(self, cell: Any) -> int | None:
        """The category's position; None for a gap or one that the column does not have."""
        if is_gap(cell):
            return None
        if cell in self.codes:
            return self.codes[cell]
        if self.form.verbatim and isinstance(cell, str):
            return self.written.get(cell, self.other)
        text = label(cell)
        word = text.strip(SPACES)
        for exact in (text, word):
            if exact in self.written:
                return self.written[exact]
        # A CSV file from dtviz has an apostrophe before whatever a spreadsheet would run.
        bare = word.replace(";'", ";").removeprefix("'")
        keys = spelling_key(word), number_key(word), spelling_key(bare)
        return next((self.spelt[key] for key in keys if key in self.spelt), self.other)

    @cached_property
    def written(self) -> dict[str, int | None]:
        labels = {label(value): code for value, code in reversed(self.codes.items())}
        others = {cell: labels.get(word) for cell, word in self.form.spellings}
        return dict.fromkeys(self.form.missing) | others | labels

    @cached_property
    def spelt(self) -> dict[str | float | None, int]:
        keys: dict[str | float | None, int] = {}
        for word, code in self.written.items():  # the first category comes last, and so wins
            if code is not None:
                keys[spelling_key(word)] = keys[number_key(word)] = keys[_seconds(word)] = code
        keys.pop(None, None)
        for truth, words in TRUTHS.items():
            if truth in keys:
                keys.setdefault(float(words[-1]), keys[truth])
            elif found := [word for word in words if word in keys]:
                keys[truth] = keys[found[0]]
        return keys
