"""A budget that passes means that the memory is within it, however the memory is wrapped or shared."""

import functools
import json
import re
import unittest

from gate_support import KB, MB, QUICK_JVM, SAMPLES, check, classes_of, java, saved
from support import heapsift, heapsift_json, javac, jdk, run, scratch

SERVICE = "com.acme.Desk$Service."
FIELDS = "cache", "timeouts", "pool", "writer", "timer"
GROWTH = json.dumps({"owners": [{"match": f"Service.{field}", "max_growth": "10%"} for field in FIELDS]})
OLD_BASELINE = SAMPLES / "desk-baseline-1.json"


@functools.lru_cache(maxsize=None)
def desk(*changes):
    dump = scratch() / "desk.hprof"
    java("Desk", dump, *changes)
    return dump


@functools.lru_cache(maxsize=None)
def baseline():
    return saved(heapsift("baseline", desk()).stdout, "baseline.json")


@functools.lru_cache(maxsize=None)
def first_budget():
    return heapsift("check", "--init", desk(), "--baseline", baseline()).stdout


def failed(report):
    return [rule["rule"] for rule in report["rules"] if not rule["passed"]]


def grown(earlier, later):
    rows = heapsift_json("diff", earlier, later, "--top", 0)["growth"]
    return {row["owner"]: row for row in rows if row["retained_delta"] > 200 * KB}


class Wrappers(unittest.TestCase):
    def test_the_field_that_grew_fails_and_no_other(self):
        for changes in ("timeouts",), ("pool",), ("writer",), ("timer",), ("cache", "gauge"):
            with self.subTest(changes):
                report = check(desk(*changes), GROWTH, "--baseline", baseline(), status=1)
                self.assertEqual(failed(report), [f"owners[Service.{changes[0]}].max_growth"])

    def test_the_size_has_the_queue(self):
        for field in "timeouts", "writer":
            rule, = check(desk(field), f"owners: [{{match: Service.{field}, max_retained: 1MB}}]", status=1)["rules"]
            self.assertTrue(3010 * 1000 < rule["actual"] < 3010 * 1200, rule["actual"])
            self.assertEqual(rule["chain"][-1]["via"], f"Desk$Service.{field}")

    def test_diff_names_the_field(self):
        for field in "timeouts", "pool", "writer", "timer":
            for earlier in baseline(), desk():
                with self.subTest(field=field, earlier=earlier.name):
                    rows = grown(earlier, desk(field))
                    self.assertEqual(list(rows), [SERVICE + field])
                    row = rows[SERVICE + field]
                    self.assertTrue(3000 * 1000 < row["retained_delta"] < 3000 * 1200, row["retained_delta"])
                    self.assertAlmostEqual(row["entries_delta"], 3000, delta=30)
                    self.assertIn(f"Desk$Service.{field}", [step["via"] for step in row["chain"]])

    def test_a_gauge_is_no_growth(self):
        self.assertEqual(grown(baseline(), desk("gauge")), {})
        for budget in GROWTH, first_budget():
            check(desk("gauge"), budget, "--baseline", baseline())


class BaselineOfVersion1(unittest.TestCase):
    def test_it_shows_no_false_growth(self):
        self.assertEqual(json.loads(OLD_BASELINE.read_text())["version"], 1)
        for dump in desk(), desk("gauge"):
            check(dump, GROWTH, "--baseline", OLD_BASELINE)
            self.assertEqual([name for name in grown(OLD_BASELINE, dump) if "acme" in name], [])
        check(desk(), "direct: {max_growth: 0}", "--baseline", OLD_BASELINE)

    def test_growth_behind_a_wrapper_still_fails(self):
        for changes in ("timeouts",), ("writer",), ("cache", "gauge"):
            report = check(desk(*changes), GROWTH, "--baseline", OLD_BASELINE, status=1)
            self.assertEqual(failed(report), [f"owners[Service.{changes[0]}].max_growth"])
        for field in "timeouts", "pool", "writer":
            self.assertEqual(list(grown(OLD_BASELINE, desk(field))), [SERVICE + field])
        check(desk("buffers"), "direct: {max_growth: 1MB}", "--baseline", OLD_BASELINE, status=1)


