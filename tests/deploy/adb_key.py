"""Plays a phone that trusts nobody, to see which key an adb server asks it to accept."""

import socket
import struct

from tests.rig.process import PATIENCE_SECONDS, Process

# The command, two arguments, the payload's length and sum, and the command inverted.
HEADER = struct.Struct("<6I")
AUTH = int.from_bytes(b"AUTH", "little")
TOKEN, PUBLIC_KEY = 1, 3


def key_offered_by(container):
    """`container` runs the adb server."""
    adb = ["adb", "-L", "tcp:127.0.0.1:5037"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        serial = f"127.0.0.1:{listener.getsockname()[1]}"
        dial = container.inside([*adb, "connect", serial])
        with Process(container.folder / "dial.log", *dial), listener.accept()[0] as phone:
            phone.settimeout(PATIENCE_SECONDS)
            received = phone.makefile("rb")
            while True:
                command, kind, _, length, *_ = HEADER.unpack(received.read(HEADER.size))
                payload = received.read(length)
                if (command, kind) == (AUTH, PUBLIC_KEY):
                    container.execute(*adb, "disconnect", serial)
                    return payload.decode().split()[0]
                phone.sendall(HEADER.pack(AUTH, TOKEN, 0, 20, 0, AUTH ^ 0xFFFFFFFF) + bytes(20))
