import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.xml.sax.helpers.NamespaceSupport;

/** Hotel HOW [DUMP]: a service with a large table from its start, and one of several troubles beside it. */
public class Hotel {
    static class Room {
        final byte[] plan = new byte[200];
    }

    static class Stay {
        final long madeAt = System.currentTimeMillis();
        final byte[] folio = new byte[400];
    }

    /** What each release of a plug-in loads again. */
    public static class Plugin implements Runnable {
        static final byte[] TEMPLATES = new byte[1 << 20];

        public void run() {}
    }

    static class PluginLoader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    /** What `main` keeps the program's state in. A waiting thread reaches it too. */
    static class Desk {
        final List<Stay> ledger = new ArrayList<>();
    }

    static class Guest0000 {}

    /** It compares by identity. */
    static class Badge {
        int floor;
    }

    static final Map<Integer, Room> rooms = new HashMap<>();
    static final List<Stay> stays = new ArrayList<>();
    static final List<Object> plugins = new ArrayList<>();
    static final Map<Integer, Object> hooks = new HashMap<>();
    static final Map<Integer, Object> replies = new HashMap<>();
    static final BlockingQueue<List<Room>> pool = new ArrayBlockingQueue<>(32);
    static final NamespaceSupport namespaces = new NamespaceSupport();
    static final CountDownLatch descended = new CountDownLatch(2);
    static final List<ThreadLocal<List<Room>>> shifts =
            java.util.Arrays.asList(ThreadLocal.withInitial(ArrayList::new), ThreadLocal.withInitial(ArrayList::new));
    static Throwable lastError;
    static volatile Object scratch;

    static void loadRooms(int megabytes) {
        for (int id = 0; id < megabytes * 3700; id++) rooms.put(id, new Room());
    }

    static void checkIn() {
        scratch = new byte[2000];
        stays.add(new Stay());
    }

    static void forward() {
        List<Stay> sent = new ArrayList<>();
        while (true) sent.add(new Stay());
    }

    /** Leaves a list in each of two ThreadLocals. */
    static void keepShift() {
        for (ThreadLocal<List<Room>> shift : shifts)
            for (int i = 0; i < 5000; i++) shift.get().add(new Room());
    }

    static int descend(int depth) {
        byte[] buffer = new byte[100_000];
        if (depth == 150) descended.countDown();
        while (depth == 150) LockSupport.park();
        return descend(depth + 1) + buffer[depth];
    }

    static void start(Runnable task, int threads) {
        for (int i = 0; i < threads; i++) new Thread(task).start();
    }

    static void issueBadges(boolean areKept) {
        Map<Badge, Room> access = new HashMap<>();
        plugins.add(access);
        for (int id = 0; id < 20_000; id++) {
            Badge badge = new Badge();
            access.put(badge, new Room());
            if (areKept) plugins.add(badge);
        }
    }

    /** Fills the lists of a bounded pool, either one after another or all in turn. */
    static void fillPool(boolean isInTurn) {
        List<List<Room>> lists = new ArrayList<>();
        for (int i = 0; i < 32; i++) lists.add(new ArrayList<>());
        pool.addAll(lists);
        for (int i = 0; i < 64_000; i++) {
            lists.get(isInTurn ? i % 32 : i / 2000).add(new Room());
            if (i % 2000 == 0) System.gc();
        }
    }

    static void deploy(int release) throws Exception {
        byte[] code = new byte[4096];
        int size;
        try (InputStream in = Hotel.class.getResourceAsStream("Hotel$Plugin.class")) {
            size = in.read(code);
        }
        Class<?> plugin = new PluginLoader().define(java.util.Arrays.copyOf(code, size));
        plugins.add(plugin.getConstructor().newInstance());
        hooks.put(release, plugin.getConstructor().newInstance());
    }

    /** Defines copies of a class under new names in the JVM's own loader, as a proxy generator does. */
    static void generateClasses() throws Exception {
        byte[] code = new byte[4096];
        String original;
        try (InputStream in = Hotel.class.getResourceAsStream("Hotel$Guest0000.class")) {
            original = new String(code, 0, in.read(code), StandardCharsets.ISO_8859_1);
        }
        java.lang.reflect.Method define = MethodHandles.Lookup.class.getMethod("defineClass", byte[].class);
        for (int number = 36 * 36 * 36; ; number++) {
            String renamed = original.replace("Hotel$Guest0000", "Hotel$Gues$" + Integer.toString(number, 36));
            define.invoke(MethodHandles.lookup(), (Object) renamed.getBytes(StandardCharsets.ISO_8859_1));
        }
    }

