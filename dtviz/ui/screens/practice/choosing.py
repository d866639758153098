"""Starts an exercise."""

from dataclasses import replace

import streamlit as st

from dtviz.exercises.exercise import for_a_class, new_seed
from dtviz.exercises.practice import Practice
from dtviz.exercises.request import ALGORITHMS, Request, extras_of
from dtviz.learn.recipes import RECIPES
from dtviz.ui.pages import PRACTICE, go_to
from dtviz.ui.session import guarded, say, switch, workspace


def new_exercise() -> None:
    st.markdown(say("practice.new.intro"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {name: RECIPES[name].title for name in ALGORITHMS}
        algorithm = switch(
            say("settings.algorithm"), names, default="id3", key="exercise.algorithm"
        )
        labels = {name: say(f"practice.new.{name}") for name in extras_of(algorithm)}
        extras = st.pills(
            say("practice.new.with"),
            labels,
            selection_mode="multi",
            format_func=labels.__getitem__,
            key=f"exercise.extras.{algorithm == 'cart'}:{workspace().language}",
        )
    request = Request(algorithm, 0, **dict.fromkeys(extras, True))
    with st.container(horizontal=True):
        start_button("practice.new.start", request)
        if (practice := workspace().practice) and practice.question:
            st.button(say("practice.new.continue"), on_click=go_to, args=(PRACTICE,))


def start_button(code: str, like: Request) -> None:
    """Starts an exercise of that kind, from a new seed."""

    def start() -> None:
        work = workspace()
        (exercise,) = for_a_class(replace(like, seed=new_seed()), 1, work.language)
        work.practice = Practice(exercise)
        go_to(PRACTICE)

    st.button(say(code), icon=":material/edit:", type="primary", on_click=guarded(start))
