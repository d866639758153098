"""Plays the growth of the tree, one split a step, without moving the picture."""

import time

import streamlit as st

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import own_measure, ranking
from dtviz.analysis.explaining.reasons import verdict
from dtviz.i18n import Message
from dtviz.render.markdown import escape_for_page
from dtviz.render.panels import rival_bars
from dtviz.render.text_layout import shorten_all
from dtviz.render.wording import MOST_CATEGORIES, row_count, rule_message
from dtviz.tree.arrays import Path
from dtviz.ui.screens.tree import node_panel
from dtviz.ui.screens.tree.region_panel import region_panel
from dtviz.ui.session import bound, remembered, say, workspace
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.picture import TreePicture

_SECONDS_A_STEP = 2.0
_FEW_ROWS, _MOST_BRANCHES, _MOST_CHOICES = 40, 12, 8


class Stepper:
    def __init__(self, fitted: Fitted) -> None:
        self.work, self.fitted = workspace(), fitted
        tree = fitted.fit.tree
        # Depth first, as a textbook grows them.
        self.splits = fitted.memo.get(
            "steps", lambda: [node for node in tree.preorder() if not tree.is_leaf[node]] or [0]
        )
        self.step: int = self.work.choice("step", range(len(self.splits)), 0)
        self.guessing: bool = self.work.choice("guess_first", (True,), False)
        self.work.select(tree.path(self.splits[self.step]))

    @property
    def is_revealed(self) -> bool:
        return not self.guessing or self.work.view.get("guess") is not None

    def go(self, step: int) -> None:
        self.work.view |= {"step": step, "guess": None}
        st.session_state["stepped_at"] = time.monotonic()

    def go_to(self, path: Path) -> None:
        if (node := self.fitted.fit.tree.find(path)) in self.splits:
            self.go(self.splits.index(node))

    def _controls(self) -> None:
        last = self.step == len(self.splits) - 1
        playing = st.session_state.get("playing", False) and not last and not self.guessing
        st.session_state["playing"] = playing
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            back, on = (self.step - 1,), (self.step + 1,)
            st.button(
                say("steps.back"),
                icon=":material/chevron_left:",
                disabled=not self.step,
                on_click=self.go,
                args=back,
            )
            st.button(
                say("steps.next"),
                icon=":material/chevron_right:",
                type="primary",
                disabled=last,
                on_click=self.go,
                args=on,
            )
            label, icon = ("pause", "pause") if playing else ("play", "play_arrow")
            st.button(
                say(f"steps.{label}"),
                "play",
                icon=f":material/{icon}:",
                disabled=self.guessing,
                on_click=self._play,
                args=(not playing, last),
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                say("steps.position", step=self.step + 1, steps=len(self.splits)), width="stretch"
            )
            st.toggle(say("steps.guess_first"), **remembered("guess_first", False))
        if playing:
            st.fragment(self._tick, run_every=_SECONDS_A_STEP / 4)()

    def picture(self, detailed: bool) -> None:
        TreePicture(
            self.fitted,
            "steps",
            selected=self.work.node,
            on_select=self.go_to,
            step=(self.work.node, self.is_revealed),
            detailed=detailed,
        ).show()

    def panel(self, why: Explanation, with_regions: bool) -> None:
        node = why.node
        with st.container(key="first_steps", gap="xsmall"):  # above the picture on a phone
            self._controls()
            if self.guessing and not node.is_leaf:
                self._ask(why)
        if with_regions:
            made = set(self.splits[: self.step + self.is_revealed])
            region_panel(self.fitted, self.go_to, made.__contains__)
        with st.container(gap="xsmall"):
            st.subheader(say(rule_message(node.rule, MOST_CATEGORIES)), anchor=False)
            node_panel.contents(why.node, why.criterion)
        if not self.is_revealed and not node.is_leaf:
            node_panel.show_rows(why)
            return
        st.markdown(say(verdict(why)))
        with st.container(gap="xsmall"):
            st.caption(say("node.rivals", measure=own_measure(why.fit).word))
            st.html(rival_bars(why, self.work.language))
        _rows_divided(why)

    def _ask(self, why: Explanation) -> None:
        names = _choices(why)
        guess = self.work.choice("guess", names, None)
        labels = dict(zip(names, map(escape_for_page, shorten_all(names, 14, 270)), strict=True))
        binding = bound("guess", guess, self.work.setter("guess"))
        st.pills(say("steps.ask"), names, format_func=labels.__getitem__, wrap=True, **binding)
        if guess == why.node.feature:
            st.success(say("steps.right"), icon=":material/check:")
        elif guess is not None and why.features["tied"][guess]:
            st.success(say("steps.tied", feature=guess), icon=":material/check:")
        elif guess is not None:
            st.warning(say("steps.wrong", feature=why.node.feature), icon=":material/close:")

    def _play(self, playing: bool, from_the_start: bool) -> None:
        st.session_state["playing"] = playing
        self.go(0 if from_the_start else self.step)

    def _tick(self) -> None:
        if time.monotonic() - st.session_state["stepped_at"] >= _SECONDS_A_STEP:
            self.go(self.step + 1)
            st.rerun()


def _choices(why: Explanation) -> list[str]:
    """The feature taken and its strongest rivals, in the order of the table."""
    features = why.features
    best = dict.fromkeys([str(why.node.feature), *ranking(why, own_measure(why.fit))])
    offered = [name for name in best if features["reason"][name] != "constant"][:_MOST_CHOICES]
    return [name for name in features.index if name in offered]


def _rows_divided(why: Explanation) -> None:
    """Which rows go down which branch: by number if they are few."""
    split = why.split_table(why.node.feature) if why.node.feature else None
    if split is None:
        return
    numbers, lines = why.fit.dataset.numbers[why.searched_rows[0]], []
    for branch, condition in [*enumerate(split.conditions[:_MOST_BRANCHES]), (-1, None)]:
        rows = numbers[split.row_branches == branch].tolist()
        if condition or rows:
            name = condition.message(4) if condition else Message("working.missing")
            counted = split.counted(split.branches[branch])
            weight = counted.weight if condition else split.missing_rows
            listed = (
                Message("steps.numbers" if rows[1:] else "steps.number", rows=rows)
                if 0 < len(rows) <= _FEW_ROWS
                else row_count(weight)
            )
            lines.append("- " + say("steps.branch", branch=name, rows=listed))
    with st.container(gap="xsmall"):
        st.caption(say("steps.divided"))
        st.markdown("\n".join(lines))
