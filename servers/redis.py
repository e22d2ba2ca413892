"""Trials of Redis and Valkey, recorded with `redis-cli monitor`."""

import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from trial import LOOPBACK, Count, Recording, Trial, batches, connect, find, free_port, paced
from trial import running, serving, wait_until, zipf

# Redis tracks idle time in whole seconds, so a trial must last long enough for keys to stay several seconds.
SECONDS = 20


@dataclass
class Settings:
    mebibytes: int | None = None
    ttl_ms: int | None = None


class Client:
    def __init__(self, connection: socket.socket, settings: Settings, unix_socket: Path) -> None:
        self.stream, self.settings, self.unix_socket = connection.makefile("rwb"), settings, unix_socket
        self.expiry = ["PX", settings.ttl_ms] if settings.ttl_ms else []
        self.others: list[Client] = []

    def another(self) -> "Client":
        """Opens another client, on the Unix socket. It stays connected, so that INFO includes its buffers."""
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(self.unix_socket))
        self.others.append(other := Client(connection, self.settings, self.unix_socket))
        return other

    def __call__(self, *words: object) -> Any:
        parts = (f"${len(str(word))}\r\n{word}\r\n" for word in words)
        self.stream.write(f"*{len(words)}\r\n{''.join(parts)}".encode())
        self.stream.flush()
        return self.answer()

    def answer(self) -> Any:
        line = self.stream.readline().decode().rstrip()
        kind, rest = line[0], line[1:]
        if kind in "$*" and rest == "-1":
            return None
        if kind == "$":
            return self.stream.read(int(rest) + 2)[:-2].decode()
        if kind == "*":
            return [self.answer() for _ in range(int(rest))]
        return int(rest) if kind == ":" else line

    def figure(self, name: str) -> int:
        return int(re.findall(rf"^{name}:(\d+)", self("INFO"), re.MULTILINE)[0])


@dataclass
class Work:
    """`serve` gets a client of each server, and a function that starts the log and the counts."""

    serve: Callable[[list[Client], Random, Callable[[], None]], None]
    servers: list[Settings]
    options: tuple[str, ...] = ()
    program: str = "redis-server"
    has_info: bool = False
    is_further_off: bool = False


def record(work: Work, folder: Path, random: Random) -> Recording:
    log, info, ports, clients = folder / "monitor.log", folder / "info.txt", [], []
    with ExitStack() as stack:
        for settings in work.servers:
            ports.append(free_port())
            unix_socket = folder / f"{ports[-1]}.sock"
            arguments = ["--bind", LOOPBACK, "--port", str(ports[-1]), "--unixsocket", str(unix_socket)]
            arguments += ["--save", "", "--dir", str(folder), "--maxmemory-policy", "allkeys-lru"]
            arguments += ["--maxmemory", f"{settings.mebibytes or 0}mb"]
            stack.enter_context(serving(work.program, arguments, ports[-1], folder))
            clients.append(Client(connect(ports[-1]), settings, unix_socket))

        def start() -> None:
            for redis in clients:
                redis("CONFIG", "RESETSTAT")
            stack.enter_context(running("redis-cli", ["-h", LOOPBACK, "-p", str(ports[0]), "monitor"], log))
            wait_until(lambda: log.stat().st_size > 0, "MONITOR to start")

        work.serve(clients, random, start)
        info.write_text(clients[0]("INFO"))
        clients[0]("ECHO", "the end")
        wait_until(lambda: log.read_bytes().endswith(b'"the end"\n'), "MONITOR to catch up")
        options = [*work.options, *(["--redis-info", str(info)] if work.has_info else [])]
        return Recording([log], [count(redis, work.servers[0], options) for redis in clients])


def count(redis: Client, logged: Settings, options: list[str]) -> Count:
    mebibytes, ttl = redis.settings.mebibytes, redis.settings.ttl_ms
    about = f"{mebibytes} MiB" if mebibytes else f"TTL {ttl / 1000:g} s" if ttl else "no limit"
    options = [*options, "--capacity", f"{mebibytes or 1000}MiB"]
    options += ["--ignore-ttl", "--ttl", f"{ttl}ms"] if ttl != logged.ttl_ms else []
    hits, misses = redis.figure("keyspace_hits"), redis.figure("keyspace_misses")
    return Count(about, options, hits + misses, hits)


