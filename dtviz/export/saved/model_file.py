"""The model file: a fitted tree with its options and columns, and none of its rows."""

from dataclasses import replace
from typing import Any

import pandas as pd

from dtviz.dataset.encoding import Rows
from dtviz.dataset.schema import Column, Schema
from dtviz.export.saved import documents, migration, saved_options
from dtviz.export.saved.saved_tree import pack_tree, unpack_tree
from dtviz.export.saved.values import pack_column, unpack_column
from dtviz.learn.options import OPTION_NAMES, PRUNING, Options, applies
from dtviz.tree.arrays import Tree
lazy from dtviz.export.saved.forms import ModelForm


def without_unused_columns(tree: Tree) -> Tree:
    """Of a column that the tree never splits on, only the name and the kind are kept."""
    columns = [Column(column.name, column.kind) for column in tree.schema.features]
    for feature in tree.used:
        columns[feature] = tree.schema.features[feature]
    return replace(tree, schema=replace(tree.schema, features=tuple(columns)))


def to_json(tree: Tree, options: Options) -> str:
    columns = without_unused_columns(tree).schema.features
    content = {
        "algorithm": options.algorithm,
        "preset": options.preset,
        "options": saved_options.pack_options(_in_force(options)),
        "target": pack_column(tree.schema.target),
        "features": [pack_column(column) for column in columns],
        "positive": tree.schema.positive,
    }
    return documents.write("model", content | pack_tree(tree))


def from_json(data: bytes) -> tuple[Tree, Options]:
    with documents.reading("model"):
        content = documents.read("model", data)
        if content["version"] == 1:
            content = migration.model_of_version_1(content, strict=content["algorithm"] == "cart")
        form = ModelForm.model_validate(content)
        schema = _schema(form)
        options = _options(form, schema)
        return unpack_tree(form, schema, options.config(len(schema.features)).fractional), options


def _in_force(options: Options) -> dict[str, Any]:
    idle = {name for names in PRUNING.values() for name in names}
    idle -= set(PRUNING.get(options.prune or "", ()))
    names = [name for name in OPTION_NAMES if applies(name, options.recipe) and name not in idle]
    if isinstance(options.validation, Rows):
        options = replace(options, validation=None)
    return saved_options.pick(options, names)


def _schema(form: ModelForm) -> Schema:
    schema = Schema(
        tuple(map(unpack_column, form.features)), unpack_column(form.target), form.positive
    )
    documents.require(form.positive in (None, *range(len(schema.classes))), "class of interest")
    documents.require(0 < len(schema.features) == len(set(schema.names)), "features")
    documents.require(schema.classes or schema.target.kind == "numeric", "target")
    return schema


def _options(form: ModelForm, schema: Schema) -> Options:
    given = saved_options.unpack_options(form.options)
    # A frame of validation rows is not saved, but its kind of pruning asks for one.
    had_frame = "validation" in given and given["validation"] is None
    if had_frame:
        given = given | {"validation": pd.DataFrame()}
    options = saved_options.checked(schema, 0, form.algorithm, form.preset, given)
    return replace(options, validation=None) if had_frame else options
