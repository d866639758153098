"""ID3, C4.5 and CART as scikit-learn estimators, which hand all the work to ``dtviz.fit``.

Their parameters are the options of ``fit``. One left at ``"preset"`` takes the preset's value,
since None has a meaning of its own: no limit, or no pruning.
"""

from inspect import Parameter, Signature
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.frames import as_frame
from dtviz.dataset.schema import Task
from dtviz.i18n import Message
from dtviz.learn.options import OPTION_NAMES, applies
from dtviz.learn.recipes import RECIPES
from dtviz.model import fit

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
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


def _constructor(algorithm: str) -> Any:
    """scikit-learn finds an estimator's parameters in the signature of its ``__init__``."""
    recipe = RECIPES[algorithm]
    fixed = () if recipe.criteria[1:] else ("criterion",)
    names = [name for name in OPTION_NAMES if applies(name, recipe) and name not in fixed]
    defaults = {"preset": "auto"} | dict.fromkeys(names, PRESET)
    signature = Signature(
        [Parameter("self", Parameter.POSITIONAL_ONLY)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=v) for name, v in defaults.items()]
    )

    def initialise(self: Any, /, **given: Any) -> None:
        signature.bind(self, **given)
        vars(self).update(defaults | given)

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    return initialise


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _algorithm: ClassVar[str]
    _task: ClassVar[Task]

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        if "_algorithm" in vars(cls):
            cls.__init__ = _constructor(cls._algorithm)  # type: ignore[method-assign]

    def fit(self, X: Any, y: Any) -> Self:
        """Sets ``model_``, the fitted ``dtviz.Model``."""
        frame = self._frame(X, reset=True)
        target = "y" if getattr(y, "name", None) is None else str(y.name)
        while target in frame.columns:
            target += "_"
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(frame, y)
        frame[target] = self._target(y)
        given = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if not (isinstance(value, str) and value == PRESET)
        }
        self.model_ = fit(frame, target, algorithm=self._algorithm, task=self._task, **given)
        return self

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
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(cells.shape[1])])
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
        return self.model_.predict_proba(rows).to_numpy(copy=True)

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


class _CART(_Estimator):
    _algorithm = "cart"


class CARTClassifier(_Classifier, _CART):
    """Splits in two by Gini impurity. The practical preset is R's rpart."""


class CARTRegressor(RegressorMixin, _CART):  # type: ignore[misc]
    """Splits in two by variance. The practical preset is R's rpart."""

    _task = "regression"

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return self.model_.predict(rows)
