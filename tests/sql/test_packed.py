"""Values from compressed dumps, and dumps that a killed JVM left in parts."""

import gzip
import os
import random
import shutil
import struct
import unittest
from pathlib import Path

from shop import dump, rows
from support import handmade, heapsift, heapsift_json, run, scratch
from support.handmade import saved

# The last byte of each of 40 arrays, which fill most of the file.
ALL = "SELECT field(address, 'data[199999]') FROM instances('com.acme.Session') ORDER BY random()"
ONE = "SELECT field(address, 'LIMIT') FROM classes WHERE name = 'com.acme.Shop'"
TOTALS = "SELECT class, count(*), sum(shallow) FROM objects GROUP BY class"


def pieces(data, size=1 << 20):
    return [data[at:at + size] for at in range(0, len(data), size)]


def as_the_jvm(data):
    return b"".join(gzip.compress(piece, 1) for piece in pieces(data))


def as_a_user(data):
    return gzip.compress(data, 1)


def seek_table(path):
    return Path(f"{path}.heapsift.db.seek")


def spoil(path, offset):
    """Changes some bytes, and nothing else that could give the change away."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 32)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


class Seeking(unittest.TestCase):
    def check_all(self, path):
        self.assertEqual(sorted(rows(ALL, path)), [(number,) for number in range(40)])

    def check_damage_shows(self, path):
        result = heapsift("sql", path, ALL, status=None)
        self.assertRegex(result.stderr, "damaged|truncated")

    def check_seeks(self, packed):
        path = saved(packed)
        for _ in "building the index", "using the table":
            self.check_all(path)
        self.assertEqual(seek_table(path).stat().st_mode & 0o77, 0)
        spoil(path, len(packed) * 3 // 4)
        self.assertEqual(rows(ONE, path), [(-42,)])
        self.check_damage_shows(path)

    def test_the_jvms_gzip(self):
        self.check_seeks(as_the_jvm(dump().read_bytes()))

    def test_a_users_gzip(self):
        self.check_seeks(as_a_user(dump().read_bytes()))

    @unittest.skipUnless(shutil.which("zstd"), "zstd is not installed")
    def test_zstd(self):
        frames = [run("zstd", "-1", input=piece, encoding=None).stdout for piece in pieces(dump().read_bytes())]
        self.check_seeks(b"".join(frames))
        one_frame = run("zstd", "-1", "-c", dump(), encoding=None).stdout
        path = saved(one_frame)
        for _ in range(2):
            self.check_all(path)
        self.assertLess(seek_table(path).stat().st_size, 1000)
        spoil(path, len(one_frame) - 70000)
        self.assertEqual(rows(ONE, path), [(-42,)])
        self.check_damage_shows(path)

    def test_a_table_holds_nothing_of_the_heap(self):
        for pack in as_a_user, as_the_jvm:
            path = saved(pack(dump().read_bytes()))
            for _ in range(3):
                self.check_all(path)
            self.assertLess(seek_table(path).stat().st_size, 1000)

    def test_tables_of_the_first_release_are_removed(self):
        path, cache = saved(dump().read_bytes()), scratch() / "heapsift"
        cache.mkdir()
        heapsift("histogram", path)
        for named in path, f"{path}.heapsift.db":
            old = [seek_table(path), cache / "gone-0123.heapsift.db.seek", cache / "x.heapsift.db.seek.partial"]
            for each in old:
                each.write_bytes(b"heapsift seek\n\0\0 and 64 KB of the heap")
            heapsift("histogram", named, env={**os.environ, "XDG_CACHE_HOME": str(cache.parent)})
            self.assertEqual([each for each in old if each.exists()], [])

    def test_a_table_that_does_not_fit_is_done_without(self):
        path = saved(as_the_jvm(dump().read_bytes()))
        self.check_all(path)
        for share in 0.1, 0.5, 0.8:
            spoil(seek_table(path), int(share * seek_table(path).stat().st_size))
            for _ in range(2):
                self.check_all(path)
        seek_table(path).write_text("someone else's file, which has that name")
        self.check_all(path)
        self.assertEqual(seek_table(path).read_text(), "someone else's file, which has that name")

    def test_a_cut_file(self):
        packed = as_a_user(dump().read_bytes())
        path = saved(packed[:len(packed) * 9 // 10])
        first, *later = (sorted(rows(ALL, path), key=repr) for _ in range(3))
        self.assertGreater(len(first), 10)
        self.assertEqual(later, [first, first])


class Members(unittest.TestCase):
    def test_a_heap_that_holds_gzip_data(self):
        """Packed data is stored as it is, so the members in the heap look like those of the file."""
        shop, noise = handmade.shop(), random.Random(1).getrandbits(8 << 20).to_bytes(1 << 20, "big")
        for number in range(20):
            shop.byte_array(as_the_jvm(noise[:300000]) * 3 if number == 12 else noise)
        path = saved(as_the_jvm(shop.whole()))
        expected = rows(TOTALS, saved(shop.whole()))
        self.assertEqual(rows(TOTALS, path), expected)
        self.assertEqual(rows(f"SELECT field({shop.last_id}, '[1048575]') & 255", path), [(noise[-1],)])
        piped = heapsift("histogram", "-", "--format", "csv", input=path.read_bytes(), encoding=None)
        self.assertEqual(piped.stdout.decode(), heapsift("histogram", path, "--format", "csv").stdout)


class Parts(unittest.TestCase):
    """The files are cut as JDK 25 was seen to leave them."""

    @classmethod
    def setUpClass(cls):
        data, at, starts = dump().read_bytes(), 31, []
        while at < len(data):
            starts += [at] * (data[at] == 0x1C)
            at += 9 + struct.unpack_from(">I", data, at + 5)[0]
        middle = starts[len(starts) // 2]
        cls.head, cls.parts = data[:starts[0]], [data[starts[0]:middle], data[middle:-9]]

    def leave(self, main, parts, pack=bytes):
        path = saved(pack(main))
        for number, part in parts.items():
            Path(f"{path}.p{number}").write_bytes(pack(part))
        return path

    def test_killed_while_joining_them(self):
        first, second = self.parts
        for path in [self.leave(self.head + first[:1500000], {0: first, 1: second}),
                     self.leave(self.head + first[:100], {0: first, 1: second}, as_the_jvm),
                     self.leave(self.head + first + second[:4], {1: second})]:
            self.assertEqual(rows(TOTALS, path), rows(TOTALS))
            self.assertEqual(len(set(rows(ALL, path))), 40)
            self.assertFalse(heapsift_json("analyze", path)["heap"]["complete"])

    def test_killed_while_writing_them(self):
        path = self.leave(self.head[:len(self.head) // 2], {0: self.parts[0][:100000]})
        self.assertRegex(heapsift("analyze", path, status=2).stderr, r"was killed.*app\.hprof\.p0")

    def test_the_parts_of_another_dump_are_left_out(self):
        whole = self.leave(dump().read_bytes(), {0: self.parts[0]})
        self.assertTrue(heapsift_json("analyze", whole)["heap"]["complete"])
        cut = self.head + self.parts[0][:-100]
        self.assertEqual(rows(TOTALS, self.leave(cut, {0: self.parts[1]})), rows(TOTALS, saved(cut)))
