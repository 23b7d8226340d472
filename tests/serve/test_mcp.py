"""`heapsift mcp`, through the official SDK's client and message by message."""

import json
import os
import re
import shutil
import subprocess
import unittest

import vault
from support import FIXTURES, HEAPSIFT, IN_CI, ROOT, corpus, handmade, heapsift, heapsift_json, scratch
from support.scenarios import cases, dumps_of
from support.serving import PATIENCE
from vault import at

MODULES = ROOT / "build-npm/node_modules"
LOG = FIXTURES / "gclogs/17-g1-leak.log.gz"


class Client:
    """A conversation in lines of JSON."""

    def __init__(self, test, *command, **options):
        self.test = test
        self.process = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        encoding="utf-8", **options)
        test.addCleanup(self.close)

    def close(self):
        with self.process:
            try:
                rest, _ = self.process.communicate(timeout=PATIENCE)
            finally:
                self.process.kill()
        self.test.assertEqual((self.process.returncode, rest), (0, ""))

    def write(self, message):
        print(message if isinstance(message, str) else json.dumps(message), file=self.process.stdin, flush=True)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def texts(self, tool, is_error=False, **arguments):
        result = self.call({"name": tool, "arguments": arguments})
        self.test.assertEqual(result["isError"], is_error, result)
        return [block["text"] for block in result["content"]]

    def ask(self, tool, **arguments):
        return json.loads(self.texts(tool, **arguments)[0])

    def failure(self, tool, **arguments):
        return self.texts(tool, True, **arguments)[0]


class Sdk(Client):
    def __init__(self, test, *arguments):
        if not MODULES.exists():
            problem = "the MCP SDK is missing; run scripts/install-mcp-client"
            raise AssertionError(problem) if IN_CI else unittest.SkipTest(problem)
        super().__init__(test, "node", ROOT / "tests/serve/sdk/relay.cjs", HEAPSIFT, "mcp", *arguments,
                         env={**os.environ, "NODE_PATH": str(MODULES)})
        self.tools = {tool["name"]: tool for tool in self.read()["tools"]}

    def call(self, parameters):
        self.write(parameters)
        return self.read()


class Bare(Client):
    def __init__(self, test, *arguments):
        super().__init__(test, HEAPSIFT, "mcp", *arguments)

    def request(self, method, parameters=None):
        self.write({"jsonrpc": "2.0", "id": "a", "method": method, "params": parameters or {}})
        return self.read()

    def call(self, parameters):
        return self.request("tools/call", parameters)["result"]

    def tools(self):
        return {tool["name"]: tool["inputSchema"] for tool in self.request("tools/list")["result"]["tools"]}


class OfficialClient(unittest.TestCase):
    def test_it_lists_the_tools_and_reads_a_member_of_the_culprit(self):
        dump = shutil.copy(FIXTURES / "demo/orders.hprof.gz", scratch())
        client = Sdk(self, "--show-values")
        self.assertLessEqual({"analyze", "overview", "object", "paths", "retained", "sql", "strings", "gc", "diff"},
                             set(client.tools))
        self.assertIn("refs(source, target, via)", client.tools["sql"]["description"])
        self.assertNotIn("standard input", json.dumps(client.tools))
        self.assertEqual(client.tools["object"]["inputSchema"]["required"], ["dump", "address"])
        report = client.ask("analyze", dump=dump)
        self.assertEqual(report, heapsift_json("analyze", dump, "--show-values"))
        entry = client.ask("object", dump=dump, address=report["suspects"][0]["address"])["entries"][0]
        self.assertEqual(client.ask("object", dump=dump, address=entry["value_address"]),
                         heapsift_json("object", dump, entry["value_address"]))
        self.assertIn("no object starts", client.failure("object", dump=dump, address="0x8"))

    def test_from_a_real_program_to_the_fields_of_its_culprit(self):
        name, folder = "com.proseware.jobs.JobRunner", corpus("real")
        case, = (case for case in cases(folder=folder) if case["name"] == name)
        if not all(map(os.path.exists, case["classpath"].split(":"))):
            self.skipTest("Logback is missing; run scripts/install-packages libraries")
        dump = str(dumps_of([name], folder=folder) / f"{name}.hprof")
        client = Sdk(self, "--show-values")
        suspect = client.ask("analyze", dump=dump)["suspects"][0]
        self.assertRegex(suspect["owner"], case["culprit"])
        context = next(step for step in suspect["chain"] if step["class"].endswith(".LoggerContext"))
        cache = client.ask("object", dump=dump, address=context["address"])["fields"]["loggerCache"]
        entries = client.ask("object", dump=dump, address=cache, only="contents", skip=1000)["entries"]
        logger = client.ask("object", dump=dump, address=entries[0]["value_address"])
        self.assertEqual((logger["class"], logger["fields"]["name"], logger["fields"]["loggerContext"]),
                         ("ch.qos.logback.classic.Logger", entries[0]["key"], context["address"]))


