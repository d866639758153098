"""The picture's menu for finding leaves by their class, or by a feature in their rule."""

from collections.abc import Sequence
from typing import Any

from dtviz.analysis.explaining.notable import branches_on, leaves_of_class, marks_class
from dtviz.i18n import translate
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.text_layout import shorten_all
from dtviz.tree.arrays import Tree, path_text

_MOST_ENTRIES = 200  # of each kind


def menu(view: Sequence[VisibleNode], language: str) -> list[dict[str, Any]]:
    """Groups of entries, each with the paths of the drawn leaves and folded nodes that it finds."""
    tree = view[0].node.tree
    on_the_way: list[set[int]] = []  # to each node, the features split on
    for box in view:
        above = (
            on_the_way[box.parent] | {int(view[box.parent].node.record["feature"])}
            if on_the_way
            else set()
        )
        on_the_way.append(above)
    tips = [
        (path_text(box.path), box.node.index, features)
        for box, features in zip(view, on_the_way, strict=True)
        if box.is_tip and not (box.more or box.pruned)
    ]
    classes = []
    for code, name in enumerate(shorten_all(tree.schema.class_names[:_MOST_ENTRIES], 14, 260)):
        if (marked := marks_class(tree, code))[tree.is_leaf].any():
            if code == tree.rare_class:
                name = translate(language, "picture.above_average", name=name)
            classes.append(
                (f"class:{code}", name, [path for path, node, _ in tips if marked[node]])
            )
    used = tree.asked[:_MOST_ENTRIES]
    names = shorten_all([tree.schema.features[feature].name for feature in used], 14, 260)
    features = [
        (f"feature:{feature}", name, [path for path, _, above in tips if feature in above])
        for feature, name in zip(used, names, strict=True)
    ]
    groups = {"by_class": classes, "by_feature": sorted(features, key=lambda e: e[1].casefold())}
    return [
        {"title": translate(language, f"picture.{kind}"), "entries": entries}
        for kind, entries in groups.items()
        if entries and used
    ]


def nodes_to_open(tree: Tree, entry: str) -> list[int]:
    """What an entry of the menu looks for in the whole tree, the best first."""
    kind, _, number = entry.partition(":")
    if kind == "class" and number in map(str, range(len(tree.schema.classes))):
        return leaves_of_class(tree, int(number))
    if kind == "feature" and number in map(str, tree.asked):
        return branches_on(tree, int(number))
    return []
