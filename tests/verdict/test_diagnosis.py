"""The diagnosis beside innocent data, under each collector, and of memory outside the heap."""

import functools
import gzip
import re
import unittest

from support import FIXTURES, ROOT, heapsift, heapsift_json, javac, jdk, run, scratch


@functools.lru_cache(maxsize=None)
def classes(version):
    return javac(ROOT / "tests/verdict/Hotel.java", home=jdk(version))


@functools.lru_cache(maxsize=None)
def dump_of(how, *flags, alive=False, version=None):
    dump = scratch() / "hotel.hprof"
    dying = ["-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={dump}", "-XX:+ExitOnOutOfMemoryError"]
    run(jdk(version) / "bin/java", "-Xmx64m", *flags, *([] if alive else dying), "-cp", classes(version), "Hotel", how,
        *([dump] if alive else []), status=None)
    return dump


def report_of(*how, **options):
    return heapsift_json("analyze", dump_of(*how, **options))


def outcome(report):
    return report["verdict"]["kind"], report["verdict"]["area"], report["verdict"]["owner"]


class AddressOrder(unittest.TestCase):
    def test_the_larger_table_from_the_start_is_not_blamed(self):
        for collector in "Serial", "Parallel", "G1":
            with self.subTest(collector):
                report = report_of("table-and-leak", f"-XX:+Use{collector}GC")
                self.assertEqual(outcome(report), ("leak", "heap", "Hotel.stays"))
                stays, rooms = report["suspects"][:2]
                self.assertGreater(rooms["retained"], stays["retained"])
                self.assertEqual(rooms["history"], "from_the_start")
                self.assertIn(stays["history"], ("still_added_to", "came_later"))
                self.assertIn("`Hotel.rooms` is larger", " ".join(report["verdict"]["evidence"]))

    def test_a_cache_that_turns_over_does_not_clear_the_leak_below_it(self):
        self.assertEqual(outcome(report_of("cache-and-leak", "-XX:+UseSerialGC")), ("leak", "heap", "Hotel.stays"))

    def test_a_collector_that_loses_the_order_gives_no_false_history(self):
        report = report_of("table-and-leak", "-XX:+UseZGC", "-Xmx96m")
        history = {suspect["owner"]: suspect["history"] for suspect in report["suspects"]}
        self.assertNotIn(history["Hotel.stays"], ("from_the_start", "stopped_growing"))
        self.assertEqual(report["verdict"]["confidence"], "low")

    def test_the_page_charts_how_the_heap_filled(self):
        page = heapsift("analyze", dump_of("table-and-leak", "-XX:+UseG1GC"), "--format", "html").stdout
        chart = page[page.rindex("How the heap filled"):page.rindex("Dominator tree")]
        for words in "<svg", "Hotel.rooms", "Hotel.stays":
            self.assertIn(words, chart)

    def test_timestamps_and_mod_count_show_a_live_leak(self):
        verdict = report_of("alive", "-XX:+UseG1GC", alive=True)["verdict"]
        self.assertEqual((verdict["kind"], verdict["owner"], verdict["confidence"]), ("leak", "Hotel.stays", "low"))
        self.assertIn("Hotel$Stay.madeAt", " ".join(verdict["evidence"]))


class Holders(unittest.TestCase):
    def test_old_loaders_are_one_suspect_with_both_pins(self):
        report = report_of("redeploy", "-XX:+UseSerialGC")
        first = report["suspects"][0]
        self.assertEqual(outcome(report)[:2], ("leak", "heap"))
        self.assertGreater(first["share"], 0.5)
        self.assertEqual({holder["owner"] for holder in first["holders"]}, {"Hotel.plugins", "Hotel.hooks"})
        for holder in first["holders"]:
            self.assertIn(f"static {holder['owner']}", [step["via"] for step in holder["chain"]])
        self.assertIn("also kept alive by", report["verdict"]["advice"][1])

    def test_one_chain_is_one_holder(self):
        first = report_of("table-and-leak", "-XX:+UseG1GC")["suspects"][0]
        self.assertEqual(first["holders"], [{"owner": "Hotel.stays", "chain": first["chain"]}])

    def test_the_chain_goes_through_the_object_that_main_made(self):
        self.assertEqual(outcome(report_of("desk")), ("leak", "heap", "Hotel$Desk.ledger"))

    def test_a_registry_of_the_jdk_is_named_with_the_handle_on_it(self):
        report = report_of("registry")
        self.assertEqual(report["suspects"][0]["handle"], "Hotel.main")
        self.assertIn("reached from `Hotel.main`", report["verdict"]["summary"])
        self.assertIsNone(report_of("desk")["suspects"][0]["handle"])

    def test_the_jdks_xml_packages_are_not_the_applications(self):
        first = report_of("namespaces", alive=True)["suspects"][0]
        self.assertEqual([holder["owner"] for holder in first["holders"]], ["Hotel.namespaces"])

    def test_forgotten_pools_are_named_by_their_task(self):
        self.assertEqual(outcome(report_of("pools", alive=True)), ("leak", "threads", "Hotel$Plugin"))

    def test_a_matrix_that_was_being_made_is_the_failing_calls(self):
        self.assertEqual(outcome(report_of("matrix")), ("overflow", "heap", "Hotel.main"))

    def test_threads_are_counted_from_their_stacks(self):
        self.assertIn("in 2 threads", report_of("recursion", alive=True)["suspects"][0]["summary"])

    def test_a_thread_with_two_thread_locals_counts_once(self):
        self.assertIn("in 4 threads", report_of("shifts", alive=True)["suspects"][0]["summary"])

    def test_a_loop_need_not_be_named_like_one(self):
        verdict = report_of("loop", "-XX:+UseSerialGC")["verdict"]
        self.assertEqual((verdict["owner"], verdict["confidence"]), ("Hotel.forward", "low"))
        self.assertIn("loop that never returns", verdict["advice"][0])


