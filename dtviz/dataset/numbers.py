"""Reads a column as numbers, and finds its decimal mark, its affixes and its percentages."""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.dataset import cells
from dtviz.dataset.cells import Format
from dtviz.dataset.notices import Finding
from dtviz.dataset.texts import HEAD, Certainty, Parsed, Texts, Vote, with_unusual
from dtviz.kernels import Floats

EXACT = 2**53  # past this, a float no longer holds every whole number
_PLAIN = f"{cells.PLAIN_NUMBER.pattern}|[-+]?(?i:inf|infinity)"
_TWO_WAYS = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_WITH_UNIT = r"^[-+]?\d[\d.,]* ?(?P<unit>[^\x00-@\[-`{-~][^\d\s]{0,7})$"
_AFFIXED = re.compile(r"(\D*?)([.,]?0(?:[0.,'’ \u00a0\u202f\u2009]*0)?)([eE][+-]?0+)?(\D*)")
_POWERS = 10.0 ** np.arange(23)  # all exact


def parse_numbers(
    texts: Texts, form: Format, certainty: Certainty, *, is_training: bool = False
) -> Parsed:
    """``form`` holds what is known or expected; the result has the format that was used."""
    if plain := plain_numbers(texts, form, certainty):
        return plain
    # New rows get no unit of their own: 35k is not 35 to a tree that was grown on 35000.
    unit = _common_unit(texts) if is_training or form.any_unit else ""
    as_number = cells.number_readings(f"1{unit}")[0]
    if not unit or as_number == 1 or (as_number and is_training):  # a sign such as $, or a scale
        return _written_numbers(texts, form, certainty)
    parsed = _written_numbers(texts, form._replace(unit=unit), certainty)
    found = Finding("unit", [unit], 0, "as_categories", {"kind": "categorical"})
    return replace(parsed, findings=[found, *parsed.findings])


def plain_numbers(texts: Texts, form: Format, certainty: Certainty) -> Parsed | None:
    """The quick way, for a column that holds only numbers as a program writes them."""
    whole = texts.converted(pa.int64(), r"-?\d{1,19}")
    # Arrow would take 0x1F for a number.
    if whole is not None and pc.all(pc.ascii_is_decimal(texts.from_zero), min_count=0).as_py():
        return Parsed(stored_numbers(whole.to_numpy(), form), form)
    mark, values = ".", texts.converted(pa.float64(), _PLAIN)
    if values is None and all(re.fullmatch(r"[-+\d,eE]+", word) for word in texts.head):
        swapped = pc.replace_substring(pc.replace_substring(texts.cells, ".", "!"), ",", ".")
        mark, values = ",", Texts(swapped).converted(pa.float64(), _PLAIN)
    if values is None:
        return None
    for some in (texts.cells[:HEAD], texts.cells):
        marked = some.filter(pc.match_substring_regex(some, rf"\{mark}\d"))
        if proven := not pc.all(pc.match_substring_regex(marked, _TWO_WAYS), min_count=0).as_py():
            break
    if mark != form.decimal and not (proven and certainty == "guess"):
        return None
    form, example = form._replace(decimal=mark), None if proven else pc.min(marked).as_py()
    values = stored_numbers(values.to_numpy(), form)
    return Parsed(values, form, proven=proven, ambiguous=example and example.strip())


