import ch.qos.logback.classic.LoggerContext;
import com.codahale.metrics.MetricRegistry;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.eventbus.EventBus;
import com.google.common.eventbus.Subscribe;
import com.mchange.v2.c3p0.DataSources;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Map;
import javax.sql.DataSource;
import net.sf.ehcache.CacheManager;
import net.sf.ehcache.Element;
import org.apache.log4j.NDC;
import org.apache.logging.log4j.ThreadContext;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.Term;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.poi.hssf.usermodel.HSSFSheet;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.hibernate.Session;
import org.hibernate.cfg.Configuration;
import org.slf4j.MDC;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

public final class LibraryCases {
    private static final String H2 = "jdbc:h2:mem:test";
    static Object kept;

    public static final class Item {
        int id;
        byte[] data = Cases.payload();

        @Subscribe
        public void on(String event) { }
    }

    private static <T> T keep(T object) {
        kept = object;
        return object;
    }

    private static Cases.Step fill(Object cache, Map<Object, Object> map) {
        kept = cache;
        return number -> map.put(number, Cases.payload());
    }

    private static Cases.Step guava(CacheBuilder<Object, Object> builder) {
        var cache = builder.build();
        return fill(cache, cache.asMap());
    }

    private static Cases.Step caffeine(Caffeine<Object, Object> builder) {
        var cache = builder.executor(Runnable::run).build();
        return fill(cache, cache.asMap());
    }

    static Cases.Step guavaUnbounded() {
        return guava(CacheBuilder.newBuilder());
    }

    static Cases.Step guavaBySize() {
        return guava(CacheBuilder.newBuilder().maximumSize(54321));
    }

    static Cases.Step guavaByWeight() {
        return guava(CacheBuilder.newBuilder().maximumWeight(54321000).weigher((key, value) -> 1000));
    }

    static Cases.Step eventBus() {
        EventBus bus = keep(new EventBus());
        return number -> {
            Item item = new Item();
            item.data = new byte[5 * item.data.length];
            bus.register(item);
        };
    }

    static Cases.Step interner() {
        Interner<String> interner = keep(Interners.newStrongInterner());
        return number -> interner.intern(Cases.text(number));
    }

    static Cases.Step caffeineUnbounded() {
        return caffeine(Caffeine.newBuilder());
    }

    static Cases.Step caffeineBySize() {
        return caffeine(Caffeine.newBuilder().maximumSize(54321));
    }

    static Cases.Step caffeineByWeight() {
        return caffeine(Caffeine.newBuilder().maximumWeight(54321000).weigher((key, value) -> 1000));
    }

    private static Cases.Step ehcache(int entries) {
        var settings = new net.sf.ehcache.config.Configuration();
        settings.setUpdateCheck(false);
        var cache = new net.sf.ehcache.Cache("rights", entries, false, true, 0, 0);
        keep(new CacheManager(settings)).addCache(cache);
        return number -> cache.put(new Element((Object) number, Cases.payload()));
    }

    static Cases.Step ehcacheBounded() {
        return ehcache(54321);
    }

    static Cases.Step ehcacheUnbounded() {
        return ehcache(0);
    }

    static Cases.Step hibernateSession() throws Exception {
        Configuration settings = new Configuration().setProperty("hibernate.dialect", "org.hibernate.dialect.H2Dialect");
        settings.setProperty("hibernate.connection.url", H2).addXML("""
            <hibernate-mapping default-access="field" default-lazy="false">
              <class name="LibraryCases$Item" table="item"><id name="id"/></class>
            </hibernate-mapping>
            """.replaceFirst("^", "<!DOCTYPE hibernate-mapping SYSTEM 'classpath://org/hibernate/hibernate-mapping-3.0.dtd'>"));
        Session session = keep(settings.buildSessionFactory().openSession());
        return number -> {
            Item item = new Item();
            item.id = number;
            session.lock(item, org.hibernate.LockMode.NONE);
        };
    }

    static Cases.Step springListeners() {
        var multicaster = keep(new SimpleApplicationEventMulticaster());
        return number -> {
            Item item = new Item();
            multicaster.addApplicationListener(event -> item.on(""));
        };
    }

    static Cases.Step springCache() {
        ConcurrentMapCache cache = keep(new ConcurrentMapCache("prices"));
        return number -> cache.put(number, Cases.payload());
    }

    static Cases.Step springThreads() {
        var executor = new SimpleAsyncTaskExecutor();
        return number -> executor.execute(() -> {
            while (true) java.util.concurrent.locks.LockSupport.park();
        });
    }

    static Cases.Step jdbcTemplate() {
        var template = new JdbcTemplate(new DriverManagerDataSource(H2 + ";LAZY_QUERY_EXECUTION=1"));
        return number -> template.queryForList("select x from system_range(1, 1000000)");
    }

    private static Cases.Step openStatements(DataSource pool) throws Exception {
        Connection connection = keep(pool).getConnection();
        return number -> connection.prepareStatement("select ?").setBytes(1, Cases.payload());
    }

    static Cases.Step hikari() throws Exception {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(H2);
        pool.setMaximumPoolSize(1);
        return openStatements(pool);
    }

