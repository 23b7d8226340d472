import java.lang.management.ManagementFactory;
import java.util.*;

/** Does little but allocate. For each line of input it prints its steps so far, and the CPU time of its process. */
public class Allocator {
    static volatile long steps;

    static void work() {
        Map<Integer, String> pages = new HashMap<>();
        for (; ; steps++)
            for (int i = 0; i < 1000; i++) pages.put(i, new StringBuilder("<li>").append(steps + i).append("</li>").toString());
    }

    public static void main(String[] args) {
        new Thread(Allocator::work).start();
        System.out.println("ready");
        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine())
            System.out.println(steps + " " + system.getProcessCpuTime());
        System.exit(0);
    }
}
