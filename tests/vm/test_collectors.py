"""Each collector's own behaviour, provoked and then found in its log. Deterministic mode keeps timing out of it."""

import re
import unittest

from machines import COLLECTORS, Logged, classes, hotspot, vm
from support import SAMPLED, heapsift_json

MB = 1 << 20


def logged(flags, pattern, status=0):
    return Logged(f"-XX:+Deterministic {flags}", f"Pressure {pattern}", status)


class Serial(unittest.TestCase):
    HEAP = "-Xms30m -Xmx30m -Xmn10m"

    def first_promotion(self, flags, kilobytes):
        young = logged(f"{self.HEAP} {flags}", f"survive {kilobytes}").events("young")
        return next(event["id"] for event in young if event["old_after"] >= kilobytes * 1024)

    def test_sizes(self):
        self.assertIn("Eden: 8192K(8192K)->0K(8192K) From: 0K(1024K)", logged(self.HEAP, "churn 9000").text)
        self.assertRegex(logged("-Xms32m -Xmx32m -XX:NewRatio=3 -XX:SurvivorRatio=2", "churn 9000").text,
                         r"\(4096K\) From: 0K\(2048K\)")

    def test_promotion_by_age(self):
        for threshold in (0, 3):
            self.assertEqual(self.first_promotion(f"-XX:SurvivorRatio=2 -XX:MaxTenuringThreshold={threshold}", 300),
                             threshold)

    def test_promotion_by_dynamic_age(self):
        self.assertEqual(self.first_promotion("-XX:SurvivorRatio=2", 1500), 1)

    def test_large_objects_start_out_old(self):
        self.assertEqual(logged(self.HEAP, "large 4000").events("young")[0]["old_before"], 0)
        self.assertEqual(logged(f"{self.HEAP} -XX:PretenureSizeThreshold=3m",
                                "large 4000").events("young")[0]["old_before"], 4000 * 1024 + 16)

    def test_without_the_promotion_guarantee_a_full_collection_comes_instead(self):
        run = logged(self.HEAP, "replace 16000")
        self.assertTrue(run.events("full"))
        self.assertFalse(run.flagged("promotion_failure"))

    def test_a_failed_promotion_is_mended_by_a_full_collection(self):
        run = logged(f"{self.HEAP} -XX:+VerifyHeap", "surge 17000", status=1)
        failed = run.flagged("promotion_failure")[0]
        self.assertEqual(run.lines[run.lines.index(failed) + 1]["event"], "full")
        self.assertIn("Promotion failed", run.text)

    def test_the_heap_grows_from_xms_as_far_as_it_must(self):
        pauses = logged("-Xms8m -Xmx256m", "survive 20000").events("young", "full")
        self.assertLessEqual(pauses[0]["heap_capacity"], 8 * MB)
        self.assertTrue(20 * MB < pauses[-1]["heap_capacity"] < 100 * MB)


class Parallel(unittest.TestCase):
    def test_workers(self):
        for flags, full in (("-XX:+UseParNewGC", False), ("-XX:+UseParallelGC", True),
                            ("-XX:+UseParallelGC -XX:-UseParallelOldGC", False)):
            text = Logged(f"{flags} -XX:ParallelGCThreads=3 -Xmx16m", "Pressure replace 7000").text
            self.assertIn("Using 3 workers of 3 for evacuation", text)
            self.assertIn("Pause Full", text)
            self.assertEqual("Using 3 workers of 3 for full compaction" in text, full)

    def eden_growth(self, flags):
        text = logged(f"-XX:+UseParallelGC -Xms64m -Xmx400m {flags}", "replace 10000").text
        sizes = [int(size) for size in re.findall(r"Eden: \d+K\((\d+)K\)", text)]
        return sizes[-1] / sizes[0]

    def test_adaptive_sizing(self):
        self.assertGreater(self.eden_growth(""), 1.5)
        self.assertEqual(self.eden_growth("-XX:GCTimeRatio=0"), 1)
        self.assertLess(self.eden_growth("-XX:MaxGCPauseMillis=1"), 0.5)

    def test_overhead_limit(self):
        flags = "-XX:+UseParallelGC -Xmx8m -XX:GCTimeLimit=30 -XX:GCHeapFreeLimit=20"
        self.assertIn("GC overhead limit exceeded", logged(flags, "creep 1", status=1).result.stderr)
        self.assertIn("Java heap space", logged(f"{flags} -XX:-UseGCOverheadLimit", "creep 1", status=1).result.stderr)

    def test_a_leak_of_small_objects_ends_at_the_overhead_limit(self):
        flags = ["-XX:+UseParallelGC", "-XX:+Deterministic", "-Xms20m", "-Xmx20m", "-cp", classes("vm/classic")]
        self.assertIn("GC overhead limit exceeded", vm(*flags, "LinkedFiller", status=1).stderr)
        self.assertIn("Java heap space", vm(*flags, "HeapFiller", status=1).stderr)


