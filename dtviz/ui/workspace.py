"""All that one visitor has open: the table, the settings, the fitted trees and the selection.

It knows nothing of Streamlit. What is worked out from a fit is kept with that fit, and fits are
kept with their table, so nothing can outlive what it was worked out from.
"""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dtviz.analysis.evaluation import Evaluation, cross_validate
from dtviz.analysis.explanation import Explanation
from dtviz.dataset.encoding import Dataset, encode_like
from dtviz.export.project import Project
from dtviz.i18n import Message
from dtviz.kernels import Floats
from dtviz.learn.fitting import Fit, learn
from dtviz.learn.grower import Progress
from dtviz.learn.options import Override
from dtviz.render.folding import Folding
from dtviz.render.legend import Legend
from dtviz.table.formats import Reading
from dtviz.table.matching import read_rows
from dtviz.table.table import Table
from dtviz.table.training import dataset_of
from dtviz.table.upload import Upload
from dtviz.tree.arrays import Path, Tree
from dtviz.tree.node import Node
from dtviz.ui.memo import Memo
from dtviz.ui.settings import Settings, pack_columns, unpack_columns

_NODE_VIEW = ("feature", "cut")  # page choices that mean nothing at another node


@dataclass(eq=False)
class Fitted:
    fit: Fit
    seconds: float = math.nan  # unknown for a tree that was only cut from another
    memo: Memo = field(default_factory=lambda: Memo(12))
    explanations: Memo = field(default_factory=lambda: Memo(2))
    scores: Memo = field(default_factory=lambda: Memo(1))
    foldings: dict[str, Folding] = field(default_factory=dict)  # one for each picture of it

    @cached_property
    def legend(self) -> Legend:
        return Legend.of(self.fit.tree)

    def explain(self, path: Path) -> Explanation:
        return self.explanations.get(path, lambda: Explanation(self.fit, path))

    def evaluation(self, progress: Progress | None = None) -> Evaluation:
        return self.scores.get("folds", lambda: cross_validate(self.fit, progress))

    @property
    def is_scored(self) -> bool:
        return "folds" in self.scores


