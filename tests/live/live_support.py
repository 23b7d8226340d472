"""JVMs to attach to. Each is started here, and no test touches any other."""

import contextlib
import functools
import os
import shlex
import signal
import subprocess
import unittest
from pathlib import Path

from support import HEAPSIFT, javac, jdk, run, scratch, wait_for

SOURCE = Path(__file__).with_name("Service.java")
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
# No estimate reaches it, however loaded the machine is.
PATIENT = "--max-pause", "10min"


@functools.lru_cache(maxsize=None)
def classes():
    folder = scratch()
    folder.chmod(0o755)
    javac("--release", "8", "-g", SOURCE, into=folder)
    return folder


def java_command(*flags, version=None, kind="idle", collector="Serial"):
    return [jdk(version) / "bin/java", "-Xmx96m", "-XX:TieredStopAtLevel=1", f"-XX:+Use{collector}GC", *flags,
            "-cp", classes(), "Service", kind, "hunter2"]


class Process:
    """A command that prints `ready`. `pid` is that of the process at the bottom of it."""

    def __init__(self, test, command, **environment):
        self.folder = scratch()
        self.log = scratch() / "output"
        with self.log.open("w") as log:
            self.child = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=log,
                                          stderr=log,
                                          cwd=self.folder, env={**os.environ, **environment})
        self.pid = self.child.pid
        test.addCleanup(self.end)
        wait_for(lambda: "ready\n" in self.log.read_text() or self.child.poll() is not None)
        assert self.child.poll() is None, self.log.read_text()
        while children := Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split():
            self.pid = int(children[0])
        self.socket = Path(f"/tmp/.java_pid{self.pid}")
        self.trigger = Path(f"/tmp/.attach_pid{self.pid}")

    def printed(self):
        return self.log.read_text().partition("ready\n")[2]

    def is_alive(self):
        return self.child.poll() is None

    def end(self):
        if self.is_alive():
            os.kill(self.pid, signal.SIGTERM)
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGCONT)
        self.child.wait()

    def jcmd(self, command):
        return run(jdk() / "bin/jcmd", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", self.pid, command).stdout


def java(test, *flags, environment={}, **options):
    return Process(test, java_command(*flags, **options), **environment)


def need_namespaces():
    if os.geteuid() != 0 or run("unshare", "--mount", "--pid", "--fork", "true", status=None).returncode:
        raise unittest.SkipTest("only root can make namespaces and change users")


def container(test, setup, *flags, **options):
    """Another user's JVM, as process 1 with its own mounts, which the shell's commands in `setup` make.

    The classes are copied first, since those commands may hide /tmp.
    """
    need_namespaces()
    command = java_command(*flags, **options)
    command[command.index(classes())] = "."
    start = shlex.join(AS_NOBODY + [str(word) for word in command])
    script = f"cd {classes()}; mount -t tmpfs none /mnt; cp *.class /mnt; {setup}; cd /mnt; exec {start}"
    return Process(test, ["unshare", "--mount-proc", "--pid", "--fork", "sh", "-ec", script])


def start_heapsift(test, *arguments, **options):
    """In a process group of its own, as a shell would start it."""
    child = subprocess.Popen([str(word) for word in (HEAPSIFT, *arguments)], encoding="utf-8", start_new_session=True,
                             **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                                **options})
    test.addCleanup(child.__exit__, None, None, None)
    test.addCleanup(child.kill)
    return child


def open_folder():
    """One that any user may write in."""
    folder = scratch()
    folder.chmod(0o1777)
    return folder
