"""Every collection layout, against what the JVM itself iterates."""

import unittest

from drill_support import dump, show, statics, versions


def text(value):
    return "null" if value is None else value


class Collections(unittest.TestCase):
    def each_jdk(self):
        for version in versions():
            path, printed = dump("Containers", version, "--add-opens=java.base/java.util=ALL-UNNAMED")
            entries = show(path, statics(path, "Containers")["ALL"], "--top", 0)["entries"]
            yield version, path, {entry["key"]: entry["value_address"] for entry in entries}, printed

    def test_sizes_elements_and_order(self):
        for version, path, addresses, printed in self.each_jdk():
            self.assertGreater(len(printed.splitlines()), 180)
            for line in printed.splitlines():
                name, is_ordered, size, items = line.split("\t")
                with self.subTest(jdk=version, collection=name):
                    found = show(path, addresses[name], "--top", 0)
                    shown = [element["value"] for element in found.get("elements", [])]
                    shown += [f"{text(entry['key'])}={text(entry['value'])}" for entry in found.get("entries", [])]
                    order = list if is_ordered == "true" else sorted
                    self.assertEqual(found["size"], int(size))
                    self.assertEqual(order(shown), order(item for item in items.split() if item != "null"))

    def test_elements_that_are_no_values_and_wrappers_around_the_unknown(self):
        for version, path, addresses, _ in self.each_jdk():
            self.assertNotIn("size", show(path, addresses["unknown"]))
            for name in ("List.of", "DelayQueue", "DelayedWorkQueue", "TaskQueue"):
                with self.subTest(jdk=version, collection=name):
                    found = show(path, addresses[f"opaque {name}"])
                    self.assertEqual((found["size"], len({element["address"] for element in found["elements"]})), (2, 2))
