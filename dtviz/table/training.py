"""Takes what ``fit`` was given, a table or a plain DataFrame, to the dataset it learns from."""

from dataclasses import replace
from typing import Any, get_args

from dtviz.dataset.encoding import Dataset, encode
from dtviz.dataset.frames import as_frame
from dtviz.dataset.schema import Task
from dtviz.errors import DataError, one_of
from dtviz.table.columns.roles import guess_task
from dtviz.table.table import Table


def dataset_of(data: Any, target: str | None = None, task: Task | None = None) -> Dataset:
    one_of("task", task, (None, *get_args(Task)))
    if isinstance(data, Table):
        if target not in (None, data.target):
            data = data.with_target(str(target), task)
        elif task and task != data.task:
            data = data.with_task(task)
        dataset = encode(data.frame, data.target, data.task, data.features, data.columns)
        return replace(dataset, frame_numbers=data.row_numbers)

    frame = as_frame(data)
    if target is None:
        raise DataError("fit.no_target")
    if (target := str(target)) not in frame.columns:
        raise DataError("fit.no_such_target", target=target)
    features = [name for name in frame.columns if name != target]
    return encode(frame, target, task or guess_task(frame[target]), features)
