"""Made-up tables of the kinds that people bring."""

import numpy as np
import pandas as pd


def customers(n_rows=3000, seed=0):
    """A raw export: identifiers, names, dates, gaps and a 0/1 target."""
    rng = np.random.default_rng(seed)
    contract = rng.choice(["monthly", "one year", "two years"], n_rows, p=[0.5, 0.3, 0.2])
    charge = rng.normal(65, 22, n_rows).clip(15).round(2)
    calls = rng.poisson(1.6, n_rows)
    days = rng.integers(0, 900, n_rows)
    risk = -2.6 + 2.0 * (contract == "monthly") + 1.6 * (charge > 75) + 1.8 * (calls > 3)
    risk += 1.2 * (days > 700)
    frame = pd.DataFrame(
        {
            "Customer ID": [f"C-{seed}{number:06d}" for number in rng.permutation(n_rows)],
            "Name": [f"Person {seed}-{number}" for number in rng.permutation(n_rows)],
            "Signed up": (pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")).date,
            "Contract": contract,
            "Region": rng.choice(["North", "South", "East", "West"], n_rows),
            "Monthly charge": np.where(rng.random(n_rows) < 0.06, np.nan, charge),
            "Support calls": calls,
            "Age": np.where(rng.random(n_rows) < 0.12, np.nan, rng.integers(18, 80, n_rows)),
            "Churn": (rng.random(n_rows) < 1 / (1 + np.exp(-1.5 * risk))).astype(int),
        }
    )
    return frame.astype({"Age": "Int64"})


AWKWARD_NAMES = [
    "a_b*c*",
    "50%",
    "$x$",
    "<b>x</b> & :red[y]",
    "![i](nope.png)",
    "C:\\new|`x`",
    ":smile: www.x.org a@b.org",
    "p -> q -- r >= :material/home:",
]


def awkward(n_rows=40, seed=0):
    """Names and categories that Markdown, LaTeX, HTML or DOT would take for their own."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.choice(AWKWARD_NAMES[:3], n_rows) for name in AWKWARD_NAMES})
    frame["$x$"] = rng.normal(size=n_rows).round(2)
    by_rule = (frame["$x$"] > 0) ^ (frame["50%"] == "50%")
    frame["http://y -> z"] = np.where(by_rule, AWKWARD_NAMES[3], AWKWARD_NAMES[4])
    return frame


def csv_bytes(frame, encoding="utf-8"):
    return frame.to_csv(index=False).encode(encoding)


def mixed(seed, n_rows=60, n_classes=3, gaps=0.1):
    """Numbers and categories with gaps. With no classes, the target `y` is a number."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=n_rows).round(2),
            "count": rng.integers(0, 6, n_rows).astype(float),
            "colour": rng.choice(list("abc"), n_rows),
            "place": rng.choice(list("pqrstuvwx"), n_rows),
        }
    )
    signal = frame["size"] + (frame["colour"] == "a") + rng.normal(0, 0.7, n_rows)
    frame = frame.mask(rng.random(frame.shape) < gaps)
    if not n_classes:
        return frame.assign(y=(10 * signal).round(1))
    return frame.assign(y=pd.qcut(signal, n_classes, labels=False).map("class {}".format))


def survey(n_rows=600, seed=0):
    """Long names and answers, and twelve classes that differ only at their ends."""
    rng = np.random.default_rng(seed)
    trades = ["信息技术与软件服务业（含互联网）", "教育、科研与培训机构", "制造业"]
    trades.append("Financial services and insurance (retail)")
    hours, trade = rng.integers(0, 40, n_rows), rng.integers(0, 4, n_rows)
    year = np.where(rng.random(n_rows) < 0.2, rng.integers(0, 12, n_rows), hours // 14 * 4 + trade)
    return pd.DataFrame(
        {
            "How many hours per week do you spend on homework and revision": hours,
            "How many hours per week do you spend on paid work": rng.integers(0, 30, n_rows),
            "请选择您目前所在的行业以及主要负责的工作内容": np.array(trades)[trade],
            "average_monthly_household_income_usd": rng.lognormal(8, 1, n_rows).round(2),
            "Preferred programme of study": [
                f"Bachelor of Science in Applied Engineering, track {n + 1}" for n in year
            ],
        }
    )
