"""`diff` and `baseline`, on two moments of one program."""

import gzip
import json
import unittest

from gate_support import KB, SAMPLES, java, saved
from support import handmade, heapsift, heapsift_json, scratch


class Growth(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = scratch()
        cls.earlier, cls.later, cls.baseline = folder / "earlier.hprof", folder / "later.hprof", folder / "baseline.json"
        java("Changes", cls.earlier, cls.later)
        heapsift("baseline", cls.earlier, "-o", cls.baseline)
        cls.report = heapsift_json("diff", cls.earlier, cls.later, "--top", 0)

    def test_the_verdict_blames_the_field_that_grew_and_not_its_class(self):
        report = heapsift_json("analyze", self.later, "--baseline", self.baseline)
        self.assertEqual(report["verdict"]["owner"], "com.acme.Changes.orders")
        self.assertNotIn(report["suspects"][0]["history"], ("from_the_start", "stopped_growing"))

    def test_growth_is_where_it_piles_up_and_nowhere_else(self):
        # The program's own arithmetic: how many blocks of 1,000 bytes each owner gains.
        blocks = {"Changes.orders": 3000, "Changes$User.history": 2000, "Changes.done": 1500,
                  "Changes$Mixed.rising": 1200, "Changes.lastEvent": 900, "Changes.log": 600,
                  "Changes.callbacks": 500, "Changes.scratch": 400}
        grown = {row["owner"]: row["retained_delta"] for row in self.report["growth"] if row["retained_delta"] > 100 * KB}
        self.assertEqual(set(grown), {"com.acme." + name for name in blocks})
        for name, count in blocks.items():
            # A StringBuilder doubles its array.
            self.assertTrue(1000 * count <= grown["com.acme." + name] < (2200 if "log" in name else 1200) * count, name)

    def test_an_owner_has_its_chain_and_its_entries(self):
        row = self.report["growth"][0]
        self.assertEqual([step["via"] for step in row["chain"]], ["class com.acme.Changes", "static Changes.orders"])
        self.assertEqual((row["entries_before"], row["entries_after"]), (300, 3300))

    def test_classes_have_counts_chains_and_stable_names(self):
        rows = {row["class"]: row for row in self.report["classes"]}
        for name, more, owner in [("com.acme.Changes$Order", 3000, "orders"), ("com.acme.Changes$$Lambda", 500, "callbacks")]:
            self.assertEqual((rows[name]["instances_delta"], rows[name]["owner"]), (more, "com.acme.Changes." + owner))
        self.assertIn("static Changes.orders", [step["via"] for step in rows["java.util.HashMap$Node"]["chain"]])
        self.assertNotIn("com.acme.Changes$Page", rows)

    def test_a_dump_has_not_grown_from_itself(self):
        report = heapsift_json("diff", self.baseline, self.earlier, "--top", 0)
        self.assertEqual((report["growth"], report["classes"]), ([], []))

    def test_a_baseline_or_an_index_serves_as_the_dump_does(self):
        text = self.baseline.read_text()
        for earlier, options in [
            (self.baseline, {}), (f"{self.earlier}.heapsift.db", {}), ("-", {"input": text}),
            (saved("\ufeff\r\n" + text.replace("\n", "\r\n"), "windows"), {}),
            (saved(gzip.compress(text.encode()), "baseline.json.gz"), {}),
        ]:
            self.assertEqual(heapsift_json("diff", earlier, self.later, "--top", 0, **options), self.report, earlier)

    def test_a_baseline_is_small_repeatable_and_has_no_addresses_or_contents(self):
        text = self.baseline.read_text()
        self.assertEqual(heapsift("baseline", self.earlier, "--index", scratch() / "other.db", "--threads", 1).stdout, text)
        self.assertLess(len(text), 100 * KB)
        self.assertNotRegex(text, "0x|xxxx|earlier.hprof")


class BadBaselines(unittest.TestCase):
    def test_each_fault_is_named(self):
        dump, text = saved(handmade.shop().whole(), "shop.hprof"), (SAMPLES / "baseline-1.json").read_text()
        line = next(line for line in text.splitlines(True) if "Shop.catalog" in line)
        for contents, message in [
            ("", "is empty"),
            (text[:600], r"baseline.json:\d+: .*not valid JSON"),
            (text + "}", "not valid JSON"),
            (text.replace(line, "<<<<<<< HEAD\n" + line), "baseline.json:20: "),
            (text.replace(line, line + line), "entry 6 of \"owners\".*repeats"),
            (text.replace('"version": 1', '"version": 3'), "version"),
            (text.replace('"owners"', '"other"'), '"owners" must be a list'),
            (text.replace('"depth": 2', '"depth": 7'), "depth"),
            (text.replace('"bytes": 16,', '"bytes": -16,'), "whole number"),
            (text.replace('"jvm"', '"mat"'), "--model mat"),
            (json.dumps(heapsift_json("histogram", dump)), "no baseline"),
            ('{"a":' + "[" * 100000, "not valid JSON"),
        ]:
            self.assertRegex(heapsift("diff", saved(contents, "baseline.json"), dump, status=2).stderr, message)
        self.assertIn("LATER must be a dump", heapsift("diff", dump, SAMPLES / "baseline-1.json", status=2).stderr)

    def test_a_truncated_dump_makes_no_baseline(self):
        cut, output = saved(handmade.shop().whole()[:-500], "cut.hprof"), scratch() / "baseline.json"
        self.assertIn("truncated", heapsift("baseline", cut, "-o", output, status=2).stderr)
        self.assertFalse(output.exists())
