"""The question in hand, and what became of the last answer."""

import streamlit as st

from dtviz.analysis.explaining.solving import as_grown
from dtviz.errors import DataError
from dtviz.exercises.practice import Practice
from dtviz.exercises.questions import Choice, Pruning, Question
from dtviz.export.sheets.sheet import node_rows
from dtviz.i18n import Message, verbatim
from dtviz.render.wording import rule_message
from dtviz.ui.session import plain, say
from dtviz.ui.widgets.arithmetic import writer

_FIELD, _UNREADABLE = "practice_answer", "practice.unreadable"


def ask(practice: Practice, question: Question) -> None:
    outcome = practice.outcomes[practice.position]
    with st.container(border=True, gap="xsmall"):
        st.caption(say(_position(practice, question)))
        st.markdown(say(question.prompt))
        help_label = say("practice.show_answer" if outcome.has_hint else "practice.get_hint")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if question.choices:
                _buttons(practice, question)
            else:
                _field(practice)
            st.button(
                help_label,
                "practice_help",
                icon=":material/lightbulb:",
                type="tertiary",
                on_click=practice.help,
            )
        _found_so_far(practice, question)
    with st.container(gap="xsmall"):
        if unreadable := st.session_state.pop(_UNREADABLE, None):
            st.warning(say(unreadable))
        elif outcome.has_hint:
            _hint(practice, question)
        elif practice.position:
            _last_answer(practice)


def _position(practice: Practice, question: Question) -> Message:
    node, count = question.node, len(practice.questions)
    rows = node_rows(as_grown(question.sheet.fit), node)
    if isinstance(question, Pruning):
        rows = Message("practice.new.validation")
    number = practice.position + 1
    return Message(
        "practice.position", number=number, count=count, node=rule_message(node.rule), rows=rows
    )


def _answer(practice: Practice, position: int, given: str) -> None:
    """A second click on the same button must not answer the next question."""
    try:
        if position == practice.position:
            practice.answer(given)
    except DataError as error:
        st.session_state[_UNREADABLE] = error.message


def _field(practice: Practice) -> None:
    def submit() -> None:
        if typed := st.session_state[_FIELD].strip():
            _answer(practice, practice.position, typed)

    with (
        st.form("practice_form", clear_on_submit=True, border=False, width=250),
        st.container(horizontal=True, wrap=False, gap="xsmall"),
    ):
        st.text_input(
            say("practice.value"),
            key=_FIELD,
            placeholder=plain("practice.placeholder"),
            label_visibility="collapsed",
            autocomplete="off",
        )
        st.form_submit_button(say("practice.check"), type="primary", on_click=submit)


def _buttons(practice: Practice, question: Question) -> None:
    for place, choice in enumerate(question.choices):
        st.button(
            say(verbatim(choice)),
            f"practice_choice.{practice.position}.{place}",
            on_click=_answer,
            args=(practice, practice.position, str(place)),
        )


def _found_so_far(practice: Practice, question: Question) -> None:
    results = [
        Message("practice.result", name=earlier.short_name, answer=earlier.answer)
        for earlier in practice.questions[: practice.position]
        if earlier.node.path == question.node.path and not isinstance(earlier, Choice)
    ]
    if results and not isinstance(question, Pruning):
        st.caption(say("practice.so_far", results=results))


def _hint(practice: Practice, question: Question) -> None:
    outcome = practice.outcomes[practice.position]
    if outcome.slips:
        slip = Message(f"check.slip.{outcome.slips[-1]}") if outcome.slips[-1] else ""
        given = question.shown(outcome.tries[-1])
        st.warning(say("practice.wrong", given=given, slip=slip), icon=":material/close:")
    if outcome.helps or not outcome.slips[-1]:
        formulas = "".join(f"\n\n${line.latex}$" for line in question.formulas)
        st.info(say(question.hint) + formulas, icon=":material/lightbulb:")


def _last_answer(practice: Practice) -> None:
    last = practice.position - 1
    question, outcome = practice.questions[last], practice.outcomes[last]
    facts = {"name": question.name, "answer": question.answer, "reason": question.reason or ""}
    if outcome.is_right:
        st.success(say("practice.right", **facts), icon=":material/check:")
        return
    st.info(say("practice.shown", **facts))
    if steps := question.working:
        with st.expander(say("working.show")):
            st.markdown(writer().steps(steps))
