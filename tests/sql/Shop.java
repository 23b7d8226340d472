package com.acme;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.util.*;

/** A heap with known contents, for the queries of docs/sql.md. Usage: Shop OUT.hprof */
public class Shop {
    static final Map<Integer, Order> orders = new HashMap<>();
    static final Map<String, String> settings = new TreeMap<>();
    static final List<Session> sessions = new ArrayList<>();
    static final List<Object> spare = new ArrayList<>(5000);
    static final Payment[] payments = {new Card(), new Card(), null, new Voucher(), new GiftCard()};
    static final Object[] numbered = new Object[3000];
    static final SoftReference<Object> cached = new SoftReference<>(new Sample[] {});
    static final Sample sample = new Sample();
    static final int LIMIT = -42;
    static Job pending;

    static void fill() {
        Customer[] customers = new Customer[50];
        for (int i = 0; i < customers.length; i++) customers[i] = new Customer("customer " + i);
        for (int i = 0; i < 1000; i++) orders.put(i, new Order(i, i + 0.5, customers[i % 50], new String("OPEN".toCharArray())));
        settings.put("url", "jdbc:h2:mem:" + orders.size());
        settings.put("user", "s\u00e9cret \u4e16\u754c \ud83d\ude00");
        for (int i = 0; i < 40; i++) sessions.add(new Session(i));
        for (int i = 0; i < numbered.length; i++) numbered[i] = new Ticket(i);
        for (int i = 0; i < 700; i++) pending = new Job(pending);
    }

    static long dump(String path) throws Exception {
        long[] ledger = new long[100_000];
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, true);
        return ledger[0];
    }

    public static void main(String[] arguments) throws Exception {
        fill();
        dump(arguments[0]);
    }
}

record Customer(String name) {}
record Order(int id, double total, Customer customer, String status) {}
record Job(Job next) {}
record Ticket(int number) {}

class Payment {}
class Card extends Payment {}
class GiftCard extends Card {}
class Voucher extends Payment {}

class Session {
    final int id;
    final byte[] data = new byte[200_000];

    Session(int id) {
        this.id = id;
        Random random = new Random(id);
        for (int i = 0; i < data.length; i += 8) data[i] = (byte) random.nextInt(16);
        data[data.length - 1] = (byte) id;
    }
}

class Sample {
    boolean flag = true;
    byte tiny = -3;
    char letter = '\u00df';
    short small = -300;
    long large = Long.MIN_VALUE;
    float narrow = 1.5f;
    Long boxed = 123456789012L;
    Object nothing;
    int[][] grid = {{1, 2}, {3, -4}};
    char[] letters = {'h', 'i'};
    Deque<String> queue = new ArrayDeque<>(List.of("b", "c"));

    Sample() {
        queue.addFirst("a");
    }
}
