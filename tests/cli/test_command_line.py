"""What every command shares: options, help, errors and output."""

import gzip
import json
import os
import shlex
import shutil
import unittest

from support import FIXTURES, HEAPSIFT, heapsift, heapsift_json, run, scratch


class Usage(unittest.TestCase):
    def test_version(self):
        self.assertRegex(heapsift("--version").stdout, r"^heapsift \d+\.\d+\.\d+\n$")

    def test_no_arguments_is_bad_usage_with_help(self):
        result = heapsift(status=2)
        self.assertEqual((result.stdout, result.stderr), ("", heapsift("--help").stdout))

    def test_every_command_has_help_and_examples_that_use_its_options(self):
        for command in heapsift_json("help")["commands"]:
            text = heapsift(command, "--help").stdout
            self.assertEqual(text, heapsift("help", command).stdout)
            examples = heapsift_json("help", command)["examples"]
            self.assertTrue(examples, command)
            for example in examples:
                words = shlex.split(example, comments=True)
                for option in (word for word in words[words.index("heapsift"):] if word.startswith("--")):
                    self.assertRegex(text, rf"(?m)^(-\w, )?{option.split('=')[0]}\b", example)

    def test_options_may_stand_anywhere_in_either_form(self):
        expected = heapsift("help", "help", "--format", "json").stdout
        for words in (["--format", "json", "help", "help"], ["help", "--format=JSON", "--", "help"]):
            self.assertEqual(heapsift(*words).stdout, expected)

    def test_one_option_takes_a_rotated_set_as_a_shell_expands_it(self):
        folder = scratch()
        dump, whole = shutil.copy(FIXTURES / "demo/orders.hprof.gz", folder), FIXTURES / "demo/orders.gc.log.gz"
        lines = gzip.decompress(whole.read_bytes()).splitlines(keepends=True)
        cut = next(at for at in range(len(lines) // 2, len(lines)) if b"gc,start" in lines[at])
        (folder / "gc.log.0").write_bytes(b"".join(lines[:cut]))
        (folder / "gc.log").write_bytes(b"".join(lines[cut:]))
        pauses = heapsift_json("gc", whole)["pauses"]
        for words in (["analyze", dump, "--gc-log", "gc.log", "gc.log.0"], [dump, "--gc-log", "gc.log", "gc.log.0"],
                      ["analyze", "--gc-log", whole, dump]):
            self.assertEqual(heapsift_json(*words, cwd=folder)["gc"]["pauses"], pauses)

    def test_mistakes_are_explained(self):
        for words, message in {
            "hlep": "did you mean 'help'?",
            "help --fromat json": "did you mean --format?",
            "help -top 3": "did you mean --top?",
            "help --json": "did you mean --format json?",
            "help -v": "unknown option -v; `heapsift COMMAND --help`",
            "app.hprof histogram": "the command comes first: heapsift histogram app.hprof",
            "app.hprof gc.log": "app.hprof: No such file",
            "check app.hprof budget.yaml": "the budget goes after --budget",
            "object 0x10 /dev/null": "there is no file '0x10', and the dump comes first",
            "help --format yaml": "--format takes text|json|csv|markdown|html|junit, not 'yaml'",
            "help --format junit": "no JUnit XML report",
            "help --top": "--top needs a value",
            "help --top --format json": "--top needs a value",
            "help --top -1": "whole number from 0, not '-1'",
            "help --threads 0": "whole number from 1",
            "help --threads 5000": "at most 1024",
            "help --max-memory lots": "a size such as",
            "help --show-values=no": "takes no value",
            "help --budget a --budget b": "--budget is given twice",
            "help --depth 2": "help has no option --depth",
            "gc": "LOG is missing; usage: heapsift gc LOG... [OPTIONS]",
            "help help me": "unexpected argument 'me'; usage: heapsift help [COMMAND]",
            "x\x1b[2Jy": r"'x\u001b[2Jy'",
        }.items():
            result = heapsift(*words.split(), status=2)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")


class Output(unittest.TestCase):
    def test_the_extension_chooses_the_format_unless_one_is_given(self):
        folder = scratch()
        for name, format in {"a.JSON": "json", "a.csv": "csv", "a.md": "markdown", "a.html": "html", "a": "text"}.items():
            self.assertEqual(heapsift("help", "-o", folder / name).stdout, "")
            self.assertEqual((folder / name).read_text("utf-8"), heapsift("help", "--format", format).stdout)
        heapsift("help", "-o", folder / "a.md", "--format", "json")
        self.assertEqual(json.loads((folder / "a.md").read_text())["schema"], 1)

    def test_a_failed_command_leaves_the_old_file(self):
        old = scratch() / "report.txt"
        old.write_text("old")
        heapsift("help", "nonsense", "-o", old, status=2)
        self.assertEqual([path.read_text() for path in old.parent.iterdir()], ["old"])

    def test_an_input_is_never_overwritten(self):
        folder, original = scratch(), FIXTURES / "demo/orders.gc.log.gz"
        log = shutil.copy(original, folder / "gc.log.gz")
        (folder / "soft").symlink_to(log)
        os.link(log, folder / "hard")
        for output in ("gc.log.gz", "soft", "hard"):
            self.assertIn("would overwrite an input", heapsift("gc", log, "-o", output, cwd=folder, status=2).stderr)
        with open(log) as piped:
            heapsift("gc", "-", "-o", log, stdin=piped, status=2)
        self.assertEqual(log.read_bytes(), original.read_bytes())

    def test_a_missing_folder_is_bad_usage(self):
        self.assertIn("No such file", heapsift("help", "-o", scratch() / "no/a.txt", status=2).stderr)

    def test_a_full_disk_is_the_environments_failure(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", heapsift("help", stdout=full, status=3).stderr)

    def test_a_closed_pipe_is_no_failure(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.assertEqual(heapsift("help", stdout=writer).stderr, "")
        os.close(writer)

    def test_a_redirected_descriptor_keeps_its_contents(self):
        log = scratch() / "log"
        run("sh", "-c", '{ echo before; "$0" help -o /dev/stdout; echo after; } >"$1"', HEAPSIFT, log)
        self.assertEqual(log.read_text("utf-8"), f"before\n{heapsift('help').stdout}after\n")