class DirectMemory(unittest.TestCase):
    def test_the_limits_are_on_the_capacities(self):
        budget = "direct: {max: 2MB, max_growth: 50%}"
        check(desk(), budget, "--baseline", baseline())
        size, growth = check(desk("buffers"), budget, "--baseline", baseline(), status=1)["rules"]
        self.assertAlmostEqual(size["actual"], 21 * MB, delta=64 * KB)
        self.assertAlmostEqual(growth["actual"], 20, delta=1)
        self.assertEqual({size["owner"], growth["owner"]}, {SERVICE + "buffers"})

    def test_an_index_alone_tells_it(self):
        heapsift("histogram", desk("buffers"))
        index = saved(desk("buffers").with_suffix(".hprof.heapsift.db").read_bytes(), "alone.db")
        check(index, "direct: {max: 2MB}", status=1)


class FirstBudget(unittest.TestCase):
    def test_it_catches_direct_memory(self):
        self.assertEqual(failed(check(desk("buffers"), first_budget(), "--baseline", baseline(), status=1)),
                         ["direct.max"])

    def test_it_catches_a_field_that_it_does_not_name(self):
        self.assertNotIn("spare", first_budget())
        rules = check(desk("spare"), first_budget(), "--baseline", baseline(), status=1)["rules"]
        rule, = (rule for rule in rules if rule["rule"] == "owners[com.acme.*].max_growth")
        self.assertEqual((rule["passed"], rule["owner"]), (False, SERVICE + "spare"))

    def test_it_names_no_numbered_class(self):
        self.assertIn("com.acme.Desk$Order", first_budget())
        self.assertNotRegex(first_budget(), r"\$\d|\$\$|Proxy")

    def test_a_tolerance_excuses_only_small_growth(self):
        budget = "owners: [{match: Service.spare, max_growth: 10%%, tolerance: %s}]"
        check(desk("spare"), budget % "500KB", "--baseline", baseline())
        check(desk("spare"), budget % "300KB", "--baseline", baseline(), status=1)


class NothingToCount(unittest.TestCase):
    def test_a_rule_on_an_interface_cannot_be_judged(self):
        self.assertIn("may be an interface",
                      check(desk(), "classes: [{match: Desk.Listener, max_instances: 10}]", status=2))


class Renames(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = scratch()
        source = re.sub(r"\blisteners\b", "observers", (SAMPLES / "Desk.java").read_text())
        (folder / "Desk.java").write_text(re.sub(r"\bpool\b", "reminders", source))
        cls.dump = folder / "renamed.hprof"
        javac(folder / "Desk.java", into=folder)
        run(jdk() / "bin/java", *QUICK_JVM, "-cp", folder, "com.acme.Desk", cls.dump, "observers")

    def test_the_message_gives_the_new_name(self):
        for old, new in ("listeners", "observers"), ("pool", "reminders"):
            message = check(self.dump, f"owners: [{{match: Service.{old}, max_retained: 1GB}}]",
                            "--baseline", baseline(), status=2)
            self.assertIn(f"renamed to '{SERVICE}{new}'", message)

    def test_growth_is_measured_from_the_old_name(self):
        check(self.dump, "owners: [{match: Service.reminders, max_growth: 1%}]", "--baseline", baseline())
        row = grown(baseline(), self.dump)[SERVICE + "observers"]
        self.assertEqual((row["entries_before"], row["entries_after"]), (200, 3200))


class OtherJdk(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.same, cls.grown = scratch() / "same.hprof", scratch() / "grown.hprof"
        for dump, changes in (cls.same, []), (cls.grown, ["spare"]):
            run(jdk(25) / "bin/java", *QUICK_JVM, "-cp", classes_of("Desk"), "com.acme.Desk", dump, *changes)

    def test_the_report_says_so_and_the_jdk_fails_nothing(self):
        report = check(self.same, first_budget(), "--baseline", baseline())
        self.assertRegex(report["jdk_change"], r"JDK 17\S*, and this dump of JDK 25")
        check(self.same, 'heap: {max_growth: 1%}\nowners: [{match: "*", max_growth: 64KB}]', "--baseline", baseline())
        self.assertNotIn("jdk_change", check(desk(), first_budget(), "--baseline", baseline()))

    def test_diff_names_the_field_though_a_cleaner_holds_its_queue(self):
        later = scratch() / "later.hprof"
        run(jdk(25) / "bin/java", *QUICK_JVM, "-cp", classes_of("Desk"), "com.acme.Desk", later, "writer", "timer")
        self.assertEqual(set(grown(self.same, later)), {SERVICE + "writer", SERVICE + "timer"})

    def test_the_application_still_fails(self):
        check(self.grown, "heap: {max_growth: 300KB}", "--baseline", baseline(), status=1)

    def test_a_baseline_with_no_release_in_it_is_told_by_its_fields(self):
        self.assertIn("another JDK", check(self.same, "heap: {max: 1GB}", "--baseline", OLD_BASELINE)["jdk_change"])
