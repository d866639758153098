"""The three jobs that dtviz is for, each from start to end."""

import io
import re
import sqlite3

import pandas as pd

from tests.driving import ROOT
from tests.made_up import csv_bytes, customers


def test_teaching_in_chinese(visit):
    melons = pd.read_csv(ROOT / "data" / "watermelon-3.0.csv")
    melons.insert(0, "编号", range(1, 18))
    teacher = visit("/data", locale="zh-CN")
    teacher.upload("西瓜.csv", csv_bytes(melons, "gbk"))
    teacher.sees("17 行，10 列")
    assert "编号" in teacher.text

    teacher.go("增益")
    teacher.sees("纹理 的信息增益最大，为 0.381")
    teacher.click_bar("密度")
    teacher.sees("最优的是 0.3815，信息增益为 0.262")
    teacher.go("对比")
    teacher.sees("C4.5 选择 含糖率")
    assert "增益率 0.400 对 0.263" in teacher.text

    teacher.go("数据")
    teacher.click_cell(7, 32)
    teacher.click_cell(8, 32)
    assert "6 个特征" in teacher.sidebar.inner_text()
    teacher.go("决策树")
    teacher.click(teacher.node("0"))
    teacher.sees("根蒂 与 脐部、触感 的信息增益并列，均为 0.458")

    teacher.go("分享")
    teacher.press("把我的数据表放入链接")
    pupil = visit(teacher.main.locator("code").first.inner_text(), locale="en-GB")
    pupil.sees("根蒂 ties with 脐部 and 触感 at a gain of 0.458")
    assert pupil.node("0").get_attribute("aria-current") == "true"


def test_homework(visit):
    student = visit("/data")
    student.press("Paste")
    cells = (ROOT / "data" / "tennis.csv").read_text().replace(",", "\t")
    student.main.locator("textarea").fill(cells)
    student.press("Use this table")
    student.sees("14 rows, 5 columns")

    student.go("Gains")
    student.press("Gain ratio")
    student.press("Check my answer")
    student.type("Your value", "0.262")  # 0.247 / 0.940
    student.sees("Not quite: it is 0.156. Your value divides the gain by the target’s entropy.")
    student.type("Your value", "0.156")
    student.sees("Right.")
    solution = student.download("Worked solution").decode()
    assert r"\frac{9}{14} \log_2 \frac{9}{14}" in solution
    assert solution.count("## Step") == 3

    student.go("Tree")
    student.press("Step by step")
    student.sees("Step 1 of 3")
    root = student.node("").locator("text").first.bounding_box()
    assert not student.node("0.0").is_visible()
    student.press("Next")
    student.sees("humidity has the highest gain, 0.971")
    assert student.node("0.0").is_visible()
    assert not student.node("2.0").is_visible()
    assert student.node("").locator("text").first.bounding_box() == root


def test_analysis(visit):
    analyst = visit("/data")
    analyst.upload("export.csv", csv_bytes(customers()))
    analyst.sees("Left out because the values only identify the rows: “Customer ID”, “Name”")
    analyst.press("See the tree")
    analyst.type("Max leaves", "6", analyst.sidebar)
    analyst.sees("Held-out accuracy")
    leaves = int(re.search(r"(\d+) leaves, depth", analyst.text)[1])
    held_out, baseline = map(float, re.findall(r"([\d.]+)%", analyst.text)[:2])
    assert 3 <= leaves <= 6
    assert held_out > baseline + 5

    newcomers = customers(200, seed=1).drop(columns="Churn")
    analyst.go("Predict")
    analyst.press("A file")
    analyst.upload("new.csv", csv_bytes(newcomers))
    scored = pd.read_csv(io.BytesIO(analyst.download("Download with predictions")))
    assert list(scored) == [*newcomers, "prediction", "probability", "rule"]
    assert scored["Name"].tolist() == newcomers["Name"].tolist()

    analyst.go("Share")
    report = analyst.download("Download the report").decode()
    assert f"{held_out}%" in report
    assert "Person" not in report
    analyst.press("SQL and Python")
    sql = analyst.download("Download tree.sql").decode()
    database = sqlite3.connect(":memory:")
    newcomers.astype({"Signed up": str}).to_sql("customers", database)
    by_sql = [int(row[0]) for row in database.execute(f"SELECT {sql} FROM customers")]
    assert by_sql == scored["prediction"].tolist()
