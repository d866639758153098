"""The ways in which people write that a cell has no value."""

_SPREADSHEET_ERRORS = {
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#NV",
    "#WERT!",
}

# Missing in any column.
MISSING = frozenset(
    {
        "",
        "?",
        "？",
        "-",
        "--",
        "---",
        "–",
        "—",
        "——",
        "－",
        "NaN",
        "nan",
        "NAN",
        "NaT",
        "<NA>",
        "\\N",
    }
    | _SPREADSHEET_ERRORS
)

# Missing among numbers and dates, but perhaps a category among words: NA is North America.
DOUBTFUL = frozenset(
    spelling
    for word in ("na", "n/a", "n.a.", "null", "(null)", "missing")
    for spelling in (word, word.upper(), word.title())
)

MISSING_AMONG_NUMBERS = (
    MISSING | DOUBTFUL | {"None", "none", "NONE", "nil", ".", "..", "/", "无", "無", "空", "缺失"}
)
