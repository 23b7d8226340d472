import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

/** Has data in the names of threads, in errors, in the positions of slots and in references to shared boxes. */
public class Server {
    static class Patient {
        int visits = 7;
        Integer age, limit = 5000;
        Boolean insured;
        final AtomicLong balance = new AtomicLong(0x5EC2E7C0DE5EC2E7L);
    }

    static class Handler extends Thread {
        final byte[] buffer = new byte[300_000];

        public void run() { while (true) LockSupport.park(); }
    }

    static final Map<String, Object> tables = new HashMap<>();
    static final List<Object> errors = new ArrayList<>(), list = new ArrayList<>();
    static final Deque<Object> ring = new ArrayDeque<>(11);
    static final TreeMap<Integer, Object> tree = new TreeMap<>();
    static final List<Patient> patients = new ArrayList<>();
    static final CompletableFuture<Long> result = CompletableFuture.completedFuture(0x5EC2E7C0DE5EC2E7L);

    public static void main(String[] arguments) throws Exception {
        for (String name : Files.readAllLines(Path.of(System.getProperty("names")))) {
            Thread thread = new Handler();
            thread.setName(name);
            thread.setDaemon(true);
            thread.start();
        }
        errors.add(new OutOfMemoryError("No room for ZQcarol"));
        errors.add(new OutOfMemoryError("Java heap space while loading ZQdave"));
        errors.add(new OutOfMemoryError("Map failed: ZQ日本"));

        Set<Integer> ids = new HashSet<>();
        for (Random random = new Random(1); ids.size() < 300;) ids.add(1000 + random.nextInt(3000));
        Map<Integer, Object> map = new HashMap<>();
        Object[] byId = new Object[4000];
        AtomicReferenceArray<Object> atomics = new AtomicReferenceArray<>(4000);
        for (int id : ids) {
            map.put(id, byId[id] = new Object());
            atomics.set(id, byId[id]);
            tree.put(id, byId[id]);
            list.add(0, byId[id]);
        }
        tables.putAll(Map.of("HashMap", map, "Hashtable", new Hashtable<>(map), "Concurrent", new ConcurrentHashMap<>(map),
                             "Set.of", Set.copyOf(ids), "Map.of", Map.copyOf(map), "byId", byId, "atomics", atomics));
        for (int i = 0; i < 30; i++) {
            ring.add(list.get(i));
            if (ring.size() > 8) ring.remove();
        }
        for (int i = 0; i < 40; i++) {
            Patient patient = new Patient();
            patient.age = i < 39 ? 41 : 97;
            patient.insured = i < 39;
            patients.add(patient);
        }
        Dumper.dump(arguments[0], true);
    }
}
