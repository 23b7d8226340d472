"""`heapsift run`, on real VMs."""

import filecmp
import functools
import os
import signal
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from support import FIXTURES, HEAPSIFT, heapsift, heapsift_json, javac, jdk, run, scratch, wait_for

MB = 1 << 20
CHORES = Path(__file__).resolve().with_name("Chores.java")


@functools.lru_cache(maxsize=None)
def classes():
    return javac(CHORES)


def file_of(text, **others):
    folder = scratch()
    for name, contents in {"scenario.yaml": text, **others}.items():
        (folder / name).write_bytes(contents.encode())
    return folder / "scenario.yaml"


def chore(text, **others):
    return file_of(f"classpath: {classes()}\nmain: Chores\n{text}", **others)


def results(report):
    return {rule["rule"]: rule["passed"] for rule in report["rules"]}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


class Format(unittest.TestCase):
    def test_mistakes_are_refused_with_their_line(self):
        for text, message in {
            "mian: A": ":2: unknown key 'mian' in a scenario",
            "main: A\nMain: B": ":3: the key 'main' is repeated",
            "version: 2": ":2: this release of heapsift reads scenarios of version 1",
            "": ":1: the scenario has no 'main'",
            "main: -version": ":2: main takes the name of a class",
            "classpath:\n  - .\n  - lost.jar": ":4: cannot read",
            "timeout: 60": ":2: timeout takes a time",
            "flags: Xmx8m": ":2: 'Xmx8m' is no flag",
            "flags: -XX:HeapDumpPath=x": ":2: heapsift sets what -XX:HeapDumpPath would",
            "args: a 'b c'": ":2: no shell reads args",
            "flags: -ea\u00a0-Xmx8m": ":2: flags has a no-break space",
            "expect: leek": ":2: expect takes leak, overflow, healthy or inconclusive",
            "expect: {area: []}": ":2: area is empty",
            "expect:\n\tverdict: leak": ":3: not valid YAML",
            "main: A\nbudget: growth": ":3: the budget limits growth",
            "main: A\nvm: ./none": "cannot find the VM",
            "main: A": "there is no .java file",
        }.items():
            with self.subTest(text):
                scenario = file_of(f"sources: .\n{text}", growth="heap: {max_growth: 5%}")
                self.assertIn(message, heapsift("run", scenario, status=2).stderr)

    def test_a_scenario_from_a_pipe_has_its_paths_from_the_current_folder(self):
        folder = scratch().resolve()
        # For <(...), bash passes the second kind of name and zsh the third.
        for path in "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0":
            refusal = heapsift("run", path, input="sources: A.java\nmain: A", cwd=folder, status=2).stderr
            self.assertIn(f"cannot read {folder}/A.java", refusal)

    def test_the_report_never_replaces_an_input(self):
        scenario = file_of("sources: .\nmain: A\nbudget: budget", budget="fail_on: leak")
        heapsift("run", scenario, "-o", scenario.with_name("budget"), status=2)
        self.assertEqual(scenario.with_name("budget").read_text(), "fail_on: leak")

    def test_the_fixtures_say_what_their_tables_say(self):
        cases, fresh = FIXTURES / "scenarios", scratch()
        run("python3", cases / "make-scenarios", cases, fresh)
        self.assertEqual(*({path.name: path.read_text() for path in folder.glob("*.yaml")} for folder in (cases, fresh)))


class Runs(unittest.TestCase):
    def test_a_fixture_on_the_reference_vm_and_its_kept_files(self):
        kept = scratch() / "kept"
        report = heapsift_json("run", FIXTURES / "scenarios/ReviewDiff.yaml", "--vm", "reference", "--keep", kept)
        self.assertEqual(results(report), {"expect.verdict": True, "expect.area": True, "expect.culprit": True})
        self.assertEqual({path.name[len("ReviewDiff"):] for path in kept.iterdir()},
                         {".hprof", ".gc.log", ".hprof.history.csv", ".hprof.heapsift.db"})

    def test_deterministic_runs_give_the_same_dump_wherever_it_is_kept(self):
        scenario, folders = chore("args: fill 100\nvm: reference\nflags: -XX:+Deterministic"), [scratch(), scratch()]
        # That is another file system, where there is one.
        environment = {**os.environ, "TMPDIR": "/dev/shm" if os.access("/dev/shm", os.W_OK) else str(scratch())}
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda folder: heapsift("run", scenario, "--keep", folder, env=environment), folders))
        for name in "Chores.hprof", "Chores.hprof.history.csv":
            self.assertTrue(filecmp.cmp(*(folder / name for folder in folders), shallow=False), name)

    def test_a_program_that_ends_is_dumped_at_its_exit_and_checked(self):
        scenario = chore("args: fill 3000\r\nBudget: budget\r\nexpect: Leak\r\n",
                         budget="owners: {match: Chores.kept, max_retained: 2MB}\nheap: {max: 20MB}")
        report = heapsift_json("run", scenario, status=1)
        self.assertEqual(results(report), {"owners[Chores.kept].max_retained": False, "heap.max": True, "expect.verdict": False})
        self.assertAlmostEqual(report["rules"][0]["actual"], 3000 * 1024, delta=20_000)
        self.assertEqual(report["run"]["dumped_by"], "exit")

    def test_a_run_that_ends_while_it_dumps_is_repeated(self):
        report = heapsift_json("run", chore("args: race\nflags: -Xmx8m"))
        self.assertEqual((report["run"]["dumped_by"], report["suspects"][0]["owner"]), ("out_of_memory", "Chores.kept"))

    def test_running_out_fails_a_budget_that_holds(self):
        scenario = chore("args: fill -1\nflags: -Xmx8m\nbudget: budget", budget="heap: {max: 1GB}")
        cases = ElementTree.fromstring(heapsift("run", scenario, "--format", "junit", status=1).stdout).iter("testcase")
        self.assertEqual({case.get("name"): len(case) for case in cases}, {"heap.max": 0, "run.ending": 1})

    def test_a_crash_is_no_pass_and_no_shell_reads_the_arguments(self):
        error = heapsift("run", chore("args: ['$HOME; a', '', '*']"), status=2).stderr
        self.assertIn("Chores failed with status 1", error)
        self.assertIn("IllegalStateException: $HOME; a||*", error)

    def test_the_reference_vm_gets_the_compiler_of_its_own_jdk(self):
        source = "class A { public static void main(String[] a) { System.exit(java.util.List.of(7).getFirst()); } }"
        scenario = file_of(f"sources: A.java\nmain: A\nvm: reference\nflags: --jdk={jdk(25)}", **{"A.java": source})
        self.assertIn("A failed with status 7", heapsift("run", scenario, status=2).stderr)

    def test_the_compiler_is_quoted(self):
        scenario = file_of("sources: .\nmain: A", **{"A.java": "class A {\n int = 1; }"})
        self.assertIn("A.java:2: error", heapsift("run", scenario, status=2).stderr)

    def test_nothing_is_left_behind(self):
        for timeout, ending in ("4s", 2), ("100s", -signal.SIGKILL):
            scenario, temporary = chore(f"args: hang\ntimeout: {timeout}"), scratch()
            with subprocess.Popen([HEAPSIFT, "run", scenario], env={**os.environ, "TMPDIR": str(temporary)},
                                  stderr=subprocess.PIPE) as process:
                wait_for(scenario.with_name("pids").exists)
                if ending < 0:
                    process.kill()
                self.assertEqual(b"stopped at its timeout" in process.communicate()[1], ending == 2)
            self.assertEqual(process.returncode, ending)
            self.assertEqual(list(temporary.iterdir()), [])
            wait_for(lambda: not any(map(is_alive, scenario.with_name("pids").read_text().split())))


