"""Grow the tree of an exercise by hand, with every step checked."""

import streamlit as st

from dtviz.ui import session, shell
from dtviz.ui.screens.practice import asking, choosing, material, summary

work = shell.enter("practice")
if (practice := work.practice) is None:
    choosing.new_exercise()
    session.end_page()

practice.set_language(work.language)
material.heading(practice)
left, right = st.columns(2, gap="medium")
if question := practice.question:
    with left:
        material.rows(practice)
        material.rules_and_formulas(practice)
    with right:
        asking.ask(practice, question)
        material.tree(practice)
else:
    with left:
        summary.outcomes(practice)
    with right:
        material.tree(practice)
        material.rows(practice)
