"""The verdict on single programs of fixtures/scenarios, from real JVMs."""

import re
import unittest

from support import ROOT, heapsift, heapsift_json, jdk, run, scratch
from support.scenarios import dumps_of


class LookAlikes(unittest.TestCase):
    def test_what_tells_look_alikes_apart(self):
        cases = [("ClickPipeline", True, "leak", "consumers_fall_behind"), ("SpanExporter", True, "leak", "falls_behind"),
                 ("WebhookSender", False, "leak", "piled_up"), ("TopicReader", False, "leak", "piled_up"),
                 ("BulkLoader", True, "overflow", "fell_before"), ("ScriptHost", False, "healthy", "has_room")]
        dumps = dumps_of([case[0] for case in cases])
        for name, with_log, kind, rule in cases:
            with self.subTest(name):
                log = ["--gc-log", dumps / f"{name}.gc.log"] if with_log else []
                verdict = heapsift_json("analyze", dumps / f"{name}.hprof", *log)["verdict"]
                self.assertEqual(verdict["kind"], kind, verdict)
                self.assertIn(rule, [row["rule"] for row in verdict["rules"]])


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dumps = dumps_of(["OrderDesk", "MapTiles", "PhotoResizer", "ProfileService"])

    def verdict(self, name, *options):
        return heapsift_json("analyze", self.dumps / f"{name}.hprof", *options)["verdict"]

    def test_a_doubtful_verdict_names_the_commands_that_would_settle_it(self):
        verdict = self.verdict("OrderDesk")
        self.assertEqual((verdict["kind"], verdict["confidence"]), ("leak", "low"))
        for words in "OrderService.byId", "-Xmx192m", "jcmd PID GC.heap_dump /", "--baseline", "-Xlog:gc*":
            self.assertIn(words, " ".join(verdict["advice"]))

    def test_a_bound_gives_the_heap_that_would_do(self):
        # 12,000 tiles of 8 KB are 94 MB.
        advice = " ".join(self.verdict("MapTiles")["advice"])
        self.assertIn(int(re.search(r"-Xmx(\d+)m", advice)[1]), range(112, 160))

    def test_a_failed_request_is_the_first_suspect(self):
        first = heapsift_json("suspects", self.dumps / "PhotoResizer.hprof")["suspects"][0]
        self.assertEqual((first["owner"], first["retained"]), ("PhotoResizer.decode", 0))

    def test_a_truncated_dump_is_never_healthy(self):
        cut = scratch() / "cut.hprof"
        cut.write_bytes((self.dumps / "ProfileService.hprof").read_bytes()[:-100_000])
        verdict = heapsift_json("analyze", cut)["verdict"]
        self.assertNotEqual(verdict["kind"], "healthy")
        self.assertEqual(verdict["confidence"], "low")

    def test_an_index_alone_gives_the_same_verdict(self):
        index = scratch() / "tiles.db"
        whole = self.verdict("MapTiles", "--index", index)
        self.assertEqual(heapsift_json("analyze", index)["verdict"], whole)

    def test_a_baseline_finds_the_small_owner_that_grows(self):
        folder = scratch()
        run(jdk() / "bin/java", "-Xmx256m", ROOT / "tests/verdict/Kiosk.java", folder / "early.hprof", folder / "late.hprof")
        alone = heapsift_json("analyze", folder / "late.hprof")["verdict"]
        self.assertEqual((alone["kind"], alone["confidence"]), ("healthy", "low"))
        self.assertIn("a leak is not ruled out", alone["advice"][0])
        heapsift("baseline", folder / "early.hprof", "-o", folder / "early.json")
        for earlier in "early.hprof", "early.json":
            report = heapsift_json("analyze", folder / "late.hprof", "--baseline", folder / earlier)
            self.assertEqual((report["verdict"]["kind"], report["suspects"][0]["owner"]), ("leak", "Kiosk.receipts"))
        same = heapsift_json("analyze", folder / "late.hprof", "--baseline", folder / "late.hprof")["verdict"]
        self.assertEqual((same["kind"], same["confidence"]), ("healthy", "medium"))

    def test_the_manual_explains_every_rule_with_its_points(self):
        source = (ROOT / "analyzer/diagnose/rules.c").read_text()
        kinds = dict(re.findall(r"FACT\((\w+), \w+, (\w+),", (ROOT / "analyzer/diagnose/facts.h").read_text()))
        rows = re.findall(r"\{(LEAK|NEEDED)\((\w+), (\d+)\), \.all = \{FACT_(\w+)", source)
        self.assertTrue(rows)
        self.assertEqual(len(rows), source.count(".all ="))
        table = [(side, rule, points, kinds[fact].lower()) for side, rule, points, fact in rows]
        halves = (ROOT / "docs/verdict.md").read_text().split("| Against a leak |")
        manual = [(side, *row) for side, half in zip(("LEAK", "NEEDED"), halves)
                  for row in re.findall(r"^\| `(\w+)` \| (\d+) \| (\w+) \|", half, re.MULTILINE)]
        self.assertEqual(manual, table)
