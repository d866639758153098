"""The controls for how a file is read, the same for a table, a test file and a file to predict."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from dtviz.dataset.notices import Notice
from dtviz.render.text_layout import shorten_all, width
from dtviz.table.formats import Reading, statistics, workbooks
from dtviz.table.upload import Upload
from dtviz.ui import session
from dtviz.ui.session import bound, guarded, plain, say
from dtviz.ui.widgets.uploads import uploader

_ENCODINGS = "utf-8 utf-16 gb18030 big5 shift_jis euc-kr cp1250 cp1251 cp1252"
_SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    "，": "wide_comma",
    " ": "spaces",
}
_MOST_NOTICES = 8
_BUTTONS = 76  # pixels that a menu needs for its margins and buttons


def reading_options(
    key: str, upload: Upload, used: Reading | None, change: Callable[..., object]
) -> None:
    """``used`` is None for a file that was refused. ``change`` gets the options that change."""
    section = session.folded(
        "data.reading.title", ":material/tune:", key=key, is_open=used is None, name=upload.name
    )
    if not section.open:
        return
    given, auto = upload.options, plain("data.reading.auto")

    def choose(option: str, labels: dict[Any, str], **menu: Any) -> None:
        value = getattr(used, option, None) or getattr(given, option)
        labels = labels if value is None else labels | {value: labels.get(value, str(value))}
        binding = bound(f"{key}.{option}", value, lambda new: change(**{option: new}), toast=True)
        label = say(f"data.reading.{option}")
        menu = {"format_func": labels.__getitem__} | menu
        st.selectbox(label, labels, None, placeholder=auto, **binding, **menu)

    sheets = used.sheets if used else workbooks.sheet_names(upload.data)
    is_text = not sheets if used is None else used.format in ("text", "markdown")
    with section:
        with st.container(horizontal=True):
            if sheets:
                choose("sheet", {sheet: sheet for sheet in sheets}, **menu_of(sheets, 200, 420))
            if is_text or (used and used.encoding):
                choose("encoding", {encoding: encoding for encoding in _ENCODINGS.split()})
            if is_text:
                choose("separator", {m: plain(f"data.reading.{n}") for m, n in _SEPARATORS.items()})
            if is_text or sheets:
                header = used.header if used else given.header
                binding = bound(
                    f"{key}.header",
                    None if header is None else int(header),
                    lambda row: change(header=False if row == 0 else row),
                    toast=True,
                )
                st.number_input(
                    say("data.reading.header"), 0, value=None, placeholder=auto, **binding
                )
            choose("day_first", day_orders())
        if statistics.program_of(upload.data) == "sas7bdat":
            uploader(
                f"{key}.labels", say("data.reading.labels"), lambda file: change(labels=file.data)
            )


def menu_of(names: Sequence[str], least: int, most: int) -> dict[str, Any]:
    """The arguments for a menu that is as wide as its names, or else shortens them."""
    pixels = min(max(least, *(int(width(name, 14)) + _BUTTONS for name in names[:100])), most)
    short = dict(zip(names, shorten_all(names, 14, most - _BUTTONS), strict=True))
    return {"width": pixels, "format_func": lambda name: short.get(name, name)}


def day_orders() -> dict[bool, str]:
    return {True: plain("data.format.day"), False: plain("data.format.month")}


def show_notices(notices: Sequence[Notice], key: str, take: Callable[[Any], object]) -> None:
    """Each with a button for every other reading. ``take`` gets the function that gives it."""
    if not notices:
        return
    is_long = len(notices) > _MOST_NOTICES
    with st.container(border=True, gap="xsmall", height=320 if is_long else "content"):
        for place, notice in enumerate(notices):
            icon = "warning" if ".remark." in notice.code else "info"
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                # In a container of its own, a long text wraps and leaves its button beside it.
                text = st.container() if len(notice.others) == 1 else st
                text.markdown(f":gray[:material/{icon}:] {say(notice)}", width="stretch")
                other_readings(notice, f"{key}{place}", take)


def other_readings(notice: Notice, key: str, take: Callable[[Any], object]) -> None:
    for number, other in enumerate(notice.others):
        action = guarded(lambda apply=other.apply: take(apply), toast=True)  # type: ignore[misc]
        st.button(say(other.label), f"{key}.{number}", size="small", on_click=action)
