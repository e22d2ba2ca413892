"""Trials of nginx's `proxy_cache`. The real hits are counted from the cache status in each response."""

import getpass
import http.client
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from trial import LOOPBACK, Count, Recording, Trial, free_port, paced, serving, wait_until, zipf

COMBINED = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" $upstream_cache_status'
OWN_LAYOUT = "$msec|$host|$request_method|$request_uri|$request_time|$status|$bytes_sent|$upstream_cache_status"
OBJECTS = 3_000
# nginx's cache manager trims every cache to its max_size, and then sleeps for this long unless it has work left.
MANAGER_SECONDS = 10

CONFIGURATION = """
daemon off;
user {user};
pid nginx.pid;
events {{}}
http {{
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    log_format trial '{layout}';
    keepalive_requests 1000000;
    proxy_cache_key $host$request_uri;
    proxy_cache_bypass $http_x_private;
    proxy_no_cache $http_x_private;
    add_header X-Cache $upstream_cache_status always;
    server {{
        listen unix:{folder}/origin;
        access_log off;
        root site;
        log_not_found off;
        location /401/ {{ return 401; }}
        location /403/ {{ return 403; }}
        location /500/ {{ return 500; }}
    }}
    {caches}
}}
"""
CACHE = """
    proxy_cache_path cache{port} keys_zone=zone{port}:8m max_size={mebibytes}m {manager};
    server {{
        listen {loopback}:{port};
        access_log access{port}.log trial;
        location / {{
            proxy_pass http://unix:{folder}/origin;
            proxy_cache zone{port};
            proxy_cache_valid {valid}s;
        }}
    }}
"""


@dataclass
class Settings:
    mebibytes: int = 200
    valid: int = 3_600
    manager: str = ""


# A cache that is trimmed more slowly than it grows, so that the manager is always at work.
BACKLOG = Settings(1, manager="manager_files=1 manager_sleep=20ms")


@dataclass
class Work:
    servers: list[Settings]
    layout: str = COMBINED
    seconds: float = 0
    hosts: int = 1
    has_busy_manager: bool = False
    # Each of these is a fraction of the requests.
    revalidations: float = 0
    errors: float = 0
    private: float = 0


def record(work: Work, folder: Path, random: Random) -> Recording:
    (folder / "site").mkdir()
    for key in range(OBJECTS):
        (folder / "site" / str(key)).write_bytes(b"x" * (500 + key * 997 % 20_000))
    servers = work.servers + [BACKLOG] * work.has_busy_manager
    ports, common = [free_port() for _ in servers], {"folder": folder, "loopback": LOOPBACK}
    caches = "".join(CACHE.format(port=port, **vars(it), **common) for port, it in zip(ports, servers))
    text = CONFIGURATION.format(layout=work.layout, user=getpass.getuser(), caches=caches, **common)
    (folder / "nginx.conf").write_text(text)

    keys, log = zipf(random, OBJECTS, 6_000), folder / f"access{ports[0]}.log"
    counts = [count(settings, work) for settings in work.servers]
    with serving("nginx", ["-p", str(folder), "-c", "nginx.conf", "-e", "stderr"], ports[0], folder):
        clients = [http.client.HTTPConnection(LOOPBACK, port) for port in ports]
        if work.has_busy_manager:
            for key in range(OBJECTS):
                get(clients[-1], f"/{key}", {})
            time.sleep(MANAGER_SECONDS)
        for key in paced(keys, work.seconds):
            headers = {"Host": f"site{random.randrange(work.hosts)}.example"}
            headers |= {"If-None-Match": "*"} if random.random() < work.revalidations else {}
            headers |= {"X-Private": "1"} if random.random() < work.private else {}
            error = random.choice([401, 403, 404, 500]) if random.random() < work.errors else None
            for client, counted in zip(clients, counts):
                response = get(client, f"/{error}/{key % 20}" if error else f"/{key}", headers)
                assert response.status == (error or (304 if "If-None-Match" in headers else 200))
                counted.requests += error is None and "X-Private" not in headers
                counted.hits += response.getheader("X-Cache") == "HIT"
        wait_until(lambda: log.read_text().count("\n") == len(keys), "nginx to log every request")
    return Recording(rotated(log), counts)


def get(client: http.client.HTTPConnection, path: str, headers: dict[str, str]) -> http.client.HTTPResponse:
    client.request("GET", path, headers=headers)
    response = client.getresponse()
    response.read()
    return response


def count(settings: Settings, work: Work) -> Count:
    options = ["--capacity", f"{settings.mebibytes}MiB"]
    options += [] if work.layout == COMBINED else ["--log-format", work.layout]
    if settings.valid == Settings.valid:
        return Count(f"{settings.mebibytes} MiB", options, 0, 0)
    # nginx keeps an entry to the end of the second in which it expires.
    options += ["--ttl", f"{settings.valid + 1}s", *(["--ignore-ttl"] if settings != work.servers[0] else [])]
    return Count(f"{settings.valid} s", options, 0, 0)


def rotated(log: Path) -> list[Path]:
    """The log in three parts, the newest first, as a glob of rotated files gives them."""
    lines = log.read_text().splitlines(keepends=True)
    parts, third = [log, log.with_suffix(".log.1"), log.with_suffix(".log.2")], len(lines) // 3 + 1
    for number, part in enumerate(reversed(parts)):
        part.write_text("".join(lines[number * third : (number + 1) * third]))
    return parts


LIMITS = [Settings(limit) for limit in [8, 4, 16]]
WORKS = {
    "`max_size`, with a busy cache manager; 304s": Work(LIMITS, seconds=10, has_busy_manager=True, revalidations=0.5),
    "`proxy_cache_valid`; errors and bypasses": Work(
        [Settings(valid=valid) for valid in [2, 1, 6]], seconds=15, errors=0.2, private=0.2
    ),
    "the same for three sites, in a layout of its own": Work(
        [Settings(valid=valid) for valid in [1, 4]], layout=OWN_LAYOUT, seconds=12, hosts=3
    ),
}
TRIALS = [Trial("nginx", about, partial(record, work)) for about, work in WORKS.items()]
TRIALS += [Trial("nginx", "`max_size`, with an idle cache manager", partial(record, Work(LIMITS, seconds=30)), True)]
