"""Android's dumps, as ART writes them and as hprof-conv leaves them."""

import gzip
import shutil
import struct
import unittest

from support import corpus, heapsift, heapsift_json, run, scratch
from support.handmade import Dump, record

CONVERTER = shutil.which("hprof-conv") or shutil.which("/usr/lib/android-sdk/platform-tools/hprof-conv")
needs_converter = unittest.skipUnless(CONVERTER, "hprof-conv is not installed")


def phone():
    """The zygote has a megabyte, and the image a list that holds a screen of the app."""
    dump = Dump(4, 3)
    dump.items.clear()
    dump.define("java/lang/Object", "shadow$_klass_ shadow$_monitor_:I", super=None, size=8)
    dump.define("com.app.Screen", "pixels", size=120)
    dump.define("android.Listeners", "first", size=16)
    screen = dump.new("com.app.Screen", pixels=dump.byte_array(bytes(20004)))
    segments = [b"".join(dump.items)]
    for kind, name, make in [("Z", "zygote", lambda: dump.byte_array(bytes(999988))),
                             ("I", "image", lambda: dump.new("android.Listeners", first=screen))]:
        # A segment may end between an object's root and the object.
        segments[-1] += b"\x8d" + dump.ids(make())
        segments.append(b"\xfe" + struct.pack(">I", ord(kind)) + dump.ids(dump.symbol(name)) + dump.items[-1])
    listeners = dump.last_id
    dump.define("android.Framework", statics={"listeners": listeners, "icon": dump.byte_array(bytes(4))})
    path = scratch() / "phone.hprof"
    path.write_bytes(dump.head() + b"".join(record(0x1C, each) for each in segments + [b"".join(dump.items[-2:])]) +
                     record(0x2C))
    return path


def converted(path, *options):
    output = scratch() / "converted.hprof"
    run(CONVERTER, *options, path, output)
    return output


def sizes(path):
    return {row["class"]: row["shallow"] for row in heapsift_json("histogram", path, "--top", 0)["rows"]}


class Android(unittest.TestCase):
    def check_phone(self, path):
        found = heapsift_json("analyze", path)
        self.assertEqual(found["heap"]["shared_bytes"], 1000016)
        self.assertLess(found["heap"]["bytes"], 21000)
        self.assertEqual([sizes(path)[name] for name in ("byte[]", "com.app.Screen", "android.Listeners")],
                         [20032, 120, 0])
        self.assertIn("image and zygote heaps", heapsift("analyze", path).stdout)
        chain = heapsift_json("sql", path, "SELECT p.via FROM instances('com.app.Screen') s, root_path(s.address) p")
        self.assertEqual(chain["rows"][-1], {"via": "first"})

    def test_shared_heaps_are_not_the_apps(self):
        self.check_phone(phone())

    @needs_converter
    def test_a_converted_dump_is_still_androids(self):
        self.check_phone(converted(phone()))

    @needs_converter
    def test_a_real_dump_agrees_with_the_converter(self):
        path = scratch() / "real.hprof"
        path.write_bytes(gzip.decompress(corpus("dumps", "android_service_binder.hprof.gz").read_bytes()))
        totals = [heapsift_json("analyze", each)["heap"] for each in (path, converted(path))]
        self.assertGreater(totals[0]["shared_bytes"], 0)
        self.assertEqual(*[each["bytes"] + each["unreachable_bytes"] + each["shared_bytes"] for each in totals])
        # With -z it drops the shared objects, but not their classes.
        query = "SELECT sum(shallow) FROM objects WHERE class != 'java.lang.Class'"
        self.assertEqual(*[heapsift_json("sql", each, query)["rows"] for each in (path, converted(path, "-z"))])
