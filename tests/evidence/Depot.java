import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;
import javax.management.ObjectName;

/** Keeps large fixed data beside a small growth, and saves what the JVM's own commands say of it. */
public class Depot {
    static final int STEPS = 5, EACH = 1500;

    static final class Parcel {
        final byte[] label = new byte[120];
    }

    static final class Cache extends LinkedHashMap<Integer, Parcel> {
        final int maxEntries = 50_000;

        @Override
        protected boolean removeEldestEntry(Map.Entry<Integer, Parcel> eldest) {
            return size() > maxEntries;
        }
    }

    static final List<byte[]> maps = new ArrayList<>();
    static final List<Parcel> delivered = new ArrayList<>();
    static final Cache recent = new Cache();
    static ByteBuffer buffer;

    static void save(String name, String operation, String... arguments) throws Exception {
        Object text = ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
            operation, new Object[] {arguments}, new String[] {String[].class.getName()});
        Files.write(Paths.get(name), text.toString().getBytes());
    }

    public static void main(String[] arguments) throws Exception {
        String mode = arguments[0];
        for (int i = 0; i < 30_000 || mode.equals("crash"); i++) maps.add(new byte[1000]);
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        save("flags", "vmFlags");
        save("baseline", "vmNativeMemory", "baseline");
        for (int step = 0; step < STEPS; step++) {
            for (int i = 0; i < EACH; i++) {
                if (mode.equals("cache")) recent.put(step * EACH + i, new Parcel());
                if (mode.equals("leak")) delivered.add(new Parcel());
            }
            save("histogram-2027011508" + step + "000", "gcClassHistogram");
            if (step == 0 && mode.equals("leak")) bean.dumpHeap("z.hprof", true);
        }
        bean.dumpHeap("a.hprof", true);
        buffer = ByteBuffer.allocateDirect(8 << 20);
        Thread thread = new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }, "exec-1 GET /pay?token=hunter2");
        thread.setDaemon(true);
        thread.start();
        save("summary", "vmNativeMemory", "summary");
        save("diff", "vmNativeMemory", "summary.diff", "scale=MB");
        save("threads", "threadPrint");
        Files.write(Paths.get("smaps"), Files.readAllBytes(Paths.get("/proc/self/smaps")));
        for (java.lang.reflect.Method method : HotSpotDiagnosticMXBean.class.getMethods())
            if (method.getName().equals("dumpThreads"))
                for (Object format : method.getParameterTypes()[1].getEnumConstants())
                    method.invoke(bean, Paths.get("threads." + format).toAbsolutePath().toString(), format);
        System.out.println(ManagementFactory.getThreadMXBean().getThreadCount());
    }
}
