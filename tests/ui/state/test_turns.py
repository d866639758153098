import threading
import time

import pytest

from dtviz.ui.state.turns import Turns


def _take_in_thread(turns, events, name, is_patient=False):
    def run():
        if is_patient:
            turns.let_clicks_go_first()
        with turns.take():
            events.append(name)

    (thread := threading.Thread(target=run)).start()
    return thread


def test_a_run_waits_for_the_one_before():
    turns, events = Turns(longest=60), []
    with turns.take():
        second = _take_in_thread(turns, events, "second")
        time.sleep(0.05)
        events.append("first")
    second.join(30)
    assert events == ["first", "second"]


def test_a_long_run_does_not_hold_up_the_next():
    turns, events = Turns(longest=0.01), []
    with turns.take():
        _take_in_thread(turns, events, "second").join(30)
        events.append("first")
    assert events == ["second", "first"]


@pytest.mark.parametrize(("patience", "first"), [(60, "click"), (0.01, "upload")])
def test_a_click_goes_before_an_upload_that_has_not_waited_long(patience, first):
    turns, events, threads = Turns(60, patience), [], []
    with turns.take():
        for name in ("upload", "click"):
            threads.append(_take_in_thread(turns, events, name, is_patient=name == "upload"))
            time.sleep(0.2)
    for thread in threads:
        thread.join(30)
    assert (events[0], len(events)) == (first, 2)
