"""Runs unittest for CTest, which by itself shows a skipped test as passed.

usage: python3 -m support.ctest_main SKIPS_FILE UNITTEST_ARGUMENT...

Each skip is added to SKIPS_FILE with its reason. The exit status is 77 if nothing but skips happened.
"""

from __future__ import annotations

import sys
import unittest

ALL_SKIPPED = 77


class Result(unittest.TextTestResult):
    """Notes whether anything passed. `testsRun` cannot tell, as it counts some kinds of skips and not others."""

    has_passed = False

    def addSuccess(self, test):
        super().addSuccess(test)
        self.has_passed = True

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        self.has_passed |= err is None


class Runner(unittest.TextTestRunner):
    resultclass = Result


def main() -> int:
    result = unittest.main(None, argv=["unittest", "-v", *sys.argv[2:]], testRunner=Runner, exit=False).result
    with open(sys.argv[1], "a") as skips:
        skips.writelines(f"Skipped {test.id()}: {reason}\n" for test, reason in result.skipped)
    if not result.wasSuccessful():
        return 1
    if result.has_passed:
        return 0
    if result.skipped:
        return ALL_SKIPPED
    print("No test was found.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
