import socket

from dtviz.ui.state.connections import send_at_once


def test_open_and_later_connections_send_without_delay():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as closed:
        closed.close()
        with socket.create_connection(server.getsockname()), server.accept()[0] as earlier:
            assert not earlier.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
            send_at_once()
            assert earlier.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        with socket.create_connection(server.getsockname()), server.accept()[0] as later:
            assert later.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
