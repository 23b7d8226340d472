import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

final class Dumper {
    static void dump(String path, boolean collectsFirst) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, collectsFirst);
    }
}
