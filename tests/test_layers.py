"""Includes point one way: folders follow the table of docs/architecture.md, and no files form a circle.

A source file and the header of its name count as one file, so a module cannot call one that calls it back.
Any other header is a file by itself, also if it declares the functions of several sources.

The folders inside vm/ have their own rule, in tests/vm/test_layers.py.
"""

import re
import unittest
from collections import defaultdict
from pathlib import Path

from support import ROOT

FILES = sorted(path.relative_to(ROOT) for top in ("base", "hprof", "analyzer", "cli")
               for path in (ROOT / top).rglob("*.[ch]"))


def includes(file):
    """The project's headers that a file includes, as paths from the root."""
    return [Path(name) for name in re.findall(r'^#include "(.+)"', (ROOT / file).read_text(), re.MULTILINE)
            if (ROOT / name).exists()]


def folder_of(file):
    return file.parts[1] if file.parts[0] == "analyzer" else file.parts[0]


def documented_layers():
    """The row of each folder in the first table of the architecture."""
    table = re.search(r"(^\|.*\n)+", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)[0]
    return {folder: row for row, line in enumerate(table.splitlines())
            for folder in re.findall(r"(\w+)/`", line.split("|")[1])}


def circles(uses):
    """The sets of names that all lead to each other."""
    reach = {}
    for start in uses:
        seen, pending = set(), [start]
        while pending:
            fresh = uses.get(pending.pop(), set()) - seen
            seen |= fresh
            pending += fresh
        reach[start] = seen
    groups = {tuple(sorted(other for other in reach[name] if name in reach.get(other, ()))) for name in reach}
    return sorted(group for group in groups if len(group) > 1)


class Layers(unittest.TestCase):
    maxDiff = None

    def test_every_folder_is_documented(self):
        self.assertEqual({folder_of(file) for file in FILES} - set(documented_layers()), set())

    def test_a_folder_uses_no_later_one_and_never_the_vm(self):
        row = documented_layers()
        wrong = [f"{file} includes {header}" for file in FILES for header in includes(file)
                 if folder_of(header) == "vm"
                 or (folder_of(header) != folder_of(file) and row[folder_of(header)] >= row[folder_of(file)])]
        self.assertEqual(wrong, [])

    def test_no_files_include_each_other_in_a_circle(self):
        uses = defaultdict(set)
        for file in FILES:
            uses[str(file.with_suffix(""))] |= {str(header.with_suffix("")) for header in includes(file)}
        self.assertEqual(circles(uses), [])

    def test_a_circle_is_found(self):
        self.assertEqual(circles({"a": {"b"}, "b": {"c", "d"}, "c": {"a"}, "d": {"d"}}), [("a", "b", "c")])
