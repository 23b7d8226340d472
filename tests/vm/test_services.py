"""JNI, sockets, subprocesses and agents work as on HotSpot, and a client and a server in one process repeat."""

import functools
import hashlib
import unittest
import zipfile

from machines import COLLECTORS, classes, hotspot, outcome, sample, vm
from support import BUILD, heapsift_json, scratch

PROBE = BUILD / "tests/vm/libjni_probe.so"


def program(*words):
    return ("-Xmx24m", "-cp", classes("vm/services"), *words)


@functools.lru_cache(maxsize=None)
def expected(*words):
    status, printed, errors = outcome(hotspot, *words, cwd=scratch())
    assert status == 0 and len(printed) >= 7, errors
    return status, printed, errors


class SameAsHotSpot(unittest.TestCase):
    maxDiff = None

    def check(self, words, *flags):
        with self.subTest(flags=flags):
            self.assertEqual(outcome(vm, *flags, *words, cwd=scratch()), expected(*words))

    def test_jni_under_every_collector(self):
        for collector in sample(COLLECTORS.values(), 4):
            self.check(program("Probe", PROBE), collector, "-XX:+VerifyHeap")

    def test_sockets_pipes_files_and_subprocesses(self):
        self.check(program("Services"))
        self.check(program("Services"), "-XX:+UseG1GC", "-XX:GCStressInterval=4999")
        self.check(program("Services"), "-XX:+Deterministic")

    def test_an_agent_changes_classes_as_they_are_loaded(self):
        jar = agent_jar("Premain-Class: Agent\nCan-Retransform-Classes: true\n")
        words = (f"-javaagent:{jar}=later", *program("Agent"))
        self.assertIn("later", expected(*words)[1])
        self.check(words)
        self.check(words, "-XX:GCStressInterval=499", "-XX:+VerifyHeap")


def agent_jar(manifest):
    jar = scratch() / "agent.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", manifest)
    return jar


class Refusals(unittest.TestCase):
    def test_an_agent_that_cannot_start_stops_the_vm(self):
        for jar, cause in (("absent.jar", "Cannot read the agent absent.jar"),
                           (agent_jar("Main-Class: Agent\n"), "has no Premain-Class"),
                           (agent_jar("Premain-Class: Absent\n"), "ClassNotFoundException: Absent")):
            self.assertIn(cause, vm(f"-javaagent:{jar}", *program("Agent"), status=1).stderr)


class Dumps(unittest.TestCase):
    def test_jni_references_are_roots(self):
        dump = scratch() / "heap.hprof"
        vm(*program("Probe", PROBE, dump))
        rows = heapsift_json("paths", dump, "--class", "long[]")["rows"]
        self.assertEqual((rows[0]["shallow"], rows[0]["via"]), (16 + 8 * 300_000, "JNI global"))
        frames = heapsift_json("threads", dump)["groups"][0]["frames"]
        holder, = (frame for frame in frames if frame["frame"] == "Probe.hold(Native Method)")
        self.assertEqual(holder["locals"][0]["retained"], 16 + 8 * 200_000)

    def test_a_program_may_dump_where_the_vm_did_for_its_direct_buffers(self):
        dump = scratch() / "heap.hprof"
        vm("-XX:+Deterministic", "-XX:MaxDirectMemorySize=1m", "-XX:+HeapDumpOnOutOfMemoryError",
           f"-XX:HeapDumpPath={dump}", *program("OwnDump", dump))
        self.assertEqual(sorted(path.name for path in dump.parent.iterdir()), ["heap.hprof", "heap.hprof.first"])

    def test_a_client_and_a_server_that_use_files_repeat(self):
        folder, digests = scratch(), set()
        for _ in sample(range(4), 2):
            (folder / "heap.hprof").unlink(missing_ok=True)
            printed = vm("-XX:+Deterministic", "-Djava.io.tmpdir=.", *program("Services", "heap.hprof"),
                         cwd=folder).stdout.splitlines()
            self.assertEqual(printed, expected(*program("Services"))[1][:len(printed)])
            digests.add(hashlib.sha256((folder / "heap.hprof").read_bytes()).hexdigest())
        self.assertEqual(len(digests), 1)
