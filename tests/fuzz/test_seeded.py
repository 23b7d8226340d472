"""A short run of each fuzzer, on seeded inputs. docs/install.md says how to make a long one.

With HEAPSIFT_FUZZ_SEEDS set to a folder, the inputs are kept there, in a folder for each fuzzer, beside the dump that
HEAPSIFT_FUZZ_DUMP should name.
"""

import gzip
import os
import random
import re
import struct
import unittest
from pathlib import Path

from support import BUILD, FIXTURES, handmade, heapsift, javac, run, scratch

SEEDS = Path(os.environ.get("HEAPSIFT_FUZZ_SEEDS") or scratch()).resolve()
DUMP = SEEDS / "shop.hprof"


def setUpModule():
    SEEDS.mkdir(exist_ok=True)
    DUMP.write_bytes(handmade.shop().whole())


def replay(fuzzer, inputs, **environment):
    folder = SEEDS / fuzzer
    folder.mkdir(exist_ok=True)
    files = [folder / str(number) for number in range(len(inputs))]
    for file, contents in zip(files, inputs):
        file.write_bytes(contents)
    environment = {**os.environ, "HEAPSIFT_FUZZ_DUMP": str(DUMP), **environment}
    return run(BUILD / f"replay_{fuzzer}", *files, env=environment).stdout


def some_bytes(chance, count):
    return bytes(chance.randrange(256) for _ in range(count))


def with_pieces_moved(chance, text):
    """Swaps numbers and words about, which mostly keeps the syntax, and now and then breaks a byte."""
    pieces = re.split(rb"([\w.%$*-]+)", text)
    for _ in range(chance.randrange(1, 4)):
        pieces[chance.randrange(1, len(pieces), 2)] = chance.choice(
            [chance.choice(pieces), chance.choice(pieces[1::2]), b"0", b"1", b"9" * 15, b"1e999", some_bytes(chance, 1)])
    return b"".join(pieces)


class Seeded(unittest.TestCase):
    def test_dumps_with_wrong_bytes_and_wrong_references(self):
        chance, inputs = random.Random(1), []
        for number in range(300):
            dump = handmade.shop(*[(8, 2), (4, 1), (4, 3)][number % 3])
            contents = bytearray(dump.whole())
            contents[28:31] = some_bytes(chance, 3)
            for _ in range(chance.randrange(1, 30)):
                old, new = (dump.ids(chance.randrange(0x1048, dump.last_id, 0x48)) for _ in range(2))
                at = contents.find(old, chance.randrange(len(contents)))
                if at >= 0:
                    contents[at:at + len(old)] = new
            for _ in range(chance.randrange(3)):
                contents[chance.randrange(len(contents))] = chance.choice([0, 1, 255, chance.randrange(256)])
            inputs.append(contents)
        replay("hprof", inputs)

    def test_forged_indexes(self):
        chance = random.Random(2)
        replay("index", [some_bytes(chance, chance.randrange(6, 50)) for _ in range(200)])

    def test_budgets_and_baselines(self):
        chance = random.Random(3)
        budget = b"""heap: {max: 1KB, max_growth: 5%}
classes: [{match: shop.Order, max_instances: 1, max_retained: 10}]
owners: [{match: "shop.*", max_retained: 0, max_growth: 0, optional: true}]
fail_on: [leak]"""
        for fuzzer, text in ("budget", budget), ("baseline", (FIXTURES / "gate/baseline-1.json").read_bytes()):
            replay(fuzzer, [with_pieces_moved(chance, text) for _ in range(150)])

    def test_packed_dumps_and_their_seek_tables(self):
        chance = random.Random(6)
        replay("packed", [some_bytes(chance, chance.randrange(5, 30)) for _ in range(120)])
        replay("seek", [some_bytes(chance, chance.randrange(3, 12)) for _ in range(200)])

    def test_histories(self):
        chance = random.Random(7)
        rows = heapsift("sql", DUMP, "SELECT address, 1, 2 + address % 9, address % 5 FROM objects", "--format", "csv")
        history = b"address,born,last_used,idle\n" + rows.stdout.partition("\n")[2].encode()
        replay("history", [history] + [with_pieces_moved(chance, history) for _ in range(100)])

    def test_gc_logs(self):
        chance, inputs = random.Random(8), []
        logs = [gzip.decompress(file.read_bytes()) for file in sorted(FIXTURES.glob("gclogs/*.gz"))]
        for _ in range(400):
            starts = [(log, chance.choice([0, chance.randrange(len(log))])) for log in chance.choices(logs, k=2)]
            pieces = [with_pieces_moved(chance, b"x " + log[at:at + 3000]) for log, at in starts]
            inputs.append(chance.choice([b"", b"\n", b"\f"]).join(pieces))
        replay("gc_log", inputs)

    def test_counters(self):
        chance, inputs = random.Random(9), []
        entries = [(b"sun.gc.generation.0.name", b"B", b"new\0"), (b"sun.os.hrt.frequency", b"J", struct.pack("=q", 10**9)),
                   (b"sun.gc.collector.1.lastExitTime", b"J", struct.pack("=q", 5))]
        whole = b"\xca\xfe\xc0\xc0\1\2\0\1" + struct.pack("=IIQII", 0, 0, 0, 32, len(entries)) + b"".join(
            struct.pack("=IIIc3xI", 21 + len(name) + len(data), 20, 0, kind, 21 + len(name)) + name + b"\0" + data
            for name, kind, data in entries)
        for _ in range(300):
            contents = bytearray(whole)
            contents[chance.randrange(len(whole))] = chance.choice([0, 1, 255, chance.randrange(256)])
            inputs.append(contents[:chance.choice([len(whole), chance.randrange(len(whole))])])
        replay("counters", inputs)

    def test_scenarios(self):
        chance = random.Random(4)
        scenario = b"""version: 1
sources: [input, .]
classpath: .:./*
main: shop.Main
args: [a, ""]
flags: -Xmx8m -ea
timeout: 5s
max_heap: 1GB
budget: input
expect: {verdict: [leak, overflow], area: heap, culprit: Shop.orders}"""
        replay("scenario", [scenario] + [with_pieces_moved(chance, scenario) for _ in range(300)])

    def test_class_files(self):
        def outcomes(inputs):
            return set(replay("class_file", inputs, HEAPSIFT_FUZZ_OUTCOMES="1").split())

        chance, suite = random.Random(5), FIXTURES / "vm/suite"
        classes = javac("--release", "17", "-XDstringConcat=inline", "-g", suite / "ControlFlow.java",
                        suite / "Show.java", *FIXTURES.glob("vm/classic/*.java"))
        seeds = [file.read_bytes() for file in sorted(classes.glob("*.class"))]
        self.assertEqual(outcomes(seeds), {"verified"})
        self.assertEqual(outcomes([seed[:chance.randrange(len(seed))] for seed in seeds]), {"ClassFormatError"})
        inputs = []
        for _ in range(2000):
            contents = bytearray(chance.choice(seeds))
            # Version 49 is verified by inference. The minor version says what other classes are like.
            contents[4:8] = struct.pack(">HH", chance.choice([0, chance.randrange(16)]), chance.choice([49, 50, 52]))
            for _ in range(chance.randrange(1, 3)):
                contents[chance.randrange(len(contents))] = chance.choice([0, 1, 255, chance.randrange(256)])
            inputs.append(contents)
        self.assertLessEqual({"verified", "ClassFormatError", "VerifyError", "NoClassDefFoundError"}, outcomes(inputs))
