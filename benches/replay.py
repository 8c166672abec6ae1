"""Replay the last commits of git clones through `gruntle diff`, with no settings and an empty environment.

    replay.py GRUNTLE CLONE... [--commits N]

It counts how units are affected, and lists each commit that touches configuration and affects nothing, to be read.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

CONFIGURATION = (".tf", ".tofu", ".hcl", ".tfvars", ".tf.json", ".tfvars.json", ".hcl.json")


def git(clone: Path, *args: str) -> list[str]:
    return subprocess.run(["git", *args], cwd=clone, check=True, capture_output=True, text=True).stdout.splitlines()


def replay(binary: Path, clone: Path, commits: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for commit in git(clone, "rev-list", "--first-parent", "--min-parents=1", f"--max-count={commits}", "HEAD"):
        command = [str(binary), "diff", f"{commit}~1", commit, "--json"]
        answer = json.loads(subprocess.run(command, cwd=clone, env={}, capture_output=True, text=True).stdout)
        changes = Counter(unit["change"] for unit in answer["units"].values())
        counts.update(commits=1, affected=len(answer["affected"]), unknown=changes["unknown"])
        touched = git(clone, "diff", "--name-only", f"{commit}~1", commit)
        files = [file for file in touched if file.endswith(CONFIGURATION)]
        if files and not answer["affected"] and not changes["removed"]:
            counts.update(silent=1)
            print(f"{clone.name} {commit[:12]} affects nothing: {' '.join(files)}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    args = parser.parse_args()
    for clone in args.clones:
        counts = replay(args.binary.resolve(), clone, args.commits)
        print(
            f"{clone.name}: {counts['commits']} commits, {counts['silent']} of which touch configuration and affect "
            f"nothing; {counts['affected']} affected units, {counts['unknown']} of them only as unknown"
        )


if __name__ == "__main__":
    main()
