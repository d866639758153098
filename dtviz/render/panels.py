"""Small pieces of HTML for the pages: shares and scores as bars, a legend, a table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import algorithms_choice, gain_text, leading, ranking
from dtviz.analysis.explaining.reasons import why_lost, with_cut
from dtviz.analysis.explaining.split_table import SplitTable
from dtviz.dataset.schema import Schema
from dtviz.i18n import translate, verbatim
from dtviz.kernels import Floats
from dtviz.render.palette import (
    ACCENT,
    ACCENT_SOFT,
    MUTED,
    class_colour,
    class_colours,
    scale_colour,
)
from dtviz.render.picture.legend import Legend
from dtviz.render.text_layout import breakable, markup, shorten, shorten_all
from dtviz.render.wording import row_count, target_text
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import amount, percent, score, told_apart

_MOST_BARS, _MOST_STEPS, _MOST_COLOURS = 6, 6, 30
_TAGGED = ("tied", "below_average", "too_few_rows", "penalty", "chance", "overruled", "as_good")


def class_bars(
    schema: Schema,
    weights: Floats,
    language: str,
    *,
    counts: bool = True,
    most: int = _MOST_BARS,
) -> str:
    """Of many classes, the largest."""
    total = float(weights.sum()) or 1.0
    shown = np.argsort(-weights, kind="stable")[:most]
    shown = np.sort(shown) if len(weights) <= most else shown[weights[shown] > 0]
    names = shorten_all(schema.class_names, 14, 260 if len(weights) <= 4 else 150)
    colours = class_colours(schema)
    bars = [(names[code], float(weights[code]), colours[code]) for code in shown]
    if (others := int(np.count_nonzero(weights)) - len(shown)) > 0:
        rest = total - float(weights[shown].sum())
        bars.append((translate(language, "tree.more", count=others), rest, MUTED))
    return bars_html(
        (
            markup(name),
            weight / total,
            colour,
            f"{amount(weight)}<small class=dt-share>{percent(weight / total)}</small>"
            if counts
            else percent(weight, 1),
        )
        for name, weight, colour in bars
    )


def rival_bars(why: Explanation, language: str, most: int = _MOST_BARS) -> str:
    """The best few features by the fit's own measure, each loser with its reason if it has one."""
    ranked = ranking(why)
    highest, bars = max(0.0, *(one.score for one in ranked.values())) or 1.0, []
    names = dict(zip(ranked, shorten_all(list(ranked), 14, 260), strict=True))
    for one in leading(ranked, most):
        text, figure, colour = breakable(names[one.name]), one.text, MUTED
        if one.chosen:
            text, figure, colour = f"<b>{text} ✓</b>", f"<b>{figure}</b>", ACCENT
        elif one.reason in _TAGGED:
            tag = translate(language, f"gains.tag.{one.reason}")
            hint = f"{one.name} {why_lost(why, one.name).text(language)}"
            text += f' <small title="{markup(hint)}">{markup(tag)}</small>'
            colour = ACCENT_SOFT if one.tied else MUTED
        bars.append((text, one.score / highest, colour, figure))
    return bars_html(bars)


def contribution_bars(tree: Tree, parts: Floats, code: int | None, language: str) -> str:
    """A waterfall from the base, through what each feature added, to one row's prediction.

    ``parts`` has the base last, and is about the class with this ``code`` if there are classes.
    """

    def figure(value: float) -> str:
        return percent(abs(value), 1) if code is not None else target_text(tree, value)

    base, total = float(parts[-1]), float(parts.sum())
    largest = np.argsort(-abs(parts[:-1]), kind="stable")[:_MOST_STEPS].tolist()
    names = shorten_all(tree.schema.names, 14, 220)
    noise = 1e-9 * (1.0 if code is not None else tree.spread)
    steps = [
        (names[f], float(parts[f])) for f in tree.asked if f in largest and abs(parts[f]) > noise
    ]
    if abs(rest := total - base - sum(change for _, change in steps)) > noise:
        steps.append((translate(language, "predict.contributions.other_features"), rest))
    levels = np.cumsum([base, *(change for _, change in steps)]).tolist()
    margin = (max(levels) - min(levels)) / 4 or 1.0
    low, high = (min(levels) - margin, max(levels)) if code is None else (0.0, 1.0)

    def bar(
        name: str, start: float, end: float, colour: str, text: str
    ) -> tuple[str, float, str, str]:
        left, right = sorted((level - low) / (high - low or 1) for level in (start, end))
        paint = f"linear-gradient(90deg,transparent {left / (right or 1):.1%},{colour} 0)"
        return name, right, paint, text

    first = markup(
        translate(
            language,
            "predict.contributions.base_mean"
            if code is None
            else "predict.contributions.base_rate",
        )
    )
    bars = [bar(first, low, base, MUTED, markup(figure(base)))]
    for (name, change), start in zip(steps, levels, strict=False):
        sign, colour = ("+", class_colour(4)) if change > 0 else ("−", class_colour(0))
        bars.append(
            bar(breakable(name), start, start + change, colour, sign + markup(figure(abs(change))))
        )
    last = markup(translate(language, "predict.contributions.this_row"))
    return bars_html(
        [*bars, bar(f"<b>{last}</b>", low, total, ACCENT, f"<b>{markup(figure(total))}</b>")]
    )