class Desk:
    """One table and everything computed from it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.fits, self.memo = Memo(6), Memo(12)
        self.test_file: Upload | None = None  # to score on, instead of folds
        self.typed_row: Floats | None = None  # on the Predict page
        self.new_rows: Upload | None = None  # a file to predict

    @cached_property
    def dataset(self) -> Dataset:
        return dataset_of(self.table)

    def test_rows(self, upload: Upload) -> tuple[Dataset, Reading]:
        def read() -> tuple[Dataset, Reading]:
            rows = read_rows(upload, self.dataset.schema)
            return encode_like(rows, self.dataset), rows.reading

        return self.memo.get(("test", upload), read)

    def fitted(self, settings: Settings, progress: Progress | None = None) -> Fitted:
        def compute() -> Fitted:
            start = time.perf_counter()
            fit = learn(self.dataset, settings.resolve(self.dataset), progress)
            return Fitted(fit, time.perf_counter() - start)

        return self.fits.get(settings, compute)


class Workspace:
    def __init__(self, table: Table, algorithm: str, language: str) -> None:
        self.language = language
        self.desk, self.settings = Desk(table), Settings(algorithm)
        self.picked_algorithm = False  # by the visitor, rather than along with a sample
        self.notices: list[Message] = []  # to be shown once
        self._clear()

    def _clear(self) -> None:
        self.node: Path = ()
        self.view: dict[str, Any] = {}  # choices made on the pages, which a link carries
        self.columns: list[Settings] | None = None  # of the Compare page, if set by hand
        self.lesson: str | None = None
        self.unread: Upload | None = None  # a file that was refused
        self.undo: list[Settings] = []
        self._shown: Fit | None = None
        self._override_rules: dict[Path, list[str]] = {}

    @property
    def table(self) -> Table:
        return self.desk.table

    def open(self, table: Table, algorithm: str | None = None) -> None:
        """Starts afresh with another table."""
        desk = Desk(table)
        settings = Settings(algorithm or self.settings.algorithm).suited_to(desk.dataset)
        self.desk, self.settings = desk, settings
        self.picked_algorithm &= algorithm is None
        self._clear()

    def revise(self, table: Table, renamed: Mapping[str, str] | None = None) -> None:
        """Takes a changed form of the same table, and keeps what still fits it."""
        if table.fingerprint == self.table.fingerprint:
            self.desk.table = table
            return
        desk, settings = Desk(table), self.settings
        if renamed:  # the tree is the same in all but its words
            settings, self._shown = settings.with_renamed(renamed), None
            self._override_rules.clear()
        target = (renamed or {}).get(self.table.target, self.table.target)
        if (table.target, table.task) != (target, self.table.task):
            settings, self.node = settings.with_overrides({}).without("min_gain"), ()
            self.lesson = self.columns = None
        settings = settings.suited_to(desk.dataset)
        self._tell_dropped(len(self.settings.overrides) - len(settings.overrides))
        if self.columns:
            self.columns = [column.suited_to(desk.dataset) for column in self.columns]
        desk.new_rows, desk.test_file = self.desk.new_rows, self.desk.test_file
        self.desk, self.settings, self.undo = desk, settings, []

    def configure(self, settings: Settings, fit: Fit | None = None) -> None:
        """``fit`` is what these settings give, if that is at hand already."""
        self.picked_algorithm |= settings.algorithm != self.settings.algorithm
        if settings.options.get("validation") != self.settings.options.get("validation"):
            self._forget("holdout_rows", "holdout_share")
        self.settings, self.undo = settings.suited_to(self.desk.dataset), []
        if fit:
            self.desk.fits.get(self.settings, lambda: Fitted(fit))

    def fitted(self, progress: Progress | None = None) -> Fitted:
        """The tree in use. The overrides and the selection are brought into line with it."""
        while True:
            fitted = self.desk.fitted(self.settings, progress)
            if fitted.fit is self._shown or not self._drop_unfit_overrides(fitted.fit):
                break
        if fitted.fit is not self._shown:
            tree, before = fitted.fit.tree, self._shown
            node = tree.path(tree.nearest(self.node))
            self.node = _common_path(before.tree, tree, node) if before else node
            if before:
                self._forget(*_NODE_VIEW, "step", "guess")
            self._shown = fitted.fit
        return fitted

    def select(self, path: Path) -> None:
        if path != self.node:
            self.node = path
            self._forget(*_NODE_VIEW)

    def override(self, why: Explanation, choice: Override) -> None:
        """Replaces the split at a node. Choices made below it go with it."""
        path = why.as_grown.path
        kept = {p: c for p, c in self.settings.overrides if p[: len(path)] != path}
        self._replace_overrides(kept | {path: choice})
        self._override_rules[path] = _rule(why.as_grown)

    def reset_overrides(self) -> None:
        self._replace_overrides({})

    def undo_override(self) -> None:
        if self.undo:
            self.settings = self.undo.pop()
            self._override_rules.clear()

    def project(self, page: str = "") -> Project:
        settings = self.settings
        view = {name: value for name, value in self.view.items() if value is not None}
        if self.columns:
            view["columns"] = pack_columns(self.columns)
        return Project(
            self.table, settings.algorithm, settings.preset, settings.options, page, self.node, view
        )

    def open_project(self, project: Project) -> None:
        self.open(project.table, project.algorithm)
        self.configure(Settings.of(project.algorithm, project.preset, **project.options))
        self.node, self.view = project.node, dict(project.view)
        self.columns = unpack_columns(self.view.pop("columns", None), self.desk.dataset)

    def choice(self, name: str, allowed: Any, default: Any) -> Any:
        """A page's choice if it is still among those allowed. It may have come from a link."""
        value = self.view.get(name)
        return next((option for option in allowed if option == value), default)

    def setter(self, name: str) -> Callable[[Any], None]:
        return lambda value: self.view.update({name: value})

    def _replace_overrides(self, overrides: dict[Path, Override]) -> None:
        self.undo.append(self.settings)
        self.settings = self.settings.with_overrides(overrides)

    def _drop_unfit_overrides(self, fit: Fit) -> bool:
        """Also those whose path now leads to other rows than those they were chosen for."""
        unfit, kept = fit.unfit_overrides, {}
        for path, choice in self.settings.overrides:
            if path not in unfit:
                rule = _rule(Node(fit.grown, fit.grown.find(path)))
                if self._override_rules.setdefault(path, rule) == rule:
                    kept[path] = choice
        self._override_rules = {path: self._override_rules[path] for path in kept}
        dropped = len(self.settings.overrides) - len(kept)
        self._tell_dropped(dropped)
        self.settings = self.settings.with_overrides(kept)
        return dropped > 0

    def _tell_dropped(self, count: int) -> None:
        if count:
            self.notices.append(Message("own.dropped", count=count))

    def _forget(self, *names: str) -> None:
        self.view = {name: value for name, value in self.view.items() if name not in names}


def _rule(node: Node) -> list[str]:
    return [condition.text() for condition in node.rule]


def _common_path(before: Tree, after: Tree, path: Path) -> Path:
    """As much of a path as asks the same questions in both trees."""
    old, new = before.lineage(before.nearest(path)), after.lineage(after.nearest(path))
    for depth, (one, other) in enumerate(zip(old[1:], new[1:], strict=False)):
        asked = Node(before, one).condition, Node(after, other).condition
        if len({condition.text() for condition in asked if condition}) > 1:
            return path[:depth]
    return path[: len(old) - 1]
