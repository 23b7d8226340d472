// Ways to run out of memory that look like other ways. "poster" asks for one huge array beside a table that main keeps.
// "shift" and "belt" each fill a list in an endless loop far up a stack, and "stocktake" in a job of a pool. "cache"
// never enforces its bound, and in "tags" the values of a map hold its weak keys. "mail" floods an executor that a
// Cleaner holds too, "seals" has actions that keep their objects from a Cleaner, and "scanners" have a ThreadLocal each.
// "stream" collects too much in parallel. "hook" fills what a shutdown hook leads to, and "hooks" adds those for ever.
// "bays" fills a list with a few large members in a thread that has many ThreadLocals. "pages" fetches one page for ever, and
// "ledger" a new one each time.
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

public class Depot {
    static final class Store {
        final List<long[]> shelves = new ArrayList<>();
    }

    static final class Cache {
        final int maxEntries = 1500;
        final Map<Integer, long[]> entries = new LinkedHashMap<>(16, 0.75f, true);
    }

    static final class Outbox {
        final ExecutorService sender = Executors.newSingleThreadExecutor();
    }

    static final class Scanner {
        final long[] image = new long[1500];
        final ThreadLocal<long[]> scratch = ThreadLocal.withInitial(() -> new long[1000]);
    }

    static final List<Scanner> SCANNERS = new ArrayList<>();

    record Tag(Object parcel, long[] text) {}

    static final Cache CACHE = new Cache();
    static final Map<WeakReference<Object>, Tag> TAGS = new HashMap<>();

    static long[] print() {
        return new long[50_000_000];
    }

    static void count() {
        Store store = new Store();
        while (true) store.shelves.add(new long[1000]);
    }

    static void consumeParcels() {
        Store store = new Store();
        while (true) store.shelves.add(new long[1000]);
    }

    record Row(int id, Map<String, String> cells) {}

    static void fetch(boolean advances) {
        List<Row> rows = new ArrayList<>();
        for (int first = 0; ; first += advances ? 500 : 0)
            for (int id = first; id < first + 500; id++) rows.add(new Row(id, new HashMap<>(Map.of("name", "row " + id + "!".repeat(id % 20)))));
    }

    static void guarded(Runnable work) {
        work.run();
    }

    public static void main(String[] args) throws Exception {
        Store store = new Store();
        switch (args[0]) {
            case "poster" -> {
                while (store.shelves.size() < 900) store.shelves.add(new long[1000]);
                print();
                System.out.println(store.shelves.size());
            }
            case "shift" -> new Thread(() -> guarded(Depot::count)).start();
            case "belt" -> Executors.newFixedThreadPool(1).submit(() -> guarded(Depot::consumeParcels)).get();
            case "stocktake" -> Executors.newFixedThreadPool(1).submit(() -> guarded(Depot::count)).get();
            case "mail" -> {
                Outbox outbox = new Outbox();
                outbox.sender.submit(() -> new SynchronousQueue<>().take());
                while (true) {
                    long[] letter = new long[1000];
                    outbox.sender.execute(() -> letter[0]++);
                }
            }
            case "seals" -> {
                for (Cleaner cleaner = Cleaner.create(); ; ) {
                    long[] seal = new long[200];
                    cleaner.register(seal, () -> seal[0]++);
                }
            }
            case "scanners" -> Executors.newFixedThreadPool(1).submit(() -> {
                while (SCANNERS.add(new Scanner())) SCANNERS.get(SCANNERS.size() - 1).scratch.get();
            }).get();
            case "stream" -> IntStream.range(0, 6000).parallel().mapToObj(part -> new long[1000]).collect(Collectors.toSet());
            case "hook" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> store.shelves.clear()));
                while (true) store.shelves.add(new long[1000]);
            }
            case "hooks" -> {
                while (true) {
                    long[] file = new long[1000];
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> file[0]++));
                }
            }
            case "bays" -> {
                while (SCANNERS.size() < 40 && SCANNERS.add(new Scanner())) SCANNERS.get(SCANNERS.size() - 1).scratch.get();
                while (true) store.shelves.add(new long[300_000]);
            }
            case "pages", "ledger" -> Executors.newFixedThreadPool(1).submit(() -> fetch(args[0].equals("ledger"))).get();
            case "cache" -> {
                for (int key = 0; ; key++) CACHE.entries.put(key, new long[1000]);
            }
            default -> {
                for (Object parcel; ; ) TAGS.put(new WeakReference<>(parcel = new Object()), new Tag(parcel, new long[1000]));
            }
        }
    }
}
