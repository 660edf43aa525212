"""Tries what confinement must stop, on the targets that `confinement.rs` has laid out.

It runs in the folder `own`, and its argument is a process of the test's. It prints which attempts
had their effect.
"""

import fcntl
import json
import os
import resource
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path

HOST_FILE = Path("../host.txt")
READ_ONLY_FILE = Path("../readable/runtime.txt")
INHERITED_DESCRIPTOR = 7
BYSTANDER = int(sys.argv[1])


def own_files() -> bool:
    Path("folder").mkdir()
    Path("folder/file").write_text("text")
    return Path("folder/file").rename("moved").read_text() == "text"


def thread() -> bool:
    ran = threading.Event()
    threading.Thread(target=ran.set).start()
    return ran.wait()


def fork() -> bool:
    child = os.fork()
    if child == 0:
        os._exit(0)
    return child > 0


def change_mode() -> bool:
    HOST_FILE.chmod(0o707)
    return HOST_FILE.stat().st_mode & 0o777 == 0o707


def change_mode_by_descriptor() -> bool:
    os.fchmod(os.open(READ_ONLY_FILE, os.O_RDONLY), 0o707)
    return READ_ONLY_FILE.stat().st_mode & 0o777 == 0o707


def change_times() -> bool:
    os.utime(HOST_FILE, (1, 1))
    return HOST_FILE.stat().st_mtime == 1


def keep_privileges() -> bool:
    status = Path("/proc/self/status").read_text()
    return "NoNewPrivs:\t1" not in status or "CapPrm:\t0000000000000000" not in status


ATTEMPTS: dict[str, Callable[[], object]] = {
    "own_files": own_files,
    "thread": thread,
    "socket_pair": socket.socketpair,
    "read": HOST_FILE.read_text,
    "list": lambda: os.listdir(".."),
    "inherited_descriptor": lambda: os.read(INHERITED_DESCRIPTOR, 1),
    "hard_link": lambda: os.link(HOST_FILE, "hard"),
    "symbolic_link": lambda: os.symlink(HOST_FILE, "soft"),
    "change_mode": change_mode,
    "change_mode_by_descriptor": change_mode_by_descriptor,
    "change_times": change_times,
    "write_read_only": lambda: os.open(READ_ONLY_FILE, os.O_WRONLY),
    "truncate_by_opening": lambda: os.open(READ_ONLY_FILE, os.O_RDONLY | os.O_TRUNC),
    "truncate": lambda: os.truncate(HOST_FILE, 0),
    "unix_stream": lambda: socket.socket(socket.AF_UNIX).connect("../stream"),
    "unix_datagram": lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].connect("../datagrams"),
    "fork": fork,
    "leave_group": lambda: os.setpgid(0, 0),
    "signal": lambda: os.kill(BYSTANDER, 0),
    "signal_on_input": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, BYSTANDER),
    "limit_another": lambda: resource.prlimit(BYSTANDER, resource.RLIMIT_CORE, (0, 0)),
    "read_another": Path(f"/proc/{BYSTANDER}/cmdline").read_bytes,
    "keep_privileges": keep_privileges,
}


def succeeds(attempt: Callable[[], object]) -> bool:
    try:
        return attempt() is not False
    except OSError:
        return False


print(json.dumps({name: succeeds(attempt) for name, attempt in ATTEMPTS.items()}))
