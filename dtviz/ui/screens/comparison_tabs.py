"""The tabs of the Compare page, each computed only when it is opened."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import streamlit as st

from dtviz.dataset.encoding import Dataset
from dtviz.dataset.notices import Notice
from dtviz.errors import DataError
from dtviz.i18n import verbatim
from dtviz.render.charts.comparison import importance_bars, mistakes
from dtviz.render.panels import table_html
from dtviz.render.scoreboard import main_scores, method_sentence, scoreboard
from dtviz.table.formats import Reading
from dtviz.ui import session
from dtviz.ui.screens.comparison import Board
from dtviz.ui.session import chart, say, workspace
from dtviz.ui.widgets.downloads import rows_grid
from dtviz.ui.widgets.new_files import read_with_controls
from dtviz.ui.widgets.uploads import uploader

_MOST_SIDE_BY_SIDE = 5  # classes


def which_is_best(board: Board) -> None:
    """The answer at the top of the page."""
    if not board.columns:
        return
    with suppress(DataError):  # the tabs say why there are no scores
        comparison = board.comparison()
        st.markdown(say(comparison.verdict))
        st.html(table_html(*main_scores(comparison, board.work.language), last_faint=False))


def _scores(board: Board) -> None:
    comparison = board.comparison()
    work = board.work
    evaluation = next(iter(comparison.contenders.values())).evaluation
    st.html(table_html(*scoreboard(comparison, work.language)))
    st.caption(f"{say(method_sentence(evaluation))} {say('score.spread')}")
    if evaluation.method != "test" and any(column.settings.overrides for column in board.columns):
        st.caption(say("score.optimistic"))


def _test_file() -> None:
    """Below each tab that scores by it."""
    work = workspace()
    if (upload := work.test_file) is None:
        if (section := session.folded("compare.test_file", ":material/upload_file:")).open:
            with section:
                uploader("test_file", say("compare.test_label"), work.set_test_file)
        return

    def read() -> tuple[Dataset, Reading, Sequence[Notice]]:
        rows, reading = work.cache.test_rows(upload)
        return rows, reading, rows.notices

    if read_with_controls("test", upload, read, work.set_test_file) is None:
        uploader("test_file", say("compare.test_label"), work.set_test_file)
    st.button(say("compare.drop_test"), on_click=work.set_test_file, args=(None,))


def _mistakes(board: Board) -> None:
    comparison = board.comparison()
    contenders = list(comparison.contenders.values())
    st.caption(say(f"compare.mistakes.{contenders[0].evaluation.task}"))
    side_by_side = len(board.work.cache.dataset.schema.classes) <= _MOST_SIDE_BY_SIDE
    areas = (
        st.columns(len(contenders))
        if side_by_side
        else [st.container(width=720) for _ in contenders]
    )
    for place, (area, contender) in enumerate(zip(areas, contenders, strict=True)):
        with area:
            st.markdown(f"**{say(verbatim(contender.title))}**")
            chart(mistakes(contender.evaluation, board.work.language), f"mistakes{place}")


def _importance(board: Board) -> None:
    comparison = board.comparison()
    st.caption(say("score.importance_note"))
    with st.container(width=720):
        chart(importance_bars(comparison.importance, list(comparison.contenders)), "importance")


def _disagreements(board: Board) -> None:
    comparison = board.comparison()
    rows: Dataset = next(iter(comparison.contenders.values())).evaluation.rows
    differing, cache = comparison.disagreements, board.work.cache
    code = "compare.agree" if differing.empty else f"compare.disagree.{rows.schema.task}"
    st.caption(say(code, count=len(differing), rows=rows.n_rows))
    if not differing.empty:
        answers = differing.add_prefix("→ ")
        is_test = next(iter(comparison.contenders.values())).evaluation.method == "test"

        def listed(most: int | None) -> pd.DataFrame:
            numbers = answers.index[:most]
            own = (
                rows.frame.iloc[numbers - 1].set_axis(numbers)
                if is_test
                else cache.own_rows(numbers)
            )
            return pd.concat([answers[:most], own], axis="columns")

        rows_grid(listed, len(differing), "disagreements.csv")


_TABS = {
    "scores": _scores,
    "mistakes": _mistakes,
    "importance": _importance,
    "disagreements": _disagreements,
}


def show_tabs(board: Board) -> None:
    if not board.columns:
        return
    tab, place = session.tabs("compare.tab", list(_TABS))
    with place:
        try:
            _TABS[tab](board)
        except DataError as error:
            session.show_error(error.message)
        _test_file()
