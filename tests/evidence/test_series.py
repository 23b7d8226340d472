"""The verdict from series of known shapes, and the reports as users paste them."""

import gzip
import json
import math
import os
import random
import unittest

from support import BUILD, FIXTURES, heapsift, heapsift_json, run
from texts import (CRASH, MB, START, analyzed, date, histogram, histograms, native_memory, samples, saved, shop, smaps,
                   status, threads)

LEAK = [5000 * step for step in range(1, 7)]
FLAGS = f"4242:\n-XX:CICompilerCount=2 -XX:MaxHeapSize={256 * MB} -XX:OnError=hunter2 -XX:+UseG1GC\n"
OUT_OF_HEAP = ("#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n"
               "#  Internal Error (debug.cpp:362), pid=4242, tid=4243\n"
               "#  fatal error: OutOfMemory encountered: Java heap space\n"
               "# An error report file with more information is saved as:\n")


def verdict_of(report):
    return report["verdict"]["kind"], report["verdict"]["area"]


def set_aside(report):
    return {os.path.basename(file["path"]): file["set_aside"] for file in report["files"] if file["set_aside"]}


class Shapes(unittest.TestCase):
    def test_a_leak_has_its_class_its_rate_and_the_time_left(self):
        report = analyzed(h=histograms(LEAK), flags=FLAGS)
        rate, size = 5000 * 424 / 60, 80_000 * 400 + 50_000 * 32 + 30_000 * 24
        self.assertEqual((*verdict_of(report), report["suspects"][0]["class"]), ("leak", "heap", "shop.Order"))
        self.assertAlmostEqual(report["verdict"]["rate"], rate, delta=1)
        self.assertAlmostEqual(report["verdict"]["time_left"], (256 * MB - size) / rate, delta=1)

    def test_a_climb_of_less_than_a_day_may_be_a_cache(self):
        for every, confidence in (10, "low"), (600, "low"), (3600, "low"), (6 * 3600, "medium"):
            verdict = analyzed(h=histograms(LEAK, every))["verdict"]
            self.assertEqual((verdict["kind"], verdict["confidence"]), ("leak", confidence))
            self.assertEqual("or a cache that is still filling" in verdict["summary"], confidence == "low")

    def test_only_a_long_climb_to_the_limit_is_more_than_a_load(self):
        for every, confidence in (10, "low"), (600, "medium"):
            verdict = analyzed(h=histograms(LEAK, every), c=OUT_OF_HEAP)["verdict"]
            self.assertEqual((verdict["kind"], verdict["confidence"]), ("leak", confidence))

    def test_what_is_no_leak(self):
        chance = random.Random(1)
        for name, (counts, kinds) in {
            "level": ([9000] * 6, {"healthy"}),
            "warm-up": ([100, 20000, 30000, 30010, 30010, 30020, 30020, 30020], {"healthy"}),
            "a cache that is full at the end": ([min(5000 * step, 40000) for step in range(12)],
                                                {"healthy", "inconclusive"}),
            "a cache of random keys": ([int(90000 * (1 - math.exp(-step / 5))) for step in range(12)],
                                       {"inconclusive"}),
            "batches": ([chance.randrange(40000) for _ in range(30)], {"healthy", "inconclusive"}),
            "one step": ([1000] * 4 + [30000] * 2, {"healthy", "inconclusive"}),
            "two points": (LEAK[:2], {"inconclusive"}),
            "one point": (LEAK[:1], {"inconclusive"}),
        }.items():
            with self.subTest(name):
                self.assertIn(analyzed(h=histograms(counts))["verdict"]["kind"], kinds)

    def test_a_slow_leak_shows_beside_swings_and_after_a_warm_up(self):
        swinging = "".join(date(60 * at) + histogram(shop(400 * at, **{"[J": (1 + at * 7 % 3, 4 * MB)}))
                           for at in range(10))
        for text in swinging, histograms([0, 30000] + [60000 + 400 * step for step in range(10)]):
            report = analyzed(h=text)
            self.assertEqual((report["verdict"]["kind"], report["suspects"][0]["class"]), ("leak", "shop.Order"))

    def test_a_program_that_is_still_starting_is_not_called_leaking(self):
        def classes(step):
            return {f"shop.{'A' * step}{letter}": (1, 16) for step in range(step + 1)
                    for letter in "abcdefghijklmnopqrst"}

        report = analyzed(h="".join(date(10 * at) + histogram(shop(count, **classes(at))) for at,
                                    count in enumerate(LEAK)))
        self.assertEqual(report["verdict"]["kind"], "inconclusive")
        self.assertIn("warms_up", [row["rule"] for row in report["verdict"]["rules"]])

    def test_histograms_with_garbage_prove_nothing(self):
        guessed = "".join(date(60 * at) + histogram(shop(count, **{"java.util.ArrayList$Itr": (count, 32)}), pid=None)
                          for at, count in enumerate(LEAK))
        echoed = "".join(date(60 * at) + "$ jmap -histo 4242\n" + histogram(shop(count), pid=None) for at,
                         count in enumerate(LEAK))
        for text in guessed, echoed:
            verdict = analyzed(h=text)["verdict"]
            self.assertEqual((verdict["kind"], verdict["rules"][0]["rule"]), ("inconclusive", "garbage"))
        self.assertEqual(analyzed(h=echoed.replace("-histo", "-histo:live"))["verdict"]["kind"], "leak")

    def test_each_area_in_samples(self):
        level = {"heap_floor": lambda _: 50 * MB, "threads": lambda _: 30, "classes": lambda _: 9000,
                 "direct": lambda _: MB}
        self.assertEqual(verdict_of(analyzed(s=samples(90, **level))), ("healthy", "none"))
        for name, area, step in (("heap_floor", "heap", MB), ("threads", "threads", 2), ("classes", "metaspace", 50),
                                 ("direct", "direct", MB)):
            report = analyzed(s=samples(90, **{**level, name: lambda at, name=name,
                                               step=step: level[name](at) + step * at}))
            self.assertEqual(verdict_of(report), ("leak", area))
            self.assertAlmostEqual(report["verdict"]["rate"], step / 10, delta=step / 200)

    def test_threads_are_grouped_without_their_data(self):
        folder = saved(t="".join(date(60 * at) + threads(40 * at + 10) for at in range(4)))
        report = heapsift_json("analyze", folder)
        self.assertEqual(verdict_of(report), ("leak", "threads"))
        self.assertEqual([(group["count_before"], group["count"], group["frame"]) for group in report["thread_groups"]],
                         [(10, 130, "shop.Poller.run")])
        self.assertNotIn("ann@", str(report))


