#!/usr/bin/env python3
"""Count the alerts in later-fixed functions that `scan --alerts` puts in its first fifth.

    benches/alerts.py BENCHMARK_DIR CLONES FOLD_MODELS ALERTS

ALERTS holds another scanner's SNAPSHOT.sarif for some of the benchmark's snapshots. Each is ordered
by the model that left its fold out. The baselines are a random order and the longest function first.
"""

import argparse
import csv
import json
import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

DRAWS = 10_000
Spans = dict[str, list[range]]


@dataclass
class Counts:
    """The last four are the alerts in fixed functions that an order has in its first fifth."""

    alerts: int
    in_fixed: int
    riskrank: int
    longest: int
    perfect: int
    by_chance: float


def span_of(function: dict[str, Any]) -> range:
    return range(int(function["start_line"]), int(function["end_line"]) + 1)


def count(args: argparse.Namespace, snapshot: dict[str, str], fixed: Spans) -> Counts:
    clone = args.clones / snapshot["repo"].replace("/", "+")
    clone = clone / "repo" if (clone / "repo").is_dir() else clone
    scan = [args.riskrank, "scan", clone, "--rev", snapshot["commit"], "--level=function"]
    scan += ["--model", args.fold_models / f"without-fold-{snapshot['fold']}.model"]
    scan += ["--alerts", args.alerts / f"{snapshot['snapshot']}.sarif", "--format=json"]
    report = json.loads(subprocess.check_output(scan))
    functions: Spans = defaultdict(list)
    for result in report["results"]:
        functions[result["path"]].append(span_of(result))

    def around(spans: Spans, alert: dict[str, Any]) -> list[int]:
        return [len(span) for span in spans[alert["path"]] if alert["line"] in span]

    alerts = report["alerts"]
    fifth = round(len(alerts) / 5)
    by_place = sorted(alerts, key=lambda alert: (alert["path"], alert["line"] or 0))
    by_length = sorted(by_place, key=lambda alert: -min(around(functions, alert), default=0))
    in_fixed, ours, longest = (
        sum(bool(around(fixed, alert)) for alert in part)
        for part in [alerts, alerts[:fifth], by_length[:fifth]]
    )
    by_chance = in_fixed * fifth / max(len(alerts), 1)
    return Counts(len(alerts), in_fixed, ours, longest, min(in_fixed, fifth), by_chance)


def ratio(some: list[Counts]) -> float:
    return sum(it.riskrank for it in some) / sum(it.by_chance for it in some)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ["benchmark", "clones", "fold_models", "alerts"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--riskrank", default="riskrank")
    args = parser.parse_args()

    fixed: dict[str, Spans] = defaultdict(lambda: defaultdict(list))
    with open(args.benchmark / "functions.csv", encoding="utf-8") as table:
        for row in csv.DictReader(table):
            fixed[row["snapshot"]][row["path"]].append(span_of(row))
    with open(args.benchmark / "snapshots.csv", encoding="utf-8") as table:
        counts = [
            count(args, row, fixed[row["snapshot"]])
            for row in csv.DictReader(table)
            if (args.alerts / f"{row['snapshot']}.sarif").exists()
        ]
    print(f"snapshots: {len(counts)}")
    for field in ["alerts", "in_fixed", "riskrank", "longest", "by_chance", "perfect"]:
        print(f"{field}: {sum(getattr(it, field) for it in counts):.0f}")
    telling = [it for it in counts if it.by_chance]
    each = mean(ratio([it]) for it in telling)
    print(f"times chance: {ratio(telling):.2f} in all, {each:.2f} by snapshot ({len(telling)})")
    random.seed(0)
    resampled = sorted(ratio(random.choices(telling, k=len(telling))) for _ in range(DRAWS))
    print(f"95% interval: {resampled[DRAWS // 40]:.2f} to {resampled[-DRAWS // 40]:.2f}")
    if len(telling) > 10:
        share = mean(ratio(random.sample(telling, 10)) >= 2 for _ in range(DRAWS))
        print(f"random sets of ten of those that reach twice chance: {share:.0%}")


if __name__ == "__main__":
    main()