def rules_of(report):
    return {row["rule"] for row in report["verdict"]["rules"] if row["points"]}


class LookAlikes(unittest.TestCase):
    def check(self, rule, leaking, sound):
        self.assertIn(rule, rules_of(report_of(leaking, alive=True)))
        report = report_of(sound, alive=True)
        self.assertNotIn(rule, rules_of(report))
        self.assertEqual(report["verdict"]["kind"], "healthy")

    def test_a_future_may_be_kept_for_its_result(self):
        self.check("ended_objects", "no-results", "results")

    def test_equal_keys_that_the_program_still_has_can_be_found(self):
        self.check("duplicate_keys", "lost-keys", "kept-keys")

    def test_a_bound_on_some_lists_is_none_on_what_is_added_to_each(self):
        for how, is_bounded in ("filled-once", True), ("added-to", False):
            report = report_of(how, "-XX:+UseSerialGC", alive=True)
            self.assertEqual("within_bound" in rules_of(report), is_bounded, how)
            self.assertIn("bound_on_their_number", [row["fact"] for row in report["verdict"]["facts"] if row["holds"]])

    def test_pools_that_the_program_still_has_may_be_in_use(self):
        self.assertNotIn("threads_on_call", rules_of(report_of("pools", alive=True)))
        self.assertEqual(outcome(report_of("lanes", alive=True))[:2], ("inconclusive", "threads"))


class VirtualThreads(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        sources = ROOT / "tests/verdict"
        cls.folder = javac(sources / "Couriers.java", sources / "Hotel.java", home=jdk(21))

    def report(self, how, version):
        dump = scratch() / "couriers.hprof"
        run(jdk(version) / "bin/java", "-Xmx64m", "-cp", self.folder, "Couriers", how, dump)
        return heapsift_json("analyze", dump)

    def test_without_their_stacks_they_are_named_by_their_task(self):
        self.assertEqual(self.report("forgotten", 21)["suspects"][0]["owner"], "Couriers$Errand")

    def test_only_those_that_nothing_can_wake_are_a_leak(self):
        self.assertEqual(outcome(self.report("forgotten", 25)), ("leak", "threads", "Couriers$Errand.awaitReply"))
        self.assertEqual(outcome(self.report("queued", 25))[0], "healthy")


class WhatRanOut(unittest.TestCase):
    def test_an_old_error_does_not_decide(self):
        report = report_of("old-error", "-XX:MaxDirectMemorySize=10m")
        self.assertEqual(outcome(report), ("leak", "heap", "Hotel.stays"))
        self.assertEqual(outcome(report_of("old-error", "-XX:MaxDirectMemorySize=10m", alive=True))[0], "healthy")

    def test_a_heap_that_was_moved_has_no_known_limit(self):
        for base in "3g", "4g":
            with self.subTest(base):
                report = report_of("leak", f"-XX:HeapBaseMinAddress={base}", "-XX:MaxDirectMemorySize=10m")
                self.assertEqual(outcome(report), ("leak", "heap", "Hotel.stays"))
                self.assertNotIn("of at", report["verdict"]["evidence"][0])
                self.assertIsNone(report["memory"][0]["limit"])

    def test_classes_generated_into_the_applications_loader_are_one_suspect(self):
        report = report_of("proxies", "-XX:MaxMetaspaceSize=6m", "-Xmx256m")
        self.assertEqual(outcome(report), ("leak", "metaspace", "jdk.internal.loader.ClassLoaders$AppClassLoader"))
        self.assertIn("classes like Hotel$Gues$", report["suspects"][0]["summary"])

    def test_a_refused_allocation_is_native_memory(self):
        self.assertEqual(outcome(report_of("native", alive=True))[:2], ("inconclusive", "native"))


class Report(unittest.TestCase):
    def test_it_fits_two_screens(self):
        demo = FIXTURES / "demo"
        text = heapsift("analyze", demo / "orders.hprof.gz", "--gc-log", demo / "orders.gc.log.gz", "--index",
                        scratch() / "demo.db").stdout
        self.assertLessEqual(len(text.splitlines()), 60, text)

    def test_the_demo_proves_its_leak(self):
        demo = FIXTURES / "demo"
        verdict = heapsift_json("analyze", demo / "quotes.hprof.gz", "--gc-log", demo / "quotes.gc.log.gz", "--index",
                                scratch() / "demo.db")["verdict"]
        self.assertEqual((verdict["kind"], verdict["owner"], verdict["confidence"]),
                         ("leak", "QuoteBoard$PriceFeed.listeners", "high"))

    def test_advice_has_only_flags_that_the_jvm_takes(self):
        advice = " ".join(report_of("leak", version=8)["verdict"]["advice"])
        flags = [flag for words in re.findall(r"`(-X[^`]*)`", advice) for flag in words.split()]
        self.assertIn("-Xloggc:gc.log", flags)
        run(jdk(8) / "bin/java", *flags, "-version", cwd=scratch())

    def test_old_facts_are_gathered_again_from_an_index_alone(self):
        index = scratch() / "shop.db"
        stored = gzip.decompress((FIXTURES / "indexes/shop-1.db.gz").read_bytes())
        index.write_bytes(stored)
        facts = {row["fact"]: row["holds"] for row in heapsift_json("analyze", index)["verdict"]["facts"]}
        self.assertIs(facts["ran_out"], True)
        self.assertIsNone(facts["known_bound"])
        self.assertEqual(index.read_bytes(), stored)
