"""The shapes that saved files and links must have. Only reading one imports this module."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from dtviz.table.schema import Kind, Task

_T = TypeVar("_T")

# Stopping at the first fault keeps a million bad cells from making a million errors.
Many = Annotated[list[_T], Field(fail_fast=True)]
Whole = Annotated[int, Field(ge=-(2**63), lt=2**64)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Number = Annotated[float | Literal["inf", "-inf"] | None, Field(union_mode="left_to_right")]
Value = str | bool | int | float | dict[str, Any]
PathText = Annotated[str, Field(pattern=r"^([0-9]{1,9}(\.[0-9]{1,9})*)?$")]
DateText = Annotated[str, Field(pattern=r"^-?[0-9]{3,5}-[0-9]{2}-[0-9]{2}(T[0-9:.]+)?$")]
Overrides = dict[PathText, str | Many[str | Number] | None]
OptionValues = dict[str, str | bool | Whole | float | Many[Count] | Overrides | None]


class Form(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class ColumnForm(Form):
    name: str
    kind: Kind
    categories: Many[Value] = Field(default_factory=list)
    decimal: Literal[".", ","] = "."
    day_first: bool = False
    spellings: dict[str, str] = Field(default_factory=dict)


class NumberCells(ColumnForm):
    kind: Literal["numeric"]
    dtype: Annotated[str, Field(pattern=r"^(u?int(8|16|32|64)|float(16|32|64))$")]
    cells: Many[Annotated[Whole | Number, Field(union_mode="left_to_right")]]


class DateCells(ColumnForm):
    kind: Literal["date"]
    dtype: Annotated[str, Field(pattern=r"^datetime64\[[mun]?s\]$")]
    cells: Many[DateText | None]


class CategoryCells(ColumnForm):
    kind: Literal["categorical"]
    ordered: bool = False
    cells: Many[Annotated[int, Field(ge=-1, lt=2**31)]]


class RolesForm(Form):
    """How a sample differs from the way that it comes."""

    sample: str
    target: str | None = None
    task: Task | None = None
    left_out: Many[str] | None = None
    kinds: dict[str, Kind] = Field(default_factory=dict)


class TableForm(Form):
    name: str
    target: str
    task: Task
    left_out: Many[str]
    columns: Many[Annotated[NumberCells | DateCells | CategoryCells, Field(discriminator="kind")]]


class SettingsForm(Form):
    algorithm: str
    preset: str = "auto"
    options: OptionValues = Field(default_factory=dict)
    page: str = ""
    node: PathText = ""
    view: dict[str, Value | None] = Field(default_factory=dict)


class ProjectForm(SettingsForm):
    origin: RolesForm | None = None
    table: TableForm


class QuestionsForm(Form):
    """One entry a test, except in the last two lists, which run on from test to test."""

    feature: Many[Count]
    threshold: Many[Number]
    below: Many[Number]
    above: Many[Number]
    n_categories: Many[Count]
    categories: Many[Count]
    branches: Many[Literal[0, 1]]


class SplitsForm(QuestionsForm):
    gain: Many[Number]
    ties: Many[Count]
    n_surrogates: Many[Count]


class SurrogatesForm(QuestionsForm):
    flipped: Many[bool]
    agreement: Many[float]


class NodesForm(Form):
    n_children: Many[Count]
    weight: Many[float]
    share: Many[float]
    impurity: Many[float]
    errors: Many[float]
    as_leaf: Many[Number]
    as_subtree: Many[Number]
    forced: Many[bool]
    stop: Many[str]
    values: Many[float]


class ModelForm(Form):
    algorithm: str
    preset: Literal["textbook", "practical"]
    options: OptionValues
    target: ColumnForm
    features: Many[ColumnForm]
    unit: Annotated[float, Field(gt=0)]
    nodes: NodesForm
    splits: SplitsForm
    surrogates: SurrogatesForm
