"""See a decision tree and why it is that tree: ID3, C4.5 and CART."""

from dtviz.errors import DataError, DataWarning
from dtviz.model import Model, fit, from_sklearn, load
from dtviz.table.reading import read_table
from dtviz.table.samples import load_sample
from dtviz.table.table import Table
lazy from dtviz.comparing import compare
lazy from dtviz.exercises.exercise import Exercise, exercise

__all__ = [
    "DataError",
    "DataWarning",
    "Exercise",
    "Model",
    "Table",
    "compare",
    "exercise",
    "fit",
    "from_sklearn",
    "load",
    "load_sample",
    "read_table",
]
