"""An index of each released format still answers. fixtures/indexes has one for each, made from handmade.shop()."""

import gzip
import unittest

from support import FIXTURES, heapsift_json, scratch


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
