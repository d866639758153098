"""``python -m dtviz`` is the ``dtviz`` command."""

from dtviz.cli import main

raise SystemExit(main())
