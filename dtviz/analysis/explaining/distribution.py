"""How the rows at a node lie along a numeric feature."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dtviz.dataset.encoding import decode_date
from dtviz.dataset.schema import Column
from dtviz.kernels import Floats
from dtviz.learn.fitting import Fit
from dtviz.tree.numbers import date_text, quantity
from dtviz.tree.routing import visits


@dataclass(frozen=True, eq=False)
class CutHistogram:
    counts: Floats  # (bins, classes)
    cut: float  # from 0 at the low end to 1 at the high end
    low: str
    high: str


def histogram(
    cells: Floats, targets: Floats, weights: Floats, n_classes: int, n_bins: int
) -> tuple[Floats, Floats]:
    """The bins' edges, and (bins, classes) of weights. Infinite values go in the end bins."""
    finite = cells[np.isfinite(cells)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    if high - low <= n_bins and (finite == np.round(finite)).all():  # one bin a whole number
        low, high, n_bins = low - 0.5, high + 0.5, int(high - low) + 1
    steps = np.linspace(0, 1, n_bins + 1)
    edges = low * (1 - steps) + high * steps
    bins = np.clip(np.searchsorted(edges, cells, "right") - 1, 0, n_bins - 1)
    width = max(n_classes, 1)
    places = bins * width + (targets.astype(int) if n_classes else 0)
    return edges, np.bincount(places, weights, n_bins * width).reshape(n_bins, width).astype(float)


def cut_histograms(fit: Fit, nodes: Iterable[int]) -> dict[int, CutHistogram]:
    """For those of the nodes that cut a number. Their ancestors must be among them."""
    tree, dataset = fit.tree, fit.dataset
    wanted = np.zeros(len(tree), bool)
    wanted[list(nodes)] = True
    wanted &= ~tree.is_leaf
    arrivals = np.concatenate(list(visits(tree, dataset.x, training=True, wanted=wanted)))
    charts, row_weights = {}, dataset.row_weights
    for node in np.flatnonzero(wanted & ~np.isnan(tree.nodes["threshold"])).tolist():
        here, record = arrivals[arrivals["node"] == node], tree.nodes[node]
        cells = dataset.x[record["feature"], here["row"]]
        known = np.isfinite(cells)
        if not known.any():
            continue
        cells, here = cells[known], here[known]
        weights = here["weight"] * row_weights[here["row"]]
        edges, counts = histogram(
            cells, dataset.y[here["row"]], weights, len(tree.schema.classes), 16
        )
        column, span = tree.schema.features[record["feature"]], edges[-1] / 2 - edges[0] / 2
        cut = (record["threshold"] / 2 - edges[0] / 2) / span if span else 0.5
        ends = (value_text(column, float(end), float(span)) for end in (cells.min(), cells.max()))
        charts[node] = CutHistogram(counts, min(max(float(cut), 0.0), 1.0), *ends)
    return charts


def value_text(column: Column, value: float, spread: float) -> str:
    if column.kind == "date" and math.isfinite(value):
        return date_text(decode_date(value).floor("D" if spread > 86400 else "s"))
    return quantity(value, spread)
