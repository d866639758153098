"""``fit``, and the model that it returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from dtviz.dataset.encoding import Rows, encode_like, encode_rows
from dtviz.dataset.frames import Frame
from dtviz.dataset.notices import Notice
from dtviz.dataset.schema import Task
from dtviz.errors import DataError, one_of, warn_of
from dtviz.files import write_atomically
from dtviz.i18n import Message
from dtviz.kernels import Floats
from dtviz.learn.fitting import Fit, learn_as_told
from dtviz.learn.options import Options, resolve
from dtviz.learn.overrides import code_of
from dtviz.table import formats
from dtviz.table.matching import one_row, rows_of
from dtviz.table.table import Table
from dtviz.table.training import dataset_of
from dtviz.tree import routing
from dtviz.tree.arrays import Tree, path_text
from dtviz.tree.node import Node
lazy from dtviz.analysis.evaluating.comparison import importance
lazy from dtviz.analysis.evaluating.evaluation import cross_validate
lazy from dtviz.analysis.explaining.cautions import Caution, cautions
lazy from dtviz.analysis.explaining.contributions import contributions
lazy from dtviz.analysis.explaining.distribution import cut_histograms
lazy from dtviz.analysis.explaining.explanation import Explanation
lazy from dtviz.analysis.explaining.prediction import trace
lazy from dtviz.analysis.segments.leaves import Segments
lazy from dtviz.analysis.stability.splits import RESAMPLES, SplitStability
lazy from dtviz.exploring import Explorer
lazy from dtviz.export import handover, page, text
lazy from dtviz.export.code import python, sql
lazy from dtviz.export.report import to_html
lazy from dtviz.export.saved import model_file
lazy from dtviz.export.sheets.questions import to_questions
lazy from dtviz.export.sheets.sheet import Sheet
lazy from dtviz.export.sheets.solution import to_solutions
lazy from dtviz.importing.scikit_learn import import_fit
lazy from dtviz.render.picture.arrangement import DIRECTIONS
lazy from dtviz.render.picture.dot import to_dot
lazy from dtviz.render.picture.folding import MOST_NODES, Folding
lazy from dtviz.render.picture.svg import draw, draw_within, with_path_lit
lazy from dtviz.render.segments import as_frame


def fit(
    data: Table | Frame,
    target: str | ArrayLike | None = None,
    *,
    algorithm: str = "cart",
    preset: str = "auto",
    task: Task | None = None,
    count: str | ArrayLike | None = None,
    weight: str | ArrayLike | None = None,
    **options: Any,
) -> Model:
    """Grows and prunes a tree on a table, or on a DataFrame taken as it is.

    ``algorithm`` is "id3", "c45" or "cart"; ``preset`` is "textbook", "practical", "tuned", or
    "auto" to go by the number of rows. The preset fills in the options that are left out, which
    are the fields of ``dtviz.learn.options.Options``. ``count`` names a column that says how many
    cases each row stands for, and ``weight`` one that says how much each matters. In place of a
    column's name, these and ``target`` may be a value for each row, as in ``fit(X, y)``.
    """
    dataset = dataset_of(data, target, task, count, weight)
    return Model.of(learn_as_told(dataset, resolve(dataset, algorithm, preset, options)))


def from_sklearn(
    estimator: Any,
    X: Any,  # noqa: N803 - scikit-learn's name
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    positive: Any = None,
) -> Model:
    """A fitted scikit-learn tree, or a pipeline that ends in one, explained on these rows.

    The tree is not fitted again, and predicts just what the estimator does. ``positive`` names the
    class of interest.
    """
    if find_spec("sklearn") is None:
        raise ImportError(str(Message("export.needs_sklearn")))
    return Model.of(import_fit(estimator, X, y, sample_weight, positive))


def load(source: formats.Source) -> Model:
    """The model in a path, bytes or file that ``Model.save`` wrote."""
    return Model(*model_file.from_json(formats.load(source, limited=False)[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted tree. It never changes."""

    tree: Tree
    options: Options
    training: Fit | None = None  # absent from a model that was loaded from a file

    @classmethod
    def of(cls, training: Fit) -> Model:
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

    @property
    def notices(self) -> list[Caution]:
        """Cautions about this fit; ``str()`` of each is a sentence. A loaded model has none."""
        return cautions(self.training) if self.training else []

    def node(self, path: Sequence[int]) -> Node:
        return Node(self.tree, self.tree.find(tuple(path)))

    def predict(self, rows: Table | Frame | formats.Source) -> NDArray[Any]:
        """A class or a value for every row given, in order. Columns are matched by name, and
        text is read as the training table's was."""
        predicted = routing.predict(self.tree, self._encoded(rows_of(rows, self.tree.schema)))
        if self.task == "regression":
            return predicted
        classes: NDArray[Any] = pd.Series(self.classes).to_numpy()
        return classes[predicted.astype(np.intp)]

    def predict_proba(self, rows: Table | Frame | formats.Source) -> pd.DataFrame:
        """One column a class."""
        if self.task == "regression":
            raise DataError("fit.not_for_regression")
        given = rows_of(rows, self.tree.schema)
        shares = routing.predict_outputs(self.tree, self._encoded(given))
        return pd.DataFrame(self.tree.probabilities(shares), given.frame.index, self.classes)

    def apply(self, rows: Table | Frame | formats.Source) -> NDArray[Any]:
        """The path of each row's leaf, such as "0.1". A fractional row has its heaviest leaf's."""
        leaves, paths = self.leaf_numbers(rows), np.empty(len(self.tree), object)
        for leaf in np.flatnonzero(np.bincount(leaves)).tolist():
            paths[leaf] = path_text(self.tree.path(leaf))
        return paths[leaves]

    def leaf_numbers(self, rows: Table | Frame | formats.Source) -> NDArray[np.intp]:
        """The same leaves by their numbers, which count the nodes level by level."""
        x = self._encoded(rows_of(rows, self.tree.schema))
        return routing.main_leaves(self.tree, x)[0].astype(np.intp)

    def contributions(
        self, rows: Table | Frame | formats.Source, positive: Any = None
    ) -> pd.DataFrame:
        """What each feature added to each prediction, and the "base" that they all start from.

        A row adds up to its predicted value, or to its probability of the class of interest.
        ``positive`` names another class. Without either, it is each row's predicted class.
        """
        schema, base = self.tree.schema, "base"
        if positive is not None and not schema.classes:
            raise DataError("option.needs_classes", name="positive", target=self.target)
        code = schema.positive if positive is None else code_of(positive, schema.target)
        given = rows_of(rows, schema)
        parts = contributions(self.tree, self._encoded(given), code)
        while base in self.features:
            base += "_"
        return pd.DataFrame(parts.T, given.frame.index, [*self.features, base], copy=False)

    @property
    def importance(self) -> pd.Series[float]:
        """Each feature's share of the impurity that the splits remove; all 0 for a single leaf."""
        return importance(self.tree)

    def explain(self, path: Sequence[int] = ()) -> Explanation:
        """Why the node at ``path`` is split as it is, or is a leaf."""
        return Explanation(self.fitted, tuple(path))

    def segments(self, test: Table | Frame | formats.Source | None = None) -> pd.DataFrame:
        """One row a leaf, indexed by its path, from the highest rate or mean down.

        ``low`` and ``high`` are the ends of its 95% interval. With ``test``, each leaf's rows and
        rate or mean among those rows stand beside its own.
        """
        segments, tested = Segments.of(self.fitted), None
        if test is not None:
            rows = encode_like(rows_of(test, self.tree.schema), self.fitted.source)
            warn_of(_doubtful(rows.notices))
            tested = segments.on(rows)
        return as_frame(segments, tested)

    def stability(self, path: Sequence[int] = (), resamples: int = RESAMPLES) -> pd.DataFrame:
        """One row a feature: the share of resamples of the node's rows in which it ``wins``, and
        the ``low`` and ``high`` ends of 95% of its best thresholds."""
        return SplitStability(self.explain(path), resamples).finish().table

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

    def to_svg(
        self,
        language: str = "en",
        *,
        max_nodes: int = 300,
        detailed: bool = False,
        direction: str | None = None,
        row: Any = None,
    ) -> str:
        """The picture. Past ``max_nodes`` the rest is folded; ``detailed`` adds histograms.

        ``direction`` is "down" or "right". By default only a wide tree is drawn left to right.
        A ``row``, such as a dict or a frame of one row, has its path lit.
        """
        one_of("direction", direction, (None, *DIRECTIONS))
        folding, lit = Folding.whole(self.tree, max_nodes), None
        if row is not None:
            route = trace(self.tree, self._encoded(one_row(row, self.tree.schema))[:, 0])
            folding, lit = folding.revealing(route.leaves[0][0].index), route.weights
        view = folding.visible()
        nodes = (box.node.index for box in view)
        histograms = cut_histograms(self.fitted, nodes) if detailed else None
        svg = draw(
            view, self.options.criterion, language, direction=direction, histograms=histograms
        )
        return with_path_lit(svg, lit) if lit else svg

    def to_page(self, language: str = "en", *, max_nodes: int = MOST_NODES) -> str:
        """One interactive HTML file, which needs no server and holds no rows."""
        return page.to_page(self.tree, self.options, self.training, language, max_nodes)

    def to_html(self, language: str = "en") -> str:
        """A one-page report. Its accuracy is cross-validated, so this fits several times more."""
        segments = Segments.of(self.training) if self.training else Segments(self.tree)
        return to_html(segments, self.options, lambda: cross_validate(self.fitted), language)

    def questions(self, language: str = "en") -> str:
        """A sheet that asks a student to grow this tree by hand, as printable HTML."""
        return to_questions([Sheet(self.fitted)], language)

    def solutions(self, language: str = "en") -> str:
        """The worked solution of that sheet."""
        return to_solutions(Sheet(self.fitted), language)

    def to_sql(self, dialect: str = "sqlite", *, cleaned: bool = False) -> str:
        """One expression over the columns, for "sqlite", "postgresql" or "duckdb".

        They may be typed, or text as in the training file. ``cleaned`` is for ``Table.cleaned``.
        """
        text = sql.to_sql(self.tree, dialect, cleaned)
        warn_of([] if cleaned else sql.sql_cautions(self.tree, dialect))
        return text

    def to_python(self) -> str:
        """A module that defines ``predict(row: dict)`` and needs only the standard library."""
        return python.to_python(self.tree)

    def to_json(self) -> str:
        """What ``save`` writes."""
        return model_file.to_json(self.tree, self.options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the tree, without its rows, as JSON that ``dtviz.load`` reads."""
        write_atomically(path, self.to_json().encode())

    def explore(self, *, port: int | None = None, browser: bool = True) -> Explorer:
        """Opens the app on this model and its rows, for this computer only, and returns.

        The app ends with ``close()`` on the result, or when Python does.
        """
        if isinstance(self.options.validation, Rows):
            warn_of([Message("explore.without_rows")])
        return Explorer(
            handover.pack(self.tree, self.options, self.training), port, browser=browser
        )

    def _repr_html_(self) -> str:
        return page.for_notebook(self.tree, self.options, self.training)

    def _repr_svg_(self) -> str:
        return draw_within(self.tree, self.options.criterion)

    def __repr__(self) -> str:
        title = self.options.title_of(self.tree) + f" ({self.preset})" * (not self.tree.is_imported)
        return f"<Model {title} for {self.target}: {self.n_leaves} leaves>"

    @property
    def fitted(self) -> Fit:
        """The fit behind the model, with its rows."""
        if self.training is None:
            raise DataError("fit.needs_rows")
        return self.training

    def _encoded(self, rows: Rows) -> Floats:
        x, notices = encode_rows(rows, self.tree.schema, self.tree.asked, self.tree.used)
        warn_of(_doubtful(notices))
        return x


def _doubtful(notices: Sequence[Notice]) -> list[Notice]:
    """A few new categories are to be expected in new rows."""
    usual = ("table.notice.unseen", "table.notice.unseen_other")
    return [notice for notice in notices if notice.code not in usual]