class ConcurrentMarkSweep(unittest.TestCase):
    HEAP = "-XX:+UseConcMarkSweepGC -Xms24m -Xmx24m -Xmn2m"

    def test_cycles_start_at_the_occupancy_and_free_without_a_full_collection(self):
        for percent in (50, 70):
            run = logged(f"{self.HEAP} -XX:CMSInitiatingOccupancyFraction={percent}", "replace 6000")
            first = run.events("cycle")[0]
            self.assertAlmostEqual(first["old_before"] / (22 * MB), percent / 100 + 0.08, delta=0.08)
            self.assertLess(first["old_after"], first["old_before"])
            self.assertFalse(run.events("full"))
            self.assertRegex(run.text, r"(?s)Pause Initial Mark.*Concurrent Mark.*Pause Remark.*Concurrent Sweep")

    def test_what_dies_during_a_cycle_floats_until_the_next(self):
        run = logged(f"{self.HEAP} -XX:CMSInitiatingOccupancyFraction=50", "replace 6000")
        live = logged(self.HEAP, "comb 6000").events("full")[0]["heap_after"]
        self.assertGreater(max(event["old_after"] for event in run.events("cycle")), live + MB / 2)

    def test_fragmentation_forces_a_full_collection_although_there_is_room(self):
        last = logged(f"{self.HEAP} -XX:CMSInitiatingOccupancyFraction=50", "comb 20000").events("full")[-1]
        self.assertEqual(last["cause"], "Allocation Failure")
        self.assertGreater(last["old_capacity"] - last["old_before"], 8 * MB)

    def full_collections(self, flags):
        run = logged(f"{self.HEAP} {flags}", "replace 19000")
        self.assertTrue(run.flagged("concurrent_mode_failure"))
        return "".join(kind[0]
                       for kind in re.findall(r"\[gc,phases *\] GC\(\d+\) (Sweep|Phase 4)", run.text)).replace("P", "C")

    def test_concurrent_mode_failure_compacts_as_often_as_asked(self):
        self.assertRegex(self.full_collections(""), "^C+$")
        self.assertRegex(self.full_collections("-XX:CMSFullGCsBeforeCompaction=2"), "^(S{0,2}C)*S{0,2}$")
        self.assertIn("SSC", self.full_collections("-XX:CMSFullGCsBeforeCompaction=2"))
        self.assertIn("SSS", self.full_collections("-XX:-UseCMSCompactAtFullCollection"))


class G1(unittest.TestCase):
    HEAP = "-XX:+UseG1GC -Xms48m -Xmx48m"

    def test_marking_leads_to_mixed_collections(self):
        run = logged(self.HEAP, "replace 16000")
        self.assertRegex(run.text,
                         r"(?s)\(Concurrent Start\).*Concurrent Mark Cycle.*Pause Remark.*Pause Cleanup.*\(Mixed\)")
        self.assertTrue(any(event["old_after"] < event["old_before"] for event in run.events("mixed")))

    def test_mixed_collections_take_the_most_garbage_first(self):
        # The short goal spreads the regions over several pauses.
        run = logged(f"{self.HEAP} -XX:MaxGCPauseMillis=1 -XX:InitiatingHeapOccupancyPercent=40", "uneven 24000")
        freed = [event["old_before"] - event["old_after"] for event in run.events("mixed")]
        self.assertEqual(freed[0], max(freed))
        self.assertGreater(freed[0], 2 * freed[-1])

    def test_the_pause_goal_limits_what_a_pause_takes_on(self):
        def longest(goal):
            pauses = logged(f"-XX:+UseG1GC -Xms64m -Xmx64m -XX:MaxGCPauseMillis={goal}",
                            "replace 16000").events("young", "mixed")
            return max(event["duration"] for event in pauses[len(pauses) // 2:])
        self.assertLess(longest(2), longest(200) / 1.5)

    def test_humongous_objects_start_a_marking_that_frees_them(self):
        run = logged(self.HEAP, "buffers 1500")
        self.assertIn("Pause Young (Concurrent Start) (G1 Humongous Allocation)", run.text)
        self.assertTrue(any(event["heap_after"] < event["heap_before"] - 10 * MB for event in run.events("phase")))

    def test_evacuation_failure_and_then_a_full_collection(self):
        run = logged("-XX:+UseG1GC -Xms16m -Xmx16m -XX:+VerifyHeap", "surge 4000", status=1)
        self.assertRegex(run.text, r"(?s)To-space exhausted.*Pause Full \(G1 Compaction Pause\)")


class Basic(unittest.TestCase):
    def test_semispace_has_half_the_heap(self):
        logged("-XX:GC=markcompact -Xmx16m", "survive 10000")
        self.assertIn("OutOfMemoryError", logged("-XX:GC=semispace -Xmx16m", "survive 10000", status=1).result.stderr)

    def test_mark_sweep_fragments_where_mark_compact_does_not(self):
        logged("-XX:GC=markcompact -Xmx16m", "fragment 6000")
        self.assertIn("Java heap space", logged("-XX:GC=marksweep -Xmx16m", "fragment 6000", status=1).result.stderr)


class EveryCollector(unittest.TestCase):
    def test_racing_threads_lose_nothing_and_both_logs_agree(self):
        program = f"Mutator {150_000 if SAMPLED else 300_000} 8000"
        expected = hotspot("-cp", classes("vm/memory"), *program.split()).stdout
        flags = ("-Xms16m -Xmx16m -Xmn1m -XX:MaxTenuringThreshold=1 -XX:CMSInitiatingOccupancyFraction=5 "
                 "-XX:InitiatingHeapOccupancyPercent=5")
        for name, collector in COLLECTORS.items():
            with self.subTest(name):
                run = Logged(f"{collector} {flags} -XX:ParallelGCThreads=2 -XX:+VerifyHeap", program)
                self.assertEqual(run.result.stdout, expected)
                text, events = (heapsift_json("gc", log) for log in (run.text_log, run.event_log))
                self.assertEqual((text["collector"], events["collector"]), (name, name))
                self.assertEqual(events["pauses"], len(run.events("young", "mixed", "full", "remark", "phase")))
                for key in ("pauses", "full_gcs"):
                    self.assertEqual(text[key], events[key])
                for key in ("pause_total_s", "pause_max_s"):
                    self.assertAlmostEqual(text[key], events[key], delta=1e-4)
