"""The pages for a tree that the app did not grow: a model file's, or one from scikit-learn."""

import streamlit as st

from dtviz.i18n import verbatim
from dtviz.render.text_layout import shorten
from dtviz.ui import session
from dtviz.ui.pages import PAGES, page
from dtviz.ui.screens import prediction, sharing
from dtviz.ui.screens.data import sources
from dtviz.ui.screens.tree import node_panel, tree_facts
from dtviz.ui.session import say, workspace
from dtviz.ui.state.table_cache import Fitted, Shown
from dtviz.ui.widgets.picture import TreePicture

_NEED_A_REFIT = ("compare", "prune")


def sidebar(shown: Shown, name: str) -> None:
    """In place of the settings, which would change nothing."""
    work = workspace()
    if isinstance(shown, Fitted):
        st.caption(say("explore.imported_note"))
        st.button(say("explore.grow_own"), "grow_own", on_click=work.close_given)
        return
    with st.container(gap=None):
        st.markdown(f"**{say(verbatim(shorten(name, 14, 320)))}**")
        st.caption(say("explore.file_note"))
    st.button(say("explore.close"), "close_model", on_click=work.close_given)


def takes_over(name: str, shown: Shown) -> bool:
    """Draws the page if its usual form needs a refit, or rows that are not there."""
    has_rows = isinstance(shown, Fitted)
    if name not in PAGES or (has_rows and name not in (*_NEED_A_REFIT, "share")):
        return False
    st.empty()  # where the usual page shows progress, so that the picture keeps its place
    session.tell_notices()
    if name in _PAGES:
        _PAGES[name](shown)
        return True
    st.title(say(f"app.page.{name}"), anchor=False)
    st.info(say("imported.no_refit" if has_rows else "explore.needs_rows"), icon=":material/info:")
    if has_rows:
        st.button(say("explore.grow_own"), type="primary", on_click=workspace().close_given)
    else:
        st.page_link(page("data"), label=say("picture.own_table"), icon=":material/upload:")
    return True


def _data(_: Shown) -> None:
    sources.tabs()
    st.info(say("explore.no_table"), icon=":material/info:")


def _tree(shown: Shown) -> None:
    work, model = workspace(), shown.model
    node = model.node(model.tree.path(model.tree.nearest(work.node)))
    tree_facts.size_line(shown)
    left, right = st.columns([2, 1], gap="small")
    with left:
        TreePicture(shown, selected=node.path, on_select=work.select).show()
    with right:
        node_panel.breadcrumb(node)
        node_panel.heading(node, model.options.criterion)
        st.caption(say("page.no_rows"))


def _share(shown: Shown) -> None:
    st.title(say("share.title"), anchor=False)
    left, right = st.columns([5, 3], gap="medium", border=True)
    with left:
        st.markdown(say("explore.no_link"))
        sharing.model_file(shown)
    with right:
        if isinstance(shown, Fitted):
            sharing.report(shown)
        else:
            st.markdown(say("page.download_note"))
            sharing.page_button(shown)
    tab, place = session.tabs("share.tab", ("pictures", "text", "code"))
    with place:
        if tab == "pictures":
            sharing.pictures(shown)
        else:
            sharing.listing(shown, tab)


_PAGES = {"data": _data, "tree": _tree, "predict": prediction.screen, "share": _share}
