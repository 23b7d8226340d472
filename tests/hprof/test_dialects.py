"""The dialects of HPROF, and files that are cut, damaged or something else."""

import gzip
import struct
import unittest

from support import FIXTURES, heapsift, heapsift_json, scratch
from support.handmade import Dump, record, saved, shop


def instances(contents, name, *options):
    return sum(row["instances"] for row in heapsift_json("histogram", saved(contents), "--top", 0, *options)["rows"]
               if row["class"] == name)


def things(count, id_bytes=8, version=2, name="Thing"):
    dump = Dump(id_bytes, version)
    dump.define(name, "next")
    last = 0
    for _ in range(count):
        last = dump.new(name, next=last)
    dump.root(0xFF, last)
    return dump


class Dialects(unittest.TestCase):
    def test_each_version_and_size_of_id(self):
        for id_bytes in 4, 8:
            for version in 1, 2, 3:
                dump = saved(shop(id_bytes, version).whole())
                report = heapsift_json("analyze", dump)
                self.assertTrue(report["heap"]["complete"])
                self.assertEqual(report["oom_thread"]["stack"],
                                 ["java.util.HashMap.put(Source.java:7)", "shop.Shop.main(Source.java:7)"])
                self.assertEqual(heapsift_json("paths", dump, "--class", "shop.Order")["instances"], 15)

    def test_android_has_its_own_roots_and_true_sizes(self):
        dump = Dump(4, 3)
        dump.items.append(b"\xfe" + struct.pack(">I", ord("A")) + dump.ids(dump.symbol("app")))
        dump.define("com.app.Screen", "title", size=120)
        for tag in 0x89, 0x8A, 0x8B, 0x8C, 0x8D:
            dump.root(tag, dump.new("com.app.Screen"))
        dump.root(0x8E, dump.new("com.app.Screen"), 1, 0)
        dump.root(0x90, dump.new("com.app.Screen"))
        dump.items.append(b"\xc3" + dump.ids(dump.new_id()) + struct.pack(">IIB", 0, 1001, 10))
        dump.root(0xFF, dump.last_id)
        rows = heapsift_json("histogram", saved(dump.whole()))["rows"]
        self.assertEqual([(row["class"], row["instances"], row["shallow"]) for row in rows[:2]],
                         [("int[]", 1, 4016), ("com.app.Screen", 6, 720)])

    def test_a_subclass_may_have_a_referent_of_its_own(self):
        dump = shop()
        dump.define("shop/Tagged", "referent", "java/lang/ref/WeakReference")
        dump.fields["shop/Tagged"][0] = "own", "L"
        own, inherited = dump.byte_array(b"own"), dump.byte_array(b"inherited")
        dump.root(0xFF, dump.new("shop/Tagged", own=own, referent=inherited))
        path = saved(dump.whole())
        self.assertEqual([heapsift_json("object", path, hex(each))["reachability"] for each in (own, inherited)],
                         ["strong", "weak"])

    def test_names_are_modified_utf8_in_the_jvms_spelling(self):
        for written, shown in [(b"a/Caf\xc3\xa9\xed\xa0\xbd\xed\xb8\x80", "a.Café\U0001f600"), (b"Bad\xff", "Bad\ufffd"),
                               ("L" * 3000, "L" * 2048)]:
            self.assertEqual(instances(things(2, name=written).whole(), shown), 2)

    def test_a_class_that_the_dump_only_names(self):
        dump = things(3)
        del dump.items[1]
        self.assertEqual(instances(dump.whole(), "Thing"), 1)

    def test_records_of_other_writers_are_skipped(self):
        dump = things(3)
        dump.records += [record(0x0D, bytes(8)), record(0x77, b"new")]
        self.assertEqual(instances(dump.whole(), "Thing"), 3)

    def test_several_dumps_in_a_file(self):
        for version in 1, 2:
            first, second = things(3, version=version), things(5, version=version)
            for both in first.whole() + second.whole()[len(second.head()):], first.whole() + second.whole():
                self.assertEqual([instances(both, "Thing", *choice) for choice in ([], ["--dump", 1], ["--dump", 2])],
                                 [5, 3, 5])
        self.assertIn("dump 2 of the 2", heapsift("histogram", saved(both)).stdout)
        self.assertIn("there is no dump 3", heapsift("histogram", saved(both), "--dump", 3, status=2).stderr)

    def test_joined_dumps_keep_their_own_names(self):
        both = things(3, name="Early").whole() + things(5, name="Late").whole()
        self.assertEqual((instances(both, "Early", "--dump", 1), instances(both, "Late")), (3, 5))


