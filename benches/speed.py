#!/usr/bin/env python3
"""Time riskrank beside the floor (parse and walk only) and its peers, on the same files.

    benches/speed.py CHECKOUT... [--runs 5] [--only PATTERN]

Each checkout is a git work tree. Its source files of every role are timed, since the peers know
no roles. rust-code-analysis-cli and lizard are timed if they are on the PATH. Commands take
turns, so that a busy moment slows them alike; the table has medians, and ratios to the floor.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
EVERY_ROLE = ["--include-roles", "test,example,vendored,generated,translation"]
FORMATS = ["json", "csv", "markdown", "sarif", "gitlab", "html"]


@dataclass
class Case:
    name: str
    command: list[str]
    # Whether it starts with what an earlier run of itself left in the cache.
    is_warm: bool = False
    runs: list[tuple[float, float, float]] = field(default_factory=list)

    def run(self, checkout: Path, cache: Path) -> tuple[float, float, float]:
        """Wall seconds, CPU seconds with child processes, and peak MiB."""
        start = time.perf_counter()
        process = subprocess.Popen(
            self.command,
            cwd=checkout,
            env=os.environ | {"RISKRANK_CACHE_DIR": str(cache)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        # 1 is a gate's verdict, and lizard's for any complex function.
        if process.returncode not in (0, 1):
            raise SystemExit(f"{self.name}: exit {process.returncode}")
        return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def build() -> tuple[str, str]:
    """The paths of riskrank and of the floor."""
    command = ["cargo", "build", "--release", "--bin", "riskrank", "--bench", "floor"]
    built = subprocess.check_output([*command, "--message-format=json"], cwd=ROOT, text=True)
    messages = [json.loads(line) for line in built.splitlines()]
    programs = {m["target"]["name"]: m["executable"] for m in messages if m.get("executable")}
    return programs["riskrank"], programs["floor"]


def cases(riskrank: str, floor: str, files: list[str], checkout: Path, scratch: Path) -> list[Case]:
    listing = scratch / "files.txt"
    listing.write_text("".join(f"{path}\n" for path in files))
    scan = [riskrank, "scan", *EVERY_ROLE]
    cold = [*scan, "--no-history", "--no-cache"]
    config = scratch / "every-role.toml"
    config.write_text(f"include_roles = {json.dumps(EVERY_ROLE[1].split(','))}")
    check = [riskrank, "check", "--config", str(config), "--base", "HEAD~1", "--head", "HEAD"]
    found = [
        Case("floor", [floor, str(listing)]),
        Case("scan, no history, no cache", cold),
        Case("scan, no history, filling the cache", [*scan, "--no-history"]),
        Case("scan with history, no cache", [*scan, "--no-cache"]),
        Case("scan with history, warm", scan, is_warm=True),
        Case("scan --rev, no history, no cache", [*cold, "--rev", "HEAD"]),
        Case("scan --level class, warm", [*scan, "--level", "class"], is_warm=True),
        Case("scan --level function, warm", [*scan, "--level", "function"], is_warm=True),
        *(Case(f"scan --format {it}, warm", [*scan, "--format", it], True) for it in FORMATS),
        Case("explain, warm", [riskrank, "explain", *EVERY_ROLE, files[0]], is_warm=True),
        Case("check, no cache", [*check, "--no-cache"]),
        Case("check, warm", check, is_warm=True),
        Case(
            "metrics --level class, no cache", [riskrank, "metrics", "--level=class", "--no-cache"]
        ),
    ]
    if shutil.which("rust-code-analysis-cli"):
        copy = scratch / "copy"
        for path in files:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(checkout / path, copy / path)
        found.append(
            Case(
                "rust-code-analysis",
                ["rust-code-analysis-cli", "-m", "-p", str(copy), "-O", "json"],
            )
        )
    if shutil.which("lizard"):
        found.append(Case("lizard", ["lizard", "-t", str(os.cpu_count()), "-f", str(listing)]))
    return found


def measure(checkout: Path, programs: tuple[str, str], runs: int, only: str) -> None:
    listing = [programs[0], "scan", *EVERY_ROLE, "--no-history", "--no-cache", "--format=json"]
    results = json.loads(subprocess.check_output(listing, cwd=checkout))["results"]
    files = [result["path"] for result in results]
    lines = sum(result["end_line"] for result in results)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        every = cases(*programs, files, checkout, scratch)
        chosen = [case for case in every if re.search(f"floor|{only}", case.name)]
        for case in chosen:
            if case.is_warm:
                case.run(checkout, scratch / "warm")
        for _ in range(runs):
            for case in chosen:
                case.runs.append(case.run(checkout, scratch / ("warm" if case.is_warm else "cold")))
                shutil.rmtree(scratch / "cold", ignore_errors=True)
    print(f"### {checkout.name}: {len(files):,} files, {lines:,} lines\n")
    print("| Command | Wall s | CPU s | Peak MiB | Wall / floor |\n|---|---:|---:|---:|---:|")
    floor = median(run[0] for run in chosen[0].runs)
    for case in chosen:
        wall, cpu, peak = (median(column) for column in zip(*case.runs, strict=True))
        print(f"| {case.name} | {wall:.3f} | {cpu:.2f} | {peak:.0f} | {wall / floor:.2f} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the commands that match this")
    parser.add_argument("--programs", nargs=2, metavar=("RISKRANK", "FLOOR"), help="skip the build")
    args = parser.parse_args()
    programs = (args.programs[0], args.programs[1]) if args.programs else build()
    for checkout in args.checkouts:
        measure(checkout.resolve(), programs, args.runs, args.only)


if __name__ == "__main__":
    main()
