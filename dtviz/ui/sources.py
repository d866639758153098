"""The ways to bring a table: a file, pasted cells, a sample, a lesson, or typing it."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import streamlit as st

from dtviz.export.project import from_json, is_project
from dtviz.i18n import Message
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.table.reading import read_table
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.ui import cell_editor, lessons, session
from dtviz.ui.pages import go_to
from dtviz.ui.session import bound, guarded, plain, say, workspace
from dtviz.ui.uploads import uploader

_ENCODINGS = (
    "utf-8",
    "utf-16",
    "gb18030",
    "big5",
    "shift_jis",
    "euc-kr",
    "cp1250",
    "cp1251",
    "cp1252",
)
_SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    "，": "wide_comma",
    " ": "spaces",
}


def _open_file(data: bytes, name: str, **reading: Any) -> None:
    work = workspace()
    if is_project(data):
        project = from_json(data)
        work.open_project(project)
        go_to(project.page)
        return
    # Kept even if it cannot be read, so that the visitor can say how to read it.
    work.unread = name, data, reading
    table = read_table(data, name=name, **reading)
    small = len(table.frame) < PRACTICAL_FROM
    # ID3 has no pruning, which suits homework but not a real table, unless it was asked for.
    work.open(table, None if small or work.picked_algorithm else "cart", (name, data, reading))


def _read_again(data: bytes, name: str, reading: dict[str, Any]) -> None:
    """While the columns keep their names, the visitor's choices about them stay."""
    work, before = workspace(), workspace().table
    if work.upload is None or work.upload[1] is not data:
        _open_file(data, name, **reading)
        return
    table = read_table(data, name=name, **reading)
    if list(table.columns) == list(before.columns):
        table = replace(table, choices=before.choices)
    if before.edits:
        work.notices.append(Message("data.edits_lost"))
    work.revise(table)
    work.upload = name, data, reading


def _upload() -> None:
    uploader("table_file", say("data.upload"), _open_file)


def _paste() -> None:
    def use() -> None:
        _open_file(st.session_state["pasted"].encode(), plain("data.pasted"), encoding="utf-8")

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


def _lessons() -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for name in lessons.LESSONS:
            title, text = (say(f"lessons.{name}.{part}") for part in ("title", "text"))
            st.button(
                title, icon=":material/school:", help=text, on_click=_start_lesson, args=(name,)
            )


def _start_lesson(name: str) -> None:
    go_to(lessons.start(workspace(), name))


SOURCES = {
    "upload": _upload,
    "paste": _paste,
    "samples": _samples,
    "type": cell_editor.type_a_table,
    "lessons": _lessons,
}


def reading_options() -> None:
    """Encoding, separator, header row and sheet, for the file in use or one that was refused."""
    work = workspace()
    refused = work.unread
    if not (source := refused or work.upload):
        return
    name, data, given = source
    section = session.folded("data.reading.title", ":material/tune:", name=name)
    if not section.open:
        return
    used = {} if refused else asdict(work.table.reading)
    auto = plain("data.reading.auto")

    def again(option: str, value: Any) -> None:
        kept = given | {name: used[name] for name in ("sheet", "encoding") if used.get(name)}
        kept |= {"header": None} if option == "sheet" else {}
        _read_again(data, name, kept | {option: False if value == 0 else value})
        work.view["open.data.reading.title"] = True

    def choose(option: str, labels: dict[str, str]) -> None:
        if value := used.get(option) or given.get(option):
            labels = labels | {value: labels.get(value, value)}
        binding = bound(option, value, partial(again, option), toast=True)
        st.selectbox(
            say(f"data.reading.{option}"),
            labels,
            None,
            labels.__getitem__,
            placeholder=auto,
            **binding,
        )

    with section, st.container(horizontal=True):
        if refused or used["encoding"]:
            choose("encoding", {encoding: encoding for encoding in _ENCODINGS})
        if refused or used["separator"]:
            choose(
                "separator", {mark: plain(f"data.reading.{n}") for mark, n in _SEPARATORS.items()}
            )
        if used.get("sheets"):
            choose("sheet", {sheet: sheet for sheet in used["sheets"]})
        header = used.get("header", given.get("header"))
        if refused or header is not None:
            binding = bound(
                "header",
                None if header is None else int(header),
                partial(again, "header"),
                toast=True,
            )
            st.number_input(say("data.reading.header"), 0, value=None, placeholder=auto, **binding)
