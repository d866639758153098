"""Download buttons. A file is made only when its button is pressed, and a large one is zipped."""

import io
import mimetypes
import zipfile
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import streamlit as st

from dtviz.export.scored import csv_pieces, to_csv
from dtviz.limits import MEGABYTE, limits
from dtviz.ui.session import grid, plain, say
from dtviz.ui.state.visitors import keep_download

_SHOWN_ROWS = 500


def download(label: str, write: Callable[[], str | bytes], name: str, **looks: Any) -> None:
    kind, encoding = mimetypes.guess_type(name)
    mime = "application/gzip" if encoding else kind or "text/plain"

    def make() -> bytes:
        written = write()
        data = written.encode() if isinstance(written, str) else written
        keep_download(data, mime, name)
        return data

    st.download_button(
        label, make, name, mime, icon=":material/download:", on_click="ignore", **looks
    )


def download_text(
    label: str, pieces: Callable[[], Iterable[str]], size: float, name: str, **looks: Any
) -> None:
    """``size`` is about how long the text will be."""
    is_large = size > limits().upload_mb * MEGABYTE

    def write() -> bytes:
        if not is_large:
            return b"".join(map(str.encode, pieces()))
        packed = io.BytesIO()
        with (
            zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive,
            archive.open(name, "w", force_zip64=True) as file,
        ):
            file.writelines(map(str.encode, pieces()))
        return packed.getvalue()

    download(label, write, f"{name}.zip" if is_large else name, **looks)


def download_rows(
    label: str,
    rows: Callable[[], pd.DataFrame],
    first: pd.DataFrame,
    count: int,
    name: str,
    **looks: Any,
) -> None:
    """``first`` is some of the ``count`` rows, to tell their size by."""
    size = len(to_csv(first[:50])) * count / max(len(first[:50]), 1)
    download_text(label, lambda: csv_pieces(rows()), size, name, **looks)


def rows_grid(listed: Callable[[int | None], pd.DataFrame], count: int, name: str) -> None:
    """The first rows, by their numbers in the file, and a download of them all.

    ``listed`` gives at most so many of them.
    """
    grid(shown := listed(_SHOWN_ROWS))
    title = plain("node.row_number")
    with st.container(horizontal=True, vertical_alignment="center"):
        download_rows(
            say("node.download_rows", count=count),
            lambda: listed(None).reset_index(names=title, allow_duplicates=True),
            shown,
            count,
            name,
        )
        if count > _SHOWN_ROWS:
            st.caption(say("node.first_rows", count=_SHOWN_ROWS))
