"""Planted waste, against the sizes that the JVM's own allocation counter gives."""

import unittest

from drill_support import dump, versions
from support import heapsift, heapsift_json, jdk, scratch

NO_SOFT_CLEARING = "-XX:SoftRefLRUPolicyMSPerMB=100000"
COMPACT = "-XX:+UseCompactObjectHeaders"


def wasteful(version, *flags):
    return dump("Wasteful", version, NO_SOFT_CLEARING, "-Xshare:off", "-Xms256m", *flags)


class Waste(unittest.TestCase):
    def check(self, version, *flags):
        path, printed = wasteful(version, *flags)
        report = heapsift_json("waste", path, "--top", 0)
        found = {}
        for row in report["findings"] + report["observations"]:
            owner = row["class"] if row["fields"] else row["owner"]
            if owner.startswith("Wasteful") and owner not in ("Wasteful.COUNTER", "Wasteful.WORD"):
                found[owner, row["kind"]] = row["objects"], row["bytes"]
        planted = {(owner, kind): (int(objects), int(size)) for owner, kind, objects, size in map(str.split, printed.splitlines())}
        self.maxDiff = None
        self.assertEqual(found, planted)
        self.assertEqual(report["total"], sum(row["bytes"] for row in report["findings"]))
        self.assertEqual(report["total"], sum(row["bytes"] for row in report["kinds"] if row["in_total"]))
        return report

    def test_each_kind_is_found_to_the_byte_and_nothing_else(self):
        for version in versions():
            with self.subTest(jdk=version):
                report = self.check(version)
                fields = next(row["fields"] for row in report["findings"] if row["class"] == "Wasteful$Sparse")
                self.assertEqual(sorted(fields.split(", ")), ["first", "fourth", "second", "third"])

    def test_with_wide_references(self):
        self.check(versions()[0], "-XX:-UseCompressedOops")

    def test_compact_headers_save_what_was_foretold(self):
        jdk(25)
        before, after = self.check(25), self.check(25, COMPACT)
        self.assertEqual(after["compact_headers"], 0)
        self.assertAlmostEqual(before["compact_headers"] / (before["heap_bytes"] - after["heap_bytes"]), 1, delta=0.03)

    def test_any_number_of_threads_gives_one_answer(self):
        path, _ = dump("Shop", versions()[0])
        self.assertEqual(*(heapsift_json("waste", path, "--top", 0, "--threads", count) for count in (1, 5)))

    def test_a_redacted_dump_has_the_same_waste_except_in_contents(self):
        path, _ = wasteful(versions()[0])
        copy = scratch() / "copy.hprof"
        heapsift("redact", path, "-o", copy)
        whole, redacted = (heapsift_json("waste", file, "--top", 0) for file in (path, copy))
        primitive_arrays = {f"{name}[]" for name in "boolean byte char short int long float double".split()}
        self.assertEqual((whole["redacted"], redacted["redacted"]), (False, True))
        self.assertEqual(redacted["findings"],
                         [row for row in whole["findings"] if row["class"] not in primitive_arrays | {"java.lang.String"}
                          and row["kind"] != "zero_tailed_arrays"])

    def test_an_index_alone_is_refused(self):
        path, _ = wasteful(versions()[0])
        index = scratch() / "alone.db"
        heapsift("histogram", path, "--index", index)
        self.assertIn("name the dump itself", heapsift("waste", index, status=2).stderr)
