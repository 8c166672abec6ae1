"""check.py DIR [ROUNDS]: checks a folder with a new engine each round, for `cargo xtask embed`."""

import statistics
import sys
import time
from array import array
from pathlib import Path

from gruntle import Engine


def resident_kb() -> int:
    return int(Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0])


rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 1
times = array("d", [0]) * rounds
for number in range(rounds):
    start = time.perf_counter()
    with Engine.from_dir(sys.argv[1]) as engine:
        answer = engine.check()
    times[number] = time.perf_counter() - start
    if number == rounds // 5:
        settled = resident_kb()

print("growth in kB:", resident_kb() - settled)
print("median in ms:", statistics.median(times) * 1000)
print("codes:", *(diagnostic["code"] for diagnostic in answer["diagnostics"]))
