"""The sidebar of every page: the table in use, how to fit it, and the language."""

import streamlit as st

from dtviz.i18n import LANGUAGES, Message, verbatim
from dtviz.render.text_layout import shorten
from dtviz.table.samples import SAMPLES
from dtviz.table.table import Table
from dtviz.ui.pages import go_to_data, page
from dtviz.ui.screens import given_tree
from dtviz.ui.session import bound, say, switch, workspace
from dtviz.ui.state.table_cache import Loaded
from dtviz.ui.widgets.class_of_interest import class_of_interest
from dtviz.ui.widgets.settings_form import SettingsForm


def table_title(table: Table) -> Message:
    if table.sample:
        return SAMPLES[table.sample].title
    return verbatim(shorten(table.name, 14, 320))


def sidebar(*, with_table: bool) -> None:
    """An exercise has a table and rules of its own, so there the table in use is left out."""
    work = workspace()
    with st.sidebar:
        if with_table:
            _table_and_settings()
        st.button(
            say("data.tab.lessons"),
            "to_lessons",
            icon=":material/school:",
            type="tertiary",
            on_click=go_to_data,
            args=("lessons",),
        )
        language = bound("language", work.language, lambda code: setattr(work, "language", code))
        switch("Language · 语言", LANGUAGES, label_visibility="collapsed", **language)


def _table_and_settings() -> None:
    work = workspace()
    if not (work.given and isinstance(work.given.shown, Loaded)):
        _table()
    _history()
    if work.given:
        given_tree.sidebar(work.given.shown, work.given.source.name)
    else:
        _settings()


def _table() -> None:
    work = workspace()
    dataset = work.cache.dataset
    with st.container(gap=None):
        st.page_link(
            page("data"),
            label=f"**{say(table_title(work.table))}**",
            help=say("app.change_table"),
        )
        target = shorten(work.table.target, 14, 240)
        st.caption(
            say("app.table_facts", rows=dataset.n_cases, features=len(dataset.x), target=target)
        )


def _history() -> None:
    work = workspace()
    with st.container(horizontal=True, wrap=False, gap="small", key="history"):
        for name, action, steps in (
            ("undo", work.undo, work.earlier),
            ("redo", work.redo, work.later),
        ):
            st.button(
                say(f"app.{name}"),
                name,
                icon=f":material/{name}:",
                type="tertiary",
                disabled=not steps,
                on_click=action,
            )


def _settings() -> None:
    work = workspace()
    form = SettingsForm("settings", lambda: work.settings, work.configure, work.settings_of)
    form.main()
    class_of_interest()
    more = st.expander(say("settings.more"), key="more_settings", on_change="rerun")
    if more.open:
        with more:
            form.details(with_shared=True)
    form.summary()
