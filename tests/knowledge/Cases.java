import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/**
 * Runs one case of a program: CLASS METHOD [STEPS BYTES DUMP]. The method returns a step, which is repeated until memory
 * runs out, or that many times with payloads of that size before the heap is dumped.
 */
final class Cases {
    interface Step {
        void run(int number) throws Exception;
    }

    private static int payloadBytes = 1000;

    static byte[] payload() {
        return new byte[payloadBytes];
    }

    static String text(int number) {
        return number + "x".repeat(payloadBytes);
    }

    public static void main(String[] args) throws Exception {
        int steps = args.length > 2 ? Integer.parseInt(args[2]) : Integer.MAX_VALUE;
        if (args.length > 2) payloadBytes = Integer.parseInt(args[3]);
        Step step = (Step) Class.forName(args[0]).getDeclaredMethod(args[1]).invoke(null);
        for (int i = 0; i < steps; i++) step.run(i);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[4], true);
        Runtime.getRuntime().halt(0);
    }
}
