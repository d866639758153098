"""A fit's options in the forms that files and links hold."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dtviz.dataset.cells import label
from dtviz.dataset.encoding import Dataset
from dtviz.dataset.schema import Schema
from dtviz.export.saved.values import pack_numbers
from dtviz.learn.options import Options, resolve
from dtviz.tree.arrays import parse_path, path_text


def checked(
    schema: Schema, n_rows: int, algorithm: str, preset: str, given: Mapping[str, Any]
) -> Options:
    """The options as a fit would take or refuse them, which needs none of its cells."""
    blank: Any = np.broadcast_to(0, n_rows)
    dataset = Dataset(schema, blank, blank, blank, pd.DataFrame())
    return resolve(dataset, algorithm, preset, given)


def pick(options: Options, names: Iterable[str]) -> dict[str, Any]:
    """The number of threads is not saved, since it never changes the tree."""
    return {name: getattr(options, name) for name in names if name != "threads"}


def pack_options(options: dict[str, Any]) -> dict[str, Any]:
    """Classes are written as their text."""
    forms = dict(options)
    if "overrides" in options:
        forms["overrides"] = {path_text(p): _listed(c) for p, c in options["overrides"].items()}
    if options.get("positive") is not None:
        forms["positive"] = label(options["positive"])
    if isinstance(costs := options.get("costs"), Mapping):
        forms["costs"] = {label(name): cost for name, cost in costs.items()}
    return forms


def unpack_options(forms: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(forms.get("overrides"), dict):
        return forms
    return forms | {"overrides": {parse_path(p): _choice(c) for p, c in forms["overrides"].items()}}


def _listed(part: Any) -> Any:
    if isinstance(part, tuple):
        return list(map(_listed, part))
    return pack_numbers(np.array([part]))[0] if isinstance(part, float) else part


def _choice(form: Any) -> Any:
    if not isinstance(form, list):
        return form
    name, parts, *gap_branch = form
    if not isinstance(parts, list):
        return name, float(parts), *gap_branch
    return name, tuple(tuple(p) if isinstance(p, list) else float(p) for p in parts), *gap_branch
