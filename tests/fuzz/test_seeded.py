"""A short run of the fuzzers of dumps, indexes, budgets, baselines, scenarios and class files, on seeded inputs.
For a long one:

    CC=clang cmake -B build-fuzz -DHEAPSIFT_SANITIZE=fuzzer-no-link,address,undefined
    cmake --build build-fuzz --target fuzz_hprof fuzz_index fuzz_budget fuzz_baseline fuzz_scenario fuzz_class_file
    mkdir /tmp/dumps /tmp/edits && python3 tests/support/handmade.py /tmp/dumps
    build-fuzz/fuzz_hprof /tmp/dumps -artifact_prefix=/tmp/
    HEAPSIFT_FUZZ_DUMP=/tmp/dumps/shop-8-2.hprof build-fuzz/fuzz_index /tmp/edits -max_len=50 -artifact_prefix=/tmp/

fuzz_budget and fuzz_baseline take the same variable, and a folder with a budget or a baseline to start from.
fuzz_scenario takes a folder with a scenario, and fuzz_class_file one with class files.
"""

import os
import random
import re
import struct
import unittest

from support import BUILD, FIXTURES, handmade, jdk, run, scratch


def replay(fuzzer, inputs, **environment):
    folder = scratch()
    files = [folder / str(number) for number in range(len(inputs))]
    for file, contents in zip(files, inputs):
        file.write_bytes(contents)
    return run(BUILD / f"replay_{fuzzer}", *files, env={**os.environ, **environment}).stdout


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
        chance, dump = random.Random(2), scratch() / "shop.hprof"
        dump.write_bytes(handmade.shop().whole())
        replay("index", [some_bytes(chance, chance.randrange(6, 50)) for _ in range(200)], HEAPSIFT_FUZZ_DUMP=str(dump))

    def test_budgets_and_baselines(self):
        chance, dump = random.Random(3), scratch() / "shop.hprof"
        dump.write_bytes(handmade.shop().whole())
        budget = b"""heap: {max: 1KB, max_growth: 5%}
classes: [{match: shop.Order, max_instances: 1, max_retained: 10}]
owners: [{match: "shop.*", max_retained: 0, max_growth: 0, optional: true}]
fail_on: [leak]"""
        for fuzzer, text in ("budget", budget), ("baseline", (FIXTURES / "gate/baseline-1.json").read_bytes()):
            replay(fuzzer, [with_pieces_moved(chance, text) for _ in range(150)], HEAPSIFT_FUZZ_DUMP=str(dump))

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

        chance, classes, suite = random.Random(5), scratch(), FIXTURES / "vm/suite"
        run(jdk() / "bin/javac", "-J-XX:TieredStopAtLevel=1", "--release", "17", "-XDstringConcat=inline", "-g",
            "-d", classes, suite / "ControlFlow.java", suite / "Show.java", *FIXTURES.glob("vm/classic/*.java"))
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
