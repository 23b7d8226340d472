"""Compiles the Java programs of this folder, and dumps them on each installed JDK."""

import functools
import unittest
from pathlib import Path

from support import IN_CI, QUICK_START, SAMPLED, heapsift_json, javac, jdk, jdks, run, scratch

HERE = Path(__file__).parent
HOSTILE = "</script><img src=//example.invalid onerror=alert(1)>\x1b[31m"
HOSTILE_CLASS = "<img src=x onerror=alert(1)>&amp'"


def versions():
    """The oldest and the newest JDK from 17 on, or in a sample only the first."""
    jdk()
    usable = [major for major in jdks() if major >= 17]
    return sorted({min(usable), max(usable)})[:1 if SAMPLED else 2]


def need_jars(names, is_extra=False):
    """The system's jars of those names. Without one the test skips, or fails in CI unless they are extras."""
    jars = tuple(Path(f"/usr/share/java/{name}.jar") for name in names.split())
    for jar in jars:
        if not jar.exists():
            problem = f"{jar} is missing; run scripts/install-packages test extras"
            raise AssertionError(problem) if IN_CI and not is_extra else unittest.SkipTest(problem)
    return jars


@functools.lru_cache(maxsize=None)
def classes(program, jars=()):
    return javac("-cp", ":".join(map(str, [HERE, *jars])), "-sourcepath", HERE, HERE / f"{program}.java")


@functools.lru_cache(maxsize=None)
def dump(program, version, *flags, jars=()):
    """The dump that the program writes, and what it prints."""
    path = scratch() / f"{program}.hprof"
    class_path = ":".join(map(str, [classes(program, jars), *jars]))
    return path, run(jdk(version) / "bin/java", *QUICK_START, *flags, "-cp", class_path, program, path).stdout


def show(path, address, *options):
    return heapsift_json("object", path, address, *options)


def statics(path, class_name):
    """The address of each static field's object."""
    return {row["via"]: row["address"] for row in show(path, class_name)["references_out"]}
