"""Flight recordings of each installed JDK, against that JDK's jfr tool and GC log, and the program's source."""

import collections
import datetime
import functools
import gzip
import json
import os
import random
import re
import struct
import unittest
import zipfile
from pathlib import Path

from support import BUILD, heapsift, heapsift_json, javac, jdk, jdks, run, scratch

SOURCE = Path(__file__).with_name("Shop.java")
SECRET = "hunter2"
QUICK = ["-XX:TieredStopAtLevel=1", "-Xshare:auto"]
# The collector, and whether paths to GC roots are recorded. Any other JDK that is installed runs as 11 does.
SETUPS = {8: ("G1", True), 11: ("G1", True), 17: ("Parallel", False), 21: ("Z", True), 25: ("G1", False)}
COMPARED = ["GarbageCollection", "GCHeapSummary", "GCPhasePause", "OldObjectSample", "JavaThreadStatistics",
            "GCHeapConfiguration", "InitialSystemProperty"]


def line_of(comment):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(comment))


@functools.lru_cache(maxsize=None)
def classes():
    return javac("-source", "8", "-target", "8", SOURCE)


def versions():
    return sorted({8, 17, 21, 25} if os.environ.get("HEAPSIFT_CI") else set(jdks()))


@functools.lru_cache(maxsize=None)
def recording(version):
    """Beside it lie the GC log of the same run, and a dump from just before its end."""
    path = scratch() / "shop.jfr"
    collector, has_paths = SETUPS.get(version, SETUPS[11])
    log = path.with_suffix(".log")
    run(jdk(version) / "bin/java", *QUICK, "-Xmx96m", f"-XX:+Use{collector}GC", "-XX:NativeMemoryTracking=summary",
        # Objects are sampled as they open a new buffer.
        "-XX:TLABSize=128k", "-XX:-ResizeTLAB", "-XX:FlightRecorderOptions=old-object-queue-size=512",
        f"-Dpassword={SECRET}",
        *([f"-Xloggc:{log}", "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps"] if version == 8
          else [f"-Xlog:gc*:file={log}:time,uptime,tags"]),
        f"-XX:StartFlightRecording=filename={path},settings=profile,path-to-gc-roots={str(has_paths).lower()}",
        "-cp", classes(), "shop.Shop", "leak", 12000, path.with_suffix(".hprof"), SECRET,
        env={**os.environ, "SHOP_SECRET": SECRET})
    return path


def jfr_tool(version, *arguments):
    return run(jdk(version) / "bin/jfr", *[f"-J{flag}" for flag in [*QUICK, "-XX:+UseSerialGC"]], *arguments,
               recording(version)).stdout


@functools.lru_cache(maxsize=None)
def tool_events(version):
    events = collections.defaultdict(list)
    printed = jfr_tool(version, "print", "--json", "--stack-depth", 2, "--events", ",".join(COMPARED))
    for event in json.loads(printed, strict=False)["recording"]["events"]:
        events[event["type"]].append(event["values"])
    return events


def our_events(path, *types):
    return [json.loads(line) for line in run(BUILD / "print_jfr_events", path, *types).stdout.splitlines()]


def gc_events(*paths):
    lines = heapsift("gc", *paths, "--events").stdout.splitlines()
    return [event for event in map(json.loads, lines) if "event" in event]


def seconds(text):
    """A duration such as PT1M2.5S."""
    units = {"H": 3600, "M": 60, "S": 1}
    return sum(float(number) * units[unit] for number, unit in re.findall(r"([-\d.]+)([HMS])", text))


def date(text):
    whole, fraction, zone = re.fullmatch(r"(.{19})(\.\d+)?(.*)", text).groups()
    return datetime.datetime.strptime(whole + zone, "%Y-%m-%dT%H:%M:%S%z").timestamp() + float(fraction or 0)


def identity(event):
    """For sorting, since the tool puts events in its own order. Like ones keep that of the file."""
    return [event.get(key) or "" for key in ("when", "name", "key")], event.get("gcId", 0), \
        (event.get("object") or {}).get("address", 0), event.get("accumulatedCount", 0), event.get("activeCount", 0)


def chunks(contents):
    pieces = []
    while contents:
        size, = struct.unpack_from(">Q", contents, 8)
        pieces.append(contents[:size])
        contents = contents[size:]
    return pieces


