# /// script
# requires-python = "==3.14.*"
# dependencies = ["pandas", "pyarrow", "ydf"]
# ///
"""Times YDF's CART on the Parquet table on standard input. The argument is the depth, or 0."""

import io
import sys

import pandas as pd
import ydf
from timing import best_of

frame, depth = pd.read_parquet(io.BytesIO(sys.stdin.buffer.read())), int(sys.argv[1])
has_classes = isinstance(frame["y"].dtype, pd.CategoricalDtype)
ydf.verbose(0)
learner = ydf.CartLearner(
    label="y",
    task=ydf.Task.CLASSIFICATION if has_classes else ydf.Task.REGRESSION,
    max_depth=depth + 1 if depth else -1,  # it counts the root as 1
    min_examples=1,
    min_vocab_frequency=1,
    validation_ratio=0.0,
    num_threads=1,
)
plain = frame.astype(dict.fromkeys(frame.select_dtypes("category").columns, object))
learner.train(plain.head(500))  # the first call loads parts of the library
seconds, model = best_of(lambda: learner.train(plain))
print(seconds, (model.num_nodes() + 1) // 2)
