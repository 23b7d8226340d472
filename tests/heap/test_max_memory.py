"""--max-memory bounds the resident size and changes no result."""

import os
import unittest

from support import BUILD, HEAPSIFT, ROOT, heapsift, jdk, run, scratch


def analyze(dump, *options):
    """The report, and the peak resident size in MiB."""
    folder = scratch()
    command = [HEAPSIFT, "analyze", dump, "--format", "json", "--top", 0, "--index", folder / "index", *options]
    report = run("/usr/bin/time", "-f", "%M", "-o", folder / "peak", *command).stdout
    assert sorted(os.listdir(folder)) == ["index", "peak"]
    tree = heapsift("dominators", folder / "index", "--depth", 4, "--format", "json").stdout
    return report + tree, int((folder / "peak").read_text()) / 1024


class MaxMemory(unittest.TestCase):
    def test_same_results_in_less_memory(self):
        dump = scratch() / "service.hprof"
        run(jdk() / "bin/java", "-Xmx1g", ROOT / "tests/bench/HeapShapes.java", "service", 2, dump)
        free, free_peak = analyze(dump)
        bounded, bounded_peak = analyze(dump, "--max-memory", "48MB")
        self.assertEqual(bounded, free)
        if "HEAPSIFT_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text():
            self.skipTest("a sanitizer's own memory is beyond our control")
        self.assertGreater(free_peak, 48)
        self.assertLessEqual(bounded_peak, 48)

    def test_a_limit_that_cannot_be_kept_is_refused(self):
        self.assertIn("at least 32.0 MB", heapsift("analyze", "x.hprof", "--max-memory", "1MB", status=2).stderr)
