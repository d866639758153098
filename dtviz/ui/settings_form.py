"""The widgets that set an algorithm, a preset and the options, in the sidebar or a column."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from dtviz.i18n import Message
from dtviz.learn.options import criteria, pruning_kinds
from dtviz.learn.recipes import PRESETS, RECIPES
from dtviz.tree.numbers import number_text, percent
from dtviz.ui.session import bound, plain, say, switch, workspace
from dtviz.ui.settings import SIZE_LIMITS, Settings


def describe(settings: Settings, *, skip: tuple[str, ...] = ()) -> list[Message]:
    """The options set by hand, each in a few words."""
    return [_option_text(name, value) for name, value in settings.chosen if name not in skip]


def _option_text(name: str, value: Any) -> Message:
    if name == "prune":
        return Message(f"settings.pruning.{value or 'none'}")
    if name in ("criterion", "cost"):
        return Message(f"term.{value}" if name == "criterion" else f"settings.costs.{value}")
    if isinstance(value, bool) or value is None:
        shown: object = Message("settings.on" if value else "settings.off")
    elif isinstance(value, tuple):
        shown = Message("tree.rows", count=str(len(value)))
    else:
        shown = percent(value) if name == "validation" else number_text(value)
    return Message("settings.is", name=Message(f"settings.option.{name}"), value=shown)


class SettingsForm:
    def __init__(
        self,
        name: str,
        current: Callable[[], Settings],
        change: Callable[[Settings], None],
        with_algorithm: Callable[[str], Settings],
    ) -> None:
        self.with_algorithm = with_algorithm
        self.name, self.current, self.change = name, current, change
        self.dataset = workspace().desk.dataset
        self.options = self.settings.resolve(self.dataset)

    @property
    def settings(self) -> Settings:
        """Asked afresh, since the fit may drop overrides after the form is drawn."""
        return self.current()

    def main(self) -> None:
        settings, regression = self.settings, self.dataset.schema.task == "regression"
        titles = {n: r.title for n, r in RECIPES.items() if r.regression or not regression}
        binding = self._bound("algorithm", settings.algorithm, self.with_algorithm)
        switch(say("settings.algorithm"), titles, width="stretch", **binding)
        if regression:
            st.caption(say("settings.only_cart"))

        presets = {preset: say(f"settings.presets.{preset}") for preset in PRESETS}
        binding = self._bound("preset", settings.preset, lambda p: replace(self.settings, preset=p))
        with st.container(gap="xsmall"):
            switch(
                say("settings.preset"),
                presets,
                width="stretch",
                help=say("settings.preset_help"),
                **binding,
            )
            in_force = Message(f"settings.presets.{self.options.preset}")
            meaning = Message(f"settings.meaning.{settings.algorithm}.{self.options.preset}")
            st.caption(say("settings.in_force", preset=in_force, meaning=meaning))
        with st.container(horizontal=True, wrap=False):
            self._number("max_depth", 0, placeholder=plain("settings.no_limit"))
            self._number("max_leaves", 1, placeholder=plain("settings.no_limit"))

    def details(self) -> None:
        recipe, options = self.options.recipe, self.options
        if len(allowed := criteria(recipe, self.dataset.schema)) > 1:
            names = {criterion: say(f"term.{criterion}") for criterion in allowed}
            switch(say("settings.option.criterion"), names, **self._option("criterion"))
        self._number("min_samples_split", 2)
        self._number("min_samples_leaf", 1)
        self._number("min_gain", 0.0, step=0.01, format="%g")
        for name in recipe.extras:
            if name == "max_surrogates":
                self._number(name, 0)
            else:
                st.checkbox(
                    say(f"settings.option.{name}"),
                    help=say(f"settings.help.{name}"),
                    **self._option(name),
                )

        kinds = {
            kind: plain(f"settings.pruning.{kind}") for kind in ("none", *pruning_kinds(recipe))
        }
        binding = self._bound(
            "prune",
            options.prune or "none",
            lambda kind: self.settings.with_options(prune=None if kind == "none" else kind),
        )
        st.selectbox(say("settings.option.prune"), kinds, format_func=kinds.__getitem__, **binding)
        if options.prune == "error":
            self._number("confidence", 1e-9, max_value=0.5, step=0.05, format="%g")
            st.checkbox(say("settings.option.subtree_raising"), **self._option("subtree_raising"))
        elif options.prune == "cost-complexity":
            self._number("cp", 0.0, step=0.005, format="%g")
            costs = {cost: say(f"settings.costs.{cost}") for cost in ("errors", "impurity")}
            switch(say("settings.option.cost"), costs, **self._option("cost"))
        elif isinstance(options.validation, float):
            self._number("validation", 1e-9, max_value=1 - 1e-9, step=0.05, format="%g")

    def summary(self) -> None:
        """Says which of the folded options differ from the preset's."""
        with st.empty():
            if changed := describe(self.settings, skip=SIZE_LIMITS):
                names = [name for name, _ in self.settings.chosen if name not in SIZE_LIMITS]
                with st.container(gap=None):
                    st.caption(say("settings.changed", options=changed))
                    st.button(
                        say("settings.reset"),
                        f"{self.name}.reset",
                        type="tertiary",
                        on_click=lambda: self.change(self.settings.without(*names)),
                    )

    def _number(self, name: str, least: float, **looks: Any) -> None:
        label, binding = say(f"settings.option.{name}"), self._option(name)
        st.number_input(
            label, least, value=None, help=say(f"settings.help.{name}"), **looks, **binding
        )

    def _option(self, name: str) -> dict[str, Any]:
        def changed(value: Any) -> Settings:
            if name == "validation":
                return self.settings.with_options(validation=value or self.options.validation)
            usual = self.settings.without(name)
            if value is None or value == getattr(usual.resolve(self.dataset), name):
                return usual
            return self.settings.with_options(**{name: value})

        return self._bound(name, getattr(self.options, name), changed)

    def _bound(self, name: str, value: Any, changed: Callable[[Any], Settings]) -> dict[str, Any]:
        return bound(f"{self.name}.{name}", value, lambda new: self.change(changed(new)))
