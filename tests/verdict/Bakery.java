// A service whose main method makes a pool and keeps it in a local. The argument says how it runs out of memory:
// "orders" leaks into a field, "rounds" does so from a repeating task after main has returned, "notes" leaks into what
// a ThreadLocal holds, and "cake" asks for one huge array.
import java.util.*;
import java.util.concurrent.*;

public class Bakery {
    static final class Shift {
        final List<long[]> notes = new ArrayList<>();
    }

    static final ThreadLocal<Shift> SHIFT = ThreadLocal.withInitial(Shift::new);
    final List<long[]> orders = new LinkedList<>();

    void take() {
        orders.add(new long[1000]);
    }

    static long[] bake() {
        return new long[50_000_000];
    }

    public static void main(String[] args) throws Exception {
        Bakery bakery = new Bakery();
        if (args[0].equals("rounds")) {
            Executors.newScheduledThreadPool(1).scheduleAtFixedRate(bakery::take, 100_000, 1, TimeUnit.MICROSECONDS);
            return;
        }
        ExecutorService ovens = Executors.newFixedThreadPool(1);
        if (args[0].equals("cake")) bake();
        while (args[0].equals("notes")) ovens.submit(() -> SHIFT.get().notes.add(new long[1000])).get();
        while (!ovens.isShutdown()) bakery.take();
    }
}
