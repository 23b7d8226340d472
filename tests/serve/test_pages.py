"""Pages of long lists hold what the dump was made of, on the command line and in a server that keeps them."""

import unittest

import vault
from support import heapsift, heapsift_json
from support.serving import Explorer
from vault import ENTRIES, at

ROWS = 7
# Two early pages; a late one, which leaves a list of 4,428; pages within, at and across that list's end; the last page,
# and one past it.
SKIPS = 0, 30, 1100, 70, 4428 - ROWS, 4425, ENTRIES - 3, ENTRIES + 9


def column(rows, key="address"):
    return [row[key] for row in rows]


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.explorer = Explorer(vault.dump())
        cls.addClassCleanup(cls.explorer.close)

    def check(self, command, arguments, pick, expected, **options):
        words = [*arguments.values(), *(f"--{name}={value}" for name, value in options.items())]
        for skip in SKIPS:
            with self.subTest(skip=skip):
                served = self.explorer.ask(command, top=ROWS, skip=skip, **arguments, **options)
                self.assertEqual(pick(served), expected[skip:skip + ROWS])
                if skip in SKIPS[1:3]:
                    typed = heapsift_json(command, vault.dump(), *words, "--top", ROWS, "--skip", skip)
                    self.assertEqual(typed, served)

    def test_entries(self):
        self.check("object", {"address": at("byId")},
                   lambda shown: [(row["key"], row["value"]) for row in shown["entries"]],
                   list(enumerate(at("accounts"))), only="contents")

    def test_elements(self):
        self.check("object", {"address": at("table")}, lambda shown: column(shown["elements"], "index"),
                   list(range(ENTRIES)))

    def test_incoming_references(self):
        self.check("object", {"address": at("bank")}, lambda shown: column(shown["references_in"]),
                   [self.explorer.ask("object", address="vault.Vault")["address"], *at("accounts")], only="incoming")

    def test_outgoing_references(self):
        self.check("object", {"address": at("table")}, lambda shown: column(shown["references_out"], "via"),
                   [f"[{index}]" for index in range(ENTRIES)], only="outgoing")

    def test_dominated_objects_with_their_fields(self):
        sizes = {row["via"]: row["retained"] for row in self.explorer.ask(
            "object", address=at("table"), only="outgoing", top=ENTRIES)["references_out"]}
        self.check("dominators", {"address": at("table")}, lambda shown: column(shown["rows"], "via"),
                   sorted(sizes, key=lambda via: -sizes[via]))

    def by_size(self, addresses, kind):
        sizes = {hex(row["address"]): row["retained"] for row in self.explorer.ask(
            "sql", query=f"SELECT address, retained FROM instances('{kind}')", top=10000)["rows"]}
        return sorted(addresses, key=lambda address: (-sizes[address], int(address, 16)))

    def test_instances(self):
        self.check("instances", {"pattern": "vault.Account"}, lambda shown: column(shown["rows"]),
                   self.by_size([*at("accounts"), at("owner")], "vault.Account"))

    def test_strings(self):
        self.check("strings", {"text": "cLIENT "}, lambda shown: column(shown["rows"]),
                   self.by_size(at("names"), "java.lang.String"))
        self.assertEqual(column(self.explorer.ask("strings", text="t 4711.")["rows"]), [at("names")[4711]])
        self.assertEqual(self.explorer.ask("strings", text="Client 6000")["count"], 0)

    def test_a_long_string_is_cut_around_the_match(self):
        row, = heapsift_json("strings", vault.dump(), "needle")["rows"]
        self.assertRegex(row["value"], r"^…a{20,99} needle b{20,199}…$")

    def test_sql(self):
        query = f"SELECT printf('0x%x', source) AS address FROM refs WHERE target = {at('bank')} AND via = 'bank'" \
                " AND source IN (SELECT address FROM instances('vault.Account')) ORDER BY source"
        self.check("sql", {"query": query}, lambda shown: column(shown["rows"]), at("accounts"))

    def test_histogram(self):
        whole = heapsift_json("histogram", vault.dump(), "--top", 0)["rows"]
        self.assertEqual(self.explorer.ask("histogram", top=4, skip=3)["rows"], whole[3:7])

    def test_bytes_come_in_rows_of_sixteen(self):
        shown = heapsift_json("object", vault.dump(), at("bytes"), "--top", 1, "--skip", 2)["elements"]
        self.assertEqual([(row["index"], row["value"]) for row in shown],
                         [(index, index - len(vault.SECRET)) for index in range(32, 48)])

    def test_the_rest_is_counted_from_the_end_of_the_page(self):
        def text(skip):
            return heapsift("object", vault.dump(), at("byId"), "--top", 10, "--skip", skip).stdout
        self.assertIn("5,890 more entries", text(100))
        self.assertNotIn("more entries", text(ENTRIES - 10))
