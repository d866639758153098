"""Lets the visitor overrule the algorithm at a node, and shows what came of it."""

from functools import partial

import streamlit as st

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.learn.overrides import Override
from dtviz.render.wording import rule_message
from dtviz.tree.arrays import path_text
from dtviz.tree.node import Node
from dtviz.ui.session import say, working, workspace
from dtviz.ui.state.table_cache import Fitted

_MOST_TIES, _MOST_LISTED = 3, 40


def take_button(why: Explanation, choice: Override, label: str, key: str) -> None:
    if why.fit.origin:  # the tree could not be grown again below the change
        return
    icon = ":material/block:" if choice is None else ":material/call_split:"
    st.button(
        label, key, icon=icon, on_click=workspace().override, args=(why, choice), size="small"
    )


def is_editing(why: Explanation) -> bool:
    return workspace().view.get("editing") is True and not why.fit.origin


def node_choices(why: Explanation) -> None:
    """The way to the editor, the other winners of a tie, and stopping here."""
    if why.fit.origin or not why.as_grown.weight:
        return
    with st.container(horizontal=True, gap="xsmall"):
        edit = partial(workspace().setter("editing"), True)
        st.button(say("editor.open"), icon=":material/edit:", size="small", on_click=edit)
        if why.node.is_leaf:
            return
        take_button(why, None, say("own.stop"), "stop_here")
        tied = [name for name, one in why.scores().items() if one.tied and not one.chosen]
        for place, feature in enumerate(tied[:_MOST_TIES]):
            take_button(why, feature, say("own.take_tied", feature=feature), f"tied{place}")


def banner(fitted: Fitted) -> None:
    """What the choices made by hand have changed, with Undo and Reset."""
    work, place = workspace(), st.empty()
    if not (count := len(work.settings.overrides)):
        return
    with place.container(border=True, gap="xsmall", key="by_hand"):
        summary = f"{say('own.count', count=count)} {say(_change(fitted))}"
        st.markdown(f"{summary} :gray[{say('own.optimistic')}]", help=say("score.optimistic"))
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            undo, icon = say("app.undo"), ":material/undo:"
            st.button(
                undo, icon=icon, type="tertiary", disabled=not work.earlier, on_click=work.undo
            )
            st.button(say("own.reset"), type="tertiary", on_click=work.reset_overrides)
            menu = st.popover(say("own.list"), type="tertiary", key="choices", on_change="rerun")
    if menu.open:
        with menu:
            _choices(fitted)


def _choices(fitted: Fitted) -> None:
    work, grown = workspace(), fitted.fit.grown
    for path, choice in work.settings.overrides[:_MOST_LISTED]:
        node = Node(grown, grown.find(path))
        code = "own.listed_stop" if choice is None else "own.listed_split"
        text = say(code, rule=rule_message(node.rule, 3), feature=node.feature or "")
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(text, width="stretch")
            label, key = say("own.remove_one"), f"remove.{path_text(path)}"
            st.button(label, key, size="small", on_click=work.remove_override, args=(path,))
    if (more := len(work.settings.overrides) - _MOST_LISTED) > 0:
        st.caption(say("tree.more", count=more))


def _change(fitted: Fitted) -> Message:
    work = workspace()
    usual = work.settings.with_overrides({})
    try:
        with working(
            "score.scoring", not fitted.is_scored or usual not in work.cache.fits
        ) as progress:
            both = work.cache.fitted(usual, progress), fitted
            before, after = (one.evaluation(progress) for one in both)
    except DataError as error:
        return error.message
    metric = after.headline
    return Message(
        f"own.change.{metric}",
        leaves_before=both[0].fit.tree.n_leaves,
        leaves=fitted.fit.tree.n_leaves,
        before=before.score_text(metric, before.scores[metric]),
        after=after.score_text(metric, after.scores[metric]),
    )
