"""Only base/os*.c make calls that are not POSIX, and the analyzer works on their plain side."""

import json
import re
import shlex
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import BUILD, FIXTURES, IS_SANITIZED, ROOT, heapsift, run, scratch

FOLDERS = "base", "hprof", "analyzer", "cli"

# The C library hides what came with POSIX.1-2024 among its extensions. The last three are the functions on strings
# that base/os_stand_ins.h supplies or macOS has.
DECLARATIONS = """
#include <stddef.h>
#include <strings.h>
void *memmem(const void *, size_t, const void *, size_t);
int mkostemp(char *, int);
int pipe2(int[2], int);
void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *);
void *reallocarray(void *, size_t, size_t);
int asprintf(char **, const char *, ...);
void *memrchr(const void *, int, size_t);
char *strsep(char **, const char *);
int strverscmp(const char *, const char *);
"""

# A header outside POSIX declares its functions whatever is asked for.
POSIX_SYS_HEADERS = "mman resource select socket stat statvfs time times types uio un utsname wait".split()
OTHER_SYSTEM_HEADERS = "alloca byteswap elf err error execinfo fts link malloc mntent pty stdio_ext".split()


def is_foreign_header(name):
    folder, _, file = name.rpartition("/")
    if folder == "sys":
        return file not in POSIX_SYS_HEADERS
    return folder in ("linux", "asm", "gnu") or name in OTHER_SYSTEM_HEADERS


def is_checked(path):
    return ROOT in path.parents and path.relative_to(ROOT).parts[0] in FOLDERS and not path.match("base/os*")


@unittest.skipIf(IS_SANITIZED, "it reads only the sources, which are the same for every build")
class Posix(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.declarations = scratch() / "declarations.h"
        cls.declarations.write_text(DECLARATIONS)
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        cls.entries = {Path(entry["directory"], entry["file"]).resolve(): entry for entry in entries}

    def complaints(self, path):
        entry = self.entries[path]
        compiler, *words = shlex.split(entry["command"])
        flags = [word for at, word in enumerate(words) if word != "-D_GNU_SOURCE" and
                 (word.startswith(("-D", "-I", "-isystem", "-std")) or words[at - 1] == "-isystem")]
        result = run(compiler, *flags, "-U_DEFAULT_SOURCE", "-U_XOPEN_SOURCE", "-D_XOPEN_SOURCE=700", "-include",
                     self.declarations, "-Werror=implicit-function-declaration", "-fsyntax-only", path,
                     cwd=entry["directory"], status=None)
        return result.stderr if result.returncode else ""

    def test_the_rest_compiles_as_posix(self):
        paths = [path for path in self.entries if is_checked(path)]
        self.assertGreater(len(paths), 100)
        with ThreadPoolExecutor(4) as pool:
            found = "".join(pool.map(self.complaints, paths))
        self.assertFalse(bool(found), f"put these calls behind base/os.h:\n{found}")

    def test_the_check_finds_such_calls(self):
        self.assertIn("O_TMPFILE", self.complaints(ROOT / "base/os_linux.c"))

    def test_no_other_system_header_or_file(self):
        for path in filter(is_checked, (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.[ch]"))):
            text = path.read_text()
            self.assertEqual([*filter(is_foreign_header, re.findall(r"#include <(.*)\.h>", text))], [], path)
            if path.stem != "machine":
                # A comment may name such a file, and so may advice, between backquotes.
                code = re.sub(r"(?m)^\s*//.*|`[^`\n]*`", "", text)
                self.assertNotRegex(code, r'"[^"\n]*/(proc|sys)/', path)


class PlainSide(unittest.TestCase):
    program = BUILD / "heapsift-posix"
    dump = FIXTURES / "demo/orders.hprof.gz"

    def test_the_same_answers(self):
        for command, *rest in ["analyze", "--threads", 4], ["baseline", "--max-memory", "32MB"]:
            folder = scratch()
            run(self.program, command, self.dump, *rest, "--index", folder / "index", "-o", folder / "answer")
            heapsift(command, self.dump, *rest, "--index", scratch() / "index", "-o", folder / "linux")
            self.assertEqual((folder / "answer").read_text(), (folder / "linux").read_text())
            self.assertEqual(sorted(path.name for path in folder.iterdir() if path.suffix != ".seek"),
                             ["answer", "index", "linux"])

    def test_it_does_not_claim_that_no_jvm_runs(self):
        self.assertIn("only on Linux", run(self.program, "ps", status=3).stderr)
