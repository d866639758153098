"""Checks a printed line of arithmetic as a reader with a calculator would."""

import math
import re

_GROUP = r"\{([^{}]*)\}"


def calculate(latex):
    """Reads the printed sum by its own simple rules."""
    text = re.sub(rf"\\underbrace\{{(.*?)\}}_{_GROUP}", r"(\1)", latex)
    text = re.sub(rf" \\times 10\^{_GROUP}", r"e\1", text)
    text = (
        text.replace(r"\left", "")
        .replace(r"\right", "")
        .replace(r"\times", "*")
        .replace("^2", "**2")
    )
    text = re.sub(rf"\\log_2 \\frac{_GROUP}{_GROUP}", r"* log2(\1 / \2)", text)
    text = re.sub(r"\\log_2 (\d+)", r"log2(\1)", text)
    text = re.sub(rf"\\frac{_GROUP}{_GROUP}", r"((\1) / (\2))", text)
    return eval(text, {"log2": math.log2})


def adds_up(working):
    """Whether ``numbers = result`` is true to the last digit of the result."""
    numbers, result = working.split(" = ")[-2:]
    mantissa, _, power = result.partition(r" \times 10^")
    last_digit = 10.0 ** (int(power.strip("{}") or 0) - len(mantissa.partition(".")[2]))
    return abs(calculate(numbers) - calculate(result)) <= last_digit * 0.5000001
