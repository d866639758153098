"""Lets the visitor overrule the algorithm at a node, and shows what came of it."""

import streamlit as st

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.learn.overrides import Override
from dtviz.ui.session import say, working, workspace
from dtviz.ui.state.table_cache import Fitted

_MOST_TIES = 3


def take_button(why: Explanation, choice: Override, label: str, key: str) -> None:
    if why.fit.origin:  # the tree could not be grown again below the change
        return
    icon = ":material/block:" if choice is None else ":material/call_split:"
    st.button(
        label, key, icon=icon, on_click=workspace().override, args=(why, choice), size="small"
    )


def node_choices(why: Explanation) -> None:
    """The other winners of a tie, and stopping here."""
    if why.node.is_leaf:
        return
    with st.container(horizontal=True, gap="xsmall"):
        tied = [name for name, one in why.scores().items() if one.tied and not one.chosen]
        for place, feature in enumerate(tied[:_MOST_TIES]):
            take_button(why, feature, say("own.take_tied", feature=feature), f"tied{place}")
        take_button(why, None, say("own.stop"), "stop_here")


def banner(fitted: Fitted) -> None:
    """What the choices made by hand have changed, with Undo and Reset."""
    work, place = workspace(), st.empty()
    if not (count := len(work.settings.overrides)):
        return
    with place.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.markdown(f"{say('own.count', count=count)} {say(_change(fitted))}")
            st.caption(say("score.optimistic"))
        st.button(
            say("app.undo"), icon=":material/undo:", disabled=not work.earlier, on_click=work.undo
        )
        st.button(say("own.reset"), on_click=work.reset_overrides)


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
