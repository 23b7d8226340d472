"""Planted secrets are in no default report, index, baseline or redacted dump."""

import gzip
import struct
import unittest

from drill_support import dump, show, statics, versions
from support import FIXTURES, corpus, heapsift, heapsift_json, scratch

SECRET, NUMBER = "hunter2-Zq9xW", 0x5EC2E7C0DE5EC2E7
FORMS = [SECRET.encode(), SECRET.encode("utf-16-le"), SECRET.encode("utf-16-be"), struct.pack(">Q", NUMBER),
         struct.pack("<Q", NUMBER), str(NUMBER).encode()]


def secrets_in(data):
    return [form for form in FORMS if form in data]


def redact(path, *options):
    copy = scratch() / "copy.hprof"
    return copy, heapsift_json("redact", path, "-o", copy, *options)


def diagnosis(path, *options):
    index = ["--index", scratch() / "index.db", *options]
    report = heapsift_json("analyze", path, "--top", 0, *index)
    for key in ("dump", "dumps_in_file"):
        del report["heap"][key]
    return (report["heap"], report["suspects"], report["verdict"]["kind"], report["verdict"]["evidence"],
            heapsift_json("histogram", path, "--top", 0, *index), heapsift_json("threads", path, *index))


class Secrets(unittest.TestCase):
    def test_no_default_output_has_them(self):
        path, _ = dump("Shop", versions()[0])
        self.assertEqual(len(secrets_in(path.read_bytes())), 4)
        baseline = scratch() / "baseline.json"
        heapsift("baseline", path, "-o", baseline)
        for file in baseline, path.with_name(f"{path.name}.heapsift.db"):
            self.assertEqual(secrets_in(file.read_bytes()), [], file)
        session = show(path, statics(path, "Shop")["sessions"])["entries"][0]["value_address"]
        for command in ("analyze", "suspects", "histogram", "dominators", "threads", "loaders", "waste", f"paths {session}"):
            name, *rest = command.split()
            for form in ("text", "json", "html"):
                report = heapsift(name, path, *rest, "--format", form, encoding=None).stdout
                self.assertEqual(secrets_in(report), [], (command, form))
        for name, *rest in (["waste"], ["threads"], ["paths", session]):
            self.assertIn(SECRET, heapsift(name, path, *rest, "--show-values").stdout, name)


class Redact(unittest.TestCase):
    def test_the_copy_has_the_same_diagnosis_and_no_secret(self):
        for version in versions():
            with self.subTest(jdk=version):
                path, _ = dump("Shop", version)
                copy, report = redact(path)
                self.assertEqual(secrets_in(copy.read_bytes()), [])
                self.assertEqual(diagnosis(copy), diagnosis(path))
                self.assertEqual((report["fields_kept"], report["bytes"]), (["Shop$Session.closed"], copy.stat().st_size))
                session = show(copy, show(copy, statics(copy, "Shop")["sessions"])["entries"][0]["value_address"])["fields"]
                self.assertEqual((session["closed"], session["pregnant"], session["creditLimit"]), (True, False, 0))

    def test_packed_cut_and_joined_dumps(self):
        packed = FIXTURES / "demo/orders.hprof.gz"
        whole, other = gzip.decompress(packed.read_bytes()), dump("Shop", versions()[0])[0].read_bytes()
        for name, data, options in (("packed", packed.read_bytes(), []), ("cut", whole[:len(whole) * 3 // 4], []),
                                    ("joined", whole + other, ["--dump", 1])):
            with self.subTest(name):
                path = scratch() / name
                path.write_bytes(data)
                copy, _ = redact(path, *options)
                self.assertEqual(diagnosis(copy)[:3], diagnosis(path, *options)[:3])

    def test_other_writers(self):
        for path in sorted(corpus("dumps").rglob("*.hprof*")):
            with self.subTest(path.name):
                index = ["--index", scratch() / "index.db"]
                if heapsift("histogram", path, *index, status=None).returncode == 0:
                    copy, whole = diagnosis(redact(path, *index)[0]), diagnosis(path)
                    self.assertEqual(copy[0], whole[0])
                    self.assertEqual([suspect["owner"] for suspect in copy[1]], [suspect["owner"] for suspect in whole[1]])
                    for after, before in zip(copy[1], whole[1]):
                        # An object that two elements of an array share is charged to the first.
                        self.assertAlmostEqual(after["retained"], before["retained"], delta=before["retained"] / 100)

    def test_the_input_is_never_overwritten_and_a_pipe_gets_only_the_dump(self):
        path, _ = dump("Shop", versions()[0])
        heapsift("redact", path, "-o", path, status=2)
        self.assertIn("gzip", heapsift("redact", path, "-o", scratch() / "copy.hprof.gz", status=2).stderr)
        self.assertTrue(heapsift("redact", path, "-o", "-", encoding=None).stdout == redact(path)[0].read_bytes())
