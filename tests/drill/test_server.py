"""Data in the names of threads, in errors, in the positions of slots and in shared boxes does not get out."""

import functools
import gzip
import unittest

from drill_support import dump, show, statics, versions
from support import FIXTURES, heapsift, heapsift_json, scratch

WHOLE = """pool-3-thread-12
pool-123456-thread-1
Thread-204800
http-nio-8080-exec-5
http-nio-18080-exec-5
https-jsse-nio-0.0.0.0-8443-Poller
qtp123456789-42
ForkJoinPool.commonPool-worker-1
C2 CompilerThread0
G1 Conc#0
HikariPool-1 housekeeper
nioEventLoopGroup-2-1
DestroyJavaVM
Connector-Scheduler-6d06d69c-1
net.sf.ehcache.CacheManager@5e9f23b4
I/O dispatcher 3
XNIO-1 task-2
vert.x-eventloop-thread-0
Log4j2-TF-1-AsyncLogger[main]-1
RMI Scheduler(0)
SyncThread:0
Update Thread
user-sync-1
elasticsearch[node-1][search][T#12]
org.springframework.kafka.KafkaListenerEndpointContainer#0-0-C-1
default-akka.actor.default-dispatcher-7
DefaultDispatcher-worker-2
process reaper (pid 123456)
订单-worker-1""".splitlines()

# The bar marks where each is cut.
CUT = """http-nio-8080-exec-1| GET /reset?token=ZQ1
exec-2|-https://ZQ.example.com/a
OkHttp| https://example.com/ZQ
OkHttp| ZQhost.example.com
loader| /home/ZQ/notes
importer| C:\\Users\\ZQ
export| ZQpayroll.csv
worker-3|-ZQanne-marie.smith+news@example.com
mail| ZQalice@example.com
job-4| tenant=ZQ
job-5|:ZQbob
report| for ZQcarol
query-6| select ZQ from users
query-7| UPDATE ZQusers SET a = 1
task|-f81d4fae-7dec-11d0-a765-00a0c91e6bf6
session|-9F86D081884C7D659A2FEAA0C55AD015
auth| eyJhbGciOiJIUzI1NiJ9.ZQ
auth-2|-Zq9xWk2
aws| AKIAIOSFODNN7EXAMPLE
order|-48213
card| 4111-1111-1111-1111
ssn| 078-05-1120
payment|-4111111111111111
RMI TCP Connection(1)|-10.20.30.40
peer| 2001:db8::7
処理-1| /顧客/ZQ
|ZQdave@example.com""".splitlines()
SECRETS = """ZQ.ex ZQhost ZQ/notes ZQpay ZQanne ZQalice ZQbob ZQcarol ZQusers ZQdave f81d4fae 9F86D081 eyJhbGci Zq9xWk2
AKIAIOS -48213 4111-1111 10.20.30""".encode().split() + ["/ZQ".encode("utf-16-le"), " ZQ".encode("utf-16-le")]
EXPECTED = set(WHOLE) | {line.split("|")[0] + "…" for line in CUT}
FULL = set(WHOLE) | {line.replace("|", "") for line in CUT}


@functools.lru_cache(maxsize=None)
def server(version=None):
    names = scratch() / "names"
    names.write_text("\n".join(FULL), encoding="utf-8")
    path = dump("Server", version or versions()[0], f"-Dnames={names}")[0]
    copy = scratch() / "copy.hprof"
    heapsift("redact", path, "-o", copy, "--show-values")
    return path, copy


def names_in(path, *options):
    return {row["name"] for row in heapsift_json("threads", path, *options)["threads"]}


def secrets_in(data):
    return [secret for secret in SECRETS if secret in data]


class ThreadNames(unittest.TestCase):
    def test_names_are_cut_at_the_data_and_pools_keep_theirs(self):
        for version in versions():
            path, copy = server(version)
            for source in path, copy:
                self.assertEqual(EXPECTED - names_in(source), set(), (version, source))
            self.assertEqual(FULL - names_in(path, "--show-values"), set())

    def test_no_output_has_the_data(self):
        path, copy = server()
        self.assertGreater(len(secrets_in(path.read_bytes())), 18)
        buffer = heapsift_json("dominators", path, "--depth", 2)["rows"][1]["address"]
        commands = [["analyze"], ["suspects"], ["threads", "--top", 0], ["dominators", "--top", 0], ["paths", buffer],
                    ["paths", "--class", "Server$Handler"], ["sql", "SELECT * FROM threads"]]
        for name, *rest in commands:
            for form in ("text", "json", "html"):
                report = heapsift(name, path, *rest, "--format", form, encoding=None).stdout
                self.assertEqual(secrets_in(report), [], name)
        self.assertIn("ZQalice", heapsift("sql", path, "SELECT * FROM threads", "--show-values").stdout)
        export = scratch() / "export.db"
        heapsift("export", path, "-o", export, "--table", "threads")
        for file in copy, export, path.with_name(f"{path.name}.heapsift.db"):
            self.assertEqual(secrets_in(file.read_bytes()), [], file)

    def test_an_index_with_whole_names_shows_them_cut(self):
        index = scratch() / "named.heapsift.db"
        index.write_bytes(gzip.decompress((FIXTURES / "indexes/whole-names-1.db.gz").read_bytes()))
        self.assertIn(b"ZQalice", index.read_bytes())
        self.assertIn("mail…", names_in(index))
        rows = heapsift("export", index, "-o", "-", "--format", "csv", "--table", "threads").stdout
        self.assertEqual(("mail…" in rows, "ZQ" in rows), (True, False))


