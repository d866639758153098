"""One row with its path lit, or a file of rows."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens import prediction
from dtviz.ui.session import say

shell.enter("predict")
fitted = session.fitted_or_stop()

st.title(say("predict.title", target=fitted.fit.tree.schema.target.name), anchor=False)
tab, place = session.tabs("predict.tab", ("row", "file"))
with place:
    if tab == "file":
        prediction.whole_file(fitted)
    else:
        left, right = st.columns([1, 3], gap="medium")
        with left:
            row = prediction.row_form(fitted)
        with right:
            prediction.answer(fitted, row)
