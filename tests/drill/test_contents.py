"""`overview`, `extract` and `string()` against what the JVM itself says and writes."""

import unittest
from datetime import datetime

from drill_support import dump, need_jars, statics, versions
from support import heapsift, heapsift_json, scratch

FLAGS = ["-Xmx64m", "-XX:MaxMetaspaceSize=99m", "-Dpin=4711", "-XX:OnError=echo hunter2"]


def buffers():
    return dump("Buffers", versions()[-1], *FLAGS, jars=need_jars("netty-buffer netty-common"))


class Overview(unittest.TestCase):
    def test_it_has_what_the_jvm_says_of_itself(self):
        path, printed = buffers()
        version, flags, before, after = printed.splitlines()
        report = heapsift_json("overview", path, "--show-values")
        self.assertEqual((report["java_version"], " ".join(report["flags"])), (version, flags))
        self.assertEqual(report["properties"]["pin"], "4711")
        taken_at = datetime.strptime(report["taken_at"], "%Y-%m-%dT%H:%M:%S%z").timestamp()
        self.assertTrue(int(before) <= taken_at <= int(after))
        self.assertEqual(report["memory"], heapsift_json("analyze", path)["memory"])

    def test_values_are_shown_only_on_request(self):
        path, _ = buffers()
        report = heapsift_json("overview", path)
        self.assertEqual(report["flags"][-4:], ["-Xmx64m", "-XX:MaxMetaspaceSize=99m", "-Dpin=…", "-XX:OnError=…"])
        self.assertEqual(set(report["properties"].values()), {None})
        for form in ("text", "html"):
            self.assertNotRegex(heapsift("overview", path, "--format", form).stdout, "=4711|hunter2")


class Extract(unittest.TestCase):
    def test_the_file_is_what_java_writes(self):
        path, _ = buffers()
        addresses, output = statics(path, "Buffers"), scratch() / "out"
        for name in "bytes numbers slice stream pooled latin wide empty builder".split():
            with self.subTest(name):
                expected = (path.parent / name).read_bytes()
                self.assertEqual(heapsift_json("extract", path, addresses[name], "-o", output)["bytes"], len(expected))
                self.assertEqual(output.read_bytes(), expected)
        self.assertEqual(output.stat().st_mode & 0o077, 0)
        self.assertEqual(heapsift("extract", path, addresses["builder"], "-o", "-").stdout, "größer €")

    def test_what_cannot_be_extracted_leaves_no_file(self):
        path, _ = buffers()
        addresses, output = statics(path, "Buffers"), scratch() / "out"
        self.assertIn("outside the heap", heapsift("extract", path, addresses["direct"], "-o", output, status=2).stderr)
        self.assertIn("is no string", heapsift("extract", path, "Buffers", "-o", output, status=2).stderr)
        self.assertFalse(output.exists())
        heapsift("extract", path, addresses["bytes"], "-o", path, status=2)

    def test_sql_reads_bytes_as_text(self):
        path, _ = buffers()
        query = """SELECT string(field(address, 'utf8')) a, string(field(address, 'numbers')) b
                   FROM classes WHERE name = 'Buffers'"""
        self.assertEqual(heapsift_json("sql", path, query)["rows"], [{"a": "Zoë 😀", "b": None}])
