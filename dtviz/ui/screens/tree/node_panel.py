"""The selected node: its path, its rows, and why it is split or is a leaf."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import own_measure
from dtviz.analysis.explaining.reasons import verdict, weighting_note, where_missing_went
from dtviz.i18n import Message, sentences
from dtviz.render.markdown import escape_for_page
from dtviz.render.panels import class_bars, rival_bars
from dtviz.render.text_layout import shorten
from dtviz.render.wording import (
    MOST_CATEGORIES,
    is_overruled,
    mean_text,
    prediction_text,
    rows_and_impurity,
    rule_message,
    shrinkage_note,
    target_text,
)
from dtviz.tree.node import Node
from dtviz.ui.pages import page
from dtviz.ui.session import folded, plain, say, workspace
from dtviz.ui.widgets.downloads import rows_grid

_MOST_CRUMBS, _MOST_BRANCHES = 5, 30


def breadcrumb(node: Node) -> None:
    """Each step back up is a button, and a menu leads down."""
    work = workspace()
    steps = [Node(node.tree, index) for index in node.tree.lineage(node.index)]
    shown = steps if len(steps) <= _MOST_CRUMBS else [steps[0], *steps[1 - _MOST_CRUMBS :]]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="crumbs"):
        for place, step in enumerate(shown):
            text = _crumb(step)
            lead = (
                "" if place == 0 else "› … › " if step.depth != shown[place - 1].depth + 1 else "› "
            )
            label = lead + (f"**{text}**" if step is shown[-1] else text)
            st.button(
                label, f"crumb{place}", type="tertiary", on_click=work.select, args=(step.path,)
            )
        children = sorted(node.children, key=lambda child: -child.weight)[:_MOST_BRANCHES]
        children.sort(key=lambda child: child.index)
        labels = {child.index: _crumb(child) for child in children}
        if len(set(labels.values())) < len(labels):  # long answers may shorten alike
            labels = {index: f"{text} ({n})" for n, (index, text) in enumerate(labels.items(), 1)}
        if labels:
            st.menu_button(
                say("node.go_down"),
                labels,
                key="go_down",
                type="tertiary",
                format_func=labels.__getitem__,
                on_click=lambda: work.select(node.tree.path(st.session_state["go_down"])),
            )


def _crumb(node: Node) -> str:
    if condition := node.condition:
        brief = replace(condition.column, name=shorten(condition.column.name, 14, 130))
        text = replace(condition, column=brief).text(3, workspace().language)
        return escape_for_page(shorten(text, 14, 280))
    return say("node.root")


def heading(node: Node, criterion: str) -> None:
    title = Message("node.leaf", prediction=prediction_text(node))
    with st.container(gap="xsmall"):
        st.subheader(
            say(title if node.is_leaf else Message("node.split", feature=node.feature)),
            anchor=False,
        )
        st.markdown(say(rule_message(node.rule, MOST_CATEGORIES)))
        contents(node, criterion)


def node_panel(why: Explanation) -> None:
    node, language = why.node, workspace().language
    heading(node, why.criterion)
    shrunk = shrinkage_note(node) if node.is_leaf else None
    surprise, shrunk = (shrunk, None) if is_overruled(node) else (None, shrunk)
    st.markdown(say(sentences(surprise, verdict(why))))
    if not (node.weight and why.as_grown.weight):
        return
    if node.stop != "pure":
        with st.container(gap="xsmall"):
            st.caption(say("node.rivals", measure=own_measure(why.fit).word))
            st.html(rival_bars(why, language))
            st.page_link(
                page("gains"),
                label=say("node.see_gains"),
                icon=":material/arrow_forward:",
                icon_position="right",
            )
    if any(notes := [where_missing_went(why), weighting_note(why.fit), shrunk]):
        st.caption(say(sentences(*notes)))


def contents(node: Node, criterion: str) -> None:
    tree = node.tree
    if not node.weight:
        return
    st.caption(say(rows_and_impurity(node.weight, criterion, node.impurity)))
    if tree.schema.classes:
        st.html(class_bars(tree.schema, tree.values[node.index], workspace().language))
    else:
        spread = target_text(tree, node.impurity**0.5)
        st.markdown(say("node.mean", mean=mean_text(node), spread=spread))


def rows_of(why: Explanation) -> None:
    if why.node.weight and (section := folded("node.rows", ":material/table_rows:")).open:
        with section:
            show_rows(why)


def show_rows(why: Explanation) -> None:
    cache, title = workspace().cache, f"({plain('node.weight')})"
    numbers, weights = why.row_numbers()

    def listed(most: int | None) -> pd.DataFrame:
        frame = cache.own_rows(pd.Index(numbers[:most]))
        if (weights < 1).any():
            frame.insert(0, title, weights[:most].round(3), allow_duplicates=True)
        return frame

    rows_grid(listed, len(numbers), "rows.csv")
