import socket

import pytest

from tests.rig.process import wait_until
from tests.soak.network import Network


def test_a_cut_holds_back_only_its_members_bytes_until_it_is_mended():
    with Network() as network, socket.create_server(("127.0.0.1", 0)) as server:

        def connect(source):
            port = network.route(source, "server", server.getsockname()[1])
            return socket.create_connection(("127.0.0.1", port), 30), server.accept()[0]

        (a, from_a), (b, from_b) = connect("a"), connect("b")
        with a, from_a, b, from_b:
            with network.cut_off("a"):
                a.sendall(b"late")
                b.sendall(b"prompt")
                assert from_b.recv(9) == b"prompt"
                wait_until("it is held back", lambda: network.held_back == {"a": 1})
                with pytest.raises(BlockingIOError):
                    from_a.recv(9, socket.MSG_DONTWAIT)
            assert from_a.recv(9) == b"late"
