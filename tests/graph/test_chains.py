"""A chain goes through the lasting holder."""

import json
import unittest

from support import heapsift, heapsift_json, scratch
from support.handmade import Dump

THREAD, JAVA_FRAME, STICKY_CLASS = 0x08, 0x03, 0x05


def dump_of(thread_field, has_static, has_task=False):
    """A thread's field holds a table. A static or its task may hold the rows too, further away."""
    dump = Dump()
    dump.define("java/lang/Thread", "target contextClassLoader blocker parkBlocker")
    dump.define("Link", "next")
    rows = [dump.byte_array(bytes(1000)) for _ in range(200)]
    head = dump.array(*rows, 0, 0)
    for _ in range(5):
        head = dump.new("Link", next=head)
    dump.define("Server", statics={"links": head if has_static else 0})
    dump.root(STICKY_CLASS, dump.classes["Server"])
    thread = dump.new("java/lang/Thread", **{"target": head if has_task else 0, thread_field: dump.array(*rows)})
    dump.trace(1, ("Server", "main"))
    dump.root(THREAD, thread, 1, 1)
    dump.root(JAVA_FRAME, thread, 1, 0)
    path = scratch() / "chains.hprof"
    path.write_bytes(dump.whole())
    return path


def first_link(dump):
    return heapsift_json("suspects", dump)["suspects"][0]["chain"][1]["via"]


class Chains(unittest.TestCase):
    def test_the_fields_of_a_thread_give_way_to_a_static(self):
        for field in "target", "contextClassLoader", "blocker", "parkBlocker":
            with self.subTest(field):
                self.assertEqual(first_link(dump_of(field, has_static=True)), "static Server.links")

    def test_the_context_of_a_thread_gives_way_to_its_task(self):
        self.assertEqual(first_link(dump_of("blocker", has_static=False, has_task=True)), "Thread.target")

    def test_a_context_that_alone_holds_it_is_shown(self):
        self.assertEqual(first_link(dump_of("contextClassLoader", has_static=False)), "Thread.contextClassLoader")

    def test_a_baseline_of_version_1_with_the_other_chain_shows_no_growth(self):
        path = scratch() / "baseline.json"
        heapsift("baseline", dump_of("blocker", has_static=False), "-o", path)
        path.write_text(json.dumps({**json.loads(path.read_text()), "version": 1}))
        self.assertEqual(heapsift_json("diff", path, dump_of("blocker", has_static=True))["growth"], [])
