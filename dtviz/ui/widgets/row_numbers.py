"""Reads a typed list of row numbers, such as ``4, 5, 11-13``."""

import re
import unicodedata

from dtviz.errors import DataError


def parse_row_numbers(typed: str, n_rows: int) -> tuple[int, ...]:
    text = re.sub(r"\s*[-–~]\s*", "-", unicodedata.normalize("NFKC", typed))
    spans = set()
    for word in filter(None, re.split(r"[\s,;、{}()\[\]]+", text)):
        if not (span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)):
            raise DataError("prune.not_a_row", word=word[:40])
        first, last = sorted((int(span[1]), int(span[2] or span[1])))
        if first < 1:
            raise DataError("prune.not_a_row", word=word)
        if last > n_rows:
            raise DataError("fit.no_such_row", row=last, rows=n_rows)
        spans.add((first, last))
    rows: list[int] = []
    for first, last in sorted(spans):
        rows += range(max(first, rows[-1] + 1) if rows else first, last + 1)
    if not rows:
        raise DataError("prune.not_a_row", word=typed[:40])
    return tuple(rows)
