import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;

/** Between its two dumps, a list grows by half a megabyte beside a stock of 60 MB that stays as it is. */
public class Kiosk {
    static final Map<Integer, byte[]> stock = new HashMap<>();
    static final List<long[]> receipts = new ArrayList<>();

    public static void main(String[] dumps) throws Exception {
        for (int article = 0; article < 6_000; article++) stock.put(article, new byte[10_000]);
        for (String dump : dumps) {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dump, true);
            for (int sale = 0; sale < 1_000; sale++) receipts.add(new long[64]);
        }
    }
}
