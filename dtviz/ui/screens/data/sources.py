"""The ways to bring a table: a file, pasted cells, a sample, a lesson, or typing it."""

from typing import Any

import streamlit as st

from dtviz.export.handover import Given
from dtviz.export.project import from_json, is_project
from dtviz.export.saved import model_file
from dtviz.export.saved.documents import format_of
from dtviz.i18n import Message
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.table.columns.assembly import Choices
from dtviz.table.formats import FileOptions
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.table.table import Table
from dtviz.table.upload import Upload
from dtviz.ui import session
from dtviz.ui.pages import HOME, go_to
from dtviz.ui.screens.data import cell_editor, learning
from dtviz.ui.session import bound, guarded, plain, say, workspace
from dtviz.ui.state.keeper import resume_with
from dtviz.ui.widgets.reading_options import reading_options
from dtviz.ui.widgets.uploads import uploader


def _open_file(upload: Upload) -> None:
    work = workspace()
    if resume_with(work, upload):
        return
    if format_of(upload.data) == "model":
        work.open_given(Given(upload.name, *model_file.from_json(upload.data)))
        go_to(HOME)
        return
    if is_project(upload.data):
        project = from_json(upload.data)
        work.open_project(project)
        go_to(project.page)
        return
    work.unread = upload  # if it is refused, the visitor can say how to read it
    table = Table.read(upload, Choices())
    small = table.cases.sum() < PRACTICAL_FROM
    # ID3 has no pruning, which suits homework but not a real table, unless it was asked for.
    work.open(table, None if small or work.picked_algorithm else "cart")


def _read_again(**changes: Any) -> None:
    work = workspace()
    had_edits = work.table.edits
    work.revise(work.table.with_options(**changes))
    if had_edits:
        work.notices.append(Message("data.edits_lost"))


def refused_file() -> None:
    if upload := workspace().unread:
        reading_options("refused", upload, None, lambda **c: _open_file(upload.with_options(**c)))


def file_in_use() -> None:
    table = workspace().table
    if table.upload:
        reading_options("reading", table.upload, table.reading, _read_again)


def _upload() -> None:
    uploader("table_file", say("data.upload"), _open_file)


def _paste() -> None:
    def use() -> None:
        text = st.session_state["pasted"].encode(errors="replace")
        _open_file(Upload.of(text, FileOptions(encoding="utf-8"), plain("data.pasted")))

    with st.form("paste", border=False):
        st.text_area(say("data.paste"), key="pasted", height=140)
        st.form_submit_button(say("data.use_pasted"), type="primary", on_click=guarded(use))


def _samples() -> None:
    work = workspace()

    def load(name: str | None) -> None:
        if name:
            work.open(load_sample(name), SAMPLES[name].algorithm)
            work.view["data.tab"] = "samples"

    # A translation comes after the samples in the visitor's own language.
    names = sorted(
        SAMPLES, key=lambda n: bool(SAMPLES[n].translation) and SAMPLES[n].language != work.language
    )
    titles = {name: plain(SAMPLES[name].title) for name in names}
    binding = bound("sample", work.table.sample, load)
    st.selectbox(
        say("data.sample"),
        titles,
        None,
        titles.__getitem__,
        placeholder=plain("app.choose"),
        width=420,
        **binding,
    )


def tabs() -> None:
    tab, place = session.tabs("data.tab", list(SOURCES))
    with place:
        SOURCES[tab]()
    refused_file()


SOURCES = {
    "upload": _upload,
    "paste": _paste,
    "samples": _samples,
    "type": cell_editor.type_a_table,
    "lessons": learning.lessons_and_exercises,
}
