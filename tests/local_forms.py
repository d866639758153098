"""Random tables written as people write them in different places, with their true values."""

import csv
import datetime as dt
import io

import numpy as np
import pandas as pd

_GERMAN = str.maketrans(",.", ".,")


def _indian(value):
    whole, cents = f"{abs(value):.2f}".split(".")
    head = whole[:-3][::-1]
    groups = [head[at : at + 2][::-1] for at in range(0, len(head), 2)][::-1]
    return f"{'-' * (value < 0)}₹{','.join([*groups, whole[-3:]])}.{cents}"


NUMBERS = {
    "plain": lambda v: f"{v:.2f}",
    "dollars": lambda v: f"{'-' * (v < 0)}${abs(v):,.2f}",
    "accountant": lambda v: f"(${-v:,.2f})" if v < 0 else f"${v:,.2f}",
    "excel accounting": lambda v: f" $ ({-v:,.2f})" if v < 0 else f" $   {v:,.2f} ",
    "ten thousands": lambda v: f"{v / 1e4:.6f}万元" if abs(v) > 100 else f"{v:.2f}元",
    "german": lambda v: f"{v:,.2f} €".translate(_GERMAN),
    "decimal comma": lambda v: f"{v:.2f}".translate(_GERMAN),
    "french": lambda v: f"{v:,.2f}".replace(",", "\u202f").replace(".", ",").replace("-", "−"),
    "swiss": lambda v: f"CHF {v:,.2f}".replace(",", "'"),
    "indian": _indian,
    "yuan": lambda v: f"{v:.2f}元",
    "percent": lambda v: f"{v:.2f}%",
    "unit": lambda v: f"{v:.2f} kg",
    "padded": lambda v: f" {v:.2f} ",
}
CLOCKS = {
    "time": lambda s: f"{s // 3600:02}:{s // 60 % 60:02}",
    "duration": lambda s: str(dt.timedelta(seconds=s)),
    "pandas duration": lambda s: str(pd.Timedelta(seconds=s)),
    "twelve hours": lambda s: f"{(s // 3600 - 1) % 12 + 1}:{s // 60 % 60:02} {'AP'[s >= 43200]}M",
}
DATES = {
    "iso": "{0:%Y-%m-%d}",
    "iso time": "{0:%Y-%m-%dT%H:%M:%S}Z",
    "british": "{0:%d/%m/%Y}",
    "american": "{0.month}/{0.day}/{0.year}",
    "american short": "{0.month}/{0.day}/{0:%y}",
    "american time": "{0:%m/%d/%Y %I:%M %p}",
    "german": "{0:%d.%m.%Y %H:%M}",
    "chinese": "{0.year}年{0.month}月{0.day}日",
    "slashes": "{0:%Y/%m/%d}",
    "compact": "{0:%Y%m%dT%H%M%S}",
    "excel": "{0.day}-{0:%b-%y}",
    "long": "{0:%B} {0.day}, {0.year}",
    "ordinal": "{0.day}th {0:%B %Y}",
}
WORDS = {
    "towns": ["New York", "São Paulo", "Омск", "北京"],
    "truths": ["TRUE", "FALSE"],
    "answers": ["yes", "no"],
    "codes": ["02134", "10001", "00501"],
    "letters": ["a", "A", "b"],
    "amounts": ["None", "Some", "Full"],
    "signs": ["+ve", "-ve", "<=50K"],
}
CLASSES = [["yes", "no"], [0, 1], [True, False], ["好", "坏", "一般"]]


def _column(rng, rows):
    """Its true values, its cells, and the mark for a gap."""
    kind = rng.choice(["number", "number", "date", "date", "word", "word", "clock"])
    if kind == "word":
        values = rng.choice(WORDS[rng.choice(list(WORDS))], rows).tolist()
        spell = [str.upper, str.lower, " {}".format, "{}.".format] if rng.random() < 0.5 else []
        cells = [
            rng.choice(spell)(v)
            if spell and len(v) > 1 and v[-1].isalpha() and rng.random() < 0.15
            else v
            for v in values
        ]
        return values, cells, rng.choice(["", "?"])
    if kind == "number":
        pool = (rng.normal(0.5, 1, 12) * 10.0 ** rng.integers(1, 7)).round(2).tolist()
        write = NUMBERS[rng.choice(list(NUMBERS))]
    elif kind == "clock":
        pool, write = (rng.integers(1440, size=12) * 60).tolist(), CLOCKS[rng.choice(list(CLOCKS))]
    else:
        pattern = DATES[rng.choice(list(DATES))]
        minutes = rng.integers(1440, size=12) * ("%M" in pattern)
        days = [
            dt.datetime(2021, 1, 25) + dt.timedelta(int(d))
            for d in (0, 1, *rng.integers(900, size=10))
        ]
        pool, write = (
            [d + dt.timedelta(minutes=int(m)) for d, m in zip(days, minutes, strict=True)],
            pattern.format,
        )
    values = [pool[place % 12] for place in rng.permutation(rows)]
    return values, list(map(write, values)), rng.choice(["", "", "NA", "?", "-", "n/a"])


def random_table(seed, rows=60):
    """A frame of true values, with None for a gap, and the same table as rows of text."""
    rng = np.random.default_rng(seed)
    truth, written, score = {}, {}, np.zeros(rows)
    for name in ("first", "第二", "third one")[: rng.integers(1, 4)]:
        values, cells, mark = _column(rng, rows)
        score += pd.factorize(pd.Series(values))[0]
        for row in rng.choice(rows, rng.choice([0, 0, 4])):
            values[row], cells[row] = None, str(mark)
        truth[name], written[name] = values, cells
    classes = CLASSES[rng.integers(len(CLASSES))]
    truth["label"] = [classes[int(number) % len(classes)] for number in score]
    written["label"] = list(map(str, truth["label"]))
    return pd.DataFrame(truth, dtype=object), [list(written), *zip(*written.values(), strict=True)]


def as_csv(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    return file.getvalue().encode()
