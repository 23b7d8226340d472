"""`check` on a service with a stable owner of 20 MB and a small one that may grow."""

import json
import unittest
import xml.etree.ElementTree as xml

from gate_support import MB, SAMPLES, check, java, saved
from support import FIXTURES, heapsift, heapsift_json, scratch

RECEIPTS = "com.acme.Shop.receipts"
GROWTH = 'heap: {max_growth: 5%}\nowners: [{match: "com.acme.Shop.*", max_growth: 10%}]'


def failures(report):
    return {rule["rule"]: rule for rule in report["rules"] if not rule["passed"]}


class Check(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = scratch()
        cls.normal, cls.grown, cls.baseline, cls.log = (
            folder / name for name in ("normal.hprof", "grown.hprof", "baseline.json", "gc.log"))
        java("Shop", cls.normal, 200, flags=[f"-Xlog:gc*:file={cls.log}"])
        java("Shop", cls.grown, 200 + 2048)
        heapsift("baseline", cls.normal, "-o", cls.baseline)
        cls.first_budget = heapsift("check", "--init", cls.normal, "--baseline", cls.baseline).stdout

    def test_two_megabytes_beside_twenty_fail_and_are_named(self):
        for earlier in self.baseline, self.normal:
            report = check(self.grown, GROWTH, "--baseline", earlier, status=1)
            self.assertFalse(report["passed"])
            heap, owner = report["rules"]
            self.assertEqual((heap["passed"], heap["owner"], heap["limit"]), (False, RECEIPTS, 0.05))
            self.assertAlmostEqual(heap["actual"], 2 / 21, delta=0.01)
            self.assertEqual((owner["passed"], owner["owner"]), (False, RECEIPTS))
            self.assertEqual([step["via"] for step in owner["chain"]],
                             ["class com.acme.Shop", "static Shop.instance", "Shop.receipts"])

    def test_ten_reruns_pass(self):
        for _ in range(10):
            dump = scratch() / "rerun.hprof"
            java("Shop", dump, 200)
            for budget in GROWTH, self.first_budget:
                self.assertTrue(check(dump, budget, "--baseline", self.baseline)["passed"])
            dump.unlink()

    def test_the_first_budget_catches_the_growth(self):
        failed = failures(check(self.grown, self.first_budget, "--baseline", self.baseline, status=1))
        self.assertLessEqual({f"owners[{RECEIPTS}].max_retained", f"owners[{RECEIPTS}].max_growth"}, set(failed))
        self.assertFalse([name for name in failed if "catalog" in name])

    def test_a_first_budget_needs_only_what_it_was_given(self):
        check(self.normal, heapsift("check", "--init", self.normal).stdout)
        with_log = heapsift("check", "--init", self.normal, "--gc-log", self.log).stdout
        self.assertIn("gc.max_pause", [rule["rule"] for rule in check(self.normal, with_log, "--gc-log", self.log)["rules"]])

    def test_a_limit_is_met_to_the_byte(self):
        size = heapsift_json("analyze", self.normal)["heap"]["bytes"]
        check(self.normal, f"heap: {{max: {size}}}")
        rule, = check(self.normal, f"heap: {{max: {size - 1}}}", status=1)["rules"]
        self.assertEqual((rule["limit"], rule["actual"], rule["owner"]), (size - 1, size, "com.acme.Shop.catalog"))
        text = heapsift("check", self.normal, "--budget", saved(f"heap: {{max: {size - 1}}}"), status=1).stdout
        self.assertIn(f"{size:,} B, and the limit is {size - 1:,} B", text)

    def test_growth_in_bytes_and_shrinking(self):
        budget = f"owners: [{{match: {RECEIPTS}, max_growth: 1MB}}]"
        rule, = check(self.grown, budget, "--baseline", self.normal, status=1)["rules"]
        self.assertAlmostEqual(rule["actual"], 2 * MB, delta=0.1 * MB)
        self.assertEqual(check(self.normal, budget, "--baseline", self.grown)["rules"][0]["actual"], -rule["actual"])

    def test_an_owner_that_the_baseline_lacks_has_grown(self):
        stored = json.loads(self.baseline.read_text())
        stored["owners"] = [entry for entry in stored["owners"] if entry["owner"] != RECEIPTS]
        lacking = saved(json.dumps(stored), "baseline.json")
        check(self.normal, f"owners: [{{match: {RECEIPTS}, max_growth: 50%}}]", "--baseline", lacking, status=1)

    def test_files_of_version_1_still_work(self):
        budget = (SAMPLES / "budget-1.yaml").read_text()
        options = "--baseline", SAMPLES / "baseline-1.json", "--gc-log", self.log
        # The JDK's own part of the heap differs between releases.
        failed = set(failures(check(self.grown, budget, *options, status=1))) - {"heap.max_growth", "fail_on[leak]"}
        self.assertEqual(failed, {f"owners[{RECEIPTS}].max_retained", f"owners[{RECEIPTS}].max_growth"})

    def test_every_format_has_the_rule_and_the_chain(self):
        budget = saved("heap: {max: 1GB}\nclasses: [{match: Receipt, max_instances: 10}]")
        reports = {format: heapsift("check", self.grown, "--budget", budget, "--format", format, status=1).stdout
                   for format in ("text", "markdown",  "junit")}
        for format, report in reports.items():
            for part in "heap.max", "2,248", "Shop.receipts":
                self.assertIn(part, report, format)
        cases = {case.get("name"): case.find("failure") is None for case in xml.fromstring(reports["junit"]).iter("testcase")}
        self.assertEqual(cases, {"heap.max": True, "classes[Receipt].max_instances": False})

    def test_a_report_is_written_when_the_budget_is_broken(self):
        output = scratch() / "memory.xml"
        heapsift("check", self.grown, "--budget", saved("heap: {max: 1MB}"), "-o", output, status=1)
        self.assertEqual(xml.parse(output).find("testsuite").get("failures"), "1")

    def test_the_collection_for_the_dump_is_not_held_against_the_program(self):
        self.assertIn("Pause Full (Heap Dump Initiated GC)", self.log.read_text())
        check(self.normal, "gc: {max_full_gcs: 0}", "--gc-log", self.log)

    def test_another_layout_cannot_be_compared(self):
        wide = saved(self.baseline.read_text().replace('"reference_bytes": 4', '"reference_bytes": 8'), "baseline.json")
        self.assertIn("other sizes", check(self.normal, GROWTH, "--baseline", wide, status=2))

    def test_fail_on_follows_the_verdict(self):
        demo = FIXTURES / "demo"
        dump, options = demo / "orders.hprof.gz", ("--gc-log", demo / "orders.gc.log.gz", "--index", scratch() / "demo.db")
        leak, overflow = check(dump, "fail_on: [leak, overflow]", *options, status=1)["rules"]
        self.assertEqual((leak["passed"], leak["actual"], overflow["passed"]), (False, "leak", True))
        self.assertEqual(leak["owner"], heapsift_json("analyze", dump, *options)["suspects"][0]["owner"])
        check(self.normal, "fail_on: leak")
