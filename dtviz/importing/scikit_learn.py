"""Makes a fit of a scikit-learn tree and the rows to explain it on."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtviz.dataset.encoding import Dataset
from dtviz.dataset.schema import Task
from dtviz.errors import DataError
from dtviz.importing import arguments
from dtviz.importing.features import Feature, Trials
from dtviz.importing.inputs import Input, trace
from dtviz.importing.splits import Translation, translate
from dtviz.kernels import Flags, Floats
from dtviz.learn.fitting import Fit, Origin
from dtviz.learn.given import fit_of
from dtviz.learn.options import MOST_COST, Options, resolve
from dtviz.table.training import dataset_of, with_column
from dtviz.tree.arrays import TIE, Stop, Tree
from dtviz.tree.builder import TreeBuilder, without_cost_weights
from dtviz.tree.splits import Chooser

_CRITERIA = {"gini": "gini", "entropy": "entropy", "log_loss": "entropy"}
_VARIANCES = ("squared_error", "friedman_mse")
# In a file of new rows, pandas would read these as gaps, and so the pipeline would too.
_GAP_WORDS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "#N/A")


def import_fit(estimator: Any, rows: Any, y: Any, sample_weight: Any, positive: Any) -> Fit:
    steps, tree = arguments.steps_and_tree(estimator)
    given, frame = arguments.rows_for(tree if steps is None else steps, rows)
    inputs = trace(steps, [Input(place) for place in range(frame.shape[1])])
    if len(inputs) != tree.n_features_in_:
        raise DataError("fit.other_width", wanted=tree.n_features_in_, given=len(inputs))
    by_source: dict[int, list[Input]] = {}
    for one in sorted(inputs, key=lambda one: one.source):
        by_source.setdefault(one.source, []).append(one)
    features = {at: Feature.of(frame.iloc[:, at], made) for at, made in by_source.items()}
    try:
        translation = translate(tree.tree_, features, Trials(steps, given, features, inputs))
    except (ValueError, TypeError) as error:
        raise DataError("imported.refused_rows", cause=str(error)[:300]) from error

    dataset, costs, unit = _dataset(tree, features, translation, y, sample_weight)
    options = resolve(dataset, "cart", "textbook", _options(tree, costs, positive))
    dataset = options.with_positive(dataset)
    built = _tree(tree, dataset, translation, options, unit)
    return fit_of(built, dataset, options, _origin(tree, features))


def _dataset(
    tree: Any, features: Mapping[int, Feature], found: Translation, y: Any, sample_weight: Any
) -> tuple[Dataset, dict[Any, float] | None, float | None]:
    """With the class weights as costs, and the weight that stands for one row, if it is known."""
    cells = {f.cells.name: f.typed(at in found.with_others) for at, f in features.items()}
    frame, target = with_column(pd.DataFrame(cells), y, "y")
    task: Task = "classification" if hasattr(tree, "classes_") else "regression"
    weight, costs, unit = None, None, None
    if sample_weight is not None:
        frame, weight = with_column(frame, sample_weight, "sample_weight")
    if task == "classification":
        frame[target] = classes = arguments.classes_of(tree, frame[target])
        of_class = _class_weights(tree, np.asarray(classes.codes), weight is not None)
        if 1 / MOST_COST <= of_class.min() <= of_class.max() <= MOST_COST:
            costs = dict(zip(classes.categories.tolist(), of_class.tolist(), strict=True))
        else:  # no cost can be 0, but a row's weight can
            frame, weight = (frame, weight) if weight else with_column(frame, 1.0, "class_weight")
            frame[weight] *= of_class[classes.codes]
    dataset = dataset_of(frame, target, task, weight=weight)
    if weight:
        unit = float(frame[weight].iloc[dataset.positions].astype(float).mean())

    columns = []
    for (at, feature), column in zip(features.items(), dataset.schema.features, strict=True):
        verbatim = at in found.with_unseen and isinstance(feature.categories[0], str)
        form = column.format._replace(complete=not feature.cells.hasnans, verbatim=verbatim)
        if at in found.with_others:
            missing = tuple(word for word in _GAP_WORDS if word not in feature.categories)
            form = form._replace(others=True, missing=missing)
        columns.append(replace(column, format=form))
    return replace(dataset, schema=replace(dataset.schema, features=tuple(columns))), costs, unit


def _class_weights(tree: Any, codes: Any, weighted: bool) -> Floats:
    given, classes = tree.class_weight or {}, tree.classes_.tolist()
    if given == "balanced":
        # The given rows may be others, but each node's weights must come to its number of rows.
        fitted = tree.tree_
        totals = fitted.value[:, 0] * fitted.weighted_n_node_samples[:, None]
        inverses, _, rank, _ = np.linalg.lstsq(totals, fitted.n_node_samples.astype(float))
        counts = (totals[0] * inverses).round()
        is_exact = np.allclose(totals @ inverses, fitted.n_node_samples, 1e-9, 0)
        if weighted or not (is_exact and rank == len(classes) and counts.min() > 0):
            counts = np.bincount(codes[codes >= 0], minlength=len(classes))
        return np.asarray(counts.sum() / (len(classes) * np.maximum(counts, 1)))
    given = given[0] if isinstance(given, list) else given
    return np.array([given.get(value, 1.0) for value in classes], float)


def _options(tree: Any, costs: dict[Any, float] | None, positive: Any) -> dict[str, Any]:
    def rows(limit: float) -> int:
        share = math.ceil(limit * tree.tree_.n_node_samples[0])
        return int(share if isinstance(limit, float) else limit)

    options = {
        "max_depth": tree.max_depth,
        "min_samples_split": max(rows(tree.min_samples_split), 2),
        "min_samples_leaf": rows(tree.min_samples_leaf),
        "max_surrogates": 0,
        "positive": positive,
        "costs": costs if costs and set(costs.values()) != {1.0} else None,
    }
    if hasattr(tree, "classes_"):
        options["criterion"] = _CRITERIA.get(tree.criterion, "gini")
    return options


def _tree(
    tree: Any, dataset: Dataset, found: Translation, options: Options, unit: float | None
) -> Tree:
    """Its figures are scikit-learn's, with the weights scaled to a mean of 1 as in any fit."""
    fitted, schema = tree.tree_, dataset.schema
    weights, sizes = fitted.weighted_n_node_samples, fitted.n_node_samples
    values, is_mixed, costs = fitted.value[:, 0, :].copy(), fitted.impurity > 1e-15, None
    total = weights[0]
    if schema.classes:
        if isinstance(options.costs, Mapping):
            costs = np.array(list(options.costs.values()))
            total = (values[0] * weights[0] / costs).sum()
            costs = costs * total / weights[0]
        _keep_winners(values, fitted.children_left < 0)
    # A forest's weights count repeated rows, but boosting's add up to 1.
    weights = weights * (total / weights[0]) / (unit or min(total / sizes[0], 1.0))
    if schema.classes:
        values *= weights[:, None]
        whole = values.round()
        values = np.where(np.isclose(values, whole, 1e-12, 0), whole, values)

    least = max(options.min_samples_split or 0, 2 * (options.min_samples_leaf or 0))
    stops = np.select(
        [~is_mixed, fitted.compute_node_depths() - 1 == tree.max_depth, sizes < least],
        [Stop.PURE, Stop.MAX_DEPTH, Stop.TOO_FEW_ROWS],
        Stop.IMPORTED,
    )
    builder, impurities = TreeBuilder(schema), np.maximum(fitted.impurity, 0) * weights
    for node, own in enumerate(values.tolist()):
        facts = {"size": sizes[node], "impurity": impurities[node], "stop": stops[node]}
        weight = sum(own) if schema.classes else weights[node]
        builder.add_node(own, weight, chosen_by=Chooser.OTHER_LIBRARY, **facts)
    for node, (split, children) in found.splits.items():
        builder.split(node, split, children)
    return without_cost_weights(builder.build(found.root), costs)


def _keep_winners(shares: Floats, is_leaf: Flags) -> None:
    """dtviz takes nearly equal shares for a tie, where scikit-learn lets rounding decide."""
    winners = shares.argmax(axis=1)
    close = (shares >= shares.max(axis=1, keepdims=True) - 1.5 * TIE).argmax(axis=1) != winners
    close &= is_leaf
    shares[close, winners[close]] += 2 * TIE


def _origin(tree: Any, features: Mapping[int, Feature]) -> Origin:
    causes = {
        "max_features": tree.max_features_ < tree.n_features_in_,
        "random": tree.splitter == "random",
        "criterion": tree.criterion not in (*_CRITERIA, *_VARIANCES),
        "constraints": tree.monotonic_cst is not None or tree.min_weight_fraction_leaf > 0,
    }
    of_features = {}
    for feature in features.values():
        has_gaps = feature.cells.hasnans
        if feature.encoding and len(feature.categories) + has_gaps > 2 and not feature.ordered:
            of_features[str(feature.cells.name)] = feature.encoding
        elif has_gaps and (feature.imputed or feature.encoding):
            of_features[str(feature.cells.name)] = "imputed"
    return Origin(tuple(cause for cause, holds in causes.items() if holds), of_features)
