"""Where the app and its samples are: inside the package once installed, else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

PACKAGE_PARENT = _PACKAGE.parent
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else PACKAGE_PARENT