class KilledContainer(unittest.TestCase):
    @staticmethod
    def series(make):
        return "".join(date(300 * at) + make(at) for at in range(5))

    def test_growth_that_nothing_explains(self):
        report = analyzed(n=self.series(lambda _: native_memory()), m=self.series(lambda at: smaps(100, 100 + 50 * at)),
                          **{"memory.max": f"{512 * MB}\n", "memory.events": "oom 1\noom_kill 1\n"})
        self.assertEqual(verdict_of(report), ("leak", "native"))
        self.assertEqual([report["process"][key] for key in ("resident", "limit", "unexplained")],
                         [400 * MB, 512 * MB, 230 * MB])
        self.assertAlmostEqual(report["verdict"]["time_left"], 112 / 50 * 300, delta=1)

    def test_the_area_that_grows_is_named(self):
        for category, area in ("Other", "direct"), ("Symbol", "native"):
            report = analyzed(n=self.series(lambda at, name=category: native_memory(**{name: 10 + 40 * at})),
                              s=self.series(lambda at: status(380 + 40 * at)))
            self.assertEqual(verdict_of(report), ("leak", area))
            self.assertEqual({row["shape"] for row in report["process"]["rows"] if row["area"] == "unexplained"},
                             {"level"})
        self.assertIn("`Symbol`", " ".join(report["verdict"]["evidence"]))

    def test_a_heap_that_becomes_resident_is_no_leak(self):
        tracked = self.series(lambda _: native_memory())
        for growing in self.series(lambda at: smaps(20 + 40 * at, 100)), self.series(lambda at: status(200 + 40 * at)):
            self.assertEqual(analyzed(n=tracked, p=growing)["verdict"]["kind"], "inconclusive")

    def test_a_heap_too_large_for_its_container(self):
        report = analyzed(n=native_memory(), m=smaps(195, 60), c=f"memory.max:{270 * MB}\nmemory.events:oom_kill 2\n")
        self.assertEqual(verdict_of(report), ("overflow", "native"))
        self.assertIn("-Xmx183m", report["verdict"]["advice"][0])

    def test_the_page_cache_does_not_fill_a_container(self):
        self.assertEqual(verdict_of(analyzed(**{"memory.max": "1000000000\n", "memory.current": "1000000000\n"})),
                         ("inconclusive", "none"))


