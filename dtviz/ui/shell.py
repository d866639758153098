"""What surrounds every page: navigation, the sidebar, and the address in the browser."""

from typing import NoReturn

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.navigation.page import StreamlitPage

from dtviz import warmup
from dtviz.errors import DataError
from dtviz.exercises.practice import Practice
from dtviz.export.link import from_query
from dtviz.i18n import language_of, translate
from dtviz.learn.recipes import RECIPES
from dtviz.paths import asset
from dtviz.render.markdown import escape_for_page
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.ui.launcher import handed_over
from dtviz.ui.pages import PAGES, PRACTICE, every_page, go_to, page
from dtviz.ui.screens import given_tree
from dtviz.ui.session import end_page, page_may_end, plain, say, show_error, use, workspace
from dtviz.ui.sidebar import sidebar
from dtviz.ui.state import keeper, visitors
from dtviz.ui.state.turns import TURNS
from dtviz.ui.state.workspace import Workspace

_FIRST_SAMPLES = {"zh": "watermelon-3.0"}

# The server would write an upload of over 1 MB to a temporary file on its way in.
MultiPartParser.spool_max_size = 1 << 40


def run() -> None:
    if "workspace" not in st.session_state:
        TURNS.let_clicks_go_first()
    with TURNS.take(), page_may_end():
        _navigate().run()


def _navigate() -> StreamlitPage:
    """Draws what all pages share. It stays in place when the page changes."""
    # This comes first, or the browser would fetch the page's own icon from Google.
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide")
    try:
        visitors.check_in()
    except DataError as error:
        _turn_away(error)
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = _open_link(st.query_params.to_dict())
    use(st.session_state["workspace"])
    current = st.navigation(every_page(), position="top")
    st.logo(str(asset("logo.svg")))
    styles = asset("bars.css"), asset("page.css"), asset(f"page.{workspace().language}.css") or ""
    words = "".join(f'--{name}: "{plain(f"app.{name}")}";' for name in ("menu", "restoring"))
    st.html(f"<style>:root {{ {words} }}{''.join(map(str, styles))}</style>")
    sidebar(with_table=current.url_path != PRACTICE)
    st.session_state["framed"] = True
    return current


def enter(name: str) -> Workspace:
    """Every page begins here."""
    if not st.session_state.pop("framed", False):
        # A link to a page of a freshly started server skips app.py, until this has run once.
        is_first_run = "workspace" not in st.session_state
        _navigate()
        del st.session_state["framed"]
        if is_first_run:
            st.rerun()
    work = workspace()
    st.set_page_config(f"{plain(f'app.page.{name}')} · dtviz")
    if (destination := st.session_state.pop("destination", name)) != name:
        st.switch_page(page(destination))
    if name in PAGES and name != "share":
        st.session_state["last_page"] = name
    with st.sidebar:
        keeper.mount(work, name)
    with st.empty():
        if refusal := st.session_state.pop("refusal", None):
            show_error(refusal)
        if toast := st.session_state.pop("toast", None):
            st.toast(say(toast), icon=":material/error:", duration="long")
    _show_lesson(name)
    warmup.start()
    if work.given and given_tree.takes_over(name, work.given.shown):
        end_page()
    return work


def _turn_away(error: DataError) -> NoReturn:
    """Shows only the error. Nothing is sent to the tab's storage, so the work there is safe."""
    language = language_of(st.query_params.get("lang") or st.context.locale)
    st.navigation(every_page(language), position="hidden")
    st.error(error.message.text(language, escape_for_page), icon=":material/error:")
    st.button(translate(language, "app.try_again"))
    st.stop()


def _open_link(query: dict[str, str]) -> Workspace:
    """The address is read once a visit, so that the Back button does not undo later work."""
    language = language_of(query.get("lang") or st.context.locale)
    sample = SAMPLES[_FIRST_SAMPLES.get(language, "watermelon-3.0-en")]
    work = Workspace(load_sample(sample.name), sample.algorithm, language)
    try:
        if project := from_query(query):
            work.open_project(project)
        elif "exercise" in query:
            work.practice = Practice.start(query["exercise"], language)
            go_to(PRACTICE)
        elif handed_over:
            project, given = handed_over[0]
            if project:
                work.open_project(project)
            if given:
                work.open_given(given)
        elif query.get("algorithm") in RECIPES:
            work.configure(work.settings.with_algorithm(query["algorithm"]))
    except DataError as error:
        st.session_state["refusal"] = error.message
    work.earlier.clear()
    return work


def _show_lesson(name: str) -> None:
    work, place = workspace(), st.empty()
    if work.lesson and name not in ("data", PRACTICE):
        with place.container(
            horizontal=True, wrap=False, vertical_alignment="center", key="lesson"
        ):
            st.markdown(f":material/school: {say(f'lessons.{work.lesson}.text')}", width="stretch")
            st.button(
                say("app.close"), type="tertiary", on_click=setattr, args=(work, "lesson", None)
            )
