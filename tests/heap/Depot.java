import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Builds a heap whose every count and size the tests know, then runs out of memory without a collection. */
public class Depot {
    static class Parcel { byte[] contents = new byte[1000]; }
    static class Link { Link next; Object load; }
    static class Caboose {}
    static class Badge {}
    static class Cached {}
    static class Litter {}
    static class Label {
        int weight = -7;
        long serial = 1L << 40;
        double price = 2.5;
        boolean isFragile = true;
        String text = "h\u00e9llo \u4e16\u754c";
        Object nothing;
    }

    static final Map<String, Parcel> BY_CODE = new HashMap<>();
    static final List<Parcel> RETURNS = new ArrayList<>();
    static final ThreadLocal<Badge> BADGE = new ThreadLocal<>();
    static final Label LABEL = new Label();
    static final WeakReference<Object> GLANCE = new WeakReference<>(LABEL);
    static SoftReference<Cached> cache;
    static Link train;

    static void sort(CountDownLatch ready) {
        Parcel[] belt = {new Parcel(), new Parcel(), new Parcel()};
        BADGE.set(new Badge());
        ready.countDown();
        while (belt.length > 0) LockSupport.park();
    }

    static void fill() {
        for (int i = 0; i < 2000; i++) BY_CODE.put("secret-".concat(Integer.toString(i)), new Parcel());
        for (int i = 0; i < 40; i++) RETURNS.add(new Parcel());
        for (int i = 0; i < 50_000; i++) {
            Link link = new Link();
            link.next = train;
            link.load = i == 0 ? new Caboose() : null;
            train = link;
        }
        cache = new SoftReference<>(new Cached());
        for (int i = 0; i < 500; i++) new Litter();
    }

    public static void main(String[] arguments) throws Exception {
        CountDownLatch ready = new CountDownLatch(1);
        Thread sorter = new Thread("sorter") {
            @Override public void run() { sort(ready); }
        };
        sorter.setDaemon(true);
        sorter.start();
        ready.await();
        fill();
        System.out.println(new byte[Integer.MAX_VALUE].length);
    }
}
