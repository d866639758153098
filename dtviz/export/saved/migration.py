"""Brings the content of version 1 files and links to version 2, with the same predictions."""

from typing import Any

import numpy as np

from dtviz.dataset.numbers import as_typed
from dtviz.dataset.schema import Column
from dtviz.export.saved import documents
from dtviz.export.saved.values import pack_numbers
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.tree.conditions import shown_threshold
from dtviz.tree.splits import EACH_CATEGORY, GROUPS, ONE_CUT, UNKNOWN

# A percentage was 5 from text, and 0.05 from a workbook.
_USUAL: dict[str, Any] = {
    "numeric": {"percent": "stored", "any_unit": True},
    "date": {"day_first": False},
}
_HOLDS = {"numeric": "numbers", "date": "dates", "categorical": "categories"}


def model_of_version_1(content: Any, strict: bool) -> Any:
    """It had the training values around each threshold, where there is now the printed one."""
    features = list(map(_column, content["features"]))
    parts = {}
    for part in ("splits", "surrogates"):
        old = content[part]
        cuts, below, above = (np.array(old[n], float) for n in ("threshold", "below", "above"))
        columns = [Column("", features[feature]["kind"]) for feature in old["feature"]]
        shown = list(
            map(shown_threshold, columns, cuts, below, above, [strict] * len(cuts), strict=True)
        )
        # A frame's 32-bit 5.1 was 5.0999999, and is now 5.1. It must stay on its side of a cut.
        moved = (cuts == below) & (below.astype(np.float32) == below)
        cuts = np.where(moved, np.maximum(cuts, as_typed(below)), cuts)
        forms = np.select(
            [~np.isnan(cuts), np.array(old["n_categories"]) > 0], [ONE_CUT, GROUPS], EACH_CATEGORY
        )
        parts[part] = old | {
            "form": forms.tolist(),
            "threshold": pack_numbers(cuts),
            "shown": pack_numbers(np.array(shown)),
            "strict": [strict] * len(cuts),
            "gap_branch": [UNKNOWN] * len(cuts),
            "n_entries": old["n_categories"],
            "keys": old["categories"],
        }
    nodes = content["nodes"]
    parts["nodes"] = nodes | {
        "size": nodes["weight"],
        "chosen_by": list(map(int, nodes["forced"])),
    }
    described = {"features": features, "target": _column(content["target"])}
    return _in_own_unit(content | parts | described)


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
    content = settings_of_version_1(content, len(content["table"]["columns"][0]["cells"]))
    return content | {"origin": origin, "table": table_of_version_1(content["table"])}


def settings_of_version_1(settings: Any, n_rows: int) -> Any:
    """For CART, "auto" meant "practical" where it now means "tuned"."""

    def preset(given: Any) -> Any:
        return "practical" if given == "auto" and n_rows >= PRACTICAL_FROM else given

    view = dict(settings.get("view", {}))
    if "columns" in view:  # of the Compare page
        columns = documents.loads(view["columns"])
        view["columns"] = documents.dumps([c and [c[0], preset(c[1]), c[2]] for c in columns])
    return settings | {"preset": preset(settings.get("preset", "auto")), "view": view}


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
