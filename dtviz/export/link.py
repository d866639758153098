"""A project as the query of a link: a sample by its name, and any other table compressed."""

import base64
import re
import zlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from dtviz.errors import DataError
from dtviz.export.project import Project, pack_settings, unpack_settings
from dtviz.export.saved import documents, migration
from dtviz.export.saved.saved_table import pack_table, roles_of, sample_with, unpack_table
from dtviz.learn.options import OPTION_NAMES
from dtviz.limits import MEGABYTE, check_unpacked
from dtviz.table.samples import SAMPLES
from dtviz.table.table import Table
lazy from dtviz.export.saved.forms import RolesForm, SettingsForm, TableForm

MAX_LENGTH = 6000  # of the encoded query; proxies commonly stop at 8 KB

_MOST_CELLS = 200_000  # more could fit only by being nearly all alike
_MOST_UNPACKED = 2 * MEGABYTE
_BLOCK = 1 << 16

_ROLES = ("sample", "target", "task", "left_out", "kinds", "text_classes", "weighting", "orders")
_SETTINGS = ("algorithm", "preset", "node", "view")
# These are always plain text. Any other value is JSON, unless it is a bare word.
_TEXTS = ("sample", "target", "task", "algorithm", "preset", "node", "data", "positive")


def holds_data(project: Project) -> bool:
    """Whether the link would carry the table's cells, and not just a sample's name."""
    return roles_of(project.table) is None


def to_query(project: Project) -> dict[str, str]:
    table = roles_of(project.table) or {"data": _compress(project.table)}
    settings = pack_settings(project)
    chosen = {name: settings[name] for name in _SETTINGS if settings[name] not in ("", "auto", {})}
    values = {**table, **chosen, **settings["options"], "v": documents.VERSIONS["link"]}
    query = {name: v if isinstance(v, str) else documents.dumps(v) for name, v in values.items()}
    if len(urlencode(query)) > MAX_LENGTH:
        raise _too_long()
    return query


def from_query(params: Mapping[str, str]) -> Project | None:
    """None if the parameters name no table. Those that are not known here are ignored."""
    if "sample" not in params and "data" not in params:
        return None
    query = {n: params[n] for n in ("v", "data", *_ROLES, *_SETTINGS, *OPTION_NAMES) if n in params}
    with documents.reading("link"):
        documents.check_version("link", version := int(query.get("v", "1")))
        if sum(map(len, query.values())) > MAX_LENGTH:
            raise DataError("export.link.oversized")
        values = {name: text if name in _TEXTS else _value(text) for name, text in query.items()}
        documents.require(not isinstance(values.get("overrides"), str), "cut short")
        if "data" in query:
            table = _decompress(query["data"], version)
        else:
            roles = migration.sample_of_version_1(values) if version == 1 else values
            table = sample_with(**RolesForm.model_validate(roles).model_dump())
        options = {name: values[name] for name in OPTION_NAMES if name in values}
        settings = {"algorithm": _usual_algorithm(table), **values, "options": options}
        if version == 1:
            settings = migration.settings_of_version_1(settings, len(table.frame))
        return unpack_settings(SettingsForm.model_validate(settings), table)


def _value(text: str) -> Any:
    try:
        return documents.loads(text)
    except ValueError:
        if not re.fullmatch(r"[\w-]+", text):  # neither JSON nor a word, so it was cut short
            raise
        return text


def _usual_algorithm(table: Table) -> str:
    has_own = table.sample and table.task == "classification"
    return SAMPLES[str(table.sample)].algorithm if has_own else "cart"


def _too_long() -> DataError:
    return DataError("export.link.too_long", limit=MAX_LENGTH)


def _compress(table: Table) -> str:
    frame = table.cleaned
    if frame.size > _MOST_CELLS or frame.memory_usage(deep=True).sum() > 4 * _MOST_UNPACKED:
        raise _too_long()
    text = documents.dumps(pack_table(table)).encode()
    if len(text) > _MOST_UNPACKED:
        raise _too_long()
    compressor, packed = zlib.compressobj(9), b""
    for start in range(0, len(text), _BLOCK):
        packed += compressor.compress(text[start : start + _BLOCK])
        if len(packed) > MAX_LENGTH:
            raise _too_long()
    return base64.urlsafe_b64encode(packed + compressor.flush()).decode().rstrip("=")


def _decompress(data: str, version: int) -> Table:
    decompressor = zlib.decompressobj()
    text = decompressor.decompress(base64.urlsafe_b64decode(data + "=="), _MOST_UNPACKED + 1)
    if len(text) > _MOST_UNPACKED:
        raise DataError("export.link.oversized")
    check_unpacked(len(text))
    documents.require(decompressor.eof, "cut short")
    content = documents.loads(text)
    content = migration.table_of_version_1(content) if version == 1 else content
    return unpack_table(TableForm.model_validate(content))
