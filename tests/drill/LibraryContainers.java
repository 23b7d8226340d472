import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.*;
import java.util.*;
import java.util.concurrent.*;

/** As Containers, for the collections of libraries. */
public class LibraryContainers extends Containers {
    static void cache(String name, Object cache, Map<String, String> map) {
        KEPT.add(new ArrayList<>(fill(map, words(40)).values()));
        add(name, false, cache, map);
    }

    static void caches() {
        Map.of("plain", CacheBuilder.newBuilder(), "bounded", CacheBuilder.newBuilder().maximumSize(1000),
               "weak keys", CacheBuilder.newBuilder().weakKeys(), "soft values", CacheBuilder.newBuilder().softValues(),
               "expiring", CacheBuilder.newBuilder().weakKeys().weakValues().expireAfterWrite(1, TimeUnit.DAYS))
            .forEach((name, builder) -> {
                var cache = builder.<String, String>build();
                cache("Guava " + name, cache, cache.asMap());
            });
        Map.of("weak keys", new MapMaker().weakKeys(), "weak values", new MapMaker().weakValues(),
               "weak both", new MapMaker().weakKeys().weakValues())
            .forEach((name, maker) -> {
                Map<String, String> map = maker.makeMap();
                cache("MapMaker " + name, map, map);
            });
        Map.of("plain", Caffeine.newBuilder(), "bounded", Caffeine.newBuilder().maximumSize(1000),
               "weak keys", Caffeine.newBuilder().weakKeys(), "soft values", Caffeine.newBuilder().softValues())
            .forEach((name, builder) -> {
                var cache = builder.executor(Runnable::run).<String, String>build();
                cache("Caffeine " + name, cache, cache.asMap());
            });
        ordered("set on a weak map", fill(Collections.newSetFromMap(new MapMaker().weakKeys().makeMap()), words(1)));
        var async = Caffeine.newBuilder().executor(Runnable::run).maximumSize(10).buildAsync(key -> key);
        words(2).forEach(async::get);
        ALL.put("opaque async cache", async);
        ALL.put("opaque async cache's view", async.synchronous());
    }

    static void guava(int n) {
        Map<String, String> map = fill(new LinkedHashMap<String, String>(), words(n));
        ordered("ImmutableList" + n, ImmutableList.copyOf(words(n)));
        ordered("ImmutableList reversed" + n, ImmutableList.copyOf(words(n)).reverse());
        ordered("ImmutableList part" + n, ImmutableList.copyOf(words(n)).subList(n / 4, n / 2));
        ordered("ImmutableSet" + n, ImmutableSet.copyOf(words(n)));
        ordered("ImmutableSet as a list" + n, ImmutableSet.copyOf(words(n)).asList());
        ordered("ImmutableSortedSet" + n, ImmutableSortedSet.copyOf(words(n)));
        ordered("ImmutableMap" + n, ImmutableMap.copyOf(map));
        if (n != 1) viewsOf("ImmutableMap" + n, true, ImmutableMap.copyOf(map));
        ordered("ImmutableBiMap" + n, ImmutableBiMap.copyOf(map));
        ordered("ImmutableSortedMap" + n, ImmutableSortedMap.copyOf(map));
        ordered("HashBiMap" + n, HashBiMap.create(map));
        ordered("EvictingQueue" + n, fill(EvictingQueue.create(7), words(n)));
        Multimap<String, String> groups = LinkedListMultimap.create();
        for (String word : words(n)) groups.put(word.substring(0, 2), word);
        for (Multimap<String, String> copy : List.of(groups, ArrayListMultimap.create(groups), HashMultimap.create(groups),
                LinkedHashMultimap.create(groups), TreeMultimap.create(groups), ImmutableListMultimap.copyOf(groups),
                ImmutableSetMultimap.copyOf(groups), Multimaps.synchronizedMultimap(groups)))
            add(copy.getClass().getName() + n, false, copy, copy.entries());
    }

