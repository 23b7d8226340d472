"""The labelled programs of fixtures/scenarios, and their dumps."""

from __future__ import annotations

import csv
import fcntl
import hashlib
import os
from pathlib import Path

from support import FIXTURES, ROOT, jdk, run, scratch

SCENARIOS = FIXTURES / "scenarios"


def cases(when: str | None = None, folder: Path = SCENARIOS) -> list[dict[str, str]]:
    """The rows of a folder's cases.tsv, or only those with this value in the column `when`."""
    with open(folder / "cases.tsv", newline="") as table:
        return [case for case in csv.DictReader(table, delimiter="\t") if when is None or case["when"] == when]


def sources(when: str) -> list[Path]:
    return sorted(SCENARIOS / f"{case['name']}.java" for case in cases(when))


def dumps_of(names: list[str], version: int | None = None, folder: Path = SCENARIOS) -> Path:
    """A scratch folder with the dumps and logs of these programs, made on that JDK.

    The files are links into build-dumps/, which all builds share. Indexes stay in the scratch folder, so that each
    build makes its own. A program runs again only when its source, its flags, its class path or the JDK has changed.
    """
    home = jdk(version)
    kept = ROOT / "build-dumps" / f"{folder.name}-{hashlib.sha1(bytes(home)).hexdigest()[:8]}"
    kept.mkdir(parents=True, exist_ok=True)
    java_version = run(home / "bin/java", "-fullversion").stderr
    rows = {case["name"]: case for case in cases(folder=folder)}
    with open(kept / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name in names:
            inputs = [java_version, rows[name]["jvm_flags"], rows[name]["classpath"]]
            _discard_if_stale(kept, name, "\n".join(inputs + [(folder / f"{name}.java").read_text()]))
        run("bash", SCENARIOS / "make-dumps", "-c", folder, kept, *names,
            env={**os.environ, "JAVA_HOME": str(home), "CASE_TIMEOUT": "120"}, timeout=None)
    links = scratch()
    for name in names:
        for path in kept.glob(f"{name}.*"):
            (links / path.name).symlink_to(path)
    return links


def _discard_if_stale(kept: Path, name: str, inputs: str) -> None:
    stamp = kept / f"{name}.inputs"
    if not stamp.exists() or stamp.read_text() != inputs:
        for path in kept.glob(f"{name}.*"):
            path.unlink()
        stamp.write_text(inputs)
