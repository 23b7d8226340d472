"""The JDK's known causes, memory outside the heap, and compilers."""

import unittest

from library_cases import LibraryTest, need_jars, run_out
from support import scratch

MB = 1 << 20


class Jdk(LibraryTest):
    program = "JdkCases"

    def test_what_the_jdk_keeps(self):
        self.check_full(
            ("classNames", "leak", None, "Class.forName"),
            ("threadGroups", "leak", "known_site", "destroy()"),
            ("suppressed", "leak", "known_site", "new exception"),
            ("mbeans", "leak", None, "unregisterMBean"),
            ("handlers", "leak", "known_site", "removeHandler"),
            ("results", "leak", None, "take()"),
            ("dependents", "leak", None, "dependent stage"),
            ("cleaners", "leak", None, "A Cleaner keeps"),
            ("timerTasks", "leak", "periodic_tasks", "Cancel each repeating task"),
            ("cookies", "leak", None, "CookieManager"),
            ("xmlNames", "leak", None, "new parser"),
            ("dom", "overflow", None, "StAX"))

    def test_sound_uses_are_no_leak(self):
        self.check_sound(("handlers", 5, MB), ("suppressed", 5, MB), ("mbeans", 20, 200000))

    def check_memory(self, report, area, least, most, owner):
        row, = (row for row in report["memory"] if row["area"] == area)
        self.assertTrue(least * MB <= row["bytes"] <= most * MB, row)
        self.assertIn(owner, row["owner"] or "")
        self.assertNotRegex(report["verdict"]["advice"][0], "Nothing .*needs to change")
        self.assertNotIn("Healthy", report["verdict"]["summary"])

    def test_zlib_streams(self):
        report = self.alive("deflaters", 2000)
        self.check_memory(report, "zlib", 480, 540, "Connection.deflater")
        self.assertIn("`end()`", report["verdict"]["advice"][0])

    def test_mapped_files(self):
        self.check_memory(self.alive("mappings", 30), "mapped", 300, 300, "JdkCases.kept")

    def test_the_direct_buffer_that_each_thread_keeps(self):
        report = self.alive("bufferCaches", 40, 2 * MB)
        self.check_memory(report, "direct", 80, 81, "")
        self.assertIn("jdk.nio.maxCachedBufferSize", " ".join(report["verdict"]["advice"]))

    def test_threads_of_executors(self):
        report = self.alive("executors", 1500)
        self.check_memory(report, "threads", 50, 200, "ThreadPoolExecutor")
        self.check(report, "leak", None, "shutdown()")

    def test_threads_of_timers(self):
        self.check(self.alive("timers", 300), "leak", None, "cancel()")


class Compilers(unittest.TestCase):
    def check(self, *compiler):
        folder = scratch()
        for i in range(400):
            methods = "".join(f"int m{k}(int a) {{ return new C{(i + 1) % 400}().m{k}(a * {k}); }}" for k in range(400))
            (folder / f"C{i}.java").write_text(f"class C{i} {{ {methods} }}")
        verdict = run_out(*compiler, "-proc:none", "-d", folder, *folder.glob("*.java"))["verdict"]
        self.assertEqual(verdict["kind"], "overflow", verdict)
        self.assertIn("Give the compiler more heap", verdict["advice"][0])

    def test_javac(self):
        self.check("com.sun.tools.javac.Main")

    def test_ecj(self):
        jars = need_jars("eclipse-jdt-core", is_extra=True)
        self.check("-cp", *jars, "org.eclipse.jdt.internal.compiler.batch.Main", "-11")
