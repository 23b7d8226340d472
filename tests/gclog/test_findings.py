"""Findings on real logs, and the floor's shape on logs whose live data is known by construction."""

import random
import re

from gc_support import MB, NAMES, GcTest, findings_of, own_log, path_of, report_of, text_of
from support import heapsift, heapsift_json

# The finding, a log that shows it, and the JVM's own words for each occurrence where it has some.
SHOWN = [
    ("rising_floor", "17-g1-leak", None),
    ("rising_floor", "8-parallel-leak", None),
    ("full_gc_thrash", "17-g1-leak", None),
    ("full_gc_thrash", "8-parallel-leak", None),
    ("promotion_failure", "8-serial-spike", r"\(promotion failed\)"),
    ("concurrent_mode_failure", "8-cms-failures", r"\(concurrent mode failure\)"),
    ("concurrent_mode_failure", "11-cms-failures", None),
    ("concurrent_mode_failure", "17-shenandoah-promote", None),
    ("evacuation_failure", "17-g1-leak", "To-space exhausted"),
    ("evacuation_failure", "8-g1-mixed", r"\(to-space exhausted\)"),
    ("humongous_allocation", "8-g1-mixed", r"\(G1 Humongous Allocation\)"),
    ("humongous_allocation", "17-g1-humongous", None),
    ("allocation_stall", "25-zgc-stalls", r"(Allocation|Relocation) Stall \((?!ZWorker)"),
    ("allocation_stall", "17-shenandoah-promote", "Failed to allocate"),
    ("metaspace_pressure", "17-g1-classes", None),
    ("system_gc", "21-parallel-explicit", "(System.gc())"),
    ("premature_promotion", "8-serial-promote", None),
    ("starved_pause", "17-serial-starved", None),
]


def collections(live, count=200, kind="full", noise=0, step=10.0, garbage=100):
    """`live` gives megabytes from the share of the run that has passed."""
    noises = random.Random(1)
    for number in range(count):
        after = int((live(number / (count - 1)) + noises.uniform(0, noise)) * MB)
        yield {"event": kind, "id": number, "time": step * (number + 1), "duration": 0.1, "cause": "Allocation Failure",
               "heap_before": after + garbage * MB, "heap_after": after}


def floor_of(events):
    return report_of(own_log(events, heap_max=1000 * MB))["floor"]


class Findings(GcTest):
    def test_each_on_a_real_log(self):
        for kind, name, words in SHOWN:
            with self.subTest(kind=kind, log=name):
                report = heapsift_json("gc", path_of(name))
                finding = findings_of(report)[kind]
                self.assertRegex(finding["evidence"], r"\d")
                self.assertTrue(finding["advice"])
                self.assertLessEqual(finding["time_s"], report["elapsed_s"])
                if words:
                    self.assertEqual(finding["count"], len(re.findall(words, text_of(name))))

    def test_no_sentence_contradicts_another(self):
        for name in NAMES:
            with self.subTest(name):
                text = " ".join(heapsift("gc", path_of(name)).stdout.split())
                if "no sign of trouble" in text:
                    self.assertNotRegex(text, r"rises|rising|climbing|spike|ran out|Throughput [1-8]?\d\.")
                if "no tuning of the collector will help" in text and " failure" in text:
                    self.assertIn("Tuning helps only once the live data fits", text)

    def test_a_log_that_ends_as_before_an_error_is_not_called_sound(self):
        *earlier, last = collections(lambda _: 100, count=20)
        again = {**last, "id": 20, "time": last["time"] + 0.1, "heap_before": last["heap_after"]}
        text = heapsift("gc", "-", input=own_log([*earlier, last, again], heap_max=1000 * MB)).stdout
        self.assertIn("memory ran out", text)
        self.assertNotIn("no sign of trouble", text)

    def test_quiet_logs_show_none(self):
        for name in ["17-g1-quiet", "25-zgc-quiet"]:
            self.assertEqual(heapsift_json("gc", path_of(name))["findings"], [], name)

    def test_advice_suits_the_collector(self):
        for name, flag in {"8-cms-failures": "-XX:CMS", "17-shenandoah-promote": "-XX:Shenandoah"}.items():
            self.assertIn(flag, findings_of(heapsift_json("gc", path_of(name)))["concurrent_mode_failure"]["advice"])

    def test_out_of_memory_event(self):
        report = report_of(own_log([{"event": "out_of_memory", "time": 2, "area": "direct", "requested": 3 * MB}]))
        self.assertRegex(findings_of(report)["out_of_memory"]["evidence"], r"direct.*3\.0 MB")

    def test_text_report(self):
        text = heapsift("gc", path_of("17-g1-leak")).stdout
        for part in ["Throughput", "The live floor is rising", "Pauses by cause", "metaspace", "live floor"]:
            self.assertIn(part, text)
        self.assertRegex(text, "[\u2801-\u28ff]")


