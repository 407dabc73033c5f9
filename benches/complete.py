"""Checks on real changes that the gate's new flows are the difference of two full analyses.

    python3 benches/complete.py PROGRAM changes.csv CLONES OWNER/NAME...

Each fix is undone, and each other change is done. `check` runs with its memo warm from the change
before, and `flows`, which has no memo, on a checkout of each side. docs/accuracy.md has the result.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Flow(NamedTuple):
    """By its sink, since `flows` gives one result for each."""

    kind: str
    is_sure: bool
    path: str
    line: int


def flow_of(flow: dict[str, Any]) -> Flow:
    return Flow(flow["kind"], flow["sure"], flow["sink"]["path"], flow["sink"]["line"])


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout


def faults(old: set[Flow], new: set[Flow], found: set[Flow], changed: set[str]) -> Iterator[str]:
    """Where a file has changed, lines cannot be compared, so the flows are counted."""
    is_there = new | {it._replace(is_sure=False) for it in new}
    yield from (f"the head has no {it}" for it in found - is_there)
    standing = {it for it in new if it.path not in changed}
    yield from (f"missed {it}" for it in standing - old - found if it.is_sure)
    before, after = (Counter(it.kind for it in side if it.is_sure) for side in (old, new))
    reported = Counter(it.kind for it in found if it.is_sure)
    yield from (f"missed a sure flow of {kind}" for kind in after - before - reported)


def check_project(program: str, clone: Path, rows: list[dict[str, str]]) -> Counter[str]:
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        run(tree, "git", "clone", "-q", "--shared", "--no-checkout", str(clone), ".")

        def flows(commit: str) -> set[Flow]:
            run(tree, "git", "checkout", "-qf", "--detach", commit)
            report = run(tree, program, "flows", "--no-history", "--format", "json")
            return set(map(flow_of, json.loads(report)["results"]))

        for row in rows:
            base, head = row["commit"] + "^", row["commit"]
            if row["kind"] == "fix":
                undo = ["commit-tree", base + "^{tree}", "-p", head, "-m", "Undo"]
                base, head = head, run(tree, "git", *undo).strip()
            report = run(tree, program, "check", "--base", base, "--head", head, "--format", "json")
            findings = (it for result in json.loads(report)["results"] for it in result["findings"])
            found = {flow_of(it["flow"]) for it in findings if it.get("flow")}
            names = run(tree, "git", "diff", "--name-only", "--no-renames", "-z", base, head)
            wrong = list(faults(flows(base), flows(head), found, set(names.split("\0"))))
            for fault in wrong[:3]:
                print(row["repo"], row["commit"][:10], fault, flush=True)
            tally.update(changes=1, with_new_flows=bool(found), wrong=bool(wrong))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("projects", nargs="+")
    args = parser.parse_args()
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "bench", f"GIT_{role}_EMAIL": "bench@example.com"}
    with args.table.open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["date"])
    tally: Counter[str] = Counter()
    for project in args.projects:
        clone = args.clones.resolve() / project.replace("/", "+")
        clone = clone / "repo" if (clone / "repo").is_dir() else clone
        own = [row for row in rows if row["repo"] == project]
        tally.update(check_project(os.path.abspath(args.program), clone, own))
    print(dict(tally))


if __name__ == "__main__":
    main()
