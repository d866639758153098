"""Other programs that grow one tree, each timed on one thread.

Every peer takes a DataFrame whose target is the column ``y``, and returns the best time of its
fit alone with the size of its tree. A peer that is not installed raises ``AbsentError``.
"""

import importlib
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import PATIENCE, best_of

WEKA_JAR = Path("/usr/share/java/weka.jar")
RPART_TIMEOUT = 30


class AbsentError(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    seconds: float
    leaves: int | None  # None if it was given up on after that many seconds


def has_classes(frame: pd.DataFrame) -> bool:
    return isinstance(frame["y"].dtype, pd.CategoricalDtype)


def as_numbers(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series[Any]]:
    """Features and target for the peers that know no categories, which get their codes."""
    categorical = frame.select_dtypes("category").columns
    coded = frame.assign(**{name: frame[name].cat.codes for name in categorical})
    return coded.drop(columns="y"), coded["y"]


def scikit_learn_tree(frame: pd.DataFrame, depth: int | None) -> Any:
    trees = module("sklearn.tree")
    kind = trees.DecisionTreeClassifier if has_classes(frame) else trees.DecisionTreeRegressor
    return kind(max_depth=depth, random_state=0)


def scikit_learn(frame: pd.DataFrame, depth: int | None, **limits: int) -> Timing:
    tree, (x, y) = scikit_learn_tree(frame, depth).set_params(**limits), as_numbers(frame)
    seconds, _ = best_of(lambda: tree.fit(x, y))
    return Timing(seconds, int(tree.get_n_leaves()))


def ydf(frame: pd.DataFrame, depth: int | None) -> Timing:
    """It has no build for Python 3.15, so uv runs it in a Python of its own."""
    script = Path(__file__).with_name("ydf_peer.py")
    command = [module("uv").find_uv_bin(), "run", "--quiet", "--script", script, str(depth or 0)]
    ran = subprocess.run(command, input=frame.to_parquet(), stdout=subprocess.PIPE)
    if ran.returncode:
        raise AbsentError
    seconds, leaves = ran.stdout.split()
    return Timing(float(seconds), int(leaves))


def xgboost(frame: pd.DataFrame, depth: int | None, method: str = "exact") -> Timing:
    """Squared error on the codes of two classes grows the tree that Gini grows."""
    library, (x, y) = module("xgboost"), as_numbers(frame)
    settings = {
        "tree_method": method,
        "max_depth": depth or 200,
        "reg_lambda": 0,
        "min_child_weight": 0,
        "eta": 1,
        "nthread": 1,
    }
    seconds, booster = best_of(
        lambda: library.train(settings, library.DMatrix(x, y, nthread=1), num_boost_round=1)
    )
    return Timing(seconds, booster.get_dump()[0].count("leaf="))


def lightgbm(frame: pd.DataFrame, depth: int) -> Timing:
    """Approximate: it cuts only between bins, and its time includes making them."""
    library, (x, y) = module("lightgbm"), as_numbers(frame)
    settings = {"max_depth": depth, "num_leaves": 2**depth, "num_threads": 1, "verbose": -1}
    seconds, booster = best_of(lambda: library.train(settings, library.Dataset(x, y), 1))
    return Timing(seconds, booster.dump_model()["tree_info"][0]["num_leaves"])


def rpart(frame: pd.DataFrame, depth: int | None) -> Timing:
    grown = "minsplit=2, minbucket=1, cp=0, maxcompete=0, maxsurrogate=0"
    return _rpart(frame, f"xval=0, {grown}, maxdepth={depth or 30}")


def rpart_defaults(frame: pd.DataFrame) -> Timing:
    return _rpart(frame, "xval=0")


def j48(frame: pd.DataFrame) -> Timing:
    """For numeric features. The time is the one that Weka reports, without reading the file."""
    if not (shutil.which("java") and WEKA_JAR.exists()):
        raise AbsentError
    header = ["@relation table", *(f"@attribute {name} numeric" for name in frame.columns[:-1])]
    header += [f"@attribute y {{{','.join(frame['y'].cat.categories)}}}", "@data\n"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.arff")
        file.write_text("\n".join(header) + frame.to_csv(header=False, index=False, na_rep="?"))
        command = ["java", "-cp", WEKA_JAR, "weka.classifiers.trees.J48", "-t", file, "-no-cv"]
        printed = subprocess.check_output([str(part) for part in command], text=True)
    seconds = re.findall(r"Time taken to build model: ([\d.]+)", printed)[0]
    return Timing(float(seconds), int(re.findall(r"Number of Leaves\s*:\s*(\d+)", printed)[0]))


def _rpart(frame: pd.DataFrame, control: str) -> Timing:
    probe = ["Rscript", "-e", "library(rpart)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        raise AbsentError
    factors = ",".join(f"'{name}'" for name in frame.select_dtypes("category").columns)
    script = f"""
        library(rpart)
        shape <- c({len(frame)}, {frame.shape[1]})
        d <- as.data.frame(matrix(readBin("cells", "double", prod(shape)), shape[1]))
        names(d) <- readLines("names")
        for (name in c({factors})) d[[name]] <- factor(d[[name]])
        times <- c()
        while (length(times) < 20 && sum(times) < {PATIENCE}) {{
            start <- Sys.time()
            fit <- rpart(y ~ ., d, control=rpart.control({control}))
            times <- c(times, as.numeric(Sys.time() - start, units="secs"))
        }}
        cat(min(times), sum(fit$frame$var == "<leaf>"))
    """
    x, y = as_numbers(frame)
    with tempfile.TemporaryDirectory() as folder:
        np.vstack([x.to_numpy(float).T, y.to_numpy(float)]).tofile(Path(folder, "cells"))
        Path(folder, "names").write_text("\n".join([*x.columns, "y\n"]))
        Path(folder, "fit.R").write_text(script)
        try:
            printed = subprocess.check_output(
                ["Rscript", "fit.R"], cwd=folder, text=True, timeout=RPART_TIMEOUT
            )
        except subprocess.TimeoutExpired:
            return Timing(RPART_TIMEOUT, None)
    seconds, leaves = printed.split()
    return Timing(float(seconds), int(leaves))


def module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise AbsentError from None
