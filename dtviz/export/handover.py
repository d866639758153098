"""A model on its way into the app: from ``explore``, or back from the browser's storage.

It is JSON like every saved file, since the app never opens a pickle.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from dtviz.dataset.encoding import Rows, encode_like
from dtviz.export import project
from dtviz.export.project import Project
from dtviz.export.saved import documents, model_file
from dtviz.learn.fitting import Fit, Origin
from dtviz.learn.given import fit_of
from dtviz.learn.options import PRUNING, Options, resolve
from dtviz.table.table import Table
from dtviz.table.training import dataset_of
from dtviz.tree.arrays import Tree


class Given(NamedTuple):
    """A tree that the app shows as it is. With an ``origin``, it is explained on the table."""

    name: str
    tree: Tree
    options: Options
    origin: Origin | None = None

    def pack(self) -> bytes:
        origin = self.origin and [self.origin.causes, dict(self.origin.of_features)]
        model = model_file.to_json(self.tree, self.options)
        return documents.dumps([self.name, model, origin]).encode()

    @classmethod
    def unpack(cls, data: bytes) -> Given:
        with documents.reading("model"):
            name, model, origin = documents.loads(data)
            known = origin and Origin(tuple(origin[0]), dict(origin[1]))
            return cls(str(name), *model_file.from_json(model.encode()), known)

    def fit_on(self, table: Table) -> Fit | None:
        if self.origin is None:
            return None
        # A model file has no categories for the columns that its tree never splits on.
        tree, columns = self.tree, list(self.tree.schema.features)
        for place in set(range(len(columns))) - set(tree.used):
            columns[place] = table.columns[columns[place].name]
        schema = replace(tree.schema, features=tuple(columns))
        dataset = encode_like(Rows(table.frame), replace(dataset_of(table), schema=schema))
        return fit_of(replace(tree, schema=schema), dataset, self.options, self.origin)


def pack(tree: Tree, options: Options, fit: Fit | None) -> bytes:
    """A line for the table with its settings, and one for a tree that the app cannot grow."""
    if fit is None or isinstance(options.validation, Rows):  # a project holds only one table
        return b"\n" + Given("model", tree, options).pack()
    if fit.origin:
        given = Given("scikit-learn", tree, options, fit.origin).pack()
        return project.to_json(Project(_table(fit))).encode() + given
    chosen = _options_set_by_hand(fit)
    return project.to_json(Project(_table(fit), options.algorithm, options.preset, chosen)).encode()


def unpack(data: bytes) -> tuple[Project | None, Given | None]:
    first, _, second = data.partition(b"\n")
    return project.from_json(first) if first else None, Given.unpack(second) if second else None


def _table(fit: Fit) -> Table:
    dataset, schema = fit.source, fit.source.schema
    frame, columns = dataset.frame, [*schema.features, schema.target]
    if fit.origin:  # what stands for unseen categories belongs to the tree, and not to the table
        others = {c.name: c.categories[-1:] for c in schema.features if c.format.others}
        cells = {
            name: cells.cat.remove_categories(others[name]) if name in others else cells
            for name, cells in frame.items()
        }
        frame, columns = pd.DataFrame(cells), []
    in_use = {*schema.names, schema.target.name, *dataset.roles.values()}
    left_out = [name for name in frame.columns if name not in in_use]
    table = Table.from_frame(frame, schema.target.name, schema.task, left_out, "rows", columns)
    for role, name in dataset.roles.items():
        table = table.with_count(name) if role == "count" else table.with_weight(name)
    return table


def _options_set_by_hand(fit: Fit) -> dict[str, Any]:
    own = vars(fit.options)
    usual = vars(resolve(fit.source, fit.options.algorithm, fit.options.preset, {}))
    chosen = {name: value for name, value in own.items() if value != usual[name]}
    if any(name in chosen for name in PRUNING.get(own["prune"], ())):
        chosen["prune"] = own["prune"]
    chosen.pop("threads", None)
    return chosen