def against_best(why: Explanation, split: SplitTable, language: str) -> str:
    """The score of a split made by hand, beside that of the algorithm's choice."""
    best = algorithms_choice(why) or next(iter(ranking(why, usual=True).values()))
    own = float(getattr(split, why.ranked_by))
    highest = max(own, best.score, 0.0) or 1.0
    texts = told_apart([own, best.score], partial(gain_text, why))
    name = with_cut(replace(best, name=shorten(best.name, 14, 110)))
    yours, rival = (translate(language, f"editor.{code}") for code in ("yours", "best"))
    below = markup(verbatim(name).text(language))
    return bars_html(
        [
            (f"<b>{markup(yours)}</b>", own / highest, ACCENT, f"<b>{texts[0]}</b>"),
            (
                f"{markup(rival)}<small class=dt-below>{below}</small>",
                best.score / highest,
                MUTED,
                texts[1],
            ),
        ]
    )


def branch_bars(split: SplitTable, tree: Tree, language: str) -> str:
    """A bar for each branch, as long as its share of the rows and divided among the classes."""
    legend = Legend.of_classes(tree) if tree.schema.classes else Legend.of(tree)
    branches = [
        (condition, split.counted(group))
        for condition, group in zip(split.conditions, split.branches, strict=True)
        if group.weight
    ]
    longest, impurity = (
        max(group.weight for _, group in branches),
        f"term.{split.criterion if tree.schema.classes else 'mean'}",
    )
    bars = [("", 0.0, "", f"<small>{markup(translate(language, impurity))}</small>")]
    shown = branches[: 2 * _MOST_BARS]
    answers = shorten_all([condition.answer(4, language) for condition, _ in shown], 14, 300)
    for answer, (_, group) in zip(answers, shown, strict=True):
        ends = (group.class_weights.cumsum() / group.weight).tolist()
        bands = [f"{legend.class_colours[code]} 0 {end:.1%}" for code, end in enumerate(ends)]
        colour = (
            f"linear-gradient(90deg,{','.join(bands)})"
            if bands
            else scale_colour(legend.position(group.mean))
        )
        name = markup(answer)
        name += f"<small class=dt-below>{markup(row_count(group.weight).text(language))}</small>"
        figure = score(group.impurity) if bands else markup(target_text(tree, group.mean))
        bars.append((name, group.weight / longest, colour, figure))
    if (more := len(branches) - len(shown)) > 0:
        bars.append((markup(translate(language, "tree.more", count=more)), 0.0, "", ""))
    return bars_html(bars) + f'<div class="dt-legend">{legend_html(legend, language)}</div>'


def legend_html(legend: Legend, language: str) -> str:
    title = f"<b>{markup(legend.title(language))}</b>"
    notes = "".join(f"<span>{markup(note)}</span>" for note in legend.notes(language))
    if legend.is_scale:
        (low, _), (high, _) = legend.entries
        colours = f"background:linear-gradient(90deg,{','.join(legend.scale)})"
        scale = f'<i style="{colours};width:6em;min-width:1em;margin:0 .4em"></i>'
        one_line = "display:inline-flex;align-items:center;white-space:nowrap;max-width:100%"
        return f'{title}<span style="{one_line}">{markup(low)}{scale}{markup(high)}</span>{notes}'
    entries = [
        f'<span><i style="background:{colour}"></i>{markup(text)}</span>'
        for text, colour in legend.entries[:_MOST_COLOURS]
    ]
    if more := legend.unlisted + len(legend.entries) - len(entries):
        entries.append(f"<span>{markup(translate(language, 'tree.more', count=more))}</span>")
    return title + "".join(entries) + notes


def table_html(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, last_faint: bool = True
) -> str:
    """``last_faint`` is for a last row that is only a baseline."""

    def tagged(tag: str, cells: Sequence[str], scope: str = "") -> str:
        return "".join(f"<{tag}{scope}>{markup(cell)}</{tag}>" for cell in cells)

    head = tagged("th", header, ' scope="col"')
    lines = (tagged("th", row[:1], ' scope="row"') + tagged("td", row[1:]) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="dt-table{" dt-baseline" * last_faint}">{table}</div>'


def bars_html(bars: Iterable[tuple[str, float, str, str]]) -> str:
    """From each bar's name, length, colour and figure; the texts are HTML already."""
    cells = []
    for name, length, colour, figure in bars:
        bar = f'<div style="width:{length if length > 0 else 0:.1%};background:{colour}"></div>'
        track = f'<div class="dt-track">{bar}</div>' if colour else "<div></div>"
        cells.append(f"<span>{name}</span>{track}<span>{figure}</span>")
    return f'<div class="dt-bars">{"".join(cells)}</div>'
