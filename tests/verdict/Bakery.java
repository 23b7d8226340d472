// A service whose main method makes a pool and keeps it in a local. The argument says how it runs out of memory:
// "orders" leaks into a field, "counter" does so right in main, "rounds" from a repeating task after main has returned,
// and "night" into a local of a pool's only task. "notes" leaks into what a ThreadLocal holds, "cake" asks for one huge
// array, and "sort" does so in the middle of a sort. "crumbs" and "slips" each leak into one of two like ThreadLocals.
import java.util.*;
import java.util.concurrent.*;

public class Bakery {
    static final class Shift {
        final List<long[]> notes = new ArrayList<>();
    }

    static final ThreadLocal<Shift> SHIFT = ThreadLocal.withInitial(Shift::new);
    static final ThreadLocal<List<long[]>> CRUMBS = ThreadLocal.withInitial(LinkedList::new),
                                           SLIPS = ThreadLocal.withInitial(LinkedList::new);
    static Integer[] tickets;
    final List<long[]> orders = new LinkedList<>();

    void take() {
        orders.add(new long[1000]);
    }

    static void serve() {
        List<long[]> sold = new LinkedList<>();
        while (true) sold.add(new long[1000]);
    }

    static long[] bake() {
        return new long[50_000_000];
    }

    // Two sorted halves are merged at once, through a copy of one of them.
    static void sortTickets() {
        tickets = new Integer[2_000_000];
        for (int i = 0; i < tickets.length; i++) tickets[i] = i % 1_000_000 / 10_000;
        int[] comparisons = {0};
        Arrays.sort(tickets, (a, b) -> ++comparisons[0] > tickets.length + 200 ? bake().length : a - b);
    }

    public static void main(String[] args) throws Exception {
        Bakery bakery = new Bakery();
        if (args[0].equals("rounds")) {
            Executors.newScheduledThreadPool(1).scheduleAtFixedRate(bakery::take, 100_000, 1, TimeUnit.MICROSECONDS);
            return;
        }
        if (args[0].equals("crumbs") || args[0].equals("slips")) {
            for (int i = 0; i < 1600; i++) (i % 2 == 0 ? CRUMBS : SLIPS).get().add(new long[1000]);
            while (true) (args[0].equals("crumbs") ? CRUMBS : SLIPS).get().add(new long[1000]);
        }
        ExecutorService ovens = Executors.newFixedThreadPool(1);
        if (args[0].equals("night")) {
            ovens.execute(() -> {
                while (Thread.getAllStackTraces().keySet().stream().noneMatch(t -> t.getName().equals("DestroyJavaVM"))) Thread.yield();
                serve();
            });
            return;
        }
        while (args[0].equals("counter")) bakery.orders.add(new long[1000]);
        if (args[0].equals("sort")) sortTickets();
        if (args[0].equals("cake")) bake();
        while (args[0].equals("notes")) ovens.submit(() -> SHIFT.get().notes.add(new long[1000])).get();
        while (!ovens.isShutdown()) bakery.take();
    }
}
