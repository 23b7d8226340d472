#include "analyzer/evidence/heap_mappings.h"

#include <math.h>

enum { MB = 1 << 20 };
// Compressed references keep the heap below this, where nothing but the classes lies beside it.
static const uint64_t LOW_ADDRESSES = 32ULL << 30;

// Among the other mappings, malloc's arenas could add up to any length. So up there the run must be the only
// one.
static bool find_heap(const Mapping *mappings, size_t count, uint64_t limit, uint64_t *resident) {
    size_t low_count = 0, high_count = 0;
    uint64_t low = 0, high = 0, sum = 0;
    for (size_t first = 0, after = 0; first < count; sum -= mappings[first++].resident) {
        uint64_t start = mappings[first].start;
        while (after < count && (after == first || (mappings[after].start == mappings[after - 1].end &&
                                                    mappings[after - 1].end - start < limit)))
            sum += mappings[after++].resident;
        uint64_t length = mappings[after - 1].end - start;
        bool is_low = start < LOW_ADDRESSES;
        // The limit may leave out a survivor space, and JDK 8's classes may share the heap's last mapping.
        if (start % MB != 0 || length < limit || length - limit > (is_low ? limit / 4 : 2 * MB)) continue;
        if (is_low)
            low_count++, low = MAX(low, sum);
        else
            high_count++, high = sum;
    }
    *resident = low_count > 0 ? low : high;
    return low_count > 0 || high_count == 1;
}

void heap_mappings_measure(Measurements *measurements) {
    uint64_t limit = measurements->limits[LEVEL_HEAP_FLOOR], resident;
    if (limit == 0) return;
    const Mapping *mappings = measurements->mappings.items;
    for (size_t first = 0, after = 0; first < measurements->mappings.count; first = after) {
        uint32_t source = mappings[first].source;
        while (after < measurements->mappings.count && mappings[after].source == source) after++;
        if (find_heap(mappings + first, after - first, limit, &resident) && resident > 0)
            measurements_add(measurements, LEVEL_HEAP_RESIDENT, NAN, resident)->source = source;
    }
    measurements->mappings.count = 0;
}
