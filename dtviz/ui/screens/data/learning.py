"""The lessons and the exercises."""

import streamlit as st

from dtviz.ui.pages import go_to
from dtviz.ui.screens.practice.choosing import new_exercise
from dtviz.ui.session import say, workspace
from dtviz.ui.state import lessons


def lessons_and_exercises() -> None:
    st.markdown(say("lessons.intro"))
    with st.container(horizontal=True, gap="xsmall"):
        for name in lessons.LESSONS:
            title, text = (say(f"lessons.{name}.{part}") for part in ("title", "text"))
            st.button(title, icon=":material/school:", help=text, on_click=_start, args=(name,))
    new_exercise()
    st.divider()


def _start(name: str) -> None:
    go_to(lessons.start(workspace(), name))
