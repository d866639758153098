"""How SQLite, PostgreSQL and DuckDB write names and values, and how much each can take."""

import math
import re
import sqlite3
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from dtviz.dataset.cells import label
from dtviz.dataset.notices import shorten
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
from dtviz.export.saved.values import plain

_CONTROL = re.compile(r"([\x00-\x1f\x7f])")
# Stands for a line break while lines are being indented, since a name may hold a real one.
BREAK = "\0"
_NUMBER = r"[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?"
_ZONE = "(Z|[+-][0-9][0-9](:?[0-9][0-9])?)"
_MOMENT = (  # only days that exist, since a cast of any other is an error
    "([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
    "|([0-9][0-9](0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)"
    f"([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?{_ZONE}?)?"
)


def indented(text: str) -> str:
    """On lines of its own, one step further in."""
    return (BREAK + text).replace(BREAK, BREAK + "  ") + BREAK


class Dialect:
    """What PostgreSQL and DuckDB have in common."""

    title: str
    # Found by trial: past these, planning the query takes gigabytes or most of a minute.
    most_comparisons: int  # in the CASEs, surrogates included
    most_fractional: int  # in the sums for missing values
    most_columns = 1600
    most_nesting = 1000  # entries on the parser's stack
    most_height = 900  # operators above one another
    advice = ""  # for running a long expression
    quote = '"'
    character = "chr"
    greatest = "GREATEST"
    fence = "OFFSET 0"  # keeps a subquery from being copied into every use of its columns
    whole_types: tuple[str, ...]
    fractional_types: tuple[str, ...]
    guesses_dates = False  # its reader of CSV files picks an order of day and month
    loaded_by_pandas = False  # as is usual, so that NA and None may have become NULL

    def close(self) -> None:
        """Frees whatever writing needed."""

    def name(self, name: str) -> str:
        if not name or "\0" in name:
            raise self.cannot_hold(name)
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def name_key(self, name: str) -> bytes:
        """Equal for two names that the database takes for one."""
        return name.encode(errors="replace").lower()

    def text(self, text: str) -> str:
        """Control characters are spelled out, since editors and terminals change them."""
        pieces = [
            f"{self.character}({ord(piece)})" if place % 2 else self.quoted(piece)
            for place, piece in enumerate(_CONTROL.split(text))
            if piece or not text
        ]
        while len(pieces) > 1:  # in pairs, to stay shallow
            pairs = (pieces[at : at + 2] for at in range(0, len(pieces), 2))
            pieces = [f"({' || '.join(pair)})" if pair[1:] else pair[0] for pair in pairs]
        return pieces[0]

    def quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def real(self, value: float) -> str:
        """Exactly this number, in double precision."""
        return f"{value!r}::float8" if math.isfinite(value) else f"'{value}'::float8"

    def bound(self, value: float) -> str:
        """The same, beside a double, where a short decimal is converted exactly."""
        text = repr(value)
        return text if re.fullmatch(r"-?[\d.]{1,15}", text) else self.real(value)

    def moment(self, text: str) -> str:
        return f"TIMESTAMP '{text}'"

    def characters(self, text: str) -> str:
        return " || ".join(f"{self.character}({ord(character)})" for character in text)

    def as_text(self, name: str) -> str:
        return f"CAST({name} AS TEXT)"

    def type_of(self, name: str) -> str:
        return f"typeof({name})"

    def typed_number(self, name: str) -> str:
        """The cell if its column holds numbers. Through text, a 32-bit 5.1 stays 5.1."""
        kinds = ", ".join(map(self.text, self.whole_types + self.fractional_types))
        number = f"NULLIF({self.cast_real(self.as_text(name))}, 'NaN')"
        return f"CASE WHEN {self.type_of(name)} IN ({kinds}) THEN {number} END"

    def cast_real(self, text: str) -> str:
        return f"CAST({text} AS float8)"

    def lower(self, text: str) -> str:
        """Only of ASCII letters, whatever the database's locale."""
        return f"translate({text}, '{ascii_uppercase}', '{ascii_lowercase}')"

    def like(self, text: str, glob: str) -> str:
        """In ``glob``, * is any text and [a-z] one of those characters."""
        parts = re.findall(r"(?s)\[[^]]*\]|.", glob)
        parts = [".*" if p == "*" else f"[{p}]" if p in "+.()$?{}|" else p for p in parts]
        return self._matches(text, "".join(parts))

    def is_grouped(self, digits: str, mark: str, decimal: str) -> str:
        """Whether ``mark`` is the thousands mark in these digits."""
        whole = f"[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}})+"
        whole += "|[1-9][0-9,]*,[0-9]{2},[0-9]{3}" * (mark == ",")
        return self._matches(digits, f"({whole})([{decimal}][0-9]+)?")

    def to_number(self, text: str) -> str:
        """NULL unless the text is a plain number."""
        return f"CASE WHEN {self._matches(text, _NUMBER)} THEN {self.cast_real(text)} END"

    def exactly(self, number: str, values: Iterable[float]) -> str:
        """A number read from text, right to the last bit if it is one of these values."""
        return number

    def to_moment(self, text: str) -> str:
        """In UTC; NULL unless the text is an ISO date."""
        zoned = f"CAST({text} AS timestamptz) AT TIME ZONE 'UTC'"
        has_zone = self._matches(text, ".{16,}" + _ZONE)
        moment = f"CASE WHEN {has_zone} THEN {zoned} ELSE CAST({text} AS timestamp) END"
        return f"CASE WHEN {self._matches(text, _MOMENT)}{BREAK}THEN {moment} END"

    def _matches(self, text: str, pattern: str) -> str:
        return f"({text} ~ ({self.text(f'(?s)^({pattern})$')}))"

    def literals(self, column: Column) -> list[str]:
        """Truth values or numbers if all the categories are, and otherwise text."""
        values = [plain(category) for category in column.categories]
        if {type(value) for value in values} in ({bool}, {int}, {float}, {int, float}):
            return [self._number(value) for value in values]
        texts = [label(value) for value in values]
        if len(set(texts)) < len(texts):
            raise DataError("export.sql.same_categories", column=shorten(column.name))
        return [self.text(text) for text in texts]

    def require(self, fits: Any) -> None:
        if not fits:
            raise DataError("export.sql.too_large", dialect=self.title)

    def cannot_hold(self, text: str) -> DataError:
        return DataError("export.sql.cannot_hold", dialect=self.title, text=shorten(repr(text)))

    def _number(self, value: Any) -> str:
        return self.real(value) if isinstance(value, float) else label(value)