    static Cases.Step c3p0() throws Exception {
        return openStatements(DataSources.pooledDataSource(DataSources.unpooledDataSource(H2)));
    }

    private static Cases.Step insertRows(String url) throws Exception {
        Connection connection = keep(DriverManager.getConnection(url));
        connection.createStatement().execute("create table t(data varchar(20000))");
        var insert = connection.prepareStatement("insert into t values(?)");
        return number -> {
            insert.setString(1, Cases.text(number).repeat(10));
            insert.execute();
        };
    }

    static Cases.Step h2Tables() throws Exception {
        return insertRows(H2);
    }

    static Cases.Step h2Batch() throws Exception {
        var statement = keep(DriverManager.getConnection(H2).prepareStatement("SET @payload = ?"));
        return number -> {
            statement.setBytes(1, Cases.payload());
            statement.addBatch();
        };
    }

    static Cases.Step derbyPages() throws Exception {
        System.setProperty("derby.storage.pageCacheSize", "4321");
        System.setProperty("derby.system.durability", "test");
        return insertRows("jdbc:derby:records;create=true");
    }

    static Cases.Step h2Sessions() {
        return number -> DriverManager.getConnection(H2);
    }

    static Cases.Step h2TemporaryTables() throws Exception {
        var statement = keep(DriverManager.getConnection(H2)).createStatement();
        return number -> {
            statement.execute("create local temporary table t" + number + "(id int primary key, data varchar)");
            statement.execute("insert into t" + number + " values(1, repeat('x', 50000) || " + number + ")");
        };
    }

    static Cases.Step h2Query() throws Exception {
        Connection connection = keep(DriverManager.getConnection(H2));
        return number -> connection.createStatement().executeQuery(
            "select x + 1, count(*) from system_range(1, 9000000) group by x + 1");
    }

    static Cases.Step logbackLoggers() {
        LoggerContext context = keep(new LoggerContext());
        return number -> context.getLogger("jobs." + number / 100 + "." + number);
    }

    static Cases.Step markers() {
        return number -> org.slf4j.MarkerFactory.getMarker(Cases.text(number));
    }

    static Cases.Step logbackMdc() {
        return number -> MDC.put("key" + number, Cases.text(number));
    }

    static Cases.Step log4j2Loggers() {
        var context = keep(new org.apache.logging.log4j.core.LoggerContext("test"));
        return number -> context.getLogger("job" + number);
    }

    static Cases.Step log4j2Stack() {
        return number -> ThreadContext.push(Cases.text(number).repeat(5));
    }

    static Cases.Step log4j1Loggers() {
        return number -> org.apache.log4j.Logger.getLogger("job" + number);
    }

    static Cases.Step log4j1Stack() {
        return number -> NDC.push("request " + number);
    }

    static Cases.Step metricNames() {
        MetricRegistry registry = keep(new MetricRegistry());
        return number -> registry.counter("/accounts/" + number);
    }

    public interface Gateway {
        void send(byte[] message);
    }

    static Gateway gateway;

    static Cases.Step mockCalls() {
        gateway = org.mockito.Mockito.mock(Gateway.class);
        return number -> gateway.send(Cases.payload());
    }

    static Cases.Step gaugeOfTable() {
        var table = new java.util.HashMap<Integer, byte[]>();
        keep(new MetricRegistry()).register("entries", (com.codahale.metrics.Gauge<Integer>) table::size);
        return number -> table.put(number, Cases.payload());
    }

    static Cases.Step jacksonTree() {
        return number -> {
            ArrayNode rows = new ObjectMapper().createArrayNode();
            while (true) rows.addObject().put("row", rows.size());
        };
    }

    static Cases.Step jacksonHandlers() {
        ObjectMapper mapper = keep(new ObjectMapper());
        return number -> mapper.addHandler(new DeserializationProblemHandler() {
            final byte[] state = new byte[5 * Cases.payload().length];
        });
    }

    // Only the directory is in a static field, so the writer is not on the chain that leads to it.
    private static Cases.Step lucene(boolean replaces) throws Exception {
        var settings = new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE);
        IndexWriter writer = new IndexWriter(keep(new ByteBuffersDirectory()), settings);
        var random = new java.util.Random(1);
        return number -> {
            String id = replaces ? "only" : "id" + number;
            byte[] data = new byte[100 * Cases.payload().length];
            random.nextBytes(data);
            writer.updateDocument(new Term("id", id),
                java.util.List.of(new StringField("id", id, StringField.Store.NO), new StoredField("data", data)));
            DirectoryReader reader = DirectoryReader.open(writer);
            if (!replaces) reader.close();
        };
    }

    static Cases.Step luceneReaders() throws Exception {
        return lucene(true);
    }

    static Cases.Step luceneIndex() throws Exception {
        return lucene(false);
    }

    static Cases.Step workbook() {
        return number -> {
            HSSFWorkbook book = new HSSFWorkbook();
            HSSFSheet sheet = book.createSheet();
            for (int row = 0; ; row++) sheet.createRow(row).createCell(40).setCellValue(row);
        };
    }
}
