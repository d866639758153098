"""For a numeric feature, gain against every candidate cut."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens import thresholds
from dtviz.ui.screens.tree import node_panel
from dtviz.ui.session import say
from dtviz.ui.widgets import arithmetic, own_split

work = shell.enter("thresholds")
fitted = session.fitted_or_stop()
why = fitted.explain(work.node)

with st.container(gap="xsmall"):
    node_panel.breadcrumb(why.node)
    feature = thresholds.heading(why)
own_split.banner(fitted)

if feature:
    left, right = st.columns([5, 3], gap="medium")
    with right, st.container(border=True):
        split = thresholds.cut_card(why, feature)
    with left:
        thresholds.curve(fitted, why, feature, split)
    if split and (section := session.folded("working.show", ":material/function:")).open:
        section.markdown(arithmetic.writer().split(split, ratio=why.ranked_by == "gain_ratio"))
    st.caption(say("thresholds.how"))
