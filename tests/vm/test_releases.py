"""The class libraries of JDK 21 and 25, with virtual threads. HEAPSIFT_VM_JDK runs the other files' tests on one."""

import functools
import hashlib
import json
import unittest

from machines import COLLECTORS, hotspot, outcome, vm
from support import FIXTURES, SAMPLED, THOROUGH, heapsift_json, javac, jdk, scratch

# These lean most on what differs between releases.
SUITE = ("Beans", "Handles", "Layout", "Reflect", "Threads")


@functools.lru_cache(maxsize=None)
def class_path(release):
    target = javac("--enable-preview", "-source", release, "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
                   "-sourcepath", FIXTURES / "vm/suite", *FIXTURES.glob("vm/modern/*.java"),
                   *(FIXTURES / f"vm/suite/{name}.java" for name in SUITE), home=jdk(release))
    return ("--enable-preview", "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED", "-cp", target)


@functools.lru_cache(maxsize=None)
def expected(release, program):
    return outcome(hotspot, "-Xmx64m", *class_path(release), program, release=release)


class Java21(unittest.TestCase):
    release = 21
    collector = "-XX:+UseParallelGC"
    maxDiff = None

    def check(self, program, *flags):
        with self.subTest(program=program, flags=flags):
            self.assertGreater(len(expected(self.release, program)[1]), 10)
            self.assertEqual(outcome(vm, "-Xmx64m", *flags, *class_path(self.release), program, release=self.release),
                             expected(self.release, program))

    def test_programs_print_the_same_as_on_hotspot(self):
        for program in ("Language", *SUITE[::2 if SAMPLED else 1]):
            self.check(program)

    def test_virtual_threads_under_stress_with_verification(self):
        for collector in COLLECTORS.values() if THOROUGH else [self.collector]:
            stress = f"-XX:GCStressInterval={307 if THOROUGH else 4999}"
            self.check("VirtualThreads", collector, stress, "-XX:+VerifyHeap")

    def parked(self, folder):
        (folder / "heap.hprof").unlink(missing_ok=True)
        vm("-Xmx8m", "-XX:+Deterministic", "-XX:+TrackObjects", "-XX:+ExitOnOutOfMemoryError",
           "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=heap.hprof", *class_path(self.release), "Parked",
           release=self.release, status=3, cwd=folder)
        return hashlib.sha256((folder / "heap.hprof").read_bytes()).hexdigest()

    def test_a_dump_has_the_stacks_of_virtual_threads_and_repeats(self):
        folder = scratch()
        self.assertEqual(self.parked(folder), self.parked(folder))
        dump = folder / "heap.hprof"
        buffers = heapsift_json("sql", dump, "SELECT count(*) n FROM instances('long[]') WHERE shallow = 16016")["rows"]
        report = heapsift_json("threads", dump)
        # The thread that ran out may have no buffer yet.
        self.assertGreater(buffers[0]["n"], 300)
        self.assertIn(report["virtual_count"] - buffers[0]["n"], (0, 1))
        first = report["threads"][0]
        self.assertEqual((first["state"], first["virtual"]), ("UNMOUNTED", True))
        self.assertGreater(first["retained"], 16016)
        self.assertIn("Parked.serve", json.dumps(heapsift_json("analyze", dump)["suspects"][0]))


class Java25(Java21):
    release = 25
    collector = "-XX:+UseG1GC"
