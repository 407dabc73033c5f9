#!/usr/bin/env python3
"""Write a benchmark's rankings with `riskrank scan`, each by the model that left its fold out.

    benches/rankings.py SNAPSHOTS.csv CLONES FOLD_MODELS OUT

OUT/history and OUT/code-only get a SNAPSHOT.VIEW.json for each snapshot and view, for the
benchmark's own scorer. FOLD_MODELS is the folder that `riskrank train --fold-models` wrote.
It also prints, for each language, the share of ranked files that parsed without an error.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

VIEWS = {
    "risk": ["--level=file", "--order=risk"],
    "effort": ["--level=file", "--order=effort"],
    "function": ["--level=function", "--order=effort"],
}
MODES = {"history": [], "code-only": ["--no-history"]}
KEPT_FIELDS = ["path", "start_line", "end_line"]


def write_rankings(args: argparse.Namespace, snapshot: dict[str, str]) -> list[tuple[str, bool]]:
    """Returns each ranked file's language, and whether it parsed without an error."""
    clone = args.clones / snapshot["repo"].replace("/", "+")
    clone = clone / "repo" if (clone / "repo").is_dir() else clone
    model = args.fold_models / f"without-fold-{snapshot['fold']}.model"
    scan = [args.riskrank, "scan", clone, "--rev", snapshot["commit"], "--model", model]
    files = []
    for mode, mode_flags in MODES.items():
        (args.out / mode).mkdir(parents=True, exist_ok=True)
        for view, flags in VIEWS.items():
            ranking = subprocess.check_output([*scan, *mode_flags, *flags, "--format=json"])
            results = json.loads(ranking)["results"]
            kept = [{key: result[key] for key in KEPT_FIELDS} for result in results]
            saved = args.out / mode / f"{snapshot['snapshot']}.{view}.json"
            saved.write_text(json.dumps({"results": kept}))
            if view == "risk":
                files = [(result["language"], "syntax_error" not in result) for result in results]
    return files


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ["snapshots", "clones", "fold_models", "out"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--riskrank", default="riskrank")
    args = parser.parse_args()

    with open(args.snapshots, encoding="utf-8") as table, ProcessPoolExecutor() as pool:
        snapshots = pool.map(partial(write_rankings, args), csv.DictReader(table))
        files = Counter(file for snapshot in snapshots for file in snapshot)
    for language in sorted({language for language, _ in files}):
        clean, count = files[language, True], files[language, True] + files[language, False]
        print(f"{language}: {clean / count:.2%} of {count:,} files parsed cleanly")


if __name__ == "__main__":
    main()
