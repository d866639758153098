"""Gives a page the visitor's workspace, messages in their language, and common widgets."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from dtviz import compiler
from dtviz.errors import DataError
from dtviz.i18n import Message, as_message
from dtviz.learn.progress import Progress
from dtviz.render.charts.style import Figure
from dtviz.render.markdown import escape_for_page
from dtviz.render.text_layout import shorten_all
from dtviz.ui.state.settings import Settings
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.state.workspace import Workspace

_PROGRESS_INTERVAL = 0.3  # seconds
_this_run = threading.local()


def workspace() -> Workspace:
    found: Workspace = getattr(_this_run, "workspace", None) or st.session_state["workspace"]
    return found


def use(work: Workspace) -> None:
    """For the rest of this run, which has a thread to itself. Session state is slow to read."""
    _this_run.workspace = work


def say(message: str | Message, /, **values: Any) -> str:
    """A message as Markdown, for labels and paragraphs."""
    return as_message(message, **values).text(workspace().language, escape_for_page)


def plain(message: str | Message, /, **values: Any) -> str:
    """A message as it is, for the places that do not read Markdown."""
    return as_message(message, **values).text(workspace().language)


def bound(
    name: str, value: Any, change: Callable[[Any], object], *, toast: bool = False
) -> dict[str, Any]:
    """The arguments that make a widget show ``value``, and report a new one to ``change``.

    The value is stored in the workspace, so nothing is lost when the widget leaves the page.
    """
    key = f"{name}:{workspace().language}"  # the browser identifies an option by its label
    st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: change(st.session_state[key]), toast=toast)}


def guarded(action: Callable[[], object], *, toast: bool = False) -> Callable[[], None]:
    """A callback that shows a ``DataError`` as a message, and then changes nothing.

    The message is at the top of the page. A ``toast`` floats above it, so the page does not move.
    """

    def run() -> None:
        try:
            action()
        except DataError as error:
            st.session_state["toast" if toast else "refusal"] = error.message

    return run


def remembered(name: str, default: Any, allowed: Sequence[Any] = (False, True)) -> dict[str, Any]:
    """Binds a widget to one of the page choices that a link carries."""
    work = workspace()
    return bound(name, work.choice(name, allowed, default), work.setter(name))


def switch[Option](label: str, names: dict[Option, str], **binding: Any) -> Option:
    """A row of buttons of which exactly one is pressed."""
    picked: Option = st.segmented_control(
        label, list(names), format_func=names.__getitem__, required=True, **binding
    )
    return picked


def briefly(names: Sequence[str], most: float) -> Callable[[str], str]:
    """Shortened labels for a menu that is ``most`` pixels wide."""
    return dict(zip(names, shorten_all(names, 14, most), strict=True)).__getitem__


@contextmanager
def working(code: str, needed: bool = True) -> Iterator[Progress | None]:
    """Shows progress once work turns out to be long.

    Drawing it also lets Streamlit end the work when the visitor has changed something.
    """
    place = st.empty()
    if not needed:
        yield None
        return
    area, last = place.container(), time.monotonic()
    bar, note = area.empty(), area.empty()

    def progress(done: float) -> None:
        nonlocal last
        if time.monotonic() - last > _PROGRESS_INTERVAL:
            bar.progress(min(done, 1.0))
            last = time.monotonic()

    usual = compiler.announce.set(lambda message: note.caption(say(message)))
    try:
        with area, st.spinner(say(code), show_time=True):
            yield progress
    finally:
        compiler.announce.reset(usual)
        place.empty()


def fitted(settings: Settings | None = None) -> Fitted:
    """The tree in use, or the tree for other settings."""
    work = workspace()
    with working("app.growing", (settings or work.settings) not in work.cache.fits) as progress:
        return work.cache.fitted(settings, progress) if settings else work.fitted(progress)


def fitted_or_stop() -> Fitted:
    try:
        result = fitted()
    except DataError as error:
        refuse(error)
    tell_notices()
    return result


def tell_notices() -> None:
    notices = workspace().notices
    with st.container() if notices else st.empty():
        while notices:
            st.info(say(notices.pop(0)), icon=":material/info:")


def refuse(error: DataError) -> NoReturn:
    show_error(error.message)
    end_page()


class _PageIsDone(BaseException):
    """It is no error, so nothing that handles errors may catch it."""


@contextmanager
def page_may_end() -> Iterator[None]:
    _this_run.may_end = True
    try:
        with suppress(_PageIsDone):
            yield
    finally:
        _this_run.may_end = False


def end_page() -> NoReturn:
    """Ends a page early. After ``st.stop()``, Streamlit would keep the fragments of the run before,
    and one of them could then draw into a place that is gone, which blanks the window."""
    if getattr(_this_run, "may_end", False):
        raise _PageIsDone
    st.stop()  # the page runs without app.py


def show_error(message: Message) -> None:
    st.error(say(message), icon=":material/error:")


def chart(figure: Figure, key: str, on_click: Callable[[int], object] | None = None) -> None:
    """``on_click`` gets the first item of the clicked point's custom data."""
    config = {"displayModeBar": False, "scrollZoom": False, "doubleClick": False}
    if on_click is None:
        st.plotly_chart(figure, key=key, config=config)
        return

    # A chart would keep its selection, and ignore a second click on the same point.
    counter = f"clicks.{key}"
    key = f"{key}.{st.session_state.get(counter, 0)}"

    def clicked() -> None:
        st.session_state[counter] = st.session_state.get(counter, 0) + 1
        points = st.session_state[key]["selection"]["points"]
        if data := next((point["customdata"] for point in points if point.get("customdata")), None):
            on_click(int(data["0"] if isinstance(data, dict) else data[0]))

    st.plotly_chart(figure, key=key, config=config, on_select=clicked, selection_mode="points")


def grid(frame: pd.DataFrame) -> None:
    """A few rows of a table. Categories go as text, or all those of the column would be sent."""
    columns = {}
    for name, cells in frame.items():
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype(object)
        elif cells.dtype.kind == "M" and (cells.dropna().dt.normalize() == cells.dropna()).all():
            cells = cells.dt.date
        columns[name] = cells
    st.dataframe(pd.DataFrame(columns), height=min(38 + 35 * len(frame), 353), placeholder="")


def folded(
    code: str, icon: str | None = None, *, key: str = "", is_open: bool = False, **values: Any
) -> Any:
    """An expander that knows whether it is open, so that a closed one costs nothing."""
    binding = remembered(f"open.{key or code}", is_open)
    return st.expander(say(code, **values), st.session_state[binding["key"]], icon=icon, **binding)


def tabs(name: str, codes: Sequence[str]) -> tuple[str, Any]:
    """Returns the open tab's code and its container. The others stay empty."""
    work, labels = workspace(), {say(f"{name}.{code}"): code for code in codes}
    current = work.choice(name, codes, codes[0])
    label = say(f"{name}.{current}")
    binding = bound(name, label, lambda picked: work.setter(name)(labels.get(picked)))
    return current, st.tabs(list(labels), **binding)[codes.index(current)]
