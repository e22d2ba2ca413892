"""`python3 servers GRIMOIRE`: holds `replay` to real Redis, memcached and nginx.

In each trial one seeded client sends the same requests to several servers on loopback, which differ in
memory or TTL. `replay` gets the log of the first, and must predict what each of them counted. It may be
one point off or, where a trial shows a limit of the replay, as much further as its answer says.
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
    """Gives the real hit ratio, the predicted one, and what is wrong."""
    real = 100 * count.hits / count.requests
    ours, recorded = (100 * answer.get(field, 0) / answer["requests"] for field in ["hits", "recorded_hits"])
    notes = " ".join(answer["notes"])
    stated = re.search(r"up to (\d+) points", notes) if is_further_off else None
    # The right ratio from the wrong lines would be luck. A warm replay leaves the first requests out.
    miscount = 100 * abs(answer["requests"] - count.requests) / count.requests
    may_miscount = "was warm" in notes or (is_further_off and not is_logged and "more or fewer reads" in notes)
    faults = {
        "too far": abs(ours - real) > TOLERANCE_IN_POINTS + (int(stated[1]) if stated else 0),
        f"from {answer['requests']:,} requests": miscount > TOLERANCE_IN_POINTS and not may_miscount,
        f"{recorded:.2f}% recorded": is_logged and abs(recorded - real) > TOLERANCE_IN_POINTS,
        "said to disagree": answer.get("disagrees", False) and not is_further_off,
    }
    return real, ours, [f"{count.about}: {fault}" for fault, is_there in faults.items() if is_there]


def run(number: int, grimoire: Path, seed: int) -> tuple[str, bool]:
    """Gives the trial's row of the table, and whether every prediction holds."""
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
    parser.add_argument("--only", default="", help="run the trials whose server or work has this text")
    arguments = parser.parse_args()
    print("| server | the work | the servers | their hit ratios, % | `replay` |\n|---|---|---|--:|--:|")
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
