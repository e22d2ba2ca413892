"""`python3 servers GRIMOIRE`: tests the predictions of `replay` against real Redis, memcached and nginx.

In each trial, a seeded client sends the same requests to several servers on loopback, which differ in
memory or TTL. `replay` reads the first server's log, and must predict every server's hit ratio within one
percentage point. In a trial of a known limitation, it may also be off by as much as its own warning states.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

import memcached
import nginx
import redis
from trial import Count, Trial

TOLERANCE_IN_POINTS = 1.0
TRIALS: list[Trial] = [*nginx.TRIALS, *redis.TRIALS, *memcached.TRIALS]
# Most of a trial is waiting for its servers' clocks.
TRIALS_AT_ONCE = 4


def replay(grimoire: Path, logs: list[Path], options: list[str]) -> dict:
    done = subprocess.run([grimoire, "replay", *logs, *options, "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)[0]


def judge(count: Count, answer: dict, is_logged: bool, is_further_off: bool) -> tuple[float, float, list[str]]:
    """Returns the real hit ratio, the predicted hit ratio, and a list of failures."""
    real = 100 * count.hits / count.requests
    ours, recorded = (100 * answer.get(field, 0) / answer["requests"] for field in ["hits", "recorded_hits"])
    notes = " ".join(answer["notes"])
    stated = re.search(r"up to (\d+) points", notes) if is_further_off else None
    # The number of requests must match too, unless the replay says that it leaves out a warm-up.
    miscount = 100 * abs(answer["requests"] - count.requests) / count.requests
    may_miscount = "was warm" in notes or (is_further_off and not is_logged and "more or fewer reads" in notes)
    faults = {
        "the prediction is too far off": abs(ours - real) > TOLERANCE_IN_POINTS + (int(stated[1]) if stated else 0),
        f"replay counted {answer['requests']:,} requests": miscount > TOLERANCE_IN_POINTS and not may_miscount,
        f"replay read {recorded:.2f}% hits from the log": is_logged and abs(recorded - real) > TOLERANCE_IN_POINTS,
        "replay reported a disagreement": answer.get("disagrees", False) and not is_further_off,
    }
    return real, ours, [f"{count.about}: {fault}" for fault, is_there in faults.items() if is_there]


def run(number: int, grimoire: Path, seed: int) -> tuple[str, bool]:
    """Returns the trial's row of the table, and whether every prediction holds."""
    trial = TRIALS[number]
    with tempfile.TemporaryDirectory() as folder:
        recording = trial.record(Path(folder), Random(seed * 1000 + number))
        judged = [
            judge(count, replay(grimoire, recording.logs, count.options), at == 0, trial.is_further_off)
            for at, count in enumerate(recording.counts)
        ]
    real, ours, faults = zip(*judged)
    cells = [trial.server, trial.about, " / ".join(count.about for count in recording.counts)]
    cells += [" / ".join(f"{ratio:.1f}" for ratio in ratios) for ratios in [real, ours]]
    wrong = "".join(f" WRONG at {fault}" for some in faults for fault in some)
    return f"| {' | '.join(cells)}{wrong} |", not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grimoire", type=Path, help="the built command, as in target/release/grimoire")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the trials whose server or workload contains this text")
    arguments = parser.parse_args()
    print("| server | workload | server settings | real hit ratios, % | predicted, % |\n|---|---|---|--:|--:|")
    all_hold = True
    with ProcessPoolExecutor(TRIALS_AT_ONCE) as pool:
        chosen = [number for number, it in enumerate(TRIALS) if arguments.only in f"{it.server} {it.about}"]
        for finished in [pool.submit(run, number, arguments.grimoire, arguments.seed) for number in chosen]:
            row, holds = finished.result()
            print(row, flush=True)
            all_hold &= holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