class Floor(GcTest):
    def test_real_leak(self):
        # Churn keeps one array in sixteen.
        for name in ["17-g1-leak", "8-parallel-leak"]:
            report = heapsift_json("gc", path_of(name))
            self.assertEqual((report["floor"]["shape"], report["ends_in_thrash"]), ("climb", True))
            self.assertAlmostEqual(report["floor"]["rise_survival"], 1 / 16, delta=0.015)

    def test_real_shapes(self):
        for name, key, shape in [("21-g1-spike", "floor", "spike"), ("8-serial-spike", "floor", "spike"),
                                 ("17-g1-quiet", "floor", "plateau"), ("8-cms-failures", "floor", "plateau"),
                                 ("17-g1-classes", "metaspace_floor", "climb")]:
            self.assertEqual(heapsift_json("gc", path_of(name))[key]["shape"], shape, name)

    def test_zgc_floor_is_what_it_marked(self):
        # The cache holds 20 MB, while the heap after a cycle is often twice that.
        self.assertAlmostEqual(heapsift_json("gc", path_of("25-zgc-stalls"))["floor"]["peak"] / MB, 21, delta=3)

    def test_slope_and_time_left(self):
        for count in [200, 20000]:
            floor = floor_of(collections(lambda share: 100 + 400 * share, count, noise=10, step=2000 / count))
            self.assertEqual(floor["shape"], "climb")
            self.assertAlmostEqual(floor["slope"] / MB, 0.2, delta=0.01)
            self.assertAlmostEqual(floor["time_left_s"], 2500, delta=150)
            self.assertLess(len(floor["points"]), 1100)

    def test_final_thrash_does_not_flatten_the_slope(self):
        thrash = [{"event": "full", "time": 2001 + n, "duration": 0.95, "heap_before": 991 * MB, "heap_after": 990 * MB}
                  for n in range(5000)]
        climb = list(collections(lambda share: 90 + 800 * share))
        floor = floor_of(climb + thrash)
        self.assertEqual(floor["shape"], "climb")
        self.assertAlmostEqual(floor["slope"] / MB, 0.4, delta=0.02)

    def test_shapes(self):
        for shape, live in [("plateau", lambda share: 300), ("plateau", lambda share: min(600, 2000 * share)),
                            ("plateau", lambda share: 100 + 600 * (share * 4.99 % 1)), ("plateau", lambda share: 500 - 300 * share),
                            ("spike", lambda share: 100 + max(0, share - 0.9) * 7000)]:
            self.assertEqual(floor_of(collections(live, noise=20))["shape"], shape)
        self.assertEqual(floor_of(collections(lambda share: 100 + 400 * share, count=3))["shape"], "unknown")

    def test_young_collections_prove_no_rise(self):
        self.assertEqual(floor_of(collections(lambda share: 100 + 400 * share, kind="young"))["shape"], "unknown")
        sawtooth = list(collections(lambda share: 100 + 600 * (share * 3.9 % 1), kind="young"))
        for event in sawtooth:
            event["event"] = "full" if event["heap_after"] < 112 * MB else "young"
        self.assertEqual(floor_of(sawtooth)["shape"], "plateau")


def run_of(*steps):
    """Each step is a kind, the seconds and megabytes of allocation since the last, and the megabytes left."""
    time, used = 0, 0
    for number, (kind, seconds, allocated, left) in enumerate(steps):
        time += seconds
        yield {"event": kind, "id": number, "time": time, "duration": 0.01, "cause": "Allocation Failure",
               "heap_before": (used + allocated) * MB, "heap_after": left * MB}
        used = left


