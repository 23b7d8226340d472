"""Build tools and launch scripts start the VM as they start java. These run only with HEAPSIFT_THOROUGH."""

import os
import shutil
import unittest

from machines import vm
from support import BUILD, FIXTURES, THOROUGH, jdk, run, scratch

QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SCRIPT = """
import json, re, threading
from java.lang import System
found = []
worker = threading.Thread(target=lambda: found.extend(re.findall(r"\\d+", "a1 b22")))
worker.start()
worker.join()
print(json.dumps([found, System.getProperty("java.vm.name")]))
"""


@unittest.skipUnless(THOROUGH, "HEAPSIFT_THOROUGH is not set")
class Tools(unittest.TestCase):
    def setUp(self):
        self.project = shutil.copytree(FIXTURES / "vm/tools", scratch() / "project")
        self.java = self.project / "vm-home/bin/java"
        vm("--create-home=vm-home", cwd=self.project)

    def tool(self, name, *arguments, path=BUILD, status=0):
        if not shutil.which(name):
            self.skipTest(f"{name} is not installed; run scripts/install-packages build-tools")
        environment = {**os.environ, "JAVA_HOME": str(jdk(17)), "PATH": f"{path}:{os.environ['PATH']}",
                       "MAVEN_OPTS": QUICK, "ANT_OPTS": QUICK, "HOME": str(self.project)}
        return run(name, *arguments, cwd=self.project, env=environment, status=status, timeout=900).stdout

    def test_surefire_runs_junit_5_and_a_budget_gates_it(self):
        repository = self.project / "repository"
        run("cp", "-rs", "/usr/share/maven-repo", repository)
        maven = ("mvn", "-B", "--offline", f"-Dmaven.repo.local={repository}", "test", f"-Djvm={self.java}")
        self.assertIn("Tests run: 2, Failures: 0", self.tool(*maven, "-DargLine=-Xmx64m -XX:+TrackObjects"))
        failed = self.tool(*maven, "-DargLine=-Xmx64m -XX:+TrackObjects -Dleak=true", status=1)
        self.assertIn("Tests run: 2, Failures: 1", failed)
        self.assertIn("OrderService.byId", failed)

    def test_ant_forks_junit(self):
        self.assertIn("Tests run: 2, Failures: 0, Errors: 0", self.tool("ant", f"-Djvm={self.java}"))

    def test_jythons_launch_script_finds_it_on_the_path(self):
        printed = self.tool("jython", "-Dpython.cachedir.skip=true", "-c", SCRIPT, path=self.java.parent)
        self.assertEqual(printed, '[["1", "22"], "heapsift-vm"]\n')
