"""The sidebar's section for the class of interest, and for what it costs to miss a row of it."""

import streamlit as st

from dtviz.learn.options import MOST_COST, Options
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.render.text_layout import shorten
from dtviz.tree.numbers import number_text
from dtviz.ui.session import bound, briefly, folded, plain, say, workspace


def class_of_interest() -> None:
    """It is hidden for a small table, which is usually homework."""
    work, place = workspace(), st.empty()
    dataset, options = work.cache.dataset, work.settings.resolve(work.cache.dataset)
    is_set = options.positive is not None or options.costs is not None
    if len(dataset.schema.classes) < 2 or not (is_set or dataset.n_cases >= PRACTICAL_FROM):
        return
    names, code = dataset.schema.class_names, options.with_positive(dataset).schema.positive
    name = None if code is None else names[code]
    cost = _cost_of_a_miss(options, dataset.schema.classes, code)
    title = "none" if name is None else "named" if cost in (1, None) else "with_cost"
    brief = shorten(name or "", 14, 110)
    with place:
        section = folded(
            f"interest.title.{title}", key="interest", name=brief, cost=f"{cost or 1:g}"
        )
    if not section.open:
        return

    def change(name: str | None, cost: float | None) -> None:
        work.configure(work.settings.with_interest(name, cost or 1.0))

    with section:
        st.selectbox(
            say("interest.class"),
            names,
            index=None if len(names) > 2 else 0,  # of two classes, one always is
            format_func=briefly(names, 180),
            placeholder=plain("settings.no_limit"),
            help=say("interest.class_help"),
            **bound("interest.class", name, lambda new: change(new, cost)),
        )
        if name is not None:
            binding = bound("interest.cost", cost, lambda new: change(name, new))
            label = say("interest.cost")
            st.number_input(label, 1 / MOST_COST, MOST_COST, step=1.0, format="%g", **binding)
        if cost is None:
            st.caption(say("interest.own_costs"))
        elif name is not None:
            sentence = "interest.equal" if cost == 1 else "interest.meaning"
            st.caption(say(sentence, name=brief, cost=number_text(cost)))


def _cost_of_a_miss(
    options: Options, classes: tuple[object, ...], code: int | None
) -> float | None:
    """Against a false alarm. None if a project has costs that one number cannot tell."""
    if isinstance(given := options.costs or {}, str):
        return None
    costs = [given.get(value, 1.0) for value in classes]
    own = costs[0] if code is None else costs.pop(code)
    return own / costs[0] if len(set(costs)) == 1 else None
