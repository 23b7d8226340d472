"""The sql and export commands and the extension, on a heap with known contents from a real JVM."""

import contextlib
import csv
import io
import json
import os
import random
import re
import select
import shutil
import sqlite3
import subprocess
import sys
import unittest
from pathlib import Path

from shop import dump, rows
from support import BUILD, FIXTURES, HEAPSIFT, ROOT, handmade, heapsift, heapsift_json, run, scratch

COOKBOOK = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)
SAMPLE = "FROM instances('com.acme.Sample')"
EXTENSION = BUILD / "libheapsift"


def index():
    rows("SELECT 1")
    return Path(f"{dump()}.heapsift.db")


def failure(*arguments, **options):
    return heapsift(*arguments, status=2, **options).stderr


def each_result(statements):
    """The rows of many statements, from one run."""
    rest = heapsift("sql", dump(), "--format", "json", input=";\n".join(statements)).stdout
    for _ in statements:
        document, end = json.JSONDecoder().raw_decode(rest)
        rest = rest[end:].lstrip()
        yield [tuple(row.values()) for row in document["rows"]]


class Cookbook(unittest.TestCase):
    """Sizes are those of HotSpot with compressed references: a 12-byte header, 16 for an array, padded to 8."""

    def answer(self, number):
        self.assertEqual(len(COOKBOOK), 15)
        return rows(COOKBOOK[number - 1])

    def test_1_largest(self):
        _, sessions, array = self.answer(1)
        self.assertEqual(array[1:], ("java.lang.Object[]", 40 * (24 + 200016) + 216))
        self.assertEqual(sessions[1:], ("java.util.ArrayList", array[2] + 24))

    def test_2_package(self):
        self.assertEqual(self.answer(2)[:4], [("com.acme.Ticket", 3000, 48000), ("com.acme.Order", 1000, 32000),
                                              ("com.acme.Job", 700, 11200), ("com.acme.Session", 40, 960)])

    def test_3_field(self):
        self.assertEqual(self.answer(3), [(997, "customer 47"), (998, "customer 48"), (999, "customer 49")])

    def test_4_text(self):
        self.assertIn(("jdbc:h2:mem:1000",), self.answer(4))

    def test_5_repeats(self):
        self.assertEqual(self.answer(5)[0], ("OPEN", 1001))  # with the literal

    def test_6_empty_lists(self):
        self.assertEqual([capacity for _, capacity in self.answer(6)], [5000])

    def test_7_static(self):
        self.assertEqual(self.answer(7), [(1000,)])

    def test_8_entries(self):
        self.assertEqual(self.answer(8), [("url", "jdbc:h2:mem:1000"), ("user", "sécret 世界 😀")])

    def test_9_incoming(self):
        self.assertEqual(self.answer(9), [("com.acme.Order", "customer", 1000)])

    def test_10_dominators(self):
        self.assertEqual(self.answer(10)[0], ("com.acme.Session", 40, 40 * 200016))

    def test_11_retained(self):
        self.assertEqual(self.answer(11), [("byte[]", 40, 40 * 200016), ("com.acme.Session", 40, 960)])

    def test_12_subclasses(self):
        self.assertEqual(self.answer(12), [("com.acme.Card", 2), ("com.acme.GiftCard", 1), ("com.acme.Voucher", 1)])

    def test_13_chain(self):
        self.assertEqual(self.answer(13)[-3:], [("sessions", "java.util.ArrayList"),
                                                ("elementData", "java.lang.Object[]"), ("[7]", "com.acme.Session")])

    def test_14_locals(self):
        self.assertEqual(self.answer(14)[0], ("main", "com.acme.Shop.dump", "long[]", 800016))

    def test_15_linked_list(self):
        self.assertEqual(self.answer(15), [(700,)])