class Experiments(unittest.TestCase):
    def test_the_smallest_heap_tells_an_overflow_from_a_leak(self):
        flags = "flags: -Xms8m -Xmx8m -XX:+UseSerialGC"
        bounded, endless = (heapsift_json("run", chore(f"args: {args}\n{flags}"), "--min-heap") for args in ("work", "fill -1"))
        self.assertEqual((bounded["verdict"]["kind"], bounded["min_heap"]["result"]), ("overflow", "found"))
        self.assertTrue(12 * MB < bounded["min_heap"]["bytes"] <= 16 * MB, bounded["min_heap"])
        self.assertEqual((endless["verdict"]["kind"], endless["min_heap"]["result"]), ("leak", "outgrows"))
        self.assertEqual([row["limit"] // MB for row in endless["min_heap"]["runs"]], [8, 16, 32, 64])

    def test_what_is_still_held_when_the_work_is_done_is_a_leak(self):
        for args, owner in ("remember 30011", "Chores.seen"), ("fill 12345", "Chores.kept"):
            with self.subTest(args):
                scenario = chore(f"args: {args}\nflags: -Xmx8m -XX:+UseSerialGC")
                report = heapsift_json("run", scenario, "--min-heap")
                self.assertEqual((report["verdict"]["kind"], report["min_heap"]["result"]), ("leak", "found"))
                self.assertEqual(report["verdict"]["confidence"], "medium")
                self.assertIn(f"`{owner}` still holds", report["min_heap"]["summary"])
                self.assertNotIn("room", " ".join(report["verdict"]["advice"]))

    def test_a_cache_that_levels_off_stays_an_overflow(self):
        report = heapsift_json("run", chore("args: forget\nflags: -Xmx8m -XX:+UseSerialGC"), "--min-heap")
        self.assertEqual((report["verdict"]["kind"], report["min_heap"]["result"]), ("overflow", "found"))

    def test_a_table_that_is_loaded_once_stays_an_overflow(self):
        report = heapsift_json("run", FIXTURES / "scenarios/AddressLookup.yaml", "--min-heap")
        self.assertEqual((report["verdict"]["kind"], report["min_heap"]["result"]), ("overflow", "found"))

    def test_a_short_search_decides_nothing(self):
        report = heapsift_json("run", chore("args: fill -1\nflags: -Xmx8m\nmax_heap: 12MB"), "--min-heap")
        self.assertEqual(report["min_heap"]["result"], "undecided")
        self.assertNotIn("experiment", [rule["rule"] for rule in report["verdict"]["rules"]])

    def test_the_limit_that_ran_out_is_the_one_varied(self):
        search = heapsift_json("run", chore("args: direct\nflags: -XX:MaxDirectMemorySize=4m\nvm: reference"), "--min-heap")["min_heap"]
        self.assertEqual(search["area"], "direct")
        self.assertIn(search["bytes"], (6 * MB, 7 * MB))

    def test_collectors(self):
        scenario = chore("args: churn\nflags: -Xmx16m -XX:+UseG1GC")
        for vm, names in ("java", {"Serial", "Parallel", "G1"}), ("reference", {"CMS", "G1", "Semispace"}):
            rows = {row["collector"]: row for row in heapsift_json("run", scenario, "--vm", vm, "--collectors")["collectors"]}
            self.assertEqual("CMS" in rows, vm == "reference")
            for name in names:
                self.assertEqual(rows[name]["ending"], "completed")
                # 40 MB went through a heap of 16.
                self.assertGreaterEqual(rows[name]["pauses"], 2)
                self.assertTrue(0 < rows[name]["peak_heap"] <= 16 * MB, rows[name])
