"""How many programs of fixtures/scenarios get their label as the verdict, on each JDK."""

import shutil
import unittest

from score import judge
from support import IN_CI, SAMPLED, THOROUGH
from support.scenarios import cases, dumps_of

# For each value of the column `when`, how many verdicts must be right with the log and from the dump alone.
LEAST_RIGHT = {"always": (22, 19), "ci": (80, 72)}
# A run's timing decides where a program fails, so a culprit may be missed.
MOST_CULPRITS_MISSED = {"always": 1, "ci": 2}

slow = unittest.skipUnless(IN_CI or THOROUGH, "HEAPSIFT_THOROUGH is not set")


class Scores(unittest.TestCase):
    def check(self, when, version):
        chosen = cases(when)
        dumps = dumps_of([case["name"] for case in chosen], version)
        self.addCleanup(shutil.rmtree, dumps)
        for with_log, least in zip((True, False), LEAST_RIGHT[when]):
            with self.subTest(with_log=with_log):
                outcomes = [judge(case, dumps, with_log) for case in chosen]
                table = "\n" + "\n".join(outcome.line for outcome in outcomes)
                self.assertGreaterEqual(sum(outcome.is_right for outcome in outcomes), least, table)
                self.assertFalse(any(outcome.is_confidently_wrong for outcome in outcomes), table)
                missed = sum(not outcome.names_culprit for outcome in outcomes)
                self.assertLessEqual(missed, MOST_CULPRITS_MISSED[when], table)


class OnJdk17(Scores):
    def test_every_case_runs_at_some_time(self):
        self.assertEqual({case["when"] for case in cases()}, set(LEAST_RIGHT))

    def test_the_quick_cases(self):
        self.check("always", 17)

    @slow
    def test_the_other_cases(self):
        self.check("ci", 17)


@slow
class OnJdk25(Scores):
    def test_the_quick_cases(self):
        self.check("always", 25)

    @unittest.skipIf(SAMPLED, "a sanitized build gets these cases on JDK 17 only")
    def test_the_other_cases(self):
        self.check("ci", 25)
