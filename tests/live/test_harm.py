"""A watched JVM is in production. There is a test here for each rule of "What it does to the JVM" in docs/live.md."""

import json
import os
import shlex
import signal
import socket
import sys
import unittest
from pathlib import Path

from live_support import (AS_NOBODY, PATIENT, Process, container, java, java_command, need_namespaces, open_folder,
                          start_heapsift, wait_for)
from support import HEAPSIFT, heapsift, heapsift_json, jdk, run, scratch

# It says so if it gets the signal.
BYSTANDER = """
import signal, threading, time
signal.signal(signal.SIGQUIT, lambda *_: print("signalled", flush=True))
threading.Thread(target=time.sleep, args=[600], daemon=True).start()
print("ready", flush=True)
time.sleep(600)
"""
EMBEDDER = """
import ctypes, sys
pointer = lambda: ctypes.byref(ctypes.c_void_p())
assert ctypes.CDLL(sys.argv[1]).JNI_CreateJavaVM(pointer(), pointer(), (ctypes.c_int * 6)(0x10008)) == 0
"""
GC_LOG = "-Xlog:gc:file=gc.log"


def pauses_of(jvm):
    return [line for line in (jvm.folder / "gc.log").read_text().splitlines() if "Initiated GC" in line]


class Refusals(unittest.TestCase):
    def refuses(self, target, advice, *options, status=2):
        folder = scratch() / "capture"
        self.assertRegex(heapsift("capture", target.pid, "-o", folder, *options, status=status).stderr, advice)
        self.assertEqual((target.is_alive(), target.printed(), folder.exists()), (True, "", False))


class Signals(Refusals):
    def refuses(self, target, advice):
        super().refuses(target, advice)
        self.assertRegex(heapsift("watch", target.pid, status=2).stderr, advice)
        self.assertEqual((target.is_alive(), target.printed()), (True, ""))

    def test_no_jvm_though_a_dead_ones_counters_bear_its_id(self):
        jvm, other = java(self), Process(self, [sys.executable, "-c", BYSTANDER])
        counters = next(Path("/tmp").glob(f"hsperfdata_*/{jvm.pid}"))
        stale = counters.with_name(str(other.pid))
        stale.write_bytes(counters.read_bytes())
        self.addCleanup(stale.unlink, missing_ok=True)
        self.refuses(other, "is not a JVM; `heapsift ps`")
        self.assertNotIn(other.pid, [row["pid"] for row in heapsift_json("ps")["rows"]])

    def test_xrs_is_reached_by_its_socket_and_never_by_a_signal(self):
        for version, flags in (8, ["-Xrs"]), (17, ["-XX:+ReduceSignalUsage", "-XX:+PerfDisableSharedMem"]):
            jvm = java(self, *flags, version=version)
            wait_for(jvm.socket.exists)
            heapsift("capture", jvm.pid, "-o", scratch(), *PATIENT)
            jvm.socket.unlink()
            self.refuses(jvm, "-Xrs .* restart it")

    def test_a_disabled_attach_mechanism_however_it_was_asked_for(self):
        off, hidden, file = "-XX:+DisableAttachMechanism", "-XX:-UsePerfData", scratch() / "options"
        file.write_text(f'# no tools\r\n"{off}"\r\n')
        for flags, environment in ([off], {}), ([hidden], {"JAVA_TOOL_OPTIONS": off}), ([hidden, f"@{file}"], {}):
            jvm = java(self, *flags, environment=environment)
            self.refuses(jvm, "DisableAttachMechanism; restart it")
        file.unlink()
        self.refuses(jvm, "cannot tell .*StartAttachListener")

    def test_a_program_that_embeds_a_jvm(self):
        host = Process(self, [sys.executable, "-c", EMBEDDER + BYSTANDER, jdk() / "lib/server/libjvm.so"])
        self.refuses(host, "embeds a JVM.*StartAttachListener")

    def test_a_stopped_jvm(self):
        jvm = java(self)
        os.kill(jvm.pid, signal.SIGSTOP)
        wait_for(lambda: "State:\tT" in Path(f"/proc/{jvm.pid}/status").read_text())
        self.refuses(jvm, "kill -CONT")
        self.assertRegex(Path(f"/proc/{jvm.pid}/status").read_text(), r"ShdPnd:\t0+\n")

    def test_what_others_put_in_tmp_is_not_trusted(self):
        jvm, victim = java(self), scratch() / "victim"
        self.addCleanup(jvm.socket.unlink, missing_ok=True)
        self.addCleanup(jvm.trigger.unlink, missing_ok=True)
        with socket.socket(socket.AF_UNIX) as impostor:
            impostor.bind(str(jvm.socket))
            impostor.listen()
            self.refuses(jvm, "is not the socket of process")
            with impostor.accept()[0] as connection:
                self.assertEqual(connection.recv(1), b"")
        jvm.socket.unlink()
        for link, advice in (jvm.socket, "is not the socket"), (jvm.trigger, "is in the way"):
            link.symlink_to(victim)
            self.refuses(jvm, advice)
            self.assertFalse(victim.exists())
            link.unlink()

    def test_another_users_jvm_is_only_listed(self):
        need_namespaces()
        jvm = java(self)
        with HEAPSIFT.open("rb") as program:
            # The build's folder may be closed to that user. The leak checker needs rights that it lacks.
            def as_nobody(*arguments, **options):
                return run(*AS_NOBODY, f"/proc/self/fd/{program.fileno()}", *arguments, pass_fds=[program.fileno()],
                           cwd="/", env={"ASAN_OPTIONS": "detect_leaks=0"}, **options)
            self.assertRegex(as_nobody("ps").stdout, rf"\b{jvm.pid} +root .* Service\n")
            self.assertIn("run heapsift as that user", as_nobody("watch", jvm.pid, status=2).stderr)

    def test_an_id_that_is_used_again_during_a_watch(self):
        need_namespaces()
        folder, command = scratch(), shlex.join(str(word) for word in java_command("-XX:-UsePerfData"))
        result = run("unshare", "--mount-proc", "--pid", "--fork", "sh", "-c", f"""
            await() {{ until grep -qs "$@"; do sleep 0.05; done; }}
            echo $((20000 + {os.getpid()} % 10000)) > /proc/sys/kernel/ns_last_pid
            {command} > first & old=$!; await ready first
            {HEAPSIFT} watch $old --every 100ms --max-pause 10min --keep kept -o report.json 2> told & watcher=$!
            await -r Total kept; kill -STOP $watcher; kill $old; wait $old
            echo $((old - 1)) > /proc/sys/kernel/ns_last_pid
            {command} > second & new=$!; await ready second
            kill -CONT $watcher; wait $watcher; echo $? $((new - old)); ls /tmp/.java_pid$new; kill $new; wait $new""",
                     cwd=folder, status=None)
        self.assertEqual(result.stdout, "0 0\n", (folder / "told").read_text())
        self.assertEqual(json.loads((folder / "report.json").read_text())["watch"]["ended"], "jvm_ended")
        self.assertEqual((folder / "second").read_text(), "ready\n")


