import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Holds objects of many layouts until its input ends, among them one of each JDK class whose name matches the
 * argument, a regular expression. It runs on JDK 8 and later.
 */
public class Menagerie {
    static final List<Object> KEPT = new ArrayList<>();

    static class OneByte { byte a; }
    static class TwoBytes extends OneByte { byte b; }
    static class ThenLong extends TwoBytes { long c; }
    static class ThenShort extends ThenLong { short d; Object e; }
    static class OnlyLong { long a; }
    static class FillsGap extends OnlyLong { int b; }
    static class Mixed { boolean a; char b; double c; Object d; float e; static long f; static byte g; }

    static class Worker extends Thread { int a; }
    static class BusyWorker extends Worker { long b; byte c; }
    static class IdleWorker extends Worker {}
    static class LastWorker extends IdleWorker { Object d; }
    static class Pool extends ForkJoinPool { boolean a; Object b; }
    static class Loader extends ClassLoader { byte a; }

    static int descend(int depth, CountDownLatch parked) {
        if (depth > 0) return 1 + descend(depth - 1, parked);
        parked.countDown();
        while (true) LockSupport.park();
    }

    static void parkVirtualThreads() throws Exception {
        for (Method start : Thread.class.getMethods()) {
            if (!start.getName().equals("startVirtualThread")) continue;
            CountDownLatch parked = new CountDownLatch(8);
            for (int i = 0; i < 8; i++) {
                int depth = i * i * i;
                KEPT.add(start.invoke(null, (Runnable) () -> descend(depth, parked)));
            }
            parked.await();
        }
    }

    static Stream<String> jdkClassNames() throws IOException {
        Path archive = Paths.get(System.getProperty("java.home"), "lib", "rt.jar");
        boolean isModular = !Files.exists(archive);
        FileSystem files = isModular ? FileSystems.getFileSystem(URI.create("jrt:/"))
                                     : FileSystems.newFileSystem(archive, (ClassLoader) null);
        Path root = files.getPath(isModular ? "/modules/java.base" : "/");
        return Files.walk(root).map(path -> root.relativize(path).toString())
                .filter(name -> name.endsWith(".class"))
                .map(name -> name.substring(0, name.length() - 6).replace('/', '.'));
    }

    static void allocateBlanks(String pattern) throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Method allocate = field.getType().getMethod("allocateInstance", Class.class);
        java.util.regex.Pattern wanted = java.util.regex.Pattern.compile(pattern);
        for (Object name : jdkClassNames().filter(each -> wanted.matcher(each).matches()).toArray()) {
            // The collector expects these to be filled in.
            if (((String) name).matches("jdk.internal.vm.(StackChunk|Continuation|Filler.*)")) continue;
            try {
                KEPT.add(allocate.invoke(field.get(null), Class.forName((String) name, false, null)));
            } catch (ReflectiveOperationException | LinkageError abstractOrUnusable) {
                continue;
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (Class<?> type : Menagerie.class.getDeclaredClasses()) KEPT.add(type.getDeclaredConstructor().newInstance());
        for (Class<?> type : new Class<?>[] {boolean.class, char.class, short.class, float.class, double.class,
                                             long.class, Mixed.class, Mixed[].class})
            for (int length = 0; length < 12; length++) KEPT.add(Array.newInstance(type, length));
        KEPT.add(new URLClassLoader(new URL[0]));
        KEPT.add(new MutableCallSite(
                MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class))));
        KEPT.add(new Pool().submit(() -> "done").get());
        parkVirtualThreads();
        allocateBlanks(arguments[0]);
        System.out.println("ready");
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
