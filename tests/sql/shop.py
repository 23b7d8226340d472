"""The dump of Shop.java, and ways to query it."""

import functools
from pathlib import Path

from support import QUICK_START, heapsift_json, javac, jdk, run, scratch


@functools.lru_cache(maxsize=None)
def dump():
    folder = scratch()
    javac(Path(__file__).with_name("Shop.java"), into=folder)
    run(jdk() / "bin/java", *QUICK_START, "-Xmx256m", "-cp", folder, "com.acme.Shop", folder / "shop.hprof")
    return folder / "shop.hprof"


def rows(sql, source=None):
    return [tuple(row.values()) for row in heapsift_json("sql", source or dump(), sql)["rows"]]
