"""The packs on caches, persistence, logging and documents, on the real libraries."""

from library_cases import LibraryTest, rules, run_out


class Libraries(LibraryTest):
    program = "LibraryCases"
    jars = """guava caffeine ehcache-core h2 HikariCP c3p0 derby slf4j-api logback-classic
        logback-core log4j-api log4j-core log4j-1.2 metrics-core jackson-databind jackson-core jackson-annotations
        lucene-core-8.7.0 poi commons-math3 commons-logging spring3-core spring3-beans spring3-context spring3-aop
        spring3-jdbc spring3-transaction hibernate-core hibernate-commons-annotations geronimo-jpa_2.0_spec
        geronimo-jta-1.2-spec dom4j antlr commons-collections3 javassist mockito-core byte-buddy
        byte-buddy-agent objenesis"""

    def test_a_cache_with_a_bound_overflows_and_one_without_leaks(self):
        self.check_full(
            ("guavaUnbounded", "leak", None, "has no bound"),
            ("guavaBySize", "overflow", "within_bound", "Lower the `maximumSize`"),
            ("guavaByWeight", "overflow", "known_use", "Lower the `maximumWeight`"),
            ("caffeineUnbounded", "leak", None, "has no bound"),
            ("caffeineBySize", "overflow", "within_bound", "Lower the `maximumSize`"),
            ("caffeineByWeight", "overflow", "within_bound", "Lower the `maximumWeight`"),
            ("ehcacheBounded", "overflow", "within_bound", "maxEntriesLocalHeap"),
            ("ehcacheUnbounded", "leak", None, "0 means no limit"),
            ("springCache", "leak", None, "never evicts"),
            ("interner", "leak", None, "newWeakInterner"))

    def test_what_is_registered_and_never_removed(self):
        self.check_full(
            ("eventBus", "leak", None, "`unregister`"),
            ("springListeners", "leak", "known_site", "removeApplicationListener"),
            ("jacksonHandlers", "leak", "known_site", "addHandler"),
            ("metricNames", "leak", "known_site", "metric names"))

    def test_a_mock_is_owned_by_its_field_and_not_by_its_generated_class(self):
        report = run_out(*self.command("mockCalls"))
        self.check(report, "leak", "known_site", "stubOnly")
        self.assertEqual(report["verdict"]["owner"], "LibraryCases.gateway")

    def test_a_registry_that_is_only_large_is_a_hint(self):
        self.assertEqual(rules(self.alive("metricNames", 12000)) & {"never_evicts", "known_site"}, {"never_evicts"})

    def test_databases(self):
        self.check_full(
            ("hibernateSession", "leak", None, "`clear()`"),
            ("hikari", "leak", "known_site", "try-with-resources"),
            ("c3p0", "leak", "known_site", "try-with-resources"),
            ("derbyPages", "overflow", "within_bound", "pageCacheSize"),
            ("h2Tables", "leak", None, "jdbc:h2:file:"),
            ("h2Batch", "leak", None, "executeBatch()"),
            ("h2Query", "overflow", "in_a_frame", "one statement"),
            ("jdbcTemplate", "overflow", "in_a_frame", "RowCallbackHandler"))

    def test_connections_and_temporary_tables_that_stay(self):
        self.check(self.alive("h2TemporaryTables", 150), "leak", "known_site", "ON COMMIT DROP")
        self.check(self.alive("h2Sessions", 4000), "leak", "known_site", "Close each Connection")

    def test_logging(self):
        self.check_full(
            ("logbackLoggers", "leak", "known_site", "MDC"),
            ("markers", "leak", None, "fixed set of markers"),
            ("logbackMdc", "leak", None, "MDC.clear()"),
            ("log4j2Loggers", "leak", "known_site", "MDC"),
            ("log4j2Stack", "leak", "known_site", "pop()"),
            ("log4j1Loggers", "leak", "known_site", "MDC"),
            ("log4j1Stack", "leak", None, "NDC.remove()"))

    def test_whole_documents(self):
        self.check_full(("jacksonTree", "overflow", None, "JsonParser"), ("workbook", "overflow", None, "SXSSF"))

    def test_old_lucene_readers_are_told_from_a_large_index(self):
        self.check_full(("luceneReaders", "leak", "known_site", "SearcherManager"),
                        ("luceneIndex", "overflow", "known_use", "MMapDirectory"))

    def test_a_thread_for_each_task(self):
        self.check(self.alive("springThreads", 400), "leak", None, "ThreadPoolTaskExecutor")

    def test_sound_uses_are_no_leak(self):
        self.check_sound(("guavaBySize", 60000, 100), ("springListeners", 30, 200000), ("hikari", 30, 200000),
                         ("log4j2Stack", 5, 200000), ("jacksonHandlers", 5, 200000), ("luceneIndex", 40, 1000),
                         ("logbackLoggers", 12000, 0), ("gaugeOfTable", 30000, 100))
