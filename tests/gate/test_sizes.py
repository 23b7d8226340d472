"""What the gate takes for the size of an owner and of a class."""

import os
import random
import struct
import unittest

from gate_support import KB, check, java, saved, sizes
from support import FIXTURES, handmade, heapsift, heapsift_json, scratch

BLOCK = 100 * KB


class BlockCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dump = scratch() / "blocks.hprof"
        java(cls.program, cls.dump)

    def assert_blocks(self, section, expected):
        measured = sizes(self.dump, section, "max_retained", list(expected))
        for pattern, blocks in expected.items():
            with self.subTest(pattern):
                self.assertGreaterEqual(measured[pattern], blocks * BLOCK)
                self.assertLess(measured[pattern], blocks * BLOCK + 2 * KB)


class WrappedObjects(BlockCase):
    program = "Wrapping"

    def test_a_shorter_chain_into_an_owner_hides_nothing(self):
        self.assert_blocks("owners", {
            "Service.first": 3, "Service.second": 3, "Service.current": 2, "Service.tenants": 5,
            "Service.sessions": 20, "Service.head": 5, "Directory.branches": 2})

    def test_a_queue_counts_though_only_a_thread_has_it(self):
        self.assert_blocks("owners", {"Service.mailer": 6})

    def test_a_service_is_left_out_though_it_is_charged_to_what_points_back_to_it(self):
        self.assert_blocks("owners", {"Scheduler.retries": 4, "Accounts.books": 3, "Ledger.orders": 3,
                                      "Parent.child": 2})

    def test_a_field_that_no_reachable_object_has_cannot_be_judged(self):
        budget = "owners: [{match: Forgotten.store, max_retained: 1KB, optional: %s}]"
        self.assertIn("no reachable object has the field", check(self.dump, budget % "false", status=2))
        check(self.dump, budget % "true")

    def test_weakly_and_phantomly_held_instances_are_left_out(self):
        rows = heapsift_json("histogram", self.dump, "--top", 0)["rows"]
        self.assertEqual([row["instances"] for row in rows if row["class"].endswith("$Ticket")], [17])
        rule, = check(self.dump, "classes: [{match: Ticket, max_instances: 4}]", status=1)["rules"]
        self.assertEqual((rule["actual"], rule["remark"]), (5, "This chain holds 3 of them."))


class SharedObjects(BlockCase):
    program = "Sharing"

    def test_sharing_hides_nothing(self):
        self.assert_blocks("owners", {
            "Sharing.first": 3, "Sharing.second": 3, "Sharing.view": 3, "Sharing.byAge": 4, "Sharing.byName": 4,
            "Sharing.alsoLocal": 6, "Sharing.buffer": 1, "Sharing.boxedBuffer": 1, "Sharing.outer": 1,
            "Sharing.perThread": 5})

    def test_back_pointers_services_and_weak_keys_are_not_counted(self):
        self.assert_blocks("owners", {"Sharing.Service.small": 2, "Sharing.pointers": 1, "Sharing.weakKeys": 0,
                                      "Sharing.service": 11})

    def test_an_object_counts_once(self):
        self.assert_blocks("owners", {"Sharing.by*": 4, "Sharing.Link.next": 6, "Sharing.Link.*": 7})
        self.assert_blocks("classes", {"Sharing.Link": 7, "Sharing.Service": 11})
        # 31 items, of which 11 are inside the service.
        self.assert_blocks("classes", {"com.acme.Sharing$*e*": 31})

    def test_null_and_empty_owners_pass(self):
        report = check(self.dump, "owners: [{match: Sharing.missing, max_retained: 0},"
                                  " {match: Sharing.empty, max_retained: 100}]")
        self.assertEqual([rule["passed"] for rule in report["rules"]], [True, True])

    def test_a_primitive_field_is_no_owner(self):
        self.assertIn("no reference field",
                      check(self.dump, "owners: [{match: Sharing.number, max_retained: 0}]", status=2))

    def test_subclasses_count(self):
        self.assertEqual(sizes(self.dump, "classes", "max_instances", ["Sharing.Session"]), {"Sharing.Session": 3})

    def test_classes_agree_with_the_histogram(self):
        rows = {row["class"]: row for row in heapsift_json("histogram", self.dump, "--top", 0)["rows"]}
        names = ["com.acme.Sharing$Item", "java.lang.String", "java.util.concurrent.ConcurrentHashMap", "byte[]"]
        for key, column in ("max_retained", "retained"), ("max_instances", "instances"):
            self.assertEqual(sizes(self.dump, "classes", key, names), {name: rows[name][column] for name in names})

    def test_the_chain_goes_through_the_field_that_was_named(self):
        for field in "first", "second":
            rule, = check(self.dump, f"owners: [{{match: Sharing.{field}, max_retained: 1KB}}]", status=1)["rules"]
            self.assertEqual((rule["owner"], rule["chain"][-1]["via"]),
                             (f"com.acme.Sharing.{field}", f"static Sharing.{field}"))


