"""The HTML report, opened and clicked through in a real browser."""

import unittest

from support import BUILD, FIXTURES, heapsift, run, scratch
from support.browser import Browser

HOSTILE = "</script></title><img src=//example.invalid onerror=alert(1)>'\"&amp;{{script}}"
CLASSES, TREE = "#part-4", "#part-5"


def page(*arguments):
    path = scratch() / "report.html"
    path.write_text(run(BUILD / "tests/report/sample_report", ".html", *arguments).stdout, encoding="utf-8")
    return path


class Size(unittest.TestCase):
    def test_a_huge_report_keeps_its_heaviest_rows_within_2_mb(self):
        text = page("x" * 100_000, 50_000).read_bytes()
        self.assertLess(len(text), 2_000_000)
        self.assertIn(b"of 50,002 rows are shown", text)
        self.assertIn(b"Till", text)


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.page = page(HOSTILE, 30)

    def setUp(self):
        self.browser.open(self.page)

    def tearDown(self):
        self.assertEqual(self.browser.problems(), [])

    def test_text_from_a_dump_stays_text(self):
        self.assertEqual(self.browser.evaluate("[document.images.length, document.scripts.length]"), [0, 2])
        self.assertIn(HOSTILE, self.browser.evaluate("document.title"))
        for selector in (".headline", ".bullet", "summary", ".via", ".type", ".note", "pre", "td", ".tile b", "figcaption span"):
            self.assertIn(HOSTILE, "\n".join(self.browser.texts(selector)), selector)

    def test_sorts_by_exact_number(self):
        self.browser.click(f"{CLASSES} th button")
        self.assertEqual(self.browser.texts(f"{CLASSES} td:first-child")[:3], ["412,000", "29", "28"])
        self.browser.press("Enter")
        self.assertEqual(self.browser.texts(f"{CLASSES} td:first-child")[:3], ["0", "1", "2"])

    def test_a_filter_keeps_the_ancestors_of_its_matches(self):
        self.browser.click(f"{TREE} input")
        self.browser.call("Input.insertText", text="filler29")
        self.assertEqual([name[-8:] for name in self.browser.texts(".branch")], ["Filler27", "Filler28", "Filler29"])
        self.assertEqual(self.browser.texts(f"{TREE} output"), ["1 of 35 rows"])

    def test_a_tree_folds_by_mouse_and_keyboard(self):
        self.browser.click(".toggle")
        self.assertEqual(self.browser.texts(".branch")[:2], ["com.acme.Shop", "com.acme.Depot"])
        for key in ("ArrowRight", "ArrowDown", "ArrowLeft"):
            self.browser.press(key)
        self.assertEqual(self.browser.texts(".branch")[:3], ["com.acme.Shop", "com.acme.Shelf", "com.acme.Till"])

    def test_the_treemap_is_to_scale_and_zooms(self):
        areas = self.browser.evaluate("Object.fromEntries([...document.querySelectorAll('.tile')].map("
                                      "tile => [tile.firstChild?.textContent, tile.offsetWidth * tile.offsetHeight]))")
        self.assertAlmostEqual(areas["Shop"] / areas["Depot"], 1000 / 400, delta=0.05)
        self.browser.click("button.tile")
        self.assertEqual(self.browser.texts(".crumbs button"), ["All", "Shop 1000 B"])
        self.assertNotIn("Depot", self.browser.texts(".tile b"))
        self.browser.press("Escape")
        self.assertIn("Depot", self.browser.texts(".tile b"))

    def test_a_gc_report_draws_its_charts(self):
        path = scratch() / "gc.html"
        heapsift("gc", FIXTURES / "demo/orders.gc.log.gz", "-o", path)
        self.browser.open(path)
        self.assertIn("live floor", self.browser.texts("figcaption span"))
        self.assertGreater(self.browser.evaluate("document.querySelector('.plot canvas').offsetWidth"), 500)

    def test_the_theme_switches(self):
        background = "getComputedStyle(document.body).backgroundColor"
        before = self.browser.evaluate(background)
        self.browser.click("#theme")
        self.assertNotEqual(self.browser.evaluate(background), before)

    def test_the_navigation_leads_to_each_part(self):
        self.assertEqual(self.browser.texts("nav a"), ["Summary", "Heap", "Suspects", "Classes", "Dominators", "Heap over time"])
        self.browser.click("nav a:nth-child(4)")
        self.assertEqual(self.browser.texts(":target h2"), ["Classes"])
