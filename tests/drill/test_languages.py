"""Clojure's Vars and Kotlin's coroutines, on the real libraries."""

import unittest

from drill_support import dump, need_jars, show, statics, versions
from support import QUICK_START, heapsift, heapsift_json, jdk, run, scratch

SHOP = """
(ns shop.core)
(def sessions (atom {}))
(def price (memoize (fn [id] (vec (range id (+ id 30))))))
(dotimes [i 6000]
  (swap! sessions assoc (str "s" i) {:ZQuser (str "u" i) :blob (byte-array 900)})
  (price i))
(.dumpHeap (java.lang.management.ManagementFactory/getPlatformMXBean com.sun.management.HotSpotDiagnosticMXBean)
           (first *command-line-args*) true)
"""


class Clojure(unittest.TestCase):
    def test_vars_are_owners_in_a_redacted_copy_too(self):
        folder = scratch()
        path, copy, script = folder / "shop.hprof", folder / "copy.hprof", folder / "shop.clj"
        script.write_text(SHOP)
        run(jdk() / "bin/java", *QUICK_START, "-cp", need_jars("clojure")[0], "clojure.main", script, path)
        heapsift("redact", path, "-o", copy)
        self.assertNotIn(b"ZQuser", copy.read_bytes())
        for source in path, copy:
            suspects = heapsift_json("suspects", source)["suspects"]
            self.assertEqual({suspect["owner"] for suspect in suspects[:2]}, {"shop.core/price", "shop.core/sessions"})
        self.assertIn("PersistentHashMap of 6,000 ", heapsift("suspects", path).stdout)


class Kotlin(unittest.TestCase):
    def test_a_job_lists_its_children_and_chains_fold_through_it(self):
        jars = need_jars("kotlin-stdlib kotlinx-coroutines-core atomicfu", is_extra=True)
        path, _ = dump("Coroutines", versions()[0], jars=jars)
        fields = statics(path, "Coroutines")
        children = show(path, fields["parent"], "--top", 0)
        self.assertEqual((children["size"], len({row["address"] for row in children["elements"]})), (50, 50))
        for address in children["elements"][25]["address"], show(path, fields["outermost"])["fields"]["referent"]:
            chain = heapsift_json("paths", path, address)["chain"]
            self.assertNotRegex(" ".join(step["via"] for step in chain), "_next|completion")