class NothingToCount(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dump = FIXTURES / "demo/orders.hprof.gz"
        cls.index = "--index", scratch() / "index"

    def warning(self, pattern):
        rule, = check(self.dump, f"classes: [{{match: {pattern}, max_instances: 1000000, optional: true}}]",
                      *self.index)["rules"]
        self.assertTrue(rule["passed"])
        return rule["warning"]

    def test_an_optional_rule_on_an_interface_passes_with_a_warning(self):
        for pattern in "java.util.Map", "Runnable":
            self.assertIn("may be an interface", self.warning(pattern))

    def test_any_other_cannot_be_judged(self):
        for limit in "max_instances", "max_retained":
            message = check(self.dump, f"classes: [{{match: java.util.Map, {limit}: 9}}]", *self.index, status=2)
            self.assertIn("may be an interface", message)

    def test_a_class_has_none_though_it_is_abstract_or_without_instances(self):
        for pattern in "java.util.HashMap", "java.util.AbstractCollection", "java.lang.LinkageError":
            self.assertIsNone(self.warning(pattern), pattern)

    def test_an_optional_rule_that_is_misspelt_names_the_nearest_class(self):
        self.assertIn("did you mean 'java.util.HashMap'?", self.warning("java.util.HashMpa"))

    def test_every_format_shows_the_warning(self):
        budget = saved("classes: [{match: java.util.Map, max_instances: 0, optional: true}]")
        for name in "text", "markdown", "html", "csv", "junit":
            report = heapsift("check", self.dump, "--budget", budget, "--format", name, *self.index).stdout
            self.assertIn("may be an interface", " ".join(report.split()), name)


class FieldsThatShareACollection(unittest.TestCase):
    def test_each_has_all_of_it(self):
        dump = handmade.Dump()
        dump.define("java/lang/Class")
        dump.define("[Ljava/lang/Object;")
        members = [dump.array() for _ in range(500)]
        view = dump.array(*members)
        dump.define("shop/Shop", statics={"all": dump.array(*members), **{f"view{i}": view for i in range(50)}})
        dump.root(5, dump.class_id("shop/Shop"))
        path = saved(dump.whole(), "shared.hprof")
        stored = {entry["owner"]: entry["bytes"] for entry in heapsift_json("baseline", path)["owners"]}
        self.assertEqual(len(stored), 51)
        self.assertEqual(set(stored.values()), {sizes(path, "owners", "max_retained", ["Shop.view7"])["Shop.view7"]})

    def test_each_weighs_what_it_does_alone_whatever_lies_between(self):
        for seed in range(5):
            dump, chance = handmade.Dump(), random.Random(seed)
            dump.define("java/lang/Class")
            dump.define("[Ljava/lang/Object;")
            dump.define("shop/View", "items own")
            dump.define("shop/Store", "items")
            members = [dump.byte_array(bytes(100 + size)) for size in range(400)]
            wrappers = [dump.new_id() for _ in range(40)]
            desks = [dump.new_id() for _ in range(3)]
            # Some of the lists lead back to a wrapper, or to what has the fields.
            lists = [dump.array(*chance.sample(members, 300), back)
                     for back in (0, 0, wrappers[9], dump.class_id("shop/Shop"), desks[0])]
            stores = [dump.new("shop/Store", items=items) for items in lists]
            for wrapper in wrappers:
                own = chance.choice([0, dump.byte_array(bytes(chance.randrange(500))), chance.choice(wrappers)])
                dump.new("shop/View", at=wrapper, items=chance.choice(lists + stores[:2]), own=own)
            fields = {f"view{i}": wrapper for i, wrapper in enumerate(wrappers)}
            dump.define("shop/Desk", " ".join(fields))
            for desk in desks:
                dump.new("shop/Desk", at=desk, **{field: chance.choice(wrappers[:10] + lists) for field in fields})
            dump.define("shop/Shop", statics={"all": dump.array(*members), "first": lists[0], "store": stores[1],
                                              "desks": dump.array(*desks), **fields})
            dump.root(5, dump.class_id("shop/Shop"))
            path = saved(dump.whole(), "wrapped.hprof")
            stored = {entry["owner"]: entry["bytes"] for entry in heapsift_json("baseline", path)["owners"]}
            alone = sizes(path, "owners", "max_retained",
                          [f"shop.{klass}.{field}" for klass in ("Shop", "Desk") for field in fields])
            self.assertEqual({owner: stored[owner] for owner in alone if owner in stored},
                             {owner: size for owner, size in alone.items() if size > KB})


class LargeHeaps(unittest.TestCase):
    def test_sizes_past_4_gb(self):
        dump, lengths = handmade.Dump(), [2_000_000_000, 2_100_000_000, 1_900_000_000, 2_050_000_000, 8]
        dump.define("java/lang/Class")
        dump.define("[Ljava/lang/Object;")
        blocks = [dump.new_id() + (number << 32) for number in range(len(lengths))]
        dump.define("shop/Shop",
                    statics={"all": dump.array(*blocks), "some": dump.array(*blocks[1:4]), "last": blocks[3]})
        dump.root(5, dump.class_id("shop/Shop"))
        path = scratch() / "sparse.hprof"
        with path.open("wb") as file:
            file.write(dump.head() + handmade.record(0x1C, b"".join(dump.items)))
            for block, length in zip(blocks, lengths):
                head = b"\x23" + dump.ids(block) + struct.pack(">IIB", 0, length, 8)
                file.write(handmade.record(0x1C, head, len(head) + length))
                file.seek(length, os.SEEK_CUR)
            file.write(handmade.record(0x2C))
        expected = {"Shop.all": sum(lengths), "Shop.some": sum(lengths[1:4]), "Shop.last": lengths[3]}
        for pattern, size in sizes(path, "owners", "max_retained", list(expected)).items():
            self.assertAlmostEqual(size, expected[pattern] + 128, delta=128)  # Headers, and the arrays of blocks.


class RandomGraphs(unittest.TestCase):
    def test_among_arrays_an_owner_has_all_that_it_reaches(self):
        for seed in range(12):
            chance, dump = random.Random(seed), handmade.Dump()
            dump.define("java/lang/Class")
            dump.define("[Ljava/lang/Object;")
            count = chance.choice([20, 200, 1500]) if seed else 40_000
            addresses = [dump.last_id + 0x48 * (1 + number) for number in range(count)]
            edges = {address: chance.choices(addresses, k=chance.choice([0, 0, 1, 1, 2, 3])) for address in addresses}
            for address in addresses:
                self.assertEqual(dump.array(*edges[address]), address)
            fields = {f"{group}{number}": chance.choice(addresses) for group in "ab" for number in range(8)}
            dump.define("shop/Shop", statics=fields)
            dump.root(5, dump.class_id("shop/Shop"))
            path = saved(dump.whole(), "graph.hprof")
            rows = heapsift_json("sql", path, "SELECT address + 0 AS number, shallow FROM objects", "--top", 0)["rows"]
            shallow = {row["number"]: row["shallow"] for row in rows}

            def reached(starts):
                seen, waiting = set(), list(starts)
                while waiting:
                    address = waiting.pop()
                    if address not in seen:
                        seen.add(address)
                        waiting += edges[address]
                return sum(shallow[address] for address in seen)

            expected = {f"shop.Shop.{name}": reached([address]) for name, address in fields.items()}
            expected["shop.Shop.a*"] = reached(address for name, address in fields.items() if name[0] == "a")
            self.assertEqual(sizes(path, "owners", "max_retained", list(expected)), expected, f"seed {seed}")
