"""The app's pages, each with its icon."""

from copy import copy
from functools import cache

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from dtviz.i18n import translate
from dtviz.paths import APP_ROOT
from dtviz.ui.session import workspace

PAGES = {
    "data": "table",
    "tree": "account_tree",
    "gains": "bar_chart",
    "thresholds": "show_chart",
    "compare": "compare",
    "prune": "content_cut",
    "segments": "filter_alt",
    "stability": "shuffle",
    "predict": "alt_route",
    "share": "share",
}
HOME = "tree"
PRACTICE = "practice"  # reached from the Data page or by a link, and not in the menu
_ICONS = {**PAGES, PRACTICE: "edit"}


def page(name: str, language: str | None = None) -> StreamlitPage:
    return copy(_page(name, language or workspace().language))  # a page object can run only once


@cache
def _page(name: str, language: str) -> StreamlitPage:
    return st.Page(
        APP_ROOT / "pages" / f"{name}.py",
        icon=f":material/{_ICONS[name]}:",
        title=translate(language, f"app.page.{name}"),
        url_path=name,
        default=name == HOME,
        visibility="visible" if name in PAGES else "hidden",
    )


def every_page(language: str | None = None) -> list[StreamlitPage]:
    return [page(name, language) for name in _ICONS]


def go_to(name: str) -> None:
    """From a callback: the next run opens that page."""
    st.session_state["destination"] = name if name in _ICONS else HOME


def go_to_data(tab: str) -> None:
    workspace().setter("data.tab")(tab)
    go_to("data")