class Tools(unittest.TestCase):
    def questions(self):
        """Each of these would show a secret."""
        objects = [{"address": address} for address in (at("owner"), at("word"), at("keys"), "vault.Vault")]
        queries = [f"SELECT string({at('word')})", f"SELECT field({at('owner')}, 'pin')"]
        return [*(("object", each) for each in objects), *(("sql", {"query": query}) for query in queries),
                ("strings", {"text": "hunter"}), ("instances", {"pattern": "Long", "top": 9, "skip": 6000})]

    def has_secret(self, client, tool, arguments):
        result = json.dumps(client.call({"name": tool, "arguments": arguments}))
        return any(secret in result for secret in vault.SECRETS)

    def test_contents_need_the_users_leave(self):
        allowed, hidden = Bare(self, vault.dump(), "--show-values"), Bare(self, vault.dump())
        for tool, arguments in self.questions():
            self.assertTrue(self.has_secret(allowed, tool, arguments), (tool, arguments))
            self.assertFalse(self.has_secret(hidden, tool, arguments), (tool, arguments))
        self.assertEqual(allowed.ask("object", address=at("bytes"))["elements"][0]["value"], ord("h"))
        self.assertNotIn("elements", hidden.ask("object", address=at("bytes")))
        self.assertIn("--show-values", hidden.failure("sql", query=f"SELECT field({at('bytes')}, '[0]')"))
        self.assertIn("only the user", hidden.failure("waste", show_values=True))
        self.assertEqual(set(allowed.tools()) - set(hidden.tools()), {"strings"})

        owner = hidden.ask("object", address=at("owner"))["fields"]
        self.assertEqual((owner["pin"], hidden.ask("object", address=owner["name"])["class"]),
                         ("(hidden long)", "java.lang.String"))
        for tool, schema in hidden.tools().items():
            self.assertNotIn("show-values", schema["properties"])
            if not schema["required"]:
                address = {"address": owner["name"]} if tool in ("paths", "retained") else {}
                self.assertFalse(any(secret in hidden.texts(tool, **address)[0] for secret in vault.SECRETS), tool)

    def test_it_writes_only_the_index(self):
        dump, client = vault.write(), Bare(self)
        tools = client.tools()
        self.assertEqual(set(tools) & set("run watch capture ps redact export extract baseline check".split()), set())
        self.assertEqual({name for schema in tools.values() for name in schema["properties"]} &
                         {"output", "index", "keep", "format", "knowledge"}, set())
        self.assertIn("gc", client.ask("analyze", dump=str(dump), gc_log=[str(LOG)], baseline=str(dump)))
        self.assertEqual(client.ask("gc", log=str(LOG)), heapsift_json("gc", LOG))
        self.assertIn("read-only", client.failure("sql", dump=str(dump), query=f"VACUUM INTO '{dump}.copy'"))
        self.assertEqual(sorted(os.listdir(dump.parent)), [dump.name, f"{dump.name}.heapsift.db"])

    def test_the_files_that_it_reads(self):
        other, confined, free = vault.write(), Bare(self, vault.dump()), Bare(self)
        for arguments in {"dump": str(other)}, {"baseline": str(other)}, {"gc-log": str(LOG)}:
            self.assertIn("not among the files", confined.failure("analyze", **arguments))
        self.assertIn("'dump' is missing", free.failure("analyze"))
        os.mkfifo(other.with_name("pipe"))
        for path in "-", "/dev/stdin", str(other.with_name("pipe")), str(other.parent):
            self.assertRegex(free.failure("histogram", dump=path), "cannot read|not a regular file")
        self.assertIn("missing.hprof", heapsift("mcp", "missing.hprof", status=2).stderr)

    def test_more_dumps_than_stay_open_and_one_that_changes(self):
        client, paths = Bare(self, "--app-package", "shop"), [scratch() / "shop.hprof" for _ in range(4)]

        def write(path, count):
            dump = handmade.shop()
            dump.root(7, dump.array(*(dump.new("shop/Order") for _ in range(count))))
            path.write_bytes(dump.whole())

        def orders(path):
            return client.ask("instances", dump=str(path), pattern="shop.Order")["count"]

        for count, path in enumerate(paths):
            write(path, count)
        least = orders(paths[0])
        self.assertEqual([orders(paths[number]) - least for number in (1, 2, 3, 0, 2, 1)], [1, 2, 3, 0, 2, 1])
        write(paths[1], 9)
        self.assertEqual(orders(paths[1]) - least, 9)

    def test_answers_are_bounded_and_their_pages_join_up(self):
        client, skip, keys = Bare(self, vault.dump(), "--show-values"), 0, []
        while skip is not None:
            text, *notes = client.texts("object", address=at("byId"), only="contents", top=1000, skip=skip)
            self.assertLessEqual(len(text.encode()), 48 * 1024)
            keys += [entry["key"] for entry in json.loads(text)["entries"]]
            found = re.search(r"the next page has skip (\d+)", "".join(notes))
            skip = found and int(found[1])
        self.assertEqual(keys, list(range(vault.ENTRIES)))
        text, note = client.texts("sql", query=f"SELECT string({at('essay')}) AS essay")
        self.assertEqual(json.loads(text)["rows"], [{"essay": "a" * 500 + "…"}])
        self.assertIn("long texts were cut", note)

    def test_a_leak_of_threads_still_gets_an_answer(self):
        dump, path = handmade.shop(), scratch() / "threads.hprof"
        for serial in range(2, 1000):
            dump.trace(serial, ("shop/Shop", "poll"))
            dump.root(8, dump.new("java/lang/Thread"), serial, serial)
        path.write_bytes(dump.whole())
        text, note = Bare(self, path).texts("threads")
        whole = heapsift_json("threads", path)
        self.assertEqual(json.loads(text), {**whole, "threads": whole["threads"][:50]})
        self.assertIn("`threads` and any other long table was cut to 50 rows", note)


