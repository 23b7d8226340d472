"""Budgets and baselines that release 0.1.0 wrote, whose owner sizes left shared data out."""

import functools
import re
import unittest

from gate_support import SAMPLES, check, java
from support import heapsift, scratch

BUDGET = (SAMPLES / "portal-budget-1.yaml").read_text()
BASELINE = SAMPLES / "portal-baseline-1.json"
GROWTH = "owners: [{match: Portal.client, max_growth: 256KB}, {match: Portal.archive, max_growth: 256KB}]"


@functools.lru_cache(maxsize=None)
def portal(*changes):
    dump = scratch() / "portal.hprof"
    java("Portal", dump, *changes)
    return dump


def failed(dump, budget, *options):
    """The rules on fields of the class Portal that fail, by field."""
    rules = check(dump, budget, *options, status=None)["rules"]
    return {rule["owner"].rpartition(".")[2]: rule for rule in rules
            if not rule["passed"] and "Portal." in rule["rule"]}


class GeneratedBudget(unittest.TestCase):
    def test_what_another_rule_limits_is_left_to_it(self):
        for budget in BUDGET, "\ufeff" + BUDGET.replace("\n", "\r\n"):
            self.assertEqual(list(failed(portal(), budget)), ["client"])

    def test_a_limit_that_was_wrong_fails_with_the_upgrade_step(self):
        rule = failed(portal(), BUDGET)["client"]
        self.assertIn("write the budget again with `heapsift check --init`", rule["remark"])
        check(portal(), heapsift("check", "--init", portal()).stdout)

    def test_growth_still_fails(self):
        self.assertIn("context", failed(portal("pages"), BUDGET))
        self.assertIn("server", failed(portal("routes"), BUDGET))

    def test_nothing_is_left_to_a_rule_that_is_gone(self):
        budget = "".join(line for line in BUDGET.splitlines(True) if not re.search("context|handler|pages", line))
        self.assertIn("server", failed(portal(), budget))

    def test_any_other_budget_limits_the_whole_size(self):
        title = heapsift("check", "--init", portal()).stdout.partition("\n")[0]
        for first_line in "", title:
            rule = failed(portal(), first_line + "\n" + BUDGET.partition("\n")[2])["server"]
            self.assertIn("2.0 MB is also held from elsewhere", rule["remark"])


class Baseline(unittest.TestCase):
    def test_what_was_charged_to_a_thread_is_no_growth(self):
        check(portal(), GROWTH, "--baseline", BASELINE)

    def test_growth_of_that_part_fails_with_its_own_amount(self):
        rule = failed(portal("watches"), GROWTH, "--baseline", BASELINE)["client"]
        self.assertAlmostEqual(rule["actual"], 1_024_000, delta=50_000)

    def test_data_that_moved_from_another_field_is_growth(self):
        self.assertIn("archive", failed(portal("move"), GROWTH, "--baseline", BASELINE))
