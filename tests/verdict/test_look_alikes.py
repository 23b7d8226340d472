"""The verdict on heaps that look like something else."""

import unittest

from support import ROOT, handmade, heapsift_json, javac, jdk, run


class Programs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = javac(ROOT / "tests/verdict/Depot.java")

    def verdict(self, how):
        run(jdk() / "bin/java", "-Xmx32m", "-XX:+UseG1GC", "-XX:+HeapDumpOnOutOfMemoryError",
            f"-XX:HeapDumpPath={how}.hprof", "-XX:+ExitOnOutOfMemoryError", "Depot", how, cwd=self.folder, status=3)
        verdict = heapsift_json("analyze", f"{how}.hprof", cwd=self.folder)["verdict"]
        return {**verdict, "rules": [row["rule"] for row in verdict["rules"]]}

    def test_a_huge_request_is_not_the_fault_of_what_main_keeps(self):
        verdict = self.verdict("poster")
        self.assertEqual((verdict["kind"], verdict["owner"]), ("overflow", "Depot.print"))

    def test_a_call_that_may_never_return_is_no_sure_overflow(self):
        for how, confidence in ("shift", "low"), ("belt", "low"), ("stocktake", "medium"):
            with self.subTest(how):
                verdict = self.verdict(how)
                self.assertEqual((verdict["kind"], verdict["confidence"]), ("overflow", confidence))
                self.assertEqual("this is a leak" in verdict["advice"][0], confidence == "low")

    def test_a_cache_that_is_past_its_bound_does_not_evict(self):
        verdict = self.verdict("cache")
        self.assertEqual(verdict["kind"], "leak")
        self.assertIn("past_its_bound", verdict["rules"])

    def test_weak_references_as_keys_that_their_values_hold(self):
        self.assertIn("pinned_weak_keys", self.verdict("tags")["rules"])


class Libraries(unittest.TestCase):
    def test_the_owner_is_not_the_inside_of_a_map_class_of_its_own(self):
        dump = handmade.Dump()
        dump.define("java/lang/Class")
        dump.define("[Ljava/lang/Object;")
        dump.define("org/apache/base/IdHashMap", "slots")
        dump.define("org/apache/base/Session", "statements")
        dump.define("org/apache/base/Statement", "plan")
        statements = [dump.new("org/apache/base/Statement", plan=dump.byte_array(bytes(4000))) for _ in range(500)]
        by_id = dump.new("org/apache/base/IdHashMap", slots=dump.array(*statements))
        dump.define("org/apache/base/Engine", statics={"session": dump.new("org/apache/base/Session", statements=by_id)})
        dump.root(5, dump.class_id("org/apache/base/Engine"))
        suspects = heapsift_json("analyze", handmade.saved(dump.whole()))["suspects"]
        self.assertEqual(suspects[0]["owner"], "org.apache.base.Session.statements")
