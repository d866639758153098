"""Editing the cells of the table in use, or typing a small one from nothing."""

import re
from dataclasses import dataclass, field
from uuid import uuid4

import pandas as pd
import streamlit as st

from dtviz.errors import DataError
from dtviz.table.table import Table
from dtviz.ui.session import guarded, plain, remembered, say, workspace

_MOST_CELLS = 300_000
_BLANK_ROWS = 8


@dataclass
class _Draft:
    """The editor keeps its edits as changes to ``cells``, so those must not move under it."""

    cells: pd.DataFrame
    table: Table | None  # what the edits so far have made; None until there is enough
    is_new: bool = False
    target: str = ""  # of a new table
    key: str = field(default_factory=lambda: f"cells.{uuid4()}")
    applied: pd.DataFrame | None = None


def ask_for_columns() -> None:
    def start() -> None:
        names = [name.strip() for name in re.split("[,，;；、\t]", st.session_state["new_columns"])]
        names = list(dict.fromkeys(filter(None, names)))
        if len(names) < 2:
            raise DataError("data.needs_two_columns")
        blank = pd.DataFrame("", range(_BLANK_ROWS), names, "str")
        st.session_state["draft"] = _Draft(blank, None, True, names[-1])

    with (
        st.form("new_table", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input(
            say("data.column_names"), key="new_columns", placeholder=plain("data.names_example")
        )
        st.form_submit_button(say("data.start_typing"), on_click=guarded(start))
    if is_typing():
        editor()


def is_typing() -> bool:
    """Whether the editor holds a table from nothing, which then stands first on the page."""
    draft = st.session_state.get("draft")
    return bool(draft and draft.is_new and workspace().view.get("data.tab") == "type")


def switch() -> bool:
    too_large = workspace().table.frame.size > _MOST_CELLS
    note = say("data.too_large_to_edit", most=_MOST_CELLS) if too_large else None
    editing = st.toggle(
        say("data.edit"), disabled=too_large, help=note, **remembered("editing", False)
    )
    return editing and not too_large


def editor() -> None:
    work, typing = workspace(), is_typing()
    draft: _Draft = st.session_state.setdefault("draft", _Draft(pd.DataFrame(), None))
    # Edits are lost with the widget when the page is left, and the table may change elsewhere.
    unfinished = typing and draft.table is None
    if not unfinished and not (draft.table is work.table and draft.key in st.session_state):
        draft = st.session_state["draft"] = _Draft(work.table.cells, work.table, typing)
    edited = st.data_editor(
        draft.cells, key=draft.key, num_rows="dynamic", hide_index=True, placeholder=""
    )
    with st.form("add_column", clear_on_submit=True, border=False), st.container(horizontal=True):
        hint = plain("data.new_column")
        name = st.text_input(
            say("data.new_column"), placeholder=hint, label_visibility="collapsed", width=220
        )
        adding = st.form_submit_button(say("data.add_column")) and name.strip()
    if adding and name.strip() not in edited:
        edited = edited.assign(**{name.strip(): ""})
        draft.cells, draft.key = edited, f"cells.{uuid4()}"
    elif edited.equals(draft.cells if draft.applied is None else draft.applied):
        return
    try:
        if draft.table is None:
            table = Table.from_cells(edited, plain("data.typed"))
            work.open(table.with_target(draft.target))
            work.view["data.tab"] = "type"
        else:
            work.revise(draft.table.with_cells(edited))
    except DataError as error:
        if not adding:
            st.info(say(error.message if draft.table else "data.keep_typing"))
            return
    else:
        draft.table, draft.applied = work.table, edited
    st.rerun()  # what stands above was drawn before the edit
