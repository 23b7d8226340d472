"""The commands on real dumps of Depot.java, from every collector and in every packing."""

import functools
import gzip
import shutil
import subprocess
import unittest
from pathlib import Path

from support import ROOT, heapsift, heapsift_json, javac, jdk, run, scratch

# With 4-byte references: a Parcel of 16 bytes, and its array of 16 + 1,000.
PARCEL_BYTES = 1032
COUNTS = {"Depot$Parcel": 2043, "Depot$Link": 50000, "Depot$Caboose": 1, "Depot$Badge": 1, "Depot$Cached": 1,
          "Depot$Label": 1, "Depot$1": 1, "Depot$Parcel[]": 1}


@functools.lru_cache(maxsize=None)
def classes():
    return javac(Path(__file__).with_name("Depot.java"))


@functools.lru_cache(maxsize=None)
def depot(version=None, *options):
    dump = scratch() / "depot.hprof"
    result = run(jdk(version) / "bin/java", "-Xint", "-Xms200m", "-Xmx200m", "-XX:+HeapDumpOnOutOfMemoryError",
                 f"-XX:HeapDumpPath={dump}", "-XX:+UnlockExperimentalVMOptions", *options, "-cp", classes(), "Depot",
                 status=None)
    if "not supported" in result.stdout + result.stderr:
        raise unittest.SkipTest(f"this JDK lacks {options}")
    return dump


def ask(command, *arguments):
    return heapsift_json(command, depot(), *arguments)


def by_class(rows):
    return {row["class"]: row for row in rows}


def counts(dump, **options):
    rows = heapsift_json("histogram", dump, "--class", "Depot$*", **options)["rows"]
    return {row["class"]: row["instances"] for row in rows}


def address_of(name, dump=None):
    query = f"SELECT address FROM objects WHERE class = '{name}' LIMIT 1"
    address = heapsift_json("sql", dump or depot(), query)["rows"][0]["address"]
    return address if isinstance(address, str) else hex(address)


def chain_to(name, *options, dump=None):
    return heapsift_json("paths", dump or depot(), address_of(name, dump), *options)


class Collectors(unittest.TestCase):
    def check(self, version):
        for collector in "Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon":
            with self.subTest(collector):
                dump = depot(version, f"-XX:+Use{collector}GC")
                self.assertEqual(counts(dump), COUNTS)
                report = heapsift_json("analyze", dump)
                self.assertTrue(report["heap"]["complete"])
                self.assertEqual(report["oom_thread"]["name"], "main")
                self.assertRegex(report["oom_thread"]["stack"][0], r"^Depot\.main\(Depot\.java:\d+\)$")
                self.assertEqual(chain_to("Depot$Badge", dump=dump)["chain"][0]["via"], 'thread "sorter"')

    def test_17(self):
        self.check(17)

    def test_25(self):
        self.check(25)


