"""When kernels are interpreted and when they are compiled. The tree is the same either way."""

import os
import subprocess
import sys

import dtviz
from tests.random_tables import NUMERIC, random_table

REPORT = "print('grow_nodes' in [f.__name__ for f in compiler.ready], bool(compiler.ready))"


def run(script, **environment):
    command = [
        sys.executable,
        "-c",
        f"import dtviz; from dtviz import compiler\n{script}\n{REPORT}",
    ]
    usual = {name: value for name, value in os.environ.items() if name != "DTVIZ_COMPILE"}
    return subprocess.run(
        command, env=usual | environment, text=True, capture_output=True, check=True
    )


def test_with_an_empty_cache_only_the_loops_are_compiled_and_the_user_is_told(
    tmp_path, monkeypatch
):
    frame = random_table(0, rows=3000, columns=40, classes=2, gaps=0, kinds=NUMERIC)
    frame.to_parquet(path := tmp_path / "table.parquet")
    stand_in = ["-c", f"open({str(started := tmp_path / 'started')!r}, 'w')"]
    script = (
        f"compiler.WARM_UP[1:] = {stand_in!r}\n"
        f"print(dtviz.fit(dtviz.read_table({str(path)!r}), 'y', max_depth=3).to_text())"
    )
    result = run(script, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    monkeypatch.setenv("DTVIZ_COMPILE", "always")
    assert result.stdout == dtviz.fit(frame, "y", max_depth=3).to_text() + "\nFalse True\n"
    assert result.stderr.count("Compiling for a few seconds") == 1
    assert started.exists()


def test_a_fit_that_outgrows_its_estimate_changes_to_the_kernels_on_disk(monkeypatch):
    monkeypatch.setenv("DTVIZ_COMPILE", "always")
    dtviz.fit(dtviz.load_sample("tennis"))
    frame = "__import__('pandas').DataFrame({'x': range(2000), 'y': list('ab') * 1000})"
    result = run(f"print(dtviz.fit({frame}, 'y', preset='textbook').depth)")
    assert result.stdout == "1999\nTrue True\n"


def test_without_numba_a_table_that_would_be_compiled_gets_the_same_tree(tmp_path, monkeypatch):
    frame = random_table(0, rows=3000, columns=20, classes=2, gaps=0, kinds=NUMERIC)
    frame.to_parquet(path := tmp_path / "table.parquet")
    script = (
        "import sys; sys.modules['numba'] = None; import dtviz, pandas as pd\n"
        f"print(dtviz.fit(pd.read_parquet({str(path)!r}), 'y', preset='textbook', max_depth=2)"
        ".to_rules())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    monkeypatch.setenv("DTVIZ_COMPILE", "always")
    assert printed == dtviz.fit(frame, "y", preset="textbook", max_depth=2).to_rules() + "\n"
