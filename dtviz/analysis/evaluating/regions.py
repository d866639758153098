"""What a tree predicts over the plane of two numeric features, when fitted on just those two."""

from dataclasses import dataclass, replace

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.kernels import Floats
from dtviz.learn.fitting import Fit, learn
from dtviz.tree.routing import predict

_STEPS = 160


@dataclass(frozen=True, eq=False)
class Regions:
    rows: Dataset  # with the two features only
    across: Floats
    up: Floats
    predicted: Floats  # (up, across)


def decision_regions(fit: Fit, across: str, up: str) -> Regions:
    kinds = {column.name: column.kind for column in fit.source.schema.features}
    for name in (across, up):
        if kinds.get(name, "categorical") == "categorical":
            raise DataError(
                "fit.not_a_number_feature" if name in kinds else "fit.no_such_feature", name=name
            )
    rows = fit.source.only([fit.source.schema.names.index(name) for name in (across, up)])
    tree = learn(rows, replace(fit.options, overrides={})).tree
    axes = []
    for name, cells in zip((across, up), rows.x, strict=True):
        if not len(finite := cells[np.isfinite(cells)]):
            raise DataError("score.no_values", name=name)
        steps = np.linspace(-0.04, 1.04, _STEPS)
        with np.errstate(over="ignore"):
            axes.append(finite.min() * (1 - steps) + finite.max() * steps)
    grid = np.array([axis.ravel() for axis in np.meshgrid(*axes)])
    return Regions(rows, axes[0], axes[1], predict(tree, grid).reshape(_STEPS, _STEPS))
