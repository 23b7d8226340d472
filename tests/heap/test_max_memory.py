"""--max-memory bounds the resident size and changes no result."""

import os
import struct
import unittest

from support import HEAPSIFT, IS_SANITIZED, ROOT, SAMPLED, handmade, heapsift, jdk, run, scratch


def measure(*command, under=()):
    """The output, and the peak resident size in MiB."""
    peak = scratch() / "peak"
    return run("/usr/bin/time", "-f", "%M", "-o", peak, *under, HEAPSIFT, *command).stdout, int(peak.read_text()) / 1024


def analyze(dump, *options, under=()):
    folder = scratch()
    report, peak = measure("analyze", dump, "--format", "json", "--top", 0, "--index", folder / "index", *options,
                           under=under)
    assert os.listdir(folder) == ["index"]
    return report + heapsift("dominators", folder / "index", "--depth", 4, "--format", "json").stdout, peak


def long_list(length):
    """Each node holds the one before it in the file, so whoever starts there climbs the whole list."""
    dump = handmade.Dump()
    dump.define("java/lang/Class")
    dump.define("java/util/LinkedList", "first size:I")
    dump.define("java/util/LinkedList$Node", "item next")
    dump.define("shop/Order", "previous")
    node, order, start = dump.class_id("java/util/LinkedList$Node"), dump.class_id("shop/Order"), 1 << 20
    dump.items.append(b"".join(
        struct.pack(">BQIQIQQBQIQIQ", 0x21, at, 0, node, 16, at + 24, at - 40, 0x21, at + 24, 0, order, 8, at - 16)
        for at in range(start, start + 40 * length, 40)))
    orders = dump.new("java/util/LinkedList", first=start + 40 * (length - 1), size=length)
    dump.define("shop/Shop", statics={"orders": orders})
    dump.root(5, dump.class_id("shop/Shop"))
    return dump.whole()


def many_threads(count, depth):
    dump = handmade.Dump()
    for name in "java/lang/Class", "java/lang/Thread", "shop/Order":
        dump.define(name)
    dump.trace(1, *[("shop/Order", "place")] * depth)
    orders = [dump.new("shop/Order") for _ in range(depth)]
    for serial in range(1, count + 1):
        dump.root(8, dump.new("java/lang/Thread"), serial, 1)
        dump.items.append(b"".join(struct.pack(">BQii", 3, order, serial, at) for at, order in enumerate(orders)))
    return dump.whole()


class MaxMemory(unittest.TestCase):
    def test_same_results_in_less_memory(self):
        dump = scratch() / "service.hprof"
        run(jdk() / "bin/java", "-Xmx1g", ROOT / "tests/bench/HeapShapes.java", "service", 0.2 if SAMPLED else 2, dump)
        free, free_peak = analyze(dump)
        bounded, bounded_peak = analyze(dump, "--max-memory", "40MB", "--threads", 64)
        self.assertEqual(bounded, free)
        if IS_SANITIZED:
            self.skipTest("the peak is the sanitizer's")
        self.assertGreater(free_peak, 40)
        self.assertLessEqual(bounded_peak, 40)
        self.assertEqual(analyze(dump, under=["prlimit", "--data=64000000"])[0], free)

    @unittest.skipIf(IS_SANITIZED, "the peak is the sanitizer's")
    def test_commands_that_go_through_the_whole_heap(self):
        dump, budget = scratch() / "list.hprof", scratch() / "budget.yaml"
        dump.write_bytes(long_list(1_000_000))
        budget.write_text("{classes: [{match: '*', max_retained: 1GB}], owners: [{match: '*', max_retained: 1GB}]}")
        for command, *rest in [
            ["baseline"], ["check", "--budget", budget], ["waste"], ["analyze", "--format", "html"],
            ["sql", "SELECT count(*), sum(value) FROM instances('LinkedList') l, entries(l.address)"],
            ["sql", "SELECT count(*) FROM instances('LinkedList') l, retained_set(l.address)"],
            ["export", "-o", scratch() / "copy.sqlite", "--table", "objects"],
        ]:
            with self.subTest(command):
                free = heapsift(command, dump, *rest).stdout
                bounded, peak = measure(command, dump, *rest, "--max-memory", "32MB")
                self.assertEqual(bounded, free)
                self.assertLessEqual(peak, 32)

    @unittest.skipIf(IS_SANITIZED, "the peak is the sanitizer's")
    def test_threads_and_frames(self):
        dump = scratch() / "threads.hprof"
        dump.write_bytes(many_threads(30_000, 10))
        free, free_peak = analyze(dump)
        bounded, peak = analyze(dump, "--max-memory", "32MB")
        self.assertEqual(bounded, free)
        self.assertGreater(free_peak, 32)
        self.assertLessEqual(peak, 32)

    def test_a_limit_that_cannot_be_kept_is_refused(self):
        self.assertIn("at least 32.0 MB", heapsift("analyze", "x.hprof", "--max-memory", "1MB", status=2).stderr)