class Packings(unittest.TestCase):
    def same_as_plain(self, dump, **options):
        self.assertEqual(heapsift_json("histogram", dump, "--top", 0, **options)["rows"],
                         ask("histogram", "--top", 0)["rows"])

    def test_gzip_as_the_jvm_writes_it(self):
        dump = depot(None, "-XX:HeapDumpGzipLevel=1")
        self.assertEqual(dump.read_bytes()[:2], b"\x1f\x8b")
        self.assertEqual(counts(dump), COUNTS)
        self.assertEqual(heapsift_json("object", dump, address_of("Depot$Label", dump))["fields"]["weight"], -7)

    def test_gzip_as_users_do(self):
        dump = scratch() / "depot.hprof.gz"
        with gzip.open(dump, "wb", compresslevel=1) as packed:
            packed.write(depot().read_bytes())
        self.same_as_plain(dump)
        self.assertEqual(sorted(path.name for path in dump.parent.iterdir()),
                         [dump.name, dump.name + ".heapsift.db", dump.name + ".heapsift.db.seek"])

    @unittest.skipUnless(shutil.which("zstd"), "zstd is not installed")
    def test_zstd(self):
        dump = scratch() / "depot.hprof.zst"
        run("zstd", "-1", depot(), "-o", dump)
        self.same_as_plain(dump)

    def test_pipes_leave_nothing_behind(self):
        folder = scratch()
        for producer in ["cat"], ["gzip", "-1c"]:
            for name in "-", "/dev/stdin":
                with subprocess.Popen([*producer, depot()], stdout=subprocess.PIPE) as source:
                    self.same_as_plain(name, stdin=source.stdout, cwd=folder, env={"TMPDIR": str(folder)})
        with depot().open("rb") as redirected:
            self.same_as_plain("-", stdin=redirected, cwd=folder, env={"TMPDIR": str(folder)})
        self.assertEqual(list(folder.iterdir()), [])

    def test_a_truncated_dump_shows_what_it_has(self):
        for version in 17, 25:
            with self.subTest(version):
                whole = depot(version, "-XX:+UseSerialGC").read_bytes()
                # The links were made after the last key, and take two megabytes.
                cut = whole[:whole.rindex(b"secret-1999") + 1000000]
                for name, contents in ("plain", cut), ("packed", gzip.compress(cut, compresslevel=1)[:-100]):
                    dump = scratch() / name
                    dump.write_bytes(contents)
                    report = heapsift_json("analyze", dump)
                    self.assertFalse(report["heap"]["complete"])
                    self.assertRegex(report["oom_thread"]["stack"][0], r"^Depot\.main\(")
                    self.assertIn("truncated", heapsift("histogram", dump).stdout)
                    found = counts(dump)
                    self.assertGreaterEqual(found["Depot$Parcel"], 2040)
                    self.assertTrue(0 < found["Depot$Link"] < 50000, found)
                    self.assertIn("Depot.BY_CODE", [each["owner"] for each in heapsift_json("suspects", dump)["suspects"]])


class Histogram(unittest.TestCase):
    def test_nested_instances_are_retained_once(self):
        rows = by_class(ask("histogram", "--top", 0)["rows"])
        self.assertEqual((rows["Depot$Link"]["shallow"], rows["Depot$Link"]["retained"]), (1200000, 1200016))
        self.assertEqual(rows["Depot$Parcel"]["retained"], 2043 * PARCEL_BYTES)

    def test_garbage_is_listed_apart(self):
        report = ask("histogram", "--class", "Depot$Litter")
        self.assertEqual(report["rows"], [])
        self.assertEqual(report["unreachable"], [{"instances": 500, "shallow": 8000, "class": "Depot$Litter"}])

    def test_every_grouping_adds_up_to_the_heap(self):
        heap = ask("analyze")["heap"]
        for grouping in "class", "package", "loader":
            rows = ask("histogram", "--by", grouping, "--top", 0)["rows"]
            self.assertEqual(sum(row["instances"] for row in rows), heap["objects"])
            self.assertEqual(sum(row["shallow"] for row in rows), heap["bytes"])

    def test_a_mistyped_class_gets_a_suggestion(self):
        for command in "histogram", "paths":
            self.assertIn("did you mean 'java.util.HashMap'?",
                          heapsift(command, depot(), "--class", "java.util.HashMpa", status=2).stderr)


class Dominators(unittest.TestCase):
    def test_the_top_adds_up_to_the_heap_largest_first(self):
        sizes = [row["retained"] for row in ask("dominators", "--top", 0)["rows"]]
        self.assertEqual(sum(sizes), ask("analyze")["heap"]["bytes"])
        self.assertEqual(sizes, sorted(sizes, reverse=True))

    def test_an_object_retains_itself_and_its_children(self):
        top = ask("dominators")["rows"][0]
        children = ask("dominators", top["address"], "--top", 0)["rows"]
        self.assertEqual([row["class"] for row in children[:2]], ["java.util.HashMap", "Depot$Link"])
        self.assertEqual(top["shallow"] + sum(row["retained"] for row in children), top["retained"])
        self.assertEqual(ask("object", children[0]["address"])["dominator"], top["address"])


