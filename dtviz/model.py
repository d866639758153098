"""``fit``, and the model that it returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.analysis.distribution import cut_histograms
from dtviz.analysis.evaluation import cross_validate
from dtviz.analysis.explanation import Explanation
from dtviz.errors import DataError
from dtviz.export import model_file, python, sql, text
from dtviz.export.report import to_html
from dtviz.kernels import Floats
from dtviz.learn.fitting import Fit, learn_as_told
from dtviz.learn.options import Options, resolve
from dtviz.render.dot import to_dot
from dtviz.render.folding import Folding, cards
from dtviz.render.svg import draw
from dtviz.table import formats
from dtviz.table.dataset import encode_rows, with_text_names
from dtviz.table.matching import match
from dtviz.table.schema import Task
from dtviz.table.table import Table
from dtviz.table.training import dataset_of
from dtviz.tree import routing
from dtviz.tree.arrays import Tree
from dtviz.tree.node import Node


def fit(
    data: Table | pd.DataFrame,
    target: str | None = None,
    *,
    algorithm: str = "cart",
    preset: str = "auto",
    task: Task | None = None,
    **options: Any,
) -> "Model":
    """Grows and prunes a tree on a table, or on a DataFrame taken as it is.

    ``algorithm`` is "id3", "c45" or "cart"; ``preset`` is "textbook", "practical", or "auto" to
    go by the number of rows. The preset fills in the options that are left out, which are the
    fields of ``dtviz.learn.options.Options``.
    """
    dataset = dataset_of(data, target, task)
    return Model.of(learn_as_told(dataset, resolve(dataset, algorithm, preset, options)))


def load(source: formats.Source) -> "Model":
    """The model in a path, bytes or file that ``Model.save`` wrote."""
    return Model(*model_file.from_json(formats.load(source)[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted tree. It never changes."""

    tree: Tree
    options: Options
    training: Fit | None = None  # absent from a model that was loaded from a file

    @classmethod
    def of(cls, training: Fit) -> "Model":
        return cls(training.tree, training.options, training)

    @property
    def algorithm(self) -> str:
        return self.options.algorithm

    @property
    def preset(self) -> str:
        """The one in force: "auto" has been settled."""
        return self.options.preset

    @property
    def task(self) -> Task:
        return self.tree.schema.task

    @property
    def target(self) -> str:
        return self.tree.schema.target.name

    @property
    def features(self) -> list[str]:
        return self.tree.schema.names

    @property
    def classes(self) -> list[Any]:
        return list(self.tree.schema.classes)

    @property
    def root(self) -> Node:
        return Node(self.tree, 0)

    @property
    def n_nodes(self) -> int:
        return len(self.tree)

    @property
    def n_leaves(self) -> int:
        return self.tree.n_leaves

    @property
    def depth(self) -> int:
        return self.tree.depth

    def node(self, path: Sequence[int]) -> Node:
        return Node(self.tree, self.tree.find(tuple(path)))

    def predict(self, rows: pd.DataFrame | Table) -> NDArray[Any]:
        """Each row's class or value. Columns are matched by name."""
        predicted = routing.predict(self.tree, self._encoded(self._frame(rows)))
        if self.task == "regression":
            return predicted
        classes: NDArray[Any] = pd.Series(self.classes).to_numpy()
        return classes[predicted.astype(np.intp)]

    def predict_proba(self, rows: pd.DataFrame | Table) -> pd.DataFrame:
        """One column a class."""
        if self.task == "regression":
            raise DataError("fit.not_for_regression")
        frame = self._frame(rows)
        shares = routing.predict_outputs(self.tree, self._encoded(frame))
        return pd.DataFrame(shares, frame.index, self.classes)

    def explain(self, path: Sequence[int] = ()) -> Explanation:
        """Why the node at ``path`` is split as it is, or is a leaf."""
        return Explanation(self.fitted, tuple(path))

    def to_dict(self) -> Any:
        """The textbooks' nested form: ``{"纹理": {"模糊": "否", …}}``."""
        return text.to_dict(self.tree)

    def to_text(self, language: str = "en") -> str:
        return text.to_outline(self.tree, language)

    def to_rules(self, language: str = "en") -> str:
        """One line a leaf."""
        return text.to_rules(self.tree, language)

    def to_dot(self, language: str = "en") -> str:
        return to_dot(self.tree, language)

    def to_svg(self, language: str = "en", *, max_nodes: int = 300, detailed: bool = False) -> str:
        """The picture. Past ``max_nodes`` the rest is folded; ``detailed`` adds histograms."""
        return self._draw(Folding.none(max_nodes), language, detailed)

    def to_html(self, language: str = "en") -> str:
        """A one-page report. Its accuracy is cross-validated, so this fits several times more."""
        return to_html(self.tree, self.options, lambda: cross_validate(self.fitted), language)

    def to_sql(self, dialect: str = "sqlite") -> str:
        """One expression over the columns, for "sqlite", "postgresql" or "duckdb"."""
        return sql.to_sql(self.tree, dialect)

    def to_python(self) -> str:
        """A module without imports that defines ``predict(row: dict)``."""
        return python.to_python(self.tree)

    def to_json(self) -> str:
        """What ``save`` writes."""
        return model_file.to_json(self.tree, self.options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the tree, without its rows, as JSON that ``dtviz.load`` reads."""
        Path(path).expanduser().write_bytes(self.to_json().encode())

    def _repr_svg_(self) -> str:
        return self._draw(Folding(), "en", detailed=False)

    def _draw(self, folding: Folding, language: str, detailed: bool) -> str:
        view = cards(self.tree, folding)
        nodes = (card.node.index for card in view)
        histograms = cut_histograms(self.fitted, nodes) if detailed else None
        return draw(view, self.options.criterion, language, histograms=histograms)

    def __repr__(self) -> str:
        title = self.options.recipe.title
        return f"<Model {title} ({self.preset}) for {self.target}: {self.n_leaves} leaves>"

    @property
    def fitted(self) -> Fit:
        """The fit behind the model, with its rows."""
        if self.training is None:
            raise DataError("fit.needs_rows")
        return self.training

    def _frame(self, rows: pd.DataFrame | Table) -> pd.DataFrame:
        if not isinstance(rows, Table):
            return with_text_names(rows)
        if rows.target == self.target:
            return rows.frame
        # Some feature was taken for its target, and its frame lacks the rows with a gap there.
        return match(rows.raw, self.tree.schema.features).frame

    def _encoded(self, frame: pd.DataFrame) -> Floats:
        return encode_rows(frame, self.tree.schema.features, borrow=True)
