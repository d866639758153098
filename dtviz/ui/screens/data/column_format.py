"""Shows how one column's cells are read, and lets the visitor change it."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from dtviz.dataset.cells import label
from dtviz.dataset.schema import Column
from dtviz.i18n import Message
from dtviz.render.text_layout import width
from dtviz.table.summary import conversions
from dtviz.table.table import Table
from dtviz.tree.numbers import number_text
from dtviz.ui import session
from dtviz.ui.session import bound, plain, remembered, say, workspace
from dtviz.ui.widgets.reading_options import day_orders, menu_of

_EXAMPLES = 4


def example(table: Table, name: str) -> str:
    """Such as ``$3,693 → 3693``, or ``S < M < L``."""
    if table.columns[name].ordered:
        steps = list(map(label, table.columns[name].categories))
        is_short = width(" < ".join(steps[:20]), 14) < 190 or len(steps) < 3
        return " < ".join(steps if is_short else [steps[0], "…", steps[-1]])
    return next(iter(_examples(table, name, 1)), "")


def _examples(table: Table, name: str, most: int) -> list[str]:
    pairs = (
        (cell, _value_text(value, table.columns[name]))
        for cell, value in conversions(table, name, most)
    )
    return [text if cell == text else f"{cell} → {text}" for cell, text in pairs]


def _value_text(value: Any, column: Column) -> str:
    if pd.isna(value):
        return plain("data.format.gap")
    if column.kind == "date":
        month = Message(f"data.format.months.{value.month}")
        day = plain("data.format.date", year=value.year, month=month, day=value.day)
        return day if value == value.normalize() else f"{day} {value.time().isoformat()}"
    if column.format.clock:
        return plain("data.format.seconds", seconds=number_text(value))
    return number_text(value) if isinstance(value, float) else label(value)


def format_controls() -> None:
    if not (section := session.folded("data.format.title", ":material/rule:")).open:
        return
    work = workspace()
    table, names = work.table, list(work.table.columns)
    with section:
        with st.container(horizontal=True):
            converted = (name for name in names[:50] if "→" in example(table, name))
            binding = remembered("format_column", next(converted, names[0]), names)
            menu = menu_of(names, 200, 340)
            name = st.selectbox(say("data.column.column"), names, **binding, **menu)
            if next(raw for raw in table.raw if raw.name == name).is_text:
                _controls(table, table.columns[name])
            else:
                st.caption(say("data.format.stored"))
        st.caption(say("data.format.examples", examples=_examples(table, name, _EXAMPLES)))


def _controls(table: Table, column: Column) -> None:
    form = column.format

    def bind(rule: str, value: Any, convert: Any = lambda value: value) -> dict[str, Any]:
        def change(new: Any) -> None:
            workspace().revise(table.with_rules({column.name: {rule: convert(new)}}))

        return bound(f"format.{rule}", value, change, toast=True)

    def choose(rule: str, value: Any, labels: dict[Any, str]) -> None:
        title, auto = say(f"data.format.{rule}"), plain("data.reading.auto")
        st.selectbox(
            title,
            labels,
            None,
            labels.__getitem__,
            placeholder=auto,
            width=240,
            **bind(rule, value),
        )

    if column.kind == "numeric":
        choose("decimal", form.decimal, {".": "1,234.5", ",": "1.234,5"})
        if any("%" in affix for affix in form.affixes):
            choose(
                "percent",
                form.percent.replace("stored", "points"),
                {"points": "5% → 5", "shares": "5% → 0.05"},
            )
    elif column.kind == "date":
        choose("day_first", form.day_first, day_orders())
        if any("%y" in pattern for pattern in form.patterns):
            binding = bind("first_year", form.first_year)
            st.number_input(say("data.format.first_year"), 1, 9899, width=240, **binding)
    else:
        merges = table.choices.rules_of(column.name).merge_case is not False
        choose(
            "merge_case",
            merges,
            {way: plain(f"data.format.merge.{str(way).lower()}") for way in (True, False)},
        )
        binding = bind("missing", ", ".join(form.missing), _marks)
        st.text_input(say("data.format.missing"), placeholder="?, NA", width=280, **binding)


def _marks(typed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,，、]", typed))))
