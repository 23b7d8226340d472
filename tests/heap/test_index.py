"""The life of an index: reuse, standing in for its dump, and every way in which building one can go wrong."""

import contextlib
import fcntl
import functools
import gzip
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
import unittest

from support import FIXTURES, HEAPSIFT, heapsift, heapsift_json, run, scratch, wait_for
from support.handmade import shop

NOBODY = 65534


@functools.lru_cache(maxsize=None)
def orders():
    return gzip.decompress((FIXTURES / "demo/orders.hprof.gz").read_bytes())


class WithDump(unittest.TestCase):
    def setUp(self):
        self.folder = scratch()
        self.dump, self.index = self.folder / "app.hprof", self.folder / "app.hprof.heapsift.db"
        self.partial = self.folder / "app.hprof.heapsift.db.partial"
        self.dump.write_bytes(shop().whole())

    def answer(self, *options, path=None, **run_options):
        return heapsift_json("histogram", path or self.dump, "--top", 0, *options, **run_options)["rows"]

    def start(self, *arguments, **options):
        process = subprocess.Popen([HEAPSIFT, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def rebuilds(self, *options):
        os.utime(self.index, (1, 1))
        self.answer(*options)
        return self.index.stat().st_mtime != 1

    def assert_folder_has(self, *paths):
        self.assertEqual(sorted(self.folder.iterdir()), sorted(paths))


class Reuse(WithDump):
    def test_it_is_private_plain_sqlite_and_built_once(self):
        rows = self.answer()
        self.assert_folder_has(self.dump, self.index)
        self.assertEqual(self.index.stat().st_mode & 0o777, 0o600)
        with contextlib.closing(sqlite3.connect(self.index)) as database:
            self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            self.assertEqual(database.execute("SELECT sum(shallow) FROM classes").fetchone()[0],
                             sum(row["shallow"] for row in rows))
            database.execute("CREATE TABLE my_notes(text)")
        self.assertFalse(self.rebuilds())
        self.assertFalse(self.rebuilds("--threads", 1))

    def test_a_changed_dump_or_model_rebuilds_it(self):
        self.answer()
        self.assertEqual([self.rebuilds("--model", model) for model in ("mat", "mat", "jvm")], [True, False, True])
        before = self.dump.stat()
        self.dump.write_bytes(shop().whole().replace(b"shop/Order", b"shop/Offer"))
        os.utime(self.dump, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertIn("shop.Offer", [row["class"] for row in self.answer()])

    def test_it_stands_in_for_its_dump(self):
        questions = [["suspects"], ["histogram"], ["dominators", "--depth", 3], ["paths", "--class", "shop.Order"]]
        expected = [heapsift_json(command, self.dump, *rest) for command, *rest in questions]
        self.dump.unlink()
        self.assertIn("its index can stand in for it", heapsift("histogram", self.dump, status=2).stderr)
        moved = self.index.rename(self.folder / "kept.db")
        self.assertEqual([heapsift_json(command, moved, *rest) for command, *rest in questions], expected)
        self.assertIn("--model jvm", heapsift("histogram", moved, "--model", "mat", status=2).stderr)

    def test_it_can_be_kept_from_a_pipe(self):
        with self.dump.open("rb") as source:
            rows = self.answer("--index", self.folder / "kept.db", path="-", stdin=source)
        self.assertEqual(self.answer(path=self.folder / "kept.db"), rows)

    def test_another_format_is_rebuilt_or_explained(self):
        self.answer()
        with contextlib.closing(sqlite3.connect(self.index)) as database:
            database.execute("PRAGMA user_version = 999")
        self.assertIn("index format 999", heapsift("histogram", self.index, status=2).stderr)
        self.assertTrue(self.rebuilds())

    def test_a_read_only_folder_sends_it_to_the_cache(self):
        home = scratch()
        program = shutil.copy(HEAPSIFT, home)
        home.chmod(0o777)
        self.dump.chmod(0o444)
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)
        as_user = (lambda: os.setuid(NOBODY)) if os.getuid() == 0 else None
        # With no cache either, the index lasts for the one command.
        for environment, kept in ({"HOME": str(self.folder)}, 0), ({"HOME": str(home)}, 1), ({"HOME": str(home)}, 1):
            self.assertIn("shop.Order", run(program, "histogram", self.dump, env=environment, preexec_fn=as_user).stdout)
            self.assertEqual(len(list(home.glob(".cache/heapsift/*"))), kept)
        self.assert_folder_has(self.dump)

    def test_a_disk_that_the_dump_filled_sends_it_to_the_cache(self):
        home, disk = scratch(), scratch()
        private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
        mount = f"mount -t tmpfs -o size={len(orders()) * 9 // 10} disk '{disk}'"
        if not shutil.which("unshare") or run(*private, mount, status=None).returncode != 0:
            self.skipTest("this system lets no one mount a disk of their own")
        self.dump.write_bytes(orders())
        script = f"{mount}; cd '{disk}'; cat '{self.dump}' > cut.hprof || true; '{HEAPSIFT}' histogram cut.hprof; ls"
        output = run(*private, script, env={**os.environ, "XDG_CACHE_HOME": str(home)}).stdout
        self.assertIn("java.lang.String", output)
        self.assertNotIn("heapsift.db", output)
        self.assertEqual(len(list(home.glob("heapsift/cut.hprof-*.heapsift.db"))), 1)


class Protection(WithDump):
    def test_no_output_lands_on_the_dump_or_its_index(self):
        (self.folder / "link").symlink_to(self.dump)
        for is_built in False, True:
            for option, path in [("-o", self.dump), ("-o", "link"), ("-o", self.index), ("-o", self.index.name),
                                 ("--index", self.dump), ("--index", "link")]:
                self.assertIn("would overwrite",
                              heapsift("histogram", self.dump, option, path, cwd=self.folder, status=2).stderr)
            self.assertEqual(self.index.exists(), is_built)
            self.answer()
        self.assertEqual(self.dump.read_bytes(), shop().whole())

    def test_an_index_replaces_no_other_file(self):
        notes = self.folder / "notes.db"
        notes.write_text("mine")
        self.assertIn("left as it is", heapsift("histogram", self.dump, "--index", notes, status=2).stderr)
        self.index.symlink_to(notes)
        self.assertIn("left as it is", heapsift("histogram", self.dump, status=2).stderr)
        self.assertEqual(notes.read_text(), "mine")


class Damage(WithDump):
    def test_a_damaged_index_never_changes_an_answer(self):
        questions = ["analyze"], ["dominators", "--depth", 9], ["paths", "--class", "*"]
        expected = [heapsift_json(command, self.dump, *rest) for command, *rest in questions]
        sound, chance = self.index.read_bytes(), random.Random(1)
        used = [at for at, byte in enumerate(sound) if byte]
        damaged = [sound[:size] for size in (0, 50, 100, 65536, len(sound) - 1000)]
        for at in chance.sample(used, 60):
            damaged.append(sound[:at] + bytes([sound[at] ^ 1 << chance.randrange(8)]) + sound[at + 1:])
        for number, contents in enumerate(damaged):
            self.index.write_bytes(contents)
            command, *rest = questions[number % 3]
            self.assertEqual(heapsift_json(command, self.dump, *rest), expected[number % 3])
        self.assert_folder_has(self.dump, self.index)

    def test_what_has_gone_down_a_pipe_is_not_written_twice(self):
        export = "export", self.dump, "-o", "-", "--format", "csv"
        expected = heapsift(*export).stdout
        with contextlib.closing(sqlite3.connect(self.index)) as database, database:
            database.execute("UPDATE blobs SET bytes = zeroblob(length(bytes))")
        self.assertIn("run the command again", heapsift(*export, status=2).stderr)
        self.assertEqual(heapsift(*export).stdout, expected)

    def test_each_table_is_verified_by_whatever_reads_it(self):
        self.answer()
        self.dump.unlink()
        sound = self.index.read_bytes()
        for change, question in [
            ("roots SET kind = 'other'", ["sql", "SELECT count(*) FROM roots"]),
            ("frames SET line = 99", ["sql", "SELECT * FROM frames"]), ("frames SET line = 99", ["threads"]),
            ("locals SET address = 8", ["threads"]), ("threads SET name = 'other'", ["analyze"]),
            ("holdings SET bytes = 1", ["baseline"]), ("package_totals SET shallow = 1", ["histogram", "--by", "package"]),
            ("facts SET value = 0.25", ["analyze"]), ("seals SET name = 'framer' WHERE name = 'frames'", ["histogram"]),
        ]:
            self.index.write_bytes(sound)
            with contextlib.closing(sqlite3.connect(self.index)) as database, database:
                self.assertGreater(database.execute("UPDATE " + change).rowcount, 0)
            result = heapsift(question[0], self.index, *question[1:], status=2)
            self.assertEqual((result.stdout, "is damaged" in result.stderr), ("", True), change)

    def test_without_its_dump_it_is_refused(self):
        self.answer()
        self.dump.unlink()
        self.index.write_bytes(self.index.read_bytes().replace(b"shop.Order", b"shop.Offer"))
        self.assertRegex(heapsift("histogram", self.index, status=2).stderr, "is damaged .*name its dump")


class Faults(WithDump):
    def test_a_full_disk(self):
        packed = self.folder / "orders.hprof.gz"
        shutil.copy(FIXTURES / "demo/orders.hprof.gz", packed)
        self.dump.write_bytes(orders())
        self.answer()
        size = self.index.stat().st_size
        self.index.unlink()
        for dump, room in [(packed, 100000)] + [(self.dump, size * eighths // 8) for eighths in (0, 1, 2, 4, 6, 7)]:
            result = heapsift("analyze", dump, status=3,
                              preexec_fn=functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room)))
            self.assertRegex(result.stderr, "cannot (write the index|unpack)")
            self.assertEqual(result.stdout, "")
            self.assert_folder_has(self.dump, packed)

    def interrupt(self, number):
        process = self.start("analyze", "-", "--index", self.index, "-o", self.folder / "report.html",
                             stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        # More than a pipe holds, so the build is under way when this returns.
        process.stdin.write(orders()[:500000])
        process.stdin.flush()
        self.assertTrue(self.partial.exists())
        process.send_signal(number)
        self.assertEqual(process.wait(), -number)

    def test_ctrl_c_leaves_nothing(self):
        for number in signal.SIGINT, signal.SIGTERM:
            self.interrupt(number)
            self.assert_folder_has(self.dump)

    def test_what_a_kill_leaves_is_cleared_by_the_next_run(self):
        for _ in "before the index exists", "and after":
            self.interrupt(signal.SIGKILL)
            self.answer()
            self.assert_folder_has(self.dump, self.index)

    def test_a_kill_at_any_moment(self):
        self.dump.write_bytes(orders())
        started = time.monotonic()
        expected = self.answer()
        duration = time.monotonic() - started
        for step in range(8):
            self.index.unlink()
            process = self.start("analyze", self.dump)
            time.sleep(duration * step / 7)
            process.kill()
            process.wait()
            self.assertEqual(self.answer(), expected)
            self.assert_folder_has(self.dump, self.index)
        self.assertEqual(self.dump.read_bytes(), orders())

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.assertEqual(heapsift("analyze", self.dump, stdout=writer).stderr, "")
        os.close(writer)
        self.assertFalse(self.rebuilds())

    def test_several_processes_on_one_dump(self):
        self.dump.write_bytes(orders())
        models = "jvm", "jvm", "mat", "jvm"
        processes = [self.start("histogram", self.dump, "--model", model) for model in models]
        outputs = [process.communicate()[0].decode() for process in processes]
        self.assertEqual([process.returncode for process in processes], [0] * 4)
        self.assert_folder_has(self.dump, self.index)
        self.assertEqual(outputs, [heapsift("histogram", self.dump, "--model", model).stdout for model in models])

    def test_a_dump_that_changes_during_the_build_leaves_no_index(self):
        # Posing as another builder holds this one up, after it has looked at the dump.
        with self.partial.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            process = self.start("analyze", self.dump)
            descriptors = f"/proc/{process.pid}/fd"

            def is_waiting():
                return any(os.path.realpath(f"{descriptors}/{name}") == str(self.partial.resolve())
                           for name in os.listdir(descriptors))

            wait_for(is_waiting)
            os.truncate(self.dump, self.dump.stat().st_size - 100)
        self.assertIn("changed while it was read", process.communicate()[1].decode())
        self.assertEqual(process.returncode, 2)
        self.assert_folder_has(self.dump)