class Truncation(unittest.TestCase):
    def test_a_cut_at_every_byte(self):
        dump = things(2, id_bytes=4)
        dump.array(dump.byte_array(b"ab"))
        whole, path, most = dump.whole(), scratch() / "cut.hprof", 0
        for size in range(len(whole)):
            path.write_bytes(whole[:size])
            if size < len(dump.head()) + 9:
                self.assertIn(f"cut.hprof: offset {size}: ", heapsift("analyze", path, status=2).stderr)
                continue
            heap = heapsift_json("analyze", path)["heap"]
            self.assertFalse(heap["complete"], size)
            self.assertEqual(heap["unreachable_objects"], 0)
            self.assertGreaterEqual(heap["objects"], most)
            most = heap["objects"]
        # Four objects, the classes Object and Thing, and the three classes that they imply.
        self.assertEqual(most, 9)

    def test_an_array_that_the_cut_falls_in_is_kept(self):
        dump = things(1)
        dump.byte_array(bytes(100000))
        path = saved(dump.whole()[:-90000])
        row = heapsift_json("dominators", path)["rows"][0]
        self.assertEqual((row["class"], row["shallow"]), ("byte[]", 100016))
        for command, *rest in ["object", row["address"]], ["waste"], ["redact", "-o", path.with_name("redacted")]:
            heapsift(command, path, *rest)
        self.assertEqual(heapsift_json("dominators", path.with_name("redacted"))["rows"][0], row)

        dump = things(1)
        dump.array(*[dump.new("Thing") for _ in range(10)])
        row = heapsift_json("dominators", saved(dump.whole()[:-9 - 20]))["rows"][0]
        self.assertEqual((row["class"], row["retained"]), ("java.lang.Object[]", 48 + 7 * 16))

    def test_a_loader_is_still_held_by_its_owner(self):
        dump = shop()
        loader = dump.new("java/lang/ClassLoader")
        dump.define("plugin/Main", statics={"cache": dump.byte_array(bytes(5000))}, loader=loader)
        dump.define("shop/Plugins", statics={"loaded": loader})
        cache = hex(dump.classes["plugin/Main"] - 0x48)
        dump.items = [item for item in dump.items if item[0] >= 0x20]
        self.assertEqual([step["via"] for step in heapsift_json("paths", saved(dump.whole()[:-9]), cache)["chain"][:2]],
                         ["class shop.Plugins", "static Plugins.loaded"])

    def test_jdk_8_leaves_the_last_length_at_zero(self):
        dump = things(4)
        contents = dump.head() + record(0x1C, b"".join(dump.items[:-1]), length=0)
        self.assertEqual(instances(contents, "Thing"), 4)
        self.assertIn("Its GC roots and threads are lost", heapsift_json("analyze", saved(contents))["truncation"])

    def test_parts_that_the_jvm_has_not_joined(self):
        dump = things(4)
        main = saved(dump.head()[:-5])
        part = main.with_name(main.name + ".p0")
        part.write_bytes(record(0x1C, b"".join(dump.items[2:]))[:-5])
        self.assertIn("truncated before its class names", heapsift("analyze", main, status=2).stderr)
        main.write_bytes(dump.head() + record(0x1C, b"".join(dump.items[:2])))
        self.assertEqual(heapsift_json("histogram", main, "--class", "Thing")["rows"][0]["instances"], 4)
        self.assertIn("name the main file", heapsift("analyze", part, status=2).stderr)


