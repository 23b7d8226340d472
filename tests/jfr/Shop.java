package shop;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import jdk.jfr.Recording;

/**
 * Loads a fixed catalog, and then serves requests that make garbage. Arguments: "leak" or "healthy", the number
 * of requests, and perhaps the path of a last heap dump. Both the catalog and the leak are mostly byte arrays, so only a stack or a
 * chain tells them apart. Tests find lines by their comments.
 */
public class Shop {
    static final class Product {
        final byte[] picture = new byte[2000]; // catalog
    }

    static final class Session {
        final byte[] cart;

        Session(byte[] cart) {
            this.cart = cart;
        }
    }

    static final class Catalog {
        static final List<Product> products = new ArrayList<>();
    }

    static final class Sessions {
        static final Map<Integer, Session> open = new HashMap<>();
    }

    static volatile Object sink;

    // With even sizes, each new allocation buffer would begin at the same line, and only that would be sampled.
    static final Random sizes = new Random(1);

    static void render() {
        for (int i = 0; i < 6; i++) sink = new byte[sizes.nextInt(1400)]; // garbage
    }

    static void logIn(int id, boolean leaks) {
        Sessions.open.put(id, new Session(new byte[1500])); // leak
        if (!leaks) Sessions.open.remove(id - 10);
    }

    static void startChunk() {
        try (Recording other = new Recording()) {
            other.start();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread.currentThread().setName("thread-" + System.getenv("SHOP_SECRET"));
        for (int i = 0; i < 6000; i++) Catalog.products.add(new Product());
        ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
        int requests = Integer.parseInt(arguments[1]);
        for (int i = 1; i <= requests; i++) {
            render();
            logIn(i, arguments[0].equals("leak"));
            if (i % 20 == 0) Thread.sleep(1);
            if (i % (requests / 6) == 0) System.gc();
            if (i == requests * 3 / 4) startChunk();
        }
        sink = buffer;
        if (arguments.length > 2) {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[2], true);
        }
    }
}
