import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes so many million small allocations from stacks of several depths, and keeps a few. */
public class Allocations {
    static final Map<Long, Object> kept = new HashMap<>();
    static volatile Object sink;

    static Object make(long number, int depth) {
        if (depth > 0) return depth % 2 == 0 ? make(number, depth - 1) : List.of(make(number, depth - 1));
        return number % 3 == 0 ? new byte[900] : number % 3 == 1 ? new ArrayList<>(200) : "x".repeat(700);
    }

    public static void main(String[] arguments) {
        for (long number = 0; number < Long.parseLong(arguments[0]) * 1_000_000; number++) {
            sink = make(number, (int) (number % 7));
            if (number % 1000 == 0) kept.put(number, sink);
        }
    }
}
