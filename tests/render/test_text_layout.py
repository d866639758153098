import numpy as np
import pytest

from dtviz.render.text_layout import breakable, shorten_all, width


@pytest.mark.parametrize("seed", range(30))
def test_long_names_stay_apart_when_shortened(seed):
    rng = np.random.default_rng(seed)
    stems = ["How satisfied are you with our ", "您对本公司下列各项服务的满意程度如何", "q" * 40]
    parts = ["staff", "price", "opening_hours_on_working_days_in_summer_", "1", "价格", "环境 "]
    names = sorted({rng.choice(stems) + "".join(rng.choice(parts, 3)) for _ in range(20)})
    short = shorten_all(names, 14, most := rng.integers(120, 300))
    assert len(set(short)) == len(names)
    assert max(width(text, 14) for text in short) <= most


def test_shortening_keeps_the_words_that_differ():
    items = ("price", "staff")
    names = [
        f"{stem} the following for you: {item}"
        for item in items
        for stem in ("How good is", "Importance of")
    ]
    assert shorten_all(names[::2], 14, 90) == ["…you: price", "…you: staff"]
    for name, text in zip(names, shorten_all(names, 14, 170), strict=True):
        assert (text[:6], text[-5:]) == (name[:6], name[-5:])
    assert shorten_all(["yes", "no"], 14, 90) == ["yes", "no"]


def test_a_name_may_wrap_between_its_words_and_stays_text():
    assert breakable("day_minutes<b>PerCall") == "day_<wbr>minutes&lt;b&gt;Per<wbr>Call"
