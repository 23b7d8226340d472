"""A user's knowledge packs, and whose code a package is."""

import contextlib
import functools
import sqlite3
import unittest

from support import ROOT, heapsift, heapsift_json, javac, jdk, run, scratch

COLLECTION = """
collections:
  - {class: com.acme.parcels.Parcels$Belt, kind: queue, parts: front, size: riding}
  - {class: com.acme.parcels.Parcels$Link, kind: node, parts: onward, elements: load}
"""
BOUND = """
bounds:
  - {class: com.acme.parcels.Parcels$Belt, limit: quota, setting: belt.quota, fix: Lower `belt.quota`.}
"""
CAUSE = """
causes:
  - held_by: com.acme.parcels.Parcels.belt
    when: com.acme.parcels.Parcels$Belt.sweeps == false
    means: leak
    sure: true
    says: Nothing sweeps the belt, which has {count} parcels.
    if_leak: Turn on the sweeper of {owner}.
"""


@functools.lru_cache(maxsize=None)
def dump_of(how, package="com.acme.parcels", from_jar=False):
    folder = scratch()
    source = (ROOT / "tests/verdict/Parcels.java").read_text().replace("com.acme.parcels", package)
    (folder / "Parcels.java").write_text(source)
    javac(folder / "Parcels.java", into=folder / "classes")
    if from_jar:
        run(jdk() / "bin/jar", "cf", "app.jar", "-C", "classes", ".", cwd=folder)
    run(jdk() / "bin/java", "-Xmx16m", "-XX:+UseSerialGC", "-XX:+HeapDumpOnOutOfMemoryError",
        "-XX:HeapDumpPath=a.hprof", "-XX:+ExitOnOutOfMemoryError", "-cp", "app.jar" if from_jar else "classes",
        f"{package}.Parcels", how, cwd=folder, status=3)
    return folder / "a.hprof"


def pack(text, **options):
    path = scratch() / "acme.yaml"
    path.write_text(text, **options)
    return path


def analyze(*packs):
    return heapsift_json("analyze", dump_of("belt"), *[word for text in packs for word in ("--knowledge", pack(text))])


def rules(report):
    return [row["rule"] for row in report["verdict"]["rules"]]


class Packs(unittest.TestCase):
    def test_a_collection_a_bound_and_a_cause_come_from_a_pack_alone(self):
        self.assertIn("linked", analyze()["suspects"][0]["summary"])
        report = analyze(COLLECTION + BOUND + CAUSE)
        self.assertRegex(report["suspects"][0]["summary"], r"^Parcels\$Belt of [\d,]+ Parcels\$Parcel")
        evidence = " ".join(report["verdict"]["evidence"])
        self.assertIn("of the 1,234,567 that `belt.quota` allows", evidence)
        self.assertRegex(evidence, r"Nothing sweeps the belt, which has [\d,]+ parcels")

    def test_each_decides_the_verdict_and_gives_the_fix(self):
        bounded, swept = analyze(COLLECTION, BOUND)["verdict"], analyze(COLLECTION, CAUSE)["verdict"]
        self.assertEqual((bounded["kind"], bounded["advice"][0]), ("overflow", "Lower `belt.quota`."))
        self.assertEqual((swept["kind"], swept["confidence"]), ("leak", "high"))
        self.assertEqual(swept["advice"][0], "Turn on the sweeper of `Parcels.belt`.")

    def test_a_pack_for_another_version_says_nothing(self):
        other = analyze(COLLECTION, BOUND.replace("limit: quota", "limit: ration"),
                        CAUSE.replace("sweeps ==", "swept =="))
        self.assertEqual(rules(other), rules(analyze(COLLECTION)))

    def test_the_index_follows_the_packs_and_names_them(self):
        plain = analyze()
        analyze(COLLECTION + CAUSE)
        with contextlib.closing(sqlite3.connect(f"{dump_of('belt')}.heapsift.db")) as index:
            packs = [row[0] for row in index.execute("SELECT subject FROM facts WHERE name = 'pack'")]
        self.assertEqual(packs[-1], "acme.yaml")
        self.assertIn("jdk", packs)
        self.assertEqual(analyze(), plain)

    def test_the_suspects_own_chain_is_no_other_holder(self):
        advice = heapsift_json("analyze", dump_of("belt"))["verdict"]["advice"]
        self.assertNotIn("also kept alive", " ".join(advice))

    def test_as_windows_saves_it(self):
        saved = pack((COLLECTION + BOUND).replace("kind", "Kind").replace("\n", "\r\n"), encoding="utf-8-sig")
        self.assertEqual(heapsift_json("analyze", dump_of("belt"), "--knowledge", saved), analyze(COLLECTION + BOUND))

    def test_a_mistake_is_refused_with_its_line(self):
        for text, words in {
            "": ":1: the knowledge pack is empty",
            "version: 2": ":1: this release of heapsift reads knowledge packs of version 1",
            "\ncolections: []": ":2: unknown key 'colections'",
            "fields:\n  thread_nam: a.B.c": ":2: unknown key 'thread_nam' in fields; did you mean 'thread_name'?",
            "fields:\n  wrapped: delegate": ":2: name the field 'delegate' with the class that declares it",
            "collections:\n  - {class: a.B, kind: bag}": ":2: 'kind' takes one of",
            "collections:\n  - {class: a.*.B, kind: list}": ":2: in 'a.*.B', a * may stand only at the end",
            "bounds:\n  - {class: a.B, limit: most}": ":2: a bound needs 'setting'",
            "causes:\n  - {if_leak: Fix it.}": ":2: a cause needs a key such as 'held_by'",
            "causes:\n  - held_by: a.B.c\n    when: a.B.open = true": ":3: 'when' takes a test",
            "causes:\n  - held_by: a.B.c\n    when: a.B.state > OPEN": ":3: 'when' takes a test",
            "causes:\n  - held_by: a.B.c\n    when: a.B.open == no": ":3: 'when' takes a test",
            "causes:\n  - held_by: a.B.c\n    when: a.B.size == a.B.limit": ":3: 'when' takes a test",
        }.items():
            with self.subTest(words):
                path = pack(text)
                self.assertIn(f"{path}{words}", heapsift("analyze", "none.hprof", "--knowledge", path, status=2).stderr)


class ApplicationPackages(unittest.TestCase):
    def test_renaming_the_package_changes_no_verdict(self):
        expected = heapsift_json("analyze", dump_of("labels"))
        self.assertEqual(expected["verdict"]["kind"], "overflow")
        for package, from_jar in ("org.apache.acme", False), ("org.apache.acme", True), ("com.sun.acme", True):
            with self.subTest(package, from_jar=from_jar):
                report = heapsift_json("analyze", dump_of("labels", package, from_jar))
                self.assertEqual((report["verdict"]["kind"], rules(report)), ("overflow", rules(expected)))

    def test_the_user_has_the_last_word(self):
        self.assertIn("named_bound", rules(heapsift_json("analyze", dump_of("labels"), "--app-package", "com.acme.*")))
        foreign = heapsift_json("analyze", dump_of("labels"), "--app-package", "com.other")
        self.assertNotIn("named_bound", rules(foreign))
        refused = heapsift("analyze", dump_of("labels"), "--app-package", "a/b", status=2)
        self.assertIn("takes a package", refused.stderr)
