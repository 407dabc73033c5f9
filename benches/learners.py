#!/usr/bin/env python3
"""Time `riskrank evaluate` beside scikit-learn and xgboost, on the same table and cores.

    benches/learners.py target/release/riskrank tomcat-final.csv

Both sides read the table, cut ten stratified folds, oversample and scale each training part,
fit, and predict the test part. The peers run a fold on each core. Their time leaves out
starting Python and importing the libraries; riskrank's is that of the whole process.
"""

import argparse
import csv
import importlib
import json
import os
import resource
import subprocess
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

FOUR = ["naive-bayes", "logistic", "tree", "boosted"]
LEARNERS = [*FOUR, "forest", "svm", "mlp", "stack"]

# The cores go to the folds, which is faster for the peers than threads within a fit.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
np, sklearn, xgboost = map(importlib.import_module, ["numpy", "sklearn", "xgboost"])


def peer(learner: str) -> Any:
    """The same learner with the same settings as riskrank's defaults."""
    makers: dict[str, Callable[[], Any]] = {
        "naive-bayes": sklearn.naive_bayes.GaussianNB,
        "logistic": partial(sklearn.linear_model.LogisticRegression, solver="liblinear"),
        "tree": partial(sklearn.tree.DecisionTreeClassifier, ccp_alpha=0.036),
        "boosted": partial(xgboost.XGBClassifier, n_estimators=500, max_depth=3, learning_rate=0.1),
        "forest": sklearn.ensemble.RandomForestClassifier,
        "svm": sklearn.svm.SVC,
        "mlp": partial(sklearn.neural_network.MLPClassifier, (32, 32), learning_rate_init=0.005),
        "stack": lambda: sklearn.ensemble.StackingClassifier(
            [(name, peer(name)) for name in ("forest", "svm", "boosted")], cv=3
        ),
    }
    return makers[learner]()


def peer_fold(learners: list[str], x: Any, y: Any, fold: tuple[Any, Any]) -> Any:
    """The first learner's scores for the test rows."""
    train, test = fold
    positive = train[y[train]]
    extra = np.random.default_rng(0).choice(positive, len(train) - 2 * len(positive))
    train = np.concatenate([train, extra])
    scaler = sklearn.preprocessing.MinMaxScaler().fit(x[train])
    seen, unseen = scaler.transform(x[train]), scaler.transform(x[test])
    scores = []
    for learner in learners:
        model = peer(learner).fit(seen, y[train])
        is_svm = learner == "svm"
        scores.append(
            model.decision_function(unseen) if is_svm else model.predict_proba(unseen)[:, 1]
        )
    return scores[0]


def run_peers(table: Path, learners: list[str]) -> float:
    with table.open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    # The first two columns name a row, and the last four hold what is known of its flaw.
    x = np.array([row[2:-4] for row in rows], dtype=float)
    y = np.array([row[-1] == "1.0" for row in rows])
    splitter = sklearn.model_selection.StratifiedKFold(10, shuffle=True, random_state=0)
    folds = list(splitter.split(x, y))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), get_context("fork")) as pool:
        scores = np.concatenate(list(pool.map(partial(peer_fold, learners, x, y), folds)))
    tested = np.concatenate([test for _, test in folds])
    return float(sklearn.metrics.roc_auc_score(y[tested], scores))


def run_riskrank(program: str, table: Path, learners: list[str]) -> float:
    command = [program, "evaluate", str(table), "--split", "random-rows", "--format", "json"]
    report = json.loads(subprocess.check_output([*command, "--learner", ",".join(learners)]))
    return float(report["summary"][0]["measures"]["auc"])


def cpu_seconds() -> float:
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(run: Callable[[], float]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and the AUC."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    auc = run()
    return time.perf_counter() - wall, cpu_seconds() - cpu, auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("riskrank")
    parser.add_argument("table", type=Path, help="the Java paper's tomcat-final.csv")
    parser.add_argument(
        "--only", nargs="+", choices=["four", *LEARNERS], default=["four", *LEARNERS]
    )
    parser.add_argument("--runs", type=int, default=1, help="report the fastest of this many")
    args = parser.parse_args()
    warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
    for learner in LEARNERS:
        peer(learner)  # Imports happen before any clock starts.

    print("| Learner | riskrank s | Peer s | Wall ratio | CPU ratio | AUC | Peer's AUC |")
    print("|---" * 7 + "|")
    for name in args.only:
        learners = FOUR if name == "four" else [name]
        sides = partial(run_riskrank, args.riskrank), run_peers
        runs = [
            [timed(partial(side, args.table, learners)) for side in sides] for _ in range(args.runs)
        ]
        (wall, cpu, auc), (peer_wall, peer_cpu, peer_auc) = map(min, zip(*runs, strict=True))
        aucs = " | " if name == "four" else f"{auc:.3f} | {peer_auc:.3f}"
        print(
            f"| {name} | {wall:.2f} | {peer_wall:.2f} | {wall / peer_wall:.2f} "
            f"| {cpu / peer_cpu:.2f} | {aucs} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
