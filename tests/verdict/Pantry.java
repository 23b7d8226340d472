// Fills a static list, with a collection after each shelf, and dumps its heap. The first argument says how:
// "forget" never looks at a jar again, "reread" looks at all of them each time, "load" is a start-up that reads none.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;

public class Pantry {
    static final List<long[]> jars = new ArrayList<>();
    static long tasted;

    static void addShelf() {
        for (int i = 0; i < 100; i++) jars.add(Arrays.copyOf(new long[1], 256));
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (int shelf = 0; shelf < 20; shelf++) {
            addShelf();
            if (args[0].equals("reread")) for (long[] jar : jars) tasted += jar[0];
        }
        if (args[0].equals("load")) for (int i = 0; i < 20; i++) System.gc();
        vm.dumpHeap(args[1], false);
    }
}
