"""`retained`, `paths --all`, `--exclude` and `dominators --of` against their definitions, on seeded random heaps."""

import functools
import random
import unittest
from collections import Counter

from support import heapsift, heapsift_json, scratch
from support.handmade import Dump, saved, shop

SEEDS = range(12)
APP = ["app/A", "app/B", "app/C", "app/D"]
JDK = "java/util/Holder"
WEAK = "java/lang/ref/WeakReference"
ARRAY = "[Ljava/lang/Object;"
FIELDS = ["x", "y", "z"]


def dotted(name):
    return "java.lang.Object[]" if name == ARRAY else name.replace("/", ".")


class RandomHeap:
    """`edges` has (source, owner, target), where the owner is what cuts it, and is None for an array's element."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.dump = dump = Dump()
        dump.define("java/lang/Class")
        dump.define("java/lang/Thread")
        dump.define("java/lang/ref/Reference", "referent")
        dump.define(WEAK, super="java/lang/ref/Reference")
        dump.define(ARRAY)
        for name in APP + [JDK]:
            dump.define(name, " ".join(FIELDS))
        self.kinds = {dump.new_id(): chance.choice(APP + [JDK, JDK, WEAK, ARRAY]) for _ in range(60)}
        objects, density = list(self.kinds), chance.uniform(0.35, 0.7)
        self.edges, self.weak = [], []
        for address, kind in self.kinds.items():
            self.add(address, kind, [chance.choice(objects) if chance.random() < density else 0 for _ in FIELDS])
        statics = {f"s{number}": chance.choice(objects) for number in range(3)}
        dump.define("app/Main", statics=statics)
        self.main, self.thread = dump.class_id("app/Main"), dump.new("java/lang/Thread")
        self.edges += [(self.main, f"app.Main.{name}", target) for name, target in statics.items()]
        dump.trace(1, ("app/Main", "work"))
        dump.root(8, self.thread, 1, 1)
        local, self.handle = chance.sample(objects, 2)
        dump.root(3, local, 1, 0)
        dump.root(7, self.handle)
        self.edges.append((self.thread, "app.Main.work", local))
        self.path = scratch() / "random.hprof"
        self.path.write_bytes(dump.whole())
        rows = heapsift_json("sql", self.path, "SELECT address, shallow FROM objects")["rows"]
        self.sizes = {row["address"]: row["shallow"] for row in rows}
        self.strong = self.reach()
        self.live = self.strong | self.reach(more=self.weak)

    def add(self, address, kind, targets):
        if kind == WEAK:
            self.dump.new(kind, at=address, referent=targets[0])
            self.weak += [(address, None, targets[0])] if targets[0] else []
        elif kind == ARRAY:
            # The writer gives an array the next free address.
            last, self.dump.last_id = self.dump.last_id, address - 0x48
            self.dump.array(*targets)
            self.dump.last_id = last
            self.edges += [(address, None, target) for target in targets if target]
        else:
            self.dump.new(kind, at=address, **dict(zip(FIELDS, targets)))
            self.edges += [(address, f"{dotted(kind)}.{name}", to) for name, to in zip(FIELDS, targets) if to]

    def reach(self, gone=(), cut=(), more=(), edges=None):
        roots = {self.main, self.thread} | (set() if "monitor" in cut else {self.handle})
        seen, size = roots - set(gone), -1
        while size != len(seen):
            size = len(seen)
            seen |= {target for source, owner, target in [*(edges or self.edges), *more]
                     if source in seen and owner not in cut and target not in gone}
        return seen

    @functools.lru_cache(maxsize=None)
    def freed(self, *gone):
        """A weaker chain does not keep what a stronger one reaches."""
        edges = [edge for edge in self.edges if edge[0] in self.strong or edge[2] not in self.strong]
        weak = [edge for edge in self.weak if edge[2] not in self.strong]
        return self.live - self.reach(gone, more=weak, edges=edges)

    def instances(self, kind):
        return [address for address in self.kinds if self.kinds[address] == kind and address in self.live]

    def some(self, among, count):
        objects = sorted(among & self.kinds.keys())
        return self.chance.sample(objects, min(count, len(objects)))


@functools.lru_cache(maxsize=None)
def heaps():
    return [RandomHeap(seed) for seed in SEEDS]


class Retained(unittest.TestCase):
    def check(self, heap, gone, *arguments):
        report, freed = heapsift_json("retained", heap.path, *arguments, "--top", 0), heap.freed(*gone)
        self.assertEqual((report["objects"], report["retained"]), (len(freed), sum(heap.sizes[each] for each in freed)))
        self.assertEqual({row["class"]: row["instances"] for row in report["rows"]},
                         Counter(dotted(heap.kinds[each]) for each in freed))
        return len(freed) > len(set().union(*map(heap.freed, gone)))

    def test_it_is_what_no_root_reaches_without_them(self):
        shared = 0
        for heap in heaps():
            for count in (1, 3, 8):
                gone = heap.some(set(heap.kinds), count)
                shared += self.check(heap, gone, *map(hex, gone))
            shared += self.check(heap, heap.instances("app/A"), "--class", "app.A")
        self.assertGreater(shared, 5, "the sets should free more than their members do one by one")

    def test_in_mats_model_any_reference_retains(self):
        for heap in heaps():
            gone = heap.some(heap.live, 4)
            report = heapsift_json("retained", heap.path, *map(hex, gone), "--model", "mat",
                                   "--index", f"{heap.path}.mat")
            # There, an array's class goes with its last instance.
            rows = [row for row in report["rows"] if row["class"] != "java.lang.Class"]
            self.assertEqual({row["class"]: row["instances"] for row in rows},
                             Counter(dotted(heap.kinds[each]) for each in heap.live - heap.reach(gone, more=heap.weak)))

    def test_sql_has_the_same_objects(self):
        for heap in heaps():
            for argument, gone in [("(SELECT group_concat(address) FROM instances('app.B'))", heap.instances("app/B")),
                                   ("'app.C'", heap.instances("app/C"))]:
                rows = heapsift_json("sql", heap.path, f"SELECT address FROM retained({argument})")["rows"]
                self.assertCountEqual([row["address"] for row in rows], heap.freed(*gone))


class Holders(unittest.TestCase):
    def check_holders(self, heap, report, targets, excluded=()):
        owners = [holder["owner"] for holder in report["holders"]]
        self.assertEqual(len(owners), len(set(owners)))
        self.assertFalse(heap.reach(cut=[*excluded, *owners]) & targets, "cutting them all frees it")
        for holder in report["holders"]:
            others = [*excluded, *set(owners) - {holder["owner"]}]
            self.assertTrue(heap.reach(cut=others) & targets, "each alone keeps it")
            self.check_chain(heap, holder["chain"], targets, excluded)
        return len(owners)

    def check_chain(self, heap, chain, targets, cut):
        path = [int(step["address"], 16) for step in chain]
        self.assertIn(path[0], (heap.main, heap.thread, heap.handle))
        self.assertIn(path[-1], targets)
        left = {(source, target) for source, owner, target in heap.edges if owner not in cut}
        self.assertLessEqual({pair for pair, step in zip(zip(path, path[1:]), chain[1:]) if not step.get("note")}, left)

    def test_cutting_all_holders_frees_the_object_and_none_is_needless(self):
        counts = Counter()
        for heap in heaps():
            for target in heap.some(heap.live, 6) + [heap.handle]:
                counts[self.check_holders(heap, heapsift_json("paths", heap.path, hex(target), "--all"), {target})] += 1
        self.assertLessEqual({1, 2, 3}, counts.keys())

    def test_exclude_answers_as_if_the_fields_were_null(self):
        answers = Counter()
        for heap in heaps():
            owners = sorted({owner for _, owner, _ in heap.edges if owner})
            for target in heap.some(heap.strong, 5):
                cut = heap.chance.sample(owners, 4)
                report = heapsift_json("paths", heap.path, hex(target), *(f"--exclude={name}" for name in cut))
                self.assertEqual(report["freed"], target not in heap.reach(cut=cut))
                if not report["freed"]:
                    self.check_chain(heap, report["chain"], {target}, cut)
                answers[report["freed"]] += 1
        self.assertGreater(min(answers[True], answers[False]), 10)

    def test_the_instances_of_a_class(self):
        for heap in heaps():
            cut = ["app.A.x", "app.Main.s0"]
            report = heapsift_json("paths", heap.path, "--class", "app.D", "--exclude", "A.x", "--exclude", "Main.s0")
            targets = set(heap.instances("app/D"))
            self.check_holders(heap, report, targets, cut)
            if targets <= heap.strong:
                self.assertEqual(report["freed_instances"], len(targets - heap.reach(cut=cut)))

    def test_a_loader_has_all_its_pins(self):
        dump = shop()
        dump.define("shop/Audit", statics={"last": dump.new("shop/Order")})
        path = scratch() / "shop.hprof"
        path.write_bytes(dump.whole())
        pin, = heapsift_json("loaders", path)["pins"]
        owners = [holder["owner"] for holder in pin["holders"]]
        self.assertLessEqual({"shop.Audit.last", "shop.Shop.byId", "shop.Shop.current", "shop.Shop.main"}, set(owners))
        for left in (0, 1):
            report = heapsift_json("paths", path, pin["chain"][-1]["address"],
                                   *(f"--exclude={name}" for name in owners[left:]))
            self.assertEqual(report["freed"], left == 0)

    def test_a_long_list_is_searched_to_its_end(self):
        """Each link that is looked at takes a scan, until the references are inverted."""
        dump = Dump()
        dump.define("java/lang/Class")
        dump.define(JDK, "x y")
        links = [dump.new_id() for _ in range(120)]
        for place, link in enumerate(links):
            dump.new(JDK, at=link, x=links[min(place + 1, 119)], y=links[max(place - 1, 0)])
        dump.define("app/Main", statics={"head": links[0], "tail": links[-1]})
        path = scratch() / "list.hprof"
        path.write_bytes(dump.whole())
        report = heapsift_json("paths", path, hex(links[1]), "--all")
        self.assertEqual([holder["owner"] for holder in report["holders"]], ["app.Main.head", "app.Main.tail"])

    def test_a_mistyped_field_is_refused(self):
        heap = heaps()[0]
        self.assertIn("did you mean 'Main.s0'",
                      heapsift("paths", heap.path, hex(heap.handle), "--exclude", "Mian.s0", status=2).stderr)


class DominatorsOf(unittest.TestCase):
    def test_it_is_the_nearest_dominator_outside_the_jdk(self):
        for heap in heaps():
            for kind in (JDK, "app/A"):
                candidates = [each for each in heap.live if heap.kinds.get(each) not in (kind, JDK, WEAK, ARRAY)]
                instances, expected, retained = heap.instances(kind), Counter(), Counter()
                for instance in instances:
                    above = [each for each in candidates if instance in heap.freed(each)]
                    nearest = min(above, key=lambda each: len(heap.freed(each)), default=None)
                    name = {None: None, heap.main: "java.lang.Class", heap.thread: "java.lang.Thread"}.get(
                        nearest, dotted(heap.kinds.get(nearest, "")))
                    expected[name] += 1
                    if not any(instance in heap.freed(other) for other in instances if other != instance):
                        retained[name] += sum(heap.sizes[each] for each in heap.freed(instance))
                rows = heapsift_json("dominators", heap.path, "--of", dotted(kind), "--top", 0)["rows"]
                self.assertEqual({row["class"]: (row["instances"], row["retained"]) for row in rows},
                                 {name: (count, retained[name]) for name, count in expected.items()})


class DeepNesting(unittest.TestCase):
    def test_a_chain_of_loaders_is_summed_up_and_retained_once(self):
        dump = Dump()
        dump.define("java/lang/Class")
        dump.define("java/lang/ClassLoader", "parent")
        dump.define("app/Loader", super="java/lang/ClassLoader")
        loader = 0
        for _ in range(100):
            loader = dump.new("app/Loader", parent=loader)
        dump.define("app/Main", statics={"last": loader})
        dump.root(5, dump.class_id("app/Main"))
        path = saved(dump.whole())
        each = heapsift_json("instances", path, "app.Loader")["rows"][0]["shallow"]
        report = heapsift_json("loaders", path)
        self.assertEqual([row["count"] for row in report["loaders"]], [1] * 21 + [80])
        self.assertEqual([report["loaders"][-1]["retained"], report["pins"][0]["retained"]], [100 * each] * 2)
        self.assertEqual(len(heapsift_json("loaders", path, "--top", 0)["loaders"]), 101)

    def test_rows_leave_out_their_sizes_rather_than_walk_the_same_wrappers_for_each(self):
        dump, wrapper = shop(), "java/util/Collections$UnmodifiableCollection"
        dump.define(wrapper, "c")
        inner = dump.new("java/util/ArrayList", elementData=dump.array(dump.array()), size=1)
        for _ in range(3000):
            inner = dump.new(wrapper, c=inner)
        dump.root(0xFF, inner)
        lines = heapsift("instances", saved(dump.whole()), dotted(wrapper), "--top", 2000).stdout.splitlines()
        ends = [line.split("UnmodifiableCollection")[1] for line in lines if "0x" in line]
        self.assertEqual((len(ends), ends[0], set(ends)), (2000, ", size 1", {", size 1", ""}))
