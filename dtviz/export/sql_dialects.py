"""How SQLite, PostgreSQL and DuckDB write names and values, and how much each can take."""

import math
import re
import sqlite3
from typing import Any

from dtviz.errors import DataError
from dtviz.export.values import plain
from dtviz.table.notices import shorten
from dtviz.table.schema import Column, label

_CONTROL = re.compile(r"([\x00-\x1f\x7f])")


class Dialect:
    """What PostgreSQL and DuckDB have in common."""

    title: str
    # Found by trial: past these, planning the query takes gigabytes or most of a minute.
    most_tests: int  # in the CASEs, surrogates included
    most_blended: int  # in the sums for missing values
    most_columns = 1600
    most_nesting = 1000  # entries on the parser's stack
    most_height = 900  # operators above one another
    advice = ""  # for running a long expression
    quote = '"'
    character = "chr"
    greatest = "GREATEST"
    fence = "OFFSET 0"  # keeps a subquery from being copied into every use of its columns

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

    def number_cell(self, name: str, huge: bool) -> str:
        """NaN would count as larger than any number. ``huge`` is for thresholds past 2**53."""
        return f"NULLIF({name}::float8, 'NaN')"

    def date_cell(self, name: str) -> str:
        return name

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
    most_tests = most_blended = 20_000
    advice = "Run SET jit = off first, or PostgreSQL may spend long compiling this."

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
    most_tests, most_blended = 50_000, 10_000

    def real(self, value: float) -> str:
        """Without an exponent it would be a decimal, and rounded twice."""
        if not math.isfinite(value):
            return super().real(value)
        return text if "e" in (text := repr(value)) else f"{text}e0"


class SQLite(Dialect):
    title = "SQLite"
    most_tests = most_blended = 50_000
    most_columns = 2000
    most_nesting = 90  # older versions have a stack of 100
    quote = "`"  # in double quotes, the name of an absent column would silently pass for text
    character = "char"
    greatest = "MAX"
    fence = "LIMIT 1 OFFSET 0"

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:")

    def close(self) -> None:
        self._database.close()

    def real(self, value: float) -> str:
        """SQLite misreads a few decimals by their last bit. Those go as binary fractions."""
        if math.isinf(value):
            return "9e999" if value > 0 else "-9e999"
        text = repr(value)
        if self._database.execute("SELECT CAST(? AS REAL)", (text,)).fetchone()[0] == value:
            return text
        fraction, exponent = math.frexp(value)
        sign, bits = " * " if exponent > 53 else " / ", abs(exponent - 53)
        powers = [str(2 ** min(62, bits - done)) for done in range(0, bits, 62)]
        return f"({sign.join([f'CAST({int(fraction * 2**53)} AS REAL)', *powers])})"

    def bound(self, value: float) -> str:
        return self.real(value)

    def moment(self, text: str) -> str:
        return f"julianday('{text}')"

    def number_cell(self, name: str, huge: bool) -> str:
        """SQLite stores NaN as NULL. It would compare a huge integer without rounding it."""
        return f"CAST({name} AS REAL)" if huge else name

    def date_cell(self, name: str) -> str:
        return f"julianday({name})"


DIALECTS: dict[str, type[Dialect]] = {"sqlite": SQLite, "postgresql": PostgreSQL, "duckdb": DuckDB}
