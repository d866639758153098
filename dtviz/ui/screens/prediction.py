"""The parts of the Predict page."""

import math
import sys
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtviz.analysis.explaining.contributions import contributions
from dtviz.analysis.explaining.prediction import trace
from dtviz.analysis.segments.rules import PlainRules
from dtviz.dataset.cells import label
from dtviz.dataset.encoding import Dataset, Rows, decode_date
from dtviz.dataset.notices import Notice, a_few, notices_of
from dtviz.dataset.numbers import clock_text
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
from dtviz.export.scored import scored
from dtviz.i18n import Message
from dtviz.kernels import Floats
from dtviz.render.markdown import escape_for_page
from dtviz.render.panels import class_bars, contribution_bars
from dtviz.render.segments import leaf_range
from dtviz.render.wording import prediction_text, rule_in_words, shrinkage_note, target_text
from dtviz.table.formats import Reading
from dtviz.table.matching import read_rows
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import date_text, number_text, percent
from dtviz.ui import session
from dtviz.ui.session import bound, plain, remembered, say, working, workspace
from dtviz.ui.state.table_cache import Shown
from dtviz.ui.widgets.downloads import download_rows
from dtviz.ui.widgets.new_files import read_with_controls
from dtviz.ui.widgets.picture import HALF, TreePicture
from dtviz.ui.widgets.uploads import uploader

_MOST_FIELDS, _MOST_CLASSES, _PREVIEW_ROWS = 8, 30, 200


def screen(shown: Shown) -> None:
    st.title(say("predict.title", target=shown.model.target), anchor=False)
    tab, place = session.tabs("predict.tab", ("row", "file"))
    with place:
        if tab == "file":
            whole_file(shown)
            return
        left, right = st.columns([1, 3], gap="medium")
        with left:
            row = row_form(shown)
        with right:
            answer(shown, row)


def row_form(shown: Shown) -> Floats:
    """The features that the tree splits on come first; the others are folded away."""
    model, cache = shown.model, workspace().cache
    tree, features = model.tree, model.tree.schema.features
    if model.training:
        row, listed = _row_of_the_table(model.training.source), list(range(len(features)))
    else:  # a model file knows nothing of the columns that its tree does not use
        row = np.full(len(features), np.nan) if cache.typed_row is None else cache.typed_row
        cache.typed_row, listed = row, tree.used
    asked = tree.asked[:_MOST_FIELDS]
    for index in asked:
        _field(features[index], index, row)
    others = [index for index in listed if index not in asked]
    if others and (section := session.folded("predict.others", count=len(others))).open:
        with section:
            for index in others:
                _field(features[index], index, row)
    return row


def _row_of_the_table(dataset: Dataset) -> Floats:
    work, target = workspace(), dataset.schema.target.name
    cache = work.cache

    def fill(number: int | None) -> None:
        if number and number < numbers[place]:
            number = int(numbers[max(int(numbers.searchsorted(number, "right")) - 1, 0)])
        work.view["row"], cache.typed_row = number or 1, None

    # The rows are numbered as in the file. One without a target gives way to its neighbour.
    numbers, asked_for = dataset.numbers, work.view.get("row")
    place = int(
        numbers.searchsorted(asked_for if isinstance(asked_for, int) and asked_for < 2**62 else 1)
    )
    place = min(place, dataset.n_rows - 1)
    if cache.typed_row is None:
        cache.typed_row = dataset.x[:, place].copy()
    row = cache.typed_row
    st.number_input(
        say("predict.fill"), 1, int(numbers[-1]), **bound("row", int(numbers[place]), fill)
    )
    if np.array_equal(row, dataset.x[:, place], equal_nan=True):
        if classes := dataset.schema.classes:  # spelt as the prediction is
            actual = classes[int(dataset.y[place])]
        else:
            actual = dataset.frame[target].iloc[dataset.positions[place]]
        st.caption(say("predict.actual", target=target, value=label(actual)))
    else:
        st.caption(say("predict.edited"))
    return row


def _field(column: Column, index: int, row: Floats) -> None:
    """An empty field is an unknown value."""
    name, unknown = escape_for_page(column.name), plain("predict.empty")
    key, value = f"field.{id(workspace().cache)}.{index}", float(row[index])
    known = not math.isnan(value)

    def store(new: Any) -> None:
        is_code = column.kind == "categorical"
        row[index] = math.nan if new is None else new if is_code else _read(new, column)

    if column.kind == "categorical":
        labels = [label(category) for category in column.categories]
        binding = bound(key, int(value) if known else None, store)
        st.selectbox(
            name, range(len(labels)), None, labels.__getitem__, placeholder=unknown, **binding
        )
    elif write := _writer(column):
        text = write(value) if known else ""
        st.text_input(name, placeholder=unknown, **bound(key, text, store))
    else:
        finite = min(max(value, -sys.float_info.max), sys.float_info.max) if known else None
        st.number_input(
            name,
            value=None,
            step=1.0,
            format="%g",
            placeholder=unknown,
            **bound(key, finite, store),
        )


