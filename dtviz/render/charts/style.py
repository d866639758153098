"""What all the charts share. They set no text or paper colour, so they suit either theme."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import plotly.graph_objects as go

from dtviz.dataset.schema import Column
from dtviz.kernels import Floats, Longs
from dtviz.render.text_layout import printable, shorten, tell_apart, width

Figure = Any  # plotly.graph_objects.Figure, which ships no types
Spec = dict[str, Any]

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "pentagon")
_LONGEST_BESIDE = 125  # pixels
_HATCHINGS = ("", "/", ".", "\\", "x", "-", "|", "+")
LEGEND_ON_TOP = {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom", "traceorder": "normal"}


def figure(traces: Sequence[Spec], height: int, right: float = 8, **layout: Any) -> Figure:
    # Plotly widens a margin that is too narrow, but only by drawing the whole chart again.
    left = max(_room_for(spec) for name, spec in layout.items() if name.startswith("yaxis"))
    across = layout["xaxis"]
    bottom = 8 + 32 * bool(across["title"]["text"]) + 28 * across.get("showticklabels", True)
    base = {
        "height": height,
        "margin": {"l": left, "r": right, "t": 32, "b": bottom},
        "showlegend": False,
        "legend": LEGEND_ON_TOP,
        "dragmode": False,
        "font": {"size": 13},
    }
    # Checking every property takes longer than all the rest, so only the tests do it.
    return go.Figure({"data": list(traces), "layout": base | layout}, _validate=False)


def _room_for(y_axis: Spec) -> float:
    if "ticklabelposition" in y_axis:
        return 8
    ticks = y_axis.get("ticktext", ["0.00"])
    widest = max(width(html.unescape(tick), 13) for tick in ticks)
    return widest + (52 if y_axis["title"]["text"] else 28)


def escaped(text: str, most: float = 600) -> str:
    """Users' text, at most so many pixels wide. Plotly would read tags and LaTeX in it."""
    return html.escape(shorten(printable(text), 13, most), quote=False).replace("$", "&#36;")


def all_escaped(names: Sequence[str], most: float) -> list[str]:
    return [escaped(name, most) for name in tell_apart(names, 13, most)]


def axis(title: str = "", **settings: Any) -> Spec:
    usual = {"automargin": True, "zeroline": False, "tickfont": {"size": 13}}
    return {"title": {"text": title, "standoff": 14 if title else 0}, **usual, **settings}


def feature_axis(column: Column, title: str, **settings: Any) -> Spec:
    return axis(title, type="date" if column.kind == "date" else "linear", **settings)


def name_axis(names: Sequence[str], most: float = 190, **settings: Any) -> Spec:
    """Names at the places 0, 1, …, so that two that shorten alike stay apart."""
    ticks: Spec = {
        "tickvals": list(range(len(names))),
        "ticktext": all_escaped(names, most),
    }
    return axis(showgrid=False, fixedrange=True, **ticks, **settings)


def bar_rows(names: Sequence[str], thickness: int, gap: int) -> tuple[int, Spec]:
    """The height and layout for one row of bars for each name, the first on top.

    Long names go above their bars. Beside them, they would leave no room on a phone.
    """
    place: Spec = {"range": [len(names) - 0.5, -0.5]}
    if max(width(name[:40], 13) for name in names) > _LONGEST_BESIDE:
        gap += 16
        place |= {"ticklabelposition": "inside top", "ticklabelshift": thickness // 2 - 1}
        place |= {"ticklabeloverflow": "allow", "range": [len(names) - 0.5, -0.8]}
    layout = {"yaxis": name_axis(names, 370, **place), "bargap": gap / (thickness + gap)}
    return (thickness + gap) * len(names), layout


def on_axis(column: Column, values: Any) -> Any:
    """Plotly counts time in milliseconds."""
    return values * 1000 if column.kind == "date" else values


def hatching(index: int) -> Spec:
    """So that stacked or grouped bars differ in more than colour."""
    shape = _HATCHINGS[index % len(_HATCHINGS)]
    return {"shape": shape, "fillmode": "overlay", "fgcolor": "white", "size": 6, "solidity": 0.2}


def vertical_line(at: float, colour: str, dash: str = "solid") -> Spec:
    line = {"color": colour, "width": 2, "dash": dash}
    return {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def some_of(count: int, most: int) -> Longs:
    """Evenly spaced positions, for a scatter of too many points."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def thinned(across: Floats, heights: Floats, segments: int) -> Longs:
    """The highest and lowest point of each segment of a curve, so that no peak is lost."""
    if len(heights) <= 4 * segments:
        return np.arange(len(heights))
    # Segments of equal count and of equal width: the first for where rows crowd, the second
    # for the tails.
    finite, steps = across[np.isfinite(across)], np.linspace(0, 1, segments)
    by_width = np.searchsorted(across, finite[0] * (1 - steps) + finite[-1] * steps)
    edges = np.unique([0, *by_width, *some_of(len(heights), segments), len(heights)])
    kept = {0, len(heights) - 1}
    for start, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        kept |= {start + int(heights[start:end].argmax()), start + int(heights[start:end].argmin())}
    return np.array(sorted(kept))
