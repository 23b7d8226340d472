"""Each memory area fails as HotSpot's does."""

import re
import unittest

from machines import COLLECTORS, Logged, classes, hotspot, outcome, sample, vm
from support import heapsift_json, scratch


class Classics(unittest.TestCase):
    def both(self, *arguments):
        return [outcome(machine, "-cp", classes("vm/classic"), *arguments) for machine in (vm, hotspot)]

    def test_end_as_on_hotspot(self):
        for line in ("-Xms20m -Xmx20m HeapFiller", "-Xmx100m BigArrays", "-Xms100m -Xmx100m -Xmn20m BigArrays",
                     "GarbageCycle", "Rescue"):
            with self.subTest(line):
                self.assertEqual(*self.both(*line.split()))

    def test_a_linked_list(self):
        # Whether the node or its item is the last straw decides the stack trace.
        ours, theirs = ((status, errors[0]) for status, _, errors in self.both("-Xms20m", "-Xmx20m", "LinkedFiller"))
        self.assertEqual(ours, theirs)

    def test_recursion_goes_as_deep_as_the_stack_allows(self):
        ours, theirs = self.both("-Xss256k", "Recursion")
        del ours[2][1], theirs[2][1]  # HotSpot blames the callee, and we the caller.
        self.assertEqual((ours[0], ours[2]), (theirs[0], theirs[2]))
        deeper = vm("-Xss1m", "-cp", classes("vm/classic"), "Recursion", status=1).stdout
        self.assertAlmostEqual(int(deeper.split()[1]) / int(ours[1][0].split()[1]), 4, delta=0.1)


class Areas(unittest.TestCase):
    FLAGS = "-Xmx32m -XX:MaxMetaspaceSize=12m -XX:MaxDirectMemorySize=4m"

    def test_each_error_is_hotspots_and_is_logged_and_dumped(self):
        for mode, area, requested in (("heap", "heap", 8016), ("array", "heap", 2**31 + 16),
                                      ("metaspace", "metaspace", None),
                                      ("direct", "direct", 2**20), ("threads", "threads", 2**50)):
            with self.subTest(mode):
                folder = scratch()
                ours = Logged(f"{self.FLAGS} -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath={folder}",
                              f"Exhaust {mode}")
                theirs = hotspot(*self.FLAGS.split(), "-cp", classes("vm/memory"), "Exhaust", mode)
                self.assertEqual(ours.result.stdout.splitlines()[-1], theirs.stdout.strip())
                failure, = ours.events("out_of_memory")
                self.assertEqual((failure["area"], failure["requested"]), (area, requested or failure["requested"]))
                dump, = folder.glob("java_pid*.hprof")
                self.assertEqual(heapsift_json("analyze", dump)["verdict"]["area"], area)

    def test_a_program_recovers_under_every_collector(self):
        for collector in sample(COLLECTORS.values(), 2):
            with self.subTest(collector):
                printed = Logged(f"-Xmx8m {collector} -XX:-UseGCOverheadLimit -XX:+VerifyHeap",
                                 "Exhaust heap").result.stdout
                self.assertEqual(printed, "caught java.lang.OutOfMemoryError: Java heap space\n")

    def test_the_stack_overflows_in_natives_too(self):
        flags = "-Dsun.reflect.inflationThreshold=2147483647 -Xss256k"
        self.assertEqual(Logged(flags, "Exhaust native").result.stdout, "caught java.lang.StackOverflowError\n")

    def test_dead_loaders_make_room_unless_that_is_turned_off(self):
        log = vm(*self.FLAGS.split(), "-Xlog:class+unload", "-cp", classes("vm/memory"), "Exhaust", "classes").stdout
        self.assertRegex(log, r"(?s)unloading class Exhaust\$Plugin.*enough")
        kept = Logged(f"{self.FLAGS} -Xnoclassgc -XX:+ExitOnOutOfMemoryError", "Exhaust classes", status=3)
        self.assertIn("OutOfMemoryError: Metaspace", kept.result.stdout)

    def test_exit_on_out_of_memory(self):
        arguments = ["-Xmx8m", "-XX:+ExitOnOutOfMemoryError", "-cp", classes("vm/memory"), "Exhaust", "heap"]
        self.assertEqual(outcome(vm, *arguments), outcome(hotspot, *arguments))

    def test_a_dump_never_replaces_a_file(self):
        path = scratch() / "precious"
        path.write_text("mine")
        printed = Logged(f"-Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath={path}",
                         "Exhaust heap").result.stdout
        self.assertRegex(printed, f"Unable to create {re.escape(str(path))}: File exists")
        self.assertEqual(path.read_text(), "mine")
