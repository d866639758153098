"""Checks what ``from_sklearn`` is given: the estimator, and that the rows are of its kind."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

from dtviz.dataset.cells import label
from dtviz.dataset.frames import as_cells, as_frame
from dtviz.dataset.notices import a_few
from dtviz.errors import DataError


def steps_and_tree(estimator: Any) -> tuple[Any, Any]:
    """The steps before the tree, or None if there are none, and the tree."""
    estimator, steps = getattr(estimator, "best_estimator_", estimator), []
    while isinstance(estimator, Pipeline):
        *before, estimator = (step for _, step in estimator.steps)
        steps += [step for step in before if step is not None and not isinstance(step, str)]
    name = type(estimator).__name__
    if not isinstance(estimator, BaseDecisionTree):
        is_many = hasattr(estimator, "estimators_") or hasattr(estimator, "n_estimators")
        raise DataError("imported.many_trees" if is_many else "imported.not_a_tree", name=name)
    if not hasattr(estimator, "tree_"):
        raise DataError("imported.unfitted", name=name)
    if estimator.n_outputs_ > 1:
        raise DataError("imported.several_outputs", count=estimator.n_outputs_)
    named = [(str(number), step) for number, step in enumerate(steps)]
    return Pipeline(named) if steps else None, estimator


def rows_for(first: Any, rows: Any) -> tuple[Any, pd.DataFrame]:
    """The rows as the pipeline's first step takes them, and as a frame with their names."""
    while isinstance(first, Pipeline):
        first = next(s for _, s in first.steps if s is not None and not isinstance(s, str))
    cells = as_cells(rows)
    frame, names = as_frame(rows), getattr(first, "feature_names_in_", None)
    if names is not None and cells is None:
        if absent := [name for name in names if name not in frame.columns]:
            present = a_few(frame.columns.tolist(), 12)
            raise DataError("fit.absent_columns", names=a_few(absent, 12), present=present)
        frame = frame[names]
    if frame.shape[1] != (count := getattr(first, "n_features_in_", frame.shape[1])):
        raise DataError("fit.other_width", wanted=count, given=frame.shape[1])
    if not len(frame):
        raise DataError("imported.no_rows")
    if names is not None:
        frame = frame.set_axis(names, axis="columns")
        return (frame := frame if cells is None else frame.infer_objects()), frame
    if cells is None:
        return frame.set_axis(range(count), axis="columns"), frame
    return cells, frame


def classes_of(tree: Any, y: pd.Series[Any]) -> pd.Categorical[Any]:
    """The target, with the estimator's classes in its order."""
    classes: NDArray[Any] = tree.classes_
    given = y.dropna().unique().tolist()
    if unknown := [value for value in given if value not in set(classes.tolist())]:
        # A forest gives its trees the number of each class, in sorted order, for its name.
        if classes.tolist() != list(range(len(given))):
            names = a_few([label(value) for value in classes.tolist()])
            raise DataError("imported.other_classes", value=label(unknown[0]), classes=names)
        classes = np.unique(y.dropna().to_numpy())
    elif len(given) == len(classes) and classes.dtype.kind == "f":
        classes = np.unique(y.dropna().to_numpy())  # 1 as the user has it, not a forest's 1.0
    codes = pd.Index(classes, dtype=object).get_indexer(pd.Index(y, dtype=object))
    return pd.Categorical.from_codes(codes, pd.Index(classes))
