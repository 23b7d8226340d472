"""Compiles the programs that use a library as its users do, runs one case of them, and diagnoses its dump."""

import functools
import unittest
from pathlib import Path

from drill.drill_support import need_jars
from support import QUICK_START, heapsift_json, javac, jdk, run, scratch

HERE = Path(__file__).parent


@functools.lru_cache(maxsize=None)
def class_path(sources, jars=""):
    folder = scratch()
    path = ":".join(map(str, [folder, *need_jars(jars, is_extra=True)]))
    javac("-cp", path, HERE / "Cases.java", *sources, into=folder)
    return path


def diagnose(dump):
    report = heapsift_json("analyze", dump)
    for path in dump.parent.glob(f"{dump.name}*"):
        path.unlink()
    return report


def run_out(*command):
    """The diagnosis of a JVM that runs until its heap is full."""
    folder = scratch()
    dump = folder / "full.hprof"
    result = run(jdk() / "bin/java", *QUICK_START, "-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError",
                 f"-XX:HeapDumpPath={dump}", "-XX:+ExitOnOutOfMemoryError", *command, status=None, cwd=folder,
                 timeout=60)
    assert dump.exists(), result.stdout + result.stderr
    return diagnose(dump)


class LibraryTest(unittest.TestCase):
    """A subclass names its program and the jars that it needs."""

    program, jars = "", ""

    def sources(self):
        return (HERE / f"{self.program}.java",)

    def command(self, case):
        return "-cp", class_path(self.sources(), self.jars), "Cases", self.program, case

    def alive(self, case, steps, payload=1000):
        """The diagnosis of a case after that many steps."""
        dump = scratch() / "alive.hprof"
        run(jdk() / "bin/java", *QUICK_START, *self.command(case), steps, payload, dump, cwd=dump.parent)
        return diagnose(dump)

    def check(self, report, kind, rule, advice):
        verdict = report["verdict"]
        self.assertEqual(verdict["kind"], kind, verdict)
        self.assertIn(advice, verdict["advice"][0])
        if rule:
            self.assertIn(rule, rules(report))

    def check_full(self, *rows):
        """Each row has a case, its verdict once the heap is full, a rule that must hold, and words of the fix."""
        for case, *expected in rows:
            with self.subTest(case):
                self.check(run_out(*self.command(case)), *expected)

    def check_sound(self, *rows):
        """Each row has a case, and the steps and payload at which it is large but no known leak."""
        for case, steps, payload in rows:
            with self.subTest(case):
                report = self.alive(case, steps, payload)
                self.assertGreater(report["suspects"][0]["retained"], 1 << 20)
                self.assertFalse(rules(report) & {"known_site", "known_leak"})


def rules(report):
    return {rule["rule"] for rule in report["verdict"]["rules"]}
