"""The widgets that set an algorithm, a preset and the options, in the sidebar or a column."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from dtviz.i18n import Message
from dtviz.learn.options import SIZE_LIMITS, SPECS, applies, choices, preset_for
from dtviz.learn.recipes import PRESETS, RECIPES
from dtviz.tree.numbers import number_text, percent
from dtviz.ui.session import bound, plain, say, switch, workspace
from dtviz.ui.state.settings import SHARED, Settings

_CLASS_OPTIONS = ("positive", "costs")  # these have controls of their own


def describe(settings: Settings, *, skip: tuple[str, ...] = ()) -> list[Message]:
    """The options set by hand, each in a few words."""
    return [
        _option_text(name, value)
        for name, value in settings.chosen
        if name not in (*skip, *_CLASS_OPTIONS)
    ]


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
        self.dataset = workspace().cache.dataset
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

        presets = {
            preset: say(f"settings.presets.{preset}")
            for preset in PRESETS
            if preset == preset_for(self.options.recipe, preset)
        }
        binding = self._bound(
            "preset", settings.own_preset, lambda p: replace(self.settings, preset=p)
        )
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
            for name in SIZE_LIMITS:
                self._number(name, placeholder=plain("settings.no_limit"))

    def details(self, *, with_shared: bool = False) -> None:
        """The shared options are set in the sidebar alone."""
        options = self.options
        for name, spec in SPECS.items():
            is_folded = spec.in_app and name not in SIZE_LIMITS + (() if with_shared else SHARED)
            is_in_force = not spec.pruning or options.prune in spec.pruning
            if not (is_folded and is_in_force and applies(name, options.recipe)):
                continue
            if spec.kind == "choice":
                self._choice(name)
            elif spec.kind == "switch":
                label, meaning = say(f"settings.option.{name}"), say(f"settings.help.{name}")
                st.checkbox(label, help=meaning, **self._option(name))
            elif not isinstance(getattr(options, name), tuple):  # rows are picked on Prune
                self._number(name)

    def summary(self) -> None:
        """Says which of the folded options differ from the preset's."""
        with st.empty():
            if changed := describe(self.settings, skip=SIZE_LIMITS):
                names = [
                    name
                    for name, _ in self.settings.chosen
                    if name not in SIZE_LIMITS + _CLASS_OPTIONS
                ]
                with st.container(gap=None):
                    st.caption(say("settings.changed", options=changed))
                    st.button(
                        say("settings.reset"),
                        f"{self.name}.reset",
                        type="tertiary",
                        on_click=lambda: self.change(self.settings.without(*names)),
                    )

    def _choice(self, name: str) -> None:
        allowed = choices(name, self.options.recipe, self.dataset.schema)
        label = say(f"settings.option.{name}")
        if name == "prune":
            kinds = {kind or "none": plain(_option_text(name, kind)) for kind in allowed}
            binding = self._bound(
                name,
                self.options.prune or "none",
                lambda kind: self.settings.with_options(prune=None if kind == "none" else kind),
            )
            st.selectbox(label, kinds, format_func=kinds.__getitem__, **binding)
        elif len(allowed) > 1:
            texts = {str(value): say(_option_text(name, value)) for value in allowed}
            switch(label, texts, **self._option(name))

    def _number(self, name: str, **looks: Any) -> None:
        spec, label = SPECS[name], say(f"settings.option.{name}")
        looks |= {} if spec.kind == "whole" else {"step": spec.step, "format": "%g"}
        looks |= {"help": say(f"settings.help.{name}"), **self._option(name)}
        st.number_input(label, spec.least, spec.most, value=None, **looks)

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