class Pauses(Refusals):
    def test_none_above_a_second_by_default(self):
        jvm = java(self, GC_LOG, "-Xmx1g", "-Xms1g", "-Xmn8m", "-Dcatalog=640")
        self.refuses(jvm, r"would pause the JVM for about [\d.]+ s; to allow that, give --max-pause \d+s")
        watch = heapsift_json("watch", jvm.pid, "--for", "100ms")["watch"]
        self.assertRegex(" ".join(watch["notes"]), "histograms are missing.*--max-pause")
        self.assertEqual(pauses_of(jvm), [])

    def test_it_is_announced_before_it_is_caused(self):
        jvm = java(self, GC_LOG)
        # A full pipe holds heapsift at its first word.
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        os.write(writer, b"\n" * (1 << 22))
        os.set_blocking(writer, True)
        child = start_heapsift(self, "capture", jvm.pid, "-o", scratch(), *PATIENT, stderr=writer)
        os.close(writer)
        with open(reader) as told:
            wait_for(lambda: "pipe_write" in Path(f"/proc/{child.pid}/wchan").read_text())
            self.assertEqual(pauses_of(jvm), [])
            self.assertRegex(told.read().lstrip(), r"^Expect a pause of about [\d.]+ s for the heap dump")
        self.assertEqual(len(pauses_of(jvm)), 1)

    def test_only_a_yes_on_the_terminal_allows_more(self):
        jvm = java(self, GC_LOG)
        for answer, status in (b"\n", 2), (b"no\n", 2), (b"y\n", 0):
            keyboard, terminal = os.openpty()
            child = start_heapsift(self, "capture", jvm.pid, "-o", scratch(), "--max-pause", "1ms", stdin=terminal,
                                   stderr=terminal)
            for _ in range(1 if status else 2):
                shown = b""
                while not shown.endswith(b"? [y/N] "):
                    shown += os.read(keyboard, 1)
                os.write(keyboard, answer)
            self.assertEqual((child.wait(), len(pauses_of(jvm))), (status, 0 if status else 1))
            os.close(keyboard)
            os.close(terminal)
        self.assertIn("--max-pause", heapsift("capture", jvm.pid, "-o", scratch(), "--max-pause", "1ms", input="y\n",
                                              status=2).stderr)


