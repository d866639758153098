"""Selecting a node redraws only the part of the page that shows it, which is much quicker."""

import threading
from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtviz.tree.arrays import Path
from dtviz.ui.session import use, workspace
from dtviz.ui.state import keeper, visitors
from dtviz.ui.state.turns import TURNS

_PART = "selection"
_this_run = threading.local()


def select(path: Path) -> None:
    """From a callback, on a page that has called ``follow``."""
    workspace().select(path)
    _this_run.has_selected = True
    st.rerun(_PART)


def follow(draw: Callable[[], None]) -> None:
    """Draws the part that depends on the selected node. Its widgets must act through callbacks."""

    def part() -> None:
        has_selected, _this_run.has_selected = getattr(_this_run, "has_selected", False), False
        context = get_script_run_ctx()
        if not (context and context.fragment_ids_this_run):  # the whole page is being drawn
            draw()
        elif has_selected:
            with TURNS.take():
                visitors.check_in()
                use(workspace())
                draw()
                keeper.note_selection(workspace())
        else:  # any other change may show outside the part
            st.rerun()

    st.fragment(part, key=_PART)()
