#!/usr/bin/env python3
"""Redo the two papers with `riskrank evaluate`, and print their tables as Markdown.

    examples/papers.py DATA [--riskrank PROGRAM] [--only 3 8 php-within ...]

DATA holds tomcat-final.csv, struts-final.csv, phpmyadmin-all.csv and moodle-all.csv;
docs/papers.md says where they come from. The exit status is 1 if a figure of `bands` lies
outside what scikit-learn and xgboost give.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

Report = dict[str, Any]

FILES = {
    "Tomcat": "tomcat-final.csv",
    "Struts": "struts-final.csv",
    "PHPMyAdmin": "phpmyadmin-all.csv",
    "Moodle": "moodle-all.csv",
}
JAVA, PHP = ("Tomcat", "Struts"), ("PHPMyAdmin", "Moodle")

JAVA_LEARNERS = "--learner tree,logistic,naive-bayes,boosted --scale none"
JAVA_BEST = "--learner boosted --scale none --select eliminate"
JAVA_STACK = (
    "--learner stack --stack-base logistic,tree,naive-bayes --stack-top boosted "
    "--set stack.votes=1 --set stack.folds=5 --scale none --select eliminate"
)
# Chosen by the paper on all of Tomcat's rows.
TABLE_2 = (
    "cbo,wmc,rfc,lcom,tcc,lcc,privateMethodsQty,staticFieldsQty,publicFieldsQty,privateFieldsQty,"
    "protectedFieldsQty,defaultFieldsQty,finalFieldsQty,nosi,loc,comparisonsQty,"
    "parenthesizedExpsQty,stringLiteralsQty,numbersQty,variablesQty,uniqueWordsQty,modifiers"
)
JAVA_HOLD_OUT = "--protocol hold-out --split random-rows"
LEAK_FREE = "--rows per-file --split by-file"
PHP_RECIPE = "--rows distinct --resample under --set boosted.trees=100 --folds 3 --repeats 10"
PHP_THREE = "--learner forest,svm,boosted,mlp,stack --features hvol,nOutgoingExternCallsUniq,ccom"
# ccomdeep equals ccom in every row.
PHP_TWELVE = "--learner forest --ignore ccomdeep"

TARGETS = ("vulnerable", "severity", "title")
BINARY = ("accuracy", "precision", "recall")
MACRO = ("accuracy", "precision_macro", "recall_macro")
PHP_MEASURES = ("recall", "inspection_ratio", "size_recall")


@dataclass(frozen=True)
class Lab:
    program: str
    data: Path


@cache
def evaluate(lab: Lab, projects: str, flags: str) -> Report:
    tables = [str(lab.data / FILES[project]) for project in projects.split()]
    command = [lab.program, "evaluate", *tables, *flags.split(), "--format", "json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    report: Report = json.loads(done.stdout)
    return report


def percentages(card: Report, names: Iterable[str]) -> str:
    measures = card["measures"]
    return " / ".join(f"{measures[name] * 100:.1f}" if name in measures else "-" for name in names)


def auc(card: Report) -> str:
    return f"{card['measures']['auc']:.3f}" if "auc" in card["measures"] else "-"


def figures(tests: Iterable[Report], learner: int, names: Iterable[str]) -> list[str]:
    """For each test: the learner's measures, its AUC, and that of size."""
    cells = []
    for test in tests:
        card = test["learners"][learner]
        cells += [percentages(card, names), auc(card), auc(test["size"])]
    return cells


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(title: str, *names: str) -> None:
    print(f"\n## {title}\n")
    row(*names)
    row(*["---"] * len(names))


def columns(*protocols: str) -> list[str]:
    """The titles of what `figures` gives for each protocol."""
    return [name for protocol in protocols for name in (protocol, "AUC", "Size AUC")]


def measures_of(target: str) -> tuple[str, ...]:
    return BINARY if target == "vulnerable" else MACRO


def as_published(lab: Lab, project: str, flags: str, target: str) -> Report:
    repeats = 5 if target == "vulnerable" else 1
    return evaluate(lab, project, f"{flags} --target {target} {JAVA_HOLD_OUT} --repeats {repeats}")


