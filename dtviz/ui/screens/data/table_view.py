"""What was understood of the table in use, with every guess one click from undone."""

from collections.abc import Callable
from typing import Any, get_args
from uuid import uuid4

import pandas as pd
import streamlit as st

from dtviz.dataset.notices import Notice
from dtviz.dataset.schema import Task
from dtviz.errors import DataError
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.render.palette import ACCENT_SOFT
from dtviz.render.text_layout import columns_of
from dtviz.table.remarks import remarks
from dtviz.table.samples import SAMPLES
from dtviz.table.summary import summarise
from dtviz.table.table import Table
from dtviz.ui.pages import go_to
from dtviz.ui.screens.data.category_order import with_first_order
from dtviz.ui.screens.data.column_format import example
from dtviz.ui.session import bound, grid, guarded, plain, say, switch, workspace
from dtviz.ui.sidebar import table_title
from dtviz.ui.widgets.reading_options import menu_of, other_readings, show_notices

_PREVIEW_ROWS = 200
_KINDS = ("numeric", "categorical", "ordered", "date")
_ROLES = ("feature", "target", "left_out")


def heading() -> None:
    work = workspace()
    table = work.table
    with st.container(gap=None):
        size = say(
            "data.size_with_cases" if table.count else "data.size",
            rows=len(table.frame),
            columns=len(table.columns),
            cases=round(table.cases.sum()),
        )
        count = len(_notices())
        badge = f" :orange-badge[{say('data.notices_below', count=count)}]" if count else ""
        st.title(f"{say(table_title(table))} :gray[:small[{size}]]{badge}", anchor=False)
        if sample := SAMPLES.get(table.sample or ""):
            st.markdown(say(sample.teaches), help=f"{say(sample.source)} {say(sample.licence)}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = bound("target", table.target, lambda name: work.revise(table.with_target(name)))
        label = say("data.target_guessed" if table.parts.guess else "data.target")
        st.selectbox(label, table.columns, **binding, **menu_of(list(table.columns), 260, 480))
        tasks = {task: say(f"data.task.{task}") for task in get_args(Task)}
        binding = bound("task", table.task, lambda task: work.revise(table.with_task(task)))
        switch(say("data.task.title"), tasks, **binding)
        st.space("stretch")
        st.button(
            say("data.see_tree"),
            type="primary",
            icon=":material/account_tree:",
            on_click=go_to,
            args=("tree",),
        )
    if (guess := table.parts.guess) and guess.code == "table.notice.target":
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(say("data.other_targets"), width="content")
            other_readings(guess, "other_target", take)


def columns() -> None:
    """A row for each column. Its name, kind and role can be changed in place."""
    work = workspace()
    summary = work.cache.memo.get(("summary", work.language), _summary).reset_index()
    kinds = {kind: plain(f"data.kind.{kind}") for kind in _KINDS}
    is_textbook = _is_textbook(work.table)
    offered = _ROLES if is_textbook else (*_ROLES, "count", "weight")
    roles = {role: plain(f"data.role.{role}") for role in offered}
    summary.insert(0, "used", summary["role"] != "left_out")
    shown = summary.assign(kind=summary["kind"].map(kinds), role=summary["role"].map(roles))
    # A new key makes the grid forget its edits, but also its focus and how far it is scrolled.
    key = st.session_state.setdefault("columns_key", "columns")
    if _pending_edits(key, shown):
        key = st.session_state["columns_key"] = f"columns.{uuid4()}"

    def changed() -> None:
        for row, edits in _pending_edits(key, shown).items():
            name, table = summary["column"][row], work.table
            kind = next((k for k, text in kinds.items() if text == edits.get("kind")), None)
            role = next((r for r, text in roles.items() if text == edits.get("role")), None)
            if kind:
                table = _with_kind(table, name, kind)
            if "used" in edits:
                role = "feature" if edits["used"] else "left_out"
            if role:
                table = _with_role(table, name, role)
            if new_name := (edits.get("column") or "").strip():
                if new_name != name and new_name in table.columns:
                    raise DataError("data.name_taken", name=new_name)
                table = table.with_cells(table.cells.rename(columns={name: new_name}))
            work.revise(table, {name: new_name} if new_name in table.columns else {})

    config = st.column_config
    name_width = min(max(8 * max(map(columns_of, work.table.columns)) + 20, 110), 284)
    titles = {name: plain(f"data.column.{name}") for name in summary.columns}
    st.data_editor(
        shown,
        key=key,
        on_change=guarded(changed, toast=True),
        hide_index=True,
        height=min(38 + 35 * len(summary), 528),
        disabled=("example", "missing", "distinct", "distribution"),
        column_config={
            "used": config.CheckboxColumn(titles["used"], width=72, pinned=True),
            "column": config.TextColumn(titles["column"], required=True, width=name_width),
            "kind": config.SelectboxColumn(
                titles["kind"], options=list(kinds.values()), required=True
            ),
            "role": config.SelectboxColumn(
                titles["role"], options=list(roles.values()), required=True
            ),
            "example": config.TextColumn(titles["example"], width=200),
            "missing": config.NumberColumn(titles["missing"], format="percent", step=0.001),
            "distinct": config.NumberColumn(titles["distinct"], format="localized"),
            "distribution": config.BarChartColumn(
                titles["distribution"], width=100, y_min=0, color=ACCENT_SOFT
            ),
        },
    )
    st.caption(say("data.edit_hint" if is_textbook else "data.edit_hint_full"))


def _is_textbook(table: Table) -> bool:
    """Whether it is a small sample, on which a student should not meet counts and weights."""
    sample = SAMPLES.get(table.sample or "")
    if sample is None or sample.count or table.parts.weighting:
        return False
    return len(table.frame) < PRACTICAL_FROM


def _summary() -> pd.DataFrame:
    table = workspace().table
    summary = summarise(table)
    summary.loc[[column.ordered for column in table.columns.values()], "kind"] = "ordered"
    summary.insert(2, "example", [example(table, name) for name in table.columns])
    return summary


def _pending_edits(key: str, shown: pd.DataFrame) -> dict[int, dict[str, Any]]:
    """The edits that the grid holds, and the table does not have: new, refused or undone."""
    pending: dict[int, dict[str, Any]] = {}
    for row, edits in st.session_state.get(key, {}).get("edited_rows", {}).items():
        for name, value in edits.items():
            if shown[name].get(int(row)) != value:
                pending.setdefault(int(row), {})[name] = value
    return pending


def _with_kind(table: Table, name: str, kind: Any) -> Table:
    if kind == "ordered":
        return with_first_order(table, name)
    unordered = table.with_order(name, None) if table.columns[name].ordered else table
    return unordered.with_kind(name, kind)


def _with_role(table: Table, name: str, role: str) -> Table:
    if role == "target":
        return table.with_target(name)
    if name == table.target:
        raise DataError("table.error.target_left_out", column=name)
    if role in ("count", "weight"):
        return table.with_count(name) if role == "count" else table.with_weight(name)
    return table.with_use(name, role == "feature")


def _notices() -> list[Notice]:
    """Those on the target stand beside its menu instead."""
    work = workspace()
    found = [*work.cache.memo.get("remarks", lambda: remarks(work.table)), *work.table.notices]
    return [notice for notice in found if notice is not work.table.parts.guess]


def take(other: Callable[[Table], Table]) -> None:
    workspace().revise(other(workspace().table))


def notices() -> None:
    show_notices(_notices(), "undo", take)


def preview() -> None:
    table = workspace().table
    numbers = table.row_numbers[:_PREVIEW_ROWS]
    grid(table.frame[:_PREVIEW_ROWS].set_axis(pd.Index(numbers)))
    if len(table.frame) > _PREVIEW_ROWS:
        st.caption(say("node.first_rows", count=_PREVIEW_ROWS))
