import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;

/** Holds fixed data, and does one step of work of the kind that its first argument names every few milliseconds. */
public class Service {
    static final List<byte[]> catalog = new ArrayList<>();
    static final List<Receipt> receipts = new LinkedList<>();
    static final List<ByteBuffer> frames = new ArrayList<>();
    static final List<Class<?>> plugins = new ArrayList<>();
    static final Map<Long, Receipt> recent = new RecentReceipts();
    static volatile Object scratch;

    static final class Receipt {
        final byte[] body;
        Receipt(byte[] body) { this.body = body; }
    }

    static final class RecentReceipts extends LinkedHashMap<Long, Receipt> {
        final int maxEntries = Integer.getInteger("entries", 40000);
        RecentReceipts() { super(16, 0.75f, true); }
        @Override protected boolean removeEldestEntry(Map.Entry<Long, Receipt> eldest) { return size() > maxEntries; }
    }

    public static final class Plugin {}

    static final class PluginLoader extends ClassLoader {
        Class<?> load() throws IOException {
            byte[] code = new byte[4096];
            try (InputStream in = Service.class.getResourceAsStream("Service$Plugin.class")) {
                return defineClass("Service$Plugin", code, 0, in.read(code));
            }
        }
    }

    static void sleep(long milliseconds) {
        try { Thread.sleep(milliseconds); } catch (InterruptedException e) { throw new IllegalStateException(e); }
    }

    static Receipt print() {
        return new Receipt(new byte[1000]); // the line
    }

    static void step(String kind, long n) throws IOException {
        scratch = new byte[2000];
        if (kind.equals("leak")) receipts.add(print());
        if (kind.equals("steady")) scratch = print();
        if (kind.equals("cache")) recent.put(n, print());
        if (kind.equals("direct")) frames.add(ByteBuffer.allocateDirect(5000));
        if (kind.equals("classes")) plugins.add(new PluginLoader().load());
        if (kind.equals("threads") && n % 8 == 0) new Thread(() -> sleep(1L << 40), "poller-" + n).start();
    }

    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 16 * Integer.getInteger("catalog", 8); i++) catalog.add(new byte[65000]);
        System.out.println("ready");
        if (args[0].equals("idle")) sleep(1L << 40);
        // It catches up after a delay, so that it grows evenly on a busy machine too.
        for (long n = 0, start = System.nanoTime(); ; sleep(5))
            while (n < (System.nanoTime() - start) / 5_000_000) step(args[0], n++);
    }
}
