"""One page for a manager: the finding, the top segments, the whole tree and how well it does.

The page asks for nothing from outside and holds no rows of the table.
"""

import math
from collections.abc import Callable
from pathlib import Path
from string import Template

from dtviz.analysis.evaluating.comparison import importance
from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.analysis.segments.finding import Finding
from dtviz.analysis.segments.leaves import Segments
from dtviz.export.html_file import html_file
from dtviz.i18n import Message, as_message, sentences
from dtviz.learn.options import Options
from dtviz.render.palette import ACCENT
from dtviz.render.picture.arrangement import Room
from dtviz.render.picture.folding import Folding
from dtviz.render.picture.svg import draw
from dtviz.render.scoreboard import held_out_sentence, method_sentence, rare_class_sentence
from dtviz.render.segments import STYLE, SegmentTable, finding_sentence, kind_of
from dtviz.render.text_layout import markup, shorten_all, width
from dtviz.render.wording import rule_in_words
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import amount, percent

# A tree of so many leaves shares one A4 page with the rest, or fills a second one.
_ON_ONE_PAGE, _ON_ITS_OWN_PAGE = 12, 28
_SHARED_ROOM, _OWN_ROOM = Room(700, 440), Room(700, math.inf)
_LINES_BESIDE_TREE, _LINES_ON_PAGE, _MOST_FEATURES = 16, 42, 4
_LINES_FOR_FINDING = 6  # more, which the tree gives up for the segments of the finding
_RULE_WIDTH, _RULE_SIZE = {"rate": 330, "mean": 290}, 11  # pixels, in print


def to_html(
    segments: Segments, options: Options, evaluate: Callable[[], Evaluation], language: str = "en"
) -> str:
    """If ``evaluate`` refuses, the report says that it has no score."""

    def say(message: str | Message, **values: object) -> str:
        return markup(as_message(message, **values).text(language))

    tree, finding = segments.as_fitted, Finding.of(segments, evaluate)
    quality, notes = Message("report.not_scored"), sentences()
    if tree.is_imported:
        notes = Message("imported.no_refit")
    if evaluation := finding.evaluation:
        quality = held_out_sentence(evaluation)
        notes = sentences(
            rare_class_sentence(evaluation) if tree.costs is not None else None,
            method_sentence(evaluation),
            Message("score.optimistic") if options.overrides else None,
        )

    is_small = tree.n_leaves <= _ON_ONE_PAGE
    n_lines = _LINES_BESIDE_TREE if is_small else _LINES_ON_PAGE
    table = SegmentTable(
        segments, language, _n_that_fit(segments, n_lines, language), is_brief=True
    )
    view = Folding.whole(tree).visible()
    facts = {"rows": amount(tree.nodes["weight"][0]), "leaves": tree.n_leaves}
    features = _feature_rows(tree)
    title = say("report.title", target=tree.schema.target.name)
    body = Template(_beside("report.html")).substitute(
        size="small" if is_small else "medium" if tree.n_leaves <= _ON_ITS_OWN_PAGE else "large",
        title=title,
        subtitle=say("report.subtitle", algorithm=options.title_of(tree), **facts),
        finding=say(finding_sentence(finding)),
        segments=table.html(0 if finding.verdict == "chance" else segments.n_top),
        segments_note=say(table.note),
        quality_title=say("report.quality"),
        quality=say(quality),
        quality_note=say(notes),
        features_title=say("report.features"),
        features=features,
        features_note=say("report.features_note" if features else "report.no_features"),
        tree_title=say("report.tree" if len(view) == len(tree) else "report.folded_tree"),
        tree=draw(view, options.criterion, language, room=_SHARED_ROOM if is_small else _OWN_ROOM),
    )
    style = f":root {{ --accent: {ACCENT}; }}\n{STYLE}{_beside('report.css')}"
    return html_file(title, body, language, style=style)


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _n_that_fit(segments: Segments, n_lines: float, language: str) -> int:
    """How many of the top segments there is room for."""
    room = _RULE_WIDTH[kind_of(segments)]
    for place in range(segments.n_filled):
        rule = rule_in_words(segments.rule(place)).text(language)
        n_lines -= math.ceil(width(rule, _RULE_SIZE) / room) + bool(segments.indirect[place]) + 0.3
        if place and n_lines + _LINES_FOR_FINDING * (place < segments.n_top) < 0:
            return place
    return segments.n_filled


def _feature_rows(tree: Tree) -> str:
    shares = importance(tree).sort_values(ascending=False, kind="stable")[:_MOST_FEATURES]
    shares = shares[shares > 0]
    return "".join(
        f"<tr><td>{markup(name)}</td><td><b style='width:{share:.1%}'></b></td>"
        f"<td>{percent(share)}</td></tr>"
        for name, share in zip(shorten_all(shares.index.tolist(), 14, 220), shares, strict=True)
    )
