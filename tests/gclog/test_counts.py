"""The figures agree with counts made elsewhere: the corpus's, a plain script's and the JVM's own."""

import csv
import itertools
import math
import os
import re
from pathlib import Path

import counting
from gc_support import LOGS, MB, NAMES, GcTest, path_of, report_of, text_of
from support import corpus, heapsift_json, javac, jdks, run, scratch

COLLECTORS = {"serial": "Serial", "parallel": "Parallel", "cms": "ConcMarkSweep", "g1": "G1", "zgc": "Z",
              "shenandoah": "Shenandoah"}
GENERATIONAL = {"zgc": "-XX:+ZGenerational", "shenandoah": "-XX:ShenandoahGCMode=generational"}
UNIFIED = [f"-Xlog:{tags}:file=gc.log:{decorators}:filecount=0" for tags, decorators in [
    ("gc*", "time,uptime,level,tags"), ("gc", "none"), ("gc*", "none"), ("gc", "utctime,pid,tid"),
    ("gc*=debug,safepoint", "timemillis,uptimenanos,hostname,tags"), ("gc*", "timenanos,level"), ("gc", "uptimemillis")]]
LEGACY = [f"-Xloggc:gc.log {flags}" for flags in [
    "-XX:+PrintGCDetails -XX:+PrintGCDateStamps", "", "-XX:-PrintGCCause", "-XX:+PrintGCDetails -XX:-PrintGCTimeStamps",
    "-XX:+PrintGCDetails -XX:+PrintHeapAtGC -XX:+PrintTenuringDistribution -XX:+PrintReferenceGC -XX:+PrintGCID",
    "-XX:+PrintGCDetails -XX:+PrintGCApplicationStoppedTime -XX:+CMSScavengeBeforeRemark -XX:+PrintAdaptiveSizePolicy"]]


class Counts(GcTest):
    def test_corpus(self):
        with open(corpus("gclogs", "expected.tsv")) as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self.assertTrue(rows)
        types = {"collector": str, "pauses": int, "full_gcs": int, "pause_total_s": float, "pause_max_s": float}
        for row in rows:
            with self.subTest(row["file"]):
                expected = {key: kind(row[key]) for key, kind in types.items() if row[key]}
                self.assert_figures(heapsift_json("gc", corpus("gclogs", row["file"])), expected)

    def test_fixtures(self):
        for name in NAMES:
            with self.subTest(name):
                expected = {"collector": name.split("-")[1], "runs": 1, "notes": []}
                self.assert_figures(heapsift_json("gc", path_of(name)), {**counting.count(text_of(name)), **expected})

    def test_a_repeated_zgc_pause_of_the_same_length_counts(self):
        text = text_of("25-zgc-stalls")
        pause = re.search(r"^.*Pause Mark End [\d.]+ms\n", text, re.M)[0]
        text = text.replace(pause, pause + pause.replace("Pause Mark End", "Concurrent Mark Continue") + pause, 1)
        self.assert_figures(report_of(text), counting.count(text))

    def test_percentiles(self):
        durations = sorted(duration for duration, _ in counting.unified_pauses(text_of("17-g1-leak")))
        report = heapsift_json("gc", path_of("17-g1-leak"))
        for key, share in {"pause_p50_s": 0.5, "pause_p90_s": 0.9, "pause_p99_s": 0.99}.items():
            self.assertAlmostEqual(report[key] / durations[math.ceil(share * len(durations)) - 1], 1, delta=0.001)
        self.assertEqual(sum(row["pauses"] for row in report["by_kind"]), len(durations))

    def test_allocation_is_what_the_program_made(self):
        # What follows the last collection is in no log.
        for name, megabytes in {"17-g1-quiet": 600, "8-serial-promote": 300, "8-cms-verbose": 200,
                                "17-shenandoah-promote": 400}.items():
            with self.subTest(name):
                self.assertAlmostEqual(heapsift_json("gc", path_of(name))["allocated"] / MB / megabytes, 1, delta=0.2)

    def test_fresh_logs(self):
        """Each collector of the newest JDK. HEAPSIFT_GC_JDKS, a list of homes, asks for every form on each of those."""
        homes = [Path(home) for home in os.environ.get("HEAPSIFT_GC_JDKS", "").split(os.pathsep) if home]
        if not homes and not jdks():
            self.skipTest("no JDK is installed")
        for home in homes or [jdks()[max(jdks())]]:
            folder = scratch()
            javac(LOGS / "Churn.java", home=home, into=folder)
            forms = UNIFIED if (home / "lib/modules").exists() else LEGACY
            variants = [(collector, []) for collector in COLLECTORS] + [(c, [flag]) for c, flag in GENERATIONAL.items()]
            for (collector, mode), form in itertools.product(variants, forms if homes else forms[:1]):
                with self.subTest(jdk=str(home), collector=collector, mode=mode, form=form):
                    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{COLLECTORS[collector]}GC", *mode, *form.split()]
                    self.check_fresh_log(home, folder, collector, flags)

    def check_fresh_log(self, home, folder, collector, flags):
        result = run(home / "bin/java", "-Xmx64m", "-Dcache=8", *flags, "Churn", "mixed", 200, cwd=folder, status=None)
        if re.search("Unrecognized VM option|not supported|Unknown -XX:Shenandoah", result.stdout + result.stderr):
            self.skipTest("this JDK lacks the collector")
        self.assertEqual(result.returncode, 0, result.stderr)
        log = folder / "gc.log"
        report = heapsift_json("gc", log)
        self.assert_figures(report, {**counting.count(log.read_text()), "collector": collector, "runs": 1, "notes": []})
        self.assertLess(report["elapsed_s"] or 0, 300)
        old = re.search(r"counter\t(?:MarkSweepCompact|PS MarkSweep|G1 Old Generation)\t(\d+)", result.stdout)
        if old:
            self.assertEqual(report["full_gcs"], int(old[1]))
