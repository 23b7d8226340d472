"""Logs as they really arrive give the numbers of the clean log, and bad input gets a clear error."""

import csv
import gzip
import io
import json
import random
import re

import counting
from gc_support import MB, NAMES, GcTest, events_of, own_log, path_of, report_of, text_of
from support import heapsift, heapsift_json, scratch

SAMPLES = ["8-cms-failures", "8-g1-mixed", "8-cms-verbose", "17-g1-humongous", "21-g1-spike", "25-zgc-stalls"]
NOISE = ["[INFO] [worker-1] batch 40 done in 3.585ms (Pause requested)", "[GC-monitor] 12 of 30", "\tat a.B.c(B.java:1)",
         '{"level":"info","event":"exit"}', "[main] Using G1", "array [1, 2", "<b>done]</b>", "", "[info] Pause for 12ms", "--- [      main] [CMS] saved",
         "[1] Using Parallel streams", "[2] Failed to allocate a buffer of 16M", "[Pause for 100 ms]"]

OPENJ9 = """<?xml version="1.0" ?>
<verbosegc xmlns="http://www.ibm.com/j9/verbosegc">
<initialized id="1" timestamp="2026-01-01T10:00:00.000">
  <attribute name="maxHeapSize" value="0x4000000" />
</initialized>
""" + "".join(f"""<exclusive-start id="2" timestamp="2026-01-01T10:00:0{second}.000" intervalms="1.0">
  <response-info lastname="a &lt;b&gt; thread" />
</exclusive-start>
{trigger}
<gc-start type="{kind}">
  <mem-info free="400" total="1000">
    <mem type="nursery" free="0" total="400">
      <mem type="survivor" free="0" total="100" />
    </mem>
  </mem-info>
</gc-start>
<gc-end type="{kind}" durationms="1.000">
  <mem-info free="900" total="1000" />
</gc-end>
<exclusive-end timestamp="2026-01-01T10:00:0{second}.250" durationms="250.000" />
""" for second, kind, trigger in [(1, "scavenge", '<af-start id="3" />'), (2, "global", '<sys-start reason="explicit" />')])


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def with_noise(text):
    noises = random.Random(1)
    lines = text.splitlines()
    noisy = [line + "\n" + noises.choice(NOISE) if noises.random() < 0.2 else line for line in lines]
    return "\n".join(NOISE + noisy + NOISE)


def docker_json(line):
    return json.dumps({"log": line + "\n", "stream": "stdout"}).replace(">", "\\u003e").replace("<", "\\u003c")


CHANGES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip members": lambda text: gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode()),
    "hole of zeros": lambda text: "\0" * 600_000 + text,
    "no last line end": str.rstrip,
    "docker": lambda text: each_line(text, docker_json),
    "compose": lambda text: each_line(text, lambda line: f"\x1b[36mapp-1  |\x1b[0m {line}"),
    "kubernetes": lambda text: each_line(text, lambda line: f"2026-01-02T03:04:05.123456789Z stdout F {line}"),
    "kubectl": lambda text: each_line(text, lambda line: f"[pod/app-1/main] {line}"),
    "journald": lambda text: each_line(text, lambda line: f"Jan 02 03:04:05 host java[812]: {line}"),
    "journald json": lambda text: each_line(text, lambda line: json.dumps({"_PID": "812", "MESSAGE": line})),
}


