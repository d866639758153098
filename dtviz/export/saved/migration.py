"""Brings the content of version 1 files and links to version 2, with the same predictions."""

from typing import Any

import numpy as np

from dtviz.dataset.numbers import as_typed
from dtviz.dataset.schema import Column
from dtviz.export.saved.values import pack_numbers
from dtviz.tree.conditions import shown_threshold

# A percentage was 5 from text, and 0.05 from a workbook.
_USUAL: dict[str, Any] = {"numeric": {"percent": "stored"}, "date": {"day_first": False}}
_HOLDS = {"numeric": "numbers", "date": "dates", "categorical": "categories"}


def model_of_version_1(content: Any, strict: bool) -> Any:
    """It had the training values around each threshold, where there is now the printed one."""
    features = list(map(_column, content["features"]))
    tests = {}
    for part in ("splits", "surrogates"):
        old = content[part]
        cuts, below, above = (np.array(old[n], float) for n in ("threshold", "below", "above"))
        columns = [Column("", features[feature]["kind"]) for feature in old["feature"]]
        shown = list(map(shown_threshold, columns, cuts, below, above, [strict] * len(cuts)))
        # A frame's 32-bit 5.1 was 5.0999999, and is now 5.1. It must stay on its side of a cut.
        moved = (cuts == below) & (below.astype(np.float32) == below)
        cuts = np.where(moved, np.maximum(cuts, as_typed(below)), cuts)
        tests[part] = old | {
            "threshold": pack_numbers(cuts),
            "shown": pack_numbers(np.array(shown)),
        }
    described = {"features": features, "target": _column(content["target"])}
    return _in_own_unit(content | tests | described)


def _in_own_unit(content: Any) -> Any:
    """An extreme target was stored divided by a ``unit``, and its squares by the square of that."""
    unit = content.pop("unit")
    powers = {"nodes": {"values": 1, "impurity": 2, "errors": 2}, "splits": {"gain": 2}}
    for part, names in powers.items() if unit != 1 else ():
        for name, power in names.items():
            with np.errstate(over="ignore"):
                scaled = np.array(content[part][name], float) * unit * unit ** (power - 1)
            content[part] = content[part] | {name: np.nan_to_num(scaled).tolist()}
    return content


def project_of_version_1(content: Any) -> Any:
    origin = content.get("origin") and sample_of_version_1(content["origin"])
    return content | {"origin": origin, "table": table_of_version_1(content["table"])}


def sample_of_version_1(roles: Any) -> Any:
    """Classes such as 0 and 1 were text."""
    return {"text_classes": True} | roles


def table_of_version_1(table: Any) -> Any:
    """It held typed cells, and only of the rows that have a target."""
    columns = [
        _column(column)
        | {"holds": _HOLDS[column["kind"]], "read_as": {}}
        | ({"declared": {"decimal": "."}} if column["kind"] == "numeric" else {})
        for column in table["columns"]
    ]
    choices = {
        "target": table["target"],
        "task": table["task"],
        "used": dict.fromkeys(table["left_out"], False),
        "settled_reasons": dict.fromkeys(column["name"] for column in columns),
        "weighting": {"count": None, "weight": None},
        "settled_orders": True,
    }
    return table | {"columns": columns, "choices": choices}


def _column(column: Any) -> Any:
    given = {name: column[name] for name in ("decimal", "day_first", "spellings") if name in column}
    return column | {"format": _USUAL.get(column["kind"], {}) | given}
