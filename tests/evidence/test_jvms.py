"""The readers on what real JVMs print, and growth matched to its owner in a dump."""

import functools
import os
import re
import resource
import unittest
from pathlib import Path

from support import heapsift, heapsift_json, javac, jdk, run, scratch
from texts import MB, histograms, saved

VERSIONS = 8, 17, 21, 25


@functools.lru_cache(maxsize=None)
def classes():
    return javac(Path(__file__).with_name("Depot.java"), home=jdk(8))


@functools.lru_cache(maxsize=None)
def depot(version, mode, *flags):
    folder = scratch()
    result = run(jdk(version) / "bin/java", "-Xmx64m", "-XX:TieredStopAtLevel=1", "-XX:NativeMemoryTracking=summary",
                 "-Dpassword=hunter2", *(flags or ["-XX:+UseSerialGC"]), "-cp", classes(), "Depot", mode, "hunter2",
                 cwd=folder, status=None if mode == "crash" else 0, env={**os.environ, "JAVA_OPTIONS": "hunter2"},
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    return folder, result.stdout


def rows_of(report):
    return {row["area"]: row for row in report["process"]["rows"]}


class Readers(unittest.TestCase):
    def test_histograms(self):
        for version in VERSIONS:
            with self.subTest(version):
                report = heapsift_json("analyze", *depot(version, "leak")[0].glob("histogram*"))
                first = report["suspects"][0]
                self.assertEqual((report["verdict"]["kind"], first["class"], first["count"]),
                                 ("leak", "Depot$Parcel", 7500))

    def test_native_memory_and_the_memory_map(self):
        for version in VERSIONS:
            with self.subTest(version):
                folder = depot(version, "leak")[0]
                rows = rows_of(heapsift_json("analyze", folder / "summary", folder / "smaps", folder / "flags"))
                code = re.search(r"Code \(reserved=\d+KB, committed=(\d+)KB", (folder / "summary").read_text())[1]
                resident = sum(map(int, re.findall(r"^Rss: +(\d+)", (folder / "smaps").read_text(), re.MULTILINE)))
                self.assertEqual((rows["code"]["bytes"], rows["total"]["bytes"]), (int(code) * 1024, resident * 1024))
                self.assertEqual((rows["heap"]["figure"], rows["heap"]["limit"]), ("resident", 64 * MB))
                self.assertTrue(30 * MB < rows["heap"]["bytes"] <= 64 * MB)
                self.assertAlmostEqual(rows_of(heapsift_json("analyze", folder / "diff"))["direct"]["growth"], 8 * MB,
                                       delta=MB)

    def test_thread_dumps(self):
        for version in VERSIONS:
            folder, count = depot(version, "leak")
            for file in folder.glob("threads*"):
                with self.subTest(version=version, file=file.name):
                    groups = heapsift_json("analyze", file, "--top", "0")["thread_groups"]
                    self.assertTrue(any(group["name"].startswith("exec-*") for group in groups))
                    self.assertNotIn("hunter2", str(groups))
                    # Thread.print also lists the threads that the JVM hides, such as the compiler's.
                    listed = len(re.findall(r'^".*" #\d+ ', file.read_text(), re.MULTILINE)) or int(count)
                    self.assertEqual(sum(group["count"] for group in groups), listed)

    def test_crash_logs(self):
        for version, collector in (8, "Parallel"), (17, "Z"), (21, "G1"), (25, "Serial"):
            with self.subTest(version):
                folder, console = depot(version, "crash", f"-XX:+Use{collector}GC", "-XX:+CrashOnOutOfMemoryError")
                log, = folder.glob("hs_err*")
                report = heapsift_json("analyze", log)
                self.assertEqual([file["kind"] for file in report["files"]], ["crash_log"])
                self.assertEqual((report["verdict"]["kind"], report["verdict"]["area"]), ("inconclusive", "heap"))
                self.assertTrue(48 * MB < report["crash"]["collections"][-1]["heap_after"] <= 64 * MB)
                self.assertEqual(report["memory"][0]["limit"], 64 * MB)
                self.assertIn("hunter2", log.read_text(errors="replace"))
                for format in "json", "text", "html":
                    self.assertNotIn("hunter2", heapsift("analyze", log, "--format", format, "--top", "0").stdout)
                self.assertEqual(heapsift_json("analyze", saved(out=console))["crash"]["kind"], "heap")


class WithADump(unittest.TestCase):
    @staticmethod
    def verdict(version, mode):
        folder = depot(version, mode)[0]
        return heapsift_json("analyze", folder / "a.hprof", *folder.glob("histogram*"))["verdict"]

    def test_a_small_leak_is_found_beside_large_data_of_the_same_class(self):
        for version in 8, 25:
            verdict = self.verdict(version, "leak")
            self.assertEqual((verdict["kind"], verdict["owner"]), ("leak", "Depot.delivered"))

    def test_a_filling_cache_and_a_level_heap_are_no_leaks(self):
        for mode in "cache", "level":
            self.assertEqual(self.verdict(17, mode)["kind"], "healthy")

    def test_of_two_dumps_the_earlier_is_the_baseline(self):
        folder = depot(21, "leak")[0]
        report = heapsift_json("analyze", folder)
        kinds = {Path(file["path"]).name: file["kind"] for file in report["files"]}
        self.assertEqual((kinds["a.hprof"], kinds["z.hprof"], report["verdict"]["owner"]),
                         ("dump", "baseline", "Depot.delivered"))
        self.assertEqual(report["since_baseline"],
                         heapsift_json("analyze", folder / "a.hprof", "--baseline",
                                       folder / "z.hprof")["since_baseline"])
        self.assertNotIn("hunter2", str(report))

    def test_histograms_of_another_program_are_not_weighed(self):
        other = saved(h=histograms([5000 * step for step in range(6)]))
        report = heapsift_json("analyze", depot(17, "level")[0] / "a.hprof", other)
        self.assertEqual(report["verdict"]["kind"], "healthy")
        self.assertIn("not those of the dump", report["files"][1]["set_aside"])
