"""One table with everything that has been computed from it.

A result is stored with its fit, and a fit with its table. So when the table or the fit is replaced,
no old result can be shown.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.analysis.evaluating.evaluation import Evaluation, cross_validate, score_on
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.segments.leaves import Segments
from dtviz.compiler import clock
from dtviz.dataset.encoding import Dataset, encode_like
from dtviz.kernels import Floats
from dtviz.learn.fitting import Fit, learn
from dtviz.learn.progress import Progress
from dtviz.limits import MEGABYTE, limits
from dtviz.model import Model
from dtviz.render.picture.folding import Folding
from dtviz.render.picture.legend import Legend
from dtviz.table.formats import Reading
from dtviz.table.matching import read_rows
from dtviz.table.table import Table
from dtviz.table.training import dataset_of
from dtviz.table.upload import Upload
from dtviz.tree.arrays import Path
from dtviz.ui.state.memo import Memo
from dtviz.ui.state.settings import Settings

_COLUMNS = 3  # of the Compare page, whose fits must all stay


@dataclass(eq=False, kw_only=True)
class Shown(ABC):
    """A tree on the pages, with what has been drawn and written of it."""

    memo: Memo = field(default_factory=lambda: Memo(12))
    # For results that may be as large as the tree or the table, so only two are kept.
    bulky: Memo = field(default_factory=lambda: Memo(2))
    foldings: dict[str, Folding] = field(default_factory=dict)  # one for each picture of it

    @property
    @abstractmethod
    def model(self) -> Model: ...

    @cached_property
    def legend(self) -> Legend:
        return Legend.of(self.model.tree)

    @cached_property
    def segments(self) -> Segments:
        model = self.model
        return Segments.of(model.training) if model.training else Segments(model.tree)


@dataclass(eq=False)
class Loaded(Shown):
    """The tree of a model file, which has no rows."""

    loaded: Model

    @property
    def model(self) -> Model:
        return self.loaded


@dataclass(eq=False)
class Fitted(Shown):
    fit: Fit
    seconds: float = math.nan  # unknown for a tree that was pruned from another
    explanations: Memo = field(default_factory=lambda: Memo(2))
    scores: Memo = field(default_factory=lambda: Memo(1))
    findings: Memo = field(default_factory=lambda: Memo(1))
    resamplings: Memo = field(default_factory=lambda: Memo(12))  # of single nodes

    @property
    def model(self) -> Model:
        return Model.of(self.fit)

    def explain(self, path: Path) -> Explanation:
        return self.explanations.get(path, lambda: Explanation(self.fit, path))

    def evaluation(
        self, progress: Progress | None = None, test: Dataset | None = None
    ) -> Evaluation:
        """On the ``test`` rows if there are some, and otherwise by cross-validation."""
        if test:
            return self.bulky.get(test, lambda: score_on(self.fit, test))
        return self.scores.get("folds", lambda: cross_validate(self.fit, progress))

    @property
    def is_scored(self) -> bool:
        return "folds" in self.scores


class TableCache:
    def __init__(self, table: Table) -> None:
        self.table = table
        # A fit takes several times the memory of its table's numbers, so a large table keeps few.
        is_large = 100 * table.size > limits().memory_mb * MEGABYTE / 20
        self.fits, self.memo = Memo(_COLUMNS if is_large else 2 * _COLUMNS), Memo(12)
        self.bulky = Memo(2)
        self.compared = Memo(_COLUMNS + 1)  # one comparison and its pairs, which hold their fits
        self.typed_row: Floats | None = None  # on the Predict page

    @cached_property
    def dataset(self) -> Dataset:
        return dataset_of(self.table)

    def test_rows(self, upload: Upload, like: Dataset | None = None) -> tuple[Dataset, Reading]:
        def read() -> tuple[Dataset, Reading]:
            rows = read_rows(upload, training.schema)
            return encode_like(rows, training), rows.reading

        training = like or self.dataset
        return self.bulky.get(("test", upload, like), read)

    def own_rows(self, numbers: pd.Index[int]) -> pd.DataFrame:
        """The rows with these numbers as the file has them, left-out columns included."""
        return self.table.rows.frame.take(np.asarray(numbers) - 1).set_axis(numbers)

    def fitted(self, settings: Settings, progress: Progress | None = None) -> Fitted:
        def compute() -> Fitted:
            start = clock()
            fit = learn(self.dataset, settings.resolve(self.dataset), progress)
            return Fitted(fit, max(clock() - start, 0.0))

        return self.fits.get(settings, compute)