def _written_numbers(texts: Texts, form: Format, certainty: Certainty) -> Parsed:
    findings = []
    readings = (cells.number_readings(word, form.unit) for word in texts.words.to_pylist())
    vote = Vote(texts, readings, form)
    if (winner := vote.winner(certainty)) is not None:
        form = form._replace(decimal=".,"[winner])
    second = form.decimal == ","
    if against := vote.only[not second]:
        findings.append(Finding("mixed_marks", [min(against)]))
    read = {
        word: value
        for word, pair in zip(vote.words, vote.readings, strict=True)
        if (value := cells.either(pair, second)) is not None
    }
    shapes = Counter(map(cells.shape_of, read))
    found = (cells.NUMBER.search(cells.in_ascii(shape)) for shape in shapes)
    signs = sorted({match["before"] or match["after"] or "" for match in found if match})
    without_unit = [word for word in read if not word.endswith(form.unit)]
    if without_unit and len(without_unit) < len(read):
        findings.append(Finding("without_unit", sorted(without_unit)))
    elif len(set(signs) - {""}) > 1:
        findings.append(Finding("units", list(filter(None, signs))))
    elif signs == ["", "%"]:
        findings.append(Finding("some_percent"))
    elif (
        signs == ["%"]
        and certainty != "guess"
        and form.percent in ("shares", "stored")
        and not form.affixes
    ):
        findings.append(Finding("new_percent", [f"5% → {cells.read_number('5%', form):g}"]))
    if certainty != "trained":
        form = _described(form, read, shapes, {*against, *vote.unreadable})
    values = np.array([cells.in_units(read.get(word), word, form) for word in vote.words])
    proven = vote.winner("guess") is not None
    ambiguous = None if proven else min(vote.both, default=None)
    return Parsed(values[texts.codes], form, findings, vote.unreadable, proven, ambiguous)


def _common_unit(texts: Texts) -> str:
    """The word that follows the number in nearly every cell, such as kg; "" if there is none."""
    if not texts.is_mostly(_WITH_UNIT, 0.9):
        return ""
    found = pc.struct_field(pc.extract_regex(texts.words, _WITH_UNIT), "unit").to_pylist()
    units: Counter[str] = Counter()
    for unit, count in zip(found, (texts.counts * texts.filled).tolist(), strict=True):
        units[unit or ""] += count
    unit, count = units.most_common(1)[0]
    return unit if count >= 0.9 * units.total() else ""


def _described(form: Format, read: dict[str, float], shapes: Counter[str], odd: set[str]) -> Format:
    """Notes the forms that the training cells take. ``odd`` ones are known not to be usual."""
    clocks = {shape for shape in shapes if shape.isascii() and cells.CLOCK.fullmatch(shape)}
    parts = {
        shape: found for shape in shapes.keys() - clocks if (found := _AFFIXED.fullmatch(shape))
    }
    marks = Counter(mark for shape in sorted(parts) for mark in set(parts[shape][2]))
    others = sorted(marks.keys() - {"0", form.decimal})
    thousands = max(others, key=marks.__getitem__, default="")
    affixes = {
        shape: f"{found[1]}#{found[4]}"
        for shape, found in parts.items()
        if set(found[2]) <= {"0", form.decimal, thousands} and not found[4].startswith(".")
    }
    bare = np.array([value for word, value in read.items() if "%" not in cells.in_ascii(word)])
    form = form._replace(
        thousands=thousands,
        no_decimals=thousands == "." and are_whole(bare),
        affixes=tuple(sorted(set(affixes.values()))),
        clock=2 * len(clocks) > len(shapes),
        patterns=tuple(sorted({shape.lower() for shape in clocks})),
        percent=form.percent or percent_rule(bare),
        # 1.234 would pass for a decimal, unless some cell makes the column text.
        fragile=thousands == "."
        and all(cells.PLAIN_NUMBER.fullmatch(word) for word in (*read, *odd)),
    )
    usual = affixes.keys() | clocks
    return with_unusual(form, odd | {word for word in read if cells.shape_of(word) not in usual})


def percent_rule(bare: NDArray[Any]) -> str:
    """Among numbers such as 0.05 and 0.2, 5% is 0.05. Among 5 and 20, or alone, it is 5.

    Among numbers near 1 it could be either, so it is read as its file stores it.
    """
    sizes = np.abs(bare)
    half = np.count_nonzero(sizes > 0) / 2
    if np.count_nonzero(sizes > 1) < half:
        return "shares"
    return "stored" if np.count_nonzero(sizes > 3) < half else "points"


