"""A file of rows handed back with a prediction, its probability and its rule on each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.dataset.encoding import encode_rows
from dtviz.dataset.notices import Notice
from dtviz.i18n import Message, translate
from dtviz.render.wording import MOST_CATEGORIES, rule_message
from dtviz.table.matching import FileRows
from dtviz.table.table import Table
from dtviz.tree.arrays import Tree
from dtviz.tree.node import leaf_rules
from dtviz.tree.routing import main_leaves, predict_outputs

_CELLS_AT_ONCE = 100_000
_SPACE = r"\s\v\x1c-\x1f\x85\p{Z}"  # all that Python counts as space
_FORMULA = rf"^(?:[{_SPACE}]*(?:[=＝]|[+\-@＋－＠][{_SPACE}]*[^{_SPACE}])|[\t\r])"
_SIGNED_NUMBER = rf"^[{_SPACE}]*[+\-][$€£¥]?[\d.,{_SPACE}]+(?:[eE][+\-]?\d+)?%?\s*$"
_AFTER_SEMICOLON = rf";([{_SPACE}]*(?:[=@]|[+\-][^\d{_SPACE}.]))"


def scored(
    tree: Tree, rows: FileRows, language: str = "en", *, every_class: bool = False
) -> tuple[pd.DataFrame, list[Notice]]:
    """With the notices from reading. The probability is that of the class predicted."""

    def title(code: str, **values: str) -> str:
        return translate(language, f"predict.column.{code}", **values)

    x, notices = encode_rows(rows, tree.schema, tree.asked, tree.used)
    x = x.copy()  # the kernels are compiled for an array that can be written to
    outputs, added = predict_outputs(tree, x), dict[str, Any]()
    if names := tree.schema.class_names:
        codes, outputs = tree.decide(outputs).astype(int), tree.probabilities(outputs)
        added[title("prediction")] = np.array(names, object)[codes]
        added[title("probability")] = outputs[np.arange(len(codes)), codes].round(4)
        for code, name in enumerate(names if every_class else ()):
            added[title("class", name=name)] = outputs[:, code].round(4)
    else:
        added[title("prediction")] = outputs[:, 0]

    leaves, lacking = main_leaves(tree, x)
    kinds, kind_of = np.unique(2 * leaves.astype(np.int64) + lacking, return_inverse=True)
    with_gaps = "predict.rule_fractional" if tree.fractional else "predict.rule_surrogate"

    reached = np.bincount(leaves, minlength=len(tree)) > 0
    conditions = {leaf.index: rule for leaf, rule in leaf_rules(tree, reached)}

    def rule_of(kind: int) -> str:
        rule = rule_message(conditions[kind // 2], MOST_CATEGORIES)
        return (Message(with_gaps, rule=rule) if kind % 2 else rule).text(language)

    # Rows with the same rule share its text.
    rules = np.array([rule_of(kind) for kind in kinds.tolist()], object)
    added[title("rule")] = pd.Series(rules[kind_of], dtype=object)

    result = rows.cells.copy(deep=False)
    for name, values in added.items():
        while name in result.columns:
            name += "_"
        result[name] = values
    return result, notices


def cleaned_csv(table: Table) -> bytes:
    """Every row, with plain numbers, ISO dates and one spelling of each category."""
    frame = table.cleaned
    for name, column in table.columns.items():
        if column.format.decimal == ",":  # where 1.234 could pass for a thousand and more
            text = frame[name].astype("str")
            frame[name] = text.str.replace(r"^(-?\d{1,3}\.\d{3})$", r"\g<1>0", regex=True)
    return to_csv(frame).removeprefix("\ufeff".encode())


def to_csv(frame: pd.DataFrame) -> bytes:
    return b"".join(map(str.encode, csv_pieces(frame)))


def csv_pieces(frame: pd.DataFrame) -> Iterator[str]:
    """With the mark that tells Excel it is UTF-8, and no cell that a spreadsheet would run."""
    yield "\ufeff"
    size = max(_CELLS_AT_ONCE // frame.shape[1], 1)
    for start in range(0, max(len(frame), 1), size):
        columns = [cells for _, cells in frame[start : start + size].items()]
        safe = pd.concat([c if c.dtype.kind in "fiu" else _as_text(c) for c in columns], axis=1)
        safe.columns = pd.Index(_as_text(pd.Series(frame.columns)))
        yield safe.to_csv(index=False, header=not start, lineterminator="\r\n")


def _are_numbers(text: pa.Array) -> bool:
    """Much quicker than looking for a formula in each cell."""
    try:
        return bool(pc.all(pc.is_finite(text.cast(pa.float64()))).as_py())
    except pa.ArrowInvalid:
        return False


def _as_text(cells: pd.Series[str]) -> pd.Series[str]:
    text = pa.array(cells.astype("str"), pa.large_string())
    if not _are_numbers(text):
        runs = pc.and_not(
            pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _SIGNED_NUMBER)
        )
        text = pc.if_else(runs, pc.utf8_replace_slice(text, 0, 0, "'"), text)
        # Where a spreadsheet separates cells at semicolons, one could begin in the middle of ours.
        text = pc.replace_substring_regex(text, _AFTER_SEMICOLON, r";'\1")
    return pd.Series(text.to_numpy(zero_copy_only=False), cells.index, object)