def _writer(column: Column) -> Callable[[float], str] | None:
    """For the values that are typed as text."""
    if column.kind == "date":
        return lambda seconds: date_text(decode_date(seconds))
    if column.format.largest_share:
        return lambda points: f"{number_text(points)}%"
    return clock_text if column.format.clock else None


def _read(typed: str | float, column: Column) -> float:
    """As the cell of a file to predict would be, with the order of day and month chosen there."""
    upload = workspace().new_rows
    order = upload.options.day_first if upload else None
    sure = {} if order is None else {"cell": {"day_first": order}}
    values, findings = Rows(pd.DataFrame({"cell": [typed]}), sure).read("cell", column)
    if any(finding.code.startswith("unreadable") for finding in findings):
        raise DataError(
            f"table.error.not_{column.kind}", column=column.name, examples=a_few([typed])
        )
    workspace().notices += notices_of({column.name: findings})
    return float(values[0])


def answer(shown: Shown, row: Floats) -> None:
    tree, language = shown.model.tree, workspace().language
    result = trace(tree, row)
    # "4 or more" would be untrue of a typed 3.7.
    rules = shown.segments.rules if shown.segments.rules.suit(row) else PlainRules(None)
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(key="first_answer", gap="xsmall"):  # above the form on a phone
        classes = tree.schema.classes
        text = (
            label(result.prediction)
            if classes
            else target_text(tree, float(str(result.prediction)))
        )
        st.header(say("predict.answer", target=tree.schema.target.name, value=text), anchor=False)
        if classes:
            st.html(
                class_bars(shown.model.tree.schema, result.shares, language, counts=False, most=4)
            )
        elif spread := leaf_range(shown.segments, result.leaves[0][0]):
            st.markdown(say(spread))
    with right, st.container(gap="xsmall"):
        if result.n_leaves == 1:
            st.markdown(say("predict.because", rule=rule_in_words(rules.of(result.leaves[0][0]))))
            if note := shrinkage_note(result.leaves[0][0]):
                st.caption(say(note))
        else:
            lines = [
                Message(
                    "predict.part",
                    share=percent(weight),
                    rule=rule_in_words(rules.of(leaf)),
                    value=prediction_text(leaf),
                )
                for leaf, weight in result.leaves
            ]
            st.markdown(
                say("predict.several", count=result.n_leaves)
                + "".join(f"\n- {say(line)}" for line in lines)
            )
        for note in result.missing_notes:
            st.caption(say(note))
    left, right = st.columns([5, 2], gap="small")
    with left:
        TreePicture(shown, "route", HALF, result.leaves[0][0].path, lit=result.weights).show()
    with right, st.container(gap="xsmall"):
        _contributions(tree, row, result.prediction)


def _contributions(tree: Tree, row: Floats, prediction: object) -> None:
    schema, code = tree.schema, tree.schema.positive
    if schema.classes:
        code = schema.classes.index(prediction) if code is None else code
        st.caption(say("predict.contributions.added_to_class", name=schema.class_names[code]))
    else:
        st.caption(say("predict.contributions.added_to_value"))
    parts = contributions(tree, np.ascontiguousarray(row[:, None]), code)[:, 0]
    st.html(
        f'<div class="dt-steps">{contribution_bars(tree, parts, code, workspace().language)}</div>'
    )
    if tree.is_imported and tree.costs is not None:
        st.caption(say("imported.weighted"))


def whole_file(shown: Shown) -> None:
    work, tree = workspace(), shown.model.tree

    uploader("new_rows", say("predict.upload"), work.set_new_rows)
    if (upload := work.new_rows) is None:
        return
    name, can_add = upload.name, 0 < len(tree.schema.classes) <= _MOST_CLASSES
    every_class = can_add and work.choice("every_class", (True,), False)

    def predicted() -> tuple[tuple[pd.DataFrame, int], Reading, list[Notice]]:
        rows = read_rows(upload, tree.schema)
        frame, notices = scored(tree, rows, work.language, every_class=every_class)
        return (frame, len(rows.columns)), rows.reading, notices

    def read() -> tuple[tuple[pd.DataFrame, int], Reading, list[Notice]]:
        key = "file", upload, work.settings, work.given, work.language, every_class
        with working("predict.working", key not in work.cache.bulky):
            return work.cache.bulky.get(key, predicted)

    if (result := read_with_controls("new_rows", upload, read, work.set_new_rows)) is None:
        return
    frame, n_own = result
    with st.container(horizontal=True, vertical_alignment="center"):
        file_name = f"{PurePath(name).stem}-predicted.csv"
        download_rows(
            say("predict.download"),
            lambda: frame,
            frame[:_PREVIEW_ROWS],
            len(frame),
            file_name,
            type="primary",
        )
        st.markdown(say("predict.done", rows=len(frame), name=name), width="stretch")
        if can_add:
            st.toggle(say("predict.every_class"), **remembered("every_class", False))
    order = [*frame.columns[n_own:], *frame.columns[:n_own]]
    session.grid(
        frame[:_PREVIEW_ROWS][order].set_axis(pd.RangeIndex(len(frame[:_PREVIEW_ROWS])) + 1)
    )
