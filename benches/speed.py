#!/usr/bin/env python3
"""Time riskrank's commands beside the floor (parse and walk only) and its peers.

    benches/speed.py CHECKOUT... [--only PATTERN]

Each checkout is a git work tree with two commits or more. Its source files of every role are
timed, since the peers know no roles. rust-code-analysis-cli and lizard are timed if they are on
the PATH. Commands take turns, so that a busy moment slows them alike.
"""

import argparse
import csv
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
ROLES = ["test", "example", "vendored", "generated", "translation"]
RUNS = 5
# A command is not run again once its runs have taken this long.
PATIENCE_SECONDS = 10
CHECK_FORMATS = ["json", "markdown", "sarif", "gitlab", "github"]
COMMANDS = [
    "scan",
    "scan --no-history",
    "scan --no-history --no-cache",
    "scan --no-history --rev HEAD",
    "scan --level class",
    "scan --level function",
    "scan --budget 24h",
    *(f"scan --format {it}" for it in ["json", "csv", "markdown", "sarif", "gitlab", "html"]),
    "flows",
    "routes",
    "explain FILE",
    "similar FILE",
    "review status",
    "check --base HEAD~ --head HEAD",
    "check --base HEAD~ --staged",
    "check --base HEAD~",
    "check --base HEAD~ EVERY-FORMAT",
    "metrics",
    "metrics --level class",
    "metrics --level function",
    "metrics --level class --format json",
]


@dataclass
class Series:
    """The runs of one command, either all cold or all warm."""

    command: list[str]
    seconds: list[float] = field(default_factory=list)
    peak_mib: float = 0

    def run(self, checkout: Path, cache: Path) -> None:
        start = time.perf_counter()
        process = subprocess.Popen(
            self.command,
            cwd=checkout,
            env=os.environ | {"RISKRANK_CACHE_DIR": str(cache)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        self.seconds.append(time.perf_counter() - start)
        self.peak_mib = max(self.peak_mib, usage.ru_maxrss / 1024)
        process.returncode = os.waitstatus_to_exitcode(status)
        # 1 is a gate's verdict, and lizard's for any complex function.
        if process.returncode not in (0, 1):
            raise SystemExit(f"{self.command}: exit {process.returncode}")

    def wants_more(self) -> bool:
        return len(self.seconds) < RUNS and sum(self.seconds) < PATIENCE_SECONDS


# For each name, the cold series, and then the warm one if the program has a cache.
Timings = dict[str, list[Series]]


def build() -> list[str]:
    """The paths of riskrank and of the floor."""
    command = ["cargo", "build", "--release", "--bin", "riskrank", "--bench", "floor"]
    built = subprocess.check_output([*command, "--message-format=json"], cwd=ROOT, text=True)
    messages = [json.loads(line) for line in built.splitlines()]
    programs = {m["target"]["name"]: m["executable"] for m in messages if m.get("executable")}
    return [programs["riskrank"], programs["floor"]]


def ranked_files(riskrank: list[str], checkout: Path, listing: Path) -> tuple[str, str]:
    """Lists the files to time. Returns the riskiest, and how much there is."""
    scan = [*riskrank, "scan", "--no-history", "--no-cache", "--format=csv"]
    # The rows are streamed, since a child's peak memory starts at this script's.
    with (
        subprocess.Popen(scan, cwd=checkout, stdout=subprocess.PIPE, text=True) as process,
        listing.open("w") as paths,
    ):
        first, files, lines = "", 0, 0
        for row in csv.DictReader(process.stdout or []):
            print(row["path"], file=paths)
            first, files, lines = first or row["path"], files + 1, lines + int(row["end_line"])
    return first, f"{files:,} files, {lines:,} lines"


def peers(checkout: Path, listing: Path) -> dict[str, list[str]]:
    found = {}
    if shutil.which("rust-code-analysis-cli"):
        # It takes a folder, not a list.
        copy = listing.with_name("copy")
        for path in listing.read_text().splitlines():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(checkout / path, copy / path)
        found["rust-code-analysis"] = ["rust-code-analysis-cli", "-mp", str(copy), "-O", "json"]
    if shutil.which("lizard"):
        found["lizard"] = ["lizard", "-t", str(os.cpu_count()), "-f", str(listing)]
    return found


def measure(checkout: Path, programs: list[str], only: str, scratch: Path) -> tuple[str, Timings]:
    config, listing, cache = scratch / "roles.toml", scratch / "files.txt", scratch / "cache"
    config.write_text(f"include_roles = {json.dumps(ROLES)}")
    riskrank = [programs[0], "--config", str(config)]
    riskiest, size = ranked_files(riskrank, checkout, listing)
    words = {
        "FILE": [riskiest],
        "EVERY-FORMAT": [f"--also={it}={scratch / it}" for it in CHECK_FORMATS],
    }

    timings = {"floor": [Series([programs[1], str(listing)])]}
    for name in (name for name in COMMANDS if re.search(only, name)):
        command = riskrank + [part for word in name.split() for part in words.get(word, [word])]
        timings[name] = [Series(command), Series(command)]
    if re.search(only, "peers"):
        timings |= {name: [Series(command)] for name, command in peers(checkout, listing).items()}
    for _ in range(RUNS):
        for cold, *warm in timings.values():
            if not cold.wants_more():
                continue
            shutil.rmtree(cache, ignore_errors=True)
            cold.run(checkout, cache)
            while warm and warm[0].wants_more():
                warm[0].run(checkout, cache)
    return f"{checkout.name}: {size}", timings


def print_table(columns: dict[str, Timings]) -> None:
    def cell(timings: Timings, name: str) -> str:
        floor = median(timings["floor"][0].seconds)
        if name == "floor":
            return f"{floor:.3g} s"
        return " / ".join(f"{median(it.seconds) / floor:.3g}" for it in timings[name])

    last = [*columns.values()][-1]
    print("| Command | " + " | ".join(columns) + " | Peak MiB, last column |")
    print("|---" + "|---:" * (len(columns) + 1) + "|")
    for name, series in last.items():
        cells = " | ".join(cell(timings, name) for timings in columns.values())
        print(f"| {name} | {cells} | {max(it.peak_mib for it in series):,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--only", default="", help="time only the commands, or `peers`, that match")
    parser.add_argument("--programs", nargs=2, metavar=("RISKRANK", "FLOOR"), help="skip the build")
    args = parser.parse_args()
    programs, columns = args.programs or build(), {}
    for checkout in args.checkouts:
        with tempfile.TemporaryDirectory() as scratch:
            title, timings = measure(checkout.resolve(), programs, args.only, Path(scratch))
        columns[title] = timings
    print_table(columns)


if __name__ == "__main__":
    main()