class PostgreSQL(Dialect):
    title = "PostgreSQL"
    most_comparisons = most_fractional = 20_000
    advice = "Run SET jit = off first, or PostgreSQL may spend long compiling this."
    whole_types = ("smallint", "integer", "bigint")
    fractional_types = ("real", "double precision", "numeric")

    def as_text(self, name: str) -> str:
        """Through JSON, a date comes in ISO form however the server is set."""
        return f"to_json({name}) #>> '{{}}'"

    def type_of(self, name: str) -> str:
        return f"pg_typeof({name})::text"

    def name_key(self, name: str) -> bytes:
        return name.encode(errors="replace")[:63].decode(errors="ignore").encode()

    def text(self, text: str) -> str:
        if "\0" in text:
            raise self.cannot_hold(text)
        return super().text(text)

    def quoted(self, text: str) -> str:
        """With E, a backslash means the same however the server is set."""
        quoted = super().quoted(text)
        return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted


class DuckDB(Dialect):
    title = "DuckDB"
    most_comparisons, most_fractional = 50_000, 10_000
    whole_types = tuple(
        u + kind for u in ("", "U") for kind in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
    )
    fractional_types = ("FLOAT", "DOUBLE", "DECIMAL")
    guesses_dates = True

    def type_of(self, name: str) -> str:
        return f"split_part(typeof({name}), '(', 1)"

    def real(self, value: float) -> str:
        """Without an exponent it would be a decimal, and rounded twice."""
        if not math.isfinite(value):
            return super().real(value)
        return text if "e" in (text := repr(value)) else f"{text}e0"


