"""Compares riskrank's PHP functions and their complexity with lizard's.

    python3 benches/php_lizard.py FOLDER

Functions are paired by file, name and order. For pairs that differ, it says which of the
constructs that the two tools count differently the function holds.
"""

import argparse
import csv
import io
import re
import statistics
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from ck import measure, ranks


class Function(NamedTuple):
    start: int
    end: int
    complexity: int


Functions = dict[tuple[str, str], list[Function]]

CONSTRUCTS = {
    "?? or ?:": r"\?\?|\?:",
    "a nullable type": r"[\s(]\?[\w\\]",
    "match": r"\bmatch\s*\(",
    "a closure or an anonymous class": r"\b(function|fn)\s*\(|\bnew class\b",
}


def from_riskrank(program: str, folder: Path) -> tuple[Functions, int]:
    """The functions that have a body, and the number that have none."""
    functions: Functions = defaultdict(list)
    bodiless = 0
    for row in measure(program, folder, "function"):
        # A closure that is ranked apart has none of CK's columns.
        if not row["file"].endswith(".php") or not row["wmc"]:
            continue
        if row["loc"] == "1":
            bodiless += 1
            continue
        function = Function(int(row["startLine"]), int(row["endLine"]), int(row["complexity"]))
        functions[row["file"], row["method"].partition("/")[0]].append(function)
    return functions, bodiless


def from_lizard(folder: Path) -> Functions:
    command = ["lizard", "--languages", "php", "--csv", "."]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    functions: Functions = defaultdict(list)
    for row in csv.reader(io.StringIO(output.decode(errors="replace"))):
        _, complexity, _, _, _, _, path, name, _, start, end = row
        function = Function(int(start), int(end), int(complexity))
        functions[path.removeprefix("./"), name.rpartition("::")[2]].append(function)
    return functions


def cause(path: Path, ours: Function, theirs: Function) -> str:
    if ours.end != theirs.end:
        return "lizard ends it on another line"
    lines = path.read_text(errors="replace").split("\n")
    text = "\n".join(lines[ours.start - 1 : ours.end])
    return next((name for name, shape in CONSTRUCTS.items() if re.search(shape, text)), "other")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the root of a repository")
    parser.add_argument("--program", default="target/release/riskrank")
    parser.add_argument("--verbose", action="store_true", help="list each difference")
    arguments = parser.parse_args()
    ours, bodiless = from_riskrank(arguments.program, arguments.folder)
    theirs = from_lizard(arguments.folder)
    outcomes: Counter[str] = Counter()
    pairs = []
    for path, name in sorted(ours.keys() | theirs.keys()):
        here, there = ours[path, name], theirs[path, name]
        found = [("only riskrank", one) for one in here[len(there) :]]
        found += [("only lizard", one) for one in there[len(here) :]]
        for a, b in zip(here, there, strict=False):
            pairs.append((a.complexity, b.complexity))
            if a.complexity != b.complexity:
                found.append((f"differs: {cause(arguments.folder / path, a, b)}", a))
        for outcome, function in found:
            outcomes[outcome] += 1
            if arguments.verbose:
                print(f"{outcome}\t{path}:{function.start}\t{name}\t{here}\t{there}")
    print(f"riskrank: {sum(map(len, ours.values()))} functions, and {bodiless} without a body")
    print(f"lizard: {sum(map(len, theirs.values()))}; paired: {len(pairs)}")
    correlation = statistics.correlation(*(ranks(list(side)) for side in zip(*pairs, strict=True)))
    equal = sum(a == b for a, b in pairs) / len(pairs)
    print(f"equal complexity: {equal:.1%}; Spearman: {correlation:.3f}")
    for outcome, count in outcomes.most_common():
        print(f"{count:6}  {outcome}")


if __name__ == "__main__":
    main()
