"""The shapes that saved files and links must have. Only reading one imports this module."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from dtviz.dataset.schema import Kind, Task
from dtviz.dataset.weights import Weighting
from dtviz.table.columns.raw import Role
from dtviz.table.columns.roles import Reason

# Stopping at the first fault keeps a million bad cells from making a million errors.
type Many[Item] = Annotated[list[Item], Field(fail_fast=True)]
Whole = Annotated[int, Field(ge=-(2**63), lt=2**64)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Number = Annotated[float | Literal["inf", "-inf"] | None, Field(union_mode="left_to_right")]
Mark = Literal[".", ","]
Percent = Literal["points", "shares", "stored"]
Year = Annotated[int, Field(ge=1, le=9899)]
Value = str | bool | int | float | dict[str, Any]
PathText = Annotated[str, Field(pattern=r"^([0-9]{1,9}(\.[0-9]{1,9})*)?$")]
DateText = Annotated[str, Field(pattern=r"^-?[0-9]{3,5}-[0-9]{2}-[0-9]{2}(T[0-9:.]+)?$")]
Overrides = dict[PathText, str | Many[Any] | None]
Costs = dict[str, float]
OptionValues = dict[str, str | bool | Whole | float | Many[Count] | Overrides | Costs | None]


class Form(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class FormatForm(Form):
    """Only the fields that are given count. See ``Format`` for what they mean."""

    decimal: Mark = "."
    unit: str = ""
    any_unit: bool = False
    percent: Percent = "points"
    share_limit: float = 0.0
    least_percent: float = 0.0
    largest_share: float = 0.0
    clock: bool = False
    single: bool = False
    missing_ranges: Many[Annotated[list[float], Field(min_length=2, max_length=2)]] = Field(
        default_factory=list
    )
    day_first: bool | None = None
    first_year: Year = 1
    missing: Many[str] = Field(default_factory=list)
    spellings: dict[str, str] = Field(default_factory=dict)
    verbatim: bool = False
    others: bool = False
    complete: bool = False
    thousands: Annotated[str, Field(pattern="^[.,'’ \u00a0\u202f\u2009]?$")] = ""
    no_decimals: bool = False
    affixes: Many[str] = Field(default_factory=list)
    patterns: Many[Annotated[str, Field(max_length=100)]] = Field(default_factory=list)
    unusual: Many[str] = Field(default_factory=list)
    irregular: bool = False
    fragile: bool = False


class RulesForm(Form):
    kind: Kind | None = None
    decimal: Mark | None = None
    percent: Percent | None = None
    day_first: bool | None = None
    first_year: Year | None = None
    merge_case: bool | None = None
    missing: Many[str] | None = None
    text_classes: bool | None = None
    stored_as_shares: bool | None = None
    order: Many[str] | None = None


class ColumnForm(Form):
    name: str
    kind: Kind
    categories: Many[Value] = Field(default_factory=list)
    ordered: bool = False
    format: FormatForm = Field(default_factory=FormatForm)


class CellsForm(Form):
    """A column of a table: its cells as the file held them, and how they were read."""

    name: str
    read_as: RulesForm
    declared: RulesForm = Field(default_factory=RulesForm)
    format: FormatForm = Field(default_factory=FormatForm)
    categories: Many[Value] | None = None
    role: Role | None = None
    unnamed: bool = False


class TextCells(CellsForm):
    holds: Literal["text"]
    cells: Many[str]


class WordCells(CellsForm):
    holds: Literal["words"]
    words: Many[str]
    cells: Many[Count]


class NumberCells(CellsForm):
    holds: Literal["numbers"]
    dtype: Annotated[str, Field(pattern=r"^(u?int(8|16|32|64)|float(16|32|64))$")]
    cells: Many[Annotated[Whole | Number, Field(union_mode="left_to_right")]]


class DateCells(CellsForm):
    holds: Literal["dates"]
    dtype: Annotated[str, Field(pattern=r"^datetime64\[[mun]?s\]$")]
    cells: Many[DateText | None]


class CategoryCells(CellsForm):
    holds: Literal["categories"]
    cells: Many[Annotated[int, Field(ge=-1, lt=2**31)]]


AnyCells = TextCells | WordCells | NumberCells | DateCells | CategoryCells


class RolesForm(Form):
    """How a sample differs from the way that it comes."""

    sample: str
    target: str | None = None
    task: Task | None = None
    left_out: Many[str] | None = None
    kinds: dict[str, Kind] = Field(default_factory=dict)
    text_classes: bool = False
    weighting: dict[Weighting, str | None] = Field(default_factory=dict)
    orders: dict[str, Many[str]] = Field(default_factory=dict)


class ChoicesForm(Form):
    target: str | None = None
    task: Task | None = None
    rules: dict[str, RulesForm] = Field(default_factory=dict)
    used: dict[str, bool] = Field(default_factory=dict)
    settled_task: Task | None = None
    settled_reasons: dict[str, Reason | None] = Field(default_factory=dict)
    weighting: dict[Weighting, str | None] = Field(default_factory=dict)
    settled_orders: bool = False


class TableForm(Form):
    name: str
    target: str
    task: Task
    left_out: Many[str]
    count: str | None = None
    weight: str | None = None
    choices: ChoicesForm
    separator: str | None = None
    typed: bool = False
    columns: Many[Annotated[AnyCells, Field(discriminator="holds")]]


class SettingsForm(Form):
    algorithm: str
    preset: str = "auto"
    options: OptionValues = Field(default_factory=dict)
    page: str = ""
    node: PathText = ""
    view: dict[str, Value | None] = Field(default_factory=dict)


class FileOptionsForm(Form):
    sheet: str | int | None = None
    encoding: str | None = None
    header: bool | int | None = None
    separator: str | None = None
    day_first: bool | None = None
    keep_rows: bool = False
    labels: str | None = None


class UploadForm(Form):
    name: str
    options: FileOptionsForm
    data: str


class ProjectForm(SettingsForm):
    test: UploadForm | None = None
    origin: RolesForm | None = None
    table: TableForm


class AnySplitsForm(Form):
    """One entry a split, except in the last two lists, which run on from split to split."""

    feature: Many[Count]
    form: Many[Literal[0, 1, 2, 3]]
    threshold: Many[Number]
    shown: Many[Number]  # the threshold as it is printed
    strict: Many[bool]
    gap_branch: Many[Annotated[int, Field(ge=-1, lt=2**15)]]
    n_entries: Many[Count]
    keys: Many[Number]
    branches: Many[Count]


class SplitsForm(AnySplitsForm):
    gain: Many[Number]
    ties: Many[Annotated[int, Field(ge=0, lt=2**15)]]
    n_surrogates: Many[Count]


class SurrogatesForm(AnySplitsForm):
    flipped: Many[bool]
    agreement: Many[float]


class NodesForm(Form):
    n_children: Many[Count]
    weight: Many[float]
    size: Many[float]
    share: Many[float]
    impurity: Many[float]
    errors: Many[float]
    chosen_by: Many[Literal[0, 1, 2]]
    stop: Many[str]
    values: Many[float]


class ModelForm(Form):
    algorithm: str
    preset: Literal["textbook", "practical", "tuned"]
    options: OptionValues
    target: ColumnForm
    features: Many[ColumnForm]
    positive: Count | None = None
    class_costs: Many[float] | None = None
    shrinkage: float = 0.0
    nodes: NodesForm
    splits: SplitsForm
    surrogates: SurrogatesForm
