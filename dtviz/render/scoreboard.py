"""Held-out scores in words and as a table."""

import math

from dtviz.analysis.evaluating.comparison import Comparison
from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.dataset.cells import label
from dtviz.i18n import Message, sentences, translate, verbatim
from dtviz.tree.numbers import percent, quantity


def held_out_sentence(evaluation: Evaluation) -> Message:
    """The main score against the baseline."""
    metric, classes = evaluation.headline, evaluation.rows.schema.classes
    guess = evaluation.guess
    line = Message(
        f"score.line.{metric}",
        how=Message(f"score.how.{evaluation.method}", folds=evaluation.n_groups),
        value=evaluation.score_text(metric, evaluation.scores[metric]),
        baseline=evaluation.score_text(metric, evaluation.baseline),
        guess=label(classes[int(guess)]) if classes else quantity(guess, evaluation.baseline),
        name=label(classes[evaluation.tree.schema.positive or 0]) if classes else "",
        share=percent(evaluation.scores.get("auc", 0)),
    )
    explained = evaluation.scores.get("r2", 0.0)
    if explained < 0.005:
        return line
    return sentences(line, Message("score.explains", share=percent(explained)))


def rare_class_sentence(evaluation: Evaluation) -> Message | None:
    """How many rows of the class of interest the tree's answers find, where that matters."""
    code = evaluation.tree.schema.positive
    if code is None or evaluation.headline == "accuracy" or evaluation.method == "leave_one_out":
        return None
    table, name = evaluation.confusion, evaluation.rows.schema.class_names[code]
    rows, called, right = table[code].sum(), table[:, code].sum(), table[code, code]
    if not rows:
        return None
    if not called:
        return Message("score.rare_never", name=name, rows=round(rows))
    found, sure = percent(right / rows), percent(right / called)
    return Message("score.rare", name=name, rows=round(rows), found=found, sure=sure)


def method_sentence(evaluation: Evaluation) -> Message:
    rows = evaluation.rows.n_cases
    return Message(f"score.method.{evaluation.method}", folds=evaluation.n_groups, rows=rows)


def scoreboard(comparison: Comparison, language: str = "en") -> tuple[list[str], list[list[str]]]:
    """The header and the rows, as plain text. The last row is the baseline."""
    columns = _columns(comparison)
    rows = zip(_titles(comparison, language), *columns.values(), strict=True)
    return ["", *(translate(language, f"score.column.{n}") for n in columns)], [*map(list, rows)]


def main_scores(comparison: Comparison, language: str) -> tuple[list[str], list[list[str]]]:
    """The few scores that say which tree is best, with a column for each tree."""
    columns, first = _columns(comparison), next(iter(comparison.evaluations.values()))
    wanted = dict.fromkeys([first.headline, "cost", first.plain_metric, "auc", "r2", "leaves"])
    rows = [[translate(language, f"score.column.{n}"), *columns[n]] for n in wanted if n in columns]
    return ["", *_titles(comparison, language)], rows


def _titles(comparison: Comparison, language: str) -> list[str]:
    first = next(iter(comparison.evaluations.values()))
    baseline = "cost" if "cost" in first.baselines else first.plain_metric
    titles = [verbatim(one.title) for one in comparison.contenders.values()]
    return [title.text(language) for title in (*titles, Message(f"score.baseline.{baseline}"))]


def _columns(comparison: Comparison) -> dict[str, list[str]]:
    """Each figure that all the trees have, for each of them and for the baseline."""
    evaluations, table = list(comparison.evaluations.values()), comparison.scores
    first, write = evaluations[0], evaluations[0].score_text
    columns = {
        metric: [
            write(metric, value) + (f" ± {write(metric, error)}" if math.isfinite(error) else "")
            for value, error in zip(table[metric], table[f"{metric}_spread"], strict=True)
        ]
        for metric in first.scores
        if all(metric in one.scores for one in evaluations)
    }
    training = f"training_{first.plain_metric}"
    columns[training] = [write(first.plain_metric, value) for value in table[training]]
    columns |= {name: [f"{value:,}" for value in table[name]] for name in ("leaves", "depth")}
    columns["seconds"] = list(map(_duration, table["seconds"]))
    baselines = {name: write(name, value) for name, value in first.baselines.items()}
    return {name: [*cells, baselines.get(name, "")] for name, cells in columns.items()}


def _duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "–"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"
