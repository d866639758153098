"""Many visitors at once on one local server, each uploading a table and clicking through it.

They speak Streamlit's protocol directly, since so many browsers would measure only the browsers.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import statistics
import sys
import time
from functools import cache

import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from benchmarks.memory import SMALL_HOST, megabytes, settled
from benchmarks.tables import clusters
from benchmarks.timing import print_table
from tests import driving
from tests.made_up import csv_bytes, customers

_VISITORS = itertools.count()
_ENDED = ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
_OTHER_PAGES = (
    "gains",
    "gains",
    "gains",
    "thresholds",
    "thresholds",
    "predict",
    "compare",
    "prune",
)


class Pupil:
    def __init__(self, url: str, socket) -> None:
        self.url, self.socket = url, socket
        self.elements, self.session, self.page = [], "", ""
        self.hashes: dict[str, str] = {}
        self.fragments: dict[str, str] = {}  # by the id of a component, the fragment that drew it

    async def run(
        self, page: str, *widgets: WidgetState, wait: bool = True, fragment: str = ""
    ) -> float:
        """Asks for a run of the script, and returns the seconds until it has ended."""
        message, start, self.page = BackMsg(), time.perf_counter(), page
        message.rerun_script.page_name, message.rerun_script.fragment_id = page, fragment
        message.rerun_script.page_script_hash = self.hashes.get(page, "")
        message.rerun_script.widget_states.widgets.extend(widgets)
        await self.socket.send(message.SerializeToString())
        while wait:
            reply = await self.receive()
            if reply.WhichOneof("type") == "script_finished" and reply.script_finished in _ENDED:
                break
        return time.perf_counter() - start

    async def receive(self) -> ForwardMsg:
        reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 180))
        if reply.HasField("new_session"):
            self.elements = []
            self.session = reply.new_session.initialize.session_id or self.session
        for page in reply.navigation.app_pages:
            self.hashes[page.url_pathname] = page.page_script_hash
        if reply.delta.HasField("new_element"):
            self.elements.append(element := reply.delta.new_element)
            self.fragments[element.bidi_component.id] = reply.delta.fragment_id
            assert not element.HasField("exception")
            assert not (element.HasField("alert") and element.alert.format == element.alert.ERROR)
        return reply

    def find(self, kind: str):
        return next(getattr(element, kind) for element in self.elements if element.HasField(kind))

    @property
    def picture(self):
        components = (element.bidi_component for element in self.elements)
        return next(one for one in components if one.component_name == "dtviz_tree")

    async def upload(self, name: str, data: bytes) -> None:
        await self.run("data")
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        await self.socket.send(request.SerializeToString())
        while not (reply := await self.receive()).HasField("file_urls_response"):
            pass
        urls = reply.file_urls_response.file_urls[0]

        def put() -> None:
            with requests.Session() as web:
                web.trust_env = False
                token = web.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
                how = {"files": {"file": (name, data)}, "headers": {"X-Xsrftoken": token}}
                web.put(self.url + urls.upload_url, **how).raise_for_status()

        await asyncio.to_thread(put)
        state = WidgetState(id=self.find("file_uploader").id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(data), file_id=urls.file_id, file_urls=urls
        )
        await self.run("data", state)

    async def click_a_node(self, rng: random.Random) -> float:
        picture = self.picture
        path = rng.choice(re.findall('data-node="(.*?)"', json.loads(picture.json)["svg"]))
        event = json.dumps([{"event": "event", "value": {"action": "select", "value": path}}])
        state = WidgetState(
            id=f"$$STREAMLIT_INTERNAL_KEY_{picture.id}__events", json_trigger_value=event
        )
        seconds = await self.run("", state, fragment=self.fragments[picture.id])
        assert json.loads(self.picture.json)["selected"] == path
        return seconds


@cache
def _tables() -> list[bytes]:
    """Made beforehand, since making one would hold up the other visitors' clocks."""
    return [csv_bytes(customers(3000, seed)) for seed in range(200)]


def _socket(url: str):
    return connect(
        url.replace("http", "ws") + "/_stcore/stream", max_size=None, proxy=None, ping_interval=None
    )


