"""What the student works from: the rows, the rules, and the tree as far as it has been grown."""

from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from dtviz.analysis.evaluating.pruning_curve import first_decisions
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.solving import as_grown
from dtviz.exercises.practice import Practice
from dtviz.exercises.questions import Pruning
from dtviz.export.sheets.formats import Html, Markdown
from dtviz.export.sheets.sheet import formulas, rows_table, rules, validation_table
from dtviz.learn.fitting import Fit
from dtviz.render.picture.arrangement import Room
from dtviz.ui.pages import PRACTICE
from dtviz.ui.session import say, workspace
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.downloads import download
from dtviz.ui.widgets.picture import TreePicture

_WIDTH, _HEIGHT = 440, 330


def heading(practice: Practice) -> None:
    exercise = practice.exercise
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(say("practice.title", **exercise.sheet().facts), anchor=False)
        with st.popover(say("practice.share"), icon=":material/share:", type="tertiary"):
            base = (st.context.url or "").rstrip("/").removesuffix(f"/{PRACTICE}")
            st.code(f"{base}/{PRACTICE}?{urlencode({'exercise': exercise.code})}", language=None)
            st.caption(say("practice.link_note"))
            download(
                say("practice.questions"), exercise.questions, f"{exercise.code}-questions.html"
            )
        if practice.question:
            st.button(say("practice.end"), type="tertiary", on_click=practice.end)


def rows(practice: Practice) -> None:
    """Those of the node in question are marked."""
    fit, question = practice.exercise.model.fitted, practice.question
    out, marked = Html(workspace().language), list[int]()
    if question and not isinstance(question, Pruning):
        marked = Explanation(as_grown(fit), question.node.path).row_numbers()[0].tolist()
    tables = [rows_table(out, fit.dataset, marked)]
    if fit.held_out and not marked:
        tables = [
            validation_table(out, fit.held_out),
            out.paragraph(out.say("practice.training_rows")),
            *tables,
        ]
    st.caption(say(practice.exercise.story))
    st.html(f'<div class="dt-rows">{"".join(tables)}</div>')


def rules_and_formulas(practice: Practice) -> None:
    sheet, out = practice.exercise.sheet(), Markdown(workspace().language)
    with st.expander(say("practice.rules")):
        st.markdown(out.together(out.bullets(list(map(say, rules(sheet)))), formulas(out, sheet)))


def tree(practice: Practice) -> None:
    """Splits that are still to be found stay hidden."""
    fit, question = practice.exercise.model.fitted, practice.question
    fitted = _fitted(fit, practice.n_pruning_decisions)
    path = question.node.path if question else None
    step = (
        None if path is None or isinstance(question, Pruning) else (path, practice.is_split_known)
    )
    TreePicture(
        fitted, PRACTICE, Room(_WIDTH, _HEIGHT), selected=path, step=step, height=_HEIGHT
    ).show()


def _fitted(fit: Fit, n_decisions: int) -> Fitted:
    """Kept from run to run, so that the picture holds still."""
    kept = st.session_state.get("practice.picture")
    if kept is None or kept[0] is not fit or kept[1] != n_decisions:
        kept = fit, n_decisions, Fitted(replace(fit, tree=first_decisions(fit, n_decisions)))
        st.session_state["practice.picture"] = kept
    fitted: Fitted = kept[2]
    return fitted