class SQLite(Dialect):
    title = "SQLite"
    most_comparisons = most_fractional = 50_000
    most_columns = 2000
    most_nesting = 90  # older versions have a stack of 100
    quote = "`"  # in double quotes, the name of an absent column would silently pass for text
    character = "char"
    greatest = "MAX"
    fence = "LIMIT 1 OFFSET 0"
    fractional_types = ("real",)
    loaded_by_pandas = True

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:")

    def close(self) -> None:
        self._database.close()

    def real(self, value: float) -> str:
        """SQLite misreads a few decimals by their last bit. Those go as binary fractions."""
        if math.isinf(value):
            return "9e999" if value > 0 else "-9e999"
        if self._reads_exactly(value):
            return repr(value)
        fraction, exponent = math.frexp(value)
        sign, bits = " * " if exponent > 53 else " / ", abs(exponent - 53)
        powers = [str(2 ** min(62, bits - done)) for done in range(0, bits, 62)]
        return f"({sign.join([f'CAST({int(fraction * 2**53)} AS REAL)', *powers])})"

    def bound(self, value: float) -> str:
        return self.real(value)

    def moment(self, text: str) -> str:
        return f"julianday('{text}')"

    def characters(self, text: str) -> str:
        return f"char({', '.join(str(ord(character)) for character in text)})"

    def typed_number(self, name: str) -> str:
        return f"CASE WHEN typeof({name}) <> 'text' THEN {self.cast_real(name)} END"

    def cast_real(self, text: str) -> str:
        return f"CAST({text} AS REAL)"

    def lower(self, text: str) -> str:
        return f"lower({text})"

    def like(self, text: str, glob: str) -> str:
        return f"({text} GLOB {self.text(glob)})"

    def is_grouped(self, digits: str, mark: str, decimal: str) -> str:
        """The whole part must be what printf makes of it."""
        whole, sign = (
            f"substr({digits}, 1, instr({digits} || '{decimal}', '{decimal}') - 1)",
            self.text(mark),
        )
        grouped = f"{whole} = replace(printf('%,d', replace({digits}, {sign}, '')), ',', {sign})"
        grouped += f" OR {self.like(whole, '[1-9]*,[0-9][0-9],[0-9][0-9][0-9]')}" * (mark == ",")
        is_tidy = " AND ".join(
            f"NOT {self.like(digits, g)}" for g in (f"*{decimal}*{mark}*", f"*{decimal}", "*[eE]*")
        )
        return f"instr({digits}, {sign}) AND {is_tidy}{BREAK}  AND ({grouped})"

    def to_number(self, text: str) -> str:
        """Beside a number, text is converted only if all of it is one."""
        return f"CASE WHEN {self.cast_real(text)} = {text} THEN {self.cast_real(text)} END"

    def exactly(self, number: str, values: Iterable[float]) -> str:
        misread = [
            value for value in values if math.isfinite(value) and not self._reads_exactly(value)
        ]
        whens = "".join(f" WHEN {value!r} THEN {self.real(value)}" for value in misread)
        return f"CASE {number}{whens} ELSE {number} END" if whens else number

    def to_moment(self, text: str) -> str:
        """SQLite would take 30 February for a day in March."""
        day = f"substr({text}, 1, 10)"
        minutes = f"CASE WHEN {self.like(text, '*:[0-9]*[+-][0-9][0-9]')} THEN ':00' ELSE '' END"
        return f"CASE WHEN date({day}, '+0 days') = {day} THEN julianday({text} || {minutes}) END"

    def _reads_exactly(self, value: float) -> bool:
        (read,) = self._database.execute("SELECT CAST(? AS REAL)", (repr(value),)).fetchone()
        return bool(read == value)


DIALECTS: dict[str, type[Dialect]] = {"sqlite": SQLite, "postgresql": PostgreSQL, "duckdb": DuckDB}