def leak_free(lab: Lab, project: str, flags: str, target: str) -> Report:
    folds = "--folds 10 --repeats 3" if target == "vulnerable" else "--folds 3"
    return evaluate(lab, project, f"{flags} --target {target} {LEAK_FREE} {folds}")


def learners(number: int, target: str, lab: Lab) -> None:
    title = f"Table {number}: {target} ({' / '.join(measures_of(target))})"
    heading(title, "Project", "Learner", "SFS", *columns("RFE", "RFE, leak-free"))
    for project in JAVA:
        forward = f"{JAVA_LEARNERS} --select forward --target {target} {JAVA_HOLD_OUT}"
        selected = evaluate(lab, project, forward)["tests"][0]["learners"]
        flags = f"{JAVA_LEARNERS} --select eliminate"
        tests = [run(lab, project, flags, target)["tests"][0] for run in (as_published, leak_free)]
        for at, card in enumerate(selected):
            cells = figures(tests, at, measures_of(target))
            row(project, card["name"], percentages(card, measures_of(target)), *cells)


def stacking(number: int, project: str, lab: Lab) -> None:
    title = f"Table {number}: stacking on {project} (accuracy, which is the micro average)"
    heading(title, "Target", *columns("Random rows", "Leak-free"))
    for target in TARGETS:
        reports = [run(lab, project, JAVA_STACK, target) for run in (as_published, leak_free)]
        tests = [report["tests"][0] for report in reports]
        row(target, *figures(tests, 0, ["accuracy"]))


def across_versions(number: int, project: str, lab: Lab) -> None:
    title = f"Table {number}: across versions of {project} (accuracy / precision / recall)"
    heading(title, "Target", "Order", "Tested on", *columns("Boosted"))
    published = [(target, "as in the file", "--version-order table") for target in TARGETS]
    for target, order, flags in [*published, ("vulnerable", "forward, per file", LEAK_FREE)]:
        flags += f" {JAVA_BEST} --protocol cross-version --target {target}"
        for test in evaluate(lab, project, flags)["tests"]:
            row(target, order, test["name"], *figures([test], 0, measures_of(target)))


def across_java_projects(lab: Lab) -> None:
    title = "Table 10: across projects (accuracy / precision / recall)"
    heading(title, "Target", "Tested on", *columns("All rows", "Per file"))
    for target in TARGETS:
        flags = f"{JAVA_BEST} --protocol cross-project --resample under --target {target}"
        flags += " --repeats 5" if target == "vulnerable" else ""
        reports = [evaluate(lab, " ".join(JAVA), f"{flags} {rows}") for rows in ("", LEAK_FREE)]
        for at, project in enumerate(JAVA):
            tests = [report["tests"][at] for report in reports]
            row(target, project, *figures(tests, 0, measures_of(target)))


def php(lab: Lab, projects: str, features: str, protocol: str) -> Report:
    return evaluate(lab, projects, f"{PHP_RECIPE} {features} {protocol}")


def php_rows(project: str, tests: Callable[[str], list[Report]]) -> None:
    for count, features in (("3", PHP_THREE), ("12", PHP_TWELVE)):
        found = tests(features)
        for at, card in enumerate(found[0]["learners"]):
            row(project, card["name"], count, *figures(found, at, PHP_MEASURES))


def php_within(lab: Lab) -> None:
    title = "PHP, within a project (recall / inspection / size's recall)"
    heading(title, "Project", "Learner", "Metrics", *columns("Random rows", "By path"))

    def tests(project: str, features: str) -> list[Report]:
        splits = ("--split random-rows", "--split by-path")
        return [php(lab, project, features, split)["tests"][0] for split in splits]

    for project in PHP:
        php_rows(project, partial(tests, project))