async def _seat(url: str, seat: int, end: float, clicks: list[float], uploads: list[float]) -> None:
    """One visitor after another, each staying a minute and clicking every few seconds."""
    rng = random.Random(seat)
    await asyncio.sleep(rng.uniform(0, 20))
    while time.monotonic() < end:
        own = f"Own{next(_VISITORS)}x"
        table = rng.choice(_tables()).replace(b"Contract", own.encode(), 1)
        async with _socket(url) as socket:
            pupil, leaves = Pupil(url, socket), min(end, time.monotonic() + rng.uniform(45, 75))
            start = time.perf_counter()
            await pupil.upload("table.csv", table)
            uploads.append(time.perf_counter() - start)
            while time.monotonic() < leaves:
                await asyncio.sleep(rng.uniform(2, 6))
                if pupil.page == "" and rng.random() < 0.7:
                    seconds = await pupil.click_a_node(rng)
                else:
                    seconds = await pupil.run("" if pupil.page else rng.choice(_OTHER_PAGES))
                clicks.append(seconds)
                seen = b"".join(element.SerializeToString() for element in pupil.elements)
                assert set(re.findall(rb"Own\d+x", seen)) <= {own.encode()}


async def _classroom(url: str, server: psutil.Process, visitors: int, minutes: int) -> None:
    clicks, uploads = list[float](), list[float]()
    async with _socket(url) as socket:  # so that "idle" includes the libraries that pages load
        await (first := Pupil(url, socket)).upload("table.csv", _tables()[0])
        for page in ("", *_OTHER_PAGES):
            await first.run(page)
    idle, start = settled(server), time.monotonic()
    end = start + 60 * minutes
    seats = asyncio.gather(*(_seat(url, n, end, clicks, uploads) for n in range(visitors)))
    peaks = [0.0] * minutes
    while not seats.done():
        minute = min(int((time.monotonic() - start) // 60), minutes - 1)
        peaks[minute] = max(peaks[minute], megabytes(server))
        await asyncio.sleep(0.5)
    await seats
    times = [1000 * seconds for seconds in clicks]
    print_table(
        (f"{visitors} visitors", "Measured"),
        [
            ("Clicks, none with an error or another visitor's data", f"{len(times):,}"),
            ("Median click", f"{statistics.median(times):.0f} ms"),
            ("95th percentile", f"{statistics.quantiles(times, n=20)[-1]:.0f} ms"),
            (
                "Opening the app and uploading: median and slowest",
                f"{statistics.median(uploads):.1f} and {max(uploads):.1f} s",
            ),
            ("The server's peak memory in each minute, MB", ", ".join(f"{p:.0f}" for p in peaks)),
            ("Before the first, MB", f"{idle:.0f}"),
            ("Once the last has been gone 140 seconds, MB", f"{settled(server, 140):.0f}"),
        ],
    )


async def _beside_a_large_fit(url: str, server: psutil.Process) -> None:
    """One visitor fits a million rows fully while another clicks, and then changes a setting."""
    large = clusters(1_000_000).to_parquet()
    async with _socket(url) as one, _socket(url) as other:
        heavy, light, rng = Pupil(url, one), Pupil(url, other), random.Random(0)
        await light.run("")
        await heavy.upload("large.parquet", large)
        choice = next(e.button_group for e in heavy.elements if "algorithm" in e.button_group.id)
        state = WidgetState(id=choice.id)
        state.string_array_value.data.append("C4.5")
        await heavy.run("data", state)

        await heavy.run("", wait=False)
        while not any(element.HasField("progress") for element in heavy.elements):
            await heavy.receive()
        times = [1000 * await light.click_a_node(rng) for _ in range(10)]
        depth = next(e.number_input for e in heavy.elements if "max_depth" in e.number_input.id)
        await heavy.run("", WidgetState(id=depth.id, double_value=1))
        server.cpu_percent()
        await asyncio.sleep(1)
        rows = [
            (
                "Another visitor's median and slowest click",
                f"{statistics.median(times):.0f} and {max(times):.0f} ms",
            ),
            (
                "Processor in use once a changed setting has been answered",
                f"{server.cpu_percent():.0f}%",
            ),
        ]
    print_table(("During a C4.5 fit of a million rows, which shows progress", "Measured"), rows)


def main(visitors: int = 60, minutes: int = 2) -> None:
    port = driving.free_port()
    url, command = f"http://localhost:{port}", [sys.executable, "-m", "dtviz", "--headless"]
    command.append(f"--port={port}")
    with driving.serving(command, url, env=os.environ | SMALL_HOST) as process:
        asyncio.run(_classroom(url, psutil.Process(process.pid), visitors, minutes))
    with driving.serving(command, url, env=os.environ | {"DTVIZ_MAX_UPLOAD_MB": "400"}) as process:
        asyncio.run(_beside_a_large_fit(url, psutil.Process(process.pid)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=2)
    parser.add_argument("--visitors", type=int, default=60)
    main(**vars(parser.parse_args()))