def written(contents, name="changed.jfr"):
    path = scratch() / name
    path.write_bytes(contents)
    return path


def figures(*paths, **options):
    report = heapsift_json("gc", *paths, **options)
    return {key: report[key] for key in "collector runs pauses full_gcs pause_total_s allocated notes".split()}


class AgainstTheJdk(unittest.TestCase):
    def assert_same(self, ours, theirs, place):
        if isinstance(ours, dict) and "span" in ours:
            is_span = theirs.startswith("P")
            self.assertAlmostEqual(ours["span" if is_span else "date"], seconds(theirs) if is_span else date(theirs),
                                   delta=1e-8 if is_span else 1e-3, msg=place)
        elif isinstance(ours, dict):
            self.assertIsNotNone(theirs, place)
            # The tool keeps the name that a thread had in the first chunk, and JDK 8's lacks some packages.
            for key in ours.keys() - {"eventThread", "package"}:
                self.assert_same(ours[key], theirs[key], f"{place}.{key}")
        elif isinstance(ours, list):
            self.assertEqual(len(ours[:2]), len(theirs), place)
            for pair in zip(ours, theirs):
                self.assert_same(*pair, place)
        else:
            self.assertEqual(ours, "" if theirs is None and ours is not None else theirs, place)

    def test_the_count_of_every_type_of_event(self):
        for version in versions():
            with self.subTest(version):
                summary = jfr_tool(version, "summary")
                self.assertGreater(int(re.search(r"Chunks: (\d+)", summary)[1]), 1)
                theirs = {name: int(count) for name, count in re.findall(r"^ (jdk\.\S+) +([1-9]\d*) ", summary, re.M)
                          if name.lower() not in ("jdk.checkpoint", "jdk.metadata")}
                self.assertEqual(collections.Counter(event["type"] for event in our_events(recording(version))), theirs)

    def test_the_fields_of_events(self):
        for version in versions():
            ours = our_events(recording(version), *[f"jdk.{name}" for name in COMPARED])
            self.assertGreater(len(tool_events(version)["jdk.OldObjectSample"]), 20)
            for name, theirs in tool_events(version).items():
                with self.subTest(version=version, event=name):
                    values = [event["values"] for event in ours if event["type"] == name]
                    self.assertEqual(len(values), len(theirs))
                    for pair in zip(sorted(values, key=identity), sorted(theirs, key=identity)):
                        self.assert_same(*pair, name)

    def test_totals_of_collections(self):
        for version in versions():
            with self.subTest(version):
                events, report = tool_events(version), heapsift_json("gc", recording(version))
                whole = events["jdk.GarbageCollection"]
                # A concurrent cycle may have begun before the recording, or end after it.
                brief = [each for each in whole if each["name"] not in ("G1Old", "ConcurrentMarkSweep", "Z")]
                pauses = [seconds(each["sumOfPauses"]) for each in brief]
                pauses += [seconds(each["duration"]) for each in events["jdk.GCPhasePause"]
                           if each["name"] != "GC Pause"]
                self.assertEqual(report["pauses"], len(pauses))
                self.assertAlmostEqual(report["pause_total_s"], sum(pauses), delta=1e-6)
                self.assertAlmostEqual(report["pause_max_s"], max(pauses), delta=1e-8)
                self.assertEqual(report["full_gcs"],
                                 sum(each["name"] in ("G1Full", "SerialOld", "ParallelOld") for each in whole))
                self.assertEqual(report["heap_max"], 96 << 20)
                self.assertEqual(report["collector"], figures(recording(version).with_suffix(".log"))["collector"])
                self.assertRegex(report["jvm_version"], rf"^(1\.)?{version}\b")
                self.assertEqual(report["notes"], [])

    def test_each_collection_is_that_of_the_log(self):
        for version in set(versions()) - {8}:
            with self.subTest(version):
                log = recording(version).with_suffix(".log")
                logged = {(event["event"], event.get("id")): event for event in gc_events(log)}
                recorded = [event for event in gc_events(recording(version)) if "heap_after" in event]
                self.assertGreaterEqual(len(recorded), 6)
                for event in recorded:
                    same = logged[event["event"], event["id"]]
                    self.assertEqual(event["cause"], same["cause"])
                    # The log rounds down to megabytes, and ZGC's application goes on between the two readings.
                    if event["event"] != "cycle":
                        self.assertAlmostEqual(event["heap_after"], same["heap_after"], delta=1 << 20)


