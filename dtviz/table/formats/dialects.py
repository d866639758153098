"""Works out how the lines of a text file divide into cells, and rewrites the odd ways as CSV."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace

SEPARATORS = "\t;|,；，"  # the one least likely to stand inside a cell comes first
SPACE = " "
NO_SEPARATOR = "\x1f"  # a control character that no table contains
_COMMENT = re.compile(r"\s*(#|//|%)")
_TO_ASCII = str.maketrans("；，'\"", "\x1d\x1eqq")  # the sniffer knows only ASCII


@dataclass(frozen=True)
class Dialect:
    separator: str
    between: str = ""  # a regular expression for what lies between cells, if not just the separator
    quote: str = '"'
    escape: str = ""
    spans_lines: bool = True  # whether a cell may

    def as_csv(self, text: str) -> str:
        """With NO_SEPARATOR between the cells. What is in quotes stays as it is."""
        if self.separator == SPACE:
            text = "\n".join(line.strip() for line in text.split("\n"))
        cell = f"(?:{self.quoted}(?=[^\\w]|$))?"
        pattern = f"(?m)(?:^|(?P<mark>{self.between or re.escape(self.separator)}))(?P<cell>{cell})"
        return re.sub(pattern, lambda m: NO_SEPARATOR * (m["mark"] is not None) + m["cell"], text)

    @property
    def quoted(self) -> str:
        quote, escaped = self.quote, r"|\\." if self.escape else ""
        return f"{quote}(?:[^{quote}{re.escape(self.escape)}]++|{quote * 2}{escaped})*+{quote}"

    def widths(self, text: str) -> list[int]:
        """How many cells each line has."""
        plain = re.sub(f"(?m)(^|{NO_SEPARATOR}){self.quoted}", r"\1q", self.as_csv(text))
        return [line.count(NO_SEPARATOR) + 1 for line in plain.split("\n") if line.strip()]


def find_dialect(sample: str, separator: str | None) -> Dialect:
    lines = [line for line in sample.split("\n") if line.strip()]
    text = "\n".join([line for line in lines if not _COMMENT.match(line)] or lines)
    best = _with_quoting(separator or _sniff(text), text)
    rivals = []
    if best.separator in ",，" and "，" in text and "," in text:
        rivals.append(Dialect("，", "[,，]"))
    if separator in (None, SPACE):
        spaces = _with_quoting(SPACE, text)
        is_padding = 0 < text.count(best.separator) == text.count(f"{best.separator} ")
        rivals += [spaces] * (not is_padding)
        rivals.append(replace(spaces, between=r"[^\S\n]{2,}+|\t"))  # a cell may hold one space
    # Titles and faulty rows have other widths even with the right separator. So another dialect
    # wins only if it gives every row one width, or if the first fits less than half of the rows.
    evenness = _evenness(best, text)
    for rival in rivals:
        if evenness < 1 and ((score := _evenness(rival, text)) == 1 or evenness < 0.5 <= score):
            best, evenness = rival, score
    return best


def _sniff(text: str) -> str:
    lines = re.sub(r'"[^"]*"', "q", text).split("\n")
    held = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    marks = "".join(mark for mark in SEPARATORS if held[mark] > max(held.values()) / 2)
    if len(marks) < 2:
        return marks or NO_SEPARATOR
    sniffer, in_ascii = csv.Sniffer(), marks.translate(_TO_ASCII)
    sniffer.preferred = list(in_ascii)
    try:
        found = sniffer.sniff("\n".join(lines[:60]).translate(_TO_ASCII), in_ascii)
    except csv.Error:  # a short table among titles and notes
        return max(marks, key=lambda mark: _evenness(Dialect(mark), text))
    return marks[in_ascii.index(found.delimiter)]


def _with_quoting(separator: str, text: str) -> Dialect:
    text, mark = re.sub(" +", " ", text), re.escape(separator)
    single = '"' not in text and re.search(rf"(?m)(^|{mark}) ?'[^'\n]*'({mark}|$)", text)
    quote = "'" if single else '"'
    # A backslash escapes only if it comes before a quote that does not end the cell.
    escape = "\\" if re.search(rf"\\{quote}[^{mark}{quote}\n]", text) else ""
    if separator == SPACE:
        return Dialect(separator, r"[^\S\n]++", quote, escape)
    is_odd = f"{separator} {quote}" in text or not separator.isascii()
    return Dialect(separator, f"{mark}(?: +(?={quote}))?" if is_odd else "", quote, escape)


def _evenness(dialect: Dialect, text: str) -> float:
    """The share of rows that have the commonest number of cells, if that is at least two."""
    widths = Counter(dialect.widths(text))
    return max((n for width, n in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def is_markdown(sample: str) -> bool:
    lines = [line for line in sample.split("\n") if line.strip()]
    first = next((place for place, line in enumerate(lines) if "|" in line), None)
    return first is not None and any(map(_is_rule, lines[: first + 2]))


def _is_rule(line: str) -> bool:
    marks = set(line)
    return marks <= set("|+-=: \t\r") and bool(marks & set("-=")) and bool(marks & set("|+"))


def markdown_as_csv(text: str) -> str:
    lines, rows = [], 0
    for line in text.split("\n"):
        # Further down, a row of single dashes is a row of missing values.
        line = "" if _is_rule(line) and (rows <= 1 or "--" in line) else line
        rows += "|" in line
        cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
        cells = [re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell.strip()) for cell in cells]
        lines.append(NO_SEPARATOR.join(cells).replace("\\|", "|"))
    return "\n".join(lines)
