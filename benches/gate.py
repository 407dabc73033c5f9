"""Measures the gate on past changes, each project with the model that left its fold out.

    python3 benches/gate.py PROJECTS --clones DIR --advisories fixes.csv --folds DIR

PROJECTS has one OWNER/NAME a line. The clones are DIR/OWNER+NAME or DIR/OWNER+NAME/repo.
`--folds` is the folder that `riskrank train --fold-models` wrote.
docs/accuracy.md gives the method.
"""

import argparse
import csv
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

WINDOWS = 5
WINDOW_LENGTH = 50
MAX_FIXES = 20
# A larger change that an advisory cites is a release or a merge, and not the fix alone.
MAX_FIX_FILES = 10
FACTORS = (1.05, 1.1, 1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 2.0)
RESAMPLES = 1000
NOT_CODE = re.compile(r"\s*($|//|/\*|\*|#|import\b|[{}()\[\];,\s]+$)")

Json = dict[str, Any]


@dataclass
class Change:
    """What `check` said of one commit, against its first parent."""

    commit: str
    verdict: str
    files: list[Json]
    # The rules that fail it, and those that only list something.
    failing: list[str]
    listing: list[str]

    def stops(self) -> bool:
        """A change that the gate could not judge stops a pull request too."""
        return self.verdict != "passed"

    def is_flagged(self) -> bool:
        return self.stops() or bool(self.listing)

    def stops_at(self, factor: float) -> bool:
        high = (file for file in self.files if file["tier_is_high"])
        by_risk = any(file["factor"] is None or file["factor"] >= factor for file in high)
        return self.verdict == "error" or by_risk or any(rule != "risk" for rule in self.failing)

    def size(self) -> int:
        return sum(file["lines_added"] + file["lines_removed"] for file in self.files)

    def lines_added(self) -> int:
        return sum(file["lines_added"] for file in self.files)


@dataclass
class Sample:
    name: str
    ordinary: list[Change]
    fixes: list[Change]
    introducers: list[Change]


