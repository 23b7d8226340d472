"""One open heap answers many queries, from several threads, as the command line does.

ask_many compares each answer with the command line's, and exits with 1 at the first that differs.
"""

import json
import shutil
import unittest

from support import BUILD, FIXTURES, heapsift, heapsift_json, run, scratch
from support.handmade import shop

KILOBYTE = 1024


class WithQuestions(unittest.TestCase):
    def setUp(self):
        self.folder = scratch()

    def small_dump(self):
        dump = self.folder / "shop.hprof"
        dump.write_bytes(shop().whole())
        return dump

    def questions(self, dump):
        """Every kind of query. The cheap ones are asked of several objects, so waste comes only now and then."""
        largest = [row["address"] for row in heapsift_json("dominators", dump, "--top", 3)["rows"]]
        maps = heapsift_json("sql", dump, "SELECT printf('0x%x', address) AS at FROM instances('java.util.HashMap')"
                                          " ORDER BY retained DESC LIMIT 2")["rows"]
        return [
            ["histogram"], ["histogram", "--by", "package"], ["dominators", "--depth", "3"],
            ["dominators", "--by", "class"], ["paths", "--class", "java.lang.String", "--show-values"],
            ["threads", "--show-values"], ["loaders"], ["suspects", "--show-values"],
            ["analyze", "--show-values"], ["waste", "--show-values"], ["check", "--init"],
            ["sql", "SELECT name, retained FROM threads ORDER BY address", "--show-values"],
            *(question for address in largest + [row["at"] for row in maps] for question in (
                ["object", address, "--show-values"], ["paths", address, "--show-values"],
                ["dominators", address, "--show-values"])),
        ]

    def ask_many(self, mode, count, dump, questions):
        arguments = []
        for number, (command, *rest) in enumerate(questions):
            words = [command, str(dump), *rest, *(["--format", "json"] if number % 2 else [])]
            expected = self.folder / f"expected-{number}"
            expected.write_bytes(heapsift(*words, encoding=None).stdout)
            arguments += ["\t".join(words), expected]
        return run(BUILD / "tests/heap/ask_many", mode, count, dump, *arguments).stdout


class Threads(WithQuestions):
    def check(self, dump, count):
        result = json.loads(self.ask_many("threads", count, dump, self.questions(dump)))
        self.assertEqual(result["answered"] + result["cancelled"] + result["cancelled_midway"], count)
        self.assertGreater(result["answered"], count * 0.7)
        self.assertGreater(result["cancelled"], count * 0.04)
        return result

    def test_ten_thousand_queries_in_flat_memory(self):
        result = self.check(self.small_dump(), 10_000)
        self.assertGreater(result["cancelled_midway"], 0)
        early, last = result["rounds"][1], result["rounds"][-1]
        # A sanitizer has its own allocator, which reports nothing here and holds on to freed memory.
        if early["allocated"]:
            self.assertLess(last["allocated"] - early["allocated"], 128 * KILOBYTE)
            self.assertLess(last["peak"] - early["peak"], 16 * KILOBYTE * KILOBYTE)

    def test_a_packed_dump_of_a_real_jvm(self):
        self.check(shutil.copy(FIXTURES / "demo/orders.hprof.gz", self.folder), 100)


class Failures(WithQuestions):
    def test_a_failed_read_of_the_index_spares_the_next_query(self):
        dump = self.small_dump()
        questions = self.questions(dump)[:15]
        result = json.loads(self.ask_many("failing-index", 20, dump, questions))
        self.assertGreaterEqual(result["failures"], len(questions))

    def test_a_failed_read_of_the_dump_spares_the_next_query(self):
        missing, empty = self.ask_many("failing-dump", 1, self.small_dump(), [["waste"]]).splitlines()
        self.assertIn("shop.hprof: No such file", missing)
        self.assertIn("the file shrank", empty)
