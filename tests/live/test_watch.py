"""`watch`, on programs whose label is true by construction. tests/bench/watch has the longer trials on Tomcat."""

import json
import os
import unittest

from live_support import PATIENT, SOURCE, container, java, open_folder
from support import HEAPSIFT, heapsift_json, on_terminal, scratch

LINE = next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if "// the line" in text)
# Small buffers give the recorder many samples in a short time.
SAMPLED = "-XX:TLABSize=8k", "-XX:-ResizeTLAB"


class Verdicts(unittest.TestCase):
    def watch(self, jvm):
        """On a busy machine it takes longer to get the histograms."""
        for seconds in 5, 15, 45:
            self.kept = scratch()
            report = heapsift_json("watch", jvm.pid, "--for", f"{seconds}s", "--every", f"{seconds / 10}s",
                                   "--keep", self.kept, *PATIENT)
            if report["watch"]["histograms"] >= 7:
                break
        self.assertEqual((jvm.is_alive(), jvm.printed()), (True, ""))
        jvm.end()
        return report

    def test_a_leak_in_a_container_has_its_field_and_its_line(self):
        tmp = open_folder()
        report = self.watch(container(self, f"mount --bind {tmp} /tmp", *SAMPLED, kind="leak"))
        self.assertEqual((report["verdict"]["kind"], report["suspects"][0]["owner"]), ("leak", "Service.receipts"))
        self.assertIn(f"Service.java:{LINE}", json.dumps(report["suspects"][0]["sites"]))
        self.assertEqual(heapsift_json("analyze", self.kept)["verdict"], report["verdict"])
        self.assertNotIn("hunter2", json.dumps(report))
        self.assertEqual(os.listdir(tmp), ["hsperfdata_nobody"])

    def test_its_healthy_twin_is_not_dumped(self):
        report = self.watch(java(self, kind="steady"))
        self.assertEqual((report["verdict"]["kind"], report["watch"]["dumped"]), ("healthy", False))

    def test_a_cache_that_is_filling(self):
        verdict = self.watch(java(self, kind="cache"))["verdict"]
        self.assertEqual((verdict["kind"], verdict["time_left"]), ("healthy", None))
        self.assertRegex(json.dumps(verdict), r"will hold about 4\d\.\d MB at its bound")

    def test_a_cache_whose_bound_does_not_fit(self):
        verdict = self.watch(java(self, "-Dentries=1000000", kind="cache"))["verdict"]
        self.assertEqual(verdict["kind"], "overflow")
        self.assertGreater(verdict["time_left"], 0)

    def test_leaks_outside_the_heap(self):
        for kind, area in ("threads", "threads"), ("direct", "direct"), ("classes", "metaspace"):
            with self.subTest(kind):
                verdict = self.watch(java(self, kind=kind))["verdict"]
                self.assertEqual((verdict["kind"], verdict["area"]), ("leak", area))


class Display(unittest.TestCase):
    def test_a_terminal_shows_the_levels(self):
        jvm = java(self, "-XX:MaxMetaspaceSize=12m")
        shown = on_terminal(HEAPSIFT, "watch", jvm.pid, "--for", "200ms", *PATIENT)
        self.assertRegex(shown, r"Heap floor +[\d.]+ MB of 9\d\.\d MB")
        self.assertRegex(shown, r"Threads +\d+")
