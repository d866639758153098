"""The fixed parts of an exported Python module, which must do without imports."""

OPENING = '''\
"""A decision tree from dtviz. Call predict with a dictionary from column names to values.

A value is missing if its key is absent, if it is None or NaN, or if it is an unseen category.
"""
'''

READ = '''\
def read(row):
    """The values that the tree asks about. One that is missing fails every comparison."""
    x = {}
    for name, kind in COLUMNS.items():
        value = row.get(name)
        if not isinstance(value, str) and str(value) in ("None", "nan", "NaN", "NaT", "<NA>"):
            x[name] = MISSING
        else:
            x[name] = kind(value)
    return x
'''

NUMBER = '''\
def number(value):
    """A duration counts in seconds."""
    if hasattr(value, "total_seconds"):
        return value.total_seconds()
    return MISSING if value == "" else float(value)
'''

DATE = '''\
def date(value):
    """Microseconds since 1970 in UTC, from a date, a datetime or text like 2024-03-01 12:30."""
    text = str(value).strip().replace("T", " ").replace("Z", "")
    if not text:
        return MISSING
    day, _, time = text.partition(" ")
    if day[4:5] != "-":
        raise ValueError(f"write the date {value!r} as YYYY-MM-DD")
    year, month, day = map(int, day.split("-"))
    year, month = (year, month - 3) if month > 2 else (year - 1, month + 9)  # from March
    days = 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day
    sign = "-" if "-" in time else "+"
    time, _, zone = time.partition(sign)
    time, _, fraction = time.strip().partition(".")
    time, zone = (part.replace(":", "").ljust(6, "0") for part in (time, zone))
    time, zone = (3600 * int(t[:2]) + 60 * int(t[2:4]) + int(t[4:]) for t in (time, zone))
    seconds = 86400 * (days - 719469) + time + (zone if sign == "-" else -zone)
    return seconds * 1_000_000 + int(fraction[:6].ljust(6, "0"))
'''

CATEGORIES = '''\
class Categories:
    """Finds a category by its value, or else by its spelling: the number 1 finds "1"."""

    def __init__(self, *values):
        self.values = values
        self.exact = {value: value for value in values}
        self.spelt = {self.spelling(value): value for value in reversed(values)}

    def __call__(self, value):
        if value in self.exact:
            return self.exact[value]
        return self.spelt.get(self.spelling(value), MISSING)

    @staticmethod
    def spelling(value):
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
            value = int(value)
        text = str(value).strip()
        return text.casefold() if len(text) > 1 else text
'''

# SIGN stands for the comparison that takes the lower side.
WALK = '''\
def leaves(x):
    """The leaves that the row reaches, each with the part of the row that ends there."""
    visits = [(0, 1.0)]
    for node, weight in visits:
        shares, tests = NODES[node]
        if not tests:
            yield shares, weight
            continue
        for name, threshold, branches in tests:
            value = x[name]
            if threshold is None and value in branches:
                shares = {branches[value]: 1.0}
                break
            if threshold is not None and value == value:
                shares = {branches[0 if value SIGN threshold else 1]: 1.0}
                break
        visits += [(child, weight * share) for child, share in shares.items()]


def parse(table):
    names, nodes = list(COLUMNS), []
    for line in table.strip().splitlines():
        first, *rest = (part.split() for part in line.split(";"))
        pairs = (word.split(":") for word in first)
        shares, tests = {int(key): float(share) for key, share in pairs}, []
        for column, *words in rest:
            name = names[int(column)]
            if ":" in words[0]:
                values, pairs = COLUMNS[name].values, (word.split(":") for word in words)
                tests.append((name, None, {values[int(k)]: int(node) for k, node in pairs}))
            else:
                threshold = int(words[0]) if words[0].lstrip("-").isdigit() else float(words[0])
                tests.append((name, threshold, (int(words[1]), int(words[2]))))
        nodes.append((shares, tests))
    return nodes
'''

VOTE = '''\
def decide(x):
    """Adds up the leaves' class shares. A tie goes to the first class."""
    totals = [0.0] * len(CLASSES)
    for shares, weight in leaves(x):
        for code, share in shares.items():
            totals[code] += weight * share
    least = max(totals) - TIE
    return next(name for name, total in zip(CLASSES, totals) if total >= least)
'''

MEAN = """\
def decide(x):
    return sum(weight * values[0] for values, weight in leaves(x))
"""

LEGEND = """\
# One line a node. Nodes, columns, categories and classes are numbered from 0.
# A leaf lists class:share, or 0:value for a numeric target.
# A split lists node:share for a row that it cannot place, then the tests to try in turn,
# each either "column threshold lower upper" or "column category:node ...".
"""
