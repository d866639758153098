"""The library and the command destroy no file, and open whatever they have saved."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

import dtviz
from dtviz.cli import main
from dtviz.export import link, project
from dtviz.limits import limits
from dtviz.table.formats import FileOptions
from dtviz.table.upload import Upload
from tests.driving import ROOT
from tests.random_tables import random_table

CASES = ROOT / "tests" / "table" / "cases"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a table and its model."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "data" / "tennis.csv", "in.csv")
    (tmp_path / "alias.csv").symlink_to("in.csv")
    assert main(["fit", "in.csv", "-o", "model.json"]) == 0
    return lambda: {file.name: file.read_bytes() for file in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit in.csv -o in.csv", "would destroy it"),
        ("clean in.csv -o alias.csv", "would destroy it"),
        ("predict model.json in.csv -o ./model.json", "would destroy it"),
        ("predict model.json in.csv -o in.csv", "would destroy it"),
        ("predict model.json in.csv -o out.xlsx", "not as a .xlsx file"),
        ("fit in.csv -o out.xlsx", "cannot be written as a .xlsx"),
    ],
)
def test_an_output_that_would_destroy_or_mislead_is_refused(folder, command, cause, capsys):
    before = folder()
    assert main(command.split()) != 0
    assert cause in capsys.readouterr().err
    assert folder() == before


def test_a_full_disk_leaves_the_old_file(folder, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = folder()
    monkeypatch.setattr(os, "fsync", full)
    assert main(["fit", "iris", "-o", "model.json"]) != 0
    assert "No space left" in capsys.readouterr().err
    with pytest.raises(OSError, match="No space left"):
        dtviz.fit(dtviz.load_sample("iris")).save("model.json")
    assert folder() == before


def test_a_model_larger_than_any_upload_opens(tmp_path, monkeypatch):
    frame = random_table(0, rows=30_000, task="regression", gaps=0, kinds=["real"])
    model = dtviz.fit(frame, "y", preset="textbook", min_samples_leaf=1, min_samples_split=2)
    model.save(path := tmp_path / "model.json")
    for name in ("UPLOAD_MB", "UNPACKED_MB", "TREE_MB"):
        monkeypatch.setenv(f"DTVIZ_MAX_{name}", "0")
    assert (dtviz.load(path).predict(frame) == model.predict(frame)).all()


@pytest.mark.parametrize("write", [project.to_gzip, lambda p: project.to_json(p).encode()])
def test_a_project_has_every_row_and_cell_and_the_test_file(write):
    table = dtviz.read_table(CASES / "returns.csv")
    test = Upload.of(CASES / "returns.csv", FileOptions())
    opened = project.from_json(write(project.Project(table, test=test)))
    assert (len(table.frame), opened.test) == (160, test)
    assert opened.table.cells.equals(table.cells)
    assert len(opened.table.cells) == 200
    for target in set(table.columns) - {"ordered"}:  # a date cannot be the target
        assert opened.table.with_target(target).frame.equals(table.with_target(target).frame)


def test_a_link_cut_short_inside_an_override_is_called_damaged():
    options = {"overrides": {(): "wind", (0,): "outlook"}}
    query = link.to_query(project.Project(dtviz.load_sample("tennis"), "id3", options=options))
    for length in range(1, len(query["overrides"])):
        with pytest.raises(dtviz.DataError, match="link is damaged"):
            link.from_query(query | {"overrides": query["overrides"][:length]})


def test_a_limit_may_have_commas_and_a_bad_one_is_named(monkeypatch):
    monkeypatch.setenv("DTVIZ_MAX_ROWS", "200,000")
    assert limits().rows == 200_000
    monkeypatch.setenv("DTVIZ_MAX_ROWS", "many")
    with pytest.raises(dtviz.DataError, match="DTVIZ_MAX_ROWS is set to “many”"):
        dtviz.read_table(ROOT / "data" / "tennis.csv")


def test_drawing_needs_no_folder_to_write_in(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    assert "petal" in dtviz.fit(dtviz.load_sample("iris"), max_depth=3).to_svg()


def test_a_truncated_compile_cache_is_compiled_again(tmp_path):
    (script := tmp_path / "total.py").write_text(
        "from dtviz.kernels import runner\n"
        "def double(number):\n    return 2 * number\n"
        "print(runner(double, 1)(21))\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "DTVIZ_COMPILE": "always"}
    for suffix in ("nbi", "nbc", "nbi"):
        printed = subprocess.check_output([sys.executable, script], env=environment, text=True)
        assert printed == "42\n"
        (file,) = tmp_path.rglob(f"*.{suffix}")
        assert file.stat().st_size > 100
        os.truncate(file, 100)


def test_the_time_of_a_fit_leaves_out_the_loading_of_kernels(tmp_path):
    (script := tmp_path / "timed.py").write_text(
        "import time\nfrom dtviz.compiler import clock\nfrom dtviz.kernels import runner\n"
        "def double(number):\n    return 2 * number\n"
        "start, wall = clock(), time.perf_counter()\n"
        "runner(double, 1)(21)\n"
        "print((clock() - start) / (time.perf_counter() - wall))\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "DTVIZ_COMPILE": "always"}
    assert 0 <= float(subprocess.check_output([sys.executable, script], env=environment)) < 0.5
