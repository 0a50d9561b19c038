"""Servers for the tests to talk to. Each is started here, on a free loopback port."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

BMC = os.environ["BMC"]
# The clients must talk to the test's server directly.
os.environ["no_proxy"] = "localhost,127.0.0.1"


@dataclass
class Server:
    port: int
    pid: int

    def workers(self) -> list[int]:
        """The server's child processes that have not ended."""
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        return [int(child) for child in children if kilobytes(int(child)) > 0]


@contextmanager
def server(*flags: str) -> Iterator[Server]:
    with subprocess.Popen([BMC, "server", "--port=0", *flags], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline().split()[-1]
            yield Server(int(address.removeprefix("127.0.0.1:")), process.pid)
        finally:
            process.terminate()


def kilobytes(pid: int) -> int:
    """The memory that a process has allocated and touched, or 0 if it has ended."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon"))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def link(path: Path, target: str | Path) -> None:
    path.parent.mkdir(parents=True)
    path.symlink_to(target)


def wait_until(condition: Callable[[], object]) -> None:
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
