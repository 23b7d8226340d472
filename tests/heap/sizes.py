"""Compares the sizes that heapsift works out with those of the JVM's own class histogram.

To try any JDK on all of its classes, and list what differs:
    HEAPSIFT_BUILD=build PYTHONPATH=tests python3 tests/heap/sizes.py JAVA_HOME [JVM_OPTION]...
"""

import collections
import re
import subprocess
import sys
from pathlib import Path

from support import heapsift_json, javac, run, scratch

PRIMITIVES = dict(Z="boolean", C="char", F="float", D="double", B="byte", S="short", I="int", J="long")


def source_name(name):
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    if dimensions:
        element = PRIMITIVES.get(element) or element[1:-1]
    return re.sub(r"[/+.](0x[0-9a-f]+|\d+)", "", element) + "[]" * dimensions


def add_up(rows):
    totals = collections.defaultdict(lambda: (0, 0))
    for name, count, size in rows:
        totals[name] = (totals[name][0] + count, totals[name][1] + size)
    return dict(totals)


def compile_menagerie(home):
    return javac(Path(__file__).with_name("Menagerie.java"), home=home)


def record(home, classes, options, pattern):
    """A dump of Menagerie, and the JVM's count and bytes for each class in it."""
    folder = scratch()
    dump, commands = folder / "menagerie.hprof", folder / "commands"
    # The first collections leave references to be cleared, which the later ones would free.
    commands.write_text(f"GC.run\nGC.class_histogram\nGC.heap_dump {dump}\nGC.class_histogram\n")
    command = [home / "bin/java", "-Xmx256m", "-XX:TieredStopAtLevel=1", *options, "-cp", classes, "Menagerie", pattern]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          cwd=folder) as java:
        assert b"ready\n" in java.stdout, f"{command} failed"
        output = run(home / "bin/jcmd", java.pid, "-f", commands).stdout
    rows = re.findall(r"^ *\d+: +(\d+) +(\d+) +(\S+)", output.rpartition("#instances")[2], re.M)
    return dump, add_up((source_name(name), int(count), int(size)) for count, size, name in rows)


def our_histogram(dump):
    report = heapsift_json("histogram", dump, "--top", 0)
    return add_up((source_name(row["class"]), row["instances"], row["shallow"])
                  for row in report["rows"] + report["unreachable"])


def compare(theirs, ours):
    """The names of the classes that can be compared, and the two mean sizes of those that differ."""
    def size_varies(name):
        return name.endswith("[]") or name in ("java.lang.Class", "jdk.internal.vm.StackChunk") or "$$Lambda" in name

    names = {name for name in theirs.keys() & ours.keys() if theirs[name][0] == ours[name][0] or not size_varies(name)}
    means = {name: (theirs[name][1] / theirs[name][0], ours[name][1] / ours[name][0]) for name in names}
    return names, {name: pair for name, pair in means.items() if pair[0] != pair[1]}


def without_unsafe(dump):
    """A copy in which the statics that give the layout away cannot be found, as after redaction."""
    copy = dump.with_name("redacted.hprof")
    copy.write_bytes(dump.read_bytes().replace(b"ARRAY_OBJECT_INDEX_SCALE", b"ARRAY_OBJECT_INDEX_XXXXX"))
    return copy


def main(home, *options):
    dump, theirs = record(Path(home), compile_menagerie(Path(home)), options, r"(java|jdk\.internal|sun\.misc)\..*")
    ours = our_histogram(dump)
    names, wrong = compare(theirs, ours)
    for name, (their_size, our_size) in sorted(wrong.items()):
        print(f"{name}: the JVM has {their_size:g}, heapsift {our_size:g}")
    for name in sorted(theirs.keys() & ours.keys() - names):
        print(f"{name}: not compared; the JVM counts {theirs[name]}, heapsift {ours[name]}")
    print(f"{len(names) - len(wrong)} of {len(names)} classes agree;",
          f"without Unsafe's statics the sizes {'stay' if our_histogram(without_unsafe(dump)) == ours else 'CHANGE'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
