"""Every feature's score at the selected node, and the arithmetic behind it."""

import streamlit as st

from dtviz.analysis.explaining.reasons import verdict
from dtviz.ui import session, shell
from dtviz.ui.screens import gains
from dtviz.ui.screens.tree import node_panel
from dtviz.ui.session import say
from dtviz.ui.widgets import arithmetic, own_split

work = shell.enter("gains")
fitted = session.fitted_or_stop()
why = fitted.explain(work.node)

with st.container(gap="xsmall"):
    node_panel.breadcrumb(why.node)
    gains.heading(why)
    st.markdown(say(verdict(why)))
own_split.banner(fitted)

if why.as_grown.weight:
    left, right = st.columns([5, 3], gap="medium")
    with left:
        measure = gains.pick_measure(why)
        gains.bars(why, measure)
    with right:
        feature = gains.feature_card(why, measure)
    if (section := session.folded("working.show", ":material/function:")).open:
        with section:
            arithmetic.show_working(why, feature, measure)
    if (section := session.folded("check.title", ":material/fact_check:")).open:
        with section:
            arithmetic.check_my_answer(why, feature, measure)
    arithmetic.solution_button(why)
