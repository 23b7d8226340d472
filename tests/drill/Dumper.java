import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

final class Dumper {
    static void dump(String path) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, true);
    }
}
