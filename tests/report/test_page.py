"""The HTML report, opened and clicked through in a real browser."""

import datetime
import re
import unittest

from support import BUILD, FIXTURES, heapsift, heapsift_json, run, scratch
from support.browser import Browser

HOSTILE = "</script></title><img src=//example.invalid onerror=alert(1)>'\"&amp;{{script}}"
CLASSES, TREE = "#part-4", "#part-5"


def page(*arguments):
    path = scratch() / "report.html"
    path.write_text(run(BUILD / "tests/report/sample_report", ".html", *arguments).stdout, encoding="utf-8")
    return path


def report(*arguments):
    path = scratch() / "report.html"
    heapsift(*arguments, "-o", path)
    return path


def long_log():
    """28 hours from a JVM's third day, with a collection every 10 s, and a 7-minute climb that starts at noon."""
    start = datetime.datetime(2026, 3, 16, 22, tzinfo=datetime.timezone(datetime.timedelta(hours=5, minutes=30)))
    lines = []
    for second in range(0, 28 * 3600, 10):
        date = (start + datetime.timedelta(seconds=second)).strftime("%Y-%m-%dT%H:%M:%S.000%z")
        left = 100 + min(max(second - 14 * 3600, 0), 420)
        lines.append(f"[{date}][{3 * 86400 + second}.000s][info][gc] GC({5000 + second // 10}) Pause Young (Normal) "
                     f"(G1 Evacuation Pause) {left + 200}M->{left}M(1024M) 5.000ms\n")
    path = scratch() / "gc.log"
    path.write_text("".join(lines))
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
        cls.dump = FIXTURES / "demo/orders.hprof.gz", "--index", scratch() / "index.db"

    def setUp(self):
        self.browser.emulate(1280)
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

    def test_a_filtered_tree_unfolds(self):
        self.browser.click(f"{TREE} input")
        self.browser.call("Input.insertText", text="shelf")
        self.assertEqual(self.browser.texts(".branch"), ["com.acme.Shop", "com.acme.Shelf"])
        self.browser.click("[aria-expanded=false]")
        self.assertEqual(self.browser.texts(".branch"), ["com.acme.Shop", "com.acme.Shelf", HOSTILE])

    def test_sorting_starts_at_the_top(self):
        frame = f"document.querySelector('{CLASSES} .table')"
        self.assertEqual(self.browser.evaluate(f"{frame}.scrollTop = 300; {frame}.scrollTop"), 300)
        self.browser.evaluate(f"{frame}.querySelector('th button').click()")
        self.browser.wait_for_frames()
        self.assertEqual(self.browser.evaluate(f"{frame}.scrollTop"), 0)

    def test_a_tile_with_nothing_inside_zooms_into_its_parent(self):
        self.browser.click(".tile", "Till")
        self.assertEqual(self.browser.texts(".crumbs button"), ["All", "Shop 1000 B"])

    def test_escape_zooms_out_after_a_resize(self):
        self.browser.click("button.tile")
        self.browser.emulate(800)
        self.browser.press("Escape")
        self.assertEqual(self.browser.texts(".crumbs button"), ["All"])

    def test_a_phone_shows_the_navigation_the_names_and_whole_charts(self):
        for theme in ("light", "dark"):
            self.browser.emulate(390, theme)
            self.assertEqual(self.browser.evaluate("document.documentElement.dataset.theme"), theme)
            self.assertEqual(len(self.browser.texts("nav a")), 6)
            self.assertEqual(self.browser.beyond_the_edge("td, .plot canvas, .card"), [])

    def test_charts_zoom_together_and_have_the_logs_dates(self):
        browser = self.browser
        browser.open(report("gc", long_log()))
        self.assertIn("after GC", browser.texts("figcaption span"))
        self.assertIn("2026-03-17", browser.texts(".dygraph-axis-label-x"))

        def shown():
            heap, pauses = browser.texts(".chart output")
            self.assertEqual(heap, pauses)
            self.assertIn("UTC+05:30", heap)
            return [datetime.datetime.fromisoformat(date) for date in re.findall(r"\S+ \d+:\d+:\d+", heap)]

        box, whole = browser.box(".plot"), shown()
        middle, y = box["x"] + (box["width"] + 57) / 2, box["y"] + 100
        for kind, x in (("Pressed", middle - 20), ("Moved", middle), ("Moved", middle + 20), ("Released", middle + 20)):
            browser.mouse(kind, x, y)
        browser.mouse("Moved", 0, 0, "none")
        start, end = shown()
        self.assertTrue(start < datetime.datetime(2026, 3, 17, 12) < end < start + datetime.timedelta(hours=2))
        readings = set()
        for x in range(-50, 130, 6):
            browser.mouse("Moved", middle + x, y, "none")
            readings.add(browser.texts("figcaption b")[1])
        self.assertGreater(len(readings), 8, "the climb is a slope")
        browser.mouse("Moved", 0, 0, "none")
        browser.evaluate("document.querySelector('.plot').focus()")
        browser.press("+")
        self.assertAlmostEqual((shown()[1] - shown()[0]) / (end - start), 0.5, delta=0.01)
        browser.press("Escape")
        self.assertEqual(shown(), whole)

    def test_a_histogram_filters_every_class(self):
        rows = heapsift_json("histogram", *self.dump, "--top", 0)["rows"]
        self.browser.open(report("histogram", *self.dump))
        self.browser.click("input")
        self.browser.call("Input.insertText", text=rows[-1]["class"])
        self.assertIn(rows[-1]["class"], self.browser.texts("td:last-child"))
        self.assertRegex(self.browser.texts("output")[0], f" of {len(rows):,} rows")

    def test_top_0_shows_all_and_stacks_keep_their_order(self):
        self.assertIn("--top 0</code> shows all", report("analyze", *self.dump).read_text())
        self.browser.open(report("analyze", *self.dump, "--top", 0))
        self.assertEqual(self.browser.texts(".omitted"), [])
        self.assertIn("Frame or local", self.browser.texts("th"))
        self.assertNotIn("Frame or local", self.browser.texts("th button"))

    def test_the_theme_switches(self):
        background = "getComputedStyle(document.body).backgroundColor"
        before = self.browser.evaluate(background)
        self.browser.click("#theme")
        self.assertNotEqual(self.browser.evaluate(background), before)

    def test_the_navigation_leads_to_each_part(self):
        self.assertEqual(self.browser.texts("nav a"), ["Summary", "Heap", "Suspects", "Classes", "Dominators", "Heap over time"])
        self.browser.click("nav a:nth-child(4)")
        self.assertEqual(self.browser.texts(":target h2"), ["Classes"])