def with_shares(form: Format, values: NDArray[Any], stored_as_shares: bool) -> Format:
    """Notes the range of a column of percentages, to recognise 0.05 as 5% in new rows."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if form.percent != "points" or not len(sizes):
        return form
    least, largest = float(sizes.min()), float(sizes.max()) / 100
    form = form._replace(
        least_percent=float(f"{0.9 * least:.2g}"),
        largest_share=float(f"{1.1 * max(largest, 1):.2g}"),
    )
    if not stored_as_shares:
        return form
    if least > 1.2 * largest:
        return form._replace(share_limit=float(f"{math.sqrt(least * largest):.2g}"))
    return form._replace(fragile=True)


def bare_shares(parsed: Parsed, has_signs: bool) -> Parsed:
    """New percentages without their sign are shares if they are too small to be anything else."""
    form, values = parsed.format, parsed.values
    if has_signs or not form.largest_share or form.share_limit:
        return parsed
    sizes = np.unique(np.abs(values[~np.isnan(values) & (values != 0)]))
    if not len(sizes) or sizes[-1] > form.largest_share:
        return parsed
    if len(sizes) >= 3 and sizes[0] < form.least_percent:
        values = stored_numbers(values, form._replace(share_limit=form.largest_share))
        return replace(parsed, values=values, findings=[*parsed.findings, Finding("shares")])
    is_doubtful = form.fragile or sizes[0] < form.least_percent
    return replace(parsed, findings=[*parsed.findings, *[Finding("perhaps_shares")] * is_doubtful])


def stored_numbers(values: NDArray[Any], form: Format) -> NDArray[Any]:
    """Numbers that need no parsing, in the column's units."""
    if values.dtype == np.float32:
        values = as_typed(values)
    for low, high in form.missing_ranges:
        values = np.where((low <= values) & (values <= high), np.nan, values)
    if form.share_limit:
        distinct, places = np.unique(values, return_inverse=True)
        return np.array([cells.read_number(value, form) for value in distinct.tolist()])[places]
    return values


def as_typed(values: NDArray[Any]) -> Floats:
    """Rounds to 32 bits, and then gives 5.1 rather than 5.0999999 where seven digits will do."""
    with np.errstate(all="ignore"):
        single = values.astype(np.float32)
        digits = 6 - np.floor(np.log10(np.abs(single)))
        scale = _POWERS[np.clip(np.nan_to_num(digits), 0, 22).astype(np.intp)]
        short = np.round(single * scale) / scale
        return np.where(short.astype(np.float32) == single, short, single)


def whole_if_possible(values: NDArray[Any]) -> NDArray[Any]:
    """So that 3 and 3.0, which a workbook cannot tell apart, give the same column."""
    is_exact = values.dtype.kind == "f" and are_whole(values) and (np.abs(values) < EXACT).all()
    return values.astype(np.int64) if is_exact else values


def are_whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "iu" or all(
        (np.isfinite(part) & (part == np.floor(part))).all() for part in (values[:HEAD], values)
    )


def merged_by_floats(values: NDArray[Any], written: Any) -> list[str]:
    """Whole numbers that differ, but only past the digits that a float holds.

    ``written`` gives the cells of some rows exactly, as text.
    """
    if not len(values) or not max(np.fmax.reduce(values), -float(np.fmin.reduce(values))) >= EXACT:
        return []
    rows = np.flatnonzero(np.abs(values.astype(float)) >= EXACT)
    exact = {int(text) for text in written(rows) if re.fullmatch(r"\s*[-+]?[0-9]{1,300}\s*", text)}
    alike = Counter(map(float, exact))
    return [str(number) for number in sorted(exact) if alike[float(number)] > 1]


def clock_text(seconds: float) -> str:
    """``8:30:00`` for 30,600. A negative duration stays a number."""
    if not 0 <= seconds < 3.6e9:
        return cells.label(seconds)
    minutes, rest = divmod(round(seconds * 1e6), 60_000_000)
    return f"{minutes // 60}:{minutes % 60:02}:{rest / 1e6:09.6f}".rstrip("0").rstrip(".")
