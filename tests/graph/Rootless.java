import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/** Holds memory in places for which dumps have no root. Usage: Rootless WHAT DUMP live|all|oom */
public class Rootless {
    static final int THREADS = 100, BYTES = 100_000;
    static final CountDownLatch never = new CountDownLatch(1);
    static volatile Object sink;

    static class Lists extends ClassValue<List<byte[]>> {
        @Override protected List<byte[]> computeValue(Class<?> type) { return new ArrayList<>(); }
    }

    static final Lists few = new Lists(), many = new Lists();

    /** It and its response refer to each other, so neither is without a holder. */
    static class Request {
        final byte[] body = new byte[BYTES];
        final Object[] response = {this};
    }

    static Object make(String what) {
        return what.equals("cycles") ? new Request() : what.equals("ints") ? new int[BYTES / 4] : new byte[BYTES];
    }

    static void serve(String what, Semaphore started) {
        Object held = make(what);
        started.release();
        try {
            never.await();
        } catch (InterruptedException stopped) {
            return;
        }
        sink = held;
    }

    static void park(String what, int count) throws Exception {
        // By reflection, so that this compiles for JDK 17.
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory threads = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        Semaphore started = new Semaphore(0);
        for (int i = 0; i < count; i++) {
            threads.newThread(() -> serve(what, started)).start();
            started.acquire();
        }
        Thread.sleep(100);
    }

    static List<byte[]> fill(List<byte[]> list, int count) {
        for (int i = 0; i < count; i++) list.add(new byte[BYTES]);
        return list;
    }

    static void drop() {
        sink = fill(new ArrayList<>(), THREADS);
        sink = null;
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        int count = args[2].equals("oom") ? Integer.MAX_VALUE : THREADS;
        switch (args[0]) {
            case "class-value" -> {
                fill(few.get(String.class), 5);
                fill(many.get(String.class), count);
            }
            case "garbage" -> drop();
            case "parked-and-garbage" -> {
                park("bytes", 2);
                drop();
            }
            case "too-long" -> {
                drop();
                sink = new byte[Integer.MAX_VALUE];
            }
            default -> park(args[0], count);
        }
        vm.dumpHeap(args[1], args[2].equals("live"));
    }
}
