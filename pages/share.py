"""A link, a report, pictures, rules, code and saved files."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens import sharing
from dtviz.ui.session import say

shell.enter("share")
fitted = session.fitted_or_stop()

st.title(say("share.title"), anchor=False)
left, right = st.columns([5, 3], gap="medium", border=True)
with left:
    page = sharing.link()
with right:
    sharing.report(fitted)
sharing.homework(fitted)

tab, place = session.tabs("share.tab", ("pictures", "text", "code", "files"))
with place:
    if tab == "pictures":
        sharing.pictures(fitted)
    elif tab == "files":
        sharing.files(fitted, page)
    else:
        sharing.listing(fitted, tab)
