"""Allocation sites and object history, from heapsift-vm's dumps to the report, the verdict and SQL."""

import csv
import functools
import gzip
import os
import shutil
import unittest
from pathlib import Path

from support import FIXTURES, HEAPSIFT_VM, ROOT, corpus, heapsift, heapsift_json, javac, jdk, run, scratch
from support.handmade import shop

SOURCES = {"Pantry": ROOT / "tests/verdict/Pantry.java",
           **{name: FIXTURES / f"scenarios/{name}.java" for name in ("OrderDesk", "AddressLookup")}}


@functools.lru_cache(maxsize=None)
def classes():
    return javac(*SOURCES.values(), home=jdk(17))


@functools.lru_cache(maxsize=None)
def tracked(program, heap, *arguments):
    dump = scratch() / "heap.hprof"
    run(HEAPSIFT_VM, f"-Xmx{heap}", "-XX:+UseSerialGC", "-XX:+TrackObjects", "-XX:+HeapDumpOnOutOfMemoryError",
        f"-XX:HeapDumpPath={dump}", "-cp", classes(), program, *arguments, dump, status=None,
        env={**os.environ, "JAVA_HOME": str(jdk(17))})
    return dump


def pantry(mode):
    return tracked("Pantry", "64m", mode)


def history_of(dump):
    return Path(f"{dump}.history.csv")


def without_history(dump):
    return Path(shutil.copy(dump, scratch()))


def line_of(program, words):
    return next(number for number, text in enumerate(SOURCES[program].read_text().splitlines(), 1) if words in text)


def rules(report):
    return [row["rule"] for row in report["verdict"]["rules"]]


def rows(dump, query):
    return [tuple(row.values()) for row in heapsift_json("sql", dump, query, "--top", 0)["rows"]]


class Sites(unittest.TestCase):
    def test_a_leak_names_the_line_that_allocates_it(self):
        report = heapsift_json("analyze", tracked("OrderDesk", "8m"))
        site = report["suspects"][0]["sites"][0]
        self.assertEqual(report["verdict"]["kind"], "leak")
        self.assertEqual((site["file"], site["line"]), ("OrderDesk.java", line_of("OrderDesk", "new Order(")))

    def test_what_the_jdk_allocates_is_charged_to_its_caller(self):
        name = f"Pantry.addShelf(Pantry.java:{line_of('Pantry', 'Arrays.copyOf')})"
        suspect = heapsift_json("suspects", without_history(pantry("forget")))["suspects"][0]
        # The jars, and the list's own array.
        self.assertEqual((suspect["sites"][0]["site"], suspect["sites"][0]["objects"]), (name, 2001))
        self.assertNotIn("unused", suspect)
        self.assertIn(name, heapsift("analyze", pantry("forget")).stdout)

    def test_the_old_agent_has_sites_too(self):
        dump = corpus("dumps", "oracle_jdk7_21_hprofagent.hprof.gz")
        suspects = heapsift_json("suspects", dump, "--index", scratch() / "index.db", "--top", 0)["suspects"]
        self.assertTrue(any(site["line"] for suspect in suspects for site in suspect.get("sites", [])))

    def test_an_ordinary_dump_has_none(self):
        dump = scratch() / "shop.hprof"
        dump.write_bytes(shop().whole())
        self.assertFalse(any("sites" in suspect for suspect in heapsift_json("suspects", dump)["suspects"]))
        self.assertEqual(rows(dump, "SELECT count(site(address)) a, count(idle(address)) b FROM objects"), [(0, 0)])


