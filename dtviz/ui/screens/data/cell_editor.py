"""Editing the cells of the table in use, or typing a small one from nothing."""

import re
from dataclasses import dataclass, field
from uuid import uuid4

import pandas as pd
import streamlit as st

from dtviz.errors import DataError
from dtviz.table.table import Table
from dtviz.ui.session import end_page, guarded, plain, remembered, say, workspace

_MOST_CELLS = 300_000
_BLANK_ROWS = 8


@dataclass
class _Draft:
    """The grid keeps its edits as changes to ``cells``, so those must not move under it."""

    cells: pd.DataFrame
    table: Table | None  # what the edits so far have made; None until there is enough
    edited: pd.DataFrame | None = None
    problem: str = ""
    key: str = field(default_factory=lambda: f"cells.{uuid4()}")

    @property
    def latest(self) -> pd.DataFrame:
        return self.cells if self.edited is None else self.edited


def _with_names(cells: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """A corrected name keeps its column's cells. If no name stays, it is another table."""
    if cells.columns.intersection(names).empty:
        return pd.DataFrame("", range(_BLANK_ROWS), names, "str")
    gone, new = (n for n in cells.columns if n not in names), (n for n in names if n not in cells)
    return cells.rename(columns=dict(zip(gone, new, strict=False))).reindex(
        columns=names, fill_value=""
    )


def type_a_table() -> None:
    def start() -> None:
        names = [name.strip() for name in re.split("[,，;；、\t]", st.session_state["new_columns"])]
        names = list(dict.fromkeys(filter(None, names)))
        if len(names) < 2:
            raise DataError("data.needs_two_columns")
        draft: _Draft | None = st.session_state["typed"] if is_typing() else None
        cells = _with_names(draft.latest if draft else pd.DataFrame(), names)
        goes_on = draft and cells.fillna("").ne("").any(axis=None)
        st.session_state["typed"] = draft = _Draft(
            cells, draft.table if draft and goes_on else None
        )
        _apply(draft, cells)

    with (
        st.form("new_table", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        hint = plain("data.names_example")
        st.text_input(say("data.column_names"), key="new_columns", placeholder=hint)
        st.form_submit_button(say("data.start_typing"), on_click=guarded(start))
    if "typed" not in st.session_state and (table := workspace().table).is_typed:
        st.session_state["typed"] = _Draft(table.cells, table)  # it has come back from the browser
    if is_typing():
        _edit("typed")
        if st.session_state["typed"].table is None:
            end_page()  # the table in use is still another


def is_typing() -> bool:
    """Whether the table typed from nothing is on the page."""
    work, draft = workspace(), st.session_state.get("typed")
    if not draft or work.view.get("data.tab") != "type":
        return False
    return draft.table is None or work.table.is_typed


def edit_toggle() -> bool:
    too_large = workspace().table.size > _MOST_CELLS
    note = say("data.too_large_to_edit", most=_MOST_CELLS) if too_large else None
    editing = st.toggle(
        say("data.edit"), disabled=too_large, help=note, **remembered("editing_cells", False)
    )
    return editing and not too_large


def editor() -> None:
    table = workspace().table
    if "edited" not in st.session_state:
        st.session_state["edited"] = _Draft(table.cells, table)
    _edit("edited")


def _edit(name: str) -> None:
    work = workspace()
    draft: _Draft = st.session_state[name]
    if draft.table is not None and draft.table is not work.table:  # it was changed elsewhere
        draft = st.session_state[name] = _Draft(work.table.cells, work.table)
    elif draft.edited is not None and draft.key not in st.session_state:
        draft.cells = draft.edited  # the grid forgot its edits when the page was left
    edited = st.data_editor(
        draft.cells, key=draft.key, num_rows="dynamic", hide_index=True, placeholder=""
    )
    with st.form("add_column", clear_on_submit=True, border=False), st.container(horizontal=True):
        hint = plain("data.new_column")
        column = st.text_input(
            hint, placeholder=hint, label_visibility="collapsed", width=220
        ).strip()
        adding = st.form_submit_button(say("data.add_column")) and column and column not in edited
    before = draft.latest
    if adding:
        edited = edited.copy()
        edited.insert(edited.shape[1] - 1, column, "")  # the target usually stands last
        draft.cells, draft.key = edited, f"cells.{uuid4()}"
    if not edited.equals(before):
        draft.edited = edited
        _apply(draft, edited)
        st.rerun()  # what stands above was drawn before the edit
    if draft.problem or draft.table is None:
        st.info(draft.problem or say("data.keep_typing"))


def _apply(draft: _Draft, cells: pd.DataFrame) -> None:
    work, cells = workspace(), cells[cells.fillna("").ne("").any(axis="columns")]
    try:
        if draft.table is None:
            work.open(Table.from_cells(cells, plain("data.typed")).with_target(cells.columns[-1]))
            work.view["data.tab"] = "type"
        else:
            work.revise(draft.table.with_cells(cells))
    except DataError as error:
        draft.problem = say(error.message) if draft.table else ""
    else:
        draft.table, draft.problem = work.table, ""
