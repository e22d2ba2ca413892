"""Trials of memcached, recorded with its `watch` command."""

import getpass
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from trial import LOOPBACK, Recording, Trial, connect, free_port, paced, serving, wait_until, zipf


class Client:
    def __init__(self, port: int) -> None:
        self.stream = connect(port).makefile("rwb")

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

    def store(self, command: str, key: int, ttl: int) -> None:
        self.ask(f"{command} item:{key} 0 {ttl} 100\r\n{'v' * 100}")


def record(work: Callable[[Client, Random], None], folder: Path, random: Random) -> Recording:
    port, log = free_port(), folder / "watch.log"
    arguments = ["-l", LOOPBACK, "-p", str(port), "-u", getpass.getuser()]
    # With the usual buffers, a busy machine makes the server drop lines.
    arguments += ["-o", "watcher_logbuf_size=16384,worker_logbuf_size=16384"]
    with serving("memcached", arguments, port, folder):
        memcached, watcher, lines = Client(port), Client(port), []
        assert watcher.ask("watch fetchers mutations") == "OK"
        threading.Thread(target=lambda: lines.extend(watcher.stream), daemon=True).start()
        work(memcached, random)
        stats = dict(line.split()[1:3] for line in memcached.lines("stats"))
        memcached.store("set", -1, 0)
        wait_until(lambda: b"item_store key=item%3A-1 " in b"".join(lines[-2:]), "watch to catch up")
        log.write_bytes(b"".join(lines))
    return Recording([log], ["--capacity", "64MiB"], int(stats["cmd_get"]), int(stats["get_hits"]))


def ttls_and_absent_keys(memcached: Client, random: Random) -> None:
    # Its clock ticks once a second, so the work comes in bursts that no entry expires in.
    for burst in range(3):
        time.sleep(5.2 if burst else 0)
        for key in zipf(random, 3_000, 3_000):
            if not memcached.has(key) and key % 4 != 0:
                memcached.store("set", key, 5 if key % 2 else 0)


def conditional_writes(memcached: Client, random: Random) -> None:
    for key in paced(zipf(random, 20_000, 12_000), 3):
        if random.random() < 0.5:
            memcached.has(key)
        else:
            memcached.store(random.choice(["add", "replace", "append", "prepend"]), key, 0)


TRIALS = [
    Trial("memcached", "TTLs, and keys that never exist", partial(record, ttls_and_absent_keys)),
    Trial("memcached", "`add`, `replace`, `append` and `prepend`", partial(record, conditional_writes)),
]