class Room(Refusals):
    IN_MEMORY = "mount -t tmpfs none /tmp; mount -t tmpfs none /var/tmp"
    # The container's other disks are not the test's to write on.
    NO_OTHERS = "for at in $(findmnt -rno TARGET -t ext4,xfs,btrfs,overlay); do mount -o remount,bind,ro $at; done"

    def small_disk(self):
        """The shell's command that mounts a disk of 16 MB, but for the place."""
        need_namespaces()
        image = scratch() / "disk"
        image.touch()
        os.truncate(image, 16 << 20)
        mount = f"mount -o loop {image}"
        if run("unshare", "--mount", "sh", "-c", f"mkfs.ext4 -q {image} && {mount} /srv && chmod 777 /srv",
               status=None).returncode:
            self.skipTest("no disk can be mounted from a file")
        return mount

    def test_no_dump_into_a_folder_in_memory(self):
        jvm, folder = java(self, GC_LOG), Path(f"/dev/shm/heapsift-test-{os.getpid()}")
        self.assertRegex(heapsift("capture", jvm.pid, "-o", folder, status=2).stderr,
                         "in memory.*give a folder on a disk")
        self.assertEqual((folder.exists(), pauses_of(jvm)), (False, []))

    def test_a_container_whose_only_room_is_memory(self):
        jvm = container(self, f"{self.NO_OTHERS}; {self.IN_MEMORY}")
        self.refuses(jvm, "/tmp is in memory.*mount a volume", *PATIENT, status=3)

    def test_a_volume_is_found(self):
        volume = open_folder()
        jvm = container(self, f"mount --bind {volume} /srv; {self.IN_MEMORY}")
        before = volume.stat().st_mtime_ns
        heapsift("capture", jvm.pid, "-o", scratch(), *PATIENT)
        self.assertEqual((os.listdir(volume), volume.stat().st_mtime_ns > before), ([], True))

    def test_a_small_disk_in_the_container(self):
        jvm = container(self, f"{self.small_disk()} /tmp; mount -t tmpfs none /var/tmp")
        self.refuses(jvm, r"/tmp has only [\d.]+ MB free.*make room", *PATIENT, status=3)

    def test_a_small_disk_for_the_folder(self):
        mount, jvm = self.small_disk(), java(self, GC_LOG)
        result = run("unshare", "--mount", "sh", "-c", f"{mount} /srv && {HEAPSIFT} capture {jvm.pid} -o /srv/out",
                     status=3)
        self.assertRegex(result.stderr, r"/srv/out has only [\d.]+ MB free.*make room")
        self.assertEqual(pauses_of(jvm), [])


class Leftovers(unittest.TestCase):
    def test_a_kill_before_the_jvm_has_answered(self):
        jvm, folder = java(self), scratch() / "capture"
        child = start_heapsift(self, "capture", jvm.pid, "-o", folder, *PATIENT)
        while not jvm.trigger.exists() and not jvm.socket.exists() and child.poll() is None:
            pass
        os.killpg(child.pid, signal.SIGKILL)
        child.communicate()
        self.assertEqual((jvm.trigger.exists(), jvm.printed()), (False, ""))

    def test_a_kill_during_the_dump(self):
        for kill in signal.SIGINT, signal.SIGKILL:
            tmp, folder = open_folder(), scratch() / "capture"
            jvm = container(self, f"mount --bind {tmp} /tmp", "-Dcatalog=48")
            # It cannot end while its question about the thread dump is open.
            keyboard, terminal = os.openpty()
            child = start_heapsift(self, "capture", jvm.pid, "-o", folder, "--max-pause", "1ms", stdin=terminal,
                                   stderr=terminal)
            shown = b""
            while not shown.endswith(b"? [y/N] "):
                shown += os.read(keyboard, 1)
            os.write(keyboard, b"y\n")
            wait_for(lambda: [*tmp.glob(".heapsift-*/heap.hprof"), *folder.glob("heap.hprof")])
            os.killpg(child.pid, kill)
            child.communicate()
            self.assertEqual((set(os.listdir(tmp)), folder.exists()), ({".java_pid1", "hsperfdata_nobody"}, False))
            self.assertTrue(jvm.is_alive())
            os.close(keyboard)
            os.close(terminal)

    def test_the_recording_is_stopped(self):
        jvm = java(self, version=25)
        for kill in signal.SIGKILL, signal.SIGINT:
            temporary = scratch()
            child = start_heapsift(self, "watch", jvm.pid, *PATIENT, env={**os.environ, "TMPDIR": str(temporary)})
            wait_for(lambda: [*temporary.glob("*/*histogram.txt")])
            self.assertIn("name=heapsift", jvm.jcmd("JFR.check"))
            os.killpg(child.pid, kill)
            report, _ = child.communicate()
            self.assertIn("No available recordings", jvm.jcmd("JFR.check"))
            self.assertEqual([*temporary.iterdir(), *jvm.folder.iterdir(), *Path("/tmp").glob(f"2*_{jvm.pid}")], [])
        self.assertEqual((child.returncode, jvm.printed()), (0, ""))
        self.assertIn("until it was interrupted", report)

    def test_no_recorder_in_a_jvm_that_cannot_spare_its_memory(self):
        jvm = java(self, "-XX:MaxMetaspaceSize=12m")
        notes = heapsift_json("watch", jvm.pid, "--for", "100ms", *PATIENT)["watch"]["notes"]
        self.assertRegex(" ".join(notes), "metaspace has less than .* to spare for the flight recorder")
        self.assertNotIn("JFR Recorder", "".join(name.read_text()
                                                 for name in Path(f"/proc/{jvm.pid}/task").glob("*/comm")))
