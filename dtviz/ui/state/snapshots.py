"""Converts a workspace to the text that the browser stores, and back.

The state is small and changes with every click. The files and cells that it names are large, and
are compressed and sent only once.
"""

import base64
import hashlib
import weakref
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dtviz.dataset.notices import quoted
from dtviz.exercises.practice import Practice
from dtviz.export import project
from dtviz.export.handover import Given
from dtviz.export.saved import documents, saved_table
from dtviz.i18n import LANGUAGES, Message
from dtviz.limits import MEGABYTE, check_upload, limits
from dtviz.table.table import Table
from dtviz.table.upload import Upload
from dtviz.ui.state.lessons import LESSONS
from dtviz.ui.state.settings import pack_columns, unpack_columns
from dtviz.ui.state.workspace import GivenTree, Workspace
lazy from dtviz.export.saved.forms import (
    ChoicesForm,
    RolesForm,
    SettingsForm,
    TableForm,
    UploadForm,
)

KEPT_MB = 3.5  # once compressed; a tab's storage holds five million characters
_ROOM = int(KEPT_MB * MEGABYTE * 4 / 3)
_MOST_CELLS = 3_000_000  # a larger table rarely fits, and compressing it takes seconds


@dataclass(frozen=True)
class Blob:
    digest: str
    text: str | None  # None if it is too large to keep


@dataclass(frozen=True)
class Snapshot:
    state: str
    blobs: dict[str, str]
    is_whole: bool


@dataclass
class Packer:
    """Remembers what it has compressed, for as long as that is in use."""

    room: int = _ROOM
    _files: dict[bytes, Blob] = field(default_factory=dict)
    _cells: tuple[list[weakref.ref[Any]], Blob] | None = None
    _given: tuple[weakref.ref[GivenTree], Blob] | None = None

    def snapshot(self, work: Workspace) -> Snapshot:
        table, blobs, lost, known = work.table, dict[str, str](), list[str](), self._files
        self._files = {}

        def kept(name: str, blob: Blob, is_needed: bool = True) -> str:
            if (
                blob.text is not None
                and sum(map(len, blobs.values())) + len(blob.text) <= self.room
            ):
                blobs[blob.digest] = blob.text
            elif is_needed and blob.digest not in blobs:
                lost.append(name)
            return blob.digest

        def file(upload: Upload | None, is_needed: bool = True) -> dict[str, Any] | None:
            if upload is None:
                return None
            blob = self._files[upload.data] = known.get(upload.data) or _compressed(upload.data)
            return saved_table.pack_upload(upload) | {"data": kept(upload.name, blob, is_needed)}

        roles, is_as_read = saved_table.roles_of(table), bool(table.upload and not table.edits)
        content = {
            "version": documents.VERSIONS["project"],
            "name": table.name,
            "sample": roles,
            "cells": None if roles or is_as_read else kept(table.name, self._cells_of(table)),
            "file": file(table.upload, is_as_read),
            "choices": None if roles else saved_table.pack_choices(table.choices),
            "edits": table.edits,
            "settings": project.pack_settings(work.project()),
            "others": pack_columns(dict(enumerate(work.others.values()))),
            "test": file(work.test_file),
            "new_rows": file(work.new_rows),
            "given": work.given and kept(work.given.source.name, self._blob_of(work.given)),
            "practice": work.practice and work.practice.pack(),
            **{name: getattr(work, name) for name in ("language", "lesson", "picked_algorithm")},
        }
        return Snapshot(documents.dumps(content), blobs, not lost)

    def _blob_of(self, given: GivenTree) -> Blob:
        if self._given is None or self._given[0]() is not given:
            self._given = weakref.ref(given), _compressed(given.source.pack())
        return self._given[1]

    def _cells_of(self, table: Table) -> Blob:
        if self._cells is None or [column() for column in self._cells[0]] != list(table.raw):
            blob = Blob(table.fingerprint, None)
            if table.size <= _MOST_CELLS:
                blob = _compressed(documents.dumps(saved_table.pack_table(table)).encode())
            self._cells = list(map(weakref.ref, table.raw)), blob
        return self._cells[1]


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _compressed(data: bytes) -> Blob:
    if len(data) > 2 * KEPT_MB * MEGABYTE:  # a few pieces show whether the whole could fit
        pieces = b"".join(data[at : at + 2**14] for at in range(0, len(data), len(data) // 16))
        if len(zlib.compress(pieces, 4)) / len(pieces) * len(data) > 1.25 * KEPT_MB * MEGABYTE:
            return Blob(digest_of(data), None)
    compressor, packed = zlib.compressobj(4), bytearray()
    for start in range(0, len(data), MEGABYTE):
        packed += compressor.compress(data[start : start + MEGABYTE])
        if len(packed) > KEPT_MB * MEGABYTE:
            return Blob(digest_of(data), None)
    return Blob(digest_of(data), base64.b64encode(packed + compressor.flush()).decode())


def decompressed(text: str) -> bytes:
    return documents.inflate(base64.b64decode(text), limits().unpacked_mb * MEGABYTE)


def restore(work: Workspace, state: str, fetch: Callable[[str], bytes | None]) -> str | None:
    """Opens a snapshot as one step. ``fetch`` gives the contents for a digest, if it has them.

    If the table's file is lost, this returns its digest and opens nothing.
    """
    lost: list[str] = []

    def file(entry: Mapping[str, Any] | None) -> Upload | None:
        if entry is None:
            return None
        if (data := fetch(entry["data"])) is None:
            lost.append(entry["name"])
            return None
        check_upload(len(data))
        return saved_table.unpack_upload(UploadForm.model_validate(entry), data)

    with documents.reading("project"), work.change():
        content = documents.loads(state)
        documents.check_version("project", content["version"])
        documents.require(content["language"] in LANGUAGES, "language")
        work.language, upload = content["language"], file(content["file"])
        if packed := content.get("practice"):
            work.practice = Practice.unpack(packed, work.language)
        if content["sample"]:
            table = saved_table.sample_with(
                **RolesForm.model_validate(content["sample"]).model_dump()
            )
        else:
            choices = saved_table.unpack_choices(ChoicesForm.model_validate(content["choices"]))
            if content["cells"] and (cells := fetch(content["cells"])):
                table = saved_table.unpack_table(TableForm.model_validate(documents.loads(cells)))
                table = replace(table, choices=choices, edits=str(content["edits"]), upload=upload)
            elif upload and not content["cells"]:
                table = Table.read(upload, choices)
            else:
                code = "keep.lost_edits" if content["cells"] else "keep.lost_table"
                work.notices.append(Message(code, name=str(content["name"]), limit=KEPT_MB))
                return None if content["cells"] else str(content["file"]["data"])
        lost.clear()
        settings = project.unpack_settings(SettingsForm.model_validate(content["settings"]), table)
        work.open_project(replace(settings, test=file(content["test"])))
        others = unpack_columns(content["others"], work.cache.dataset).values()
        work.others, work.new_rows = (
            {one.algorithm: one for one in others},
            file(content["new_rows"]),
        )
        if digest := content.get("given"):
            if packed := fetch(digest):
                node = work.node
                work.open_given(Given.unpack(packed))
                work.node = node
            else:
                work.notices.append(Message("explore.lost", limit=KEPT_MB))
        work.lesson = content["lesson"] if content["lesson"] in LESSONS else None
        work.picked_algorithm = bool(content["picked_algorithm"])
    if lost:
        work.notices.append(Message("keep.lost_files", names=quoted(lost), limit=KEPT_MB))
    return None
