"""Logs that a console, a wrapper or a log viewer has changed give the clean log's figures, or name the cause."""

import csv
import gzip
import html
import io
import json
import os
import random
import re
import tarfile
import textwrap
import zipfile

from gc_support import MB, GcTest, events_of, findings_of, own_log, report_of, text_of
from support import heapsift, heapsift_json, scratch

SAMPLES = ["8-cms-failures", "8-g1-mixed", "8-parallel-leak", "8-serial-promote", "11-cms-failures", "17-g1-leak",
           "17-serial-starved", "17-shenandoah-promote", "21-parallel-explicit", "21-g1-spike", "25-zgc-stalls"]


def lines_of(text):
    return text.splitlines(keepends=True)


def prefixed(prefix):
    return lambda text: "".join(prefix.format(number // 1000, number % 1000) + line
                                for number, line in enumerate(lines_of(text)))


def as_csv(text, newest_first=False, **options):
    rows = [[1772359200000 + number, line, "orders-7d9f"] for number, line in enumerate(text.splitlines())]
    table = io.StringIO()
    csv.writer(table, **options).writerows([["timestamp", "message", "pod"], *(rows[::-1] if newest_first else rows)])
    return table.getvalue()


def wrapped(text, width):
    return "".join(line[start:start + width] + "\r\n"
                   for line in text.splitlines() for start in range(0, len(line) or 1, width))


def appended(text, first, second):
    lines = lines_of(text)
    return "".join(lines[:len(lines) // 3]).encode(first) + "".join(lines[len(lines) // 3:]).encode(second)


def undated(text):
    return re.sub(r"(?m)^\[\d{4}-[^]]*\]|\d{4}-\d\d-\d\dT[\d:.+]+: ", "", text)


def starts_of_collections(lines):
    start = re.compile(r"\) Pause (Young|Init Mark)[^>]*$|: \[GC \(A")
    return [number for number, line in enumerate(lines) if start.search(line)]


CHANGES = {
    "newest first": lambda text: "".join(lines_of(text)[::-1]),
    "csv": as_csv,
    "csv, newest first": lambda text: as_csv(text, newest_first=True, quoting=csv.QUOTE_ALL),
    "csv with semicolons": lambda text: as_csv(text, delimiter=";"),
    "tsv": lambda text: as_csv(text, delimiter="\t"),
    "json of an unknown shape": lambda text: json.dumps([{"body": line} for line in text.splitlines()],
                                                        indent=1).replace(">", "\\u003e"),
    "jenkins": prefixed("[2026-03-01T10:00:{:02}.{:03}Z] "),
    "teamcity": prefixed("[10:00:{:02}]\t[Step 1/2] "),
    "docker -t": prefixed("2026-03-01T10:00:{:02}.{:03}000000Z "),
    "journalctl -o short-monotonic": prefixed("[ 81{:02}.{:03}000] host java[812]: "),
    "tanuki": prefixed("INFO   | jvm 1    | 2026/03/01 10:00:{:02}.{:03} | "),
    "time of day": prefixed("10:00:{:02}.{:03}: "),
    "html": lambda text: "<pre>\n" + html.escape(text) + "</pre>\n",
    "html lines": lambda text: html.escape(text).replace(" ", "&nbsp;").replace("\n", "<br>\n"),
    "utf-16 appended": lambda text: appended(text, "utf-8", "utf-16-le"),
    "utf-16 appended with its mark": lambda text: appended(text, "utf-8", "utf-16"),
    "utf-8 appended": lambda text: appended(text, "utf-16", "utf-8"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "wrapped at 80": lambda text: wrapped(text, 80),
    "wrapped at 120": lambda text: wrapped(text, 120).encode("utf-16"),
}


class Exports(GcTest):
    def assert_refused(self, message, *arguments, **options):
        self.assertRegex(heapsift("gc", *arguments, status=2, **options).stderr, message)

    def test_changes(self):
        for name in SAMPLES:
            text = text_of(name)
            clean = report_of(text)
            for change, apply in CHANGES.items():
                with self.subTest(log=name, change=change):
                    self.assert_same(report_of(apply(text)), clean)

    def test_changes_hold_past_the_first_block(self):
        text = "".join(f"[{n}.500s][info][gc] GC({n}) Pause Young (Normal) (G1 Evacuation Pause) 90M->{n % 7}M(256M) "
                       f"1.{n % 1000:03}ms\n" for n in range(12000))
        for change in "newest first", "wrapped at 80", "html", "utf-16 appended":
            self.assert_same(report_of(CHANGES[change](text)), report_of(text), change)

    def test_lines_wrapped_at_words_are_reported(self):
        for name in "17-g1-leak", "21-parallel-explicit":
            text = "".join(textwrap.fill(line, 60) + "\n" for line in text_of(name).splitlines())
            result = heapsift("gc", "-", input=text, status=None)
            self.assertRegex(result.stdout + result.stderr, "not understood|cut off or damaged")

    def test_doubled_lines(self):
        for name in set(SAMPLES) - {"8-cms-failures"}:
            text = text_of(name)
            self.assert_same(report_of("".join(line * 2 for line in lines_of(text))), report_of(text), name)
        padded = "".join(line + line.replace("[gc]", "[gc     ]") for line in lines_of(text_of("21-parallel-explicit")))
        self.assert_same(report_of(padded), report_of(text_of("21-parallel-explicit")))

    def test_overlapping_parts(self):
        for name in "8-parallel-leak", "17-g1-leak", "17-shenandoah-promote":
            for text in text_of(name), undated(text_of(name)):
                lines, clean, folder = lines_of(text), report_of(text), scratch()
                starts = starts_of_collections(lines)
                first, second = "".join(lines[:starts[-3]]), "".join(lines[starts[3]:])
                (folder / "b.log").write_text(first)
                (folder / "a.log").write_text(second)
                self.assert_same(heapsift_json("gc", folder / "a.log", folder / "b.log"), clean, name)
                for joined in first + second, first + text, text + text:
                    self.assert_same(report_of(joined), clean, name)

    def test_pauses_that_are_alike_by_chance_both_count(self):
        for stamp in "", "[1.000s] ":
            phases = ["Y: Pause Mark End", "Y: Pause Relocate Start", "O: Pause Mark End"]
            self.assertEqual(report_of("".join(f"{stamp}GC(0) {phase} 0.005ms\n" for phase in phases))["pauses"], 3)

    def test_repeat_from_too_far_back(self):
        text = "".join(f"{n}.000: [GC 9K->1K(9K), 0.5 secs]\n" for n in range(140_000))
        self.assert_refused("repeats a part of itself", "-", input=text + text)

    def test_mixed_and_shuffled_lines_are_refused(self):
        one = [line for line in lines_of(text_of("17-g1-leak")) if "ms\n" in line and "Pause" in line]
        other = [line for line in lines_of(text_of("17-serial-starved")) if "ms\n" in line and "Pause" in line]
        self.assert_refused("out of order", "-", input="".join(a + b for a, b in zip(one, other)))
        self.assert_refused("out of order", "-", input="".join(random.Random(1).sample(one, len(one))))

    def test_missing_collections_are_counted(self):
        text = text_of("17-g1-leak")
        report = report_of(re.sub(r"(?m)^.*GC\((5|6|90)\).*\n", "", text))
        self.assertEqual(report["missing_collections"], 3)
        without_line = report_of(re.sub(r"(?m)^.*GC\(5\) Pause.*ms\n", "", text))
        self.assertEqual(without_line["unknown_lines"], 1)
        self.assertRegex(report_of(text[text.index("GC(9)"):])["notes"][0], "part of the run is missing")
        header, *records = lines_of(text_of("8-parallel-leak"))
        for number, notes in (1, 0), (2, 1):
            rotation = f"2026-03-01 10:00:00 GC log file created gc.log.{number}\n"
            report = report_of("".join([header, *records[:9], rotation, header, *records[9:]]))
            self.assertEqual((report["runs"], len(report["notes"])), (1, notes))


class Sets(GcTest):
    def test_rotated_across_a_restart(self):
        for names in ["17-g1-leak", "17-g1-humongous"], ["8-parallel-leak", "8-serial-promote"]:
            texts = [undated(text_of(name)) for name in names]
            parts = []
            for lines in map(lines_of, texts):
                size = len(lines) // 3 + 1
                parts += ["".join(lines[start:start + size]) for start in range(0, len(lines), size)]
            # The second set's numbers have wrapped round.
            for suffixes in [".0", ".1", ".2", ".3", ".4", ""], [".3", ".4", ".0", ".1", ".2", ""]:
                folder = scratch()
                for suffix, part in zip(suffixes, parts):
                    (folder / f"gc.log{suffix}").write_text(part)
                    os.utime(folder / f"gc.log{suffix}", (1e9, 1e9))
                self.assert_same(heapsift_json("gc", *folder.iterdir()), report_of("".join(texts)), (names, suffixes))

    def test_two_runs_of_one_program(self):
        # The second is a little faster, so each file starts soonest after the end of the other run's.
        runs = [[f"[{n + late:.3f}s] GC({n}) Pause Young 90M->{left}M(256M) 1.{left}ms\n" for n in range(9)]
                for late, left in [(0.5, 10), (0.4, 20)]]
        parts = ["[0.001s] Using G1\n" * (at == 0) + "".join(run[at:at + 3]) for run in runs for at in (0, 3, 6)]
        folder = scratch()
        for suffix, part in zip([".0", ".1", ".2", ".3", ".4", ""], parts):
            (folder / f"gc.log{suffix}").write_text(part)
            os.utime(folder / f"gc.log{suffix}", (1e9, 1e9))
        self.assert_same(heapsift_json("gc", *folder.iterdir()), report_of("".join(parts)))

    def test_archives(self):
        text, folder = text_of("17-g1-leak"), scratch()
        cut = text.index("\n", len(text) // 2) + 1
        members = {"logs/gc.log": text[cut:].encode(), "logs/gc.log.0.gz": gzip.compress(text[:cut].encode()),
                   "app.hprof": b"JAVA PROFILE 1.0.2\0"}
        with zipfile.ZipFile(folder / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        for packing in "", "gz", "xz":
            with tarfile.open(folder / f"logs.tar{packing}", f"w:{packing}") as archive:
                for name, data in members.items():
                    entry = tarfile.TarInfo(name)
                    entry.size = len(data)
                    archive.addfile(entry, io.BytesIO(data))
        for path in folder.iterdir():
            self.assert_same(heapsift_json("gc", path), report_of(text), path.name)
            self.assert_same(report_of(path.read_bytes()), report_of(text), path.name)
        self.assertRegex(report_of((folder / "logs.tar").read_bytes()[:50_000])["notes"][-1], "end is missing")


class Formats(GcTest):
    def test_cms_in_the_foreground(self):
        steps = ("[YG occupancy: 21 K (78 K)]5.310: [Rescan (parallel) , 0.009 secs]5.319: [weak refs processing, "
                 "0.002 secs]: 232K->180K(436K), 0.41 secs] 253K->201K(515K), 0.42 secs]\n")
        for start in "[Full GC 5.300: [CMS", "[GC 5.300: [ParNew (promotion failed): 9K->9K(9K), 0.01 secs]5.310: [CMS":
            [event] = events_of(f"5.300: {start}\n (concurrent mode failure){steps}")
            self.assert_figures(event, {"event": "full", "duration": 0.42, "heap_after": 201 << 10})

    def test_native_image(self):
        forms = ["[{kind} GC (CollectOnAllocation) 65536K->8192K, 0.0{n}00000 secs]",
                 "[{n}000 msec: {kind} GC (CollectOnAllocation) 65536K->8192K, 0.0{n}00000 secs]",
                 "[{n}.000s] GC({id}) {kind} GC (Collect on allocation) 64.00M->8.00M {n}0.000ms",
                 "[{n}.000s] GC({id}) Pause {kind} GC (Collect on allocation) 64.00M->8.00M {n}0.000ms"]
        for form in forms:
            kinds = ["Incremental", "Incremental", "Full"]
            report = report_of("".join(form.format(kind=kind, id=n, n=n + 1) + "\n" for n, kind in enumerate(kinds)))
            self.assert_figures(report, {"collector": "native-image", "pauses": 3, "full_gcs": 1, "pause_total_s": 0.06,
                                         "elapsed_s": None if form is forms[0] else 3.0, "notes": []})

    def test_relocation_stalls(self):
        report = report_of("[1.000s][info][gc] GC(0) Garbage Collection (Warmup) 30M(30%)->10M(10%)\n"
                           "[1.100s][info][gc] Relocation Stall (pool (a) 1) 8.000ms\n"
                           "[1.100s][info][gc] GC(1) y: Relocation Stall (ZWorkerYoung#0) 2.000ms\n"
                           "[1.200s][info][gc] Allocation Stall (main) 4.000ms\n")
        self.assert_figures(report, {"stalls": 2, "stall_total_s": 0.012})

    def test_old_cycle_of_shenandoah(self):
        # Marking the old generation frees little. The young cycles after it do, and show the floor.
        cycles = [(0, "Young", 900, 800), (0, "Old", 810, 805), (1, "Young", 900, 300), (2, "Young", 500, 320)]
        for spell in str, str.upper:
            report = report_of("".join(
                f"[{n + 1}.000s][info][gc] GC({id}) Concurrent cleanup ({spell(generation)}) {before}M->{after}M(999M) "
                "0.100ms\n" for n, (id, generation, before, after) in enumerate(cycles)))
            self.assertEqual((report["concurrent_cycles"], report["floor"]["peak"]), (4, 300 * MB))

    def test_formats_that_are_not_read_are_named(self):
        for name, text in {
            "IBM Java 5 or 6": '<verbosegc version="20100101_AA">\n<af type="tenured" id="1">\n</af>\n',
            "IBM Java 1.4": "<AF[1]: Allocation Failure. need 528 bytes, 0 ms since last AF>\n",
            "JRockit": "[INFO ][memory ] [YC#1] 1.531-1.532: YC 156652KB->15691KB (233624KB), 0.001 s\n",
        }.items():
            self.assertIn(name, heapsift("gc", "-", input=text, status=2).stderr)

    def test_advice_suits_the_jdk(self):
        events = [{"event": "full", "duration": 2, "real": 2, "user": 0.1, "system": 0}, {"event": "stall"},
                  {"event": "full", "duration": 1, "cause": "Metadata GC Threshold"}]
        releases = {"-Xlog:async": {17, 21, 25}, "SoftMaxHeapSize": {17, 21, 25}, "ZGenerational": {21},
                    "-XX:PermSize": {7}, "-XX:MetaspaceSize": {0, 8, 11, 17, 21, 25}}
        versions = {0: "", 7: "1.7.0_80", 8: "1.8.0_472", 11: "11.0.2", 17: "17", 21: "21", 25: "25"}
        for release, version in versions.items():
            findings = findings_of(report_of(own_log(events, collector="zgc", jvm_version=version)))
            advice = " ".join(finding["advice"] for finding in findings.values())
            for flag, accepting in releases.items():
                self.assertEqual(flag in advice, release in accepting, (flag, version))
