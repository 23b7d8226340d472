#!/usr/bin/env python3
"""Scores the verdict on labelled programs: score.py CASES_DIR DUMPS_DIR, after make-dumps has filled the second."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import heapsift_json  # noqa: E402
from support.scenarios import cases  # noqa: E402


@dataclass
class Outcome:
    name: str
    is_right: bool  # the verdict and the area
    names_culprit: bool
    is_confidently_wrong: bool
    line: str


def judge(case: dict[str, str], dumps: Path, with_log: bool) -> Outcome:
    name = case["name"]
    log = ["--gc-log", dumps / f"{name}.gc.log"] if with_log else []
    report = heapsift_json("analyze", dumps / f"{name}.hprof", *log)
    verdict, first = report["verdict"], report["suspects"][0]
    shown = " ".join([first["owner"], first["summary"]] + [step["via"] + " " + step["class"] for step in first["chain"]])
    is_right = (verdict["kind"], verdict["area"]) == (case["verdict"], case["area"])
    names_culprit = any(culprit in shown for culprit in case["culprit"].split("|"))
    rules = " ".join(f"{rule['rule']}{rule['points']:+}" for rule in verdict["rules"] if rule["points"])
    line = (
        f"{'ok   ' if is_right else 'WRONG'} {name:22} {case['verdict']}/{case['area']} -> "
        f"{verdict['kind']}/{verdict['area']}, {verdict['confidence']}{'' if names_culprit else ', CULPRIT MISSED'}: {rules}"
    )
    return Outcome(name, is_right, names_culprit, not is_right and verdict["confidence"] == "high", line)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for with_log in (True, False):
        outcomes = [judge(case, Path(sys.argv[2]), with_log) for case in cases(folder=Path(sys.argv[1]))]
        print("\n".join(outcome.line for outcome in outcomes))
        print(
            f"{'Dump and log' if with_log else 'Dump alone'}: {sum(o.is_right for o in outcomes)} of {len(outcomes)} right, "
            f"{sum(o.names_culprit for o in outcomes)} culprits named, "
            f"{sum(o.is_confidently_wrong for o in outcomes)} confidently wrong\n"
        )


if __name__ == "__main__":
    main()
