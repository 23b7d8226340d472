// Does the chore that its first argument names.
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Chores {
    static final List<Object> kept = new ArrayList<>();
    static final Map<String, byte[]> seen = new HashMap<>();
    static Object latest;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            // With a count of -1 the loop never ends, which no dump can show.
            case "fill" -> {
                long kilobytes = Long.parseLong(args[1]);
                for (long i = 0; i != kilobytes; i++) kept.add(new byte[1008]);
            }
            case "work" -> {
                for (int i = 0; i < 12_345; i++) kept.add(new byte[1008]);
                kept.clear();
            }
            case "remember" -> {
                for (int i = 0; i < Integer.parseInt(args[1]); i++) seen.put("request-" + i, new byte[300]);
            }
            // A cache whose bound is in no field.
            case "forget" -> {
                for (int i = 0; i < 400_000; i++) {
                    seen.put("request-" + i, new byte[300]);
                    seen.remove("request-" + (i - 21_001));
                }
            }
            // The first run ends as a JVM does whose main thread dies while another thread dumps.
            case "race" -> {
                if (Files.exists(Path.of("raced"))) main(new String[] {"fill", "-1"});
                Files.createFile(Path.of("raced"));
                System.out.println("java.lang.OutOfMemoryError: Java heap space\nDumping heap to x.hprof ...");
                Runtime.getRuntime().halt(1);
            }
            case "direct" -> {
                for (int i = 0; i < 6; i++) kept.add(ByteBuffer.allocateDirect(1 << 20));
            }
            case "churn" -> {
                for (int i = 0; i < 40_000; i++) latest = new byte[1008];
            }
            case "hang" -> {
                Process child = new ProcessBuilder("sleep", "100").start();
                Files.createTempFile("left", "behind");
                Files.writeString(Path.of("pids.new"), child.pid() + " " + ProcessHandle.current().pid());
                Files.move(Path.of("pids.new"), Path.of("pids"));
                Thread.sleep(100_000);
            }
            default -> throw new IllegalStateException(String.join("|", args));
        }
    }
}