def php_across(lab: Lab) -> None:
    title = "PHP, across projects (recall / inspection / size's recall)"
    heading(title, "Tested on", "Learner", "Metrics", *columns("Other project"))

    def tests(at: int, features: str) -> list[Report]:
        return [php(lab, " ".join(PHP), features, "--protocol cross-project")["tests"][at]]

    for at, project in enumerate(PHP):
        php_rows(project, partial(tests, at))
    heading("PHP, feature importance", "Project", "First five", "Rank correlation")
    for at, project in enumerate(PHP):
        importance = tests(at, PHP_TWELVE)[0]["importance"]
        first = [f"{each['feature']} {each['share']:.3f}" for each in importance["ranking"][:5]]
        row(project, ", ".join(first), f"{importance['agreement']:.2f}")


class Band(NamedTuple):
    learner: str
    measure: str
    low: float
    high: float


def size_auc(value: float) -> Band:
    """Sorting by size draws nothing at random, so its band has no width."""
    return Band("size", "auc", value, value)


def banded(lab: Lab) -> Iterable[tuple[str, Report, list[Band]]]:
    """Where scikit-learn 1.9 and xgboost 3.2 land, with room for another random generator."""
    flags = f"{JAVA_LEARNERS} --features {TABLE_2}"
    published = [
        Band("boosted", "precision", 0.88, 0.95),
        Band("boosted", "recall", 0.95, 0.99),
        Band("logistic", "precision", 0.50, 0.57),
        Band("logistic", "recall", 0.72, 0.80),
        Band("naive-bayes", "precision", 0.51, 0.58),
        Band("naive-bayes", "recall", 0.59, 0.63),
    ]
    yield "Tomcat, random rows", as_published(lab, "Tomcat", flags, "vulnerable"), published
    grouped = [
        Band("boosted", "auc", 0.75, 0.81),
        Band("boosted", "recall", 0.0, 0.35),
        Band("logistic", "auc", 0.80, 0.84),
        size_auc(0.820),
    ]
    yield "Tomcat, leak-free", leak_free(lab, "Tomcat", flags, "vulnerable"), grouped
    for project, size in zip(JAVA, (0.861, 0.843), strict=True):
        report = evaluate(lab, project, "--learner naive-bayes")
        yield f"{project}, all rows", report, [size_auc(size)]
    forest = [Band("forest", "recall", 0.88, 0.95), Band("forest", "inspection_ratio", 0.15, 0.23)]
    for project, size in zip(PHP, (0.703, 0.750), strict=True):
        random = php(lab, project, PHP_TWELVE, "--split random-rows")
        by_path = php(lab, project, PHP_TWELVE, "--split by-path")
        yield f"{project}, random rows", random, forest
        yield f"{project}, by path", by_path, [Band("forest", "recall", 0.30, 0.52)]
        yield f"{project}, distinct rows", random, [size_auc(size)]


def bands(lab: Lab) -> None:
    heading("Bands", "Case", "Learner", "Measure", "Band", "riskrank", "Inside")
    missed = 0
    for case, report, limits in banded(lab):
        for learner, measure, low, high in limits:
            card = next(card for card in report["summary"] if card["name"] == learner)
            value = round(card["measures"][measure], 3)
            inside = low <= value <= high
            missed += not inside
            verdict = "yes" if inside else "NO"
            row(case, learner, measure, f"{low} to {high}", f"{value:.3f}", verdict)
    if missed:
        sys.exit(f"figures outside their bands: {missed}")


PARTS: dict[str, Callable[[Lab], None]] = {
    "3": partial(learners, 3, "vulnerable"),
    "4": partial(learners, 4, "severity"),
    "5": partial(learners, 5, "title"),
    "6": partial(stacking, 6, "Tomcat"),
    "7": partial(stacking, 7, "Struts"),
    "8": partial(across_versions, 8, "Tomcat"),
    "9": partial(across_versions, 9, "Struts"),
    "10": across_java_projects,
    "php-within": php_within,
    "php-across": php_across,
    "bands": bands,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of the papers' data files")
    parser.add_argument("--riskrank", default="riskrank", metavar="PROGRAM")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    for part in args.only:
        PARTS[part](Lab(args.riskrank, args.data))


if __name__ == "__main__":
    main()
