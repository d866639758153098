import pytest

from dtviz.tree.numbers import percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.0002, "0.1%"), (-0.0002, "-0.1%"), (-1e-12, "0.0%"), (0.9999, "99.9%"), (-2.5, "-250.0%")],
)
def test_only_nothing_is_printed_as_zero_percent_and_without_a_sign(share, text):
    assert percent(share, 1) == text
