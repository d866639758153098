"""The parts of the Share page. A download is made only when its button is pressed."""

from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import urlencode

import streamlit as st

from dtviz.analysis.explaining.distribution import cut_histograms
from dtviz.errors import DataError
from dtviz.export import text
from dtviz.export.code.sql import sql_cautions, to_sql
from dtviz.export.code.sql_dialects import DIALECTS
from dtviz.export.link import holds_data, to_query
from dtviz.export.project import to_gzip, to_json
from dtviz.export.report import to_html
from dtviz.export.scored import cleaned_csv
from dtviz.export.sheets import sheet
from dtviz.limits import MEGABYTE, limits
from dtviz.model import Model
from dtviz.render.picture.dot import to_dot
from dtviz.render.picture.folding import MOST_NODES, Folding
from dtviz.render.picture.svg import draw
from dtviz.tree.arrays import Tree
from dtviz.ui.pages import HOME, PAGES
from dtviz.ui.session import bound, plain, remembered, say, show_error, switch, working, workspace
from dtviz.ui.state.table_cache import Fitted, Shown
from dtviz.ui.widgets.downloads import download, download_text
from dtviz.ui.widgets.picture import TreePicture, png_button
from dtviz.ui.widgets.uploads import is_local

_PREVIEW = 6_000  # characters
_BYTES_A_CELL = 20  # at the most, for a number in a project file


def _sql(dialect: str, model: Model) -> str:
    return to_sql(model.tree, dialect, _is_for_cleaned(model.tree, dialect))


def _is_for_cleaned(tree: Tree, dialect: str) -> bool:
    return bool(workspace().choice("cleaned", (True,), False) and sql_cautions(tree, dialect))


def _whole(write: Callable[[Model], str]) -> Callable[[Model, str], Iterator[str]]:
    return lambda model, _: iter([write(model)])


# For each tab, each form's file name, language for highlighting, and its text piece by piece.
_LISTINGS: dict[str, dict[str, tuple[str, str | None, Callable[[Model, str], Iterator[str]]]]] = {
    "text": {
        "rules": ("rules.txt", None, lambda model, language: text.rule_lines(model.tree, language)),
        "outline": (
            "tree.txt",
            None,
            lambda model, language: text.outline_lines(model.tree, language),
        ),
        "dict": ("tree-dict.txt", "python", lambda model, _: text.dict_pieces(model.tree)),
    },
    "code": {
        **{dialect: ("tree.sql", "sql", _whole(partial(_sql, dialect))) for dialect in DIALECTS},
        "python": ("tree.py", "python", _whole(Model.to_python)),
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
    fit, language, test = fitted.fit, workspace().language, workspace().test_rows

    def write() -> str:
        return to_html(fitted.segments, fit.options, lambda: fitted.evaluation(test=test), language)

    st.subheader(say("share.report"), anchor=False)
    st.caption(say("share.report_note"))
    with st.container(horizontal=True):
        download(say("share.download_report"), write, "report.html", type="primary")
        page_button(fitted)


def page_button(shown: Shown) -> None:
    write = partial(shown.model.to_page, workspace().language)
    download(say("page.download"), write, "tree.html", help=say("page.download_note"))


def homework(fitted: Fitted) -> None:
    """Only for a table that is small enough to work by hand."""
    if sheet.refusal(fitted.fit):
        return
    model, language = Model.of(fitted.fit), workspace().language
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(say("practice.sheets"), width="stretch")
        download(say("practice.questions"), lambda: model.questions(language), "questions.html")
        download(say("practice.solutions"), lambda: model.solutions(language), "solutions.html")


def pictures(fitted: Shown) -> None:
    work, tree = workspace(), fitted.model.tree
    names = {extent: say(f"share.extent.{extent}") for extent in ("view", "whole")}
    with st.container(horizontal=True, vertical_alignment="center"):
        binding = remembered("extent", "view", list(names))
        whole = (
            switch(say("share.extent.title"), names, label_visibility="collapsed", **binding)
            == "whole"
        )
        picture = TreePicture(fitted, selected=work.node)
        view = Folding.whole(tree).visible() if whole else picture.view
        language = work.language
        detailed = work.choice("detailed", (True,), False)
        nodes = [box.node.index for box in view]
        histograms = (
            cut_histograms(fit, nodes) if detailed and (fit := fitted.model.training) else None
        )
        svg = draw(
            view,
            fitted.model.options.criterion,
            language,
            direction=picture.direction,
            histograms=histograms,
        )
        download("SVG", lambda: svg, "tree.svg")
        png_button("PNG", svg, "tree.png")
        download(
            "DOT",
            lambda: to_dot(tree, language, None if whole else view),
            "tree.dot",
        )
    if whole and any(box.folded or box.more for box in view):
        st.caption(say("share.too_many_nodes", nodes=len(tree), most=MOST_NODES))
    st.image(svg)


def listing(fitted: Shown, tab: str) -> None:
    forms, language = _LISTINGS[tab], workspace().language
    names = {form: say(f"share.form.{form}") for form in forms}
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        binding = remembered(f"form.{tab}", next(iter(forms)), list(forms))
        form = switch(say(f"share.tab.{tab}"), names, label_visibility="collapsed", **binding)
    (file_name, syntax, write), model = forms[form], fitted.model
    key = form, language, workspace().view.get("cleaned")

    def beginning() -> list[str]:
        pieces, length = [], 0
        for piece in write(model, language):
            pieces.append(piece)
            if (length := length + len(piece)) > _PREVIEW:
                break
        return pieces

    try:
        with working("share.writing", key not in fitted.bulky):
            pieces = fitted.bulky.get(key, beginning)
    except DataError as error:
        show_error(error.message)
        return
    shown, is_code = "".join(pieces), tab == "code"
    size = len(shown) * (1 if is_code else max(len(model.tree) / len(pieces), 1))
    with row:
        whole = (lambda: pieces) if is_code else partial(write, model, language)
        download_text(say("share.download", name=file_name), whole, size, file_name)
    if syntax == "sql":
        _about_sql(model.tree, form)
    if len(shown) > _PREVIEW:
        st.caption(say("share.beginning"))
    st.code(shown[:_PREVIEW], syntax, wrap_lines=tab == "text")


def _about_sql(tree: Tree, dialect: str) -> None:
    table = workspace().table
    st.caption(say("share.sql_note"))
    if not (cautions := sql_cautions(tree, dialect)):
        return
    with st.container(border=True):
        for caution in cautions:
            st.markdown(f":orange[:material/warning:] {say(caution)}")
        if workspace().given:  # the table in use is not the one that it was fitted on
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            download(say("share.cleaned"), lambda: cleaned_csv(table), "cleaned.csv")
            st.toggle(say("share.for_cleaned"), **remembered("cleaned", False))


def files(fitted: Fitted, page: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(say("share.project_note"))
        _project_button(page, "project")
    with right:
        model_file(fitted)


def model_file(shown: Shown) -> None:
    st.markdown(say("share.model_note"))
    download(say("share.model"), shown.model.to_json, "model.json")


def _project_button(page: str, key: str) -> None:
    """A large project is compressed, so that it can be uploaded again."""
    project, label = workspace().project(page), say("share.project")
    size = project.table.size * _BYTES_A_CELL + 2 * len(project.test.data if project.test else b"")
    size += 2 * len(project.table.upload.data if project.table.upload else b"")
    if size < limits().upload_mb * MEGABYTE:
        download(label, lambda: to_json(project), "project.dtviz.json", key=key)
    else:
        download(label, lambda: to_gzip(project), "project.dtviz.json.gz", key=key)
