import java.util.ArrayList;
import java.util.List;

public final class StandInCases {
    static Object kept;

    private static <T> T keep(T object) {
        kept = object;
        return object;
    }

    static Cases.Step micrometer() {
        var registry = keep(new io.micrometer.core.instrument.MeterRegistry());
        return number -> registry.meterMap.put("uri=/" + number, new long[1]);
    }

    static Cases.Step prometheus() {
        var collector = keep(new io.prometheus.client.SimpleCollector());
        return number -> collector.children.put("user" + number, new long[1]);
    }

    static Cases.Step persistenceContext() {
        var context = keep(new org.hibernate.engine.internal.StatefulPersistenceContext());
        return number -> context.entitiesByKey.put(number, Cases.payload());
    }

    static Cases.Step actionQueue() {
        var queue = keep(new org.hibernate.engine.spi.ActionQueue());
        return number -> queue.insertions.add(Cases.payload());
    }

    static Cases.Step mysqlStatements() {
        var connection = keep(new com.mysql.cj.jdbc.ConnectionImpl());
        return number -> connection.openStatements.add(Cases.payload());
    }

    static Cases.Step ehcache3() {
        var store = keep(new org.ehcache.impl.internal.store.heap.OnHeapStore());
        return number -> store.map.realMap.put(number, Cases.payload());
    }

    static Cases.Step renamedBound() {
        var store = keep(new net.sf.ehcache.store.MemoryStore());
        return number -> store.map.put(number, Cases.payload());
    }

    static Cases.Step postgresqlRows() {
        return number -> {
            List<Object> rows = new ArrayList<>();
            while (true) rows.add(new org.postgresql.core.Tuple());
        };
    }
}
