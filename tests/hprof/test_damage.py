"""Dumps with bytes after their end, dumps that are damaged part-way, and dumps in archives."""

import gzip
import io
import lzma
import random
import shutil
import struct
import tarfile
import unittest
import zipfile

from support import heapsift, heapsift_json, run
from support.handmade import record, saved, shop


def large_dump():
    dump, noise = shop(), random.Random(1)
    blocks = [dump.byte_array(bytes(noise.choices(range(1, 17), k=3000))) for _ in range(200)]
    dump.define("shop/Cache", statics={"blocks": dump.array(*blocks)})
    return dump


DUMP = large_dump()
WHOLE = DUMP.whole()
MEMBER_BYTES = 50000


def members(data):
    return [gzip.compress(data[at:at + MEMBER_BYTES], 1) for at in range(0, len(data), MEMBER_BYTES)]


def zstd(data):
    return run("zstd", "-1", input=data, encoding=None).stdout


PACKINGS = {"plain": bytes, "gzip": gzip.compress, "the JVM's gzip": lambda data: b"".join(members(data)),
            **({"zstd": zstd} if shutil.which("zstd") else {})}


def report(contents):
    return heapsift_json("analyze", saved(contents))


def figures(found):
    return {key: value for key, value in found["heap"].items() if key != "extra_bytes"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return result.getvalue()


def tarred(files):
    result = io.BytesIO()
    with tarfile.open(fileobj=result, mode="w") as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
    return result.getvalue()


def flipped(contents, offset):
    return contents[:offset] + bytes([contents[offset] ^ 0x55]) + contents[offset + 1:]


class ExtraBytes(unittest.TestCase):
    def test_the_dump_is_whole_and_the_rest_is_noted(self):
        clean = report(WHOLE)
        self.assertNotIn("note", clean)
        for name, pack in PACKINGS.items():
            packed = pack(WHOLE)
            for extra in (b'pod "debug" deleted\n', b"\nConnection closed.\n", b"\x0cthe next page", b", and so on",
                          bytes(700)):
                with self.subTest(name, extra=extra[:9]):
                    found = report(packed + extra)
                    self.assertEqual((figures(found), found["heap"]["extra_bytes"]), (figures(clean), len(extra)))
                    self.assertIn(f"{len(extra)} bytes after its end", found["note"])

    def test_from_a_pipe(self):
        shown = heapsift("histogram", "-", input=gzip.compress(WHOLE) + b"x" * 500000, encoding=None).stdout
        self.assertIn(b"500,000 bytes after its end", shown)

    def test_a_dump_of_one_record(self):
        whole = shop(4, 1).whole()
        self.assertEqual(figures(report(whole + b"done, and no errors\n")), figures(report(whole)))


class Damage(unittest.TestCase):
    def check_as_cut(self, damaged, cut, *words):
        found = report(damaged)
        self.assertFalse(found["heap"]["complete"])
        self.assertEqual(figures(found), figures(report(cut)))
        for word in words:
            self.assertIn(word, found["truncation"])

    def test_zeros_to_the_end(self):
        for name, pack in PACKINGS.items():
            packed = pack(WHOLE)
            for tenths in 5, 9:
                with self.subTest(name, tenths=tenths):
                    cut = packed[:len(packed) * tenths // 10].rstrip(b"\0")
                    self.check_as_cut(cut.ljust(len(packed), b"\0"), cut, "zeros follow")

    def test_zeros_from_any_byte_on(self):
        dump = shop(4)
        whole = dump.whole()
        for size in random.Random(2).sample(range(len(dump.head()) + 60, len(whole) - 80), 40):
            cut = whole[:size].rstrip(b"\0")
            self.check_as_cut(cut.ljust(len(whole), b"\0"), cut, "zeros follow")

    def test_a_hole_or_other_bytes_in_the_middle(self):
        item = WHOLE.index(DUMP.items[-60])
        segment = WHOLE.index(DUMP.items[200]) - 9
        self.check_as_cut(WHOLE[:item] + bytes(9000) + WHOLE[item + 9000:], WHOLE[:item], f"offset {item:,}: zeros")
        self.check_as_cut(flipped(WHOLE, item), WHOLE[:item], f"offset {item:,}: ", "not a valid object")
        for tag in b"\x55", b"\x01", b"\x0d", b"\x2c":
            self.check_as_cut(WHOLE[:segment] + tag + WHOLE[segment + 1:], WHOLE[:segment], "not an HPROF record")

    def test_a_damaged_member_is_dropped(self):
        pieces = members(WHOLE)
        for offset in 0, 1000, -6:
            damaged = b"".join(pieces[:7] + [flipped(pieces[7], offset % len(pieces[7]))] + pieces[8:])
            self.check_as_cut(damaged, WHOLE[:7 * MEMBER_BYTES], "offset 350,000: the compressed data")

    def test_a_wrong_checksum_over_all_of_it(self):
        files = {"app.hprof": WHOLE}
        for packed in gzip.compress(WHOLE, 0), zipped(files, zipfile.ZIP_STORED), gzip.compress(tarred(files), 0):
            found = report(flipped(packed, packed.index(DUMP.items[-60][:100]) + 50))
            self.assertFalse(found["heap"]["complete"])
            self.assertIn("damaged somewhere before", found["truncation"])

    def test_later_commands_read_the_same_part(self):
        for pack in bytes, gzip.compress:
            path = saved(pack(flipped(WHOLE, WHOLE.index(DUMP.items[-60]))))
            heap, copy = heapsift_json("analyze", path)["heap"], path.with_name("copy")
            heapsift("waste", path)
            heapsift("redact", path, "-o", copy)
            self.assertEqual(heapsift_json("analyze", copy)["heap"], heap)

    def test_an_earlier_dump_in_the_file_is_whole(self):
        path = saved(WHOLE + WHOLE[:len(WHOLE) // 2] + bytes(len(WHOLE)))
        self.assertEqual([heapsift_json("analyze", path, *choice)["heap"]["complete"]
                          for choice in (["--dump", 1], [])], [True, False])


class Limits(unittest.TestCase):
    def test_an_array_that_the_jvm_cut_is_noted(self):
        # HotSpot writes this many elements of a long[560_000_000]. The file is sparse.
        for length, is_cut in (536870909, True), (536870908, False):
            head = b"\x23" + DUMP.ids(1 << 32) + struct.pack(">IIB", 0, length, 11)
            path = saved(WHOLE[:-9] + record(0x1C, head, len(head) + 8 * length))
            with path.open("r+b") as file:
                file.seek(8 * length, io.SEEK_END)
                file.write(record(0x2C))
            self.assertEqual("cut_arrays" in heapsift_json("histogram", path), is_cut)


class Archives(unittest.TestCase):
    def test_the_dump_in_one_is_read(self):
        clean = report(WHOLE)["heap"]
        files = {"notes.txt": b"hello", "__MACOSX/._app": b"\0\5", "dumps/app": WHOLE, "z.log": b""}
        packed = {**files, "dumps/app": gzip.compress(WHOLE)}
        for contents in (zipped(files), zipped(packed, zipfile.ZIP_STORED), tarred(files), tarred(packed),
                         gzip.compress(tarred(files)), lzma.compress(tarred(files), preset=0),
                         lzma.compress(WHOLE, preset=0)):
            path = saved(contents)
            self.assertEqual(heapsift_json("analyze", path)["heap"], clean)
            count = heapsift_json("sql", path, "SELECT field(address, 'count') n FROM classes WHERE name = 'shop.Shop'")
            self.assertEqual(count["rows"], [{"n": 6}])
            piped = heapsift("histogram", "-", "--format", "csv", input=contents, encoding=None)
            self.assertEqual(piped.stdout.decode(), heapsift("histogram", path, "--format", "csv").stdout)

    def test_a_cut_one_is_a_cut_dump(self):
        contents = tarred({"app.hprof": WHOLE})
        self.assertEqual(report(contents[:300000])["heap"], report(contents[512:300000])["heap"])
        self.assertFalse(report(zipped({"app.hprof": WHOLE})[:200000])["heap"]["complete"])

    def test_none_several_or_parts_are_named(self):
        for files, message in [
            ({"a.hprof": WHOLE, "x": b"x", "d/bü.gz": gzip.compress(WHOLE)}, "2 heap dumps (a.hprof, d/bü.gz)"),
            ({"gc.log": b"[gc]", "notes.txt": b"x"}, "no HPROF heap dump, only gc.log, notes.txt"),
            ({"a.hprof": WHOLE[:-9], "a.hprof.p0": record(0x1C, DUMP.items[0])}, "in parts (a.hprof.p0)"),
        ]:
            for pack in zipped, tarred:
                self.assertIn(message, heapsift("analyze", saved(pack(files)), status=2).stderr)
