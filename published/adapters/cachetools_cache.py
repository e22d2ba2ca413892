"""An adapter that lets `grimoire check --plain --exec` test a cache from Python's cachetools.

Usage: cachetools_cache.py lru|weighted|ttl|fifo|lfu|random

Check `weighted` with --weighted, `ttl` with --expire-after-write 100ms, and fifo, lfu and random with
--policy any-when-full.
"""

import json
import sys

import cachetools

LIFETIME_MS = 100
now_ms = 0


def make(kind: str, capacity: int) -> cachetools.Cache:
    match kind:
        case "weighted":
            return cachetools.LRUCache(capacity, getsizeof=lambda value: value % 2**32)
        case "ttl":
            return cachetools.TTLCache(capacity, LIFETIME_MS, timer=lambda: now_ms)
    kinds = {"lru": "LRUCache", "fifo": "FIFOCache", "lfu": "LFUCache", "random": "RRCache"}
    return getattr(cachetools, kinds[kind])(capacity)


def put(cache: cachetools.Cache, key: int, value: int) -> None:
    try:
        cache[key] = value
    except ValueError:
        # cachetools keeps a key's old value if the new value is too heavy, so the adapter removes the key.
        cache.pop(key, None)


def answer(cache: cachetools.Cache, verb: str, numbers: list[int]) -> object:
    global now_ms
    match verb, numbers:
        case "put", [key, value]:
            return put(cache, key, value)
        case "get", [key]:
            return cache.get(key)
        case "remove", [key]:
            return cache.pop(key, None)
        case "len", []:
            return len(cache)
        case "contains", [key]:
            return key in cache
        case "pop_oldest", []:
            return cache.popitem() if cache else None
        case "clear", []:
            return cache.clear()
        case "wait_ms", [milliseconds]:
            now_ms += milliseconds
            return None
    return "not offered"


def main() -> None:
    for line in sys.stdin:
        verb, *words = line.split()
        numbers = [int(word) for word in words]
        if verb == "new":
            cache = make(sys.argv[1], numbers[0])
        else:
            print(json.dumps(answer(cache, verb, numbers)), flush=True)


main()