class Refusals(unittest.TestCase):
    def refused(self, contents, *words):
        path = saved(contents)
        result = heapsift("suspects", path, status=2)
        for word in str(path), *words:
            self.assertIn(word, result.stderr)
        self.assertEqual((result.stdout, list(path.parent.iterdir()), path.read_bytes()), ("", [path], contents))

    def test_lookalikes_are_named(self):
        log = (FIXTURES / "gclogs/17-g1-quiet.log.gz").read_bytes()
        for contents, kind in [(b"", "empty"), (b"\0\x12portable heap dump\0\0\0\6", "PHD"),
                               (b"\x7fELF" + bytes(60), "core file"), (log, "GC log"), (gzip.decompress(log), "GC log"),
                               (b"2030-01-01\nFull thread dump OpenJDK", "thread dump"), (b"hello\n", "JAVA PROFILE")]:
            with self.subTest(kind):
                self.refused(contents, "offset 0", kind)

    def test_a_folder_or_a_missing_file(self):
        folder = scratch()
        self.assertRegex(heapsift("analyze", folder, status=2).stderr, "directory|folder")
        self.assertIn("No such file", heapsift("analyze", folder / "none.hprof", status=2).stderr)

    def test_a_wrong_header(self):
        whole = things(1).whole()
        self.refused(whole.replace(b"1.0.2", b"1.0.9"), "unknown HPROF version")
        self.refused(whole[:22] + b"\5" + whole[23:], "offset 19", "id size is 5")

    def test_damage_before_any_object_is_refused_with_its_offset(self):
        dump = things(1)
        at = len(dump.head())
        array = b"\x23" + dump.ids(0x9000) + bytes(4)
        for heap, offset, cause in [
            (record(0x99, b"x") + b"\xee" * 20, at, "unknown record type 0x99"),
            (record(0x02, b"short"), at, "has 5 bytes"),
            (record(0x1C, b"\x55" + bytes(20)), at + 9, "no known kind"),
            (record(0x1C, array + struct.pack(">IB", 1, 99) + b"x"), at + 9, "unknown type"),
            (record(0x1C, array + struct.pack(">IB", 2**32 - 1, 11)), at + 9, "runs past the end"),
        ]:
            self.refused(dump.head() + heap + record(0x2C), f"offset {offset}: ", cause)

    def test_damaged_gzip(self):
        packed = bytearray(gzip.compress(shop().whole(), mtime=0))
        packed[20] ^= 0xFF
        self.refused(bytes(packed), "damaged")

    def test_superclasses_in_a_cycle_or_without_end(self):
        for count, last_super in (3, "C0"), (1002, "java/lang/Object"):
            dump = Dump()
            for number in range(count):
                dump.define(f"C{number}", super=f"C{number + 1}" if number + 1 < count else last_super)
            self.refused(dump.whole(), "superclasses of C0")


class Tangles(unittest.TestCase):
    def test_collections_that_contain_themselves(self):
        dump = shop()
        entry, link, table, bag = (dump.new_id() for _ in range(4))
        dump.new("java/util/HashMap$Node", at=entry, key=table, value=table, next=entry)
        dump.new("java/util/HashMap", at=table, table=dump.array(entry, entry), size=2**31 - 1)
        dump.new("java/util/LinkedList$Node", at=link, item=bag, next=link, prev=link)
        dump.new("java/util/HashSet", at=bag, map=bag)
        tangles = table, bag, dump.new("java/util/LinkedList", first=link, last=link, size=-1)
        dump.define("Tangled", statics={f"tangle{number}": each for number, each in enumerate(tangles)})
        path = saved(dump.whole())
        heapsift("analyze", path, "--top", 0, "--show-values", timeout=30)
        for address in tangles:
            rows = heapsift_json("sql", path, f"SELECT * FROM entries({address})", timeout=30)["rows"]
            self.assertLessEqual(len(rows), len(dump.items))
            self.assertEqual(heapsift_json("object", path, hex(address), timeout=30)["reachability"], "strong")

    def test_threads_that_share_a_trace_do_not_outgrow_the_file(self):
        dump = shop()
        dump.trace(2, *[("shop/Shop", "spin")] * 500)
        for serial in range(2, 502):
            dump.root(8, dump.new("java/lang/Thread"), serial, 2)
        path = saved(dump.whole())
        self.assertLess(heapsift_json("sql", path, "SELECT count(*) n FROM frames")["rows"][0]["n"], path.stat().st_size)