class Copy(unittest.TestCase):
    def setUp(self):
        self.path, self.copy = server()
        self.fields = statics(self.path, "Server")

    def test_only_the_known_start_of_an_error_is_kept(self):
        errors = [row["address"] for row in show(self.copy, self.fields["errors"])["elements"]]
        messages = [show(self.copy, error)["fields"]["detailMessage"].rstrip("\ufffd") for error in errors]
        self.assertEqual(messages, ["", "Java heap space", "Map failed"])

    def test_positions_say_no_more_than_addresses(self):
        for entry in show(self.path, self.fields["tables"])["entries"]:
            with self.subTest(entry["key"]):
                table = entry["value_address"]
                arrays = [row["address"] for row in show(self.path, table)["references_out"]
                          if row["via"] in ("table", "elements", "array")]
                before, after = (show(source, (arrays or [table])[0], "--top", 0)["elements"]
                                 for source in (self.path, self.copy))
                self.assertNotEqual([row["index"] for row in before], list(range(len(before))))
                self.assertEqual([row["index"] for row in after], list(range(len(before))))
                self.assertCountEqual([row["address"] for row in after], [row["address"] for row in before])
                firsts = [int(row["address"], 16) for row in after[::2 if entry["key"] == "Map.of" else 1]]
                self.assertEqual(firsts, sorted(firsts))
                before, after = ({(row["key_address"], row["value_address"])
                                  for row in show(source, table, "--top", 0).get("entries", [])}
                                 for source in (self.path, self.copy))
                self.assertEqual(after, before)

    def test_lists_and_rings_keep_their_order_and_trees_lose_theirs(self):
        for name in ("list", "ring"):
            before, after = (show(source, self.fields[name], "--top", 0)["elements"]
                             for source in (self.path, self.copy))
            self.assertEqual([row["address"] for row in after], [row["address"] for row in before])
        query = "SELECT count(DISTINCT field(address, 'left') > field(address, 'right')) " \
                "FROM instances('java.util.TreeMap$Entry')"
        before, after = (int(heapsift("sql", source, query, "--format", "csv").stdout.split()[-1])
                         for source in (self.path, self.copy))
        self.assertEqual((before, after), (2, 1))

    def test_references_to_shared_boxes_do_not_tell_values_apart(self):
        query = "SELECT field(address, '{0}') FROM instances('Server$Patient') GROUP BY 1 HAVING count(*) = 39"
        for field in ("age", "insured"):
            before, after = (heapsift("sql", source, query.format(field), "--format", "csv").stdout.splitlines()[1:]
                             for source in (self.path, self.copy))
            self.assertEqual((len(before), after), (1, []), field)
        self.assertNotIn(bytes.fromhex("5EC2E7C0DE5EC2E7"), self.copy.read_bytes())

    def test_the_numbers_that_a_pack_tests_are_kept(self):
        pack, copy = scratch() / "pack.yaml", scratch() / "copy.hprof"
        pack.write_text("""ended:
          - {class: Server$Patient, when: [visits > 3, limit < 9999, balance != null], says: they have left}
          - {class: java.lang.Long, when: value > 0, says: they are positive}""")
        options = ["--knowledge", pack, "--index", scratch() / "index.db"]
        report = heapsift_json("redact", self.path, "-o", copy, *options)
        self.assertLessEqual({"Server$Patient.visits", "Server$Patient.limit"}, set(report["fields_kept"]))
        patient = show(self.path, self.fields["patients"])["elements"][0]["address"]
        kept, blanked = (show(source, patient)["fields"] for source in (copy, self.copy))
        self.assertEqual([kept["visits"], kept["limit"], blanked["visits"], blanked["limit"]], [7, 5000, 0, 0])
        self.assertNotIn(bytes.fromhex("5EC2E7C0DE5EC2E7"), copy.read_bytes())

    def test_totals_and_dominators_stay(self):
        for command in (["histogram", "--top", 0], ["dominators", "--by", "class"]):
            before, after = (heapsift_json(command[0], source, *command[1:]) for source in (self.path, self.copy))
            self.assertEqual(after, before)
