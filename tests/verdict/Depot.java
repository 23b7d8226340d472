// Ways to run out of memory that look like other ways. "poster" asks for one huge array beside a table that main keeps.
// "shift" and "belt" each fill a list in an endless loop far up a stack, and "stocktake" in a job of a pool. "cache"
// never enforces its bound, and in "tags" the values of a map hold its weak keys.
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;

public class Depot {
    static final class Store {
        final List<long[]> shelves = new ArrayList<>();
    }

    static final class Cache {
        final int maxEntries = 1500;
        final Map<Integer, long[]> entries = new LinkedHashMap<>(16, 0.75f, true);
    }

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
            case "cache" -> {
                for (int key = 0; ; key++) CACHE.entries.put(key, new long[1000]);
            }
            default -> {
                for (Object parcel; ; ) TAGS.put(new WeakReference<>(parcel = new Object()), new Tag(parcel, new long[1000]));
            }
        }
    }
}
