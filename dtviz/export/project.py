"""A project, which is a table with its settings and the view of it, and the file that holds one."""

import base64
import gzip
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from dtviz.dataset.encoding import Rows
from dtviz.dataset.schema import Schema
from dtviz.errors import DataError
from dtviz.export.saved import documents, migration, saved_options
from dtviz.export.saved.saved_table import (
    pack_table,
    pack_upload,
    roles_of,
    sample_with,
    unpack_table,
    unpack_upload,
)
from dtviz.export.saved.values import pack, unpack
from dtviz.limits import MEGABYTE, limits
from dtviz.table.table import Table
from dtviz.table.upload import Upload
from dtviz.tree.arrays import Path, parse_path, path_text
lazy from dtviz.export.saved.forms import ProjectForm, RolesForm, SettingsForm

_GZIP = b"\x1f\x8b"
ViewValue = str | float | int | bool | None


@dataclass(frozen=True)
class Project:
    table: Table
    algorithm: str = "cart"
    preset: str = "auto"
    options: dict[str, Any] = field(default_factory=dict)  # those the user set, as `fit` takes them
    page: str = ""
    node: Path = ()
    view: dict[str, ViewValue] = field(default_factory=dict)  # small choices made on the pages
    test: Upload | None = None  # a file to score on; a link does not carry it


def to_json(project: Project) -> str:
    """The file holds a sample's cells too, so that it opens even if the sample has changed."""
    content = {"origin": roles_of(project.table), "table": pack_table(project.table)}
    if test := project.test:
        content["test"] = pack_upload(test) | {"data": base64.b64encode(test.data).decode()}
    return documents.write("project", pack_settings(project) | content)


def to_gzip(project: Project) -> bytes:
    return gzip.compress(to_json(project).encode(), 4)


def from_json(data: bytes) -> Project:
    """From what ``to_json`` or ``to_gzip`` gave."""
    with documents.reading("project"):
        if data.startswith(_GZIP):
            data = documents.inflate(data, 2 * limits().unpacked_mb * MEGABYTE)
        content = documents.read("project", data)
        content = migration.project_of_version_1(content) if content["version"] == 1 else content
        form = ProjectForm.model_validate(content)
        test = unpack_upload(form.test, base64.b64decode(form.test.data)) if form.test else None
        table = _as_sample(unpack_table(form.table), form.origin)
        return replace(unpack_settings(form, table), test=test)


def is_project(data: bytes) -> bool:
    """Whether an upload is for ``from_json``."""
    with suppress(zlib.error):
        data = zlib.decompressobj(31).decompress(data, 1000) if data.startswith(_GZIP) else data
    return documents.format_of(data) is not None


def pack_settings(project: Project) -> dict[str, Any]:
    """Settings that could not be read back are refused here, while they can still be mended."""
    options = _checked(project.table, project.algorithm, project.preset, project.options)
    return {
        "algorithm": project.algorithm,
        "preset": project.preset,
        "options": saved_options.pack_options(options),
        "page": project.page,
        "node": path_text(project.node),
        "view": {name: pack(value) for name, value in project.view.items()},
    }


def unpack_settings(form: SettingsForm, table: Table) -> Project:
    given = saved_options.unpack_options(form.options)
    options = _checked(table, form.algorithm, form.preset, given)
    view = {name: unpack(value) for name, value in form.view.items()}
    documents.require(all(isinstance(value, ViewValue) for value in view.values()), "view")
    node = parse_path(form.node)
    return Project(table, form.algorithm, form.preset, options, form.page, node, view)


def _checked(table: Table, algorithm: str, preset: str, given: Mapping[str, Any]) -> dict[str, Any]:
    schema = Schema(tuple(table.columns[n] for n in table.features), table.columns[table.target])
    options = saved_options.checked(schema, int(table.cases.sum()), algorithm, preset, given)
    if isinstance(options.validation, Rows):
        raise DataError("export.project.validation_frame")
    return saved_options.pick(options, given)


def _as_sample(table: Table, origin: RolesForm | None) -> Table:
    try:
        sample = sample_with(**origin.model_dump()) if origin else table
    except DataError:
        return table
    roles = [(one.target, one.task, one.left_out, one.parts.weighting) for one in (sample, table)]
    return sample if roles[0] == roles[1] and sample.frame.equals(table.frame) else table
