"""The thread that ran out of memory is not mistaken for another with the same stack."""

import unittest

from support import heapsift_json, scratch
from support.handmade import shop


class FailingThread(unittest.TestCase):
    def test_a_larger_thread_with_the_same_stack_is_apart(self):
        dump = shop()
        dump.trace(3, ("java/util/HashMap", "put"), ("shop/Shop", "main"))
        for serial in 3, 4:
            name = dump.new("java/lang/String", value=dump.byte_array(b"worker-%d" % serial))
            dump.root(8, dump.new("java/lang/Thread", name=name, threadStatus=5), serial, 3)
        dump.root(3, dump.byte_array(bytes(50_000)), 3, 1)
        path = scratch() / "threads.hprof"
        path.write_bytes(dump.whole())
        report = heapsift_json("threads", path)
        self.assertEqual([(group["name"], group["count"]) for group in report["groups"]],
                         [("main", 1), ("worker-3", 2)])
