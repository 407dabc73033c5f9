"""Compares `riskrank metrics` with a table that CK wrote for the same folder.

    python3 benches/ck.py FOLDER class.csv method.csv

For each column it prints the share of rows that are equal, and Spearman's correlation over the
rows of top-level types. It exits with 1 if a column misses its target.
"""

import argparse
import csv
import io
import math
import statistics
import subprocess
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

Row = dict[str, str]
Pair = tuple[Row, Row]

MIN_MATCHED = 0.995
MIN_EQUAL = 0.99
MIN_CORRELATION = 0.9
NAMES = ("file", "class", "method")
# These columns, and those that end in Qty, must be equal. For the others a correlation will do.
EXACT = ("type", "constructor", "line", "wmc", "loc", "modifiers", "hasJavaDoc")
NOT_EXACT = ("uniqueWordsQty", "maxNestedBlocksQty")


def measure(program: str, folder: Path, level: str) -> list[Row]:
    command = [program, "metrics", str(folder), "--level", level, "--no-cache"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    return list(csv.DictReader(io.StringIO(output)))


def match(theirs: list[Row], ours: list[Row]) -> tuple[list[Pair], list[Row]]:
    """Pairs rows by name. Where modules repeat a name, the file decides."""
    by_name = defaultdict(list)
    for row in ours:
        by_name[row["class"], row.get("method")].append(row)
    pairs, missing = [], []
    for row in theirs:
        named = by_name[row["class"], row.get("method")]
        in_file = [other for other in named if row["file"].endswith(other["file"])]
        if named:
            pairs.append((row, (in_file or named)[0]))
        else:
            missing.append(row)
    return pairs, missing


def value(cell: str) -> float | str | None:
    """None where the metric is not defined, which CK writes as NaN or -1."""
    if cell in ("", "NaN", "-1", "-1.0"):
        return None
    try:
        return round(float(cell), 4)
    except ValueError:
        return cell


def ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    rank_of, seen = {}, 0
    for number, group in groupby(sorted(values)):
        size = len(list(group))
        rank_of[number] = seen + (size - 1) / 2
        seen += size
    return [rank_of[number] for number in values]


def spearman(pairs: list[Pair], column: str) -> float:
    """Over the rows where both have a number. NaN if either side is constant."""
    cells = [(value(theirs[column]), value(ours[column])) for theirs, ours in pairs]
    numbers = [(a, b) for a, b in cells if isinstance(a, float) and isinstance(b, float)]
    try:
        return statistics.correlation(
            ranks([a for a, _ in numbers]), ranks([b for _, b in numbers])
        )
    except statistics.StatisticsError:
        return math.nan


def name(row: Row) -> str:
    return f"{row['class']} {row.get('method', '')}"


def compare(theirs: list[Row], ours: list[Row], examples: int) -> bool:
    pairs, missing = match(theirs, ours)
    passed = len(pairs) >= MIN_MATCHED * len(theirs)
    print(f"{len(pairs)} of CK's {len(theirs)} rows matched by name; riskrank has {len(ours)}")
    for row in missing[:examples]:
        print(f"    missing: {name(row)}")
    top_level = [pair for pair in pairs if "$" not in pair[0]["class"]]
    print(f"{'column':32}{'equal':>8}{'spearman':>10}")
    for column in (column for column in theirs[0] if column not in NAMES):
        differing = [(a, b) for a, b in pairs if value(a[column]) != value(b[column])]
        equal = 1 - len(differing) / len(pairs)
        correlation = spearman(top_level, column)
        is_exact = column in EXACT or (column.endswith("Qty") and column not in NOT_EXACT)
        met = equal >= MIN_EQUAL or (not is_exact and correlation >= MIN_CORRELATION)
        passed &= met
        print(f"{column:32}{equal:8.2%}{correlation:10.3f}{'' if met else '  below target'}")
        for a, b in differing[:: max(1, len(differing) // max(1, examples))][:examples]:
            print(f"    {name(a)}: CK {a[column]}, riskrank {b[column]}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that CK read")
    parser.add_argument("tables", type=Path, nargs="+", help="CK's class.csv or method.csv")
    parser.add_argument("--program", default="target/release/riskrank")
    parser.add_argument("--examples", type=int, default=0, help="differing rows to show")
    arguments = parser.parse_args()
    passed = True
    for table in arguments.tables:
        with table.open(encoding="utf-8", newline="") as file:
            theirs = list(csv.DictReader(file))
        level = "function" if "method" in theirs[0] else "class"
        print(f"\n{table}")
        ours = measure(arguments.program, arguments.folder, level)
        passed &= compare(theirs, ours, arguments.examples)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
