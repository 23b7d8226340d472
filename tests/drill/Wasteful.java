import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Plants each kind of waste in a field of its own, and prints its bytes as the JVM's allocation counter has them. */
public class Wasteful {
    static final int N = 1000;
    static final com.sun.management.ThreadMXBean COUNTER = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final String WORD = "word";
    static final CountDownLatch FINALIZING = new CountDownLatch(1);

    static Object strings, sharingStrings, lookalikes, arrays, emptyLists, emptySets, emptyMaps, singleLists, singleSets, singleMaps,
        singleLinked, roomyLists, roomyMaps, roomyConcurrent, zeros, nulls, tails, boxes, cachedBoxes, sparse, colliding, direct, soft, weak, tidy, sink;

    static class Lean { Object used = WORD; }
    static class Sparse { Object used = WORD, first, second, third, fourth; }
    record Key(int number) { public int hashCode() { return 7; } }

    static class Stuck {
        protected void finalize() throws Exception {
            FINALIZING.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static class Waiting {
        final byte[] load = new byte[500];
        protected void finalize() { sink = load; }
    }

    /** What the second call allocates, since the first may load classes. */
    static long size(Supplier<Object> maker) {
        sink = maker.get();
        long before = COUNTER.getCurrentThreadAllocatedBytes();
        sink = maker.get();
        long size = COUNTER.getCurrentThreadAllocatedBytes() - before;
        sink = null;
        return size;
    }

    static Object[] many(IntFunction<Object> maker) {
        Object[] all = new Object[N];
        Arrays.setAll(all, maker);
        return all;
    }

    static void expect(String owner, String kind, long objects, long bytes) {
        System.out.println(owner + " " + kind + " " + objects + " " + bytes);
    }

    /** N objects, each of which could be as small as `better`. */
    static Object plant(String field, String kind, Supplier<Object> maker, Supplier<Object> better) {
        expect("Wasteful." + field, kind, N, N * (size(maker) - size(better)));
        return many(i -> maker.get());
    }

    static <T extends Collection<Object>> T with(T collection, int count) {
        for (int i = 0; i < count; i++) collection.add(i);
        return collection;
    }

    static <T extends Map<Object, Object>> T with(T map, int count) {
        for (int i = 0; i < count; i++) map.put(i, WORD);
        return map;
    }

    static long[] counted(int length, int used) {
        long[] numbers = new long[length];
        for (int i = 0; i < used; i++) numbers[i] = 1_000_003L * (i + 1);
        return numbers;
    }

    static void duplicates() {
        char[] letters = "twenty-two characters.".toCharArray();
        strings = many(i -> new String(letters, 1, 20));
        expect("Wasteful.strings", "duplicate_strings", N - 1, (N - 1) * size(() -> new String(letters, 1, 20)));
        String original = new String(letters, 2, 17);
        sharingStrings = many(i -> new String(original));
        expect("Wasteful.sharingStrings", "duplicate_strings", N - 1, (N - 1) * size(() -> new String(WORD)));
        // Equal bytes, in two encodings.
        lookalikes = new Object[] {new String(new char[] {'q', 'z', 'q', 'z'}), new String(new char[] {0x7a71, 0x7a71})};
        arrays = many(i -> counted(9, 9));
        expect("Wasteful.arrays", "duplicate_arrays", N - 1, (N - 1) * size(() -> new long[9]));
    }

    static void collections() {
        emptyLists = plant("emptyLists", "empty_collections", () -> new ArrayList<>(50), () -> null);
        emptySets = plant("emptySets", "empty_collections", HashSet::new, () -> null);
        emptyMaps = plant("emptyMaps", "empty_collections", TreeMap::new, () -> null);
        singleLists = plant("singleLists", "one_element_collections", () -> with(new ArrayList<>(), 1), () -> List.of(WORD));
        singleLinked = plant("singleLinked", "one_element_collections", () -> with(new LinkedList<>(), 1), () -> List.of(WORD));
        singleSets = plant("singleSets", "one_element_collections", () -> with(new LinkedHashSet<>(), 1), () -> Set.of(WORD));
        singleMaps = plant("singleMaps", "one_element_collections", () -> Collections.synchronizedMap(with(new HashMap<>(), 1)), () -> Map.of(WORD, WORD));
        roomyLists = plant("roomyLists", "underfilled_collections", () -> with(new ArrayList<>(100), 7), () -> with(new ArrayList<>(7), 7));
        roomyMaps = plant("roomyMaps", "underfilled_collections", () -> with(new HashMap<>(256), 7), () -> with(new HashMap<>(16), 7));
        roomyConcurrent = plant("roomyConcurrent", "underfilled_collections", () -> with(new ConcurrentHashMap<>(100), 7), () -> with(new ConcurrentHashMap<>(), 7));
        tidy = many(i -> i % 2 == 0 ? with(new ArrayList<>(), 6) : with(new HashMap<>(), 7));
        Set<Key> keys = new HashSet<>(128);
        for (int i = 0; i < 90; i++) keys.add(new Key(i));
        colliding = keys;
        expect("Wasteful.colliding", "colliding_maps", 1, 127 * (size(() -> new Object[144]) - size(() -> new Object[16])) / 128);
    }

    static void others() throws Exception {
        zeros = plant("zeros", "zero_filled_arrays", () -> new int[33], () -> null);
        nulls = plant("nulls", "zero_filled_arrays", () -> new String[21], () -> null);
        tails = plant("tails", "zero_tailed_arrays", () -> counted(64, 5), () -> new long[5]);
        boxes = plant("boxes", "boxed_numbers", () -> Long.valueOf(1L << 40), () -> null);
        cachedBoxes = many(i -> i % 100);
        sparse = many(i -> new Sparse());
        expect("Wasteful$Sparse", "always_null_fields", N, N * (size(Sparse::new) - size(Lean::new)));
        direct = many(i -> ByteBuffer.allocateDirect(300));
        expect("Wasteful.direct", "direct_buffers", N, N * 300);
        soft = many(i -> new SoftReference<>(new byte[700]));
        expect("Wasteful.soft", "soft_references", N, N * size(() -> new byte[700]));
        new Stuck();
        do System.gc(); while (!FINALIZING.await(20, TimeUnit.MILLISECONDS));
        // No collection runs from here on, which would clear these.
        weak = many(i -> new WeakReference<>(new byte[90]));
        expect("Wasteful.weak", "weak_references", N, N * size(() -> new byte[90]));
        for (int i = 0; i < N; i++) new Waiting();
        expect("Wasteful$Waiting.finalize", "finalizer_backlog", 2 * N, N * (size(Lean::new) + size(() -> new byte[500])));
    }

    public static void main(String[] arguments) throws Exception {
        duplicates();
        collections();
        others();
        Dumper.dump(arguments[0], false);
    }
}
