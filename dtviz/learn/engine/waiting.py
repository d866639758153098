"""The list of nodes that wait to be split."""

from dtviz.kernels import Record, inline_kernel
from dtviz.learn.engine.buffers import Context, Output, Stacks


@inline_kernel
def next_turn(out: Output, best_first: bool) -> Record:
    """The node added last. Best first, one not yet searched, or else the one that gains most."""
    last = best = out.tallies[0]["waiting"] - 1
    most = -1.0
    for place in range(last, -1 if best_first else last, -1):
        node = out.nodes[out.turns[place]["node"]]
        if not out.turns[place]["searched"]:
            best = place
            break
        if node["gain"] * node["weight"] > most * (1 + 1e-9):
            best, most = place, node["gain"] * node["weight"]
    if best != last:
        out.turns[last + 1] = out.turns[best]
        for place in range(best, last + 1):
            out.turns[place] = out.turns[place + 1]
    return out.turns[last]


@inline_kernel
def add_turn(node: int, side: int, place: Record, stacks: Stacks, out: Output) -> None:
    turn = out.turns[out.tallies[0]["waiting"]]
    turn["node"], turn["side"], turn["searched"] = node, side, False
    turn["start"], turn["length"], turn["top"] = place["start"], place["length"], stacks.tops[side]
    stacks.tops[side] = place["start"] + place["length"]
    out.tallies[0]["waiting"] += 1


@inline_kernel
def end_turn(turn: Record, stacks: Stacks, tally: Record) -> None:
    stacks.tops[turn["side"]] = turn["top"]
    tally["waiting"] -= 1


@inline_kernel
def has_room(context: Context, out: Output) -> bool:
    """For one more split, however many branches, categories and surrogates it may have."""
    tally, most_branches = out.tallies[0], len(context.buffers.children)
    return bool(
        tally["nodes"] + most_branches <= len(out.nodes)
        and tally["waiting"] + most_branches < len(out.turns)
        and tally["entries"] + tally["most_entries"] <= len(out.entries)
        and tally["surrogates"] + context.config.max_surrogates <= len(out.surrogates)
    )
