"""Text, JSON, CSV and Markdown, read back with Python's own parsers."""

import csv
import io
import json
import re
import unicodedata
import unittest

from support import BUILD, on_terminal, run

SAMPLE = BUILD / "tests/report/sample_report"
CONTROLS = "a\x1b[2J\x07\x7f\x9b\r\n\u202eb"
LONG_NAME = "org.springframework.beans.factory.support.DefaultListableBeanFactory$Cache"


def report(*arguments):
    return run(SAMPLE, *arguments, encoding=None).stdout.decode()


def columns(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)


class Json(unittest.TestCase):
    def test_numbers_are_exact(self):
        document = json.loads(report(".json"))
        expected = {"schema": 1, "largest": 2**64 - 1, "smallest": -2**63, "pause": 0.1 + 0.2, "unknown": None,
                    "complete": True, "findings": []}
        self.assertEqual({key: document[key] for key in expected}, expected)

    def test_holds_only_what_has_a_key(self):
        document = json.loads(report(".json"))
        self.assertEqual(list(document["verdict"]), ["kind", "evidence"])
        self.assertEqual(document["rows"][0], {"instances": 9, "shallow": 3 << 20, "class": "com.acme.Order"})
        self.assertEqual([row["depth"] for row in document["tree"]], [0, 1, 2, 1, 0])
        self.assertEqual([step["address"] for step in document["suspects"][0]["chain"]], ["0x7ff00010", None])

    def test_text_survives(self):
        for text in (CONTROLS, '"\\', "注文 😀", ""):
            self.assertEqual(json.loads(report(".json", text))["rows"][0]["class"], text)

    def test_stray_bytes_are_replaced(self):
        stray = b"a\xff\xc0\x80\xed\xa0\x80\xe2b".decode(errors="surrogateescape")
        self.assertRegex(json.loads(report(".json", stray))["rows"][0]["class"], "^a\ufffd+b$")


class Csv(unittest.TestCase):
    def cell(self, text):
        header, first, _ = csv.reader(io.StringIO(report(".csv", text), newline=""))
        self.assertEqual((header, first[:2]), (["instances", "shallow", "class"], ["9", "3145728"]))
        return first[2]

    def test_text_survives(self):
        for text in (CONTROLS, 'a,"b";c', "注文", ""):
            self.assertEqual(self.cell(text), text)

    def test_formulas_are_disarmed(self):
        for text in ("=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1"):
            self.assertEqual(self.cell(text), "'" + text)


class Markdown(unittest.TestCase):
    def test_markup_stays_text(self):
        text = report(".md", "<img src=x>|[a](b)*c*")
        outside_code = re.sub(r"\\.|`[^`\n]*`|^    .*|<!-- -->", "", text, flags=re.M)
        self.assertNotRegex(outside_code, r"[<\[]|\*c")
        self.assertIn(r"| 9 | 3.0 MB | 75% | \<img src=x\>\|\[a\](b)\*c\* |", text)


class Text(unittest.TestCase):
    def test_a_pipe_gets_whole_names_and_no_colour(self):
        text = report(".txt")
        self.assertIn(f"Instances  Shallow  Share  Class\n        9   3.0 MB    75%  com.acme.Order\n"
                      f"  412,000    900 B    25%  {LONG_NAME}\n", text)
        self.assertNotRegex(text, "\x1b| \n|\n\n\n")

    def test_a_tree_has_guides(self):
        self.assertEqual(re.findall(r"0x[1-5]0  (.*)", report(".txt")),
                         ["com.acme.Shop", "├ com.acme.Shelf", "│ └ com.acme.Order", "└ com.acme.Till", "com.acme.Depot"])

    def test_a_chart_keeps_its_one_spike(self):
        self.assertRegex(report(".txt"), "80 MB ┤ +▇\n")

    def test_fits_the_terminal(self):
        for width in (46, 60, 80, 200):
            text = on_terminal(SAMPLE, ".txt", "com.acme.注文注文注文注文", columns=width, NO_COLOR="1")
            self.assertLessEqual(max(map(columns, text.splitlines())), width, text)
            self.assertEqual(LONG_NAME in text, width == 200)
        self.assertIn("o.s.b.factory.support.DefaultListableBeanFactory$Cache", on_terminal(SAMPLE, columns=81))

    def test_a_long_frame_loses_its_file_and_outer_class_before_its_method(self):
        frame = "com.acme.billing.MonthlyInvoiceScheduler$Worker.renderAll(MonthlyInvoiceScheduler.java:31)"
        for width, shortened in (80, "MonthlyInvoiceScheduler$Worker.renderAll:31"), (46, " $Worker.renderAll:31"):
            self.assertIn(shortened, on_terminal(SAMPLE, ".txt", frame, columns=width, NO_COLOR="1"))

    def test_colour_needs_a_willing_terminal(self):
        self.assertIn("\x1b[1;31m", on_terminal(SAMPLE))
        self.assertNotIn("\x1b", on_terminal(SAMPLE, NO_COLOR="1"))
        self.assertNotIn("\x1b", on_terminal(SAMPLE, TERM="dumb"))

    def test_control_characters_never_reach_a_terminal(self):
        for extension in (".txt", ".json", ".csv", ".md", ".html"):
            text = on_terminal(SAMPLE, extension, CONTROLS, columns=200, NO_COLOR="1")
            self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", extension)
            self.assertIn(r"a\u001b[2J\u0007\u007f\u009b\r\n\u202eb", text)
