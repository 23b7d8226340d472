"""GC rules are held against all of the dump's own run, or not at all."""

import re
import unittest
from datetime import datetime, timedelta

from gate_support import check, java, saved
from support import scratch

NO_FULL = "gc: {max_full_gcs: 0}"


def shifted(text, seconds):
    return re.sub(r"(?m)(?<=^\[)[\d-]+T[\d:.]+", lambda date: (
        datetime.fromisoformat(date[0]) + timedelta(seconds=seconds)).isoformat(timespec="milliseconds"), text)


class GcRules(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # The second JVM finds the first one's log, and rotates it.
        cls.folder = scratch()
        cls.dump, cls.log, cls.whole = (cls.folder / name for name in ("app.hprof", "gc.log", "whole.txt"))
        rotated = f"-Xlog:gc*:file={cls.log}::filesize=8k,filecount=30"
        java("Collecting", cls.folder / "first.hprof", 2, 30, flags=[rotated])
        java("Collecting", cls.dump, 5, 1, flags=[rotated, f"-Xlog:gc*:file={cls.whole}:time,uptime,level,tags"])
        cls.text = cls.whole.read_text()

    def refusal(self, text):
        return check(self.dump, NO_FULL, "--gc-log", saved(text, "gc.log"), status=2)

    def test_the_rotated_files_of_the_run_are_read(self):
        self.assertNotIn("System.gc()", self.log.read_text())
        rule, = check(self.dump, NO_FULL, "--gc-log", self.log, status=1)["rules"]
        self.assertEqual(rule["actual"], 5)

    def test_names_of_jdk_8_and_logrotate(self):
        lines = self.text.splitlines(keepends=True)
        for older, current in ("gc.log.0", "gc.log.1.current"), ("gc.log-20260301", "gc.log"):
            folder = scratch()
            (folder / older).write_text("".join(lines[:-40]))
            (folder / current).write_text("".join(lines[-40:]))
            (folder / "gc.log.bak").write_text(self.text)
            rule, = check(self.dump, NO_FULL, "--gc-log", folder / current, status=1)["rules"]
            self.assertEqual(rule["actual"], 5)

    def test_a_log_that_lacks_collections(self):
        alone = saved(self.text[self.text.index("GC(7)"):], "gc.log")
        self.assertIn("lacks earlier collections", check(self.dump, NO_FULL, "--gc-log", alone, status=2))
        self.assertIn("whose ids it skips", self.refusal(re.sub(r"(?m)^.*GC\([1-4]\).*\n", "", self.text)))
        check(self.dump, "heap: {max: 1GB}", "--gc-log", alone)

    def test_lines_that_were_not_understood(self):
        self.assertIn("not understood", self.refusal(re.sub(r"(System.gc\(\)\) \d+M->.*)ms", r"\1", self.text)))
        self.assertIn("not understood", self.refusal(re.sub(r"(?m)^.*System.gc.*ms\n", "", self.text)))

    def test_wrapped_lines_are_joined(self):
        wrapped = re.sub(r"(.{100})(?=.)", "\\1\n", self.text).encode("utf-16")
        rule, = check(self.dump, NO_FULL, "--gc-log", saved(wrapped, "gc.log"), status=1)["rules"]
        self.assertEqual(rule["actual"], 5)

    def test_a_log_of_another_run(self):
        self.assertRegex(self.refusal(shifted(self.text, 45)), "another run.*after the dump")
        self.assertRegex(self.refusal(shifted(self.text, -45)), "another run.*before the dump")
        self.assertRegex(self.refusal(self.text.replace("Max Capacity: 128M", "Max Capacity: 1G")), "another.*limit")
        self.assertRegex(check(self.folder / "first.hprof", NO_FULL, "--gc-log", self.log, status=2),
                         "another run.*collection for a heap dump")

    def test_the_rules_agree_with_the_log(self):
        pauses = re.findall(r"Pause (\w+) \((?!Heap Dump).* ([\d.]+)ms", self.text)
        longest, full = max(float(pause[1]) for pause in pauses), sum(pause[0] == "Full" for pause in pauses)
        budget = "gc: {max_pause: %sms, max_full_gcs: %s, min_throughput: %s%%}"
        check(self.dump, budget % (longest, full, 1), "--gc-log", self.whole)
        tighter = budget % (f"{longest - 0.001:.3f}", full - 1, 99.99)
        rules = check(self.dump, tighter, "--gc-log", self.whole, status=1)["rules"]
        self.assertEqual([rule["passed"] for rule in rules], [False] * 3)
