"""Runs the programs of fixtures/gate, and checks budgets given as text."""

import functools
import json

from support import FIXTURES, QUICK_START, heapsift, javac, jdk, run, scratch

KB, MB = 1024, 1024 * 1024
SAMPLES = FIXTURES / "gate"
QUICK_JVM = [*QUICK_START, "-Xmx128m"]


@functools.lru_cache(maxsize=None)
def classes_of(program):
    return javac(SAMPLES / f"{program}.java")


def java(program, *arguments, flags=()):
    run(jdk() / "bin/java", *QUICK_JVM, *flags, "-cp", classes_of(program), f"com.acme.{program}", *arguments)


def saved(contents, name="budget.yaml"):
    path = scratch() / name
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return path


def check(dump, budget, *options, status=0):
    """The JSON report or, for status 2, the message."""
    result = heapsift("check", dump, "--budget", saved(budget), "--format", "json", *options, status=status)
    if status == 2:
        assert result.stdout == "", result.stdout
        return result.stderr
    return json.loads(result.stdout)


def sizes(dump, section, key, patterns):
    """What the gate measures for each pattern."""
    budget = json.dumps({section: [{"match": pattern, key: 0} for pattern in patterns]})
    return dict(zip(patterns, (rule["actual"] for rule in check(dump, budget, status=None)["rules"])))
