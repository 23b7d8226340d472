"""No output replaces a heap dump, an index or a GC log."""

import gzip
import shutil
import unittest
import zipfile

from support import FIXTURES, HEAPSIFT_VM, heapsift, jdk, run, scratch
from support.handmade import record, shop

LOG = FIXTURES / "gclogs/17-g1-quiet.log.gz"
SCENARIO = b"version: 1\nsources: Main.java\nmain: Main\n"
EVENT_LOG = "-XX:GCEventLog"


class Outputs(unittest.TestCase):
    def setUp(self):
        self.folder = scratch()
        self.dump = self.saved("a.hprof", shop().whole())

    def saved(self, name, contents):
        (self.folder / name).write_bytes(contents)
        return self.folder / name

    def check_kept(self, path, *command, program=heapsift):
        before = path.read_bytes()
        result = program(*command, status=None)
        self.assertNotEqual(result.returncode, 0, command)
        self.assertRegex(result.stdout + result.stderr, "would overwrite|not a heapsift index")
        self.assertEqual(path.read_bytes(), before)

    def test_by_content_whatever_the_name(self):
        whole, log = shop(4, 1).whole(), gzip.decompress(LOG.read_bytes())
        with zipfile.ZipFile(self.folder / "zipped", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("b.hprof", whole)
        heapsift("histogram", self.dump, "--index", self.folder / "index")
        for number, contents in enumerate([
            whole, whole[:40], gzip.compress(whole), record(0x1C, b"\x05" + bytes(8)), log, LOG.read_bytes(),
            log.decode().encode("utf-16"), b"Starting the shop\n" * 40000 + log, (self.folder / "zipped").read_bytes(),
            (self.folder / "index").read_bytes(),
        ]):
            path = self.saved(f"{number}.txt", contents)
            for command in "analyze", "baseline", "export", "redact":
                with self.subTest(number, command=command):
                    self.check_kept(path, command, self.dump, "-o", path)
            self.check_kept(path, "gc", LOG, "-o", path)
            self.check_kept(path, "gc", "--events", LOG, "-o", path)

    def test_every_dialect_of_log(self):
        for log in sorted((FIXTURES / "gclogs").glob("*.gz")):
            path = self.saved("log", log.read_bytes())
            self.check_kept(path, "gc", LOG, "-o", path)

    def test_an_index_replaces_only_an_index(self):
        for name in "b.hprof", "b.heapsift.db":
            path = self.saved(name, shop(4).whole())
            self.check_kept(path, "analyze", self.dump, "--index", path)

    def test_through_a_link_or_under_a_partial_name(self):
        other = self.saved("b.partial", shop(4).whole())
        (self.folder / "link").symlink_to(other)
        self.check_kept(other, "analyze", self.dump, "-o", self.folder / "link")
        for command in ["export", self.dump, "-o"], ["analyze", self.dump, "--index"]:
            heapsift(*command, self.folder / "b", status=None)
            self.assertEqual(other.read_bytes(), shop(4).whole())

    def test_a_command_replaces_its_own_output(self):
        commands = [["analyze", self.dump, "--gc-log", LOG], ["gc", LOG], ["threads", self.dump]]
        outputs = [(command, suffix) for command in commands for suffix in ("txt", "json", "md", "html")]
        outputs += [(["gc", LOG], "csv"), (["baseline", self.dump], "json"), (["export", self.dump], "sqlite"),
                    (["export", self.dump, "--table", "refs"], "csv"), (["redact", self.dump], "hprof"),
                    (["gc", "--events", LOG], "jsonl")]
        for command, suffix in outputs:
            for _ in range(2):
                heapsift(*command, "-o", self.folder / f"out.{suffix}")

    def test_only_redact_replaces_a_copy_and_only_a_pure_one(self):
        copy = self.folder / "copy.hprof"
        heapsift("redact", self.dump, "-o", copy)
        self.check_kept(copy, "analyze", self.dump, "-o", copy)
        real, redacted = self.dump.read_bytes(), copy.read_bytes()
        for joined in redacted + real, real + redacted, redacted + gzip.compress(real):
            self.check_kept(self.saved("copy.hprof", joined), "redact", self.dump, "-o", copy)

    def test_run_replaces_only_what_it_kept(self):
        jdk()
        self.saved("Main.java", b"class Main { public static void main(String[] words) { System.gc(); } }")
        scenario = self.saved("main.yaml", SCENARIO)
        for _ in range(2):
            heapsift("run", scenario, "--keep", self.folder)
        shutil.copy(self.dump, self.folder / "Main.hprof")
        self.check_kept(self.folder / "Main.hprof", "run", scenario, "--keep", self.folder)

    def test_the_vms_logs(self):
        jdk()

        def vm(option, **options):
            return run(HEAPSIFT_VM, option, "-cp", self.folder, "Missing", **options)

        log = self.saved("gc.log", gzip.decompress(LOG.read_bytes()))
        for path in self.dump, log:
            self.check_kept(path, f"{EVENT_LOG}={path}", program=vm)
        self.check_kept(self.dump, f"-Xlog:gc:file={self.dump}", program=vm)
        vm(f"-Xlog:gc:file={log}", status=1)
        self.assertEqual((self.folder / "gc.log.0").read_bytes(), gzip.decompress(LOG.read_bytes()))
        for _ in range(2):
            self.assertIn("Missing", vm(f"{EVENT_LOG}={self.folder}/events", status=1).stderr)
