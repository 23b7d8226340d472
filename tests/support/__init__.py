"""What the end-to-end tests share: the built programs, the fixtures, the JDKs and scratch folders.

To run one file by hand: HEAPSIFT_BUILD=build PYTHONPATH=tests python3 -m unittest tests/AREA/FILE.py
"""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import functools
import json
import os
import shutil
import struct
import subprocess
import tempfile
import termios
import time
import unittest
from pathlib import Path
from typing import Any, Callable

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BUILD = Path(os.environ.get("HEAPSIFT_BUILD", ROOT / "build")).resolve()
HEAPSIFT = BUILD / "heapsift"
HEAPSIFT_VM = BUILD / "heapsift-vm"
IN_CI = bool(os.environ.get("HEAPSIFT_CI"))
IS_SANITIZED = any("HEAPSIFT_SANITIZE:STRING=\n" not in cache.read_text() for cache in BUILD.glob("CMakeCache.txt"))
# A sanitized program is several times slower, so it gets a sample of the longer tests. HEAPSIFT_THOROUGH asks for all
# combinations, which takes minutes.
THOROUGH = bool(os.environ.get("HEAPSIFT_THOROUGH"))
SAMPLED = IS_SANITIZED and not THOROUGH
# For a JVM that runs too briefly to gain from the optimizing compiler or a parallel collector.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def run(*command: object, status: int | None = 0, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Runs a command, captures its output as text, and fails unless it exits with `status` (None is any).

    `options` go to subprocess.run; encoding=None gives bytes.
    """
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "timeout": 300}
    if "input" not in options:
        defaults["stdin"] = subprocess.DEVNULL
    words = [str(word) for word in command]
    result = subprocess.run(words, **{**defaults, **options})
    if status is not None and result.returncode != status:
        raise AssertionError(f"{' '.join(words)} exited with {result.returncode}, not {status}:\n{result.stderr}")
    return result


def heapsift(*arguments: object, **options: Any) -> subprocess.CompletedProcess[Any]:
    return run(HEAPSIFT, *arguments, **options)


def heapsift_json(*arguments: object, **options: Any) -> dict[str, Any]:
    return json.loads(heapsift(*arguments, "--format", "json", **options).stdout)


def scratch() -> Path:
    """A new empty folder, removed when the tests end."""
    folder = tempfile.mkdtemp(prefix="heapsift-test-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def wait_for(condition: Callable[[], Any]) -> Any:
    """Returns the condition's first true result."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def corpus(*parts: str) -> Path:
    """A path in the folder of third-party dumps and logs that HEAPSIFT_CORPUS names. Skips the test without it."""
    folder = os.environ.get("HEAPSIFT_CORPUS")
    if not folder:
        raise unittest.SkipTest("HEAPSIFT_CORPUS is not set")
    return (ROOT / folder).joinpath(*parts).resolve()


@functools.lru_cache(maxsize=None)
def jdks() -> dict[int, Path]:
    """The home of each installed JDK, by its major version."""
    found: dict[int, Path] = {}
    for line in run(ROOT / "scripts/list-jdks").stdout.splitlines():
        version, home = line.split(" ", 1)
        found.setdefault(int(version), Path(home))
    return found


def jdk(version: int | None = None) -> Path:
    """The home of that JDK, or by default of the oldest from 17 on. Without one the test skips, or fails in CI."""
    usable = [major for major in sorted(jdks()) if (major == version if version else major >= 17)]
    if not usable:
        problem = f"JDK {version or '17 or later'} is not installed; run scripts/install-packages test jdks"
        raise AssertionError(problem) if IN_CI else unittest.SkipTest(problem)
    return jdks()[usable[0]]


def javac(*arguments: object, home: Path | None = None, into: Path | None = None) -> Path:
    """Compiles with that JDK, or the default one, into that folder, or a new one. Returns the folder."""
    folder = into or scratch()
    run((home or jdk()) / "bin/javac", *(f"-J{flag}" for flag in QUICK_START), "-encoding", "UTF-8", "-proc:none",
        "-d", folder, *arguments)
    return folder


def on_terminal(*command: object, columns: int = 80, **environment: str) -> str:
    """What a command writes to a terminal of that width, on standard output and standard error."""
    reader, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    shown = b""
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal,
                          env={**inherited, "TERM": "xterm", **environment}):
        os.close(terminal)
        # Linux ends a terminal's output with EIO.
        with contextlib.suppress(OSError):
            while more := os.read(reader, 65536):
                shown += more
    os.close(reader)
    return shown.decode().replace("\r\n", "\n")
