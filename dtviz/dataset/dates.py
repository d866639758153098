"""Reads a column as dates, and finds its patterns, its day order and its century."""

import datetime as dt
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dtviz.dataset import cells
from dtviz.dataset.cells import Format
from dtviz.dataset.notices import Finding
from dtviz.dataset.texts import Certainty, Parsed, Texts, Vote, with_unusual

_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:\d\d)?)?)?", re.ASCII)
_FUTURE = 10  # years by which the middle of a column of two-digit years may lie ahead


def parse_dates(texts: Texts, form: Format, certainty: Certainty) -> Parsed:
    """``form`` holds what is known or expected. With a ``first_year`` of 0, that is guessed."""
    if quick := iso_dates(texts, form):
        return quick
    words: list[str] = texts.words.to_pylist()
    shapes = list(map(cells.shape_of, words))
    if certainty != "trained":
        form = form._replace(patterns=tuple(sorted(set(map(_pattern, set(shapes))) - {""})))
    findings: list[Finding] = []
    if not form.first_year and any("%y" in pattern for pattern in form.patterns):
        form, findings = _guess_century(words, form)
    vote = Vote(texts, (cells.date_readings(word, form) for word in words), form)
    if (winner := vote.winner(certainty)) is not None:
        form = form._replace(day_first=winner)
    moments = [
        cells.either(pair, cells.puts_day_first(word, form))
        for word, pair in zip(words, vote.readings, strict=True)
    ]
    against = vote.only[not form.day_first]
    if against:
        findings.append(Finding("mixed_orders", [min(against)]))
    values = pa.array(moments, pa.timestamp("us")).to_numpy(zero_copy_only=False)
    proven = vote.winner("guess") is not None
    if certainty != "trained":
        short_years = any("%y" in pattern for pattern in form.patterns)
        form = form._replace(fragile=short_years or (bool(vote.both) and not proven))
        usual = set(filter(_is_usual, set(shapes)))
        unusual = {word for word, shape in zip(words, shapes, strict=True) if shape not in usual}
        unusual |= against | vote.unreadable.keys()
        form = with_unusual(with_century(form, values), unusual)
    ambiguous = None if proven else min(vote.both, default=None)
    return Parsed(values[texts.codes], form, findings, vote.unreadable, proven, ambiguous)


def iso_dates(texts: Texts, form: Format) -> Parsed | None:
    """The quick way, for a column that holds only dates such as 2024-03-16."""
    times = texts.converted(pa.timestamp("us"), r"\d{4}-\d\d-\d\d([ T][\d:.]+)?")
    return None if times is None else Parsed(values := times.to_numpy(), with_century(form, values))


def _pattern(shape: str) -> str:
    if len(shape) > 60 or _ISO.fullmatch(shape):
        return ""
    if shape.isdecimal():
        return {5: cells.DAY_COUNT, 8: cells.EIGHT_DIGITS}.get(len(shape), "")
    return cells.date_pattern(cells.tidy_date(shape))


def _is_usual(shape: str) -> bool:
    """Whether a pattern fits it just as it is written."""
    return bool(
        _ISO.fullmatch(shape) or (_pattern(shape) and cells.tidy_date(shape) == shape.lower())
    )


def with_century(form: Format, values: NDArray[Any]) -> Format:
    """Two-digit years in new rows will be taken for the hundred years around these dates."""
    known = values[~np.isnat(values)]
    if form.first_year or not len(known):
        return form._replace(first_year=form.first_year or Format().first_year)
    ends = np.array([known.min(), known.max()]).astype("datetime64[Y]").astype(int) + 1970
    return form._replace(first_year=int(np.clip(ends.mean() - 50, 1, 9899)))


def _guess_century(words: Iterable[str], form: Format) -> tuple[Format, list[Finding]]:
    """Keeps the years together, in the latest century that does not put them far ahead."""
    years = {}
    for word in sorted(word for word in words if "%y" in _pattern(cells.shape_of(word))):
        if moment := cells.read_date(word, form._replace(first_year=2000)):
            years[moment.year - 2000] = word
    if not years:
        return form, []
    ordered, today = sorted(years), dt.date.today().year
    gaps = np.diff(ordered, prepend=ordered[-1] - 100)
    start, span = ordered[int(gaps.argmax())], 100 - int(gaps.max())
    latest = today + _FUTURE - span // 2
    first = latest - (latest - start) % 100
    form = form._replace(first_year=first - (99 - span) // 2)
    if first >= today - 40 and first + span <= today + 1:
        return form, []
    other = form.first_year + (100 if first < 2000 else -100)
    example = f"{years[start]} → {first}"
    undo = "later_century" if first < 2000 else "earlier_century"
    return form, [Finding("century", [example], 0, undo, {"first_year": other})]
