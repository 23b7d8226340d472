"""Runs the programs of fixtures/ on heapsift-vm, and on HotSpot for the expected outcome."""

import functools
import json
import os

from support import FIXTURES, HEAPSIFT_VM, QUICK_START, SAMPLED, javac, jdk, run, scenarios, scratch

COLLECTORS = {
    "serial": "-XX:+UseSerialGC",
    "parnew": "-XX:+UseParNewGC",
    "parallel": "-XX:+UseParallelGC",
    "cms": "-XX:+UseConcMarkSweepGC",
    "g1": "-XX:+UseG1GC",
    "marksweep": "-XX:GC=marksweep",
    "semispace": "-XX:GC=semispace",
    "markcompact": "-XX:GC=markcompact",
}
INTERNALS = [f"--add-exports=java.base/jdk.internal.{name}=ALL-UNNAMED" for name in ("misc", "org.objectweb.asm")]

# The JDK whose class library the tests run on. Only test_releases.py tries the others by itself.
RELEASE = int(os.environ.get("HEAPSIFT_VM_JDK", 17))


def sample(items, every):
    return list(items)[::every if SAMPLED else 1]


@functools.lru_cache(maxsize=None)
def classes(folder):
    """The compiled programs of a folder of fixtures/. Of the scenarios, the VM runs only the quick ones."""
    sources = scenarios.sources("always") if folder == "scenarios" else (FIXTURES / folder).glob("*.java")
    target = javac(*INTERNALS, "-sourcepath", FIXTURES / "vm/suite", *sources, home=jdk(17))
    if RELEASE >= 25:
        # The class writer that some programs use has left the JDK, so they get that of 17.
        run(jdk(17) / "bin/jimage", "extract", "--include", "regex:.*/objectweb/asm/[^/]*", "--dir", target,
            jdk(17) / "lib/modules")
        (target / "java.base/jdk").rename(target / "jdk")
    return target


def vm(*arguments, release=RELEASE, **options):
    options.setdefault("env", {**os.environ, "JAVA_HOME": str(jdk(release))})
    return run(HEAPSIFT_VM, *arguments, **options)


def hotspot(*arguments, release=RELEASE, **options):
    # By default HotSpot's full collections leave some garbage in place.
    flags = [*QUICK_START, "-XX:MarkSweepDeadRatio=0", "-Xlog:disable"]
    return run(jdk(release) / "bin/java", *flags, *arguments, **options)


def outcome(machine, *arguments, **options):
    result = machine(*arguments, status=None, **options)
    return result.returncode, result.stdout.splitlines(), result.stderr.splitlines()


class Logged:
    """One run of a program of fixtures/vm/memory, with both its logs."""

    def __init__(self, flags, program, status=0):
        folder = scratch()
        self.text_log, self.event_log = folder / "gc.log", folder / "gc.jsonl"
        self.result = vm(*flags.split(), f"-Xlog:gc*:file={self.text_log}", f"-XX:GCEventLog={self.event_log}",
                         "-cp", classes("vm/memory"), *program.split(), status=status)
        self.text = self.text_log.read_text()
        self.lines = [json.loads(line) for line in self.event_log.read_text().splitlines()]

    def events(self, *kinds):
        return [line for line in self.lines if line.get("event") in kinds]

    def flagged(self, flag):
        return [line for line in self.lines if flag in line.get("flags", [])]
