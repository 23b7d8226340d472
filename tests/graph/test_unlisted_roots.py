"""Live data whose roots a dump lacks is counted, and garbage is not."""

import functools
import struct
import unittest
from pathlib import Path

from support import heapsift, heapsift_json, javac, jdk, run, scratch
from support.handmade import Dump

HELD = 100 * 100_000
JAVA_FRAME, THREAD = 0x03, 0x08


@functools.lru_cache(maxsize=None)
def classes():
    return javac(Path(__file__).with_name("Rootless.java"))


@functools.lru_cache(maxsize=None)
def dump_of(what, how, version=None, collector="G1"):
    path = scratch() / "rootless.hprof"
    sizes = ["-Xmx24m"] if how == "oom" and what != "too-long" else ["-Xms256m", "-Xmn128m"]
    run(jdk(version) / "bin/java", *sizes, f"-XX:+Use{collector}GC", "-XX:+ExitOnOutOfMemoryError",
        "-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={path}", "-cp", classes(), "Rootless", what, path, how,
        status=3 if how == "oom" else 0)
    return path


def unlisted(report):
    return {row["root"]: row["bytes"] for row in report["heap"]["unlisted_roots"]}


class Counted(unittest.TestCase):
    def check(self, dump, root, least=HELD):
        report = heapsift_json("analyze", dump)
        self.assertEqual(list(unlisted(report)), [root])
        self.assertGreater(unlisted(report)[root], least)
        self.assertGreater(report["heap"]["bytes"], unlisted(report)[root])
        self.assertEqual(report["suspects"][0]["chain"][0]["via"], root)
        return report

    def test_a_class_value_is_named_by_its_own_field(self):
        for how in "oom", "live", "all":
            with self.subTest(how):
                suspect = self.check(dump_of("class-value", how), "held by a ClassValue", 0)["suspects"][0]
                self.assertGreater(suspect["retained"], HELD)
                self.assertEqual(suspect["owner"], "Rootless.many")

    def test_a_heap_full_of_a_class_value_is_no_overflow(self):
        text = heapsift("analyze", dump_of("class-value", "oom")).stdout
        self.assertIn("has no root in the dump, but is counted as live", text)
        self.assertNotIn("was free", text)
        self.assertIn(heapsift_json("analyze", dump_of("class-value", "oom"))["verdict"]["kind"],
                      ("leak", "inconclusive"))

    def test_locals_of_virtual_threads_on_jdk_21(self):
        for what, how, collector in (("bytes", "live", "G1"), ("cycles", "live", "Serial"),
                                     ("ints", "live", "Parallel"), ("cycles", "oom", "G1")):
            with self.subTest(what=what, how=how):
                self.check(dump_of(what, how, 21, collector), "local of a virtual thread")

    def test_they_break_a_heap_budget(self):
        budget = scratch() / "budget.yaml"
        budget.write_text("version: 1\nheap: {max: 8MB}\n")
        heapsift("check", dump_of("bytes", "live", 21), "--budget", budget, status=1)

    def test_jdk_25_lists_them_itself(self):
        report = heapsift_json("analyze", dump_of("cycles", "live", 25))
        self.assertEqual(unlisted(report), {})
        self.assertGreater(report["heap"]["bytes"], HELD)


class Garbage(unittest.TestCase):
    def check(self, dump, *options):
        report = heapsift_json("analyze", dump, *options)
        self.assertEqual(unlisted(report), {})
        self.assertGreater(report["heap"]["unreachable_bytes"], HELD)

    def test_in_a_dump_of_all_objects(self):
        self.check(dump_of("garbage", "all"))

    def test_beside_parked_virtual_threads(self):
        for collector in "G1", "Serial", "Parallel":
            with self.subTest(collector):
                self.check(dump_of("parked-and-garbage", "all", 21, collector))

    def test_at_an_error_that_needs_no_collection(self):
        self.check(dump_of("too-long", "oom"))

    def test_in_the_model_of_mat(self):
        self.check(dump_of("class-value", "live"), "--model", "mat", "--index", scratch() / "mat.db")


class Handmade(unittest.TestCase):
    """One list of 2 MB that nothing refers to, beside a filler and any number of small objects."""

    def report(self, has_locals, small=0, top_frame=("Job", "run")):
        dump = Dump()
        dump.define("java/lang/Thread")
        dump.define("Scrap")
        thread = dump.new("java/lang/Thread")
        dump.trace(1, top_frame, ("Job", "main"))
        dump.root(THREAD, thread, 1, 1)
        if has_locals:
            dump.root(JAVA_FRAME, thread, 1, 1)
        dump.array(*(dump.byte_array(bytes(100_000)) for _ in range(20)))
        for _ in range(small):
            dump.new("Scrap")
        ints = 100_000
        dump.items.append(b"\x23" + dump.ids((1 << 20) - 16 - 4 * ints) + struct.pack(">IIB", 0, ints, 10) +
                          bytes(4 * ints))
        path = scratch() / "handmade.hprof"
        path.write_bytes(dump.whole())
        return heapsift_json("analyze", path)

    def test_a_dump_without_locals_as_jhsdb_writes_it(self):
        for small in 0, 5000:
            with self.subTest(small):
                report = self.report(has_locals=False, small=small)
                self.assertEqual(list(unlisted(report)), ["local (this dump lists none)"])
                self.assertGreater(report["heap"]["bytes"], 2_000_000)
                self.assertEqual(report["heap"]["unreachable_objects"], small + 1)

    def test_what_survived_the_collection_before_an_error(self):
        report = self.report(has_locals=True, top_frame=("java/lang/OutOfMemoryError", "<init>"))
        self.assertEqual(list(unlisted(report)), ["alive, but the dump gives no root"])
        self.assertEqual(report["heap"]["unreachable_objects"], 1)

    def test_with_locals_and_no_error_it_is_garbage(self):
        self.assertEqual(unlisted(self.report(has_locals=True)), {})
