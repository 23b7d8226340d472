"""The installed tree: the program, its man page and its completions."""

import os
import re
import shutil
import unittest

from support import BUILD, FIXTURES, heapsift_json, run, scratch


def need(program):
    if not shutil.which(program):
        raise unittest.SkipTest(f"{program} is not installed")


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = scratch()
        run("cmake", "--install", BUILD, "--prefix", cls.prefix)
        cls.commands = heapsift_json("help")["commands"]

    def test_the_program_runs_outside_the_checkout(self):
        log = shutil.copy(FIXTURES / "demo/orders.gc.log.gz", scratch())
        self.assertIn("<svg", run("bin/heapsift", "gc", log, "--format", "html", cwd=self.prefix).stdout)

    def test_it_diagnoses_a_dump_there(self):
        dump = shutil.copy(FIXTURES / "demo/orders.hprof.gz", scratch())
        self.assertIn("OrderService.byId", run("bin/heapsift", dump, cwd=self.prefix).stdout)

    def test_the_vm_and_the_extension_come_too(self):
        self.assertIn("-Xmx", run("bin/heapsift-vm", "--help", cwd=self.prefix).stdout)
        self.assertIn("\\-Xmx", (self.prefix / "share/man/man1/heapsift-vm.1").read_text())
        self.assertEqual(len(list(self.prefix.glob("lib*/**/libheapsift.so"))), 1)

    def test_the_tarball_needs_only_the_c_library(self):
        need("ldd")
        folder = scratch()
        run("cpack", "-G", "TGZ", "-B", folder, "--config", BUILD / "CPackConfig.cmake")
        run("tar", "xf", *folder.glob("*.tar.gz"), "--strip-components=1", cwd=folder)
        for program in *folder.glob("bin/*"), *folder.glob("lib*/libheapsift.so"):
            found = re.findall(r"(\S+)\.so\S* => (\S+)", run("ldd", program).stdout)
            outside = {name for name, path in found if not path.startswith(str(folder))}
            self.assertLessEqual(outside, {"libc", "libdl", "libm", "libpthread", "librt"}, program)
        self.assertIn("heapsift", run(folder / "bin/heapsift", "--version").stdout)

    def test_the_man_page_has_every_command(self):
        need("groff")
        page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", self.prefix / "share/man/man1/heapsift.1")
        self.assertEqual(page.stderr, "")
        for command, summary in self.commands.items():
            self.assertIn(f"heapsift {command} ", page.stdout)
            self.assertIn(summary, page.stdout)

    def check_completions(self, complete):
        self.assertLessEqual(set(self.commands), set(complete("heapsift ")))
        self.assertEqual(complete("heapsift hel"), ["help"])
        self.assertEqual(complete("heapsift gc --ev"), ["--events"])
        self.assertEqual(complete("heapsift gc --format m"), ["markdown"])

    def test_bash_completes(self):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                  '_heapsift "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        path = self.prefix / "share/bash-completion/completions/heapsift"
        self.check_completions(lambda line: run("bash", "-c", script, path, *line.split(" ")).stdout.split())

    def test_fish_completes(self):
        need("fish")
        script = "source $argv[1]; complete --do-complete=$argv[2] | cut -f1"
        path = self.prefix / "share/fish/vendor_completions.d/heapsift.fish"
        options = {"cwd": scratch(), "env": {"PATH": f"{self.prefix}/bin:{os.environ['PATH']}", "HOME": str(scratch())}}
        self.check_completions(lambda line: run("fish", "-c", script, path, line, **options).stdout.split())

    def test_zsh_offers_the_commands(self):
        need("zsh")
        # zsh completes only in its line editor, so a stand-in prints what would be offered.
        script = '_describe() { print -l ${(P)2} }; words=(heapsift ""); CURRENT=2; source $0'
        offered = run("zsh", "-fc", script, self.prefix / "share/zsh/vendor-completions/_heapsift").stdout
        self.assertEqual(dict(line.split(":", 1) for line in offered.splitlines()), self.commands)
