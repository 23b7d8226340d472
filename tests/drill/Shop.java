import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** A leak with secrets in it, values of every sort, waiting threads, and loaders of a class with a hostile name. */
public class Shop {
    static final String HOSTILE = "</script><img src=//example.invalid onerror=alert(1)>\u001b[31m";
    static final String SECRET = "hunter2-Zq9xW";
    static final long SECRET_NUMBER = 0x5EC2E7C0DE5EC2E7L;
    static final ThreadLocal<Object> SCRATCH = new ThreadLocal<>();
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static final Semaphore STARTED = new Semaphore(0);

    static final Map<String, Session> sessions = new HashMap<>();
    static final List<Object> plugins = new ArrayList<>();
    static Sample sample = new Sample();

    enum Level { LOW, HIGH { public String toString() { return "high"; } } }

    static class Base { int hidden = 1; }

    static class Sample extends Base {
        int hidden = 2;
        boolean flag = true;
        byte small = -3;
        char letter = 'é';
        float tenth = 0.1f;
        double nothing = Double.NaN;
        long least = Long.MIN_VALUE;
        Object none, plain = new Object();
        String latin = "café", wide = "日本😀", empty = "";
        StringBuilder builder = new StringBuilder(64).append("built");
        Integer box = 4711;
        AtomicBoolean atomic = new AtomicBoolean(true);
        Level level = Level.HIGH;
        Date date = new Date(-1);
        Instant instant = Instant.parse("2024-02-29T12:30:45.000123Z");
        LocalDate day = LocalDate.of(2024, 2, 29);
        OffsetDateTime moment = OffsetDateTime.parse("2024-02-29T12:30:45+05:30");
        UUID id = UUID.fromString("f81d4fae-7dec-11d0-a765-00a0c91e6bf6");
        BigDecimal price = new BigDecimal("-0.050");
        short[] shorts = {1, -2, 3};
        String[] gaps = {null, "b", null, "d"};
    }

    static class Session {
        final String password = new String(SECRET.toCharArray()), remark = new String(HOSTILE.toCharArray());
        final char[] letters = SECRET.toCharArray();
        final String wide = "日" + SECRET;
        final byte[] body = Arrays.copyOf(SECRET.getBytes(), 2000);
        final long creditLimit = SECRET_NUMBER;
        final Object boxed = Long.valueOf(SECRET_NUMBER), counted = new AtomicLong(SECRET_NUMBER);
        boolean closed = true, pregnant = true;
    }

    public static class PluginWithRoomForAnotherName {}

    static class PluginLoader extends ClassLoader {
        Object start() throws Exception {
            String name = PluginWithRoomForAnotherName.class.getName(), hostile = "<img src=x onerror=alert(1)>&amp'";
            String code = new String(Shop.class.getResourceAsStream(name + ".class").readAllBytes(), StandardCharsets.ISO_8859_1);
            byte[] bytes = code.replace(name, hostile).getBytes(StandardCharsets.ISO_8859_1);
            return java.lang.reflect.Array.newInstance(defineClass(null, bytes, 0, bytes.length), 20_000);
        }
    }

    static void work() {
        long[] held = new long[25_000];
        SCRATCH.set(new int[10_000]);
        Object secret = new String(SECRET.toCharArray());
        STARTED.release();
        try {
            NEVER.await();
        } catch (InterruptedException stop) {
            System.out.println(held.length + " " + secret);
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 12_000; i++) sessions.put(SECRET + HOSTILE + i, new Session());
        for (int i = 0; i < 30; i++) plugins.add(new PluginLoader().start());
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 5; i++) threads.add(new Thread(Shop::work, "worker-" + i + HOSTILE));
        threads.forEach(Thread::start);
        Runnable work = Shop::work;
        for (int i = 0; Runtime.version().feature() >= 21 && i < 3; i++)
            threads.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work));
        STARTED.acquire(threads.size());
        for (Thread thread : threads) while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        Dumper.dump(arguments[0], true);
        System.exit(0);
    }
}
