"""What calamine does not tell of a sheet: its size, number formats and unevaluated formulas."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from xml.etree import ElementTree

lazy import xlrd

from dtviz.errors import DataError
from dtviz.limits import MEGABYTE, limits

PERCENT = "%"
_CELL_BYTES = 32  # what calamine sets aside for each cell of the used range, empty or not
_XLSX_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,9})["'][^>/]*>""")
_XLSX_FORMULA = re.compile(rb'(?<!t="str")><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*))?')
_ODS_TAG = re.compile(
    rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?/?>(?:<text:p>(0\d{2,14})<)?"
)
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,12})""")


@dataclass
class SheetFacts:
    # How many cells of each column, from 0, are shown in a way that changes what they mean.
    shown: Counter[tuple[int, str]] = field(default_factory=Counter)
    uncomputed: int = 0  # formulas without a stored value


def _way_shown(pattern: str) -> str:
    """PERCENT, the zeros that a code such as 00501 is padded to, or "" for any other format."""
    if "%" in re.sub(r'"[^"]*"|\\.', "", pattern):
        return PERCENT
    return pattern if re.fullmatch("0{3,15}", pattern) else ""


def of_xlsx(archive: zipfile.ZipFile) -> list[SheetFacts]:
    def member(ending: str) -> bytes:
        names = [name for name in archive.namelist() if name.lower().endswith(ending)]
        return archive.read(names[0]) if names else b"<none/>"

    def elements(ending: str, path: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(member(ending)).iterfind(path)
        return [{key.split("}")[-1]: value for key, value in e.items()} for e in found]

    own = elements("styles.xml", "{*}numFmts/*")
    patterns = {"9": "0%", "10": "0.00%"} | {f["numFmtId"]: f.get("formatCode", "") for f in own}
    styles = elements("styles.xml", "{*}cellXfs/*")
    ways = [_way_shown(patterns.get(style.get("numFmtId", ""), "")) for style in styles]
    numbers = "|".join(str(number) for number, way in enumerate(ways) if way)
    styled = re.compile(rf'<(?:\w+:)?c(?=[^>]* s="({numbers})")[^>]* r="([A-Z]+)[^>/]*>'.encode())
    parts = {link["Id"]: link["Target"] for link in elements("workbook.xml.rels", "*")}
    sheets = []
    for sheet in elements("workbook.xml", "{*}sheets/*"):
        xml = member(parts.get(sheet["id"], "?").lower().lstrip("/"))
        rows, letters = 0, {b"A"}
        for cell in _XLSX_CELL.finditer(xml):  # the size that a sheet declares is often wrong
            rows = max(rows, int(cell[2]))
            letters.add(cell[1])
        _check_size(rows, max(map(_column_number, letters)))
        cells = styled.findall(xml) if numbers else ()
        shown = Counter((_column_number(column) - 1, ways[int(style)]) for style, column in cells)
        results = Counter(_XLSX_FORMULA.findall(xml) if b"<f" in xml else ())
        # Some programs write 0 for every formula, and leave the computing to the spreadsheet.
        is_blank = results.keys() == {b"0"} and results.total() > 2
        sheets.append(SheetFacts(shown, results[b"0" if is_blank else b""]))
    return sheets


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def of_ods(archive: zipfile.ZipFile) -> list[SheetFacts]:
    sheets = [SheetFacts()]
    row = rows = column = height = width = 0
    for found in _ODS_TAG.finditer(archive.read("content.xml")):
        tag, attributes, padded = found.groups(b"")
        # One tag can stand for a million rows.
        repeat = int(times[1]) if (times := _ODS_REPEAT.search(attributes)) else 1
        if tag == b"table":
            sheets.append(SheetFacts())
            row = 0
        elif tag == b"table-row":
            row, column, rows = row + repeat, 0, repeat
        else:
            column += repeat
            if b"value" in attributes:
                height, width = max(height, row), max(width, column)
            elif b":formula=" in attributes:
                sheets[-1].uncomputed += 1
            way = PERCENT if b'"percentage"' in attributes else "0" * len(padded)
            if way and repeat <= 2**14:
                sheets[-1].shown.update({(n, way): rows for n in range(column - repeat, column)})
    _check_size(height, width)
    return sheets[1:]


def of_xls(data: bytes, position: int) -> SheetFacts:
    with xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
    ) as book:
        patterns = {key: entry.format_str or "" for key, entry in book.format_map.items()}
        ways = {xf.xf_index: _way_shown(patterns.get(xf.format_key, "")) for xf in book.xf_list}
        if not any(ways.values()):
            return SheetFacts()
        sheet = book.sheet_by_index(position)
        cells = ((n, cell) for n in range(sheet.ncols) for cell in sheet.col(n))
        return SheetFacts(
            Counter((n, way) for n, c in cells if (way := ways.get(c.xf_index)) and c.value != "")
        )


def _check_size(rows: int, columns: int) -> None:
    if rows * columns * _CELL_BYTES > limits().unpacked_mb * MEGABYTE:
        raise DataError("table.limit.range", rows=rows, columns=columns)
