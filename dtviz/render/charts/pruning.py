"""Training and cross-validated error against the number of leaves."""

from dtviz.analysis.evaluating.pruning_curve import PruningCurve
from dtviz.i18n import translate
from dtviz.render.charts.style import Figure, Spec, axis, figure, vertical_line
from dtviz.render.palette import ACCENT, MUTED, class_colour, translucent


def error_curve(curve: PruningCurve, language: str = "en", step: int | None = None) -> Figure:
    """A point's custom data is its step."""
    steps, choice = curve.readable_steps, curve.choice
    regression = curve.unpruned.tree.schema.task == "regression"
    measure = "squared_error" if regression else "brier" if curve.is_tuning else "error_rate"
    shown = ".1%" if measure == "error_rate" else ",.4~r"

    def series(column: str, name: str, colour: str, rows: slice = slice(None)) -> Spec:
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "x": steps["leaves"][rows].tolist(),
            "y": steps[column][rows].tolist(),
            "customdata": [[index] for index in steps.index[rows]],
            "name": translate(language, f"prune.{name}"),
            "line": {"color": colour},
            "marker": {"color": colour, "size": 7},
            "unselected": {"marker": {"opacity": 1}},
            "hovertemplate": f"%{{x}}: %{{y:{shown}}}",
        }

    training, held_out = (
        series("training", "training", MUTED),
        series("held_out", "held_out", ACCENT),
    )
    training["line"]["dash"], training["marker"]["symbol"] = "dot", "square"
    held_out["error_y"] = {"array": steps["standard_error"].tolist(), "width": 3}
    held_out["error_y"] |= {"color": translucent(ACCENT, 0.5), "thickness": 1.2}
    star = series("held_out", "one_se", class_colour(1), slice(choice, choice + 1))
    star["mode"] = "markers"
    star["marker"] |= {"symbol": "star", "size": 17}
    many = steps["leaves"].max() > 40
    ticks = [digit * 10**power for power in range(7) for digit in (1, 3)]
    across: Spec = {"type": "log", "tickvals": ticks} if many else {"tickformat": "d"}
    if steps["leaves"].max() <= 12:
        across["dtick"] = "1"
    title = translate(language, f"prune.{measure}")
    at = [] if step is None else [vertical_line(int(steps["leaves"][step]), MUTED, "dash")]
    return figure(
        [training, held_out, star],
        380,
        showlegend=True,
        hoverdistance=40,
        xaxis=axis(translate(language, "term.leaves"), **across),
        yaxis=axis(
            title,
            rangemode="normal" if curve.is_tuning else "tozero",
            tickformat=".1~%" if measure == "error_rate" else "",
        ),
        shapes=[line | {"layer": "below"} for line in at],
    )
