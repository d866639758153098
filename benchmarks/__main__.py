"""``python -m benchmarks`` prints the table of targets, with the peers timed in the same run."""

from itertools import chain

from benchmarks import commands, fitting, notebook, resampling, screens
from benchmarks.timing import print_targets

print_targets(
    chain(fitting.rows(), resampling.rows(), commands.rows(), notebook.rows(), screens.rows())
)
