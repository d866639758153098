"""Finds the columns that SQL cannot read, or that a database's loader may change."""

from collections.abc import Iterable

from dtviz.dataset import cells
from dtviz.dataset.notices import Finding, Notice, notices_of
from dtviz.dataset.schema import Column
from dtviz.export.code.sql_dates import date_layouts
from dtviz.export.code.sql_dialects import BREAK, Dialect


def cautions(columns: Iterable[Column], dialect: Dialect) -> list[Notice]:
    """Names the columns whose cells the SQL cannot always read."""
    findings = {}
    for column in columns:
        form, kind = column.format, column.kind
        if form.irregular or (kind == "date" and not all(date_layouts(p) for p in form.patterns)):
            findings[column.name] = [Finding("sql.unconverted")]
        elif is_fragile(column, dialect):
            findings[column.name] = [Finding("sql.fragile")]
    return notices_of(findings)


def is_fragile(column: Column, dialect: Dialect) -> bool:
    """Whether the usual way to load a file into this database would change the column."""
    if column.kind == "categorical" and not are_numbers(column):
        return column.format.fragile and dialect.loaded_by_pandas
    return column.format.fragile and (column.kind != "date" or dialect.guesses_dates)


def are_numbers(column: Column) -> bool:
    return all(cells.number_key(cells.label(value)) is not None for value in column.categories)


def dates_in_doubt(columns: Iterable[Column], table: Iterable[Column], dialect: Dialect) -> str:
    """A condition for the rows whose day and month a loader may have swapped; "" if none can be.

    DuckDB takes one order for a whole file, and guesses it unless some day is past the 12th. It
    guesses right for most dates with the day first, so those tables need no check.
    """
    guessed_wrong = (
        cells.puts_day_first(pattern.replace("%", ""), column.format) == ("%p" in pattern)
        for column in table
        for pattern in _two_way_patterns(column)
    )
    if not dialect.guesses_dates or not any(guessed_wrong):
        return ""
    doubts = []
    for column in columns:
        if _two_way_patterns(column) and not is_fragile(column, dialect):
            name = dialect.name(column.name)
            date = f"TRY_CAST({dialect.as_text(name)} AS DATE)"
            doubts.append(
                f"typeof({name}) = '{loaded_type(column)}' AND day({date}) <> month({date})"
                f"{BREAK}  AND max(day({date})) OVER () <= 12"
            )
    return f"{BREAK}OR ".join(doubts)


def _two_way_patterns(column: Column) -> list[str]:
    """Its patterns like 03/04/2024. A time without seconds keeps a loader from typing them."""
    patterns = column.format.patterns if column.kind == "date" else ()
    return [p for p in patterns if cells.with_day_first(p) != p and ("%M" in p) == ("%S" in p)]


def loaded_type(column: Column) -> str:
    return "TIMESTAMP" if any("%M" in pattern for pattern in column.format.patterns) else "DATE"
