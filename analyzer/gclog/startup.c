#include "analyzer/gclog/startup.h"

// A bend counts if it stands this share of the level above the straight line.
#define LEAST_BEND 0.15
// A rise that goes on for longer is the application's work.
#define LONGEST_SECONDS 900

// Young collections overstate the floor less and less as the heap fills, which bends a steady leak a little.
// So the load must keep much of its allocation, or far more than what follows.
static bool is_steep_until(GcPoint bend, GcPoint last) {
    const double large_share = 0.3, times_more = 5;
    double kept = (double)bend.bytes, kept_later = (double)(last.bytes - bend.bytes);
    return kept >= large_share * bend.allocated ||
           kept * (last.allocated - bend.allocated) >= times_more * kept_later * bend.allocated;
}

// While an application loads, much of what it allocates stays. The point at which that share drops lies
// furthest above the line from the JVM's start to point `last`. Returns `last` if there is no such bend.
static size_t find_bend(const GcPoint *points, size_t last) {
    double top = (double)points[last].bytes, highest = LEAST_BEND * top;
    size_t bend = last;
    for (size_t i = 0; i < last && points[last].allocated > 0; i++) {
        double height = (double)points[i].bytes - top * points[i].allocated / points[last].allocated;
        if (height > highest) highest = height, bend = i;
    }
    return bend < last && is_steep_until(points[bend], points[last]) ? bend : last;
}

// What follows may keep as much of its allocation as the load did. Then the two are parted by a lull, in
// which the server opens its ports or waits for work. Returns `last` if there is none.
static size_t find_lull(const GcPoint *points, size_t last) {
    const double least_seconds = 0.1, least_share_of_time = 0.15, least_share_of_level = 0.2, slowdown = 3;
    double longest = fmax(least_seconds, least_share_of_time * points[last].running);
    size_t lull = last;
    for (size_t i = 0; i + 1 < last; i++) {
        GcPoint here = points[i], next = points[i + 1];
        double wait = next.running - here.running;
        if (wait > longest && (double)here.bytes >= least_share_of_level * (double)points[last].bytes &&
            slowdown * (double)(next.bytes - here.bytes) * here.running < (double)here.bytes * wait)
            longest = wait, lull = i;
    }
    return lull;
}

size_t gc_startup_end(GcPoints envelope, bool is_exhausted, bool is_timed) {
    const GcPoint *points = envelope.items;
    size_t last = envelope.count - 1, end = last;
    // Of several bends, the first ends start-up, and the later ones a cache's filling or the like.
    for (size_t bend; (bend = find_bend(points, end)) < end;) end = bend;
    if (is_timed) end = find_lull(points, end);
    // A floor that meets the ceiling bends too.
    bool is_at_ceiling =
        is_exhausted && (double)points[end].bytes > 0.9 * (double)points[last].bytes && end > 0;
    bool is_late = is_timed && end > 1 && points[end].time > LONGEST_SECONDS;
    return end == last || is_at_ceiling || is_late ? envelope.count : end;
}
