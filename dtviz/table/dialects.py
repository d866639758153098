"""Works out how the lines of a text file divide into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

SEPARATORS = (",", ";", "\t", "|", "，", "；")
SPACE = " "
NO_SEPARATOR = "\x1f"  # a control character that no table contains

_COMMENT = re.compile(r"\s*(#|//|%)")
_WIDE_GAP = re.compile(r"\s{2,}|\t")

# A cell may be long, and an unclosed quote gets a better message than the csv module's.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # spaces come between a separator and an opening quote
    wide: bool = False  # only two or more spaces separate, so a cell may hold one
    mixed: bool = False  # full-width and ASCII commas both separate
    markdown: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it is ordinary CSV, which Arrow can read."""
        ordinary = self == Dialect(self.separator)
        return ordinary and self.separator.isascii() and self.separator != SPACE

    def reader(self, lines: Iterable[str]) -> Any:
        """A ``csv.reader``, after each line is rewritten in a form that it understands."""
        if self.markdown:
            return csv.reader(_markdown(lines), delimiter=NO_SEPARATOR, quoting=csv.QUOTE_NONE)
        separator = self.separator
        if self.wide:
            lines, separator = (_WIDE_GAP.sub("\t", line.strip()) + "\n" for line in lines), "\t"
        elif separator == SPACE:
            lines = (" ".join(line.split()) + "\n" for line in lines)
        elif self.mixed:
            lines, separator = (line.replace("，", ",") for line in lines), ","
        return csv.reader(
            lines,
            delimiter=separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded,
        )


def find_dialect(sample: str, separator: str | None) -> Dialect:
    """The dialect of a file that starts with ``sample``, whose lines end in line feeds."""
    lines = [line for line in sample.split("\n") if line.strip()]
    if separator in (None, "|") and _is_markdown(lines):
        return Dialect("|", markdown=True)
    lines = [line for line in lines if not _COMMENT.match(line)] or lines
    if separator is None:
        best = _with_quoting(_punctuation(lines), lines)
    else:
        best = _with_quoting(separator, lines)

    rivals = []
    if best.separator in (",", "，") and "，" in sample and "," in sample:
        rivals.append(Dialect("，", mixed=True))
    if separator in (None, SPACE):
        rivals += [_with_quoting(SPACE, lines), Dialect(SPACE, wide=True)]
    # Titles and faulty rows make a true separator look uneven, so a rival must be perfect
    # unless the first choice splits next to nothing.
    evenness = _evenness(best, lines)
    for rival in rivals if evenness < 1 else ():
        score = _evenness(rival, lines)
        if score == 1 or (evenness < 0.5 < score):
            best, evenness = rival, score
            if score == 1:
                break
    return best


def _punctuation(lines: list[str]) -> str:
    """The separator among the punctuation marks that most lines contain."""
    share = {mark: sum(mark in line for line in lines) / len(lines or [""]) for mark in SEPARATORS}
    most = max(share.values())
    if most == 0:
        return NO_SEPARATOR
    candidates = [mark for mark in SEPARATORS if share[mark] > most / 2]
    evenness = {mark: _evenness(_with_quoting(mark, lines), lines) for mark in candidates}
    candidates = [mark for mark in candidates if evenness[mark] == max(evenness.values())]
    if len(candidates) == 1 or "\t" in candidates:  # no one types a tab into every row
        return "\t" if "\t" in candidates else candidates[0]

    import clevercsv

    # It tries every escape character, which is slow on long text.
    found = clevercsv.Detector().detect("\n".join(lines[:30])[:5000], delimiters=candidates)
    return str(found.delimiter) if found and found.delimiter in candidates else candidates[0]


def _with_quoting(separator: str, lines: list[str]) -> Dialect:
    text, mark = re.sub(" +", " ", "\n".join(lines)), re.escape(separator)
    single = '"' not in text and re.search(rf"(?m)(^|{mark}) ?'[^'\n]*'({mark}|$)", text)
    quote = "'" if single else '"'
    if quote not in text:
        return Dialect(separator)
    # A backslash escapes only if it comes before a quote that does not end the cell.
    escaped = re.search(rf"\\{quote}[^{mark}{quote}\n]", text)
    padded = separator != SPACE and f"{separator} {quote}" in text
    return Dialect(separator, quote, "\\" if escaped else None, padded)


def _evenness(dialect: Dialect, lines: list[str]) -> float:
    """The share of rows that have the commonest number of cells, if that is at least two."""
    widths = Counter(map(len, dialect.reader(lines)))
    rows = max((count for width, count in widths.items() if width > 1), default=0)
    return rows / max(widths.total(), 1)


def _is_markdown(lines: list[str]) -> bool:
    barred = [line for line in lines if "|" in line]
    return bool(barred) and any(_is_rule(line) for line in lines[: lines.index(barred[0]) + 2])


def _is_rule(line: str) -> bool:
    marks = set(line)
    return marks <= set("|+-=: \t\n") and bool(marks & set("-=")) and bool(marks & set("|+"))


def _markdown(lines: Iterable[str]) -> Iterator[str]:
    rows = 0
    for line in lines:
        # Further down, a row of single dashes is a row of missing values.
        if _is_rule(line) and (rows <= 1 or "--" in line):
            yield ""
            continue
        rows += "|" in line
        cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
        cells = [re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell.strip()) for cell in cells]
        yield NO_SEPARATOR.join(cells).replace("\\|", "|")
