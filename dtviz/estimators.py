"""ID3, C4.5 and CART as scikit-learn estimators, which hand all the work to ``dtviz.fit``.

Their parameters are the options of ``fit``. One left at ``"preset"`` takes the preset's value,
since None has a meaning of its own: no limit, or no pruning.
"""

import math
from dataclasses import replace
from inspect import Parameter, Signature
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.encoding import Rows
from dtviz.dataset.frames import array_names, as_frame
from dtviz.dataset.schema import Task
from dtviz.errors import DataError
from dtviz.export.saved.model_file import without_unused_columns
from dtviz.i18n import Message
from dtviz.learn.options import MOST_COST, OPTION_NAMES, SIZE_LIMITS, SPECS, applies
from dtviz.learn.recipes import RECIPES
from dtviz.model import Model, fit
from dtviz.table.training import with_column

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError(str(Message("export.needs_sklearn"))) from error

__all__ = ["C45Classifier", "CARTClassifier", "CARTRegressor", "ID3Classifier"]

PRESET = "preset"

# ruff: noqa: N803 - scikit-learn's callers name the argument X


def _constructor(algorithm: str, task: Task) -> Any:
    """scikit-learn finds an estimator's parameters in the signature of its ``__init__``."""
    recipe = RECIPES[algorithm]
    fixed = () if recipe.criteria[1:] else ("criterion",)
    names = [name for name in OPTION_NAMES if applies(name, recipe) and name not in fixed]
    defaults: dict[str, Any] = {"preset": "auto"} | dict.fromkeys(names, PRESET)
    defaults |= {"class_weight": None} if task == "classification" else {}
    if recipe.textbook.config.fractional:  # only then does the size of a leaf count weight
        defaults["min_weight_fraction_leaf"] = 0.0
    signature = Signature(
        [Parameter("self", Parameter.POSITIONAL_ONLY)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=v) for name, v in defaults.items()]
    )

    def initialise(self: Any, /, **given: Any) -> None:
        signature.bind(self, **given)
        vars(self).update(defaults | given)

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    return initialise


def _is_weak_learner(options: dict[str, Any], weights: pd.Series[Any]) -> bool:
    """Boosting passes weights that add up to 1, and needs a split from a small tree however weak
    that split is. A preset that prunes would give it a single leaf, and so end it early."""
    has_only_size = options.keys() & SIZE_LIMITS and not any(
        name == "prune" or SPECS[name].pruning for name in options.keys() & SPECS.keys()
    )
    is_boosted = weights.dtype.kind == "f" and math.isclose(weights.sum(), 1)
    return bool(options["preset"] == "auto" and has_only_size and is_boosted)


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _algorithm: ClassVar[str]
    _task: ClassVar[Task]

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        if "_algorithm" in vars(cls):
            cls.__init__ = _constructor(cls._algorithm, cls._task)  # type: ignore[method-assign]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Sets ``model_``, the fitted ``dtviz.Model``."""
        frame, name = self._frame(X, reset=True), getattr(y, "name", None)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(frame, y)
        frame, target = with_column(frame, self._target(y), "y" if name is None else str(name))
        options, weight = self._options(y), None
        if least := options.pop("min_weight_fraction_leaf", 0.0):
            rows = math.ceil(least * len(frame))
            options["min_samples_leaf"] = max(rows, options.get("min_samples_leaf") or 0)
        if sample_weight is not None:
            frame, weight = with_column(frame, np.asarray(sample_weight)[()], "sample_weight")
            if _is_weak_learner(options, frame[weight]):
                options["preset"] = "textbook"
        self.model_ = fit(
            frame, target, algorithm=self._algorithm, task=self._task, weight=weight, **options
        )
        return self

    @property
    def feature_importances_(self) -> NDArray[Any]:
        return self._model.importance.to_numpy(copy=True)

    def apply(self, X: Any) -> NDArray[np.intp]:
        """The number of each row's leaf. ``model_.apply`` gives its path."""
        return self._model.leaf_numbers(self._rows(X))

    def get_depth(self) -> int:
        return self._model.depth

    def get_n_leaves(self) -> int:
        return self._model.n_leaves

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the tree, and none of the rows."""
        state = dict(super().__getstate__())
        if model := state.get("model_"):
            options = model.options
            if isinstance(options.validation, Rows):
                options = replace(options, validation=None)
            state["model_"] = Model(without_unused_columns(model.tree), options)
        return state

    @property
    def _model(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_

    def _options(self, y: NDArray[Any]) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.get_params(deep=False).items()
            if not (isinstance(value, str) and value == PRESET)
        }

    def _target(self, y: NDArray[Any]) -> Any:
        return y

    def _rows(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "model_")
        return self._frame(X, reset=False).set_axis(self.model_.features, axis="columns")

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) or hasattr(X, "__arrow_c_stream__"):
            X = X if isinstance(X, pd.DataFrame) else as_frame(X)  # noqa: N806
            validate_data(self, X, reset=reset, skip_check_array=True)
            return as_frame(X)
        # NumPy would turn the numbers in a list of mixed rows into text.
        is_list = isinstance(X, list | tuple)
        dtype = object if is_list and np.asarray(X).dtype.kind == "U" else None
        cells = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False)
        names = getattr(self, "feature_names_in_", array_names(cells.shape[1]))
        return pd.DataFrame(cells, columns=names)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    _task = "classification"

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.model_.predict(rows), self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        shares = self.model_.predict_proba(rows).to_numpy(copy=True)
        # As in scikit-learn, class weights are part of the probabilities.
        return shares if self.class_weight is None else self.model_.tree.weighted_by_cost(shares)

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def _options(self, y: NDArray[Any]) -> dict[str, Any]:
        options = super()._options(y)
        if (weights := options.pop("class_weight")) is None:
            return options
        if options.get("costs") is not None:
            raise DataError("option.costs_twice")
        if isinstance(weights, dict):
            costs = compute_class_weight(weights, classes=self.classes_, y=y)
            if (
                costs.min() >= 0 and costs.any()
            ):  # a cost cannot be 0, but it can be next to nothing
                costs = np.maximum(costs / costs.max(), 1 / MOST_COST)
            weights = dict(zip(self.classes_.tolist(), costs.tolist(), strict=True))
        return options | {"costs": weights}

    def _target(self, y: NDArray[Any]) -> Any:
        check_classification_targets(y)
        self.classes_: NDArray[Any]
        self.classes_, codes = np.unique(y, return_inverse=True)
        return pd.Categorical.from_codes(codes, pd.Index(self.classes_))


class ID3Classifier(_Classifier):
    """Splits by information gain, with one branch for each category."""

    _algorithm = "id3"


class C45Classifier(_Classifier):
    """Splits by gain ratio. The practical preset is Weka's J48."""

    _algorithm = "c45"


class CARTClassifier(_Classifier):
    """Splits in two by Gini impurity. The practical preset is R's rpart."""

    _algorithm = "cart"


class CARTRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Splits in two by variance. The practical preset is R's rpart."""

    _algorithm, _task = "cart", "regression"

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return self.model_.predict(rows)