class Values(unittest.TestCase):
    def test_fields_of_every_type(self):
        expected = {"flag": 1, "tiny": -3, "letter": "ß", "small": -300, "large": -2 ** 63, "narrow": 1.5,
                    "boxed.value": 123456789012, "nothing": None, "nothing.value": None, "grid[1][1]": -4,
                    "grid[2][0]": None, "tiny.value": None, "customer": None}
        fields = ", ".join(f"field(address, '{path}')" for path in expected)
        self.assertEqual(rows(f"SELECT {fields} {SAMPLE}"), [tuple(expected.values())])
        self.assertEqual(rows("SELECT field(address, 'LIMIT') FROM classes WHERE name = 'com.acme.Shop'"), [(-42,)])

    def test_other_kinds_give_null(self):
        self.assertEqual(rows(f"SELECT string(address), size(address), string(1), size(NULL), field('x', 'id'),"
                              f" string(field(address, 'letters')) {SAMPLE}"), [(None, None, None, None, None, "hi")])

    def test_a_wrapper_around_an_unknown_collection_has_no_size(self):
        made, path = handmade.shop(), scratch() / "wrapper.hprof"
        made.define("java/util/Collections$UnmodifiableCollection", "c")
        wrapper = made.new("java/util/Collections$UnmodifiableCollection", c=made.new("shop/Order"))
        path.write_bytes(made.whole())
        self.assertEqual(heapsift_json("sql", path, f"SELECT size({wrapper}) AS size")["rows"], [{"size": None}])

    def test_entries_come_in_order(self):
        self.assertEqual(rows(f"SELECT key, string(value) {SAMPLE}, entries(field(address, 'queue'))"),
                         [(None, "a"), (None, "b"), (None, "c")])

    def test_reachability(self):
        self.assertEqual(rows("SELECT reachability FROM instances('com.acme.Sample[]')"), [("soft",)])

    def test_an_address_may_be_quoted_only_as_an_argument(self):
        [(address,)] = rows(f"SELECT address {SAMPLE}")
        self.assertEqual(rows(f"SELECT class, field('{address:#x}', 'tiny') FROM objects WHERE address = {address:#x}"),
                         [("com.acme.Sample", -3)])
        for condition, warns in [(f"address = '{address:#x}'", True), (f"dominator NOT IN ('{address:#x}')", True),
                                 (f"printf('0x%x', address) = '{address:#x}'", False)]:
            said = heapsift("sql", dump(), f"SELECT count(*) FROM objects WHERE {condition}").stderr
            self.assertEqual(f"write {address:#x} without the quotes" in said, warns)

    def test_slips_are_named(self):
        self.assertIn("did you mean 'customer'", failure("sql", dump(), "SELECT field(1, 'custommer')"))
        self.assertIn("did you mean objects", failure("sql", dump(), "SELECT * FROM object"))
        self.assertIn("instances('PATTERN')", failure("sql", dump(), "SELECT * FROM instances"))
        self.assertIn("syntax error", failure("sql", dump(), "SELEKT 1"))
        self.assertIn("empty", failure("sql", dump(), "-- nothing"))

    def test_an_index_alone_has_no_values(self):
        alone = shutil.copy(index(), scratch())
        self.assertEqual(rows(COOKBOOK[14], alone), [(700,)])
        for value in "field(address, 'tiny')", "string(field(address, 'letters'))", "size(field(address, 'queue'))":
            self.assertIn("needs the dump", failure("sql", alone, f"SELECT {value} {SAMPLE}"))


class Tables(unittest.TestCase):
    def test_totals_are_those_of_the_reports(self):
        histogram = heapsift_json("histogram", dump(), "--top", 0)["rows"]
        self.assertEqual(sorted((row["class"], row["instances"], row["shallow"]) for row in histogram),
                         rows("SELECT class, count(*), sum(shallow) FROM objects"
                              " WHERE reachability != 'unreachable' GROUP BY class"))
        self.assertEqual(sorted(((row["class"], row["instances"]) for row in histogram), reverse=True),
                         rows("SELECT class, count(*) FROM instances('*') GROUP BY 1 ORDER BY 1 DESC"))
        first = heapsift_json("suspects", dump())["suspects"][0]
        self.assertEqual(rows("SELECT owner, address, retained FROM suspects WHERE rank = 1"),
                         [("com.acme.Shop.sessions", int(first["address"], 16), first["retained"])])

    def test_a_retained_set_adds_up(self):
        self.assertEqual(rows("SELECT count(*), sum(retained != (SELECT sum(shallow) FROM retained_set(o.address)))"
                              " FROM (SELECT * FROM instances('*') ORDER BY retained DESC LIMIT 2000) o"), [(2000, 0)])

    def test_paths_start_at_roots_and_follow_refs(self):
        self.assertEqual(rows("SELECT count(*), sum(via = printf('[%d]', field(t.address, 'number')))"
                              " FROM instances('Ticket') t, root_path(t.address) p WHERE p.address = t.address"),
                         [(3000, 3000)])
        self.assertEqual(rows("""
            WITH steps AS (SELECT p.*, lag(p.address) OVER (PARTITION BY m.address ORDER BY depth) AS above
                           FROM instances('java.util.*Map') m, root_path(m.address) p)
            SELECT DISTINCT iif(depth = 0, (address, via) IN (SELECT * FROM roots),
                EXISTS (SELECT 1 FROM refs r WHERE source = above AND target = address AND r.via = steps.via))
            FROM steps"""), [(1,)])

    def test_gc_events_are_those_of_the_last_log(self):
        copy, log = shutil.copy(dump(), scratch()), FIXTURES / "demo/orders.gc.log.gz"
        query = "SELECT count(*), max(heap_after) FROM gc_events"
        self.assertEqual(rows(query, copy), [(0, None)])
        heapsift("analyze", copy, "--gc-log", log)
        events = list(csv.DictReader(io.StringIO(heapsift("gc", log, "--format", "csv").stdout)))
        self.assertEqual(rows(query, copy), [(len(events), max(int(event["heap_after"] or 0) for event in events))])


