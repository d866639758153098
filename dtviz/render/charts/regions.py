"""The regions of a tree on the plane of two features, or its step function over one."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from dtviz.analysis.evaluating.regions import Cut, Regions, Span
from dtviz.dataset.cells import label
from dtviz.dataset.schema import Column
from dtviz.kernels import Flags, Floats
from dtviz.render.charts import style
from dtviz.render.charts.style import Figure, Spec, escaped, on_axis
from dtviz.render.palette import ACCENT, INK, MUTED, translucent
from dtviz.render.picture.legend import Legend
from dtviz.render.text_layout import width
from dtviz.render.wording import leaf_support, prediction_text
from dtviz.tree.node import Node

_HEIGHT = 380
_PLOT = (300, 290)  # pixels, at least; labels that are apart at this size stay apart
_GRID = 20  # invisible points along each axis, which take the clicks
_LINE = "#7C8294"


def region_map(regions: Regions, language: str = "en", selected: int | None = None) -> Figure:
    """A click on a region gives its node."""
    legend, (across, up) = Legend.of(regions.tree), regions.columns
    is_steps = regions.has_one_feature and not up.categories
    shapes = []
    for end in regions.ends:
        node = Node(regions.tree, end)
        shade = legend.shade(node) if legend.rare is not None else 0.1 if is_steps else 0.2
        is_lit = selected and selected in regions.tree.lineage(end)
        fill = translucent(legend.colour(node), shade + 0.15 * bool(is_lit))
        shapes += _rectangles(regions, end, fillcolor=fill, line={"width": 0}, layer="below")
    for cut in regions.cuts:
        ends = ((cut.at, cut.at), cut.span)[:: -1 if cut.axis else 1]
        line = (
            {"color": ACCENT, "width": 3}
            if cut.node == selected
            else {"color": _LINE, "width": 1.3}
        )
        shapes.append(
            {"type": "line", "line": line | {"dash": "dot" if is_steps else "solid"}}
            | _corners(regions, *ends)
        )
    if selected in regions.areas and selected:
        shapes += _rectangles(regions, selected, line={"color": ACCENT, "width": 3})
    traces = [*_rows(regions, legend), *([_steps(regions)] if is_steps else [])]
    titles = style.all_escaped([across.name, up.name], 190)
    return style.figure(
        [*traces, _targets(regions, language)],
        _HEIGHT,
        shapes=shapes,
        annotations=list(_labels(regions)),
        showlegend=0 < len(legend.class_colours) <= 6,
        hovermode="closest",
        xaxis=_axis(across, titles[0], regions.areas[0][0][0]),
        yaxis=_axis(up, titles[1], regions.areas[0][1][0]),
    )


def _axis(column: Column, title: str, span: Span) -> Spec:
    shown = [on_axis(column, end) for end in span]
    if column.categories:
        return style.name_axis(list(map(label, column.categories)), 90, title=title, range=shown)
    return style.feature_axis(column, title, showgrid=False, fixedrange=True, range=shown)


def _corners(regions: Regions, across: Span, up: Span) -> Spec:
    x0, x1 = (on_axis(regions.columns[0], end) for end in across)
    y0, y1 = (on_axis(regions.columns[1], end) for end in up)
    return {"x0": x0, "x1": x1, "y0": y0, "y1": y1}


def _rectangles(regions: Regions, node: int, **looks: object) -> list[Spec]:
    spans = product(*regions.areas[node])
    return [{"type": "rect", **looks} | _corners(regions, *pair) for pair in spans]


def _rows(regions: Regions, legend: Legend) -> Iterator[Spec]:
    """Rows of one category are scattered over its band, so that they do not hide each other."""
    scatter = np.random.default_rng(0).uniform(-0.3, 0.3, (2, len(regions.targets)))
    x, y = (
        on_axis(column, cells + noise * bool(column.categories))
        for column, cells, noise in zip(regions.columns, regions.cells, scatter, strict=True)
    )
    size, known = 8 if len(x) < 100 else 5, np.isfinite(x) & np.isfinite(y)

    def dots(rows: Flags, name: str = "", **marker: object) -> Spec:
        trace: Spec = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
        trace |= {"x": x[rows & known].tolist(), "y": y[rows & known].tolist()}
        trace |= {"name": name, "showlegend": bool(name), "unselected": {"marker": {"opacity": 1}}}
        return trace | {"marker": {"size": size, **marker}}

    if not regions.inside.all():
        yield dots(~regions.inside, color=translucent(MUTED, 0.35), size=size - 1)
    names = style.all_escaped(regions.tree.schema.class_names, 100)
    for code in np.unique(regions.targets[regions.inside]).astype(int).tolist() if names else ():
        symbol = style.SYMBOLS[code % len(style.SYMBOLS)]
        rows = regions.inside & (regions.targets == code)
        yield dots(rows, names[code], color=legend.class_colours[code], symbol=symbol)
    if not names:
        values = regions.targets[regions.inside & known].tolist()
        yield dots(regions.inside, color=[legend.colour_at(legend.position(v)) for v in values])


def _steps(regions: Regions) -> Spec:
    pieces = sorted((span, end) for end in regions.ends for span in regions.areas[end][0])
    x = [on_axis(regions.columns[0], side) for span, _ in pieces for side in span]
    y = [Node(regions.tree, end).prediction for span, end in pieces for _ in span]
    line = {"color": "#D55E00", "width": 3}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}


def _targets(regions: Regions, language: str) -> Spec:
    """Plotly takes clicks on points only, so each region is filled with invisible ones."""
    points = []
    for end in regions.ends:
        node = Node(regions.tree, end)
        hint = escaped(f"{prediction_text(node)} · {leaf_support(node).text(language)}")
        x, y = (
            np.concatenate([_evenly(span, whole) for span in spans]).tolist()
            for spans, (whole,) in zip(regions.areas[end], regions.areas[0], strict=True)
        )
        points += [(*point, [end, hint]) for point in product(x, y)]
    unseen = {"marker": {"opacity": 0}}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [on_axis(regions.columns[0], point[0]) for point in points],
        "y": [on_axis(regions.columns[1], point[1]) for point in points],
        "customdata": [point[2] for point in points],
        "hovertemplate": "%{customdata[1]}<extra></extra>",
        "showlegend": False,
        "selected": unseen,
        "unselected": unseen,
    } | unseen


def _evenly(span: Span, whole: Span) -> Floats:
    count = max(1, math.ceil(_GRID * (_share(span[1], whole) - _share(span[0], whole))))
    steps = (np.arange(count) + 0.5) / count
    with np.errstate(invalid="ignore"):  # between two infinities there is no point to draw
        return np.asarray(span[0] * (1 - steps) + span[1] * steps)


def _share(value: float, whole: Span) -> float:
    share = (value / 2 - whole[0] / 2) / (whole[1] / 2 - whole[0] / 2)
    return share if math.isfinite(share) else 0.5


def _labels(regions: Regions) -> Iterator[Spec]:
    """Each threshold stands on its cut, at the first place where it covers no other."""
    taken: list[tuple[float, float, float]] = []
    done = set()
    for cut in regions.cuts:
        if not cut.text or (cut.node, cut.at) in done:
            continue
        wide = width(cut.text, 12) + 6
        for point in _places_on(cut):
            x, y = (
                size * _share(at, whole)
                for at, (whole,), size in zip(point, regions.areas[0], _PLOT, strict=True)
            )
            if all(abs(x - a) > (wide + w) / 2 or abs(y - b) > 17 for a, b, w in taken):
                taken.append((x, y, wide))
                done.add((cut.node, cut.at))
                x, y = map(on_axis, regions.columns, point, strict=True)
                yield {
                    "x": x, "y": y, "text": escaped(cut.text), "showarrow": False, "borderpad": 0,
                    "font": {"size": 12, "color": INK}, "bgcolor": "rgba(255,255,255,0.88)",
                }  # fmt: skip
                break


def _places_on(cut: Cut) -> Iterator[tuple[float, float]]:
    for step in (0.88, 0.12, 0.7, 0.3, 0.5, 0.79, 0.21, 0.6, 0.4, 0.96, 0.04):
        along = cut.span[0] * (1 - step) + cut.span[1] * step
        yield (along, cut.at) if cut.axis else (cut.at, along)
