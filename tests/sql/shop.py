"""The dump of Shop.java, and ways to query it."""

import functools
from pathlib import Path

from support import heapsift_json, jdk, run, scratch


@functools.lru_cache(maxsize=None)
def dump():
    folder = scratch()
    quick = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx256m"]
    run(jdk() / "bin/javac", *[f"-J{flag}" for flag in quick], "-d", folder, Path(__file__).with_name("Shop.java"))
    run(jdk() / "bin/java", *quick, "-cp", folder, "com.acme.Shop", folder / "shop.hprof")
    return folder / "shop.hprof"


def rows(sql, source=None):
    return [tuple(row.values()) for row in heapsift_json("sql", source or dump(), sql)["rows"]]