class Plans(unittest.TestCase):
    """Whatever way a virtual table picks, it must give what SQLite finds in a plain copy."""

    @classmethod
    def setUpClass(cls):
        path = scratch() / "plain.sqlite"
        heapsift("export", dump(), "-o", path)
        cls.plain = sqlite3.connect(path)
        cls.addClassCleanup(cls.plain.close)

    def compare(self, queries, order=lambda found: sorted(found, key=repr)):
        for query, found in zip(queries, each_result(queries)):
            self.assertEqual(order(found), order(self.plain.execute(query).fetchall()), query)

    def test_constraints(self):
        chance, queries = random.Random(1), []
        for table, total in ("objects", "address"), ("refs", "source + target + length(via)"):
            cursor = self.plain.execute(f"SELECT * FROM {table}")
            columns, all_rows = [column[0] for column in cursor.description], cursor.fetchall()

            def condition():
                place = chance.randrange(len(columns))
                one, other = ("NULL" if value is None else repr(value)
                              for value in (chance.choice(all_rows)[place] for _ in range(2)))
                forms = [f"= {one}", f"= {one}", f"IN ({one}, {other})", f"> {one}", f"<= {one}", "IS NULL",
                         f"BETWEEN {one} AND {other}", f"= {one} + 0.0", f"< {one} + 0.5", f"= '' || {one}",
                         "< 'text'", f"= upper({one}) COLLATE NOCASE", f"LIKE upper(substr({one}, 1, 9)) || '%'",
                         f"GLOB '*' || substr({one}, 3)"]
                return f"{columns[place]} {chance.choice(forms)}"

            for _ in range(90):
                where = chance.choice([" AND ", " OR "]).join(condition() for _ in range(chance.randint(1, 2)))
                queries.append(f"SELECT count(*), sum({total}) FROM {table} WHERE {where}")
        self.compare(queries + [f"SELECT count(*), sum(target) FROM refs WHERE via = '{via}'"
                                for via in ["[0]", "[10]", "[010]", "[4294967296]", "[", "its loader", "unknown"]])

    def test_addresses_in_every_spelling(self):
        [(address,)] = self.plain.execute("SELECT address FROM classes WHERE name = 'com.acme.Shop'")
        queries = []
        for table, column in [("objects", "address"), ("objects", "dominator"), ("refs", "source"), ("refs", "target"),
                              ("classes", "address"), ("roots", "address")]:
            for value in f"{address:#x}", f"'{address:#x}'", f"'{address}'", f"{address}.0", f"x'{address:016x}'":
                queries += [f"SELECT count(*) FROM {table} WHERE {column} {condition}" for condition in (
                    f"= {value}", f"IN ({value}, 1)", f"!= {value}", f"BETWEEN {value} AND {value}", f"> {value}")]
                queries += [f"SELECT count(*) FROM {tables} ON {column} = v" for tables in (
                    f"(SELECT {value} v LIMIT 1) CROSS JOIN {table}", f"{table} CROSS JOIN (SELECT {value} v LIMIT 1)")]
        self.compare(queries)

    def test_orders(self):
        columns = [("objects", name) for name in "address class shallow retained dominator reachability".split()]
        self.compare([query for table, name in columns + [("refs", "source"), ("refs", "target"), ("refs", "via")]
                      for query in (
            f"SELECT {name} FROM {table} ORDER BY {name} DESC LIMIT 900",
            f"SELECT {name} FROM {table} WHERE {name} > 20000 ORDER BY {name} LIMIT 900",
            f"SELECT (SELECT min({name}) FROM {table}), (SELECT max({name}) FROM {table})",
            f"SELECT {name}, count(*) FROM {table} GROUP BY 1 ORDER BY 1 LIMIT 900")] + [
            f"SELECT class, {name}, count(*) FROM objects GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 900"
            for _, name in columns] + [
            "SELECT via, count(*), sum(source), sum(target) FROM refs GROUP BY via",
            "SELECT via, target FROM refs ORDER BY 1, 2 LIMIT 900",
            "SELECT reachability, class FROM objects ORDER BY 1 DESC, 2 DESC LIMIT 900",
            "SELECT class, shallow FROM objects ORDER BY 1, 2 DESC LIMIT 900",
            "SELECT class, count(*) FROM objects WHERE shallow > 100 GROUP BY class ORDER BY class DESC",
            "SELECT DISTINCT class FROM objects WHERE class IN ('long[]', 'byte[]', 'int[]') ORDER BY class"], list)

    def test_joins_look_rows_up(self):
        joins = ["objects a JOIN objects b ON b.address = a.dominator",
                 "objects a LEFT JOIN objects b ON b.dominator = a.address",
                 "objects a LEFT JOIN refs b ON b.target = a.address",
                 "objects a LEFT JOIN refs b ON b.source = a.address",
                 "classes a LEFT JOIN objects b ON b.class = a.name"]
        self.compare([f"SELECT count(*), sum(a.address) FROM {join}" for join in joins])
        joins += ["instances('Order') a JOIN instances('Customer') b ON b.address = field(a.address, 'customer')",
                  "refs a LEFT JOIN retained_set(1) b ON b.address = a.target"]
        for join, plan in zip(joins, each_result([f"EXPLAIN QUERY PLAN SELECT * FROM {join}" for join in joins])):
            self.assertIn("lookup", plan[-1][-1], join)

    def test_functions_as_the_inner_side_of_a_join(self):
        self.assertEqual(rows("SELECT count(c.address), count(*) FROM refs r LEFT JOIN instances('Customer') c"
                              " ON c.address = r.target WHERE r.source IN (SELECT address FROM instances('Order'))"
                              " AND r.via NOT LIKE 'its %'"), [(1000, 2000)])
        self.assertEqual(rows("SELECT count(s.address) FROM instances('Session') a, instances('Session') b"
                              " LEFT JOIN retained_set(a.address) s ON s.address = field(b.address, 'data')"), [(40,)])


