"""The app's entry point: navigation only."""

from dtviz.ui import shell

shell.run()
