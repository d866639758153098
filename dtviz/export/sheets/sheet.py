"""What both sheets are made from, and the parts that they share: the table and the rules."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import MEASURES, Measure, own_measure
from dtviz.analysis.explaining.reasons import held_out_score
from dtviz.analysis.explaining.solving import MOST_ROWS, as_grown, splits_in_order
from dtviz.dataset.cells import is_gap, label
from dtviz.dataset.encoding import Dataset
from dtviz.dataset.numbers import clock_text
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
from dtviz.export.sheets.formats import SheetFormat
from dtviz.i18n import Message, sentences
from dtviz.learn.fitting import Fit
from dtviz.learn.options import SPECS, resolve
from dtviz.render.arithmetic.formulas import definitions
from dtviz.render.wording import row_count, rule_message
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, score

MOST_FEATURES = 12  # of a table that is printed
MOST_WORKINGS = 300  # splits times features
_MOST_NODES, _MOST_ROOMY_COLUMNS = 1000, 7


@dataclass(frozen=True)
class Sheet:
    fit: Fit
    story: Message | None = None  # what the rows are
    label: Message | None = None  # tells this sheet from the others of a class
    compares_roots: bool = False  # also asks which root ID3, or C4.5, would choose

    @property
    def measure(self) -> Measure:
        return own_measure(self.fit)

    @property
    def other_measure(self) -> Measure:
        return MEASURES["gain" if self.measure.name == "gain_ratio" else "gain_ratio"]

    @property
    def facts(self) -> dict[str, object]:
        """The values that the sheets' sentences use."""
        options = self.fit.options
        return {
            "algorithm": options.recipe.title,
            "target": self.fit.tree.schema.target.name,
            "measure": self.measure.word,
            "impurity": Message(f"sheet.impurity.{options.criterion}"),
            "loss": Message(f"sheet.loss.{self.fit.tree.schema.task}"),
            "other": "ID3" if self.other_measure.name == "gain" else "C4.5",
            "other_measure": self.other_measure.word,
        }

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.fit.dataset.x).any())


def is_small(fit: Fit) -> bool:
    """Whether the tree's arithmetic can be written out."""
    tree = as_grown(fit).tree
    workings = (len(tree) - tree.n_leaves) * len(tree.schema.features)
    return workings <= MOST_WORKINGS and len(tree) <= _MOST_NODES


def is_printable(fit: Fit) -> bool:
    rows = fit.dataset.n_rows + (fit.held_out.n_rows if fit.held_out else 0)
    return rows <= MOST_ROWS and len(fit.tree.schema.features) <= MOST_FEATURES


def refusal(fit: Fit) -> DataError | None:
    """Why a fit gets no sheets."""
    if fit.origin:
        return DataError("imported.no_sheets")
    if not is_printable(fit):
        return DataError("sheet.too_large", rows=MOST_ROWS, features=MOST_FEATURES)
    return None if is_small(fit) else DataError("working.too_large")


def title(out: SheetFormat, sheet: Sheet, code: str) -> Iterator[str]:
    yield out.heading(out.say(code, **sheet.facts), 1)
    if sheet.label:
        yield out.paragraph(out.say(sheet.label), "note")


def rows_table(out: SheetFormat, rows: Dataset, marked: Collection[int] = ()) -> str:
    """``marked`` are numbers of rows."""
    columns = [*rows.schema.features, rows.schema.target]
    columns += [Column(name, "numeric") for name in rows.roles.values() if name in rows.frame]
    frame, is_dense = rows.frame.iloc[rows.positions], len(columns) > _MOST_ROOMY_COLUMNS
    text = out.narrow_text if is_dense else out.text
    cells = [
        [
            out.bold("?") if is_gap(value) else text(_cell(column, value))
            for value in frame[column.name]
        ]
        for column in columns
    ]
    header = [out.say("sheet.row"), *(text(column.name) for column in columns)]
    body = list(zip(map(str, rows.numbers), *cells, strict=True))
    places = [place for place, number in enumerate(rows.numbers) if number in marked]
    return out.table(header, body, "dense" * is_dense, places)


def validation_table(out: SheetFormat, rows: Dataset) -> str:
    return out.together(out.paragraph(out.say("sheet.validation_rows")), rows_table(out, rows))


def _cell(column: Column, value: object) -> str:
    return clock_text(value) if column.format.clock and isinstance(value, float) else label(value)


