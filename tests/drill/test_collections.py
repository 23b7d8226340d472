"""Every collection layout, against what the JVM itself iterates."""

import unittest

from drill_support import dump, need_jars, show, statics, versions
from support import scratch
from support.handmade import shop

JARS = "guava caffeine fastutil trove-3 commons-collections4 jctools-core netty-common clojure scala-library"


def text(value):
    return "null" if value is None else value


def addresses_in(path):
    entries = show(path, statics(path, "Containers")["ALL"], "--top", 0)["entries"]
    return {entry["key"]: entry["value_address"] for entry in entries}


class Collections(unittest.TestCase):
    def each_jdk(self):
        for version in versions():
            yield version, *dump("Containers", version, "--add-opens=java.base/java.util=ALL-UNNAMED")

    def check_printed(self, version, path, printed):
        addresses = addresses_in(path)
        self.assertGreater(len(printed.splitlines()), 240)
        for line in printed.splitlines():
            name, is_ordered, size, items = line.split("\t")
            with self.subTest(jdk=version, collection=name):
                found = show(path, addresses[name], "--top", 0)
                shown = [str(element["value"]) for element in found.get("elements", [])]
                shown += [f"{text(entry['key'])}={text(entry['value'])}" for entry in found.get("entries", [])]
                order = list if is_ordered == "true" else sorted
                self.assertEqual(found.get("size"), int(size))
                self.assertEqual(order(shown), order(item for item in items.split() if item != "null"))
        for name in addresses:
            with self.subTest(jdk=version, collection=name):
                if name.startswith("unknown"):
                    self.assertNotIn("size", show(path, addresses[name]))
                if name.startswith("opaque"):
                    found = show(path, addresses[name])
                    members = {row["address"] for row in found.get("elements", [])}
                    members |= {row["value_address"] for row in found.get("entries", [])}
                    self.assertEqual((found["size"], len(members)), (2, 2))

    def test_the_jdks(self):
        for version, path, printed in self.each_jdk():
            self.check_printed(version, path, printed)

    def test_libraries(self):
        version = versions()[0]
        self.check_printed(version, *dump("LibraryContainers", version, jars=need_jars(JARS)))

    def test_other_versions_of_a_class(self):
        """Scala 2.13 lengthens the names of some fields. A version with other fields has no size, rather than 0."""
        made = shop()
        long_names = [f"scala$collection$immutable$Set$Set2$$elem{number}" for number in (1, 2)]
        made.define("scala/collection/immutable/Set$Set2", " ".join(long_names))
        made.define("scala/collection/immutable/Set$Set1", "renamed")
        known = made.new("scala/collection/immutable/Set$Set2", **{name: made.array() for name in long_names})
        unknown = made.new("scala/collection/immutable/Set$Set1", renamed=made.array())
        path = scratch() / "versions.hprof"
        path.write_bytes(made.whole())
        self.assertEqual([show(path, hex(address)).get("size") for address in (known, unknown)], [2, None])
