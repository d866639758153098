"""What surrounds every page: navigation, the sidebar, and opening a link."""

from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.navigation.page import StreamlitPage

from dtviz.errors import DataError
from dtviz.export.link import from_query
from dtviz.i18n import LANGUAGES, language_of
from dtviz.learn.recipes import RECIPES
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.ui import warmup
from dtviz.ui.pages import PAGES, page
from dtviz.ui.session import plain, say, show_error, workspace
from dtviz.ui.sidebar import sidebar
from dtviz.ui.workspace import Workspace

_FIRST_SAMPLES = {"zh": "watermelon-3.0"}
_ASSETS = Path(__file__).parent / "assets"
_STYLE = f"<style>{(_ASSETS / 'page.css').read_text('utf-8')}</style>"

# The server would write an upload of over 1 MB to a temporary file on its way in.
MultiPartParser.spool_max_size = 1 << 40


def navigate() -> StreamlitPage:
    if "workspace" not in st.session_state:
        language = language_of(st.query_params.get("lang") or st.context.locale)
        sample = SAMPLES[_FIRST_SAMPLES.get(language, "watermelon-3.0-en")]
        st.session_state["workspace"] = Workspace(
            load_sample(sample.name), sample.algorithm, language
        )
    _open_link()
    # Said first, or the browser would fetch the page's own icon from Google.
    st.set_page_config(page_icon=str(_ASSETS / "icon.svg"), layout="wide")
    return st.navigation([page(name) for name in PAGES], position="top")


def enter(name: str) -> Workspace:
    """Every page begins here."""
    if "workspace" not in st.session_state:
        # A link to a page of a freshly started server skips app.py, until this has run once.
        navigate()
        st.rerun()
    st.set_page_config(f"{plain(f'app.page.{name}')} · dtviz")
    st.logo(str(_ASSETS / "logo.svg"))
    st.html(_STYLE)
    if (destination := st.session_state.pop("destination", name)) != name:
        st.switch_page(page(destination))
    if name != "share":
        st.session_state["last_page"] = name
    sidebar()
    refusal = st.session_state.pop("refusal", None)
    with st.empty():
        if refusal:
            show_error(refusal)
    _show_lesson(name)
    warmup.start()
    return workspace()


def _open_link() -> None:
    query = st.query_params.to_dict()
    if query == st.session_state.get("query"):
        return
    st.session_state["query"], work = query, workspace()
    if query.get("lang") in LANGUAGES:
        work.language = query["lang"]
    try:
        if project := from_query(query):
            work.open_project(project)
        elif query.get("algorithm") in RECIPES:
            work.configure(work.settings.with_algorithm(query["algorithm"]))
    except DataError as error:
        st.session_state["refusal"] = error.message


def _show_lesson(name: str) -> None:
    work = workspace()
    with st.empty():
        if work.lesson and name != "data":
            with st.container(
                horizontal=True, wrap=False, vertical_alignment="center", key="lesson"
            ):
                st.markdown(
                    f":material/school: {say(f'lessons.{work.lesson}.text')}", width="stretch"
                )
                st.button(
                    say("app.close"), type="tertiary", on_click=setattr, args=(work, "lesson", None)
                )
