"""All that one visitor has open: the table, the settings and the view, and every change to them.

It knows nothing of Streamlit.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from dtviz.analysis.explaining.drafts import Draft
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.exercises.practice import Practice
from dtviz.export.handover import Given
from dtviz.export.project import Project
from dtviz.i18n import Message
from dtviz.learn.fitting import Fit
from dtviz.learn.overrides import Override
from dtviz.learn.progress import Progress
from dtviz.limits import limits
from dtviz.model import Model
from dtviz.table.table import Table
from dtviz.table.upload import Upload
from dtviz.tree.arrays import Path, Tree
from dtviz.tree.node import Node
from dtviz.ui.state.settings import Settings, pack_columns, unpack_columns
from dtviz.ui.state.table_cache import Fitted, Loaded, Shown, TableCache

_NODE_VIEW = ("feature", "cut")  # page choices that mean nothing at another node
_OF_THE_TARGET = ("min_gain", "positive", "costs")  # options that mean nothing for another
_MOST_STEPS, _MOST_EARLIER_CELLS = 100, 5_000_000  # that can be undone


@dataclass(frozen=True, eq=False)
class GivenTree:
    """A tree that is shown in place of the one that the settings would grow."""

    source: Given
    shown: Shown


@dataclass(frozen=True)
class _Step:
    """What Undo brings back. A change of view alone is not a step."""

    table: Table
    settings: Settings
    columns: Mapping[int, Settings]
    test_file: Upload | None
    new_rows: Upload | None
    given: GivenTree | None
    others: Mapping[str, Settings] = field(compare=False)
    displaced: str | None = field(compare=False)
    lesson: str | None = field(compare=False)
    node: Path = field(compare=False)
    view: Mapping[str, Any] = field(compare=False)


class Workspace:
    def __init__(self, table: Table, algorithm: str, language: str) -> None:
        self.language = language
        self.cache, self.settings = TableCache(table), Settings(algorithm)
        self.picked_algorithm = False  # by the visitor, rather than along with a sample
        self.notices: list[Message] = []  # to be shown once
        self.earlier: list[_Step] = []
        self.later: list[_Step] = []
        self.practice: Practice | None = None  # its table is kept from the other pages
        self._changing = False
        self._clear()

    def _clear(self) -> None:
        self.node: Path = ()
        self.view: dict[str, Any] = {}  # choices made on the pages, which a link carries
        self.columns: Mapping[int, Settings] = {}  # of the Compare page, those set by hand
        self.others: Mapping[str, Settings] = {}  # what the other algorithms were last set to
        self.displaced: str | None = None  # the algorithm that CART replaced for a numeric target
        self.test_file: Upload | None = None  # to score on, instead of folds
        self.new_rows: Upload | None = None  # to predict
        self.given: GivenTree | None = None
        self.lesson: str | None = None
        self.unread: Upload | None = None  # a file that was refused
        self.draft: Draft | None = None  # the split in the editor, for the selected node
        self._shown: Fit | None = None
        self._override_rules: dict[Path, list[str]] = {}

    @property
    def table(self) -> Table:
        return self.cache.table

    @property
    def test_rows(self) -> Dataset | None:
        """None also if the test file is refused, which is said beside its controls."""
        with suppress(DataError):
            like = self._imported.fit.source if self._imported else None
            return self.cache.test_rows(self.test_file, like)[0] if self.test_file else None
        return None

    @contextmanager
    def change(self) -> Iterator[None]:
        """The changes inside are one step for Undo. If one fails, all are taken back."""
        before, is_inner, self._changing = self._step(), self._changing, True
        try:
            yield
        except BaseException:
            if self._step() != before:
                self._go_to(before)
            raise
        finally:
            self._changing = is_inner
        if not is_inner and self._step() != before:
            self.earlier, self.later = _within_limits([*self.earlier, before]), []

    def undo(self) -> None:
        if self.earlier:
            self.later.append(self._step())
            self._go_to(self.earlier.pop())

    def redo(self) -> None:
        if self.later:
            self.earlier.append(self._step())
            self._go_to(self.later.pop())

    def open(self, table: Table, algorithm: str | None = None) -> None:
        """Starts again with another table."""
        cache, wanted = TableCache(table), algorithm or self.displaced or self.settings.algorithm
        with self.change():
            self.cache = cache
            self.picked_algorithm &= algorithm is None
            self._clear()
            self._apply_settings(Settings(wanted))

    def open_given(self, given: Given) -> None:
        """A tree from another library is explained on the table in use."""
        fit = given.fit_on(self.table)
        shown = Fitted(fit) if fit else Loaded(Model(given.tree, given.options))
        with self.change():
            self.given, self.node, self.cache.typed_row = GivenTree(given, shown), (), None

    def close_given(self) -> None:
        with self.change():
            self.given, self.node, self.cache.typed_row = None, (), None

    @property
    def _imported(self) -> Fitted | None:
        return self.given.shown if self.given and isinstance(self.given.shown, Fitted) else None

    def _follow_with_given(self, settings: Settings | None) -> None:
        """A given tree can take another class of interest. Any other change needs a new tree."""
        if not self.given:
            return
        if settings and settings.without("positive") == self.settings.without("positive"):
            source, schema = self.given.source, self.given.source.tree.schema
            if (positive := settings.options.get("positive")) in schema.classes:
                schema = replace(schema, positive=schema.classes.index(positive))
                self.open_given(source._replace(tree=replace(source.tree, schema=schema)))
            return
        self.close_given()
        self.notices.append(Message("explore.replaced"))

    def revise(self, table: Table, renamed: Mapping[str, str] | None = None) -> None:
        """Takes a changed form of the same table, and keeps what still fits it."""
        with self.change():
            if table.fingerprint == self.table.fingerprint:
                self.cache.table = table
                return
            self._follow_with_given(None)
            names, settings = renamed or {}, self.settings
            target = names.get(self.table.target, self.table.target)
            if (table.target, table.task) != (target, self.table.task):
                settings, self.node = settings.with_overrides({}).without(*_OF_THE_TARGET), ()
                self.lesson, self.columns, self.others = None, {}, {}
            if names:  # only the names in the tree change
                self._shown, self._override_rules = None, {}
            self.cache, count = TableCache(table), len(self.settings.overrides)
            self._apply_settings(
                settings.with_renamed(names).with_algorithm(self.displaced or settings.algorithm)
            )
            self._tell_dropped(count - len(self.settings.overrides))
            self.others = {name: other.with_renamed(names) for name, other in self.others.items()}
            self.columns = {
                place: column.with_renamed(names).suited_to(self.cache.dataset)
                for place, column in self.columns.items()
            }

    def configure(self, settings: Settings, fit: Fit | None = None) -> None:
        """``fit`` is what these settings give, if it has been computed already."""
        with self.change():
            self._follow_with_given(settings)
            if settings.algorithm != self.settings.algorithm:
                self.picked_algorithm, self.displaced = True, None
                self.others = {**self.others, self.settings.algorithm: self.settings}
            if settings.options.get("validation") != self.settings.options.get("validation"):
                self._forget("holdout_rows", "holdout_share")
            self.settings = settings.suited_to(self.cache.dataset)
            self.columns = {p: one.with_shared(self.settings) for p, one in self.columns.items()}
        if fit:
            self.cache.fits.get(self.settings, lambda: Fitted(fit))

    def settings_of(self, algorithm: str) -> Settings:
        """As that algorithm was last set; or at first, with the present preset and size limits."""
        if algorithm != self.settings.algorithm and algorithm in self.others:
            return self.others[algorithm].with_shared(self.settings)
        return self.settings.with_algorithm(algorithm)

    def set_column(self, place: int, settings: Settings | None) -> None:
        """With None, that column of the Compare page follows the sidebar again."""
        with self.change():
            columns = {p: column for p, column in self.columns.items() if p != place}
            if settings:
                columns[place] = settings.with_shared(self.settings).suited_to(self.cache.dataset)
            self.columns = columns

    def set_test_file(self, upload: Upload | None) -> None:
        with self.change():
            self.test_file = upload

    def set_new_rows(self, upload: Upload | None) -> None:
        with self.change():
            self.new_rows = upload

    def fitted(self, progress: Progress | None = None) -> Fitted:
        """The tree in use. Overrides and a selection that do not apply to it are dropped."""
        if self._imported:
            self.node = (tree := self._imported.fit.tree).path(tree.nearest(self.node))
            return self._imported
        while True:
            fitted = self.cache.fitted(self.settings, progress)
            if fitted.fit is self._shown or not self._drop_unfit_overrides(fitted.fit):
                break
        if fitted.fit is not self._shown:
            tree, before = fitted.fit.tree, self._shown
            node = tree.path(tree.nearest(self.node))
            self.node = _common_path(before.tree, tree, node) if before else node
            if before:
                self._forget(*_NODE_VIEW, "step", "guess", "depth")
            self._shown, self.draft = fitted.fit, None
        return fitted

    def select(self, path: Path) -> None:
        if path != self.node:
            self.node, self.draft = path, None
            self._forget(*_NODE_VIEW)

    def override(self, why: Explanation, choice: Override, *, once: bool = False) -> None:
        """Replaces the split at a node. With ``once``, its new children stay leaves.

        The choices below it were made for other rows, so they go, with a notice.
        """
        path, choices = why.as_grown.path, self._choices_apart_from(why.as_grown.path)
        kept = {p: c for p, c in choices.items() if p[: len(path)] != path}
        self._tell_dropped(len(choices) - len(kept))
        self._override_rules = {p: rule for p, rule in self._override_rules.items() if p in kept}
        self._override_rules[path], kept[path] = _rule(why.as_grown), choice
        if once and (split := why.try_out(choice)):
            kept |= {(*path, n): None for n, rows in enumerate(split.branches) if rows.weight}
        self.configure(self.settings.with_overrides(kept))

    def remove_override(self, path: Path) -> None:
        """The choices below it stay, if the algorithm's own split leads to the same rows."""
        self.configure(self.settings.with_overrides(self._choices_apart_from(path)))

    def _choices_apart_from(self, path: Path) -> dict[Path, Override]:
        """If the node was split just once, the stops at its children count as part of that."""
        choices = dict(self.settings.overrides)
        below = {p: c for p, c in choices.items() if p != path and p[: len(path)] == path}
        are_stops = all(len(p) == len(path) + 1 and c is None for p, c in below.items())
        own = {path, *below} if are_stops and path in choices and len(below) > 1 else {path}
        return {p: choice for p, choice in choices.items() if p not in own}

    def reset_overrides(self) -> None:
        self.configure(self.settings.with_overrides({}))

    def project(self, page: str = "") -> Project:
        settings = self.settings
        view = {name: value for name, value in self.view.items() if value is not None}
        if self.columns:
            view["columns"] = pack_columns(self.columns)
        chosen = settings.algorithm, settings.own_preset, settings.options
        return Project(self.table, *chosen, page, self.node, view, self.test_file)

    def open_project(self, project: Project) -> None:
        with self.change():
            self.open(project.table, project.algorithm)
            self.configure(Settings.of(project.algorithm, project.preset, **project.options))
            self.node, self.view, self.test_file = project.node, dict(project.view), project.test
            self.columns = unpack_columns(self.view.pop("columns", None), self.cache.dataset)

    def choice(self, name: str, allowed: Any, default: Any) -> Any:
        """A page's choice if it is still among those allowed. It may have come from a link."""
        value = self.view.get(name)
        return next((option for option in allowed if option == value), default)

    def setter(self, name: str) -> Callable[[Any], None]:
        return lambda value: self.view.update({name: value})

    def _step(self) -> _Step:
        return _Step(
            *(self.table, self.settings, self.columns, self.test_file, self.new_rows, self.given),
            *(self.others, self.displaced, self.lesson, self.node),
            dict(self.view),
        )

    def _go_to(self, step: _Step) -> None:
        if step.table is not self.table:
            self.cache, self._shown = TableCache(step.table), None
            self.lesson, self.node, self.view = step.lesson, step.node, dict(step.view)
        if step.settings != self.settings or self._shown is None:
            self._override_rules = {}
        self.settings, self.columns, self.others = step.settings, step.columns, step.others
        self.test_file, self.new_rows, self.displaced = (
            step.test_file,
            step.new_rows,
            step.displaced,
        )
        if step.given is not self.given:
            self.given, self.cache.typed_row = step.given, None

    def _apply_settings(self, settings: Settings) -> None:
        self.settings = settings.suited_to(self.cache.dataset)
        self.displaced = (
            settings.algorithm if settings.algorithm != self.settings.algorithm else None
        )

    def _drop_unfit_overrides(self, fit: Fit) -> bool:
        """Also drops those whose path now leads to other rows than those they were chosen for."""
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


