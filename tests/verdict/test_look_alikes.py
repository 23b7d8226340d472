"""The verdict on heaps that look like something else."""

import unittest

from support import ROOT, handmade, heapsift, heapsift_json, javac, jdk, run, scratch


class Programs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.classes = javac(ROOT / "tests/verdict/Depot.java")

    def setUp(self):
        self.folder = scratch()

    def verdict(self, how, version=None):
        run(jdk(version) / "bin/java", "-Xmx32m", "-XX:+UseG1GC", "-XX:+HeapDumpOnOutOfMemoryError",
            f"-XX:HeapDumpPath={how}.hprof", "-XX:+ExitOnOutOfMemoryError", "-cp", self.classes, "Depot", how,
            cwd=self.folder, status=3)
        verdict = heapsift_json("analyze", f"{how}.hprof", cwd=self.folder)["verdict"]
        return {**verdict, "rules": [row["rule"] for row in verdict["rules"]]}

    def test_a_huge_request_is_not_the_fault_of_what_main_keeps(self):
        verdict = self.verdict("poster")
        self.assertEqual((verdict["kind"], verdict["owner"]), ("overflow", "Depot.print"))

    def test_a_call_that_may_never_return_is_no_sure_overflow(self):
        for how, confidence in ("shift", "low"), ("belt", "low"), ("stocktake", "medium"), \
                ("pages", "low"), ("ledger", "medium"):
            with self.subTest(how):
                verdict = self.verdict(how)
                self.assertEqual((verdict["kind"], verdict["confidence"]), ("overflow", confidence))
                self.assertEqual("this is a leak" in verdict["advice"][0], confidence == "low")

    def test_redacted_rows_are_no_copies(self):
        self.verdict("ledger")
        heapsift("redact", "ledger.hprof", "-o", "redacted.hprof", cwd=self.folder)
        self.assertEqual(heapsift_json("analyze", "redacted.hprof", cwd=self.folder)["verdict"]["confidence"], "medium")

    def test_a_cache_that_is_past_its_bound_does_not_evict(self):
        verdict = self.verdict("cache")
        self.assertEqual(verdict["kind"], "leak")
        self.assertIn("past_its_bound", verdict["rules"])

    def test_weak_references_as_keys_that_their_values_hold(self):
        self.assertIn("pinned_weak_keys", self.verdict("tags")["rules"])

    def test_the_fix_for_an_executor_is_at_the_field_that_has_it(self):
        self.assertIn("`Depot$Outbox.sender`", self.verdict("mail", 25)["advice"][0])

    def test_full_segments_of_a_list_are_no_ring_buffer(self):
        verdict = self.verdict("seals", 25)
        self.assertEqual(verdict["kind"], "leak")
        self.assertIn("A Cleaner keeps", verdict["advice"][0])

    def test_many_thread_locals_are_the_fault_of_their_holder(self):
        self.assertEqual(self.verdict("scanners")["owner"], "Depot.SCANNERS")

    def test_one_shutdown_hook_is_no_cause_of_what_it_leads_to(self):
        for how, is_cause in ("hook", False), ("hooks", True):
            verdict = self.verdict(how)
            self.assertEqual(("known_site" in verdict["rules"], "shutdown hook" in verdict["advice"][0]),
                             (is_cause, is_cause), verdict)

    def test_a_thread_with_many_thread_locals_is_no_container_of_its_locals(self):
        self.assertEqual(self.verdict("bays")["owner"], "Depot$Store.shelves")

    def test_a_parallel_stream_is_work_in_progress(self):
        self.assertEqual(self.verdict("stream")["kind"], "overflow")


class Libraries(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        dump = handmade.Dump()
        dump.define("java/lang/Class")
        dump.define("[Ljava/lang/Object;")
        dump.define("org/apache/base/IdHashMap", "slots size:I")
        dump.define("org/apache/base/Session", "statements")
        dump.define("org/apache/base/Statement", "plan")
        statements = [dump.new("org/apache/base/Statement", plan=dump.byte_array(bytes(4000))) for _ in range(500)]
        by_id = dump.new("org/apache/base/IdHashMap", slots=dump.array(*statements), size=500)
        session = dump.new("org/apache/base/Session", statements=by_id)
        dump.define("org/apache/base/Engine", statics={"session": session})
        dump.root(5, dump.class_id("org/apache/base/Engine"))
        cls.report = heapsift_json("analyze", handmade.saved(dump.whole()))

    def test_the_owner_is_not_the_inside_of_a_map_class_of_its_own(self):
        self.assertEqual(self.report["suspects"][0]["owner"], "org.apache.base.Session.statements")

    def test_its_count_is_no_bound_even_when_it_is_round(self):
        self.assertNotIn("at_its_bound", [row["rule"] for row in self.report["verdict"]["rules"]])
