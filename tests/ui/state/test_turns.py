import threading
import time

from dtviz.ui.state.turns import Turns


def _take_in_thread(turns, events, name):
    def run():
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
