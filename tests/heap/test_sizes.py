"""Sizes are the JVM's own: they equal `jcmd GC.class_histogram` in every layout."""

import functools
import unittest

import sizes
from support import jdk

CLASSES = r"java\.(lang|lang\.(ref|invoke)|util\.concurrent(\.atomic)?)\.[^.]*"


@functools.lru_cache(maxsize=None)
def menagerie():
    return sizes.compile_menagerie(jdk(17))


class Sizes(unittest.TestCase):
    def check(self, version, *options):
        # Without sharing, the dump has every Class object that the JVM counts.
        dump, theirs = sizes.record(jdk(version), menagerie(), ["-Xshare:off", *options], CLASSES)
        ours = sizes.our_histogram(dump)
        names, wrong = sizes.compare(theirs, ours)
        self.assertEqual(wrong, {})
        self.assertGreater(len(names), 1000)
        self.assertLessEqual({"java.lang.Class", "java.lang.Thread", "Menagerie$LastWorker", "Menagerie$Pool",
                              "Menagerie$Loader", "Menagerie$Mixed[]", "boolean[]", "short[]", "double[]"}, names)
        if version >= 21:
            self.assertIn("jdk.internal.vm.StackChunk", names)
        self.assertEqual(sizes.our_histogram(sizes.without_unsafe(dump)), ours)

    def test_17(self):
        self.check(17)

    def test_17_without_compressed_references(self):
        self.check(17, "-XX:-UseCompressedOops")

    def test_17_with_zgc(self):
        self.check(17, "-XX:+UseZGC")

    def test_25(self):
        self.check(25)

    def test_25_with_compact_headers(self):
        self.check(25, "-XX:+UseCompactObjectHeaders")
