"""An index of each released format still answers. fixtures/indexes has one for each, made from handmade.shop()."""

import contextlib
import csv
import gzip
import json
import os
import sqlite3
import unittest

from support import FIXTURES, heapsift, heapsift_json, run, scratch


class StoredIndex(unittest.TestCase):
    def test_every_format_opens_whole(self):
        stored = sorted((FIXTURES / "indexes").glob("*.db.gz"))
        self.assertTrue(stored)
        for packed in stored:
            with self.subTest(packed.name):
                index = scratch() / "shop.db"
                index.write_bytes(gzip.decompress(packed.read_bytes()))
                report = heapsift_json("analyze", index, "--top", 0)
                self.assertEqual(report["oom_thread"]["stack"][0].split("(")[0], "java.util.HashMap.put")
                self.assertIn("shop.Shop.byId", [suspect["owner"] for suspect in report["suspects"]])
                query = "select max(address) as last, count(*) as n from objects where class = 'java.util.HashMap$Node'"
                nodes = heapsift_json("sql", index, query)["rows"][0]
                self.assertEqual(nodes["n"], 6)
                chain = heapsift_json("paths", index, nodes["last"])["chain"]
                self.assertIn("static Shop.byId", [step["via"] for step in chain])


class StoredFolder(unittest.TestCase):
    """A dump, its history, an event log, and the index that release 0.1.0 made of them, with a user's table `notes`."""

    def setUp(self):
        self.folder = scratch()
        run("tar", "xf", FIXTURES / "indexes/shop-folder-1.tar.gz", "--no-same-owner", cwd=self.folder)
        self.dump, self.index = self.folder / "shop.hprof.gz", self.folder / "shop.hprof.gz.heapsift.db"
        self.log = self.folder / "events.jsonl"
        self.events = [json.loads(line) for line in self.log.read_text().splitlines()]

    def tables(self):
        with contextlib.closing(sqlite3.connect(self.index)) as database:
            return [name for name, in database.execute("SELECT name FROM sqlite_schema")]

    def check_whole(self, path):
        def ask(query):
            return heapsift_json("sql", path, query)["rows"]

        with open(self.folder / "shop.hprof.history.csv") as file:
            history = [{key: int(value) for key, value in row.items()} for row in csv.DictReader(file)]
        self.assertCountEqual(ask("SELECT address, born(address) AS born, last_used(address) AS last_used,"
                                  " idle(address) AS idle FROM objects"), history)
        self.assertEqual([{key: value for key, value in row.items() if value is not None and key != "run"}
                          for row in ask("SELECT * FROM gc_events")], self.events[1:])
        heapsift("export", path, "-o", self.folder / "copy.sqlite")
        with contextlib.closing(sqlite3.connect(self.index)) as database:
            self.assertEqual(database.execute("SELECT * FROM notes").fetchall(), [(7, "mine")])

    def test_the_index_answers_without_its_dump(self):
        self.dump.unlink()
        self.check_whole(self.index)

    def test_the_csv_of_suspects_starts_with_the_columns_of_that_release(self):
        header = heapsift("suspects", self.index, "--format", "csv").stdout.split("\n")[0]
        self.assertRegex(header, "^owner,class,address,retained,share,summary,area,amount,count,content_class,")

    def test_a_rebuild_loses_nothing(self):
        stored = self.index.read_bytes()
        self.check_whole(self.dump)
        self.assertNotEqual(self.index.read_bytes(), stored)

    def test_added_tables_do_not_pass_to_another_dump(self):
        os.utime(self.dump)
        heapsift("histogram", self.dump)
        self.assertFalse({"notes", "gc_events"} & set(self.tables()))

    def test_the_event_log_is_read_whole(self):
        lines = [json.loads(line) for line in heapsift("gc", "--events", self.log).stdout.splitlines()]
        self.assertEqual([{key: value for key, value in line.items() if key != "run"} for line in lines], self.events)
