"""A gate must never pass by accident: what is not understood is status 2, with the line."""

import unittest

from gate_support import KB, MB, check, saved
from support import FIXTURES, handmade, heapsift

HEAP = "heap: {max: 1GB}\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(50))

REFUSED = [
    ("", 1, "empty"),
    ("# nothing yet\n", 1, "empty"),
    ("{}", 1, "empty"),
    ("version: 1\nclasses: []\nfail_on: []", 1, "empty"),
    (HEAP + "owners:\n", 2, "owners is empty"),
    (HEAP + "gc: {}", 2, "gc sets no limit"),
    (HEAP + "version: 2", 2, "version 1"),
    (HEAP + "owner: []", 2, "unknown key 'owner'.*did you mean 'owners'"),
    ("heap:\n  max: 1GB\n  max_grwth: 5%", 3, "did you mean 'max_growth'"),
    ("heap:\n  max: 1KB\n  max: 1GB", 3, "repeated; it is also on line 2"),
    (HEAP + "HEAP: {max: 1GB}", 2, "repeated"),
    (HEAP + "---\nheap: {max: 1}", 2, "second document"),
    ("heap: 200MB", 1, "takes the keys max, max_growth"),
    ("heap: {max:200MB}", 1, "colon"),
    ("heap: {max: 1,5GB}", 1, "comma"),
    ("heap:\n  max: 1,5GB", 2, "comma"),
    ("heap:\n\tmax: 1GB", 2, "tabs"),
    ("heap:\n  max:\n", 2, "not nothing"),
    ('heap: {max: "1GB\\0"}', 1, "takes a size"),
    (HEAP.encode() + b"# gr\xf6\xdfe\n", 2, "UTF-8"),
    *[(f"\nheap: {{max: {size}}}", 2, "takes a size") for size in ("200XB", "-1MB", "5%", "1.5", "1e9", ".inf", "[1GB]", "9" * 30)],
    *[(f"heap: {{max_growth: {growth}}}", 1, "takes a percentage") for growth in ("5", "0.05", "5%%", "5ms", "-5%", "1e9%")],
    *[(f"gc: {{max_pause: {pause}}}", 1, "takes a time") for pause in ("200", "200MB", "2m")],
    *[(f"gc: {{min_throughput: {share}}}", 1, "takes a percentage") for share in ("95", "0.95", "101%")],
    ("gc: {max_full_gcs: 1.5}", 1, "whole number"),
    ("classes:\n  - {max_instances: 0}", 2, "no 'match'"),
    ("classes:\n  - {match: shop.Order}", 2, "sets no limit"),
    ("classes:\n  - {match: shop.Order, max_growth: 5%}", 2, "unknown key"),
    ("classes:\n  - match: *.Order\n    max_instances: 0", 2, "quote a pattern"),
    ("classes:\n  - {match: shop.Order, max_instances: 99, optional: maybe}", 2, "true or false"),
    ("classes:\n  - max_instances: 0\n    match: shop.Ordre", 3, "no class matches.*'shop.Order'"),
    ("classes:\n  - {match: Nothing, max_instances: 0, optional: false}", 2, "no class matches"),
    ("owners:\n  - {match: shop.Shop.byID, max_retained: 1GB}", 2, "no reference field.*'shop.Shop.byId'"),
    ("owners:\n  - {match: shop.Shop, max_retained: 1GB}", 2, "no reference field"),
    *[(f"classes: [{{match: '{pattern}', optional: true, max_instances: 0}}]", 1, "match takes one name")
      for pattern in ("", "shop/Order", "shop.Order, shop.Shop", "shop.Order\u00a0", r"shop\..*")],
    ("version:\u00a01\n" + HEAP, 2, "no-break spaces"),
    (HEAP + "fail_on: [leaks]", 2, "fail_on takes"),
    ("heap:\n  max: 1GB\n  max_growth: 5%", 3, "needs --baseline"),
    ("owners:\n  - {match: Nothing.x, optional: true, max_growth: 5%}", 2, "needs --baseline"),
    ("direct: {max_growth: 1MB}", 1, "needs --baseline"),
    ("direct: {max: 5%}", 1, "takes a size"),
    ("owners:\n  - {match: Shop.byId, max_retained: 1GB, tolerance: 1KB}", 2, "goes with max_growth"),
    ("owners:\n  - {match: Shop.byId, max_growth: 5%, tolerance: 5%}", 2, "takes a size"),
    (HEAP + "gc: {max_full_gcs: 0}", 2, "needs --gc-log"),
    (BOMB, 1, "unknown key"),
    ("heap: &loop {max: *loop}", 1, "not a mapping"),
    ("\nheap: " + "[" * 100000, 2, "nested"),
    ("fail_on: [" + ", ".join(f"&a{i} leak" for i in range(5000)) + "]", 1, "anchors"),
    ("fail_on: [" + "leak, " * 5000 + "]", 1, "at most 1000 rules"),
]


class BudgetInput(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dump = saved(handmade.shop().whole(), "shop.hprof")

    def test_refusals(self):
        for budget, line, message in REFUSED:
            with self.subTest(budget[:80]):
                self.assertRegex(check(self.dump, budget, status=2), f"budget.yaml:{line}: .*{message}")

    def test_a_huge_file_is_refused(self):
        self.assertIn("too large", check(self.dump, HEAP + "#" * MB, status=2))

    def test_budgets_as_people_save_them(self):
        text = "heap:\n  max: 1.5MB\nclasses:\n  - match: shop.Order\n    max_retained: 64KB\n"
        expected = check(self.dump, text)
        self.assertEqual([rule["limit"] for rule in expected["rules"]], [1.5 * MB, 64 * KB])
        for variant in ["\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16"), text.rstrip(), text + "...\n",
                        text.replace("1.5MB", "'1536 kb'").replace("max", "Max").replace("64KB", "64KiB  # why")]:
            self.assertEqual(check(self.dump, variant), expected, variant)

    def test_anchors_work(self):
        rules = check(self.dump, "heap: {max: &all 1GB}\nclasses: [{match: Order, max_retained: *all}]")["rules"]
        self.assertEqual([rule["limit"] for rule in rules], [1024 * MB] * 2)

    def test_optional_excuses_only_absence(self):
        budget = "classes: [{match: %s, max_instances: 0, optional: true}]"
        check(self.dump, budget % "Nothing")
        check(self.dump, budget % "shop.Order", status=1)

    def test_incomplete_inputs(self):
        cut = saved(self.dump.read_bytes()[:-500], "cut.hprof")
        self.assertIn("truncated", check(cut, HEAP, status=2))
        self.assertIn("truncated", check(self.dump, HEAP, "--baseline", cut, status=2))
        self.assertIn("truncated", heapsift("check", "--init", cut, status=2).stderr)
        log = (FIXTURES / "gclogs/17-g1-leak.log.gz").read_bytes()
        self.assertIn("cut off", check(self.dump, "gc: {max_pause: 1min}", "--gc-log", saved(log[:len(log) // 2], "gc.gz"), status=2))

    def test_the_budget_must_be_given_and_is_never_overwritten(self):
        budget = saved(HEAP)
        self.assertIn("--budget is missing", heapsift("check", self.dump, status=2).stderr)
        heapsift("check", self.dump, "--budget", budget.with_name("missing.yaml"), status=2)
        heapsift("check", self.dump, "--budget", budget, "-o", budget, status=2)
        heapsift("check", "--init", self.dump, "--budget", budget, status=2)
        self.assertEqual(budget.read_text(), HEAP)
