"""The packs on libraries and versions that Debian lacks, on classes with the same names and fields."""

import functools

from library_cases import HERE, LibraryTest
from test_servers import write_classes

MAP = "public Map<Object, Object> {} = new ConcurrentHashMap<>();".format
LIST = "public List<Object> {} = new ArrayList<>();".format
CLASSES = {
    "io.micrometer.core.instrument.MeterRegistry": MAP("meterMap"),
    "io.prometheus.client.SimpleCollector": MAP("children"),
    "org.hibernate.engine.internal.StatefulPersistenceContext": MAP("entitiesByKey"),
    "org.hibernate.engine.spi.ActionQueue": LIST("insertions"),
    "com.mysql.cj.jdbc.ConnectionImpl": LIST("openStatements"),
    "org.postgresql.core.Tuple": "byte[][] data = {new byte[1000]};",
    "org.ehcache.impl.internal.store.heap.SimpleBackend": MAP("realMap") + " boolean byteSized;",
    "org.ehcache.impl.internal.store.heap.OnHeapStore":
        "public SimpleBackend map = new SimpleBackend(); long capacity = 54321;",
    # A release in which the bound has another name.
    "net.sf.ehcache.store.MemoryStore": MAP("map") + " int limit = 54321;",
}


@functools.lru_cache(maxsize=None)
def stand_ins():
    return tuple(write_classes({name: f"{{ {body} }}" for name, body in CLASSES.items()}))


class StandIns(LibraryTest):
    program = "StandInCases"

    def sources(self):
        return HERE / "StandInCases.java", *stand_ins()

    def test_known_causes(self):
        self.check_full(
            ("micrometer", "leak", "known_site", "maximumAllowableTags"),
            ("prometheus", "leak", "known_site", "cardinality of labels"),
            ("persistenceContext", "leak", None, "`clear()`"),
            ("actionQueue", "leak", None, "`flush()`"),
            ("mysqlStatements", "leak", "known_site", "try-with-resources"),
            ("postgresqlRows", "overflow", None, "setFetchSize"),
            ("ehcache3", "overflow", "within_bound", "`heap` resource"))

    def test_a_bound_whose_field_is_missing_is_unknown(self):
        report = self.alive("renamedBound", 5000)
        self.assertIn("MemoryStore.map", str(report["suspects"][0]["chain"]))
        self.assertNotRegex(" ".join(report["verdict"]["evidence"]), "It is bounded|maxEntriesLocalHeap")
