import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Subclasses whose own fields have the names of the JDK's. The property `kind` says what fills the heap. */
public class Shadows {
    static class Client extends Thread {
        final String name = new StringBuilder("ZQalice").append("@example.com").toString();
        final boolean daemon = false;
        final int priority = 0x5EC2E701, threadStatus = 0x5EC2E702;

        Client() {
            super("client-1");
            setDaemon(true);
        }

        public void run() { while (true) LockSupport.park(); }
    }

    static class Recent extends LinkedHashMap<Integer, String> { final int size = 0x5EC2E703; }

    static class Ring extends ArrayDeque<String> { final int head = 2; }

    static class Refusal extends OutOfMemoryError {
        final String detailMessage = "Java heap space for ZQbob";
    }

    static class Pin extends WeakReference<Object> {
        final Object referent;

        Pin(Object target) {
            super(target);
            referent = target;
        }
    }

    static class Inner extends ClassLoader {
        final Object parent = getSystemClassLoader();

        Inner(ClassLoader outer) { super(outer); }
    }

    static class Outer extends ClassLoader {}

    enum Plain { OPEN, CLOSED }

    enum Labelled {
        OPEN("ZQ in Bearbeitung"), CLOSED("ZQ erledigt");

        final String name;

        Labelled(String name) { this.name = name; }
    }

    static class Job {
        Object status;
        final byte[] body = new byte[1000];
    }

    static class Reminder extends TimerTask {
        final int state = 3;
        final byte[] body = new byte[1000];

        public void run() {}
    }

    static class Download extends FutureTask<Object> {
        final int state = 4;
        final byte[] body = new byte[1000];

        Download() { super(Object::new); }
    }

    static final Recent recent = new Recent();
    static final Ring ring = new Ring();
    static final Pin pin = new Pin(new byte[100_000]);
    static final Object loader = new Inner(new Outer()), refusal = new Refusal(), label = Labelled.OPEN;
    static final List<Object> jobs = new ArrayList<>();
    static final Set<Job> keys = new HashSet<>();
    static final Timer timer = new Timer(true);

    public static void main(String[] arguments) throws Exception {
        new Client().start();
        for (int i = 0; i < 120; i++) recent.put(i, "a");
        ring.addAll(List.of("a", "b", "c"));
        String kind = System.getProperty("kind");
        for (int i = 0; i < 12_000; i++) {
            Job job = new Job();
            job.status = kind.equals("plain") ? Plain.CLOSED : Labelled.CLOSED;
            if (kind.equals("keys")) keys.add(job);
            else if (kind.equals("reminders")) timer.schedule(new Reminder(), 3_600_000);
            else jobs.add(kind.equals("downloads") ? new Download() : job);
        }
        Dumper.dump(arguments[0], true);
    }
}
