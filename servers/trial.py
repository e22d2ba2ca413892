"""What the trials of all servers share."""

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

LOOPBACK = "127.0.0.1"
PATIENCE_IN_SECONDS = 30


@dataclass
class Recording:
    """A server's logs, the options that describe it to `replay`, and its own counts."""

    logs: list[Path]
    options: list[str]
    requests: int
    hits: int


@dataclass
class Trial:
    server: str
    about: str
    record: Callable[[Path, Random], Recording]


def zipf(random: Random, keys: int, count: int) -> list[int]:
    weights = itertools.accumulate(rank**-0.9 for rank in range(1, keys + 1))
    return random.choices(range(keys), cum_weights=list(weights), k=count)


def paced(keys: list[int], seconds: float) -> Iterator[int]:
    """The keys, spread over this long. A delay is not made up for."""
    batch = 20
    for start in range(0, len(keys), batch):
        due = time.monotonic() + seconds * batch / len(keys)
        yield from keys[start : start + batch]
        time.sleep(max(0, due - time.monotonic()))


def wait_until(is_done: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_IN_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.02)


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def connect(port: int) -> socket.socket:
    connection = socket.create_connection((LOOPBACK, port), timeout=PATIENCE_IN_SECONDS)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


@contextmanager
def running(program: str, arguments: list[str], output: Path) -> Iterator[None]:
    # Debian keeps nginx where only root looks.
    path = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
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

    with running(program, arguments, folder / "output"):
        wait_until(is_listening, f"{program} to listen")
        yield