class AsUsersHaveThem(unittest.TestCase):
    def test_compressed_piped_archived_or_as_the_chunks_of_a_repository(self):
        for version in 8, 17:
            contents, expected = recording(version).read_bytes(), figures(recording(version))
            self.assertEqual(figures(written(gzip.compress(contents, 1))), expected)
            self.assertEqual(figures("-", input=contents, encoding=None), expected)
            files = [written(chunk) for chunk in chunks(contents)]
            self.assertEqual(figures(*reversed(files)), expected)
            with zipfile.ZipFile(scratch() / "all.zip", "w") as archive:
                archive.writestr("readme.txt", "From Tuesday")
                archive.writestr("app.jfr", contents)
            self.assertEqual({**figures(archive.filename), "notes": []}, expected)

    def test_two_jvms_in_one_file_are_two_runs(self):
        one, two = figures(recording(17)), figures(recording(25))
        both = figures(written(recording(17).read_bytes() + recording(25).read_bytes()))
        self.assertEqual((both["runs"], both["pauses"]), (2, one["pauses"] + two["pauses"]))

    def test_beside_its_log_no_collection_counts_twice(self):
        log = recording(17).with_suffix(".log")
        both = figures(recording(17), log)
        self.assertEqual({**both, "notes": []}, figures(log))
        self.assertIn("since a GC log was given too", both["notes"][0])

    def test_a_cut_one_is_read_as_far_as_it_goes(self):
        for version in versions():
            contents, whole = recording(version).read_bytes(), our_events(recording(version))
            first, counts = len(chunks(contents)[0]), []
            between = range(first + 200, len(contents), (len(contents) - first) // 5)
            for size in first + 30, *between, len(contents) - 1:
                cut = written(contents[:size])
                events = our_events(cut)
                self.assertEqual(events, whole[:len(events)])
                self.assertIn("end is missing", figures(cut)["notes"][-1])
                counts.append(len(events))
            self.assertEqual(counts, sorted(counts))
            self.assertEqual(counts[0], len(our_events(written(contents[:first]))))
            self.assertGreaterEqual(counts[-1], len(whole) - 1)

    def test_a_chunk_that_is_still_being_written(self):
        for version, size, state in (8, 0, 0), (17, 68, 3):
            *finished, last = chunks(recording(version).read_bytes())
            last = last[:8] + struct.pack(">QQQ", size, 0, 0) + last[32:64] + bytes([state]) + last[65:]
            for tail in b"", bytes(5000):
                self.assertEqual(our_events(written(b"".join(finished) + last + tail)), our_events(recording(version)))

    def test_a_chunk_too_large_for_memory(self):
        first = chunks(recording(17).read_bytes())[0]
        # Events of an unknown type, each of 1 MB, push the real ones out of the first piece.
        filler = (b"\x80\x80\x40\xff\xff\x7f".ljust(1 << 20, b"x")) * 40
        large = first[:8] + struct.pack(">Q", len(first) + len(filler)) + first[16:] + filler
        self.assertEqual(our_events(written(large * 2)), our_events(written(first)) * 2)

    def test_what_cannot_be_read_is_refused_with_its_cause(self):
        contents = recording(8).read_bytes()
        for changed, message in [
            (contents[:2000], "ends at byte .*before it says what its events mean"),
            (contents[:68] + b"\1" + contents[69:], "damaged at byte 68: an event has an impossible size"),
            (contents + b"x" * 100, f"damaged at byte {len(contents)}: no chunk starts there"),
            (b"FLR\0\0\0\0\x09" + contents[8:], "format 0.9, which heapsift does not read"),
        ]:
            refusal = heapsift("gc", written(changed), status=2).stderr
            self.assertRegex(" ".join(refusal.split()), f"changed.jfr.*{message}")

    def test_no_output_replaces_one(self):
        path = written(recording(17).read_bytes())
        self.assertIn("flight recording", heapsift("gc", recording(17), "-o", path, status=2).stderr)
        self.assertEqual(path.read_bytes(), recording(17).read_bytes())

    def test_a_budget_is_checked_on_its_collections(self):
        path = recording(25)
        budget = written(b"gc: {max_full_gcs: 0}", "budget.yaml")
        report = heapsift("check", path.with_suffix(".hprof"), "--budget", budget, "--gc-log", path, status=1).stdout
        self.assertIn("max_full_gcs", report)

    def test_seeded_fuzzing(self):
        chance, folder = random.Random(9), Path(os.environ.get("HEAPSIFT_FUZZ_SEEDS") or scratch()) / "recording"
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(80):
            pieces = chunks(recording(chance.choice(versions())).read_bytes())
            contents = bytearray(b"".join(pieces[-chance.randrange(1, 3):]))
            for _ in range(chance.choice([0, 1, 3, 20])):
                contents[chance.randrange(len(contents))] = chance.choice([0, 1, 255, chance.randrange(256)])
            (folder / str(number)).write_bytes(contents)
        run(BUILD / "replay_recording", *folder.iterdir())


class AllocatingLines(unittest.TestCase):
    LEAK = {"site": f"shop.Shop.logIn(Shop.java:{line_of('// leak')})", "file": "Shop.java", "line": line_of("// leak")}
    CATALOG = f"shop.Shop$Product.<init>(Shop.java:{line_of('// catalog')})"

    def sites(self, dump, path):
        suspects = heapsift_json("analyze", dump, path)["suspects"]
        return {suspect["owner"]: suspect.get("sites") or [] for suspect in suspects}

    def assert_lines(self, sites):
        self.assertEqual([{key: site[key] for key in self.LEAK} for site in sites.pop("shop.Shop$Sessions.open")],
                         [self.LEAK])
        self.assertEqual(sites.pop("shop.Shop$Catalog.products")[0]["site"], self.CATALOG)
        self.assertNotIn("logIn", str(sites))

    def test_each_suspect_of_a_dump_gets_its_own_line(self):
        for version in versions():
            with self.subTest(version):
                self.assert_lines(self.sites(recording(version).with_suffix(".hprof"), recording(version)))

    def test_where_addresses_tell_nothing_paths_or_the_length_of_arrays_do(self):
        for version in 8, 17:
            dump = bytearray(recording(version).with_suffix(".hprof").read_bytes())
            # Dated to just after the JVM's start, the dump is older than every sample.
            started = our_events(recording(version), "jdk.JVMInformation")
            start = next(event["values"]["jvmStartTime"]["date"] for event in started if "values" in event)
            struct.pack_into(">Q", dump, 23, int(start * 1000))
            self.assert_lines(self.sites(written(dump, "early.hprof"), recording(version)))

    def test_without_stacks_no_line_is_named(self):
        unstacked = written(recording(25).read_bytes().replace(b"stackTrace", b"stackTrac_"))
        self.assertEqual(sum(self.sites(recording(25).with_suffix(".hprof"), unstacked).values(), []), [])

    def test_without_a_dump_the_leak_comes_before_the_catalog(self):
        for version in versions():
            with self.subTest(version):
                suspects = heapsift_json("analyze", recording(version))["suspects"]
                lines = [site["site"] for suspect in suspects for site in suspect.get("sites", [])]
                self.assertLess(lines.index(self.LEAK["site"]), lines.index(self.CATALOG))
                leak, = [suspect for suspect in suspects if self.LEAK["site"] in str(suspect)]
                self.assertEqual(leak["class"], "byte[]")
                has_paths = SETUPS.get(version, SETUPS[11])[1]
                self.assertEqual(leak["owner"], "shop.Shop$Sessions.open" if has_paths else None)

    def test_the_evidence_names_the_recording_as_its_source(self):
        path = recording(17)
        for files in [path], [path.with_suffix(".hprof"), path]:
            self.assertNotIn("GC log", " ".join(heapsift_json("analyze", *files)["verdict"]["evidence"]))

    def test_no_report_has_the_environment_arguments_properties_or_thread_names(self):
        for version in 8, 25:
            self.assertIn(SECRET.encode(), recording(version).read_bytes())
            for command in "analyze", "gc":
                for form in "text", "json", "html", "markdown", "csv":
                    self.assertNotIn(SECRET, heapsift(command, recording(version), "--format", form).stdout)
