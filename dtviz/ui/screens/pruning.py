"""The parts of the Prune page. A tree is grown once, and each choice only prunes it."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from dtviz.analysis.evaluating.evaluation import LEAVE_ONE_OUT_UP_TO
from dtviz.analysis.evaluating.pruning_curve import (
    curve_of,
    first_decisions,
)
from dtviz.analysis.explaining.reasons import held_out_score, pruning_score
from dtviz.errors import DataError
from dtviz.i18n import Message, sentences
from dtviz.kernels import Records
from dtviz.learn.fitting import Fit
from dtviz.learn.options import pruning_kinds
from dtviz.render.charts.pruning import error_curve
from dtviz.render.wording import rule_message
from dtviz.tree.arrays import Path
from dtviz.tree.node import Node
from dtviz.tree.numbers import number_text, percent, quantity
from dtviz.ui import session
from dtviz.ui.pages import go_to
from dtviz.ui.session import bound, chart, plain, remembered, say, switch, working, workspace
from dtviz.ui.state.settings import Settings
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.picture import HALF, TreePicture
from dtviz.ui.widgets.row_numbers import parse_row_numbers

_SHARES = tuple(share / 100 for share in range(10, 55, 5))


def pick_method(fitted: Fitted) -> str:
    options = fitted.fit.options
    usual = (options.prune or options.recipe.pruning or "cost-complexity").removesuffix("-pre")
    hidden = {"holdout-pre", "cross-validation" if options.preset == "textbook" else ""} - {usual}
    kinds = [kind for kind in pruning_kinds(options.recipe) if kind not in hidden]
    names = {kind: say(f"prune.method.{kind}") for kind in kinds}
    binding = remembered(f"pruning.{options.algorithm}", usual, kinds)
    return switch(say("settings.option.prune"), names, label_visibility="collapsed", **binding)


def along_curve(fitted: Fitted, method: str) -> None:
    work = workspace()
    # The curve depends on how the tree grows and on the cost, not on how far it is pruned.
    settings = work.settings.for_pruning(method, fitted.fit.options)
    key = method, settings.without("prune", "leaves", "cp", "confidence", "validation")
    with working("prune.tracing", key not in work.cache.bulky) as progress:
        curve = work.cache.bulky.get(
            key, lambda: curve_of(work.cache.fitted(settings, progress).fit, method, progress)
        )
    steps, name = curve.readable_steps, f"prune_at.{method}"
    values = steps["value"].tolist()
    step = values.index(work.choice(name, values, values[curve.choice]))

    def pick(step: int) -> None:
        work.view[name] = values[step]

    pruned = fitted.bulky.get((key, step), lambda: Fitted(curve.fit_at(step)))
    left, right = st.columns([4, 5], gap="medium")
    with left:
        chart(error_curve(curve, work.language, step), "error_curve", pick)
        labels = [
            plain(
                "prune.leaves" if curve.is_tuning else "prune.stop_label",
                leaves=leaves,
                option=Message(f"prune.option.{curve.option}"),
                value=number_text(value),
            )
            for leaves, value in zip(steps["leaves"].tolist(), values, strict=True)
        ]
        if len(steps) > 1:
            binding = bound(f"{name}.{id(curve)}", step, pick)
            st.select_slider(
                say("prune.size"), range(len(steps)), format_func=labels.__getitem__, **binding
            )
    with right:
        errors = steps.iloc[step]
        tree, text = pruned.fit.tree, partial(percent, decimals=1)
        if tree.schema.task == "regression":
            text = partial(quantity, spread=tree.spread / 10)
        elif curve.is_tuning:
            text = partial(quantity, spread=float(steps["held_out"].max()) / 10)
        facts = {name: text(errors[name]) for name in ("training", "held_out", "standard_error")}
        sentence = Message("prune.at", leaves=pruned.fit.tree.n_leaves, **facts)
        is_usual = curve.is_tuning and step == curve.choice
        chosen = settings.with_options(**curve.options_at(step))
        _offer(pruned, sentence, settings.without("leaves") if is_usual else chosen)
        with st.empty():
            if curve.is_tuning:
                st.caption(say("prune.tuned_again"))
            elif (in_use := text(errors["in_use"])) != facts["held_out"]:
                st.caption(say("prune.differs", error=in_use))
        _show(pruned)
    notes = [
        Message(
            "prune.tuned_note" if curve.is_tuning else "prune.one_se_note",
            leaves=int(steps["leaves"][curve.choice]),
        )
    ]
    if work.settings.overrides:
        notes.append(Message("prune.by_hand"))
    if (rows := fitted.fit.source.n_cases) <= LEAVE_ONE_OUT_UP_TO and not curve.is_tuning:
        notes.append(Message("score.method.leave_one_out", rows=rows))
    st.caption(say(sentences(*notes)))


def by_holdout(fitted: Fitted) -> None:
    work = workspace()
    left, right = st.columns([4, 5], gap="medium")
    with left:
        kinds = {kind: say(f"prune.when.{kind}") for kind in ("holdout", "holdout-pre")}
        usual = "holdout-pre" if fitted.fit.options.prune == "holdout-pre" else "holdout"
        kind = switch(
            say("prune.when.title"), kinds, **remembered("holdout_when", usual, list(kinds))
        )
        settings = work.settings.for_pruning(kind, fitted.fit.options)
        settings = settings.with_options(prune=kind, validation=_held_out_rows(fitted.fit))
        whole = session.fitted(settings)
        fit, decisions = whole.fit, whole.fit.decisions
        count = 0 if decisions is None else len(decisions)
        step, selected = work.choice(f"decision.{kind}", range(count + 1), count), None
        if decisions is not None and count:
            with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
                go = work.setter(f"decision.{kind}")
                st.button(say("steps.back"), disabled=step == 0, on_click=go, args=(step - 1,))
                st.slider(
                    say("prune.decisions"), 0, count, **bound(f"decision.{id(fit)}", step, go)
                )
                label = "prune.from_the_start" if step == count else "steps.next"
                st.button(say(label), "decide", on_click=go, args=((step + 1) % (count + 1),))
            if step:
                selected = Node(fit.grown, int(decisions[step - 1]["node"])).path
            st.info(say(_decision(fit, decisions, step)))
        else:
            st.info(say("prune.nothing_to_decide"))
    with right:
        if final := pruning_score(fit):
            _offer(whole, Message("prune.result", leaves=fit.tree.n_leaves, score=final), settings)
        so_far = whole.bulky.get(
            step, lambda: Fitted(replace(fit, tree=first_decisions(fit, step)))
        )
        _show(so_far, selected)


def _held_out_rows(fit: Fit) -> float | tuple[int, ...]:
    work, given = workspace(), fit.options.validation
    numbers = work.table.row_numbers  # the option counts only the rows that have a target
    usual = ", ".join(str(numbers[row - 1]) for row in given) if isinstance(given, tuple) else ""
    typed = str(work.view.get("holdout_rows", usual))
    own = given if isinstance(given, float) else 0.3
    shares = sorted({*_SHARES, own})
    share = remembered("holdout_share", own, shares)
    with st.container(horizontal=True):
        picked = st.select_slider(
            say("prune.share"),
            shares,
            format_func=lambda share: f"{100 * share:.10g}%",
            disabled=bool(typed.strip()),
            **share,
        )
        binding = bound("holdout_rows", typed, work.setter("holdout_rows"))
        st.text_input(say("prune.rows"), placeholder="4, 5, 8, 9, 11-13", **binding)
    if not typed.strip():
        return float(picked)
    rows = np.flatnonzero(np.isin(numbers, parse_row_numbers(typed, int(numbers[-1])))) + 1
    if not len(rows):
        raise DataError("fit.no_rows", target=work.table.target)
    return tuple(rows.tolist())


def _decision(fit: Fit, decisions: Records, step: int) -> Message:
    before = fit.options.prune == "holdout-pre"
    decision = decisions[max(step - 1, 0)]
    as_leaf, as_subtree = (held_out_score(fit, decision[f]) for f in ("as_leaf", "as_subtree"))
    if step == 0:
        return Message(
            "prune.start_before" if before else "prune.start_after",
            score=as_leaf if before else as_subtree,
        )
    node = Node(fit.grown, int(decision["node"]))
    outcome = ("refused" if before else "cut") if decision["cut"] else "made" if before else "kept"
    facts = {"rule": rule_message(node.rule, 4), "feature": node.feature}
    return Message(
        "prune.decision",
        as_leaf=as_leaf,
        as_subtree=as_subtree,
        outcome=Message(f"prune.outcome.{outcome}"),
        **facts,
    )


def _offer(pruned: Fitted, sentence: Message, settings: Settings) -> None:
    def use() -> None:
        workspace().configure(settings, pruned.fit)
        go_to("tree")

    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(say(sentence), width="stretch")
        st.button(say("prune.use"), type="primary", on_click=use)
    with st.empty():
        if (
            most := workspace().settings.options.get("max_leaves")
        ) and pruned.fit.tree.n_leaves > most:
            st.caption(say("prune.lifts_limit", most=most))


def _show(pruned: Fitted, selected: Path | None = None) -> None:
    picture = TreePicture(pruned, "pruned", HALF, selected, grown=pruned.fit.grown)
    picture.show()
    if any(box.pruned for box in picture.view):
        st.caption(say("prune.faint"))
