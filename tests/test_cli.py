import ast
import json
import subprocess
import sys

import pandas as pd
import pytest

from dtviz.cli import FORMATS, main
from tests.driving import ROOT

TENNIS = str(ROOT / "data" / "tennis.csv")


def test_fit_prints_the_books_tree(capfd):
    assert main(["fit", TENNIS, "--algorithm", "id3", "--format", "dict"]) == 0
    assert ast.literal_eval(capfd.readouterr().out) == {
        "outlook": {
            "sunny": {"humidity": {"high": "no", "normal": "yes"}},
            "overcast": "yes",
            "rain": {"wind": {"weak": "yes", "strong": "no"}},
        }
    }


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_is_written(form, tmp_path):
    assert main(["fit", "watermelon-3.0", "--format", form, "-o", str(tmp_path / "out")]) == 0
    assert "纹理" in (tmp_path / "out").read_text("utf-8")


def test_a_saved_model_predicts_a_file(tmp_path):
    model, out = tmp_path / "model.json", tmp_path / "out.csv"
    main(["fit", TENNIS, "--leave-out", "temperature", "-o", str(model)])
    assert "temperature" not in json.dumps(json.loads(model.read_text("utf-8")))
    assert main(["predict", str(model), TENNIS, "-o", str(out)]) == 0
    assert pd.read_csv(out).eval("prediction == play").all()


def test_compare(capfd):
    assert main(["compare", "watermelon-3.0", "--language", "zh"]) == 0
    assert "增益率 0.400 对 0.263" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.csv"], "absent.csv"),
        (["fit", TENNIS, "--target", "golf"], "golf"),
        (["fit", TENNIS, "--algorithm", "id3", "--max-surrogates", "2"], "max_surrogates"),
        (["fit", "regression-5.2", "--algorithm", "c45"], "needs classes"),
        (["fit", TENNIS, "-o", "tree.png"], ".svg"),
        (["predict", TENNIS, TENNIS], "model"),
    ],
)
def test_a_refusal_names_its_cause(arguments, cause, capfd):
    assert main(arguments) == 1
    assert cause in capfd.readouterr().err


def test_a_textbook_table_needs_neither_streamlit_nor_the_compiler():
    script = (
        "import sys, dtviz; dtviz.fit(dtviz.load_sample('tennis')).to_svg();"
        "print(sorted({'streamlit', 'numba', 'sklearn'} & set(sys.modules)))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert printed.stdout == "[]\n"
