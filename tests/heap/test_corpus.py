"""Public dumps: `--model mat` against Eclipse MAT's own numbers, and the dialects that MAT cannot read."""

import json
import unittest

from support import corpus, heapsift, heapsift_json, scratch


class Corpus(unittest.TestCase):
    def test_mat_model_equals_mat(self):
        expectations = sorted(corpus("dumps").glob("*.mat.json"))
        self.assertGreaterEqual(len(expectations), 7)
        for path in expectations:
            with self.subTest(path.name):
                self.compare(json.loads(path.read_text()), path.parent)

    def compare(self, mat, folder):
        number = (mat["snapshot_identifier"] or "#1")[1:]
        dump = [folder / (mat["file"].split(".")[0] + ".hprof.gz")]
        options = ["--model", "mat", "--dump", number, "--index", scratch() / "index"]
        heap = heapsift_json("analyze", *dump, *options)["heap"]
        names = ["objects", "classes", "class_loaders", "gc_roots", "unreachable_objects", "unreachable_bytes"]
        self.assertEqual({name: heap[name] for name in names}, {name: mat[name] for name in names})
        self.assertEqual(heap["bytes"], mat["used_heap_bytes"])

        rows = heapsift_json("histogram", *dump, "--top", 0, *options)["rows"]
        ours = {(row["class"], row["instances"], row["shallow"]) for row in rows}
        self.assertEqual({(row["name"], row["instances"], row["shallow"]) for row in mat["histogram"]} - ours, set())

        top = heapsift_json("dominators", *dump, "--top", len(mat["top_dominators"]), *options)
        self.assertEqual(top["count"], mat["top_level_dominators"])
        for row, expected in zip(top["rows"], mat["top_dominators"]):
            self.assertEqual({key: row[key] for key in expected}, expected)
        for expected in mat["sample"]:
            found = heapsift_json("object", *dump, expected["address"], *options)
            self.assertEqual({key: found[key] for key in expected}, expected)

    def test_android_leak_has_a_chain(self):
        dump = [corpus("dumps", "android_service_binder.hprof.gz"), "--index", scratch() / "index"]
        self.assertTrue(heapsift_json("analyze", *dump)["heap"]["complete"])
        paths = heapsift_json("paths", *dump, "--class", "LeakyService")
        self.assertEqual(paths["instances"], 3)

    def test_classes_may_follow_their_instances(self):
        dump = [corpus("dumps", "agent_classes_last.hprof.gz"), "--index", scratch() / "index"]
        rows = heapsift_json("histogram", *dump, "--top", 0)["rows"]
        self.assertFalse([row for row in rows if row["class"].startswith("unknown")])
        self.assertIn("String.value", heapsift("paths", *dump, "--class", "char[]", "--top", 0).stdout)