class Commands(unittest.TestCase):
    def test_nothing_can_be_written(self):
        folder, before = scratch(), index().read_bytes()
        for statement in ["DELETE FROM classes", "DELETE FROM objects", "UPDATE threads SET name = 1", "DROP TABLE refs",
                          "CREATE TABLE t(a)", "CREATE TEMP VIEW v AS SELECT 1", "ATTACH 'new.db' AS new", "BEGIN",
                          f"ATTACH '{index()}' AS i", "VACUUM INTO 'new.db'", "PRAGMA writable_schema = ON",
                          "SELECT 1; INSERT INTO roots VALUES (1, 2) RETURNING *"]:
            self.assertIn("read-only", failure("sql", dump(), statement, cwd=folder), statement)
        self.assertRegex(failure("sql", dump(), f"SELECT load_extension('{EXTENSION}')"), "not authorized|no such")
        self.assertIn("overwrite", failure("export", dump(), "-o", index()))
        self.assertIn("overwrite", failure("export", dump(), "-o", dump()))
        self.assertEqual((os.listdir(folder), index().read_bytes() == before), ([], True))

    def test_results(self):
        self.assertEqual(heapsift_json("sql", dump(), "SELECT 1 a, 2.5 a, x'00ff' b, NULL c")["rows"],
                         [{"a": 1, "a:1": 2.5, "b": "00FF", "c": None}])
        self.assertEqual(rows("SELECT 1 WHERE 0"), [])
        self.assertEqual(len(heapsift_json("sql", dump(), "SELECT * FROM refs", "--top", 3)["rows"]), 3)
        self.assertEqual(heapsift("sql", dump(), "--format", "csv", input="\ufeff-- two\r\nSELECT '=1' a;\r\n"
                                  "SELECT 2 b").stdout, 'a\n"\'=1"\nb\n2\n')

    def test_a_damaged_index_gives_no_wrong_rows(self):
        damaged = Path(shutil.copy(index(), scratch()))
        with contextlib.closing(sqlite3.connect(damaged)) as database, database:
            database.execute("UPDATE blobs SET bytes = zeroblob(length(bytes))")
        result = heapsift("sql", damaged, "SELECT * FROM objects LIMIT 1", "--format", "csv", status=2)
        self.assertEqual(result.stdout, "")
        self.assertIn("damaged", result.stderr)

    def test_export_as_csv(self):
        path = scratch() / "out.csv"
        for table, options in ("objects", []), ("threads", ["--table", "threads"]):
            heapsift("export", dump(), "-o", path, *options)
            self.assertEqual([tuple(row[:2]) for row in csv.reader(io.StringIO(path.read_text()))][1:],
                             [(str(row[0]), row[1]) for row in rows(f"SELECT * FROM {table}")])
        self.assertIn("did you mean 'refs'", failure("export", dump(), "-o", path, "--table", "ref"))

    def test_an_export_holds_no_values(self):
        path = scratch() / "out.db"
        heapsift("export", dump(), "-o", path)
        self.assertNotIn(b"jdbc:h2", path.read_bytes())
        self.assertEqual(os.listdir(path.parent), ["out.db"])

    def converse(self, state, *exchanges):
        ours, theirs = os.openpty()
        with subprocess.Popen([HEAPSIFT, "sql", dump()], stdin=theirs, stdout=theirs, stderr=theirs,
                              env={**os.environ, "XDG_STATE_HOME": str(state), "TERM": "xterm"}) as process:
            try:
                for typed, awaited in [(b"", b""), *exchanges]:
                    os.write(ours, typed)
                    shown = b""
                    while not re.search(awaited + rb".*> ", shown, re.DOTALL):
                        self.assertTrue(select.select([ours], [], [], 60)[0], shown)
                        shown += os.read(ours, 65536)
                os.write(ours, b".quit\n")
                self.assertEqual(process.wait(60), 0)
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)

    def test_the_prompt(self):
        state = scratch()
        self.converse(state, (b"SELECT nonsense;\n", b"no such column"), (b".tables\n", b"source, target, via"),
                      (b"SELECT 1000\n", rb"\.\.\."), (b"+ 234;\n", b"1234"))
        self.converse(state, (b"\x10\n", b"1234"))  # Ctrl-P
        self.assertEqual((state / "heapsift/sql_history").stat().st_mode & 0o77, 0)


