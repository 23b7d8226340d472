"""The verdict on dumps as they come on a bad day: cut short, with no known limit, or with another run's log."""

import gzip
import re
import unittest

from support import ROOT, corpus, heapsift, heapsift_json, javac, jdk, run


class Circumstances(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = javac(ROOT / "tests/verdict/Bakery.java")
        cls.die("orders", "orders")
        cls.die("cake", "cake")

    @classmethod
    def die(cls, name, how, *flags):
        run(jdk() / "bin/java", "-Xmx32m", "-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={name}.hprof",
            "-XX:+ExitOnOutOfMemoryError", f"-Xlog:gc*:file={name}.log:time,uptime,level,tags",
            *(flags or ["-XX:+UseG1GC"]), "Bakery", how, cwd=cls.folder, status=3)

    def verdict(self, dump, log=None):
        report = heapsift_json("analyze", dump, *(["--gc-log", log] if log else []), cwd=self.folder)
        return {**report["verdict"], "rules": [row["rule"] for row in report["verdict"]["rules"]]}

    def cut(self, name, share):
        whole = (self.folder / f"{name}.hprof").read_bytes()
        (self.folder / f"{name}-cut.hprof").write_bytes(whole[:int(len(whole) * share)])
        return f"{name}-cut.hprof"

    def test_the_thread_that_made_a_pool_is_not_its_worker(self):
        verdict = self.verdict("orders.hprof")
        self.assertEqual((verdict["kind"], verdict["owner"]), ("leak", "Bakery.orders"))

    def test_what_a_repeating_task_refers_to_outlives_one_round(self):
        self.die("rounds", "rounds")
        verdict = self.verdict("rounds.hprof")
        self.assertEqual((verdict["kind"], verdict["owner"]), ("leak", "Bakery.orders"))

    def test_a_list_that_main_is_adding_to_belongs_to_its_field(self):
        self.die("counter", "counter")
        verdict = self.verdict("counter.hprof")
        self.assertEqual((verdict["kind"], verdict["owner"]), ("leak", "Bakery.orders"))

    def test_the_only_task_of_an_open_pool_outlives_main_also_when_redacted(self):
        self.die("night", "night")
        heapsift("redact", "night.hprof", "-o", "night-redacted.hprof", cwd=self.folder)
        for dump in "night.hprof", "night-redacted.hprof":
            verdict = self.verdict(dump)
            self.assertEqual((verdict["kind"], verdict["owner"]), ("leak", "Bakery.serve"))

    def test_the_scratch_array_of_a_sort_has_no_stale_slots(self):
        self.die("sort", "sort", "-XX:+UseG1GC", "-Xmx16m")
        verdict = self.verdict("sort.hprof")
        self.assertEqual(verdict["kind"], "overflow", verdict)
        self.assertNotIn("stale_slots", verdict["rules"])

    def test_the_advice_names_the_thread_local_itself(self):
        self.die("notes", "notes")
        verdict = self.verdict("notes.hprof")
        self.assertEqual(verdict["owner"], "Bakery$Shift.notes")
        self.assertIn("`remove()` on `Bakery.SHIFT`", verdict["advice"][0])

    def test_two_thread_locals_with_like_values_are_two_suspects(self):
        for how, other in ("crumbs", "slips"), ("slips", "crumbs"):
            self.die(how, how)
            suspects = heapsift_json("analyze", f"{how}.hprof", cwd=self.folder)["suspects"]
            self.assertEqual([suspect["owner"] for suspect in suspects[:2]],
                             [f"Bakery.{how.upper()}", f"Bakery.{other.upper()}"])

    def test_a_cut_dump_still_ran_out_and_what_is_lost_was_not_free(self):
        for log in None, "orders.log":
            rules = self.verdict(self.cut("orders", 0.4), log)["rules"]
            self.assertIn("ran_out", rules)
            self.assertNotIn("one_request", rules)

    def test_the_log_shows_that_a_cut_dump_had_room(self):
        verdict = self.verdict(self.cut("cake", 0.95), "cake.log")
        self.assertEqual((verdict["kind"], verdict["owner"]), ("overflow", "Bakery.bake"))

    def test_addresses_stand_in_for_the_limit_that_a_direct_limit_hides(self):
        for collector in "G1", "Serial":
            self.die(collector, "cake", f"-XX:+Use{collector}GC", "-XX:MaxDirectMemorySize=10m")
            verdict = self.verdict(f"{collector}.hprof")
            self.assertEqual((verdict["kind"], verdict["owner"]), ("overflow", "Bakery.bake"))
            self.assertTrue(16 <= float(re.search(r"at least ([\d.]+) MB", verdict["evidence"][0])[1]) <= 32, verdict)
        self.die("full", "orders", "-XX:+UseSerialGC", "-XX:MaxDirectMemorySize=10m")
        self.assertEqual(self.verdict("full.hprof")["owner"], "Bakery.orders")

    def test_jdk_8_tells_its_limit(self):
        dump = self.folder / "jdk8.hprof"
        dump.write_bytes(gzip.decompress(corpus("dumps/oracle_jdk8_05_x64.hprof.gz").read_bytes()))
        self.assertIn("of at most", self.verdict(dump)["evidence"][0])

    def test_the_log_of_another_run_is_not_weighed(self):
        own = (self.folder / "orders.log").read_text()
        self.assertNotIn("other_run", self.verdict("orders.hprof", "orders.log")["rules"])
        alone = self.verdict("orders.hprof")["rules"]
        for sign, text in {
            "after the dump": re.sub(r"(?m)^\[\d{4}-\d\d-\d\d", "[2199-01-01", own),
            "a limit of 512.0 MB": own.replace("Max Capacity: 32M", "Max Capacity: 512M"),
            "none of its collections": re.sub(r"(?m)^\[[^]]*\]", "", (self.folder / "cake.log").read_text()),
        }.items():
            (self.folder / "other.log").write_text(text)
            verdict = self.verdict("orders.hprof", "other.log")
            self.assertIn(sign, verdict["evidence"][0])
            self.assertEqual(verdict["rules"], ["other_run", *alone])
