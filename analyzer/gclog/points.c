#include "analyzer/gclog/points.h"

#include "base/memory.h"

double gc_axis_place(const GcAxis *axis, GcPoint point) {
    double time = axis->to.time - axis->from.time, allocated = axis->to.allocated - axis->from.allocated;
    double by_time = time > 0 ? (point.time - axis->from.time) / time : 1;
    return allocated > 0 ? (by_time + (point.allocated - axis->from.allocated) / allocated) / 2 : by_time;
}

static GcPoint between(GcPoint a, GcPoint b, double share) {
    return (GcPoint){.time = a.time + share * (b.time - a.time),
                     .allocated = a.allocated + share * (b.allocated - a.allocated),
                     .bytes = a.bytes + (int64_t)(share * (double)(b.bytes - a.bytes))};
}

GcPoints gc_points_envelope(GcPoints points, Arena *arena) {
    GcPoints envelope = {arena_copy(arena, points.items, points.count, sizeof(GcPoint)), points.count};
    for (size_t i = envelope.count - 1; i-- > 0;)
        envelope.items[i].bytes = MIN(envelope.items[i].bytes, envelope.items[i + 1].bytes);
    return envelope;
}

GcPoint gc_points_at_place(GcPoints envelope, const GcAxis *axis, double wanted) {
    for (size_t i = 0; i < envelope.count; i++) {
        double here = gc_axis_place(axis, envelope.items[i]);
        if (here < wanted) continue;
        if (i == 0) return envelope.items[0];
        double before = gc_axis_place(axis, envelope.items[i - 1]);
        return between(envelope.items[i - 1], envelope.items[i], (wanted - before) / (here - before));
    }
    return envelope.items[envelope.count - 1];
}

GcPoint gc_points_at_level(GcPoints envelope, double wanted) {
    for (size_t i = 1; i < envelope.count; i++) {
        GcPoint a = envelope.items[i - 1], b = envelope.items[i];
        if ((double)a.bytes >= wanted) return a;
        if ((double)b.bytes >= wanted)
            return between(a, b, (wanted - (double)a.bytes) / (double)(b.bytes - a.bytes));
    }
    return envelope.items[envelope.count - 1];
}