class Use(unittest.TestCase):
    def test_how_much_is_unused_and_for_how_long(self):
        report = heapsift_json("analyze", pantry("forget"))
        unused = report["suspects"][0]["unused"]
        # The shelves are idle for 1 to 20 collections.
        self.assertEqual((unused["least_collections"], unused["all_collections"]), (3, 20))
        self.assertAlmostEqual(unused["share"], 18 / 20, delta=0.01)
        self.assertAlmostEqual(unused["mean_collections"], 11.5, delta=0.1)
        self.assertEqual((report["verdict"]["kind"], report["verdict"]["confidence"]), ("leak", "low"))
        self.assertIn("gone_unused", rules(report))

    def test_what_is_read_again_or_was_filled_once_is_no_leak(self):
        reread, loaded = (heapsift_json("analyze", pantry(mode)) for mode in ("reread", "load"))
        self.assertEqual((reread["verdict"]["kind"], loaded["verdict"]["kind"]), ("healthy", "healthy"))
        self.assertIn("still_used", rules(reread))

    def test_a_table_that_is_being_loaded_is_untouched_but_no_leak(self):
        report = heapsift_json("analyze", tracked("AddressLookup", "8m"))
        self.assertGreater(report["suspects"][0]["unused"]["share"], 0.6)
        self.assertNotIn("gone_unused", rules(report))

    def test_sql_gives_the_rows_of_the_file(self):
        with open(history_of(pantry("reread"))) as table:
            expected = {tuple(map(int, row)) for row in list(csv.reader(table))[1:]}
        found = rows(pantry("reread"), "SELECT address, born(address) b, last_used(address) u, idle(address) i FROM objects"
                                       " WHERE b NOT NULL")
        self.assertEqual(set(found), expected)
        query = "SELECT count(*) FROM instances('long[]') WHERE site(address) LIKE 'Pantry.addShelf(%'"
        self.assertEqual(rows(pantry("reread"), query), [(2000,)])

    def test_an_index_alone_gives_the_same_suspects(self):
        index = scratch() / "pantry.db"
        whole = heapsift_json("suspects", pantry("forget"), "--index", index)["suspects"]
        self.assertEqual(heapsift_json("suspects", index)["suspects"], whole)


class File(unittest.TestCase):
    def setUp(self):
        self.dump = without_history(pantry("forget"))
        self.lines = history_of(pantry("forget")).read_text().splitlines()

    def unused(self, dump):
        return heapsift_json("suspects", dump)["suspects"][0].get("unused")

    def test_the_index_follows_the_file(self):
        self.assertIsNone(self.unused(self.dump))
        history_of(self.dump).write_text("\n".join(self.lines))
        self.assertEqual(self.unused(self.dump), self.unused(pantry("forget")))
        history_of(self.dump).write_text("\n".join([self.lines[0]] + [f"{line.split(',')[0]},0,9,0" for line in self.lines[1:]]))
        self.assertEqual(self.unused(self.dump)["share"], 0)
        history_of(self.dump).unlink()
        self.assertIsNone(self.unused(self.dump))

    def test_as_a_spreadsheet_saves_it_beside_a_dump_that_was_gzipped(self):
        history_of(self.dump).write_text("\r\n".join([self.lines[0].upper(), "", *sorted(self.lines[1:], reverse=True), ""]),
                                         encoding="utf-8-sig")
        packed = Path(f"{self.dump}.gz")
        packed.write_bytes(gzip.compress(self.dump.read_bytes(), 1))
        self.assertEqual(self.unused(packed), self.unused(pantry("forget")))

    def test_a_report_is_never_written_over_it(self):
        history_of(self.dump).write_text("\n".join(self.lines))
        self.assertIn("would overwrite an input", heapsift("histogram", self.dump, "-o", history_of(self.dump), status=2).stderr)

    def test_a_bad_file_is_refused_with_its_line(self):
        start = self.lines[:5]
        for lines, words in (([], "line 1: the file ends"), (self.lines[1:], "line 1: expected the header"),
                             (start, "line 5: the file ends"), (start + ["1,2,3"], "line 6: expected four"),
                             (start + ["1,0,-1,0"], "line 6: expected four"), (start + ["1,2,1,0"], "line 6: the object was"),
                             (start + [f"1,0,0,{2 ** 40}"], "line 6: the number"), (start + ["1" * 999], "line 6: the line is"),
                             (start + start[1:], "line 6: an earlier row")):
            with self.subTest(words):
                history_of(self.dump).write_text("\n".join(lines))
                self.assertIn(f"{history_of(self.dump)}: {words}", heapsift("analyze", self.dump, status=2).stderr)