    static void others(int n) {
        ordered("fastutil list" + n, fill(new it.unimi.dsi.fastutil.objects.ObjectArrayList<>(), words(n)));
        unordered("fastutil set" + n, fill(new it.unimi.dsi.fastutil.objects.ObjectOpenHashSet<>(), words(n)));
        unordered("fastutil map" + n, fill(new it.unimi.dsi.fastutil.objects.Object2ObjectOpenHashMap<>(), words(n)));
        unordered("Trove set" + n, fill(new gnu.trove.set.hash.THashSet<>(), words(n)));
        unordered("Trove map" + n, fill(new gnu.trove.map.hash.THashMap<>(), words(n)));
        unordered("Commons HashedMap" + n, fill(new org.apache.commons.collections4.map.HashedMap<>(), words(n)));
        ordered("Commons LRUMap" + n, fill(new org.apache.commons.collections4.map.LRUMap<>(7), words(n)));
        ordered("Commons ring" + n, fill(new org.apache.commons.collections4.queue.CircularFifoQueue<>(7), words(n)));
        for (Queue<String> queue : List.<Queue<String>>of(new org.jctools.queues.MpscArrayQueue<>(2048),
                new org.jctools.queues.MpscUnboundedArrayQueue<>(16), new org.jctools.queues.SpscLinkedQueue<>()))
            add(queue.getClass().getName() + n, false, fill(queue, words(n)), words(n));
        for (Map<Integer, String> map : List.<Map<Integer, String>>of(new io.netty.util.collection.IntObjectHashMap<>(),
                new it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap<>())) {
            for (String word : words(n)) map.put(map.size() * 31, word);
            add(map.getClass().getName() + n, false, map, map.values());
        }
    }

    static void clojure(int n) {
        Map<String, String> map = fill(new HashMap<String, String>(), n == 3 ? colliding() : words(n));
        clojure.lang.PersistentVector vector = clojure.lang.PersistentVector.create(words(n));
        ordered("Clojure vector" + n, vector);
        ordered("Clojure subvec" + n, clojure.lang.RT.subvec(vector, n / 4, n / 2));
        ordered("Clojure list" + n, clojure.lang.PersistentList.create(words(n)));
        unordered("Clojure array map" + n, clojure.lang.PersistentArrayMap.create(map));
        unordered("Clojure hash map" + n, clojure.lang.PersistentHashMap.create(map));
        ordered("Clojure sorted map" + n, clojure.lang.PersistentTreeMap.create(map));
        unordered("Clojure set" + n, clojure.lang.PersistentHashSet.create(words(n)));
    }

    static void scala(String name, boolean ordered, scala.collection.Iterable<?> all) {
        List<Object> items = new ArrayList<>();
        for (scala.collection.Iterator<?> next = all.iterator(); next.hasNext();) {
            Object item = next.next();
            items.add(item instanceof scala.Tuple2<?, ?> pair ? pair._1() + "=" + pair._2() : item);
        }
        add("Scala " + name, ordered, all, items);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void scala(int n) {
        scala.collection.mutable.ArrayBuffer<String> buffer = new scala.collection.mutable.ArrayBuffer<>();
        scala.collection.mutable.ListBuffer<String> listBuffer = new scala.collection.mutable.ListBuffer<>();
        scala.collection.mutable.HashMap<String, String> hashed = new scala.collection.mutable.HashMap<>();
        scala.collection.mutable.LinkedHashMap<String, String> linked = new scala.collection.mutable.LinkedHashMap<>();
        scala.collection.mutable.HashSet<String> set = new scala.collection.mutable.HashSet<>();
        scala.collection.immutable.Map map = scala.collection.immutable.Map$.MODULE$.empty();
        for (String word : n == 3 ? colliding() : words(n)) {
            buffer.$plus$eq(word);
            listBuffer.$plus$eq(word);
            hashed.put(word, word.toUpperCase());
            linked.put(word, word.toUpperCase());
            set.add(word);
            map = map.updated(word, word.toUpperCase());
        }
        scala("ArrayBuffer" + n, true, buffer);
        scala("ListBuffer" + n, true, listBuffer);
        scala("List" + n, true, buffer.toList());
        scala("Vector" + n, true, buffer.toVector());
        scala("Set" + n, false, buffer.toSet());
        scala("Map" + n, false, map);
        scala("mutable HashMap" + n, false, hashed);
        scala("mutable LinkedHashMap" + n, true, linked);
        scala("mutable HashSet" + n, false, set);
    }

    public static void main(String[] arguments) throws Exception {
        caches();
        for (int n : new int[] {0, 1, 3, 4, 100}) {
            guava(n);
            others(n);
            clojure(n);
            scala(n);
        }
        ordered("deep Clojure vector", clojure.lang.PersistentVector.create(words(1100)));
        unordered("colliding ImmutableMap", ImmutableMap.copyOf(fill(new HashMap<>(), colliding())));
        unordered("colliding ImmutableSet", ImmutableSet.copyOf(colliding()));
        Dumper.dump(arguments[0], true);
        System.exit(0);
    }
}
