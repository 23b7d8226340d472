"""The command line is java's, and so are its messages and exit statuses."""

import os
import re
import signal
import subprocess
import unittest

from machines import RELEASE, hotspot, outcome, vm
from support import HEAPSIFT_VM, ROOT, jdk, run, scratch

SOURCE = """package app;
public class Main {
    public static void main(String[] args) throws Exception {
        boolean asserts = false;
        assert asserts = true;
        System.out.println(java.util.List.of(args) + " " + System.getProperty("key") + " " + asserts
            + " " + Main.class.getModule().getName());
        if (args.length == 0) return;
        if (args[0].equals("exit")) System.exit(42);
        if (args[0].equals("heap")) System.out.println(Math.round(Runtime.getRuntime().maxMemory() / 1e7));
        if (args[0].equals("loader")) System.out.println(Main.class.getClassLoader() + " " + Main.class.getPackage());
        if (args[0].equals("verbose")) java.lang.management.ManagementFactory.getMemoryMXBean().setVerbose(true);
        if (args[0].equals("library")) System.load(args[1]);
        if (!args[0].equals("wait")) return;
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("waiting");
        Thread.sleep(600_000);
    }
}
class Other {}
"""


class Launcher(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = scratch()
        (cls.folder / "Main.java").write_text(SOURCE)
        (cls.folder / "module-info.java").write_text("module shop { requires java.management; }")
        (cls.folder / "lib").mkdir()
        tools = jdk(RELEASE) / "bin"
        run(tools / "javac", "-d", "classes", "Main.java", "module-info.java", cwd=cls.folder)
        run(tools / "jar", "cfe", "lib/app.jar", "app.Main", "-C", "classes", ".", cwd=cls.folder)
        (cls.folder / "lib[1]").symlink_to("lib")

    def test_same_as_java(self):
        for line in ("-cp classes app.Main a b", "-cp nowhere:lib/app.jar -Dkey=a=b -ea app.Main",
                     "-cp lib/* -ea:app... app.Main exit", "-cp lib[1]/* app.Main",
                     "-cp classes -ea -da:app.Main -Dkey app.Main", "-jar lib/app.jar -x", "-p lib -m shop",
                     "--module-path=classes -m shop/app.Main",
                     "-cp classes Missing", "-cp classes app.Other", "-jar no.jar", "-Xfoo app.Main",
                     "-XX:+Foo app.Main", "Main.java source", "-p lib --module=shop a",
                     "-Xbootclasspath/a:none:classes app.Main loader", "-Xbootclasspath/a:lib/app.jar app.Main loader",
                     "-XX:+Foo -Xfoo -XX:+IgnoreUnrecognizedVMOptions -cp classes app.Main",
                     "-XX:+AlwaysPreTouch -Xmx16m -XX:ReservedCodeCacheSize=64m -XX:ThreadStackSize=512 -jar lib/app.jar",
                     "-XX:MaxRAM=1g -XX:MaxRAMPercentage=37.5 -jar lib/app.jar heap",
                     "-XX:MaxRAM=200m -jar lib/app.jar heap", "-XX:MaxRAM=300m -jar lib/app.jar heap"):
            with self.subTest(line):
                ours, theirs = (outcome(machine, *line.split(), cwd=self.folder) for machine in (vm, hotspot))
                self.assertEqual(ours, theirs)

    def same_as_java(self, *arguments, **variables):
        environment = {**os.environ, "JAVA_HOME": str(jdk(RELEASE)), **variables}
        ours, theirs = (outcome(machine, *arguments, cwd=self.folder, env=environment) for machine in (vm, hotspot))
        self.assertEqual(ours, theirs)
        return ours[1]

    def test_argument_files(self):
        (self.folder / "options").write_bytes(b'# a comment\r\n-cp "class\\\n    es" # another\n-Dkey=\'a b\\t"\'c\r\n')
        (self.folder / "main").write_text('app.Main "" lost#comment\n"open quote\n@options c:\\d')
        self.assertIn("a b\t\"c", self.same_as_java("@options", "@main", "@options")[0])
        self.same_as_java("-cp", "classes", "@@Main")
        (self.folder / "marked").write_text("-jar lib/app.jar", encoding="utf-8-sig")
        self.assertEqual(vm("@marked", cwd=self.folder).stdout, "[] null false null\n")
        (self.folder / "wide").write_text("-jar lib/app.jar", encoding="utf-16")
        self.assertIn("wide has NUL bytes", self.refusal("@wide"))
        self.assertIn("missing", self.refusal("@missing"))

    def test_options_from_the_environment(self):
        program = ["-cp", "classes", "app.Main", "heap"]
        self.assertEqual(self.same_as_java(*program, JAVA_TOOL_OPTIONS="-Xmx64m -Dkey='a b'"),
                         ["[heap] a b false null", "6"])
        self.same_as_java("-Xmx32m", *program, JDK_JAVA_OPTIONS='-Xmx64m "-Dkey=a b" --add-modules java.sql')
        self.same_as_java("-Xmx32m", *program, _JAVA_OPTIONS="-Xmx64m")
        self.assertIn("may hold only options", self.refusal("app.Main", env={"JDK_JAVA_OPTIONS": "-jar x.jar"}))
        self.assertIn("Unmatched quote", self.refusal("app.Main", env={"JAVA_TOOL_OPTIONS": "-Dkey='a"}))

    def test_tuning_that_has_no_effect_is_warned_of(self):
        result = vm("-noverify", "-XX:G1ReservePercent=25", "-jar", "lib/app.jar", cwd=self.folder)
        self.assertEqual(result.stderr, "heapsift-vm warning: -XX:G1ReservePercent=25 has no effect here\n")

    def test_a_home_for_launch_scripts(self):
        home = scratch() / "it's home"
        vm(f"--create-home={home}")
        environment = {**os.environ, "JAVA_HOME": str(home)}
        version = run(home / "bin/java", "-version", env=environment).stderr.splitlines()
        self.assertEqual(version[0].split(".")[:2], hotspot("-version").stderr.split(".")[:2])
        self.assertIn("heapsift-vm", version[1])
        self.assertEqual(run(home / "bin/java", "-jar", "lib/app.jar", "a b", cwd=self.folder, env=environment).stdout,
                         "[a b] null false null\n")
        self.assertIn(f"java.home = {jdk(RELEASE).resolve()}\n",
                      run(home / "bin/java", "-XshowSettings:properties", "-version").stderr)
        self.assertEqual((home / "bin/javac").resolve(), (jdk(RELEASE) / "bin/javac").resolve())
        self.assertIn("File exists", self.refusal(f"--create-home={home}"))

    def refusal(self, *arguments, **options):
        return vm(*arguments, status=1, cwd=self.folder, **options).stderr

    def test_bad_options_are_named(self):
        for option, message in (("-Xmx1x", "-Xmx1x"), ("-Xmx1k", "at least 2.0 MB"),
                                ("-XX:MaxTenuringThreshold=16", "at most 15"),
                                ("-XX:+UseZGC", "UseZGC not supported"),
                                ("-XX:+UseShenandoahGC", "UseShenandoahGC not supported"),
                                ("-XX:-UseCompressedOops", "UseCompressedOops"), ("-XX:MaxRAMPercentage=101", "0 to 100"),
                                ("-XX:GC=magic", "magic"), ("-Xlog:gc=loud", "Invalid level 'loud'"),
                                ("-Xlog:gc:file=no/such", "no/such"),
                                ("-Xms2g -Xmx1g", "Initial heap size"),
                                ("-XX:+UseG1GC -XX:+UseSerialGC", "Multiple garbage collectors"),
                                ("-XX:MaxMetaspaceSize=100k", "Metaspace")):
            with self.subTest(option):
                self.assertIn(message, self.refusal(*option.split(), "-cp", "classes", "app.Main"))

    def test_a_java_home_that_is_no_jdk(self):
        self.assertIn("JAVA_HOME is /no/jdk", self.refusal("app.Main", env={"JAVA_HOME": "/no/jdk"}))

    def test_class_file_versions(self):
        folder = scratch()
        (folder / "app").mkdir()
        original = (self.folder / "classes/app/Main.class").read_bytes()
        newest = RELEASE + 44
        for version, flags in ((f"0000{newest + 1:04x}", []), (f"ffff{newest:04x}", []), ("ffff003c", []),
                               (f"ffff{newest:04x}", ["--enable-preview"])):
            (folder / "app/Main.class").write_bytes(original[:4] + bytes.fromhex(version) + original[8:])
            self.assertEqual(*(outcome(machine, *flags, "-cp", folder, "app.Main") for machine in (vm, hotspot)))

    def test_what_the_vm_lacks_is_named(self):
        self.assertRegex(self.refusal("-cp", "classes", "app.Main", "verbose"),
                         r"UnsatisfiedLinkError: '.*MemoryImpl\.setVerboseGC.*heapsift-vm lacks")
        self.assertIn("Main.java: invalid ELF header",
                      self.refusal("-cp", "classes", "app.Main", "library", self.folder / "Main.java"))

    def test_class_loading_is_logged(self):
        log = vm("-Xlog:class+load::tags", "-cp", "classes", "app.Main", cwd=self.folder).stdout
        self.assertIn("[class,load] java.lang.Object source: jrt:/java.base\n", log)
        self.assertIn(f"[class,load] app.Main source: file:{self.folder.resolve()}/classes/\n", log)

    def test_termination_runs_the_hooks(self):
        with subprocess.Popen([HEAPSIFT_VM, "-cp", "classes", "app.Main", "wait"], cwd=self.folder,
                              stdout=subprocess.PIPE, text=True,
                              env={**os.environ, "JAVA_HOME": str(jdk(RELEASE))}) as process:
            while process.stdout.readline() not in ("waiting\n", ""):
                pass
            process.terminate()
            self.assertEqual((process.stdout.read(), process.wait()), ("hook\n", 128 + signal.SIGTERM))

    def test_the_manual_names_only_options_that_exist(self):
        help_text = vm("--help").stdout
        names = set(re.findall(r"-XX:[+-]?(\w+)", (ROOT / "docs/vm.md").read_text()))
        foreign = {"UseZGC", "UseShenandoahGC", "TieredStopAtLevel", "AlwaysPreTouch", "G1ReservePercent"}
        self.assertGreater(len(names), 20)
        self.assertEqual([name for name in sorted(names - foreign) if name not in help_text], [])
