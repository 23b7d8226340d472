"""A subclass's field is never taken for the JDK's field of the same name."""

import json
import unittest

from drill_support import dump, show, statics, versions
from support import heapsift, heapsift_json, scratch


def shadows(kind, version=None):
    return dump("Shadows", version or versions()[0], f"-Dkind={kind}")[0]


class Shadows(unittest.TestCase):
    def test_threads_sizes_referents_and_loaders(self):
        for version in versions():
            with self.subTest(jdk=version):
                path = shadows("plain", version)
                fields = statics(path, "Shadows")
                threads = {row["name"]: row for row in heapsift_json("threads", path)["threads"]}
                self.assertEqual((threads["client-1"]["daemon"], threads["client-1"]["state"]), (True, "WAITING"))
                self.assertEqual(show(path, fields["recent"])["size"], 120)
                self.assertIn("120", heapsift("sql", path, f"SELECT size({fields['recent']})").stdout)
                self.assertEqual([row["value"] for row in show(path, fields["ring"])["elements"]], ["a", "b", "c"])
                self.assertEqual(show(path, fields["label"])["value"], "OPEN")
                self.assertEqual(show(path, show(path, fields["pin"])["fields"]["referent"])["reachability"], "strong")
                lines = heapsift("loaders", path).stdout.splitlines()
                outer, inner = (next(line.index(name) for line in lines if name in line)
                                for name in ("Shadows$Outer", "Shadows$Inner"))
                self.assertGreater(inner, outer)

    def test_a_redacted_copy_has_none_of_the_subclasses_values(self):
        path, copy = shadows("labelled"), scratch() / "copy.hprof"
        heapsift("redact", path, "-o", copy)
        for secret in (b"ZQalice", b"ZQbob", b"ZQ erledigt", *(b"\x5e\xc2\xe7%c" % last for last in (1, 2, 3))):
            self.assertEqual((secret in path.read_bytes(), secret in copy.read_bytes()), (True, False), secret)

    def test_an_enum_with_a_label_gets_the_same_verdict(self):
        plain, labelled = (heapsift_json("analyze", shadows(kind))["verdict"] for kind in ("plain", "labelled"))
        self.assertEqual((labelled["kind"], labelled["confidence"]), (plain["kind"], plain["confidence"]))

    def test_a_task_with_a_state_of_its_own_is_not_cancelled(self):
        for kind in ("reminders", "downloads"):
            self.assertNotIn("are cancelled", json.dumps(heapsift_json("analyze", shadows(kind))), kind)

    def test_a_redacted_copy_still_shows_equal_keys(self):
        path, copy = shadows("keys"), scratch() / "copy.hprof"
        heapsift("redact", path, "-o", copy)
        for source in path, copy:
            self.assertIn("same contents", json.dumps(heapsift_json("analyze", source)["verdict"]))