class Extension(unittest.TestCase):
    def setUp(self):
        # A sanitized library can be loaded only after the sanitizer's own.
        runtimes = re.findall(r"/\S*libasan\S*", run("ldd", f"{EXTENSION}.so").stdout)
        self.environment = {**os.environ, "LD_PRELOAD": " ".join(runtimes), "ASAN_OPTIONS": "detect_leaks=0"}

    def shell(self, database, *commands, **options):
        return run("sqlite3", "-init", os.devnull, "-readonly", "-json", database, f".load {EXTENSION}", *commands,
                   env=self.environment, **options)

    def test_the_stock_shell_answers_the_cookbook(self):
        printed = self.shell(index(), f".load {EXTENSION}", *COOKBOOK).stdout
        answers = json.loads("[" + printed.replace("]\n[", "],[") + "]")
        self.assertEqual([[tuple(row.values()) for row in answer] for answer in answers], list(each_result(COOKBOOK)))

    def test_the_shell_outlives_a_lack_of_memory_or_disk(self):
        if self.environment["LD_PRELOAD"]:
            self.skipTest("a sanitizer needs more address space than any limit")
        heap = handmade.shop()
        heap.root(0xFF, heap.array(*[heap.byte_array(b"x")] * 3000000))
        path = scratch() / "wide.hprof"
        path.write_bytes(heap.whole())
        heapsift("histogram", path)
        script = f".load {EXTENSION}\nSELECT count(*) FROM refs GROUP BY target;\nSELECT 'alive';\n"

        def errors(limits):
            result = run("bash", "-c", f'trap "" XFSZ; {limits}; exec sqlite3 -init /dev/null -readonly "$0"',
                         f"{path}.heapsift.db", input=script, status=None)
            self.assertIn("alive", result.stdout, limits)
            return result.stderr

        self.assertEqual(errors("true"), "")
        self.assertIn("out of memory: the system refused",
                      "".join(errors(f"ulimit -v {megabytes * 1024}") for megabytes in range(20, 60, 4)))
        self.assertIn("the disk is full", errors("ulimit -d 16384 -f 1024"))

    def test_another_database_is_refused(self):
        self.assertIn("not an index", self.shell(":memory:", status=None).stderr)

    def test_python(self):
        able = [python for python in (sys.executable, "/usr/bin/python3") if shutil.which(python) and run(
            python, "-c", "import sqlite3; sqlite3.Connection.load_extension", status=None).returncode == 0]
        if not able:
            self.skipTest("no Python here can load extensions")
        program = re.search(r"```python\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)[1]
        program = program.replace("app.hprof.heapsift.db", str(index())).replace("java.lang.String", "com.acme.Job")
        result = run(able[0], "-c", f"{program}index.close()",
                     env={**self.environment, "LD_LIBRARY_PATH": str(BUILD)})
        self.assertEqual(result.stdout, "(700,)\n")
