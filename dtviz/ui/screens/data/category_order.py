"""Lets the visitor change the order of an ordered column's categories."""

import streamlit as st

from dtviz.dataset.cells import label
from dtviz.table.columns.order import likely_order
from dtviz.table.table import Table
from dtviz.ui import session
from dtviz.ui.session import guarded, plain, remembered, say, workspace
from dtviz.ui.widgets.reading_options import menu_of

_SECTION = "data.order.title"


def with_first_order(table: Table, name: str) -> Table:
    """Gives a column its likeliest order, and opens the section in which to correct it."""
    if table.columns[name].kind != "categorical":
        table = table.with_kind(name, "categorical")
    workspace().view |= {f"open.{_SECTION}": True, "order_column": name}
    return table.with_order(name, likely_order(table.columns[name]))


def order_controls() -> None:
    """Nothing is shown until some column is ordered."""
    work = workspace()
    names = [name for name, column in work.table.columns.items() if column.ordered]
    if not names or not (section := session.folded(_SECTION, ":material/sort:")).open:
        return
    with section, st.container(horizontal=True):
        binding = remembered("order_column", names[0], names)
        name = st.selectbox(say("data.column.column"), names, **binding, **menu_of(names, 200, 340))
        steps = list(map(label, work.table.columns[name].categories))
        key = f"order:{name}:{steps}"

        def picked() -> None:
            if len(st.session_state[key]) == len(steps):
                work.revise(work.table.with_order(name, st.session_state.pop(key)))

        with st.container(gap="xsmall"):
            hint = plain("data.order.pick")
            chosen = st.multiselect(
                say("data.order.steps"),
                steps,
                steps,
                key=key,
                placeholder=hint,
                on_change=guarded(picked, toast=True),
            )
            left = len(steps) - len(chosen)
            st.caption(say("data.order.left", count=left) if left else say("data.order.hint"))