def node_rows(fit: Fit, node: Node) -> Message:
    """Their numbers, if they are few and not the whole table."""
    if not node.path or not 0 < node.weight <= MOST_ROWS // 2:
        return row_count(node.weight)
    numbers, weights = Explanation(fit, node.path).row_numbers()
    rows = [
        str(number) if weight == 1 else f"{number} (×{amount(weight)})"
        for number, weight in sorted(zip(numbers.tolist(), weights.tolist(), strict=True))
    ]
    return Message("steps.numbers" if rows[1:] else "steps.number", rows=rows)


def held_out_loss(fit: Fit, loss: float) -> Message:
    """By hand, squared errors are added up, not turned into an RMSE."""
    if fit.tree.schema.classes:
        return held_out_score(fit, loss)
    return Message("sheet.squared_error", value=score(loss))


def formulas(out: SheetFormat, sheet: Sheet) -> str:
    criterion = sheet.fit.options.criterion
    ratio = sheet.compares_roots or sheet.measure.name == "gain_ratio"
    scaled = sheet.has_gaps and not sheet.fit.config.split_on_gaps
    lines = definitions(criterion, ratio=ratio, gaps=scaled)
    symbols = [
        Message("sheet.symbols.numbers" if criterion == "variance" else "sheet.symbols.classes")
    ]
    symbols += [Message("sheet.symbols.known")] * scaled
    return out.together(
        out.formulas([line.latex for line in lines]),
        out.paragraph(out.say(sentences(*symbols)), "note"),
    )


def rules(sheet: Sheet) -> Iterator[Message]:
    """What a student must be told, because the books differ or the teacher has chosen."""
    fit, config = sheet.fit, sheet.fit.config
    kinds = {column.kind == "categorical" for column in fit.tree.schema.features}
    splits = splits_in_order(as_grown(fit))
    yield Message("sheet.rule.choose", **sheet.facts)
    if True in kinds:
        yield Message("sheet.rule.two_groups" if config.subsets else "sheet.rule.each_category")
    if config.subsets and (scales := [c for c in fit.tree.schema.features if c.ordered]):
        orders = [f"{c.name}: {' < '.join(map(label, c.categories))}" for c in scales]
        yield Message("sheet.rule.ordered", orders=orders)
    if False in kinds:
        yield Message("sheet.rule.cut_by_gain" if config.by_ratio else "sheet.rule.cut")
    for role, name in fit.dataset.roles.items():
        yield Message(f"sheet.rule.{role}", column=name)
    if (costs := fit.tree.costs) is not None:
        pairs = zip(fit.tree.schema.class_names, costs.tolist(), strict=True)
        yield Message("sheet.rule.costs", costs=[f"{name} × {cost:.4g}" for name, cost in pairs])
    if sheet.has_gaps and config.split_on_gaps:
        yield Message("sheet.rule.gaps_take_a_side")
    elif sheet.has_gaps:
        yield Message("sheet.rule.gaps", rest=list(_gap_rules(sheet)))
    if any(node.n_ties for node in splits):
        yield Message("sheet.rule.ties")
    yield Message(f"sheet.rule.stop_{fit.tree.schema.task}")
    if settings := list(_changed_settings(fit)):
        yield Message("sheet.rule.settings", settings=settings)
    for node in (node for node in splits if node.by_hand):
        branches = [condition.message() for condition in node.branches]
        yield Message("sheet.rule.by_hand", node=rule_message(node.rule), branches=branches)


def _gap_rules(sheet: Sheet) -> Iterator[Message]:
    fit = sheet.fit
    if sheet.compares_roots or fit.config.by_ratio:
        yield Message("sheet.rule.gaps_in_split_info")
    if fit.config.fractional:
        yield Message("sheet.rule.fractional")
    elif not sheet.story:  # a made-up table never needs one
        yield Message("sheet.rule.surrogates")


def _changed_settings(fit: Fit) -> Iterator[Message]:
    """Those that differ from the textbook's. Holdout pruning is a question of its own."""
    usual = resolve(fit.dataset, fit.options.algorithm, "textbook", {})
    for name, spec in SPECS.items():
        value = getattr(fit.options, name)
        if spec.kind not in ("whole", "number", "switch", "choice") or not spec.in_app:
            continue
        is_in_use = fit.options.prune in spec.pruning and spec.kind == "number"
        if name == "prune":
            if value and not fit.held_out:
                yield Message(f"settings.pruning.{value}")
        elif (
            name != "criterion"
            and value is not None
            and (is_in_use or value != getattr(usual, name))
        ):
            yield _setting(name, value)


def _setting(name: str, value: object) -> Message:
    if isinstance(value, bool):
        value = Message("settings.on" if value else "settings.off")
    elif name == "cost":
        value = Message(f"settings.costs.{value}")
    return Message("settings.is", name=Message(f"settings.option.{name}"), value=value)
