import java.math.BigInteger;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.*;

/** Varied work for timing an interpreter. Each program prints a checksum, which must be the same on any VM. */
public class VmWork {
    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    static long allocation() {
        Tree lasting = Tree.of(17);
        long total = 0;
        for (int i = 0; i < 1500; i++) total += Tree.of(11).size();
        return total + lasting.size();
    }

    static long maps() {
        Map<Integer, Integer> hashed = new HashMap<>(), sorted = new TreeMap<>();
        Random random = new Random(1);
        for (int i = 0; i < 1_000_000; i++) hashed.merge(random.nextInt(100_000), 1, Integer::sum);
        hashed.forEach(sorted::put);
        return sorted.hashCode();
    }

    static String words(int count) {
        Random random = new Random(2);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append(Integer.toString(random.nextInt(50_000), 36))
            .append(i % 9 == 0 ? "@host.org " : " ");
        return text.toString();
    }

    static long strings() {
        Map<String, Integer> counts = new HashMap<>();
        for (String word : words(200_000).split(" ")) counts.merge(word.toUpperCase() + ":" + word.length(), 1,
            Integer::sum);
        return String.join(",", counts.keySet()).replace("A", "aa").hashCode();
    }

    static long sorting() {
        int[] numbers = new Random(3).ints(500_000).toArray();
        List<Integer> boxed = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) boxed.add(numbers[i]);
        Arrays.sort(numbers);
        boxed.sort(Comparator.reverseOrder());
        return Arrays.hashCode(numbers) + boxed.hashCode();
    }

    static long regex() {
        String text = words(60_000);
        return Stream.of("\\w+@\\w+\\.(org|com)", "\\b[a-f]\\d+", "(\\w)\\1")
            .mapToLong(pattern -> Pattern.compile(pattern).matcher(text).results().count()).sum();
    }

    static long streams() {
        return IntStream.range(0, 1_500_000).boxed().filter(number -> number % 3 != 0).map(number -> number * 7)
            .collect(Collectors.groupingBy(number -> number % 100, Collectors.summingLong(number -> number)))
                .hashCode();
    }

    static long arithmetic() {
        long total = 0;
        for (int row = 0; row < 300; row++)
            for (int column = 0; column < 300; column++) {
                double x = 0, y = 0;
                for (int i = 0; i < 200 && x * x + y * y < 4; i++, total++) {
                    double next = x * x - y * y + column / 120.0 - 2;
                    y = 2 * x * y + row / 150.0 - 1;
                    x = next;
                }
            }
        boolean[] composite = new boolean[5_000_000];
        for (int i = 2; i < composite.length; i++)
            if (!composite[i]) for (int k = 2 * i; k < composite.length; k += i) composite[k] = true;
        for (int i = 0; i < 10_000_000; i++) total = total * 31 + (total >>> 7 ^ i);
        return total + Arrays.hashCode(composite);
    }

    static long bignums() {
        BigInteger product = BigInteger.ONE;
        for (int i = 2; i < 9000; i++) product = product.multiply(BigInteger.valueOf(i));
        return product.toString().hashCode();
    }

    static long locks() {
        StringBuffer buffer = new StringBuffer();
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(16);
        ConcurrentMap<Integer, Integer> map = new ConcurrentHashMap<>();
        for (int i = 0; i < 400_000; i++) {
            queue.add(i);
            map.put(queue.remove() & 1023, buffer.append('x').length());
        }
        return map.hashCode();
    }

    static long exceptions() {
        long failures = 0;
        for (int i = 0; i < 300_000; i++)
            try {
                Integer.parseInt(i % 2 == 0 ? "12" : "x");
            } catch (NumberFormatException expected) {
                failures++;
            }
        return failures;
    }

    static long startup() {
        return 0;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(VmWork.class.getDeclaredMethod(args[0]).invoke(null));
    }
}
