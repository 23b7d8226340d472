package com.acme.parcels;

/** Fills a collection of its own making, whose names tell nothing, until memory runs out. */
public class Parcels {
    static class Parcel {
        final byte[] label = new byte[500];
    }

    static class Link {
        Link onward;
        Parcel load;
    }

    static class Belt {
        Link front;
        int riding;
        int quota = 1_234_567;
        boolean sweeps;

        void put(Parcel parcel) {
            Link link = new Link();
            link.load = parcel;
            link.onward = front;
            front = link;
            riding++;
        }
    }

    static class Labels {
        static final int MAX_LABELS = 100_000;
        static final java.util.List<Parcel> printed = new java.util.ArrayList<>();
    }

    static final Belt belt = new Belt();

    public static void main(String[] args) {
        while (args[0].equals("belt")) belt.put(new Parcel());
        while (true) Labels.printed.add(new Parcel());
    }
}
