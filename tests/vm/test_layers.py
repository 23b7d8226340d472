"""The folders of vm/ use each other only as docs/vm.md says."""

import re
import unittest

from support import ROOT


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self):
        inside = (ROOT / "docs/vm.md").read_text().split("## Inside")[1]
        order = re.findall(r"^\| `(\w+)/`", inside, re.MULTILINE)
        ways_back = re.findall(r"`(\w+/\w+\.h)`", inside)
        files = sorted(ROOT.glob("vm/*/*.[ch]"))
        self.assertEqual({file.parent.name for file in files}, set(order))
        for file in files:
            folder = file.parent.name
            for header, used in re.findall(r'#include "vm/((\w+)/\w+\.h)"', file.read_text()):
                allowed = folder in ("runtime", "interp") and header in ways_back
                self.assertTrue(allowed or order.index(used) <= order.index(folder), f"{file} includes {header}")