@dataclass
class Strings:
    """A client that reads a batch of keys, and fills those that miss."""

    sizes: range
    keys: int
    requests: int
    batch: int
    is_warm: bool = False
    seconds: float = SECONDS

    def __call__(self, clients: list[Client], random: Random, start: Callable[[], None]) -> None:
        if self.is_warm:
            self.play(clients, zipf(random, self.keys, self.requests // 2), self.seconds / 2)
        start()
        self.play(clients, zipf(random, self.keys, self.requests), self.seconds)

    def play(self, clients: list[Client], keys: list[int], seconds: float) -> None:
        for batch in paced(batches(keys, self.batch), seconds):
            for redis in clients:
                found = redis("MGET", *(f"page:{key}" for key in batch))
                pairs = [(f"page:{key}", value(key, self.sizes)) for key, it in zip(batch, found) if it is None]
                if pairs and not redis.expiry:
                    redis("MSET", *(word for pair in pairs for word in pair))
                for pair in pairs if redis.expiry else []:
                    redis("SET", *pair, *redis.expiry)


def value(key: int, sizes: range = range(100, 700)) -> str:
    return "v" * sizes[key * 37 % len(sizes)]


def all_types(clients: list[Client], random: Random, start: Callable[[], None], keys: int, seconds: int) -> None:
    start()
    for key in paced(zipf(random, keys, keys * 3 // 2 + 10_000), seconds):
        read, write = [
            (["HGETALL"], ["HSET", "name", key, "bio", value(key)]),
            (["LRANGE", 0, -1], ["RPUSH", key, value(key)]),
            (["SMEMBERS"], ["SADD", key, value(key)]),
            (["ZRANGE", 0, -1], ["ZADD", 1, key, 2, value(key)]),
        ][key % 4]
        for redis in clients:
            if not redis(read[0], f"user:{key}", *read[1:]):
                redis(write[0], f"user:{key}", *write[1:])
                if redis.expiry:
                    redis("PEXPIRE", f"user:{key}", redis.settings.ttl_ms)
            if key % 3 == 0:
                redis("EXISTS", f"banned:{key % 500}")


def sessions(clients: list[Client], random: Random, start: Callable[[], None]) -> None:
    start()
    for key in paced(zipf(random, 3_000, 8_000), 8):
        for redis in clients:
            redis("GET", f"session:{key}")
            redis("SET", f"session:{key}", value(key), *redis.expiry)
            if redis("GET", f"page:{key}") is None:
                redis("SET", f"page:{key}", value(key), *redis.expiry)


def sliding(clients: list[Client], random: Random, start: Callable[[], None]) -> None:
    start()
    for key in paced(zipf(random, 3_000, 8_000), 8):
        for redis in clients:
            if redis("GET", f"session:{key}") is None:
                redis("SET", f"session:{key}", value(key), *redis.expiry)
            else:
                redis("PEXPIRE", f"session:{key}", redis.settings.ttl_ms)
            if redis("GETEX", f"token:{key}", *redis.expiry) is None:
                redis("SET", f"token:{key}", value(key), *redis.expiry)
            if redis("GET", f"page:{key}") is None:
                redis("SET", f"page:{key}", value(key), *redis.expiry)


def second_looks(clients: list[Client], random: Random, start: Callable[[], None], first: str) -> None:
    start()
    for key in paced(zipf(random, 3_000, 8_000), 8):
        for redis in clients:
            is_held = redis(first, f"page:{key}")
            if not is_held and first == "GET":
                redis("SET", f"lock:{key}", 1, "NX", "PX", 50)
            if bool(is_held) == (first == "EXISTS"):
                redis("GET", f"page:{key}")
            if not is_held:
                redis("SET", f"page:{key}", value(key), *redis.expiry)


def workers(clients: list[Client], random: Random, start: Callable[[], None], count: int, fetch: float) -> None:
    def work(keys: list[int]) -> None:
        own = [redis.another() for redis in clients]
        for key in paced(keys, SECONDS):
            missed = [redis for redis in own if redis("GET", f"page:{key}") is None]
            time.sleep(fetch if missed else 0)
            for redis in missed:
                redis("SET", f"page:{key}", value(key), *redis.expiry)

    start()
    threads = [threading.Thread(target=work, args=[zipf(random, 30_000, 32_000 // count)]) for _ in range(count)]
    for step in [threading.Thread.start, threading.Thread.join]:
        for thread in threads:
            step(thread)


# K and L stand for keys, m for a member, and n for a small number that may be 0 or negative.
COMMANDS = """SET K m;SET K m NX;SET K m XX;SET K m PX t;SET K m EX n;SET K m KEEPTTL;SET K m NX XX;SET K m GET
SETNX K m;PSETEX K t m;MSET K m L m;MSET K m L;GETDEL K;GETEX K PX t;GETEX K PERSIST;INCR K;APPEND K m
DEL K L;UNLINK K;PEXPIRE K t;PEXPIRE K t XX LT;PEXPIRE K t GT;PEXPIRE K t NX;PEXPIRE K t NX GT;EXPIRE K n
PERSIST K;RENAME K L;RENAMENX K L;HSET K m m;HSET K m;HSETNX K m m;HINCRBY K m n;HDEL K m m m
LPUSH K m m;RPUSH K m;RPUSHX K m;LPOP K;RPOP K 2;LTRIM K n n;LREM K 0 m;SADD K m m;SREM K m m;SPOP K 9
ZADD K n m;ZADD K XX n m;ZADD K m m;ZINCRBY K n m;ZREM K m m;ZPOPMIN K;ZREMRANGEBYSCORE K -inf n;ZREMRANGEBYRANK K n n"""
# Newer commands. Each group is used only if the server knows the command that is its key.
NEWER = {
    "LMPOP": "LMPOP 2 K L LEFT COUNT 2;ZMPOP 1 K MIN;MSETNX K m",
    "HPEXPIRE": """HPEXPIRE K t FIELDS 2 m m;HPEXPIRE K t GT FIELDS 1 m;HEXPIRE K 0 FIELDS 1 m;HPERSIST K FIELDS 1 m
HSETEX K PX t FIELDS 1 m m;HSETEX K FXX PX t FIELDS 1 m m;HSETEX K KEEPTTL FIELDS 1 m m""",
    "MSETEX": "MSETEX 2 K m L m PX t;MSETEX 1 K m NX;SET K m IFEQ m PX t;SET K m IFEQ m GET",
    "DELIFEQ": "DELIFEQ K m",
    "DELEX": "DELEX K;DELEX K IFEQ m;DELEX K IFNE m;SET K m IFNE m PX t",
}
READS = "GET K;MGET K L;EXISTS K L;TTL K;TYPE K;STRLEN K;HGET K m;HLEN K;LRANGE K 0 -1;SISMEMBER K m;ZSCORE K m"


def any_command(clients: list[Client], random: Random, start: Callable[[], None]) -> None:
    draws: dict[str, Callable[[], object]] = {
        "K": lambda: f"key:{random.randrange(200)}",
        "L": lambda: f"key:{random.randrange(200)}",
        "m": lambda: random.choice("abc"),
        "n": lambda: random.randrange(-2, 3),
        "t": lambda: random.randrange(50, 900),
    }
    [redis] = clients
    writes = ";".join([COMMANDS, *(NEWER[name] for name in NEWER if redis("COMMAND", "INFO", name) != [None])])
    start()
    for step in paced(list(range(20_000)), 5):
        command = random.choice(re.split("[;\n]", READS if step % 2 else writes))
        words = [draws[word]() if word in draws else word for word in command.split()]
        redis(*(["FLUSHALL"] if step % 7_000 == 0 else words))


def limits(*mebibytes: int) -> list[Settings]:
    return [Settings(limit) for limit in mebibytes]


def ttls(*milliseconds: int) -> list[Settings]:
    return [Settings(ttl_ms=ttl) for ttl in milliseconds]


SMALL, LARGE = (range(20, 60), 200_000, 400_000, 50), (range(1_000, 9_000), 10_000, 24_000, 4)
HELD, ABSENT = ("--unwritten", "held"), ("--unwritten", "absent")
WORKS = {
    "values of 20 to 60 bytes, cold": Work(Strings(*SMALL), limits(6, 3)),
    "the same, warm": Work(Strings(*SMALL, is_warm=True), limits(6, 3), HELD),
    "values of 1 to 9 kB, cold": Work(Strings(*LARGE), limits(8, 16)),
    "the same, also warm": Work(Strings(*LARGE, is_warm=True), limits(16, 8), HELD),
    "a TTL of 8 s, with and without eviction": Work(
        Strings(range(100, 700), 40_000, 60_000, 10), [Settings(3, 8_000), Settings(4, 8_000), Settings(None, 8_000)]
    ),
    "hashes, lists and sets; keys that never exist": Work(
        partial(all_types, keys=16_000, seconds=SECONDS), limits(4, 3), ABSENT
    ),
    "the same, with TTLs by `PEXPIRE`": Work(partial(all_types, keys=3_000, seconds=10), ttls(1_000, 400, 3_000), ABSENT),
    "sessions that are read and then updated": Work(sessions, ttls(1_000, 3_000)),
    "TTLs that each hit renews, beside fixed ones": Work(sliding, ttls(500, 200, 2_000)),
    "eight workers on a Unix socket, with `--redis-info`": Work(
        partial(workers, count=8, fetch=0.002), limits(3, 5), has_info=True
    ),
    "100 workers whose fetches take 50 ms": Work(partial(workers, count=100, fetch=0.05), ttls(5_000, 15_000)),
    "`EXISTS` before each `GET`": Work(partial(second_looks, first="EXISTS"), ttls(1_000, 500, 3_000), is_further_off=True),
    "a second `GET` under a lock": Work(partial(second_looks, first="GET"), ttls(1_000, 500, 3_000), is_further_off=True),
    "keys are evicted within a second": Work(Strings(range(20, 60), 200_000, 300_000, 50, seconds=3), limits(3, 2)),
    "commands at random, many of them refused": Work(any_command, [Settings()]),
}
NEWER_WORKS = {
    "small values, warm, with `--redis-info`": Work(
        Strings(*SMALL, is_warm=True), limits(6, 3), HELD, "valkey-server", has_info=True
    ),
    "commands at random, with the newer ones": Work(any_command, [Settings()], (), "valkey-server"),
}
TRIALS = [Trial("Redis", about, partial(record, work), work.is_further_off) for about, work in WORKS.items()]
TRIALS += [Trial("Valkey", about, partial(record, work)) for about, work in NEWER_WORKS.items() if find("valkey-server")]
