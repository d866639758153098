"""Finds which of the user's columns each input of a pipeline's tree was made from."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from sklearn import impute, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # documented, in spite of its name

from dtviz.dataset.cells import is_gap
from dtviz.errors import DataError

_SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
)
_ENCODERS = {
    preprocessing.OneHotEncoder: "one_hot",
    preprocessing.OrdinalEncoder: "ordinal",
    preprocessing.TargetEncoder: "ordinal",
}


@dataclass(frozen=True)
class Input:
    """A column on its way through the pipeline."""

    source: int  # the place of the user's column
    encoding: str | None = None  # "one_hot" or "ordinal"
    categories: tuple[Any, ...] = ()  # those that its encoder knows
    ordered: bool = False  # the encoder was given their order
    imputed: bool = False
    invented: Any = None  # what an imputer puts into gaps, if that need not be a real category
    placeholder: Any = None  # a value that the imputer takes for a gap, such as -999
    converted: bool = False  # its cells are no longer the user's own


def trace(step: Any, inputs: list[Input]) -> list[Input]:
    """What comes out of a fitted step. Each output must depend on one column alone."""
    kind = type(step)
    if step is None or (isinstance(step, str) and step == "passthrough"):
        return inputs
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            inputs = trace(inner, inputs)
        return inputs
    if kind is ColumnTransformer:
        return _side_by_side(step, inputs)
    if kind is preprocessing.FunctionTransformer and step.func is None:
        return inputs
    if kind in _SCALERS:
        return [replace(one, converted=True) for one in inputs]
    if kind is impute.SimpleImputer:
        return _imputed(step, inputs)
    if kind is impute.MissingIndicator:
        return _indicators(step, inputs)
    if kind in _ENCODERS:
        return [out for place, one in enumerate(inputs) for out in _encoded(step, place, one)]
    if isinstance(step, SelectorMixin):
        return [inputs[place] for place in step.get_support(indices=True)]
    raise DataError("imported.unknown_step", name=kind.__name__)


def _side_by_side(step: Any, inputs: list[Input]) -> list[Input]:
    places = pd.DataFrame([range(len(inputs))], columns=getattr(step, "feature_names_in_", None))
    outputs = []
    for name, inner, columns in step.transformers_:
        if step.output_indices_[name].stop > step.output_indices_[name].start:
            taken = _safe_indexing(places, columns, axis=1).to_numpy().ravel()
            outputs += trace(inner, [inputs[place] for place in taken])
    return outputs


def _imputed(step: Any, inputs: list[Input]) -> list[Input]:
    filled = [
        one
        if one.converted
        else replace(
            one,
            imputed=True,
            invented=None if step.strategy == "most_frequent" else fill,
            placeholder=_placeholder(step),
        )
        for one, fill in zip(inputs, step.statistics_, strict=True)
        if not is_gap(fill)  # a column without any value is dropped
    ]
    return filled + (_indicators(step.indicator_, inputs) if step.add_indicator else [])


def _indicators(step: Any, inputs: list[Input]) -> list[Input]:
    placeholder = _placeholder(step)
    return [replace(inputs[at], converted=True, placeholder=placeholder) for at in step.features_]


def _placeholder(step: Any) -> Any:
    return None if is_gap(step.missing_values) else step.missing_values


def _encoded(step: Any, place: int, one: Input) -> list[Input]:
    encoding, categories, width = _ENCODERS[type(step)], step.categories_[place].tolist(), 1
    if encoding == "one_hot":
        rare = getattr(step, "infrequent_categories_", None)
        merged = 0 if rare is None or rare[place] is None else len(rare[place]) - 1
        dropped = step.drop_idx_ is not None and step.drop_idx_[place] is not None
        width = len(categories) - merged - dropped
    elif getattr(step, "target_type_", None) == "multiclass":
        width = len(step.classes_)
    if not one.converted:
        known = tuple(value for value in categories if not is_gap(value))
        is_scale = type(step) is preprocessing.OrdinalEncoder and not isinstance(
            step.categories, str
        )
        one = replace(one, encoding=encoding, categories=known, ordered=is_scale, converted=True)
    elif not one.encoding:
        raise DataError("imported.encodes_scaled", name=type(step).__name__)
    return [one] * width