    static void dump(String path) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, true);
        Runtime.getRuntime().halt(0);
    }

    static void allocateNatively(long bytes) throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Object unsafe = field.get(null);
        unsafe.getClass().getMethod("allocateMemory", long.class).invoke(unsafe, bytes);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "old-error":
                try {
                    ByteBuffer.allocateDirect(1 << 30);
                } catch (OutOfMemoryError error) {
                    lastError = error;
                }
                if (args.length > 1) dump(args[1]);
                while (true) checkIn();
            case "leak":
                while (true) checkIn();
            case "table-and-leak":
                loadRooms(34);
                while (true) checkIn();
            case "alive":
                loadRooms(10);
                for (int i = 0; i < 50_000; i++) checkIn();
                dump(args[1]);
                break;
            case "redeploy":
                loadRooms(20);
                for (int release = 0; ; release++) deploy(release);
            case "recursion":
                start(() -> {
                    while (true) LockSupport.park();
                }, 120);
                start(() -> descend(0), 2);
                descended.await();
                dump(args[1]);
                break;
            case "proxies":
                generateClasses();
                break;
            case "desk":
                Desk desk = new Desk();
                List<Stay> ledger = desk.ledger;
                start(() -> {
                    while (ledger != null) LockSupport.park();
                }, 1);
                while (true) desk.ledger.add(new Stay());
            case "registry":
                Map<Object, Object> settings = System.getProperties();
                for (int id = 0; ; id++) settings.put(id, new Stay());
            case "cache-and-leak":
                Map<Integer, Room> recent = new LinkedHashMap<Integer, Room>(16, 0.75f, true) {
                    protected boolean removeEldestEntry(Map.Entry<Integer, Room> eldest) {
                        return size() > 45_000;
                    }
                };
                for (int id = 0; ; id++) {
                    recent.put(id, new Room());
                    if (id % 8 == 0) checkIn();
                }
            case "matrix":
                loadRooms(10);
                scratch = new int[20_000][5_000];
                break;
            case "pools":
                for (int i = 0; i < 250; i++)
                    Executors.newScheduledThreadPool(1).scheduleAtFixedRate(new Plugin(), 1, 1, TimeUnit.HOURS);
                Thread.sleep(500);
                dump(args[1]);
                break;
            case "lanes":
                for (int i = 0; i < 250; i++) {
                    ExecutorService lane = Executors.newFixedThreadPool(1);
                    plugins.add(lane);
                    lane.submit(new Plugin()).get();
                }
                Thread.sleep(100);
                dump(args[1]);
                break;
            case "kept-keys":
            case "lost-keys":
                issueBadges(args[0].equals("kept-keys"));
                dump(args[1]);
                break;
            case "results":
            case "no-results":
                for (int id = 0; id < 50_000; id++)
                    replies.put(id, CompletableFuture.completedFuture(args[0].equals("results") ? new Room() : null));
                dump(args[1]);
                break;
            case "filled-once":
            case "added-to":
                fillPool(args[0].equals("added-to"));
                dump(args[1]);
                break;
            case "loop":
                start(Hotel::forward, 1);
                break;
            case "shifts":
                ExecutorService staff = Executors.newFixedThreadPool(4);
                for (int i = 0; i < 4; i++) staff.submit(Hotel::keepShift).get();
                dump(args[1]);
                break;
            case "namespaces":
                for (int id = 0; id < 50_000; id++) namespaces.pushContext();
                dump(args[1]);
                break;
            case "native":
                try {
                    allocateNatively(1L << 60);
                } catch (java.lang.reflect.InvocationTargetException wrapper) {
                    Throwable error = wrapper.getCause();
                    dump(args[1]);
                    System.out.println(error);
                }
                break;
            default:
                throw new IllegalArgumentException(args[0]);
        }
    }
}
