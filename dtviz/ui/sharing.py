"""The parts of the Share page. A download is made only when its button is pressed."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from dtviz.analysis.distribution import cut_histograms
from dtviz.errors import DataError
from dtviz.export.link import holds_data, to_query
from dtviz.export.project import to_json
from dtviz.export.report import to_html
from dtviz.export.scored import cleaned_csv
from dtviz.export.sql import sql_cautions, to_sql
from dtviz.export.sql_dialects import DIALECTS
from dtviz.export.text import dict_text
from dtviz.limits import limits
from dtviz.model import Model
from dtviz.render.dot import to_dot
from dtviz.render.folding import MOST_CARDS, Folding, cards
from dtviz.render.svg import draw
from dtviz.tree.arrays import Tree
from dtviz.ui.pages import HOME, PAGES
from dtviz.ui.picture import png_button, view_of
from dtviz.ui.session import bound, plain, remembered, say, show_error, switch, working, workspace
from dtviz.ui.uploads import is_local
from dtviz.ui.workspace import Fitted

_PREVIEW = 6_000  # characters
_BYTES_A_CELL = 20  # at the most, for a number in a project file


def _sql(dialect: str, model: Model, _: str) -> str:
    return to_sql(model.tree, dialect, _is_for_cleaned(model.tree, dialect))


def _is_for_cleaned(tree: Tree, dialect: str) -> bool:
    return bool(workspace().choice("cleaned", (True,), False) and sql_cautions(tree, dialect))


# For each tab, each form's file name, language for highlighting, and how to write it.
_LISTINGS: dict[str, dict[str, tuple[str, str | None, Callable[[Model, str], str]]]] = {
    "text": {
        "rules": ("rules.txt", None, Model.to_rules),
        "outline": ("tree.txt", None, Model.to_text),
        "dict": ("tree-dict.txt", "python", lambda model, _: dict_text(model.tree)),
    },
    "code": {
        **{dialect: ("tree.sql", "sql", partial(_sql, dialect)) for dialect in DIALECTS},
        "python": ("tree.py", "python", lambda model, _: model.to_python()),
    },
}


def link() -> str:
    """Returns the page that the link, and a project file, open on."""
    work = workspace()
    names = {name: plain(f"app.page.{name}") for name in PAGES if name != "share"}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(say("share.link"), anchor=False)
        st.markdown(say("share.opens_on"), width="content")
        page = str(st.session_state.get("last_page", HOME))
        binding = bound("link_page", page, lambda name: st.session_state.update(last_page=name))
        st.selectbox(
            say("share.opens_on"),
            names,
            format_func=names.__getitem__,
            label_visibility="collapsed",
            width=150,
            **binding,
        )
    project = work.project(page)
    if holds_data(project):
        agreed = st.checkbox(say("share.include_data"), key=f"consent.{work.table.fingerprint}")
        st.caption(say("share.holds_data"))
        if not agreed:
            return page
    try:
        query = urlencode(to_query(project))
    except DataError as error:
        st.info(say(error.message))
        _project_button(page, "instead")
        return page
    base = (st.context.url or "").rstrip("/").removesuffix("/share")
    st.code(f"{base}/{'' if page == HOME else page}?{query}", language=None)
    st.caption(say("share.local_only" if is_local() else "share.link_note"))
    return page


def report(fitted: Fitted) -> None:
    fit, language = fitted.fit, workspace().language

    def write() -> str:
        return to_html(fit.tree, fit.options, fitted.evaluation, language)

    st.subheader(say("share.report"), anchor=False)
    st.caption(say("share.report_note"))
    _download(say("share.download_report"), write, "report.html", "text/html", type="primary")


def pictures(fitted: Fitted) -> None:
    work, tree = workspace(), fitted.fit.tree
    names = {extent: say(f"share.extent.{extent}") for extent in ("view", "whole")}
    with st.container(horizontal=True, vertical_alignment="center"):
        binding = remembered("extent", "view", list(names))
        whole = (
            switch(say("share.extent.title"), names, label_visibility="collapsed", **binding)
            == "whole"
        )
        view = cards(tree, Folding.none()) if whole else view_of(fitted, reveal=work.node)
        language = work.language
        detailed = work.choice("detailed", (True,), False)
        nodes = [card.node.index for card in view]
        histograms = cut_histograms(fitted.fit, nodes) if detailed else None
        svg = draw(view, fitted.fit.options.criterion, language, histograms=histograms)
        _download("SVG", lambda: svg, "tree.svg", "image/svg+xml")
        png_button("PNG", svg, "tree.png")
        _download(
            "DOT",
            lambda: to_dot(tree, language, None if whole else view),
            "tree.dot",
            "text/vnd.graphviz",
        )
    if whole and any(card.folded or card.more for card in view):
        st.caption(say("share.too_many_nodes", nodes=len(tree), most=MOST_CARDS))
    st.image(svg)


def listing(fitted: Fitted, tab: str) -> None:
    forms, language = _LISTINGS[tab], workspace().language
    names = {form: say(f"share.form.{form}") for form in forms}
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        binding = remembered(f"form.{tab}", next(iter(forms)), list(forms))
        form = switch(say(f"share.tab.{tab}"), names, label_visibility="collapsed", **binding)
    (file_name, syntax, write), key = forms[form], (form, language, workspace().view.get("cleaned"))
    try:
        with working("share.writing", key not in fitted.memo):
            text = fitted.memo.get(key, lambda: write(Model.of(fitted.fit), language))
    except DataError as error:
        show_error(error.message)
        return
    with row:
        _download(say("share.download", name=file_name), lambda: text, file_name, "text/plain")
    if syntax == "sql":
        _about_sql(fitted.fit.tree, form)
    if len(text) > _PREVIEW:
        st.caption(say("share.beginning"))
    st.code(text[:_PREVIEW], syntax, wrap_lines=tab == "text")


def _about_sql(tree: Tree, dialect: str) -> None:
    table = workspace().table
    st.caption(say("share.sql_note"))
    if not (cautions := sql_cautions(tree, dialect)):
        return
    with st.container(border=True):
        for caution in cautions:
            st.markdown(f":orange[:material/warning:] {say(caution)}")
        with st.container(horizontal=True, vertical_alignment="center"):
            _download(say("share.cleaned"), lambda: cleaned_csv(table), "cleaned.csv", "text/csv")
            st.toggle(say("share.for_cleaned"), **remembered("cleaned", False))


def files(fitted: Fitted, page: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(say("share.project_note"))
        _project_button(page, "project")
    with right:
        st.markdown(say("share.model_note"))
        _download(
            say("share.model"), Model.of(fitted.fit).to_json, "model.json", "application/json"
        )


def _project_button(page: str, key: str) -> None:
    project = workspace().project(page)
    if project.table.frame.size * _BYTES_A_CELL > limits().upload_mb * 1e6:
        st.warning(say("share.project_too_large", limit=limits().upload_mb))
    _download(
        say("share.project"),
        lambda: to_json(project),
        "project.dtviz.json",
        "application/json",
        key=key,
    )


def _download(
    label: str, write: Callable[[], str | bytes], name: str, mime: str, **looks: Any
) -> None:
    st.download_button(
        label, write, name, mime, icon=":material/download:", on_click="ignore", **looks
    )
