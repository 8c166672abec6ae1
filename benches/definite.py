"""Count the definite verdicts of `gruntle diff` over the last commits of a git clone, with no settings.

    definite.py GRUNTLE CLONE [--commits N]

A verdict on a resource that survives is definite if it is `update` or `replace`, and open if `change` or `unknown`.
Those whose only cause is a provider's settings are counted apart.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

DEFINITE = ("update", "replace")
OPEN = ("change", "unknown")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gruntle", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    args = parser.parse_args()
    listing = ["git", "rev-list", "--first-parent", "--min-parents=1", f"--max-count={args.commits}", "HEAD"]
    every: Counter[bool] = Counter()
    counted: Counter[bool] = Counter()
    for commit in subprocess.run(listing, cwd=args.clone, check=True, capture_output=True, text=True).stdout.split():
        command = [str(args.gruntle.resolve()), "diff", f"{commit}~1", commit, "--json"]
        answer = json.loads(subprocess.run(command, cwd=args.clone, env={}, capture_output=True, text=True).stdout)
        for path, unit in answer["units"].items():
            for resource in unit["resources"].values():
                if resource["action"] not in DEFINITE + OPEN:
                    continue
                is_definite = resource["action"] in DEFINITE
                every[is_definite] += 1
                if {cause["kind"] for cause in resource["because"]} != {"provider"}:
                    counted[is_definite] += 1
                    if not is_definite:
                        print(commit[:8], path, resource["explanation"])
    for label, counts in (("all", every), ("without those of providers", counted)):
        print(f"{label}: {counts[True]} of {counts.total()} are definite")


if __name__ == "__main__":
    main()