class Protocol(unittest.TestCase):
    def test_versions(self):
        client = Bare(self)
        for asked, agreed in ("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25"):
            result = client.request("initialize", {"protocolVersion": asked})["result"]
            self.assertEqual((result["protocolVersion"], result["capabilities"]), (agreed, {"tools": {}}))

    def test_bad_messages_get_errors_and_notifications_nothing(self):
        client = Bare(self)
        for line in "", " \r", '{"jsonrpc": "2.0", "method": "notifications/initialized"}':
            client.write(line)
        for line, code in ("{", -32700), ("[" * 5000, -32700), ("[]", -32600), ('{"id": 1}', -32600), \
                ("x" * (2 << 20), -32600):
            client.write(line)
            self.assertEqual(client.read()["error"]["code"], code)
        self.assertEqual(client.request("resources/list")["error"]["code"], -32601)
        for parameters in {}, {"name": "run"}, {"name": "analyze", "arguments": []}:
            self.assertEqual(client.request("tools/call", parameters)["error"]["code"], -32602)

    def test_a_ping_and_a_cancellation_get_past_a_call(self):
        client = Bare(self, vault.dump())
        client.ask("histogram")
        client.write({"jsonrpc": "2.0", "id": 7, "method": "tools/call",
                      "params": {"name": "sql", "arguments": {"query": vault.ENDLESS}}})
        self.assertEqual(client.request("ping"), {"jsonrpc": "2.0", "id": "a", "result": {}})
        client.write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}})
        self.assertEqual(client.ask("sql", query="SELECT 1 AS one")["rows"], [{"one": 1}])
