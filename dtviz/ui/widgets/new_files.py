"""A second file beside the table in use: rows to predict, or to test on."""

from collections.abc import Callable, Sequence

from dtviz.dataset.notices import Notice
from dtviz.errors import DataError
from dtviz.table.formats import Reading
from dtviz.table.upload import Upload
from dtviz.ui import session
from dtviz.ui.widgets.reading_options import reading_options, show_notices


def read_with_controls[Result](
    key: str,
    upload: Upload,
    read: Callable[[], tuple[Result, Reading, Sequence[Notice]]],
    replace: Callable[[Upload], object],
) -> Result | None:
    """What ``read`` gives, below its notices or its refusal and the options for reading."""
    result = used = None
    try:
        result, used, notices = read()
    except DataError as error:
        session.show_error(error.message)
    else:
        show_notices(notices, key, lambda other: replace(other(upload)))
    reading_options(key, upload, used, lambda **changes: replace(upload.with_options(**changes)))
    return result
