"""Writes a file whole or not at all."""

import os
import shutil
from pathlib import Path
from uuid import uuid4


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """If writing fails, as on a full disk, what the file held before is still there."""
    given = Path(path).expanduser()
    if given.exists() and not given.is_file():  # a pipe or a device
        given.write_bytes(data)
        return
    target = given.resolve()
    draft = target.with_name(f".dtviz-{uuid4().hex[:12]}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # a read-only file is refused, as by any write
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
