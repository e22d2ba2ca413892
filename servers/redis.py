"""Trials of Redis, recorded with `redis-cli monitor`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from trial import LOOPBACK, Recording, Trial, connect, free_port, paced, running, serving, wait_until, zipf

# Redis tells the time of a key's last use in whole seconds, so its keys must stay for several.
SECONDS = 15


class Client:
    def __init__(self, port: int) -> None:
        self.stream = connect(port).makefile("rwb")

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


def record(
    work: Callable[[Client, Random], None],
    options: Callable[[Client], list[str]],
    room: int | None,
    folder: Path,
    random: Random,
) -> Recording:
    """`room` is the memory for entries. `options` is asked once the recording has ended."""
    port, log = free_port(), folder / "monitor.log"
    arguments = ["--bind", LOOPBACK, "--port", str(port), "--save", "", "--dir", str(folder)]
    with serving("redis-server", [*arguments, "--maxmemory-policy", "allkeys-lru"], port, folder):
        redis = Client(port)
        with running("redis-cli", ["-h", LOOPBACK, "-p", str(port), "monitor"], log):
            wait_until(lambda: log.stat().st_size > 0, "MONITOR to start")
            if room is not None:
                redis("CONFIG", "SET", "maxmemory", redis.figure("used_memory") + room)
            work(redis, random)
            redis("CONFIG", "SET", "maxmemory", 0)
            redis("ECHO", "the end")
            wait_until(lambda: log.read_bytes().endswith(b'"the end"\n'), "MONITOR to catch up")
        hits, misses = redis.figure("keyspace_hits"), redis.figure("keyspace_misses")
        assert (redis.figure("evicted_keys") > 0) == (room is not None)
        return Recording([log], options(redis), hits + misses, hits)


def value(key: int) -> str:
    return "v" * (100 + key * 37 % 600)


def get_or_set(redis: Client, key: int, *options: object) -> None:
    if redis("GET", f"page:{key}") is None:
        redis("SET", f"page:{key}", value(key), *options)


def strings(redis: Client, random: Random) -> None:
    for key in paced(zipf(random, 20_000, 30_000), SECONDS):
        get_or_set(redis, key)


def absent_keys(redis: Client, random: Random) -> None:
    for key in paced(zipf(random, 20_000, 25_000), SECONDS):
        get_or_set(redis, key)
        redis("GET", f"banned:{key % 500}")


def all_types(redis: Client, random: Random) -> None:
    for key in paced(zipf(random, 20_000, 30_000), SECONDS):
        read, write = [
            (["HGETALL"], ["HSET", "name", key, "bio", value(key)]),
            (["LRANGE", 0, -1], ["RPUSH", key, value(key)]),
            (["SMEMBERS"], ["SADD", key, value(key)]),
            (["ZRANGE", 0, -1], ["ZADD", 1, key, 2, value(key)]),
        ][key % 4]
        if not redis(read[0], f"user:{key}", *read[1:]):
            redis(write[0], f"user:{key}", *write[1:])


def ttls(redis: Client, random: Random) -> None:
    for key in paced(zipf(random, 2_000, 12_000), 5):
        get_or_set(redis, key, "PX", 300 + key % 5 * 400, *["NX"] * (key % 2))


def ttls_and_eviction(redis: Client, random: Random) -> None:
    for key in paced(zipf(random, 20_000, 30_000), SECONDS):
        get_or_set(redis, key, "PX", 8_000)


# K and L stand for keys, m for a member, and n for a small number that may be 0 or negative.
COMMANDS = """SET K m;SET K m NX;SET K m XX;SET K m PX t;SET K m EX n;SET K m KEEPTTL;SET K m NX XX;SET K m GET
SETNX K m;PSETEX K t m;MSET K m L m;MSET K m L;GETDEL K;GETEX K PX t;GETEX K PERSIST;INCR K;APPEND K m
DEL K L;UNLINK K;PEXPIRE K t;PEXPIRE K t XX LT;PEXPIRE K t GT;PEXPIRE K t NX;PEXPIRE K t NX GT;EXPIRE K n
PERSIST K;RENAME K L;RENAMENX K L;HSET K m m;HSET K m;HSETNX K m m;HINCRBY K m n;HDEL K m m m
LPUSH K m m;RPUSH K m;RPUSHX K m;LPOP K;RPOP K 2;LTRIM K n n;LREM K 0 m;SADD K m m;SREM K m m;SPOP K 9
ZADD K n m;ZADD K XX n m;ZADD K m m;ZINCRBY K n m;ZREM K m m;ZPOPMIN K;ZREMRANGEBYSCORE K -inf n;ZREMRANGEBYRANK K n n"""
READS = "GET K;MGET K L;EXISTS K L;TTL K;TYPE K;STRLEN K;HGET K m;HLEN K;LRANGE K 0 -1;SISMEMBER K m;ZSCORE K m"


def any_command(redis: Client, random: Random) -> None:
    draws: dict[str, Callable[[], object]] = {
        "K": lambda: f"key:{random.randrange(200)}",
        "L": lambda: f"key:{random.randrange(200)}",
        "m": lambda: random.choice("abc"),
        "n": lambda: random.randrange(-2, 3),
        "t": lambda: random.randrange(50, 900),
    }
    for step in paced(list(range(20_000)), 5):
        command = random.choice(re.split("[;\n]", READS if step % 2 else COMMANDS))
        words = [draws[word]() if word in draws else word for word in command.split()]
        redis(*(["FLUSHALL"] if step % 7_000 == 0 else words))


def keys_held(redis: Client) -> list[str]:
    return ["--capacity", str(redis("DBSIZE")), "--unwritten", "absent"]


def bytes_held(redis: Client) -> list[str]:
    return ["--capacity", f"{sum(len(key) + redis('STRLEN', key) for key in redis('KEYS', '*'))}B"]


def ample(_: Client) -> list[str]:
    return ["--capacity", "1000000"]


ROOM = 2_500_000
TRIALS = [
    Trial("Redis", "strings, with eviction", partial(record, strings, keys_held, ROOM)),
    Trial("Redis", "the same, by a capacity in bytes", partial(record, strings, bytes_held, ROOM)),
    Trial("Redis", "half the reads are of keys that never exist", partial(record, absent_keys, keys_held, ROOM)),
    Trial("Redis", "hashes, lists, sets and sorted sets, with eviction", partial(record, all_types, keys_held, ROOM)),
    Trial("Redis", "TTLs of 0.3 to 1.9 s", partial(record, ttls, ample, None)),
    Trial("Redis", "a TTL of 8 s, with eviction", partial(record, ttls_and_eviction, keys_held, ROOM * 4 // 5)),
    Trial("Redis", "commands at random, of which Redis refuses many", partial(record, any_command, ample, None)),
]