class Files(unittest.TestCase):
    def test_text_as_users_save_it(self):
        text = histograms(LEAK)
        clean = analyzed(h=text)
        for name, variant in {
            "Windows": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
            "PowerShell": text.encode("utf-16"),
            "colours": "".join(f"\x1b[1m{line}\x1b[0m\n" for line in text.splitlines()),
            "gzip": gzip.compress(text.encode()),
            "pasted": "Here they are:\n\n" + "".join(f"    {line}\n\n" for line in text.splitlines()),
            "banners": "".join(f"=== 2027-01-15 08:0{at}:00 ===\n" + histogram(shop(count)) for at,
                               count in enumerate(LEAK)),
            "kubectl": "".join(f"2027-01-15T08:0{at}:00.000Z {line}\n" for at, count in enumerate(LEAK)
                               for line in histogram(shop(count)).splitlines()),
            "tail": "".join(line for line in text.splitlines(True) if "#" not in line and "Total" not in line),
        }.items():
            with self.subTest(name):
                self.assertEqual(analyzed(h=variant)["suspects"], clean["suspects"])

    def test_a_console_as_its_log_keeps_it(self):
        def told(text):
            report = analyzed(console=text)
            return report["crash"]["kind"], report.get("thread_groups"), report.get("classes")

        text = histograms(LEAK) + threads(3).replace("poller", "a | b") + OUT_OF_HEAP
        clean = told(text)
        self.assertEqual((clean[0], len(clean[1]), len(clean[2])), ("heap", 1, 2))
        for prefix in ("app-1  | ", "[pod/shop-7d/app] ", "Jan 15 08:00:00 node.example.org java[4242]: ", "> "):
            self.assertEqual(told("".join(prefix + line for line in text.splitlines(True))), clean, prefix)
        self.assertEqual(told("".join(json.dumps({"log": line}) + "\n" for line in text.splitlines(True))), clean)
        for prefix in "", "stdout F ", "node java[4242]: ":
            dated = "".join(f"2027-01-15T08:00:00.1Z {prefix}{line}" for line in OUT_OF_HEAP.splitlines(True))
            self.assertEqual(told(dated)[0], "heap", prefix)

    def test_times_come_from_names_or_from_the_files_or_are_unknown(self):
        def rate(names, times):
            folder = saved(**{name: histogram(shop(count)) for name, count in zip(names, LEAK)})
            for name, time in zip(names, times):
                os.utime(folder / name, (time, time))
            verdict = heapsift_json("analyze", *sorted(folder.iterdir()))["verdict"]
            self.assertEqual(verdict["kind"], "leak")
            return verdict["rate"] and round(verdict["rate"])

        numbered = [f"h{number}" for number in range(7, 13)]
        self.assertEqual(rate([f"h-20270115-08000{at}" for at in range(0, 10, 2)], [START] * 6), 5000 * 212)
        self.assertEqual(rate(numbered, range(START, START + 60, 10)), 500 * 424)
        self.assertIsNone(rate(numbered, [START] * 6))
        self.assertIsNone(rate(numbered, range(START, START - 60, -10)))

    def test_other_processes_and_runs_are_set_aside(self):
        other = {"mail.Letter": (900, 80), "[B": (10, 10)}
        for files, why in [({"x": date(400) + histogram(shop(0), pid=77)}, "process 77"),
                           ({"x": date(400) + histogram(other, pid=None)}, "another program"),
                           ({"x": CRASH.replace("1700.0", "600.0")}, "another run"),
                           ({"x": CRASH.replace("1700.0", "1790.0"), "a": samples(1, threads=lambda _: 9)}, "started")]:
            report = analyzed(h=histograms(LEAK), **files)
            self.assertEqual((report["verdict"]["kind"], list(set_aside(report))), ("leak", ["x"]), why)
            self.assertIn(why, set_aside(report)["x"])
        self.assertEqual(set_aside(analyzed(h=histograms(LEAK, pid=1), s=status(90), c=CRASH,
                                            z=samples(1, threads=lambda _: 9))), {})

    def test_a_log_alone(self):
        log = FIXTURES / "gclogs/17-g1-quiet.log.gz"
        self.assertEqual(heapsift_json("analyze", log)["gc"]["pauses"], heapsift_json("gc", log)["pauses"])

    def test_diff(self):
        folder = saved(a=histogram(shop(10)), b=histogram(shop(510), pid=9), c=histograms(LEAK))
        report = heapsift_json("diff", folder / "a", folder / "b")
        self.assertEqual([(row["class"], row["instances_delta"], row["shallow_delta"]) for row in report["classes"]],
                         [("byte[]", 500, 200_000), ("shop.Order", 500, 12_000)])
        self.assertIn("takes any number", heapsift("diff", folder / "a", folder / "c", status=2).stderr)

    def test_refusals(self):
        folder = saved(h=histograms(LEAK), notes="hello\n", later="#heapsift 2 time=1\n")
        self.assertIn("notes is nothing that", heapsift("analyze", folder / "h", folder / "notes", status=2).stderr)
        self.assertIn("later:1: a later release", heapsift("analyze", folder, status=2).stderr)
        (folder / "later").unlink()
        self.assertEqual(list(set_aside(heapsift_json("analyze", folder))), ["notes"])
        self.assertIn("would overwrite an input", heapsift("analyze", folder, "-o", folder / "h", status=2).stderr)
        self.assertEqual((folder / "h").read_text(), histograms(LEAK))

    def test_damaged_reports(self):
        chance = random.Random(2)
        whole = [histograms(LEAK[:4]), native_memory(), CRASH, threads(2), status(9), smaps(1, 2), FLAGS,
                 samples(5, resident=lambda at: at * 99 * MB, heap_committed=lambda _: MB)]
        inputs = {}
        for number in range(300):
            words = "\f".join("".join(chance.choices(whole, k=3)) for _ in range(2)).split(" ")
            for _ in range(chance.randrange(20)):
                words[chance.randrange(len(words))] = chance.choice([chance.choice(words), "0", "9" * 15, "9" * 30,
                                                                     "\n"])
            inputs[str(number)] = " ".join(words)
        run(BUILD / "replay_evidence", *saved(**inputs).iterdir())