def _within_limits(steps: list[_Step]) -> list[_Step]:
    """The latest steps whose tables and files fit into memory, and at least the very latest."""
    sizes: dict[int, float] = {}
    for count, step in enumerate(reversed(steps[-_MOST_STEPS:])):
        for raw, typed in zip(step.table.raw, step.table.parts.columns, strict=True):
            sizes[id(raw)] = sizes[id(typed.values)] = len(raw.values) / 2
        sizes |= {id(f.data): len(f.data) / 40 for f in (step.test_file, step.new_rows) if f}
        if count and sum(sizes.values()) > min(limits().cells / 4, _MOST_EARLIER_CELLS):
            return steps[-count:]
    return steps[-_MOST_STEPS:]


def _rule(node: Node) -> list[str]:
    return [condition.text() for condition in node.rule]


def _common_path(before: Tree, after: Tree, path: Path) -> Path:
    """The start of a path, as far as both trees have the same splits along it."""
    old, new = before.lineage(before.nearest(path)), after.lineage(after.nearest(path))
    for depth, (one, other) in enumerate(zip(old[1:], new[1:], strict=False)):
        conditions = Node(before, one).condition, Node(after, other).condition
        if len({condition.text() for condition in conditions if condition}) > 1:
            return path[:depth]
    return path[: len(old) - 1]
