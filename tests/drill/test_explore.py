"""`object`, `threads` and `loaders` on a program whose heap is known."""

import shutil
import unittest

from drill_support import HOSTILE, HOSTILE_CLASS, dump, show, statics, versions
from support import HEAPSIFT, heapsift, heapsift_json, jdk, on_terminal, scratch

VALUES = {
    "hidden": 2, "flag": True, "small": -3, "letter": "é", "tenth": 0.1, "nothing": "NaN", "least": -2**63, "none": None,
    "latin": "café", "wide": "日本😀", "empty": "", "builder": "built", "box": 4711, "atomic": True, "level": "HIGH",
    "date": "1969-12-31T23:59:59.999Z", "instant": "2024-02-29T12:30:45.000123Z", "day": "2024-02-29",
    "moment": "2024-02-29T12:30:45+05:30", "id": "f81d4fae-7dec-11d0-a765-00a0c91e6bf6", "price": "-0.050", "Shop$Base.hidden": 1,
}


def shop(version=None):
    return dump("Shop", version or versions()[0])[0]


def sample(path):
    return show(path, statics(path, "Shop")["sample"])


class Object(unittest.TestCase):
    def test_fields_show_as_values_in_the_order_of_the_source(self):
        for version in versions():
            with self.subTest(jdk=version):
                fields = sample(shop(version))["fields"]
                self.assertEqual([(name, value) for name, value in fields.items() if name in VALUES], list(VALUES.items()))
                self.assertEqual(show(shop(version), fields["plain"])["class"], "java.lang.Object")

    def test_arrays_show_their_elements_with_their_indexes(self):
        fields = sample(shop())["fields"]
        for name, expected in ("shorts", [(0, 1), (1, -2), (2, 3)]), ("gaps", [(1, "b"), (3, "d")]):
            self.assertEqual([(row["index"], row["value"]) for row in show(shop(), fields[name])["elements"]], expected)

    def test_references_lead_both_ways(self):
        found = sample(shop())
        plain = show(shop(), found["fields"]["plain"])
        self.assertEqual([(row["via"], row["address"]) for row in plain["references_in"]], [("plain", found["address"])])
        self.assertIn(("plain", plain["address"]), [(row["via"], row["address"]) for row in found["references_out"]])

    def test_a_class_shows_its_statics_and_a_large_map_its_first_entries(self):
        found = show(shop(), "Shop")
        self.assertEqual(found["statics"]["HOSTILE"], HOSTILE)
        sessions = show(shop(), found["statics"]["sessions"], "--top", 3)
        self.assertEqual((sessions["size"], len(sessions["entries"])), (12_000, 3))
        self.assertIn("several classes match", heapsift("object", shop(), "java.util.Hash*", status=2).stderr)

    def test_an_index_alone_shows_references_and_sizes(self):
        found, index = sample(shop()), scratch() / "alone.db"
        shutil.copy(f"{shop()}.heapsift.db", index)
        alone = show(index, found["address"])
        self.assertEqual(alone["fields"], {row["via"]: row["address"] for row in found["references_out"]})
        self.assertEqual(show(index, statics(shop(), "Shop")["sessions"])["size"], 12_000)

    def test_csv_has_the_fields(self):
        self.assertIn("\nhidden,,,2\n", heapsift("object", shop(), sample(shop())["address"], "--format", "csv").stdout)


class DominatorGroups(unittest.TestCase):
    def test_a_group_adds_up_what_its_members_retain(self):
        rows = heapsift_json("dominators", shop(), "--by", "class", "--top", 0)["rows"]
        place, sessions = next((place, row) for place, row in enumerate(rows) if row["class"] == "Shop$Session")
        histogram, = heapsift_json("histogram", shop(), "--class", "Shop$Session")["rows"]
        self.assertEqual([sessions[key] for key in ("objects", "shallow", "retained")],
                         [histogram[key] for key in ("instances", "shallow", "retained")])
        nodes, bodies = rows[place - 1], rows[place + 1]
        self.assertEqual((nodes["class"], nodes["objects"], nodes["depth"]), ("java.util.HashMap$Node", 12_000, sessions["depth"] - 1))
        self.assertEqual((bodies["class"], bodies["retained"]), ("byte[]", 12_000 * 2016))


class Threads(unittest.TestCase):
    def test_like_stacks_are_one_group_with_locals_and_thread_locals(self):
        for version in versions():
            with self.subTest(jdk=version):
                report = heapsift_json("threads", shop(version), "--top", 0, "--show-values")
                workers = [row for row in report["threads"] if row["name"].startswith("worker-")]
                self.assertEqual(sorted(row["name"] for row in workers), [f"worker-{i}{HOSTILE}" for i in range(5)])
                self.assertEqual({(row["state"], row["daemon"], row["group"]) for row in workers}, {("WAITING", False, workers[0]["group"])})
                group = report["groups"][workers[0]["group"]]
                frame = next(frame for frame in group["frames"] if frame["frame"].startswith("Shop.work(Shop.java:"))
                self.assertEqual(group["count"], 5)
                self.assertEqual([(row["class"], row["retained"]) for row in frame["locals"]], [("long[]", 200_016), ("java.lang.String", 56)])
                self.assertEqual(frame["retained"], 200_072)
                self.assertEqual([(row["field"], row["retained"]) for row in group["thread_locals"]], [("Shop.SCRATCH", 40_016)])

    def test_virtual_threads(self):
        jdk(25)
        report = heapsift_json("threads", shop(25))
        group, = {row["group"] for row in report["threads"] if row["virtual"]}
        self.assertEqual((report["virtual_count"], report["groups"][group]["count"]), (3, 3))
        self.assertGreater(report["groups"][group]["retained"], 3 * 240_000)

    def test_a_pattern_shows_threads_one_by_one(self):
        self.assertEqual([group["count"] for group in heapsift_json("threads", shop(), "worker-*")["groups"]], [1] * 5)
        self.assertIn("no thread has", heapsift("threads", shop(), "nobody", status=2).stderr)

    def test_names_cannot_steer_a_terminal(self):
        self.assertNotIn("\x1b", on_terminal(HEAPSIFT, "threads", shop(), NO_COLOR="1"))


class Loaders(unittest.TestCase):
    def test_the_tree_duplicates_and_pins(self):
        report = heapsift_json("loaders", shop(), "--top", 4)
        application = next(row for row in report["loaders"] if (row["class"] or "").endswith("$AppClassLoader"))
        plugins = [(row["count"], row["classes"], row["depth"] - application["depth"]) for row in report["loaders"] if row["class"] == "Shop$PluginLoader"]
        self.assertEqual(plugins, [(1, 1, 1)] * 4 + [(26, 26, 1)])
        self.assertEqual(sum(row["count"] for row in report["loaders"]), report["count"])
        self.assertEqual([(row["class"], row["copies"]) for row in report["duplicates"]], [(HOSTILE_CLASS, 30)])
        pin, = report["pins"]
        self.assertEqual((pin["owner"], pin["count"], pin["chain"][-1]["class"]), ("Shop.plugins", 30, "Shop$PluginLoader"))
