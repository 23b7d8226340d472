"""`ps` and `capture`, against the JDK's own tools."""

import os
import re
import stat
import unittest

from live_support import NOBODY, PATIENT, container, java, open_folder
from support import heapsift, heapsift_json, jdk, jdks, run, scratch, wait_for

MB = 1 << 20


def row_of(jvm):
    return next(row for row in heapsift_json("ps")["rows"] if row["pid"] == jvm.pid)


def heap_by_jstat(jvm, version):
    names, values = run(jdk(version) / "bin/jstat", "-J-Xint", "-gc", jvm.pid).stdout.splitlines()
    kilobytes = dict(zip(names.split(), values.split()))
    return 1024 * sum(float(kilobytes[name].replace(",", ".")) for name in ("S0U", "S1U", "EU", "OU"))


def catalog_size(folder):
    """Of the largest owner in the dump, which must be the catalog."""
    suspect = heapsift_json("suspects", folder / "heap.hprof")["suspects"][0]
    assert suspect["owner"] == "Service.catalog", suspect
    return suspect["retained"]


class Ps(unittest.TestCase):
    def test_the_heap_is_what_jstat_shows(self):
        for version, collector in (8, "Parallel"), (17, "G1"), (25, "Serial"):
            with self.subTest(version):
                jvm = java(self, "-Xmn6m", version=version, collector=collector)
                # The JVM brings its counters up to date only now and then.
                wait_for(lambda: abs(heap_by_jstat(jvm, version) - row_of(jvm)["heap_used"]) < 1024)
                row = row_of(jvm)
                self.assertEqual((row["main"], row["heap_limit"]), ("Service", 96 * MB))
                self.assertIn(f'version "{row["java_version"]}', run(jdk(version) / "bin/java", "-version").stderr)
                self.assertFalse(jvm.socket.exists())

    def test_no_counters_and_no_arguments(self):
        jvm = java(self, "-XX:+PerfDisableSharedMem", "-Dpassword=hunter2")
        row = row_of(jvm)
        self.assertEqual((row["main"], row["heap_used"], row["heap_limit"]), ("Service", None, 96 * MB))
        self.assertRegex(row["java_version"], r"^\d\d")
        text = heapsift("ps").stdout
        self.assertRegex(text, rf"\b{jvm.pid} .* Service\n")
        self.assertNotIn("hunter2", text)


class Capture(unittest.TestCase):
    def test_every_jdk(self):
        for version in jdks():
            with self.subTest(version):
                log = "-Xloggc:gc-%p.log" if version == 8 else "-Xlog:gc*:file=gc-%p.log"
                jvm = java(self, log, "-XX:NativeMemoryTracking=summary", version=version)
                folder = scratch() / "a b"
                result = heapsift_json("capture", jvm.pid, "-o", folder, *PATIENT)
                names = {re.sub(r"^\d+-|(pid)?\d+", "", file["name"]) for file in result["files"]}
                self.assertEqual(names, {"heap.hprof", "log-gc-.log", "flags.txt", "native-memory.txt",
                                         "thread-dump.txt",
                                         "memory-map.txt", "process-status.txt", "samples.txt"})
                self.assertEqual({stat.S_IMODE(path.stat().st_mode) & 0o77 for path in (folder, *folder.iterdir())},
                                 {0})
                self.assertAlmostEqual(catalog_size(folder), 128 * 65000, delta=10000)
                self.assertEqual((jvm.printed(), jvm.trigger.exists()), ("", False))

    def test_without_counters(self):
        jvm, folder = java(self, "-XX:+PerfDisableSharedMem"), scratch()
        heapsift("capture", jvm.pid, "-o", folder, *PATIENT)
        self.assertGreater(catalog_size(folder), 7 * MB)

    def test_rotated_logs_and_no_other_file(self):
        logs = scratch()
        (logs / "gc.log.0").write_text("[0.5s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->1M(96M) 1.000ms\n")
        (logs / "gc.log.1").write_text("a secret")
        jvm, folder = java(self, f"-Xlog:gc:file={logs}/gc.log", f"-Xlog:class+load:file={logs}/classes.log"), scratch()
        heapsift("capture", jvm.pid, "-o", folder, *PATIENT)
        self.assertEqual({path.name for path in folder.glob("log-*")}, {"log-gc.log", "log-gc.log.0"})

    def test_a_folder_in_use_is_left_alone(self):
        jvm, folder = java(self), scratch()
        (folder / "mine").write_text("")
        self.assertIn("not an empty folder", heapsift("capture", jvm.pid, "-o", folder, status=2).stderr)
        self.assertEqual(os.listdir(folder), ["mine"])

    def test_another_users_jvm_in_a_container(self):
        tmp, folder = open_folder(), scratch()
        limit = "mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/memory; " \
            "echo 536870912 | tee /sys/fs/cgroup/memory.max > /sys/fs/cgroup/memory/memory.limit_in_bytes"
        jvm = container(self, f"mount --bind {tmp} /tmp; {limit}", "-Xlog:gc:file=/tmp/gc.log",
                        "-XX:-UseContainerSupport")
        row = row_of(jvm)
        self.assertEqual([row[key] for key in ("inner_pid", "user", "main", "container_limit")],
                         [1, "nobody", "Service", 512 * MB])
        wait_for(lambda: row_of(jvm)["heap_used"] > 7 * MB)
        heapsift("capture", jvm.pid, "-o", folder, *PATIENT)
        self.assertGreater(catalog_size(folder), 7 * MB)
        self.assertTrue((folder / "log-gc.log").exists())
        self.assertNotIn(NOBODY, {path.stat().st_uid for path in folder.iterdir()})
        self.assertEqual(set(os.listdir(tmp)), {".java_pid1", "hsperfdata_nobody", "gc.log"})
