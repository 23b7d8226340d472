"""The explorer's server: its answers, guards and limits. The page has tests of its own, in a browser."""

import json
import re
import shlex
import stat
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import vault
from support import FIXTURES, heapsift, heapsift_json, scratch, wait_for
from support.serving import Explorer
from vault import at

LOG = FIXTURES / "gclogs/17-g1-leak.log.gz"
ENDLESS = json.dumps({"query": vault.ENDLESS})


class Served(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.explorer = Explorer(vault.dump())
        cls.addClassCleanup(cls.explorer.close)

    def refusal(self, command, **arguments):
        response = self.explorer.request(f"api/{command}", json.dumps(arguments))
        self.assertEqual(response.status, 400, response.text)
        return response.text


class Answers(Served):
    def test_the_command_that_is_shown_gives_the_same_answer(self):
        for command, arguments in [
            ("analyze", {}), ("histogram", {"class": "java.*", "by": "package"}), ("threads", {"show-values": True}),
            ("paths", {"address": at("bank"), "all": True, "exclude": ["vault.Vault.bank", "vault.Vault.keys"]}),
            ("retained", {"address": [at("keys"), at("owner")]}), ("object", {"address": "java.util.HashMap$Node"}),
            ("sql", {"query": "-- it's\nSELECT 'a \"b\" $HOME' AS text", "top": 1}), ("strings", {"text": "--top"}),
        ]:
            with self.subTest(command):
                _, name, *words = shlex.split(self.explorer.ask(command, "html", **arguments)["command"])
                self.assertEqual(json.loads(heapsift(name, "--format=json", *words).stdout),
                                 self.explorer.ask(command, **arguments))

    def test_every_question_that_is_offered_can_be_asked(self):
        needs = {"paths": {"class": "String"}, "object": {"address": at("owner")}, "retained": {"class": "String"},
                 "instances": {"pattern": "String"}, "strings": {"text": "a"}, "sql": {"query": "SELECT 1"}}
        commands = json.loads(self.explorer.request("api/session").text)["commands"]
        self.assertLessEqual({"analyze", "overview", "waste", *needs}, set(commands))
        with ThreadPoolExecutor(4) as pool:
            for answer in pool.map(lambda name: self.explorer.ask(name, "html", **needs.get(name, {})), commands):
                self.assertIn("<h1", answer["html"])

    def test_text_from_the_heap_stays_text(self):
        for command, arguments in ("object", {"address": at("hostile")}), ("strings", {"text": vault.HOSTILE}):
            page = self.explorer.ask(command, "html", **arguments)["html"]
            self.assertIn("img src=x onerror", page)
            self.assertNotIn("<img", page)

    def test_a_closed_connection_cancels_its_question(self):
        connections = [self.explorer.send(f"api/sql?id={number}", ENDLESS) for number in range(1, 9)]
        try:
            wait_for(lambda: all(self.explorer.progress(number)["total"] > vault.ENTRIES for number in range(1, 9)))
            self.assertEqual(self.explorer.request("api/histogram", "{}").status, 429)
        finally:
            for connection in connections:
                connection.close()
        wait_for(lambda: not any(self.explorer.progress(number)["phase"] for number in range(1, 9)))
        wait_for(lambda: self.explorer.request("api/histogram", "{}").status == 200)


class Guards(Served):
    def test_it_listens_on_loopback_alone(self):
        listening = [words[1] for table in ("tcp", "tcp6") if Path("/proc/net", table).exists()
                     for words in map(str.split, Path("/proc/net", table).read_text().splitlines())
                     if words[3] == "0A" and words[1].endswith(f":{self.explorer.port:04X}")]
        self.assertEqual(listening, [f"0100007F:{self.explorer.port:04X}"])

    def test_every_path_needs_the_token(self):
        token = self.explorer.prefix.strip("/")
        self.assertRegex(token, "^[0-9a-f]{32}$")
        wrong = token[:-1] + ("0" if token[-1] != "0" else "1")
        for prefix in "/", f"/{wrong}/", f"/{token[:-1]}/", f"/{token}0/":
            for path in "", "explorer.js", "api/session":
                self.assertEqual(self.explorer.request(prefix + path).status, 403, prefix + path)
            self.assertEqual(self.explorer.request(f"{prefix}api/histogram", "{}").status, 403)

    def test_host_and_origin(self):
        own = f"127.0.0.1:{self.explorer.port}"
        for status, host, origin in [
            (200, own, None), (200, own, f"http://{own}"), (200, "localhost:9000", "http://localhost:9000"),
            (403, "example.invalid", None), (403, "127.0.0.1.example.invalid", None), (403, "", None),
            (403, "localhost:80@example.invalid", None), (403, own, "null"), (403, own, "http://example.invalid"),
            (403, own, "http://127.0.0.1:1"), (403, "example.invalid", "http://example.invalid"),
        ]:
            headers = {"Host": host, **({"Origin": origin} if origin else {})}
            self.assertEqual(self.explorer.request("api/session", **headers).status, status, headers)

    def test_responses_stay_in_the_page(self):
        for path in "", "api/session", "/":
            headers = self.explorer.request(path).headers
            self.assertRegex(headers["Content-Security-Policy"], "default-src 'none'; script-src 'self';")
            self.assertEqual((headers["Referrer-Policy"], headers["Cache-Control"], headers["X-Content-Type-Options"]),
                             ("no-referrer", "no-store", "nosniff"))
            self.assertIsNone(headers["Access-Control-Allow-Origin"])

    def test_no_file_is_served_named_or_written(self):
        dump, target = vault.dump(), str(scratch() / "written")
        for path in dump.name, f"../{dump.name}", f"..%2f..{dump}", f"./{dump}":
            self.assertEqual(self.explorer.request(path).status, 404, path)
        for command in "redact", "export", "extract", "baseline", "run", "watch", "capture", "explore", "mcp":
            self.assertEqual(self.explorer.request(f"api/{command}", "{}").status, 404, command)
        for name in "output", "index", "knowledge", "format":
            self.assertIn("there is no argument", self.refusal("analyze", **{name: target}))
        for name in "dump", "baseline", "gc-log":
            self.assertIn("cannot name a file", self.refusal("analyze", **{name: str(dump)}))
        self.assertIn("start the explorer with", self.refusal("gc", log=str(LOG)))
        self.assertIn("no class matches", self.refusal("instances", pattern=f"--output={target}"))
        for query in f"ATTACH '{target}' AS other", f"VACUUM INTO '{target}'", "CREATE TABLE t(x)", \
                "PRAGMA temp_store = 0", f"SELECT load_extension('{target}')", f"SELECT writefile('{target}', 'x')", \
                f"SELECT 1; ATTACH '{target}' AS other":
            self.assertRegex(self.refusal("sql", query=query),
                             "read-only|not authorized|no such function|one statement")
        self.assertEqual(list(Path(target).parent.iterdir()), [])

    def test_limits(self):
        self.assertEqual(self.explorer.request("api/sql", method="POST", Content_Length="65537").status, 413)
        self.assertEqual(self.explorer.request("api/sql", "{}".ljust(65536)).text, "'query' is missing")
        self.assertEqual(self.explorer.request("api/session", method="DELETE").status, 405)
        self.assertEqual(self.explorer.request("api/histogram").status, 405)
        for body in "[]", "{", "{} x", "[" * 5000:
            self.assertIn("JSON object", self.explorer.request("api/histogram", body).text)
        for top in 0, 10001:
            self.assertIn("from 1 to 10000", self.refusal("histogram", top=top))
        self.assertIn("whole number", self.refusal("histogram", top=1.5))
        self.assertIn("lower 'depth'", self.refusal("dominators", depth=4, top=100))
        self.assertIn("too big", self.refusal("sql", query="SELECT zeroblob(500000000)"))
        self.assertEqual(len(self.explorer.ask("sql", query="SELECT address FROM objects")["rows"]), 100)


class Starting(unittest.TestCase):
    def test_a_baseline_and_a_log(self):
        dump, earlier = vault.write(), scratch() / "baseline.json"
        heapsift("baseline", FIXTURES / "demo/orders.hprof.gz", "--index", scratch() / "index.db", "-o", earlier)
        evidence = "--gc-log", LOG, "--baseline", earlier, "--app-package", "vault"
        with Explorer(dump, *evidence) as explorer:
            self.assertEqual(explorer.ask("gc"), heapsift_json("gc", LOG))
            self.assertEqual(explorer.ask("diff"), heapsift_json("diff", earlier, dump, *evidence[-2:]))
            self.assertEqual(explorer.ask("analyze"), heapsift_json("analyze", dump, *evidence))
            self.assertGreater(explorer.ask("sql", query="SELECT count(*) AS n FROM gc_events")["rows"][0]["n"], 0)

    def test_a_server_gets_the_tunnel_and_ends_amid_a_question(self):
        explorer = Explorer(vault.dump())
        try:
            taken = heapsift("explore", vault.dump(), "--port", explorer.port, status=None)
            connection = explorer.send("api/sql?id=1", ENDLESS)
            self.addCleanup(connection.close)
            wait_for(lambda: explorer.progress(1)["phase"])
        finally:
            errors = explorer.close()
        self.assertIn(f"ssh -N -L {explorer.port}:127.0.0.1:{explorer.port} ", errors)
        self.assertIn(f"cannot listen on port {explorer.port}", taken.stderr)

    def test_bad_inputs_fail_at_the_start(self):
        for words in ["missing.hprof"], ["-"], [vault.dump(), "--gc-log", "missing.log"]:
            self.assertEqual(heapsift("explore", *words, status=2).stdout, "")

    def test_the_browser_gets_the_token_through_a_private_file(self):
        home, folder = scratch(), scratch()
        browser, seen = folder / "browser", folder / "seen"
        browser.write_text(f'#!/bin/sh\necho "$@" > {seen}.new && mv {seen}.new {seen}\n')
        browser.chmod(0o700)
        with Explorer(vault.dump(), BROWSER=str(browser), HOME=str(home)) as explorer, Explorer(vault.dump()) as other:
            self.assertNotEqual(explorer.prefix, other.prefix)
            wait_for(seen.exists)
            file = Path(seen.read_text().strip())
            self.assertEqual(re.findall("url=(.*)'", file.read_text()), [explorer.url])
            self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)], [0o600, 0o700])
            explorer.request("")
            wait_for(lambda: not any(home.iterdir()))

    def test_a_damaged_index_is_built_again(self):
        dump = vault.write()
        query = "SELECT sum(address) FROM objects"
        expected = heapsift_json("sql", dump, query)
        index = dump.with_name(f"{dump.name}.heapsift.db")
        data = bytearray(index.read_bytes())
        # Objects lie 72 bytes apart, and a chunk of their column holds each one's distance from its first.
        place = data.rindex(b"".join((72 * step).to_bytes(3, "little") for step in range(100, 110)))
        data[place] ^= 1
        index.write_bytes(data)
        with Explorer(dump) as explorer:
            self.assertEqual(explorer.ask("sql", query=query), expected)
        self.assertTrue(index.read_bytes() != data)
