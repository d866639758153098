"""A fit's options in the forms that files and links hold."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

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
    """Threads are the machine's business, and never change the tree."""
    return {name: getattr(options, name) for name in names if name != "threads"}


def pack_options(options: dict[str, Any]) -> dict[str, Any]:
    if "overrides" not in options:
        return options
    overrides = {
        path_text(path): [choice[0], *pack_numbers(np.array(choice[1:]))]
        if isinstance(choice, tuple)
        else choice
        for path, choice in options["overrides"].items()
    }
    return options | {"overrides": overrides}


def unpack_options(forms: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(forms.get("overrides"), dict):
        return forms
    overrides = {
        parse_path(path): (choice[0], float(choice[1])) if isinstance(choice, list) else choice
        for path, choice in forms["overrides"].items()
    }
    return forms | {"overrides": overrides}
