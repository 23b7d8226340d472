"""The explorer's page in a real browser, on a dump with long lists and with markup wherever it has text."""

import shlex
import unittest
from urllib.parse import urlencode

from support import FIXTURES, handmade, heapsift, scratch
from support.browser import Browser
from support.serving import Explorer

MARKUP = "<img src=x onerror=alert(1)>&amp'"
ENTRIES, CLASSES = 150, 300
FOCUSED = "document.activeElement.ariaLabel ?? document.activeElement.textContent.trim()"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def write_dump(path):
    """Adds a map that `Depot.bin` and `Depot.spare` both reach, and returns its address."""
    dump = handmade.shop()

    def text(words):
        return dump.new("java/lang/String", value=dump.byte_array(words.encode()))

    dump.define(MARKUP, "label")
    dump.define("shop/Parcel", "load <b>field")
    dump.define("shop/Bin", "parcels")
    dump.define("rare/Bin")
    nodes = [dump.new("java/util/HashMap$Node", key=text(f"key {number}"),
                      value=dump.new("shop/Parcel", load=dump.byte_array(bytes(20_000))))
             for number in range(ENTRIES)]
    parcels = dump.new("java/util/HashMap", table=dump.array(*nodes), size=ENTRIES)
    for number in range(CLASSES):
        dump.define(f"rare/Kind{number}")
    holder = dump.new("shop/Bin", parcels=parcels)
    dump.define("shop/Depot", statics={
        "bin": holder, "spare": dump.array(holder), "odd": dump.new(MARKUP, label=text(MARKUP)),
        "kinds": dump.array(*(dump.new(f"rare/Kind{number}") for number in range(CLASSES)))})
    dump.root(5, dump.class_id("shop/Depot"))
    dump.trace(2, (MARKUP, "run"))
    dump.root(8, dump.new("java/lang/Thread", name=text("<i>worker"), threadStatus=5), 2, 2)
    path.write_bytes(dump.whole())
    return hex(parcels)


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        folder = scratch()
        cls.map = write_dump(folder / "shop's.hprof")
        (folder / "earlier.hprof").write_bytes(handmade.shop().whole())
        cls.explorer = Explorer(folder / "shop's.hprof", "--baseline", folder / "earlier.hprof",
                                "--gc-log", FIXTURES / "demo/orders.gc.log.gz", "--no-open")
        cls.addClassCleanup(cls.explorer.close)

    def setUp(self):
        self.browser.emulate(1280)
        self.open(self.explorer.url)

    def tearDown(self):
        # The browser logs each refusal, at no fixed time. The page shows those itself.
        problems = self.browser.problems(self.explorer.url)
        self.assertEqual([each for each in problems if each.get("entry", {}).get("source") != "network"], [])

    def settle(self):
        self.browser.wait_until("document.querySelector('main h1') && shownPlace === location.hash"
                                " && !running.size")

    def open(self, url):
        self.browser.open(url)
        self.settle()

    def go(self, view, **parameters):
        self.browser.evaluate(f"location.hash = '{view}?{urlencode(parameters)}'")
        self.settle()

    def click(self, selector, text=""):
        self.browser.click(selector, text)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.browser.press(key)
            self.settle()

    def type(self, text):
        self.browser.call("Input.insertText", text=text)

    def texts(self, selector):
        return self.browser.texts(selector)

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def test_every_view_answers_and_fits_at_both_widths_in_both_themes(self):
        of_map, of_class = {"address": self.map}, {"name": "shop.Parcel"}
        views = [
            ("diagnosis", {}, "Bin.parcels"), ("overview", {}, "heap"), ("dominators", {}, "shop.Depot"),
            ("dominators", {"tab": "classes"}, "shop.Parcel × 150"), ("histogram", {}, "shop.Parcel"),
            ("histogram", {"tab": "packages"}, "rare"), ("histogram", {"tab": "loaders"}, "(boot loader)"),
            ("threads", {}, "shop.Shop.main"), ("loaders", {}, "java.lang.ClassLoader"), ("waste", {}, "Parcel.load"),
            ("strings", {"text": "KEY 149"}, "key 149"), ("sql", {"query": "SELECT 6 * 7"}, "42"),
            ("growth", {}, "Bin.parcels"), ("gc", {}, "live floor"), ("find", {"text": "depot"}, "shop.Depot"),
            ("class", of_class, "125 more"), ("class", {"name": "shop.Depot", "tab": "statics"}, "spare"),
            ("class", {**of_class, "tab": "paths"}, "Bin.parcels"),
            ("class", {**of_class, "tab": "dominators"}, "shop.Bin"),
            ("class", {**of_class, "tab": "retained"}, "byte[]"), ("object", of_map, '"key 0"'),
            ("object", {**of_map, "tab": "incoming"}, "shop.Bin"), ("object", {**of_map, "tab": "paths"}, "Depot.bin"),
            ("object", {**of_map, "tab": "tree"}, "table →"), ("object", {**of_map, "tab": "retained"}, "shop.Parcel"),
        ]
        backgrounds = set()
        # The same layout in another theme needs only a sample.
        for width, theme, count in ((1280, "light", None), (390, "dark", None), (390, "light", 3), (1280, "dark", 3)):
            self.browser.emulate(width, theme)
            backgrounds.add(self.browser.evaluate("getComputedStyle(document.body).backgroundColor"))
            self.assertEqual(len(self.texts("nav a")), 11)
            for view, parameters, expected in views[:count]:
                with self.subTest(view, width=width, theme=theme, **parameters):
                    self.go(view, **parameters)
                    self.assertIn(expected, self.text(".card"))
                    self.assertRegex(self.text(".command code"), "^heapsift ")
                    self.assertEqual(self.browser.beyond_the_edge("td, .card, .command, .form > *, header > *"), [])
        self.assertEqual(len(backgrounds), 2)

    def test_links_lead_from_the_diagnosis_to_the_culprits_fields(self):
        self.click(".shortcuts a", "Look inside")
        self.assertEqual(self.text("h1"), f"java.util.HashMap at {self.map}")
        self.click(".subject", "shop.Parcel")
        self.assertEqual(self.texts("[data-field] .branch"), ["load", "<b>field"])
        self.click("h1 a", "shop.Parcel")
        self.assertEqual(self.text("h1"), "shop.Parcel")
        self.go("object", address=self.map, tab="paths")
        self.click(".via a", "Depot.bin")
        self.assertEqual(self.texts(".marked .branch"), ["bin"])
        self.go("threads")
        self.click("td a", "shop.Shop.main")
        self.assertIn("byId", self.texts(".branch"))

    def test_a_name_that_two_classes_have_leads_to_both(self):
        self.go("class", name="Bin", tab="statics")
        self.assertCountEqual(self.texts("td:last-child"), ["shop.Bin", "rare.Bin"])

    def test_back_forward_and_reload(self):
        self.go("object", address=self.map)
        self.click(".toggle")
        self.click(".subject", "byte[20000]")
        title, url = self.text("h1"), self.browser.evaluate("location.href")
        self.browser.evaluate("history.back()")
        self.browser.wait_until(f"document.querySelector('h1').textContent.includes('{self.map}')")
        self.assertIn("load", self.texts(".branch"), "the branch is still open")
        self.browser.evaluate("history.forward()")
        self.browser.wait_until("document.querySelector('h1').textContent.includes('byte[]')")
        self.open(url)
        self.assertEqual(self.text("h1"), title)

    def test_a_map_comes_a_page_at_a_time(self):
        self.go("object", address=self.map)
        for shown in (25, 125):
            self.assertEqual(len(self.texts("[data-key=entries] .subject")), shown)
            self.click(".more", f"{ENTRIES - shown} more entries")
        self.assertEqual(self.texts("[data-key=entries] .branch"), [f'"key {number}"' for number in range(ENTRIES)])

    def test_references_open_towards_the_roots(self):
        self.go("object", address=self.map, tab="incoming")
        self.click(".toggle")
        self.assertCountEqual(self.texts(".branch"), ["parcels", "bin", "[0]"])

    def test_the_dominator_tree_opens_through_wrappers_and_its_treemap_names_fields(self):
        self.go("dominators")
        self.browser.wait_until("[...document.querySelectorAll('.tile b')].some(b => b.textContent.includes('table'))")
        self.settle()
        self.click(".toggle")
        self.assertEqual(self.texts(".branch")[1:4],
                         ["bin → shop.Bin", "parcels → java.util.HashMap", "table → java.lang.Object[]"])
        self.click(".tile", "parcels → HashMap")
        self.click(".crumbs a", "Inspect")
        self.assertIn(self.map, self.text("h1"))

    def test_the_histogram_has_every_class(self):
        self.go("histogram")
        self.assertNotIn("rare.Kind99", self.texts("td"))
        self.click(".tools input")
        self.type("kind99")
        self.click(".subject", "rare.Kind99")
        self.assertEqual(self.text("h1"), "rare.Kind99")

    def test_a_click_excludes_a_step(self):
        self.go("object", address=self.map, tab="paths")
        self.click(".exclude")
        self.assertIn("static Depot.spare", self.texts(".via code"))
        self.click(".exclude")
        self.assertEqual(self.texts(".chain"), [])
        self.click(".excluded", "Depot.bin")
        self.assertIn("static Depot.bin", self.texts(".via code"))

    def test_the_keyboard_alone_finds_a_class_and_opens_an_object(self):
        self.press("/")
        self.type("shop.bin")
        self.press("Enter")
        for target in ("shop.Bin", "Bin"):
            for _ in range(12):
                if self.browser.evaluate(FOCUSED) == target:
                    break
                self.press("Tab")
            self.press("Enter")
        self.press("ArrowDown", "ArrowRight", "ArrowDown")
        self.assertEqual(self.texts(":focus-within > .branch"), ['"key 0"'])
        self.press("ArrowLeft", "ArrowLeft", "Tab", "Enter")
        self.assertIn(self.map, self.text("h1"))

    def test_sql_starts_from_a_recipe_and_links_its_addresses(self):
        self.go("sql")
        self.browser.wait_until("document.querySelectorAll('option').length > 10")
        self.browser.evaluate("document.querySelector('select').focus()")
        self.press("ArrowDown")
        self.click(".run")
        self.assertIn("shop.Bin", self.texts("td"))
        self.browser.evaluate("document.querySelector('textarea').select()")
        self.type("SELECT address FROM instances('shop.Bin')")
        self.browser.press("Enter", control=True)
        self.settle()
        self.click("td a")
        self.assertIn("shop.Bin at", self.text("h1"))

    def test_the_command_shown_gives_the_same_answer(self):
        self.go("sql", query="SELECT 'it''s ' || count(*) FROM instances('shop.Parcel')")
        self.assertEqual(self.texts("td"), [f"it's {ENTRIES}"])
        self.assertIn(f"it's {ENTRIES}", heapsift(*shlex.split(self.text(".command code"))[1:]).stdout)

    def test_long_work_shows_progress_and_is_cancelled(self):
        self.browser.evaluate(f"location.hash = 'sql?{urlencode({'query': ENDLESS})}'")
        self.browser.wait_until("document.querySelector('progress')?.checkVisibility({visibilityProperty: true})")
        self.click(".progress button", "Cancel")
        self.assertIn("Cancelled", self.text(".status"))
        self.browser.click(".cancelled button")
        self.browser.wait_until("running.size")
        self.press("Escape")
        self.assertIn("Cancelled", self.text(".status"))

    def test_a_mistake_is_explained(self):
        self.go("sql", query=f'SELECT * FROM "{MARKUP}"')
        self.assertIn(MARKUP, self.text(".failure"))

    def test_contents_stay_out_of_the_reports_until_asked_for(self):
        self.go("class", name="java.lang.String")
        self.assertNotIn('"key', self.text())
        self.click("#values input")
        self.addCleanup(self.browser.evaluate, "sessionStorage.clear()")
        self.assertIn('"key', self.text())

    def test_text_from_the_heap_stays_text(self):
        for view, parameters in (("histogram", {"class": "*img*"}), ("threads", {"thread": "*"}),
                                 ("strings", {"text": "<img"}), ("find", {"text": MARKUP}), ("class", {"name": MARKUP}),
                                 ("class", {"name": "shop.Depot", "tab": "statics"})):
            self.go(view, **parameters)
            self.assertIn(MARKUP, self.text(".card"), view)
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)
            self.assertTrue(self.browser.evaluate("[...document.links].every(a => a.getAttribute('href')[0] == '#')"))

    def test_markup_that_got_in_could_run_nothing(self):
        markup = "<img src=data:, onerror='window.ran = true'>"
        self.browser.evaluate("new Promise(done => { addEventListener('securitypolicyviolation', () => done());"
                              f"document.body.insertAdjacentHTML('beforeend', \"{markup}\") }})")
        self.assertIsNone(self.browser.evaluate("window.ran"))
        self.browser.wait_for_frames()
        self.browser.events.clear()

    def test_another_origin_reads_nothing_even_with_the_token(self):
        page = scratch() / "other.html"
        page.write_text("<!doctype html><title>Another page</title>")
        self.browser.open(page)
        question = f"fetch('{self.explorer.url}api/histogram', {{method: 'POST', body: '{{}}'}})"
        self.assertEqual(self.browser.evaluate(f"{question}.then(() => 'read', () => 'refused')"), "refused")
        self.browser.open(f"http://127.0.0.1:{self.explorer.port}/")
        self.assertEqual(self.texts("nav, main"), [])
        self.browser.wait_for_frames()
        self.browser.events.clear()
