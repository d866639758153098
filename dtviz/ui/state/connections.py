"""Makes the server send each answer as soon as it is ready."""

import gc
import socket
from contextlib import suppress


def send_at_once() -> None:
    """Streamlit leaves Nagle's algorithm on, which can hold an answer back by 40 ms. It has no
    setting for that, so its sockets are looked for. New connections take after the listening one.
    """
    for found in gc.get_objects():
        if type(found) is socket.socket:
            with suppress(OSError):  # it is closed, or not TCP
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
