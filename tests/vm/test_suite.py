"""Programs print the same on heapsift-vm as on HotSpot, also while the VM collects all the time."""

import filecmp
import functools
import os
import unittest

from machines import COLLECTORS, INTERNALS, RELEASE, classes, hotspot, outcome, sample, vm
from support import FIXTURES, SAMPLED, THOROUGH, javac, jdk, scenarios, scratch

PROGRAMS = sorted(path.stem for path in FIXTURES.glob("vm/suite/*.java") if "void main" in path.read_text())
STRESS_INTERVAL = os.environ.get("HEAPSIFT_STRESS_INTERVAL", "1999" if SAMPLED else "307")


def arguments(program):
    return ["-Xmx64m", *INTERNALS, "-cp", classes("vm/suite"), program]


@functools.lru_cache(maxsize=None)
def expected(program):
    return outcome(hotspot, *arguments(program))


class SameOutput(unittest.TestCase):
    maxDiff = None

    def check(self, program, *flags):
        with self.subTest(program=program, flags=flags):
            self.assertGreater(len(expected(program)[1]), 10)
            self.assertEqual(outcome(vm, *flags, *arguments(program), timeout=3000), expected(program))

    def test_plain(self):
        for program in PROGRAMS:
            self.check(program)

    def test_with_the_class_librarys_own_assertions(self):
        for program in ("Handles", "Reflect", "Loaders", "Threads", "Library"):
            self.check(program, "-esa")

    def test_under_stress_with_verification(self):
        collectors = list(COLLECTORS.values())
        for index, program in enumerate(PROGRAMS):
            for collector in collectors if THOROUGH else [collectors[index % len(collectors)]]:
                self.check(program, collector, f"-XX:GCStressInterval={STRESS_INTERVAL}", "-XX:+VerifyHeap")

    def test_references_loaders_and_threads_under_every_collector(self):
        for collector in sample(COLLECTORS.values(), 2):
            for program in ("References", "Loaders", "Threads"):
                self.check(program, collector, "-XX:+VerifyHeap")

    def test_deterministic_and_tracked(self):
        for program in ("Threads", "References", "Library"):
            self.check(program, "-XX:+Deterministic", "-XX:+TrackObjects")

    def test_a_collection_at_every_allocation(self):
        program = ["-cp", classes("vm/classic"), "GarbageCycle"]
        self.assertEqual(vm("-XX:GCStressInterval=1", *program).stdout, hotspot(*program).stdout)


class Javac(unittest.TestCase):
    def test_writes_the_same_bytes(self):
        sources, ours, theirs = sample(scenarios.sources("always"), 4), scratch(), scratch()
        vm("-Xmx32m", "-m", "jdk.compiler/com.sun.tools.javac.Main", "-g", "-d", ours, *sources)
        javac("-g", *sources, home=jdk(RELEASE), into=theirs)
        names = sorted(os.listdir(theirs))
        self.assertEqual(sorted(os.listdir(ours)), names)
        self.assertEqual(filecmp.cmpfiles(ours, theirs, names, shallow=False)[0], names)


class DamagedClasses(unittest.TestCase):
    def test_a_changed_byte_never_crashes_the_vm(self):
        """Each class is refused or runs, and the VM refuses what HotSpot refuses."""
        program = ["-cp", f'{classes("vm/memory")}:{classes("vm/suite")}', "Mutants", 1, 1000 if SAMPLED else 5000]
        ours, theirs = vm(*program).stdout.split(), hotspot(*program).stdout.split()
        self.assertEqual(len(ours), len(theirs))
        self.assertGreater(ours.count("VerifyError"), 50)
        self.assertGreater(ours.count("linked"), 50)
        self.assertEqual([pair for pair in enumerate(zip(ours, theirs)) if pair[1][0] == "linked" != pair[1][1]], [])


class SwollenClasses(unittest.TestCase):
    def outcomes(self, *arguments):
        printed = vm("-Xmx64m", *INTERNALS, "-cp", classes("vm/memory"), "Swollen", *arguments).stdout
        return [line.split(": ")[1] for line in printed.splitlines()]

    def test_counts_that_multiply_cost_no_more_than_the_file(self):
        self.assertEqual(self.outcomes(), ["null"] * 7 + ["7", "class A"])

    def test_past_the_limits_they_are_refused(self):
        errors = ["VerifyError", "VerifyError", "ClassFormatError", "StackOverflowError"]
        self.assertEqual(self.outcomes("excessive"), [f"throws java.lang.{name}" for name in errors])
