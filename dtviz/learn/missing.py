"""What becomes of a training row whose value is missing at a split. There are three ways.

ID3 and C4.5: it goes down every branch as a fractional row, with its weight multiplied by the
branch's share of the known rows (Quinlan 1993, chapter 3).
CART: it follows a surrogate split (see ``surrogates.py``), or else takes the largest branch.
Tuned CART: the search has already found the branch where gaps gain most (see ``cuts.py``).
"""

from dtviz.kernels import Floats, Record, inline_kernel, kernel
from dtviz.learn.engine.buffers import Context, NodeRows, Output
from dtviz.tree.routing import largest_branch, surrogate_branch
from dtviz.tree.splits import UNKNOWN


@kernel
def to_shares(weights: Floats, epsilon: float) -> None:
    """Divides the branches' known weights by their sum. With none known, all share alike."""
    known = 0.0
    for branch in range(len(weights)):
        known += weights[branch]
    for branch in range(len(weights)):
        share = weights[branch] / known if known > epsilon else 1 / len(weights)
        weights[branch] = share if share > epsilon else 0.0


@inline_kernel
def follow_surrogates(node: Record, rows: NodeRows, context: Context, out: Output) -> None:
    """Gives a branch to each row that has none yet."""
    buffers, x = context.buffers, context.data.x
    largest = largest_branch(buffers.shares[: node["n_children"]])
    for row in range(len(rows.ids)):
        if buffers.branches[row] == UNKNOWN:
            branch = surrogate_branch(node, out.surrogates, out.entries, x, rows.ids[row])
            buffers.branches[row] = branch = largest if branch == UNKNOWN else branch
            buffers.children[branch]["sent"] += 1
