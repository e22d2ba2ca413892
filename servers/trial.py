"""Types and helpers that all the trials share. A trial compares `replay` with real servers on one workload."""

import itertools
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TypeVar

T = TypeVar("T")
LOOPBACK = "127.0.0.1"
PATIENCE_IN_SECONDS = 30


@dataclass
class Count:
    """One server's own count of requests and hits, and the options that describe that server to `replay`."""

    about: str
    options: list[str]
    requests: int
    hits: int


@dataclass
class Recording:
    """The first server's logs, and the counts of every server that got the same requests."""

    logs: list[Path]
    counts: list[Count]


@dataclass
class Trial:
    server: str
    about: str
    record: Callable[[Path, Random], Recording]
    # Whether the trial shows a known limitation. The error must then be within the bound that `replay` states.
    is_further_off: bool = False


def zipf(random: Random, keys: int, count: int) -> list[int]:
    weights = itertools.accumulate(rank**-0.9 for rank in range(1, keys + 1))
    return random.choices(range(keys), cum_weights=list(weights), k=count)


def batches(keys: list[int], size: int) -> list[list[int]]:
    return [keys[start : start + size] for start in range(0, len(keys), size)]


def paced(steps: list[T], seconds: float) -> Iterator[T]:
    """Yields the steps evenly over this many seconds. It does not speed up after a delay."""
    batch = max(1, len(steps) // 1000)
    for start in range(0, len(steps), batch):
        due = time.monotonic() + seconds * batch / len(steps)
        yield from steps[start : start + batch]
        time.sleep(max(0, due - time.monotonic()))


def wait_until(is_done: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_IN_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"timed out waiting for {what}")
        time.sleep(0.02)


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def connect(port: int) -> socket.socket:
    connection = socket.create_connection((LOOPBACK, port), timeout=PATIENCE_IN_SECONDS)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def find(program: str) -> str | None:
    # Debian installs nginx in /usr/sbin, which is only on root's PATH.
    return shutil.which(program, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


@contextmanager
def running(program: str, arguments: list[str], output: Path) -> Iterator[None]:
    path = find(program)
    if path is None:
        raise FileNotFoundError(f"{program} is missing: apt-get install redis-server memcached nginx-light")
    with output.open("wb") as file, subprocess.Popen([path, *arguments], stdout=file) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def serving(program: str, arguments: list[str], port: int, folder: Path) -> Iterator[None]:
    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    with running(program, arguments, folder / f"output-{port}"):
        wait_until(is_listening, f"{program} to listen")
        yield