class MessyLogs(GcTest):
    def test_changes_of_form(self):
        logs = {name: text_of(name) for name in SAMPLES}
        logs["openj9"] = OPENJ9
        logs["own"] = heapsift("gc", path_of("8-g1-mixed"), "--events").stdout
        for name, text in logs.items():
            clean = report_of(text)
            for change, apply in CHANGES.items():
                with self.subTest(log=name, change=change):
                    self.assertEqual(report_of(apply(text)), clean)

    def test_decimal_commas(self):
        for name in SAMPLES:
            text = text_of(name)
            self.assertEqual(events_of(re.sub(r"(?<=\d)\.(?=\d)", ",", text)), events_of(text), name)

    def test_application_output(self):
        for name in set(SAMPLES) - {"21-g1-spike"}:
            self.assert_same(report_of(with_noise(text_of(name))), report_of(text_of(name)), name)
        text = text_of("21-g1-spike")
        self.assert_figures(report_of(with_noise(text)), counting.count(text))

    def test_cut_anywhere(self):
        for name in ["8-parallel-leak", "21-parallel-explicit"]:
            text = text_of(name)
            total, cuts = counting.count(text)["pauses"], random.Random(1)
            for cut in (cuts.randrange(len(text) // 3, len(text) * 2 // 3) for _ in range(10)):
                self.assertIn(report_of(text[:cut])["pauses"] + report_of(text[cut:])["pauses"], [total - 1, total])

    def test_first_line_without_its_time(self):
        text = text_of("8-parallel-leak")
        self.assertEqual(report_of(text[text.index("[GC") :])["elapsed_s"], report_of(text)["elapsed_s"])

    def test_cut_gzip(self):
        report = report_of(path_of("17-g1-leak").read_bytes()[:8000])
        self.assertGreater(report["pauses"], 10)
        self.assertRegex(report["notes"][-1], "end is missing")

    def test_rotated_set_in_any_order(self):
        undated = re.sub(r"(?m)^\[[^\]]*\]", "", text_of("17-g1-leak"))
        for text in [text_of("17-g1-leak"), undated, text_of("8-parallel-leak"), text_of("21-g1-spike")]:
            lines, folder = text.splitlines(keepends=True), scratch()
            size = len(lines) // 3 + 1
            for number, name in enumerate(["gc.log.2", "gc.log.0", "gc.log"]):
                (folder / name).write_text("".join(lines[number * size :][:size]))
            paths = sorted(folder.iterdir())
            for order in [paths, paths[::-1], paths + paths[:1]]:
                self.assertEqual(heapsift_json("gc", *order), report_of(text))

    def test_several_runs_in_one_file(self):
        names = ["8-g1-mixed", "17-g1-leak", "17-g1-quiet", "8-serial-promote", "8-parallel-leak", "25-zgc-quiet"]
        alone = [report_of(text_of(name)) for name in names]
        together = report_of("".join(map(text_of, names)))
        self.assert_figures(together, {key: sum(report[key] for report in alone)
                                       for key in ["runs", "pauses", "full_gcs", "pause_total_s", "elapsed_s"]})
        self.assertEqual(together["floor"], alone[4]["floor"])

    def test_restart_without_a_header(self):
        report = report_of("90.000: [GC 9K->1K(9K), 0.5 secs]\n99.500: [GC 9K->1K(9K), 0.5 secs]\n"
                           "0.500: [GC 9K->1K(9K), 0.5 secs]\n9.500: [GC 9K->1K(9K), 0.5 secs]\n")
        self.assert_figures(report, {"runs": 2, "elapsed_s": 20.0, "throughput": 0.9, "collector": "unknown"})


class Records(GcTest):
    def test_concurrent_phase_inside_a_record(self):
        [event] = events_of(
            "5.000: [GC 5.000: [ParNew (promotion failed): 90K->90K(90K), 0.2 secs]5.200: [CMS5.300: "
            "[CMS-concurrent-mark: 0.1/0.9 secs] [Times: user=9.00 sys=0.00, real=0.90 secs]\n"
            " (concurrent mode failure): 800K->300K(900K), 1.0 secs] 890K->300K(990K), [CMS Perm : 7K->6K(9K)], 1.25 secs]"
            " [Times: user=1.20 sys=0.01, real=1.25 secs]\n")
        self.assert_figures(event, {"event": "full", "time": 5, "duration": 1.25, "user": 1.2, "old_after": 300 << 10,
                                    "heap_before": 890 << 10, "metaspace_after": 6 << 10,
                                    "flags": ["promotion_failure", "concurrent_mode_failure"]})

    def test_shenandoah_on_jdk_8(self):
        report = report_of("1.000: [Pause Init Mark, start]\n1.002: [Pause Init Mark, 2.000 ms]\n"
                           "1.100: [Pause Final Mark (process weakrefs), 3.000 ms]\n"
                           "1.200: [Concurrent cleanup 90M->20M(128M), 0.100 ms]\n")
        self.assert_figures(report, {"collector": "shenandoah", "pauses": 2, "pause_total_s": 0.005})
        self.assertEqual(report["floor"]["end"], 20 * MB)

    def test_openj9(self):
        self.assert_figures(report_of(OPENJ9), {"collector": "openj9", "pauses": 2, "full_gcs": 1, "heap_max": 64 * MB})
        young, full = events_of(OPENJ9)
        self.assert_figures(young, {"date": "2026-01-01T10:00:01.000Z", "heap_before": 500, "heap_after": 100})
        self.assert_figures(full, {"time": 1, "cause": "System.gc()"})

    def test_zgc_without_pause_lines_claims_no_throughput(self):
        report = report_of("[1.000s][info][gc] GC(0) Garbage Collection (Warmup) 30M(30%)->10M(10%)\n")
        self.assert_figures(report, {"collector": "zgc", "concurrent_cycles": 1, "pauses": 0, "throughput": None,
                                     "allocated_more": True})

    def test_time_zone(self):
        [event] = events_of("[2024-03-01T00:30:00.500+0130] GC(7) Pause Full (Why) 2M->1M(4M) 500.000ms\n")
        self.assertEqual(event["date"], "2024-02-29T23:00:00.000Z")

    def test_lines_not_understood_are_reported_once(self):
        text = "GC(0) Pause Young 2M->1M(4M) 1.0ms\n" + "".join(f"GC({n}) Pause Young 2M->1M(4M) soon\n" for n in (1, 2, 3))
        self.assertEqual(len(re.findall(r"not understood: 3 .*line 2", heapsift("gc", "-", input=text).stdout)), 1)
        self.assertIn("not understood: 3", heapsift("gc", "-", "--events", input=text).stderr)

    def test_hostile_cause_stays_text(self):
        text = 'GC(0) Pause Full (=1+"\x1b[2J<b>,\\) 2M->1M(4M) 1.0ms\n'
        self.assertEqual(events_of(text)[0]["cause"], "1+___2J_b___")


class Events(GcTest):
    def test_events_read_back_to_the_same_figures(self):
        for name in NAMES:
            with self.subTest(name):
                original = heapsift_json("gc", path_of(name))
                again = report_of(heapsift("gc", path_of(name), "--events").stdout)
                keys = ["collector", "pauses", "full_gcs", "pause_total_s", "elapsed_s", "allocated", "heap_max"]
                self.assert_figures(again, {key: original[key] for key in keys})
                self.assertEqual([finding["kind"] for finding in again["findings"]],
                                 [finding["kind"] for finding in original["findings"]])

    def test_csv_holds_the_events(self):
        text = text_of("8-cms-failures")
        rows = list(csv.DictReader(io.StringIO(heapsift("gc", "-", "--format", "csv", input=text).stdout)))
        self.assertEqual([(row["event"], float(row["duration"]), row["flags"].split()) for row in rows],
                         [(event["event"], event["duration"], event.get("flags", [])) for event in events_of(text)])


class Errors(GcTest):
    def assert_refused(self, message, *arguments, **options):
        result = heapsift("gc", *arguments, status=2, **options)
        self.assertRegex(result.stderr, message)
        self.assertEqual(result.stdout, "")

    def test_no_events(self):
        for text in ["", "\n".join(NOISE).replace("exit", "login"), "[0.003s][info][gc] Using G1\n[1.000s][info][gc,heap,exit] Heap\n"]:
            for options in [[], ["--events"]]:
                self.assert_refused(r"(?s)no GC events.*-Xlog:gc.*PrintGCDetails", "-", *options, input=text)

    def test_other_files(self):
        self.assert_refused("missing.log", "missing.log")
        self.assert_refused("heap dump", "-", input="JAVA PROFILE 1.0.2\0")
        self.assert_refused("version 1", "-", input=own_log([]).replace("1", "2"))

    def test_damaged_gzip(self):
        data, path = bytearray(path_of("17-g1-leak").read_bytes()), scratch() / "gc.log.gz"
        data[-6] ^= 1
        path.write_bytes(data)
        self.assert_refused(r"gc\.log\.gz.*damaged near byte", path)

    def test_copy_of_a_log(self):
        copy = scratch() / "gc.log"
        copy.write_text(text_of("17-g1-quiet"))
        self.assert_refused("copies of one log", copy, path_of("17-g1-quiet"))

    def test_empty_file_in_a_set(self):
        empty = scratch() / "gc.log"
        empty.touch()
        self.assertRegex(heapsift_json("gc", empty, path_of("17-g1-quiet"))["notes"][0], r"without GC events.*gc\.log")