LOAD = [("young", 0.1, 20, left) for left in (10, 20, 30, 40, 50)]


class StartUp(GcTest):
    def test_the_later_rise_is_measured_apart(self):
        floor = floor_of(run_of(*LOAD, *[("full", 1, 100, 50 + 5 * n) for n in range(1, 7)]))
        self.assert_figures(floor, {"shape": "climb", "startup": 50 * MB, "startup_most": 55 * MB, "startup_s": 0.51,
                                    "end": 80 * MB, "end_is_exact": True, "later_survival": 0.05})
        self.assertGreaterEqual(floor["base"], 50 * MB)

    def test_a_lull_ends_it_where_as_much_stays_afterwards(self):
        work = [("full", 0.1, 20, 60 + 10 * n) for n in range(1, 9)]
        self.assertEqual(floor_of(run_of(*LOAD, ("young", 1, 20, 60), *work))["startup"], 50 * MB)

    def test_none_in_a_steady_rise_or_a_log_that_begins_later(self):
        self.assertIsNone(floor_of(run_of(*[("full", 1, 100, 10 * n) for n in range(1, 20)]))["startup"])
        slowing = [("full", 1, 100, 20 * min(n, 10) + 8 * max(n - 10, 0)) for n in range(1, 21)]
        self.assertIsNone(floor_of(run_of(*slowing))["startup"])
        self.assertIsNone(floor_of(list(collections(lambda share: 300))[5:])["startup"])


class Plateau(GcTest):
    def test_needs_proof(self):
        for why, steps in {
            "two floors that differ": [("full", 1, 100, 57), ("young", 1, 100, 70), ("full", 1, 100, 67)],
            "one floor": [("young", 1, 300, 60), ("full", 1, 300, 52)],
            "little allocation": [("full", 1, 2, 50)] * 6,
            "a small but steady rise": [("full", 1, 20, 50 + n // 2) for n in range(14)],
            "an overstated floor, then a true one": [("full", 1, 100, 55), ("remark", 1, 100, 90), ("mixed", 1, 10, 80),
                                                     ("young", 1, 100, 85), ("full", 1, 100, 75)],
            "a rise that is let go at the end": [*[("full", 1, 100, 50 + 9 * n) for n in range(20)], ("full", 1, 1, 2)],
            "rising lows under much garbage": [("cycle", 1, 100, 50 + n // 2 + n % 3 * 40) for n in range(60)],
            "a rise under garbage that lessens": [("cycle", 1, 100, 50 + n + 2 * max(min(n, 40 - n), 0) * (n > 15))
                                                  for n in range(56)],
            "the heap's limit": [("full", 1, 900, 900)] + [("full", 100, 90, 950)] * 40,
        }.items():
            self.assertNotEqual(floor_of(run_of(*LOAD, *steps))["shape"], "plateau", why)

    def test_with_proof(self):
        for steps in [("full", 1, 40, 52)] * 4, [("full", 1, 200, 52)] * 2, [("young", 1, 50, 55)] * 12:
            floor = floor_of(run_of(*LOAD, *steps))
            self.assertEqual((floor["shape"], floor["end_is_exact"]), ("plateau", steps[0][0] == "full"))


class Sentences(GcTest):
    CLIMB = [("full", 10, 300, 100 + 20 * n) for n in range(43)]
    THRASH = [("full", 0.02, 20, 950)] * 5

    def evidence(self, kind, *steps):
        return findings_of(report_of(own_log(run_of(*steps), heap_max=1000 * MB)))[kind]["evidence"]

    def test_a_short_rise_in_a_long_run(self):
        text = self.evidence("rising_floor", *self.CLIMB, *self.THRASH, ("full", 28 * 3600, 1, 950))
        self.assertRegex(text, r"takes about [67] min \d+ s of the run's 28 h")

    def test_how_the_log_ends(self):
        self.assertIn("The log ends with", self.evidence("full_gc_thrash", *self.CLIMB, *self.THRASH))
        freed = self.evidence("full_gc_thrash", *self.CLIMB, *self.THRASH, ("full", 1, 1, 30))
        self.assertNotIn("The log ends with", freed)
        self.assertIn("fell to 30.0 MB", freed)
