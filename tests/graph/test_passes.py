"""The second pass finds what the first saw, in the dump or in the condensed copy."""

import os
import unittest

from support import heapsift_json
from support.handmade import Dump, saved

STICKY_CLASS = 0x05


def drop_from_cache(path):
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def texts_in(dump, addresses, prepare=lambda path: path):
    """Keeps the strings, and returns those that heapsift reads, by address."""
    dump.define("Holder", statics={"all": dump.array(*addresses)})
    dump.root(STICKY_CLASS, dump.classes["Holder"])
    query = "SELECT address, string(address) AS text FROM objects WHERE class = 'java.lang.String'"
    rows = heapsift_json("sql", prepare(saved(dump.whole())), query, "--show-values")["rows"]
    return {row["address"]: row["text"] for row in rows}


def dump_with_strings():
    dump = Dump()
    dump.define("java/lang/String", "value coder:B")
    return dump


def strings_between_long_arrays():
    dump, expected = dump_with_strings(), {}
    for number in range(300):
        dump.byte_array(bytes([1023, 1024, 9000, 70000][number % 4]))
        text = f"text {number} " * (1 + number % 3 * 80)
        expected[dump.new("java/lang/String", value=dump.byte_array(text.encode()))] = text
    return dump, expected


class Passes(unittest.TestCase):
    def test_values_between_long_arrays(self):
        dump, expected = strings_between_long_arrays()
        self.assertEqual(texts_in(dump, expected), expected)

    def test_a_dump_that_is_not_in_the_page_cache(self):
        dump, expected = strings_between_long_arrays()
        self.assertEqual(texts_in(dump, expected, drop_from_cache), expected)

    def test_ids_that_are_aligned_in_only_some_segments(self):
        dump, expected = dump_with_strings(), {}
        for number in range(300):
            at = 0x90001 - 2 * number if 100 < number < 110 else None
            expected[dump.new("java/lang/String", at, value=dump.byte_array(b"%d" % number))] = str(number)
        self.assertEqual(texts_in(dump, expected), expected)
