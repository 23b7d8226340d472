import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What the programs of this folder share. Each sets up one state of a library after another, and dumps it. */
final class Scenes {
    static final List<Object> kept = new ArrayList<>();
    static final ThreadLocal<Object> VISITOR = new ThreadLocal<>();
    static final ExecutorService threads = Executors.newFixedThreadPool(3);

    /** Runs the program that the first argument names, and ends the JVM, whatever threads the library has left. */
    public static void main(String[] args) {
        try {
            Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[] {args[1]});
        } catch (ReflectiveOperationException e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    /** Writes NAME.hprof into the working folder, and lets go of what was kept. */
    static void dump(String name) throws IOException {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(name + ".hprof", true);
        kept.clear();
    }

    /** Waits until the threads whose names start so have gone to sleep. */
    static void awaitSleep(String prefix) throws InterruptedException {
        while (Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith(prefix) && thread.getState() == Thread.State.RUNNABLE)) {
            Thread.sleep(10);
        }
    }

    /** Leaves an object of a class that this loader defines on a thread of a pool. The class holds 7 MB. */
    static void leaveVisitor(ClassLoader loader) throws Exception {
        threads.submit(() -> {
            VISITOR.set(loader.loadClass("shop.Visitor").getConstructor().newInstance());
            return null;
        }).get();
    }
}