class Paths(unittest.TestCase):
    def vias(self, name, *options):
        return [step["via"] for step in chain_to(name, *options)["chain"]]

    def test_a_long_list_is_folded(self):
        report = chain_to("Depot$Caboose")
        self.assertEqual(report["length"], 50001)
        self.assertLessEqual(len(report["chain"]), 5)
        for step in report["chain"]:
            self.assertEqual(step["retained"], ask("object", step["address"])["retained"])
        self.assertEqual([step["via"] for step in report["chain"]][:2], ["class Depot", "static Depot.train"])
        self.assertIn("49,999 links folded", heapsift("paths", depot(), report["address"]).stdout)

    def test_a_map_is_one_step_whose_key_shows_only_on_request(self):
        query = "SELECT value FROM instances('java.util.HashMap') m, entries(m.address) WHERE size(m.address) = 2000"
        parcel = ask("sql", query + " LIMIT 1")["rows"][0]["value"]
        self.assertEqual([step["via"] for step in ask("paths", parcel)["chain"]],
                         ["class Depot", "static Depot.BY_CODE", "value"])
        self.assertRegex(ask("paths", parcel, "--show-values")["chain"][-1]["via"], r'^\["secret-\d+"\]$')

    def test_a_thread_local_is_named_by_its_field(self):
        self.assertEqual(self.vias("Depot$Badge"), ['thread "sorter"', "Thread.threadLocals[Depot.BADGE]"])

    def test_a_local_has_its_frame_file_and_line(self):
        self.assertRegex(self.vias("Depot$Parcel[]")[1], r"^local in Depot\.sort\(Depot\.java:\d+\)$")

    def test_strength(self):
        self.assertEqual(self.vias("Depot$Label"), ["class Depot", "static Depot.LABEL"])
        self.assertEqual(chain_to("Depot$Cached")["reachability"], "soft")
        self.assertEqual(self.vias("Depot$Cached"), ["class Depot", "static Depot.cache", "soft reference"])
        litter = chain_to("Depot$Litter")
        self.assertEqual((litter["reachability"], litter["chain"]), ("unreachable", []))

    def test_the_chains_of_a_class_are_merged_and_counted(self):
        report = ask("paths", "--class", "Depot$Parcel")
        counted = {row["via"]: row["instances"] for row in report["rows"]}
        self.assertEqual(report["instances"], 2043)
        self.assertEqual([counted[via] for via in ("static Depot.BY_CODE", "static Depot.RETURNS", "local in Depot.sort")],
                         [2000, 40, 3])
        self.assertEqual(ask("paths", "--class", "Depot$Link")["instances"], 50000)

    def test_the_chains_of_a_very_common_class_add_up(self):
        dump = scratch() / "service.hprof"
        run(jdk() / "bin/java", "-Xmx1g", ROOT / "tests/bench/HeapShapes.java", "service", 2, dump)
        report = heapsift_json("paths", dump, "--class", "java.lang.String")
        strings = heapsift_json("histogram", dump, "--class", "java.lang.String")["rows"][0]
        top = [row for row in report["rows"] if row["depth"] == 0]
        self.assertEqual([sum(row[key] for row in top) for key in ("instances", "shallow")],
                         [strings["instances"], strings["shallow"]])
        # Each of the 117,647 orders has one tag, and every other one has two.
        tags = [row["instances"] for row in report["rows"] if row["via"].endswith("Order.tags")]
        self.assertEqual(sum(tags), 117647 + 58824)

    def test_reports_show_no_contents(self):
        for command in ["analyze"], ["suspects"], ["dominators", "--depth", 6], ["paths", "--class", "java.lang.String"]:
            self.assertNotIn("secret-", heapsift(command[0], depot(), *command[1:]).stdout)


class Objects(unittest.TestCase):
    def test_fields(self):
        report = ask("object", address_of("Depot$Label"))
        self.assertEqual(report["fields"], {"weight": -7, "serial": 1 << 40, "price": 2.5, "isFragile": True,
                                            "text": "héllo 世界", "nothing": None})
        self.assertEqual(report["shallow"], 48)

    def test_bad_addresses(self):
        self.assertIn("no object starts at 0x1234", heapsift("object", depot(), "0x1234", status=2).stderr)
        self.assertIn("0xZZ", heapsift("object", depot(), "0xZZ", status=2).stderr)
