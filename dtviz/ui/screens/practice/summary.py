"""The end of a practice: what went right and wrong, and where to go next."""

import streamlit as st

from dtviz.exercises.exercise import Exercise
from dtviz.exercises.practice import Practice
from dtviz.export.sheets.formats import LINE_BREAK, Html
from dtviz.i18n import Message, verbatim
from dtviz.render.wording import rule_message
from dtviz.ui.pages import HOME, go_to
from dtviz.ui.screens.practice.choosing import start_button
from dtviz.ui.session import say, workspace
from dtviz.ui.state.settings import Settings
from dtviz.ui.widgets.downloads import download


def outcomes(practice: Practice) -> None:
    exercise, pairs = (
        practice.exercise,
        list(zip(practice.questions, practice.outcomes, strict=True)),
    )
    right = sum(outcome.result == "right" for outcome in practice.outcomes)
    st.markdown(say("practice.summary.title", right=right, count=len(pairs)))
    with st.container(horizontal=True, gap="xsmall"):
        start_button("practice.summary.again", exercise.request)
        st.button(say("practice.summary.explore"), on_click=_explore, args=(exercise,))
        download(say("practice.solutions"), exercise.solutions, f"{exercise.code}-solutions.html")
    slips = {
        slip: Message(
            "practice.summary.slip", name=question.name, slip=Message(f"check.slip.{slip}")
        )
        for question, outcome in pairs
        for slip in filter(None, outcome.slips)
    }
    if slips:
        st.markdown(say("practice.summary.slips", slips=list(slips.values())))

    out, rows, path = Html(workspace().language), [], None
    for question, outcome in pairs:
        name = out.say(verbatim(question.name))
        if path != (path := question.node.path):
            name = f"{out.bold(out.say(rule_message(question.node.rule)))}{LINE_BREAK}{name}"
        given = LINE_BREAK.join(out.say(verbatim(question.shown(one))) for one in outcome.tries)
        answer = out.say(verbatim(question.answer))
        rows.append([name, given, answer, out.say(f"practice.summary.{outcome.result}")])
    header = [out.say(f"practice.summary.{code}") for code in ("question", "given", "answer")]
    st.html(f'<div class="dt-rows">{out.table([*header, ""], rows)}</div>')


def _explore(exercise: Exercise) -> None:
    """Only now does the table reach the other pages, which would have given the answers away."""
    work, settings = workspace(), Settings.of(**exercise.options)
    with work.change():
        work.open(exercise.all_rows, settings.algorithm)
        work.configure(settings)
    go_to(HOME)