@dataclass
class Project:
    name: str
    clone: Path
    check_command: list[str]

    def git(self, *args: str, given: str = "") -> str:
        command = ["git", "-C", str(self.clone), *args]
        done = subprocess.run(command, input=given.encode(), capture_output=True, check=True)
        return done.stdout.decode(errors="replace")

    def run_check(self, *args: str) -> list[Change]:
        command = [*self.check_command, str(self.clone), "--format", "json", *args]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 2 and "cannot judge this change" in done.stderr:
            return [Change(args[-1], "error", [], [], [])]
        if done.returncode not in (0, 1):
            sys.exit(f"{self.name}: {done.stderr}")
        report = json.loads(done.stdout)
        findings = [it for result in report.get("results", []) for it in result["findings"]]
        failing = [finding["rule"] for finding in findings if finding["blocking"]]
        listing = [finding["rule"] for finding in findings if not finding["blocking"]]
        only = {**report, "commit": args[-1], "failing": failing, "listing": listing}
        rows = report.get("changes", [only])
        for file in (file for row in rows for file in row["files"]):
            file["tier_is_high"] = file["score"] >= report["threshold"]
        return [Change(**{field.name: row[field.name] for field in fields(Change)}) for row in rows]

    def check(self, commit: str) -> Change:
        return self.run_check("--base", f"{commit}^", "--head", commit)[0]

    def with_parents(self, commits: list[str]) -> list[str]:
        """Those that the clone has, newest first, without first commits."""
        found = self.git("cat-file", "--batch-check", given="\n".join(commits) + "\n")
        ids = [line.split()[0] for line in found.splitlines() if line.split()[1:2] == ["commit"]]
        listing = ("rev-list", "--no-walk", "--min-parents=1", "--stdin")
        return self.git(*listing, given="\n".join(ids) + "\n").split() if ids else []

    def introducers(self, fix: Change) -> set[str]:
        """The first-parent changes that last wrote the lines of code which a fix changed."""
        commits: set[str] = set()
        for file in (file for file in fix.files if file["score_before"] is not None):
            path, parent = file.get("previous_path") or file["path"], f"{fix.commit}^"
            diff = self.git("diff", "-U0", "-w", f"{parent}:{path}", f"{fix.commit}:{file['path']}")
            hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", diff, re.MULTILINE)
            spans = [f"-L{start},+{count or 1}" for start, count in hunks if count != "0"]
            if not spans:
                continue
            blame = self.git("blame", "-w", "--first-parent", "-p", *spans, parent, "--", path)
            commit = ""
            for line in blame.split("\n"):
                if re.match(r"[0-9a-f]{40,64} \d", line):
                    commit = line.split()[0]
                elif line.startswith("\t") and not NOT_CODE.match(line):
                    commits.add(commit)
        return commits

    def sample(self, cited: list[str], blames: Path | None) -> Sample:
        known = self.with_parents(cited)
        line = self.git("rev-list", "--first-parent", "HEAD").split()
        tips = [line[len(line) * window // WINDOWS] for window in range(WINDOWS)]
        replays = (self.run_check("--replay", str(WINDOW_LENGTH), "--head", tip) for tip in tips)
        replayed = {change.commit: change for replay in replays for change in replay}
        ordinary = [change for change in replayed.values() if change.commit not in known]

        spread = sorted({len(known) * n // MAX_FIXES for n in range(MAX_FIXES)}) if known else []
        checked = (self.check(known[place]) for place in spread)
        fixes = [fix for fix in checked if fix.stops() or fix.files]
        fixes = [fix for fix in fixes if len(fix.files) <= MAX_FIX_FILES]
        blamed: set[str] = set()
        for fix in fixes:
            kept = blames / fix.commit if blames else None
            if kept and kept.exists():
                blamed.update(kept.read_text().split())
                continue
            commits = self.introducers(fix)
            blamed.update(commits)
            if kept:
                kept.write_text("\n".join(commits))
        introducers = [self.check(commit) for commit in self.with_parents(sorted(blamed))]
        print(f"{self.name}: done", file=sys.stderr)
        return Sample(self.name, ordinary, fixes, introducers)


Rule = Callable[[Change], bool]


def share(changes: list[Change], rule: Rule) -> float:
    return 100 * sum(map(rule, changes)) / max(len(changes), 1)


def counted(changes: list[Change], rule: Rule) -> str:
    return f"{share(changes, rule):.1f}% ({sum(map(rule, changes))} of {len(changes)})"


def largest(pool: Sample, rule: Rule, size: Callable[[Change], int]) -> Rule:
    """Flags the largest diffs: at least as many of the ordinary changes as `rule` does."""
    sizes = sorted(map(size, pool.ordinary), reverse=True)
    cutoff = sizes[max(sum(map(rule, pool.ordinary)), 1) - 1]
    return lambda change: size(change) >= cutoff


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def pooled(samples: list[Sample]) -> Sample:
    return Sample(
        "all",
        [change for sample in samples for change in sample.ordinary],
        [change for sample in samples for change in sample.fixes],
        [change for sample in samples for change in sample.introducers],
    )


def lead_interval(samples: list[Sample], rule: Rule) -> str:
    """Points of introducers over the largest diffs: 95% of resamplings of the projects."""
    chance = random.Random(0)
    pools = (pooled(chance.choices(samples, k=len(samples))) for _ in range(RESAMPLES))
    leads = sorted(
        share(pool.introducers, rule) - share(pool.introducers, largest(pool, rule, Change.size))
        for pool in pools
    )
    return f"{leads[RESAMPLES // 40]:+.1f} to {leads[-RESAMPLES // 40]:+.1f}"


def report(samples: list[Sample], sweep: bool) -> None:
    pool = pooled(samples)
    rules: dict[str, Rule] = {
        "Fails": Change.stops,
        "Fails or is listed": Change.is_flagged,
    }
    if sweep:
        for factor in FACTORS:
            rules[f"Fails at factor {factor}"] = partial(Change.stops_at, factor=factor)
    header = [
        "",
        "Ordinary changes",
        "In the worst project",
        "Security fixes",
        "Introducers",
    ]
    header += ["Introducers, by most lines changed", "By most lines added"]
    rows = [
        [
            name,
            counted(pool.ordinary, rule),
            f"{max(share(sample.ordinary, rule) for sample in samples):.1f}%",
            counted(pool.fixes, rule),
            counted(pool.introducers, rule),
            counted(pool.introducers, largest(pool, rule, Change.size)),
            counted(pool.introducers, largest(pool, rule, Change.lines_added)),
        ]
        for name, rule in rules.items()
    ]
    print_table(header, rows)
    groups = ((it.name, (it.ordinary, it.fixes, it.introducers)) for it in samples)
    rows = [[name, *(counted(group, Change.stops) for group in three)] for name, three in groups]
    print_table(["Fails in", "Ordinary changes", "Security fixes", "Introducers"], rows)
    with_code = [change for change in pool.ordinary if change.files or change.stops()]
    print(f"Of the ordinary changes to source files, {counted(with_code, Change.stops)} fail.")
    print(f"The lead over the largest diffs is {lead_interval(samples, Change.stops)} points.")
    print(f"Not judged: {counted(pool.ordinary, lambda change: change.verdict == 'error')}.")


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--advisories", type=Path, required=True)
    parser.add_argument("--folds", type=Path, required=True)
    parser.add_argument("--program", default="target/release/riskrank")
    parser.add_argument("--blames", type=Path, help="a folder that keeps blame's answers")
    parser.add_argument("--sweep", action="store_true", help="also show other factors")
    parser.add_argument("--save", type=Path, help="write every verdict to this JSON file")
    args = parser.parse_args()
    advisories = read_table(args.advisories)
    folds = {row["repo"].lower(): row["fold"] for row in read_table(args.folds / "folds.csv")}
    if args.blames:
        args.blames.mkdir(parents=True, exist_ok=True)

    def measure(name: str) -> Sample:
        clone = args.clones / name.replace("/", "+")
        model = args.folds / f"without-fold-{folds[name.lower()]}.model"
        command = [args.program, "check", "--model", str(model)]
        project = Project(name, clone / "repo" if (clone / "repo").is_dir() else clone, command)
        cited = {row["commit"] for row in advisories if row["repo"].lower() == name.lower()}
        return project.sample(sorted(cited), args.blames)

    with ThreadPoolExecutor(2) as threads:
        samples = list(threads.map(measure, args.projects.read_text().split()))
    if args.save:
        args.save.write_text(json.dumps([asdict(sample) for sample in samples]))
    report(samples, args.sweep)


if __name__ == "__main__":
    main()
