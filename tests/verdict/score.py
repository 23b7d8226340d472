#!/usr/bin/env python3
"""Scores the verdict on labelled programs: score.py CASES_DIR DUMPS_DIR, after make-dumps has filled the second.

fixtures/servers/README.md defines the figures.
"""

from __future__ import annotations

import csv
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import heapsift_json  # noqa: E402
from support.scenarios import cases  # noqa: E402


@dataclass
class Outcome:
    name: str
    is_right: bool  # the verdict and the area
    names_culprit: bool
    is_confidently_wrong: bool
    marks: dict[str, bool]
    line: str


def has_any(text: str, alternatives: str) -> bool:
    return any(part in text for part in alternatives.split("|"))


def marks_of(case: dict[str, str], verdict: dict[str, Any], first: dict[str, Any]) -> dict[str, bool]:
    is_problem, is_label = case["verdict"] != "healthy", verdict["kind"] == case["verdict"]
    shown = json.dumps([first["owner"], first["class"], first["chain"]])
    is_solved = is_problem and is_label and has_any(shown, case["culprit"])
    is_sure = verdict["confidence"] != "low" and verdict["kind"] != "inconclusive"
    marks = {"right": is_label, "solved": is_solved}
    if "fix_words" in case:
        marks["advised"] = is_solved and has_any(" ".join(verdict["advice"]).lower(), case["fix_words"])
    marks["misleading"] = is_sure and not (is_solved if is_problem else is_label)
    return marks


def judge(case: dict[str, str], dumps: Path, with_log: bool, baseline: Path | None = None) -> Outcome:
    name = case["name"]
    log = ["--gc-log", dumps / f"{name}.gc.log"] if with_log else []
    report = heapsift_json("analyze", dumps / f"{name}.hprof", *log, *(["--baseline", baseline] if baseline else []))
    verdict = report["verdict"]
    first = report["suspects"][0] if report["suspects"] else {"owner": "", "class": "", "summary": "", "chain": []}
    steps = [step["via"] + " " + step["class"] for step in first["chain"]]
    is_right = (verdict["kind"], verdict["area"]) == (case["verdict"], case["area"])
    names_culprit = has_any(" ".join([first["owner"], first["summary"], *steps]), case["culprit"])
    marks = marks_of(case, verdict, first)
    letters = "".join(mark[0].upper() if holds else "." for mark, holds in marks.items())
    rules = " ".join(f"{rule['rule']}{rule['points']:+}" for rule in verdict["rules"] if rule["points"])
    line = (
        f"{'ok   ' if is_right else 'WRONG'} {letters} {name.split('.')[-1]:22} {case['verdict']}/{case['area']} -> "
        f"{verdict['kind']}/{verdict['area']}, {verdict['confidence']}"
        f"{'' if names_culprit else ', CULPRIT MISSED'}: {rules}"
    )
    return Outcome(name, is_right, names_culprit, not is_right and verdict["confidence"] == "high", marks, line)


def cases_with_causes(folder: Path) -> list[dict[str, str]]:
    """The rows of cases.tsv, each joined with its row of causes.tsv if the folder has that table."""
    if not (folder / "causes.tsv").exists():
        return cases(folder=folder)
    with open(folder / "causes.tsv", newline="") as table:
        causes = {row["name"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
    return [{**case, **causes[case["name"]]} for case in cases(folder=folder)]


def judge_with_growing_evidence(case: dict[str, str], dumps: Path) -> dict[str, Outcome]:
    alone, with_log = judge(case, dumps, False), judge(case, dumps, True)
    earlier = dumps / f"{case['name']}.earlier.hprof"
    return {"alone": alone, "log": with_log, "all": judge(case, dumps, True, earlier) if earlier.exists() else with_log}


def totals(outcomes: list[Outcome]) -> str:
    return (
        ", ".join(f"{sum(o.marks[mark] for o in outcomes)} {mark}" for mark in outcomes[0].marks)
        + f"\n    as the tests judge: {sum(o.is_right for o in outcomes)} with the right verdict and area, "
        f"{sum(o.names_culprit for o in outcomes)} with no culprit missed, "
        f"{sum(o.is_confidently_wrong for o in outcomes)} wrong with high confidence"
    )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    chosen = cases_with_causes(Path(sys.argv[1]))
    judged = [judge_with_growing_evidence(case, Path(sys.argv[2])) for case in chosen]
    outcomes_with = {evidence: [outcomes[evidence] for outcomes in judged] for evidence in judged[0]}
    for evidence, outcomes in outcomes_with.items():
        print(f"{evidence}:", *(outcome.line for outcome in outcomes), "", sep="\n")
    print(f"{len(chosen)} cases, of which {sum(case['verdict'] != 'healthy' for case in chosen)} are problems")
    for evidence, outcomes in outcomes_with.items():
        print(f"{evidence}: {totals(outcomes)}")
    flips = sum(row[less].marks["right"] and not row[more].marks["right"]
                for row in judged for less, more in (("alone", "log"), ("log", "all")))
    print(f"flips: {flips}")


if __name__ == "__main__":
    main()
