"""Trials of memcached, recorded with its `watch` command."""

import getpass
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from trial import LOOPBACK, Count, Recording, Trial, connect, free_port, paced, serving, wait_until, zipf

USUAL_SLABS = "96-120-152-192-240-304-384-480-600-752-944-1184-1480-1856-2320-2904-3632-4544"


@dataclass
class Settings:
    mebibytes: int = 64
    ttl: int = 0


class Client:
    def __init__(self, port: int, settings: Settings) -> None:
        self.stream, self.settings = connect(port).makefile("rwb"), settings

    def ask(self, text: str) -> str:
        self.stream.write(f"{text}\r\n".encode())
        self.stream.flush()
        return self.stream.readline().decode().strip()

    def lines(self, command: str) -> list[str]:
        lines = [self.ask(command)]
        while lines[-1] != "END":
            lines.append(self.stream.readline().decode().strip())
        return lines[:-1]

    def has(self, key: int) -> bool:
        return bool(self.lines(f"get item:{key}"))

    def store(self, command: str, key: int, size: int = 100) -> None:
        self.ask(f"{command} item:{key} 0 {self.settings.ttl} {size}\r\n{'v' * size}")

    def count(self, logged: Settings) -> Count:
        mebibytes, ttl = self.settings.mebibytes, self.settings.ttl
        stats = dict(line.split()[1:3] for line in self.lines("stats"))
        options = ["--capacity", f"{mebibytes}MiB", *(["--ignore-ttl", "--ttl", f"{ttl}s"] if ttl != logged.ttl else [])]
        about = f"TTL {ttl} s" if ttl else f"{mebibytes} MiB"
        return Count(about, options, int(stats["cmd_get"]), int(stats["get_hits"]))


def record(
    work: Callable[[list[Client], Random], None], servers: list[Settings], folder: Path, random: Random
) -> Recording:
    log, ports, lines = folder / "watch.log", [], []
    with ExitStack() as stack:
        for settings in servers:
            ports.append(free_port())
            arguments = ["-l", LOOPBACK, "-p", str(ports[-1]), "-u", getpass.getuser(), "-m", str(settings.mebibytes)]
            # With the default log buffers, a busy machine makes the server drop lines.
            # Version 1.6.18 also misreads worker_logbuf_size as the size of its only slab class, so list the classes.
            arguments += ["-o", f"watcher_logbuf_size=16384,worker_logbuf_size=16384,slab_sizes={USUAL_SLABS}"]
            stack.enter_context(serving("memcached", arguments, ports[-1], folder))
        clients, watcher = list(map(Client, ports, servers)), Client(ports[0], servers[0])
        assert watcher.ask("watch fetchers mutations") == "OK"
        threading.Thread(target=lambda: lines.extend(watcher.stream), daemon=True).start()
        work(clients, random)
        counts = [memcached.count(servers[0]) for memcached in clients]
        clients[0].store("set", -1)
        wait_until(lambda: b"item_store key=item%3A-1 " in b"".join(lines[-2:]), "watch to catch up")
        log.write_bytes(b"".join(lines))
    return Recording([log], counts)


def absent_keys(clients: list[Client], random: Random) -> None:
    for key in paced(zipf(random, 5_000, 20_000), 20):
        for memcached in clients:
            if not memcached.has(key) and key % 4 != 3:
                memcached.store("set", key)


def large_values(clients: list[Client], random: Random, scanned: float = 0, shrinks: bool = False) -> None:
    for at, key in paced(list(enumerate(zipf(random, 40_000, 40_000))), 15):
        key = 1_000_000 + at if random.random() < scanned else key
        is_late = shrinks and at > 20_000
        for memcached in clients:
            if not memcached.has(-key - 2 if is_late else key):
                memcached.store("set", -key - 2 if is_late else key, 700 if is_late else 1_000 + key * 37 % 3_000)


def conditional_writes(clients: list[Client], random: Random) -> None:
    [memcached] = clients
    for key in paced(zipf(random, 20_000, 12_000), 3):
        if random.random() < 0.5:
            memcached.has(key)
        else:
            memcached.store(random.choice(["add", "replace", "append", "prepend"]), key)


LIMITS = [Settings(16), Settings(8)]
WORKS = {
    "TTLs; keys that never exist": (absent_keys, [Settings(ttl=ttl) for ttl in [3, 2, 8]]),
    "`add`, `replace`, `append` and `prepend`": (conditional_writes, [Settings()]),
    "values of 1 to 4 kB": (large_values, LIMITS),
    "the same, and half the requests are a scan": (partial(large_values, scanned=0.5), LIMITS),
}
TRIALS = [Trial("memcached", about, partial(record, *work)) for about, work in WORKS.items()]
SHIFT = partial(record, partial(large_values, shrinks=True), LIMITS)
TRIALS += [Trial("memcached", "the values become smaller halfway", SHIFT, is_further_off=True)]
