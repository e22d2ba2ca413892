"""Trials of nginx's `proxy_cache`. Its own count is the cache status that it sends its client."""

import getpass
import http.client
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from trial import LOOPBACK, Recording, Trial, free_port, paced, serving, wait_until, zipf

COMBINED = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'
OWN_LAYOUT = "$msec|$host|$request_method|$request_uri|$request_time|$status|$bytes_sent"
OBJECTS = 1_500

CONFIGURATION = """
daemon off;
user {user};
pid nginx.pid;
events {{}}
http {{
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    log_format trial '{layout}';
    proxy_cache_path cache keys_zone=trial:8m;
    keepalive_requests 1000000;
    server {{
        listen unix:{folder}/origin;
        access_log off;
        root site;
        log_not_found off;
        location /401/ {{ return 401; }}
        location /403/ {{ return 403; }}
        location /500/ {{ return 500; }}
    }}
    server {{
        listen {loopback}:{port};
        access_log access.log trial;
        location / {{
            proxy_pass http://unix:{folder}/origin;
            proxy_cache trial;
            proxy_cache_key $host$request_uri;
            proxy_cache_valid {valid};
            add_header X-Cache $upstream_cache_status always;
        }}
    }}
}}
"""


@dataclass
class Work:
    options: list[str]
    layout: str = COMBINED
    valid: str = "1h"
    seconds: float = 0
    hosts: int = 1
    # Each is a share of the requests.
    revalidations: float = 0
    errors: float = 0


def record(work: Work, folder: Path, random: Random) -> Recording:
    port, log, site = free_port(), folder / "access.log", folder / "site"
    site.mkdir()
    for key in range(OBJECTS):
        (site / str(key)).write_bytes(b"x" * (500 + key * 997 % 20_000))
    settings = {"user": getpass.getuser(), "folder": folder, "loopback": LOOPBACK, "port": port}
    (folder / "nginx.conf").write_text(CONFIGURATION.format(layout=work.layout, valid=work.valid, **settings))

    keys, requests, hits = zipf(random, OBJECTS, 5_000), 0, 0
    with serving("nginx", ["-p", str(folder), "-c", "nginx.conf", "-e", "stderr"], port, folder):
        client = http.client.HTTPConnection(LOOPBACK, port)
        for key in paced(keys, work.seconds):
            headers = {"Host": f"site{random.randrange(work.hosts)}.example"}
            if random.random() < work.revalidations:
                headers["If-None-Match"] = "*"
            error = random.choice([401, 403, 404, 500]) if random.random() < work.errors else None
            client.request("GET", f"/{error}/{key % 20}" if error else f"/{key}", headers=headers)
            response = client.getresponse()
            response.read()
            assert response.status == (error or (304 if "If-None-Match" in headers else 200))
            requests += error is None
            hits += response.getheader("X-Cache") == "HIT"
        wait_until(lambda: log.read_text().count("\n") == len(keys), "nginx to log every request")
    return Recording(rotated(log), ["--capacity", "64MiB", *work.options], requests, hits)


def rotated(log: Path) -> list[Path]:
    """The log in three parts, the newest first, as a glob of rotated files gives them."""
    lines = log.read_text().splitlines(keepends=True)
    parts, third = [log, log.with_suffix(".log.1"), log.with_suffix(".log.2")], len(lines) // 3 + 1
    for number, part in enumerate(reversed(parts)):
        part.write_text("".join(lines[number * third : (number + 1) * third]))
    return parts


TRIALS = [
    Trial("nginx", "half the requests get a 304", partial(record, Work([], revalidations=0.5))),
    Trial("nginx", "the rest, where 30% get an error", partial(record, Work([], errors=0.3))),
    # nginx keeps an entry to the end of the second in which it expires.
    Trial(
        "nginx",
        "valid for 2 s, in three rotated files",
        partial(record, Work(["--ttl", "3s"], valid="2s", seconds=8)),
    ),
    Trial(
        "nginx",
        "three sites, in a layout of its own",
        partial(record, Work(["--log-format", OWN_LAYOUT], layout=OWN_LAYOUT, hosts=3)),
    ),
]
