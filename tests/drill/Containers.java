import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

/** Dumps one of every collection, and prints each one's name, size and contents as the JVM iterates them. */
public class Containers {
    enum Colour { RED, GREEN, BLUE }

    record Late(String text) implements Delayed {
        public long getDelay(TimeUnit unit) { return 1; }
        public int compareTo(Delayed other) { return text.compareTo(((Late) other).text); }
    }

    static final Map<String, Object> ALL = new LinkedHashMap<>();
    static final List<Object> KEPT = new ArrayList<>();

    static List<String> words(int count) {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < count; i++) words.add("w" + i * 37 % 101);
        KEPT.add(words);
        return words;
    }

    /** 64 strings with one hash code, which turn a bucket into a tree. */
    static List<String> colliding() {
        List<String> words = new ArrayList<>();
        for (int i = 64; i < 128; i++) words.add(Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"));
        KEPT.add(words);
        return words;
    }

    static <T extends Collection<String>> T fill(T collection, List<String> words) {
        collection.addAll(words);
        return collection;
    }

    static <T extends Map<? super String, ? super String>> T fill(T map, List<String> words) {
        for (String word : words) map.put(word, word.toUpperCase());
        return map;
    }

    static <T extends Queue<String>> T rotated(T queue) {
        queue.addAll(words(10));
        for (int i = 0; i < 13; i++) queue.add(queue.remove());
        return queue;
    }

    static <T extends Deque<String>> T fromFront(T deque, int count) {
        words(count).forEach(deque::addFirst);
        return deque;
    }

    static void add(String name, boolean ordered, Object container, Object view) {
        ALL.put(name, container);
        List<String> items = new ArrayList<>();
        if (view instanceof Map<?, ?> map) map.forEach((key, value) -> items.add(key + "=" + value));
        if (view instanceof Collection<?> all) for (Object item : all) items.add(String.valueOf(item));
        System.out.println(name + "\t" + ordered + "\t" + items.size() + "\t" + String.join(" ", items));
    }

    static void ordered(String name, Object container) { add(name, true, container, container); }

    static void unordered(String name, Object container) { add(name, false, container, container); }

    static void collections(int n) {
        Map<String, Supplier<Collection<String>>> inOrder = Map.ofEntries(
            Map.entry("ArrayList", ArrayList::new), Map.entry("Vector", Vector::new), Map.entry("Stack", Stack::new),
            Map.entry("LinkedList", LinkedList::new), Map.entry("ArrayDeque", ArrayDeque::new),
            Map.entry("PriorityQueue", PriorityQueue::new), Map.entry("PriorityBlockingQueue", PriorityBlockingQueue::new),
            Map.entry("HashSet", HashSet::new), Map.entry("LinkedHashSet", LinkedHashSet::new), Map.entry("TreeSet", TreeSet::new),
            Map.entry("ConcurrentSkipListSet", ConcurrentSkipListSet::new), Map.entry("CopyOnWriteArraySet", CopyOnWriteArraySet::new),
            Map.entry("CopyOnWriteArrayList", CopyOnWriteArrayList::new), Map.entry("newKeySet", ConcurrentHashMap::newKeySet),
            Map.entry("ArrayBlockingQueue", () -> new ArrayBlockingQueue<>(200)), Map.entry("LinkedBlockingQueue", LinkedBlockingQueue::new),
            Map.entry("LinkedBlockingDeque", LinkedBlockingDeque::new), Map.entry("ConcurrentLinkedQueue", ConcurrentLinkedQueue::new),
            Map.entry("ConcurrentLinkedDeque", ConcurrentLinkedDeque::new), Map.entry("LinkedTransferQueue", LinkedTransferQueue::new),
            Map.entry("setFromMap", () -> Collections.newSetFromMap(new IdentityHashMap<>())),
            Map.entry("asLifoQueue", () -> Collections.asLifoQueue(new ArrayDeque<>())));
        inOrder.forEach((name, maker) -> ordered(name + n, fill(maker.get(), words(n))));
        ordered("asList" + n, Arrays.asList(words(n).toArray()));
        ordered("List.of" + n, List.copyOf(words(n)));
        unordered("Set.of" + n, Set.copyOf(words(n)));
    }

    static void maps(String suffix, List<String> words) {
        ordered("HashMap" + suffix, fill(new HashMap<>(), words));
        ordered("LinkedHashMap" + suffix, fill(new LinkedHashMap<>(), words));
        ordered("TreeMap" + suffix, fill(new TreeMap<>(), words));
        ordered("ConcurrentHashMap" + suffix, fill(new ConcurrentHashMap<>(), words));
        ordered("ConcurrentSkipListMap" + suffix, fill(new ConcurrentSkipListMap<>(), words));
        ordered("Properties" + suffix, fill(new Properties(), words));
        ordered("IdentityHashMap" + suffix, fill(new IdentityHashMap<>(), words));
        unordered("WeakHashMap" + suffix, fill(new WeakHashMap<>(), words));
        unordered("Hashtable" + suffix, fill(new Hashtable<>(), words));
        unordered("Map.of" + suffix, Map.copyOf(fill(new HashMap<>(), words)));
    }

    static void wrappers() throws Exception {
        TreeSet<String> set = fill(new TreeSet<>(), words(5));
        TreeMap<String, String> map = fill(new TreeMap<String, String>(), words(5));
        LinkedList<String> list = fill(new LinkedList<>(), words(5));
        for (Method method : Collections.class.getMethods()) {
            if (!method.getName().matches("(unmodifiable|synchronized|checked)(?!Sequenced).*")) continue;
            Object[] arguments = new Object[method.getParameterCount()];
            Arrays.fill(arguments, String.class);
            for (Object inner : List.of(set, map, list)) if (method.getParameterTypes()[0].isInstance(inner)) arguments[0] = inner;
            ordered(method.getName(), method.invoke(null, arguments));
        }
        ordered("singletonList", Collections.singletonList("a"));
        ordered("singleton", Collections.singleton("a"));
        ordered("singletonMap", Collections.singletonMap("a", "b"));
        ordered("emptyList", Collections.unmodifiableList(Collections.emptyList()));
        ordered("emptySet", Collections.emptySet());
        ordered("emptyMap", Collections.emptyMap());
        ALL.put("unknown", Collections.unmodifiableCollection(new AbstractList<String>() {
            public String get(int index) { return "a"; }
            public int size() { return 1; }
        }));
    }

    static void viewsOf(String name, boolean ordered, Map<String, String> map) {
        add(name + " keys", ordered, map.keySet(), map.keySet());
        add(name + " values", ordered, map.values(), map.values());
        add(name + " entries", ordered, map.entrySet(), map);
        add(name + " wrapped keys", ordered, Collections.unmodifiableSet(map.keySet()), map.keySet());
        add(name + " wrapped entries", ordered, Collections.synchronizedMap(map).entrySet(), map);
    }

    static void views() throws Exception {
        for (Map<String, String> map : List.<Map<String, String>>of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
                new IdentityHashMap<>(), new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>()))
            viewsOf(map.getClass().getSimpleName(), true, fill(map, words(9)));
        viewsOf("Hashtable", false, fill(new Hashtable<String, String>(), words(9)));
        viewsOf("WeakHashMap", false, fill(new WeakHashMap<String, String>(), words(9)));
        viewsOf("Map.of", false, Map.copyOf(fill(new HashMap<String, String>(), words(9))));
        for (List<String> list : List.of(words(9), new LinkedList<>(words(9)), new Vector<>(words(9)), List.copyOf(words(9)),
                new CopyOnWriteArrayList<>(words(9)), Arrays.asList("a", null, "b", "c", null, "d", "e", "f"))) {
            ordered("sublist of " + list.getClass().getName(), list.subList(2, 7));
            ordered("sublist of a sublist of " + list.getClass().getName(), list.subList(2, 7).subList(1, 4));
        }
        for (NavigableMap<String, String> map : List.<NavigableMap<String, String>>of(new TreeMap<>(), new ConcurrentSkipListMap<>())) {
            String name = fill(map, words(40)).getClass().getSimpleName();
            ordered(name + " head", map.headMap("w37"));
            ordered(name + " tail", map.tailMap("w37", false));
            ordered(name + " between", map.subMap("w2x", true, "w74", true));
            ordered(name + " descending", map.descendingMap());
            ordered(name + " descending head", map.descendingMap().headMap("w5"));
            ordered(name + " descending keys", map.descendingKeySet());
        }
        ordered("head of numbers", new TreeSet<>(List.of(-500, 3, 1000, 2000)).headSet(1500));
        TreeSet<String> backwards = fill(new TreeSet<>(Comparator.<String>reverseOrder()), words(9));
        ordered("head at a member", backwards.headSet(backwards.last()));
        ALL.put("unknown range", backwards.headSet("w5x"));
        ordered("EnumSet", EnumSet.of(Colour.RED, Colour.BLUE));
        ordered("large EnumSet", EnumSet.range(Character.UnicodeScript.LATIN, Character.UnicodeScript.AVESTAN));
        ordered("nCopies", Collections.nCopies(5, "a"));
        for (Map<String, String> map : List.<Map<String, String>>of(new WeakHashMap<>(), new IdentityHashMap<>())) {
            map.put(null, "a");
            ordered("null key in " + map.getClass().getName(), map);
        }
        ALL.put("opaque list of entries", new ArrayList<>(fill(new HashMap<>(), colliding().subList(0, 4)).entrySet().stream().limit(2).toList()));
        if (Runtime.version().feature() < 21) return;
        Method reverse = Class.forName("java.util.SequencedCollection").getMethod("reversed");
        for (Collection<String> all : List.<Collection<String>>of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(),
                new LinkedHashSet<>(), new CopyOnWriteArrayList<>()))
            ordered("reversed " + all.getClass().getName(), reverse.invoke(fill(all, words(5))));
        @SuppressWarnings("unchecked")
        Map<String, String> reversed = (Map<String, String>) LinkedHashMap.class.getMethod("reversed").invoke(fill(new LinkedHashMap<>(), words(5)));
        ordered("reversed LinkedHashMap", reversed);
        viewsOf("reversed LinkedHashMap", true, reversed);
    }

    static void oddCases() throws Exception {
        ordered("wrapped ArrayDeque", rotated(new ArrayDeque<>(11)));
        ordered("wrapped ArrayBlockingQueue", rotated(new ArrayBlockingQueue<>(11)));
        ordered("used ConcurrentLinkedQueue", rotated(new ConcurrentLinkedQueue<>()));
        ordered("used LinkedTransferQueue", rotated(new LinkedTransferQueue<>()));
        ordered("used LinkedBlockingQueue", rotated(new LinkedBlockingQueue<>()));
        for (int n : new int[] {4, 5}) ordered("deque from the front" + n, fromFront(new ConcurrentLinkedDeque<>(), n));
        ordered("nulls in a list", new ArrayList<>(Arrays.asList("a", null, "b", null)));
        ordered("nulls in asList", Arrays.asList("a", null, "b", null));
        ordered("null in a set", new HashSet<>(Arrays.asList("a", null)));
        Map<String, String> nulls = new HashMap<>();
        nulls.put(null, "a");
        nulls.put("b", null);
        ordered("nulls in a map", nulls);
        Map<String, String> recent = fill(new LinkedHashMap<String, String>(4, 1, true), words(9));
        recent.get("w37");
        ordered("access order", recent);
        ordered("EnumMap", new EnumMap<>(Map.of(Colour.RED, "r", Colour.BLUE, "b")));
        add("AtomicReferenceArray", true, new AtomicReferenceArray<>(words(4).toArray()), words(4));
        ALL.put("opaque List.of", List.of(new Object(), new Object()));
        ALL.put("opaque DelayQueue", new DelayQueue<>(List.of(new Late("a"), new Late("b"))));
        ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1);
        Timer timer = new Timer(true);
        for (int i = 0; i < 2; i++) {
            executor.schedule(() -> {}, 1, TimeUnit.DAYS);
            timer.schedule(new TimerTask() { public void run() {} }, 1L << 30);
        }
        ALL.put("opaque DelayedWorkQueue", executor.getQueue());
        Field tasks = Timer.class.getDeclaredField("queue");
        tasks.setAccessible(true);
        ALL.put("opaque TaskQueue", tasks.get(timer));
        KEPT.add(timer);
    }

    public static void main(String[] arguments) throws Exception {
        for (int n : new int[] {0, 1, 2, 40}) {
            collections(n);
            maps("" + n, words(n));
        }
        maps(" colliding", colliding());
        wrappers();
        oddCases();
        views();
        Dumper.dump(arguments[0], true);
        System.exit(0);
    }
}
