import gzip
import json
import unittest

from support import FIXTURES, heapsift, heapsift_json

LOGS = FIXTURES / "gclogs"
NAMES = sorted(path.name[: -len(".log.gz")] for path in LOGS.glob("*.log.gz"))
MB = 1 << 20


def path_of(name):
    return LOGS / f"{name}.log.gz"


def text_of(name):
    return gzip.decompress(path_of(name).read_bytes()).decode()


def report_of(log):
    """The report on a log's text or bytes, given through standard input."""
    return heapsift_json("gc", "-", input=log.encode() if isinstance(log, str) else log, encoding=None)


def events_of(text):
    lines = map(json.loads, heapsift("gc", "-", "--events", input=text).stdout.splitlines())
    return [line for line in lines if line.get("event", "jvm") != "jvm"]


def findings_of(report):
    return {finding["kind"]: finding for finding in report["findings"]}


def own_log(events, **jvm):
    return "".join(json.dumps(line) + "\n" for line in [{"format": "heapsift-gc", "version": 1, **jvm}, *events])


class GcTest(unittest.TestCase):
    maxDiff = 2000

    def assert_same(self, report, expected, message=None):
        """Equal reports. A failure shows only the keys that differ."""
        differing = [key for key in expected if report[key] != expected[key]]
        self.assertFalse({key: (str(report[key])[:200], str(expected[key])[:200]) for key in differing}, message)

    def assert_figures(self, report, expected):
        for key, value in expected.items():
            if isinstance(value, float):
                self.assertAlmostEqual(report[key], value, delta=2e-6, msg=key)
            else:
                self.assertEqual(report[key], value, key)
