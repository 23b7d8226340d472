import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.source.util.JavacTask;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

/**
 * Dumps the heap of a real application: javac, after it has attributed many copies of the quick scenarios.
 * Usage: java -Xmx2g JavacHeap.java SCENARIOS_FOLDER MEGABYTES_OF_SOURCE OUT.hprof
 */
public class JavacHeap {
    static JavaFileObject inPackage(String name, Path file, String text) {
        return new SimpleJavaFileObject(URI.create("copy:///" + name + "/" + file.getFileName()), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return "package " + name + ";" + text;
            }
        };
    }

    public static void main(String[] args) throws Exception {
        Map<Path, String> programs = new TreeMap<>();
        for (String row : Files.readAllLines(Path.of(args[0], "cases.tsv"))) {
            if (!row.endsWith("\talways")) continue;
            Path file = Path.of(args[0], row.split("\t")[0] + ".java");
            programs.put(file, Files.readString(file));
        }
        if (programs.isEmpty()) throw new IllegalArgumentException("no programs in " + args[0]);
        List<JavaFileObject> sources = new ArrayList<>();
        for (long left = (long) (Double.parseDouble(args[1]) * 1e6); left > 0; ) {
            for (var program : programs.entrySet()) {
                sources.add(inPackage("copy" + sources.size(), program.getKey(), program.getValue()));
                left -= program.getValue().length();
            }
        }
        var task = (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, null, List.of("-proc:none"), null, sources);
        Object trees = task.analyze();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
        Reference.reachabilityFence(task);
        Reference.reachabilityFence(trees);
    }
}
