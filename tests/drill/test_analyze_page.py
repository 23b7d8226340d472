"""The page of a real dump with hostile names in it, in a real browser."""

import unittest

from drill_support import HOSTILE, HOSTILE_CLASS, dump, versions
from support import heapsift, scratch
from support.browser import Browser


class Page(unittest.TestCase):
    def test_hostile_text_stays_text_through_every_part(self):
        browser, page = Browser(), scratch() / "report.html"
        self.addCleanup(browser.close)
        heapsift("analyze", dump("Shop", versions()[0])[0], "--show-values", "-o", page)
        self.assertLess(page.stat().st_size, 2_000_000)
        browser.open(page)
        parts = browser.texts("nav a")
        self.assertEqual(parts, ["Summary", "Suspects", "How the heap filled", "Dominator tree", "Memory", "Heap", "Histogram", "Threads", "Waste"])
        texts = {}
        for number, name in enumerate(parts, 1):
            browser.click(f"nav a:nth-of-type({number})")
            texts[name] = browser.evaluate("document.querySelector(':target').textContent")
        markup = HOSTILE.partition("\x1b")[0]
        self.assertIn(HOSTILE_CLASS, texts["Histogram"])
        self.assertIn(markup, texts["Threads"])
        self.assertIn(markup, texts["Waste"])
        for selector in ("button.tile", ".toggle", "th button", "#theme"):
            browser.click(selector)
        self.assertEqual(len(browser.texts(".crumbs button")), 2)
        self.assertEqual(browser.evaluate("[document.images.length, document.scripts.length]"), [0, 2])
        self.assertEqual(browser.problems(), [])
