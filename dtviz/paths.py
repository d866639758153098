"""Where the app and its samples are: inside the package once installed, else in the checkout."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent

PACKAGE_PARENT = _PACKAGE.parent
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else PACKAGE_PARENT


@cache
def asset(name: str) -> str | None:
    """A script, style sheet or picture that the app or the interactive page is made with."""
    file = _PACKAGE / "ui" / "assets" / name
    return file.read_text("utf-8") if file.exists() else None
