import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;

/**
 * Heaps that are extreme in something other than their number of objects.
 * Usage: java -Xmx4g OddHeaps.java classes|threads|array|h2 COUNT OUT.hprof
 */
public class OddHeaps {
    public static class Plugin {
        static final List<String> NAMES = new ArrayList<>(List.of("first", "second"));
        Object state = new int[8];
        long started;
    }

    static class PluginLoader extends ClassLoader {
        Class<?> define(byte[] code) { return defineClass(null, code, 0, code.length); }
    }

    static final List<Object> held = new ArrayList<>();

    static void descend(int depth, CountDownLatch arrived) throws InterruptedException {
        List<byte[]> buffers = new ArrayList<>(List.of(new byte[200]));
        if (depth > 0) {
            descend(depth - 1, arrived);
        } else {
            arrived.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
        buffers.clear();
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "classes" -> {
                byte[] code = OddHeaps.class.getResourceAsStream("OddHeaps$Plugin.class").readAllBytes();
                for (int i = 0; i < count; i++) held.add(new PluginLoader().define(code).getConstructor().newInstance());
            }
            case "threads" -> {
                CountDownLatch arrived = new CountDownLatch(count);
                for (int i = 0; i < count; i++) {
                    Thread thread = new Thread(null, new FutureTask<>(() -> { descend(20, arrived); return null; }), "worker-" + i, 1 << 18);
                    thread.setDaemon(true);
                    thread.start();
                }
                arrived.await();
            }
            case "array" -> {
                Object[] values = new Object[1_000_000], array = new Object[count];
                Arrays.setAll(values, i -> new Object());
                Random random = new Random(1);
                Arrays.setAll(array, i -> values[random.nextInt(values.length)]);
                held.add(array);
            }
            case "h2" -> {
                java.sql.Connection connection = java.sql.DriverManager.getConnection("jdbc:h2:mem:bench");
                connection.createStatement().execute("create table item(id int primary key, name varchar, cents bigint)"
                        + " as select x, 'Item ' || x, x * 37 from system_range(1, " + count + "); create index on item(name)");
                held.add(connection);
            }
            default -> throw new IllegalArgumentException("unknown shape " + args[0]);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
    }
}
