"""Splits the gate benchmark's figures by rule and by language.

    python3 benches/rules.py changes.csv REPORTS

REPORTS is the folder that benches/record.sh filled. docs/accuracy.md gives the method.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

RULES = ("flow", "defence", "setting", "unguarded", "risk")
MEASURES = ("undone fix", "ordinary", "fix", "undone ordinary")
# Injection of every kind, paths, outbound requests and redirects.
FLOW_CWES = {22, 23, 36, 73, 74, 77, 78, 79, 80, 87, 88, 89, 90, 91, 94, 95, 98, 502, 564, 601, 611}
FLOW_CWES |= {643, 917, 918, 1336}


@dataclass
class Checked:
    row: dict[str, str]
    measure: str
    failing: set[str]
    listing: set[str]

    def has_flow_cwe(self) -> bool:
        return any(f"CWE-{number}" in self.row["cwe"].split(";") for number in FLOW_CWES)


Test = Callable[[Checked], bool]


def read(table: Path, reports: Path) -> list[Checked]:
    with table.open(encoding="utf-8", newline="") as file:
        rows = {row["commit"]: row for row in csv.DictReader(file)}
    checks = []
    for path in reports.glob("*.json"):
        report = json.loads(path.read_text(encoding="utf-8"))
        # An undone change is a new commit on top of the real one.
        is_undone = report["head"] not in rows
        row = rows[report["base" if is_undone else "head"]]
        findings = [finding for result in report["results"] for finding in result["findings"]]
        failing = {finding["rule"] for finding in findings if finding["blocking"]}
        listing = {finding["rule"] for finding in findings}
        measure = f"undone {row['kind']}" if is_undone else row["kind"]
        checks.append(Checked(row, measure, failing, listing))
    return checks


def share(checks: list[Checked], test: Test) -> str:
    """Averaged over projects, as the scorer does."""
    projects: dict[str, list[bool]] = defaultdict(list)
    for check in checks:
        projects[check.row["repo"]].append(test(check))
    return f"{100 * mean(map(mean, projects.values())):.1f}" if projects else "-"


def print_row(label: str, checks: list[Checked], test: Test) -> None:
    shares = (share([it for it in checks if it.measure == measure], test) for measure in MEASURES)
    print(f"| {label} | {' | '.join(shares)} |")


def fails_by(rule: str) -> Test:
    return lambda check: rule in check.failing


def only_lists_by(rule: str) -> Test:
    return lambda check: rule in check.listing and not check.failing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("reports", type=Path)
    args = parser.parse_args()
    checks = read(args.table, args.reports)

    print(f"| | {' | '.join(MEASURES)} |\n|---|{'---:|' * len(MEASURES)}")
    print_row("Fails", checks, lambda check: bool(check.failing))
    for rule in RULES:
        print_row(f"Fails by `{rule}`", checks, fails_by(rule))
    for language in sorted({check.row["language"] for check in checks}):
        own = [check for check in checks if check.row["language"] == language]
        print_row(f"Fails in {language}", own, lambda check: bool(check.failing))
    print_row("Only listed", checks, lambda check: bool(check.listing) and not check.failing)
    for rule in RULES:
        print_row(f"Only listed, by `{rule}`", checks, only_lists_by(rule))

    # A flow that undoing a fix brings is one that the fix removed, or made doubtful.
    fixes = [it for it in checks if it.measure == "undone fix" and it.has_flow_cwe()]
    lost = sum("flow" in check.listing for check in fixes)
    sure = sum("flow" in check.failing for check in fixes)
    print(f"\nOf {len(fixes)} fixes with the CWE of a flow, {lost} remove one, {sure} a sure one.")


if __name__ == "__main__":
    main()
