"""The VM's dumps: heapsift diagnoses them, they are its ground truth, and deterministic runs repeat them."""

import csv
import hashlib
import json
import struct
import unittest

from machines import classes, sample, vm
from support import FIXTURES, SAMPLED, THOROUGH, heapsift_json, scenarios, scratch


def dump_of(folder, program, *flags, place=None):
    """Runs a program in a folder of its own, and returns its dump. The event log lies beside it."""
    place = place or scratch()
    (place / "heap.hprof").unlink(missing_ok=True)
    vm(*flags, "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=heap.hprof", "-Ddump=heap.hprof",
       "-XX:GCEventLog=gc.jsonl",
       "-cp", classes(folder), program, status=None, cwd=place)
    return place / "heap.hprof"


def first_suspect(dump):
    return json.dumps(heapsift_json("analyze", dump, "--gc-log", dump.with_name("gc.jsonl"))["suspects"][0])


class Diagnosis(unittest.TestCase):
    def test_the_classics(self):
        for program in ("HeapFiller", "LinkedFiller"):
            self.assertIn(f"{program}.main", first_suspect(dump_of("vm/classic", program, "-Xmx8m")))

    def test_the_scenarios(self):
        cases = [case for case in scenarios.cases("always") if case["culprit"]]
        for case in sample(cases if THOROUGH else cases[::2], 4):
            with self.subTest(case["name"]):
                flags = [flag for flag in case["jvm_flags"].split() if not flag.startswith("-XX:+Use")]
                suspect = first_suspect(dump_of("scenarios", case["name"], *flags))
                self.assertTrue(any(culprit in suspect for culprit in case["culprit"].split("|")), suspect)


class GroundTruth(unittest.TestCase):
    def test_retained_size_is_what_the_collector_frees(self):
        for seed in sample(range(8), 4):
            dump = scratch() / "heap.hprof"
            freed = int(vm("-XX:+Deterministic", "-cp", classes("vm/memory"), "RandomHeap", seed, dump).stdout)
            victim, = heapsift_json("histogram", dump, "--class", "RandomHeap$Victim")["rows"]
            self.assertGreater(freed, 1000)
            self.assertEqual(victim["retained"], freed)


class Deterministic(unittest.TestCase):
    place = scratch()  # The working directory is a system property, and so is in the dump.

    def digest(self, *flags):
        dump = dump_of("scenarios", "InvoiceWorkers", "-Xmx8m", "-XX:+ExitOnOutOfMemoryError", "-XX:+Deterministic",
                       *flags,
                       place=self.place)
        return hashlib.sha256(dump.read_bytes() + dump.with_name("gc.jsonl").read_bytes()).hexdigest()

    def test_every_run_of_several_threads_gives_the_same_bytes(self):
        for collector in ("-XX:+UseSerialGC", "-XX:+UseG1GC"):
            digests = {self.digest(collector) for _ in range(2 if SAMPLED else 10)}
            self.assertEqual(len(digests), 1)
            self.assertNotIn(self.digest(collector, "-XX:DeterministicSeed=1"), digests)


def allocation_sites(path, class_name):
    """For each instance of a class, the method and line of the top frame of its trace, read from HPROF's own fields."""
    data, at = path.read_bytes(), 31
    names, frames, traces, wanted, sites = {}, {}, {}, None, []
    while at < len(data):
        tag, length = struct.unpack_from(">B4xI", data, at)
        body = data[at + 9:at + 9 + length]
        at += 9 + length
        if tag == 0x01:
            names[body[:8]] = body[8:].decode(errors="replace")
        elif tag == 0x02 and names[body[16:24]] == class_name:
            wanted = body[4:12]
        elif tag == 0x04:
            frames[body[:8]] = (names[body[8:16]], struct.unpack(">i", body[-4:])[0])
        elif tag == 0x05:
            traces[body[:4]] = frames.get(body[12:20])
        elif tag == 0x1C:
            # An instance without fields: its tag, id, trace, class and a length of zero.
            found = -1
            while (found := body.find(wanted + bytes(4), found + 1)) >= 0:
                if body[found - 13] == 0x21:
                    sites.append(traces[body[found - 4:found]])
    return sites


class Tracking(unittest.TestCase):
    def test_objects_carry_their_allocation_sites_through_collections(self):
        source = (FIXTURES / "vm/classic/HeapFiller.java").read_text().splitlines()
        line = next(number for number, text in enumerate(source, 1) if "new Item()" in text)
        for collector in ("-XX:+UseSerialGC", "-XX:+UseG1GC"):
            sites = allocation_sites(dump_of("vm/classic", "HeapFiller", "-Xmx6m", "-XX:+TrackObjects", collector),
                                     "HeapFiller$Item")
            self.assertGreater(len(sites), 50_000)
            self.assertEqual(set(sites), {("main", line)})

    def test_the_applications_line_is_kept_however_deep_it_is(self):
        source = (FIXTURES / "vm/memory/DeepCaller.java").read_text().splitlines()
        expected = {f"shop.DeepCaller.{'calledBack' if 'third' in text else 'main'}(DeepCaller.java:{number})": 500
                    for number, text in enumerate(source, 1) if "); // " in text}
        query = "SELECT site(address) site, count(*) n FROM instances('layers.Layers$Node') GROUP BY 1"
        dump = dump_of("vm/memory", "shop.DeepCaller", "-XX:+TrackObjects")
        rows = heapsift_json("sql", dump, query, "--app-package", "shop")["rows"]
        self.assertEqual({row["site"]: row["n"] for row in rows}, expected)

    def largest_arrays(self, program):
        """The class and the history of each large array, the largest first."""
        dump = dump_of("vm/memory", program, "-Xmx8m", "-XX:+TrackObjects", "-XX:+Deterministic")
        with open(f"{dump}.history.csv") as table:
            history = {int(row["address"]): row for row in csv.DictReader(table)}
        rows = heapsift_json("dominators", dump, "--depth", "3", "--top", "8")["rows"]
        return [(row["class"], history[int(row["address"], 16)]) for row in sorted(rows, key=lambda row: -row["shallow"])
                if row["shallow"] >= 200_000]

    def test_what_natives_read_and_write_is_used(self):
        self.assertEqual([row["idle"] for _, row in self.largest_arrays("UsedByNatives")], ["0"] * 4 + ["1"])

    def test_the_history_tells_what_is_still_used(self):
        history = dict(self.largest_arrays("UsedAndUnused"))
        used, unused = history["long[]"], history["double[]"]
        self.assertEqual((used["born"], used["last_used"], used["idle"]), ("1", "6", "0"))
        self.assertEqual((unused["born"], unused["last_used"], unused["idle"]), ("1", "3", "3"))
