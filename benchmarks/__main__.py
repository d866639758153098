"""``python -m benchmarks`` prints the table of targets, with the peers timed in the same run."""

from itertools import chain

from benchmarks import commands, fitting, screens
from benchmarks.timing import print_targets

print_targets(chain(fitting.rows(), commands.rows(), screens.rows()))
