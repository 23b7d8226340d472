import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Couriers HOW DUMP: thousands of virtual threads, which wait for good or only for their turn. */
public class Couriers {
    static final int COUNT = 3000;
    static final Semaphore gate = new Semaphore(0);
    static final CountDownLatch started = new CountDownLatch(COUNT);

    static class Errand {
        static void awaitReply() {
            started.countDown();
            new CompletableFuture<String>().join();
        }

        static void awaitTurn() {
            started.countDown();
            gate.acquireUninterruptibly();
        }

        static Runnable of(String how) {
            return how.equals("forgotten") ? Errand::awaitReply : Errand::awaitTurn;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < COUNT; i++) Thread.startVirtualThread(Errand.of(args[0]));
        started.await();
        Hotel.dump(args[1]);
    }
}
