"""`python3 servers GRIMOIRE`: holds `replay` to real Redis, memcached and nginx.

Each trial starts a server on loopback, drives it with a seeded client, and replays the server's log.
It prints a table, and fails if a prediction is over a point from the server's own count.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

import memcached
import nginx
import redis
from trial import Recording, Trial

TOLERANCE_IN_POINTS = 1.0
TRIALS: list[Trial] = [*redis.TRIALS, *memcached.TRIALS, *nginx.TRIALS]
# Most of a trial is waiting for its server's clock.
TRIALS_AT_ONCE = 5


def replay(grimoire: Path, recording: Recording) -> dict:
    command = [grimoire, "replay", *recording.logs, *recording.options, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)[0]


def run(number: int, grimoire: Path, seed: int) -> tuple[str, bool]:
    """Gives the trial's row of the table, and whether the prediction holds."""
    trial = TRIALS[number]
    with tempfile.TemporaryDirectory() as folder:
        recording = trial.record(Path(folder), Random(seed * 1000 + number))
        answer = replay(grimoire, recording)
    real = 100 * recording.hits / recording.requests
    ours = 100 * answer["hits"] / answer["requests"]
    # The right ratio from the wrong lines would be luck.
    miscount = 100 * abs(answer["requests"] - recording.requests) / recording.requests
    holds = abs(ours - real) <= TOLERANCE_IN_POINTS and miscount <= TOLERANCE_IN_POINTS
    verdict = "" if holds else f" WRONG, from {answer['requests']:,} requests"
    cells = [trial.server, trial.about, f"{recording.requests:,}", f"{real:.2f}%", f"{ours:.2f}%{verdict}"]
    return f"| {' | '.join(cells)} |", holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grimoire", type=Path, help="the built command, as in target/release/grimoire")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| server | the work | requests | its own hit ratio | `replay` |\n|---|---|--:|--:|--:|")
    all_hold = True
    with ProcessPoolExecutor(TRIALS_AT_ONCE) as pool:
        runs = [pool.submit(run, number, arguments.grimoire, arguments.seed) for number in range(len(TRIALS))]
        for finished in runs:
            row, holds = finished.result()
            print(row, flush=True)
            all_hold &= holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
