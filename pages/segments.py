"""The leaves from the highest rate down, and how many of the cases they capture."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens.segments import SegmentsView
from dtviz.ui.session import say

shell.enter("segments")
view = SegmentsView(session.fitted_or_stop())

with st.container(horizontal=True, vertical_alignment="center"):
    st.title(say("segments.title"), anchor=False)
    view.pick_class()
headline = st.container()
view.table()
with headline:
    view.headline(finding := view.finding())
view.how_deep(finding)
