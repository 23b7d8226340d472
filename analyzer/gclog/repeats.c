#include "analyzer/gclog/repeats.h"

#include "base/memory.h"

enum { REMEMBERED = 1 << 17, SAMPLED_FRACTION = 1024 };

uint64_t gc_repeats_key(const GcEvent *event) {
    double start = isnan(event->date) ? event->time : event->date;
    if (isnan(start) && event->id == GC_UNKNOWN) return 0;
    // A cycle's length depends on whether its first line is there.
    double duration = gc_or_zero(event->duration), own = gc_is_cycle(event->kind) ? 0 : duration;
    uint64_t key = map_mix(event->kind + 1, (uint64_t)event->id);
    key = map_mix(key, isnan(start) ? 0 : (uint64_t)llround((start + duration - own) * 1e5));
    key = map_mix(key, (uint64_t)llround(own * 1e7));
    return (event->name.text[0] ? map_mix(key, map_text_key(event->name.text)) : key) | 1;
}

static bool is_sampled(uint64_t key) {
    return key / 2 % SAMPLED_FRACTION == 0;
}

bool gc_repeats_has(GcRepeats *repeats, uint64_t key, uint64_t first) {
    uint64_t oldest = repeats->count - MIN(repeats->count, (uint64_t)REMEMBERED);
    if (repeats->places.count > 2 * REMEMBERED) {
        map_destroy(&repeats->places);
        repeats->indexed = 0;
    }
    for (uint64_t i = MAX(repeats->indexed, oldest); i < repeats->count; i++)
        map_put(&repeats->places, repeats->recent[i % REMEMBERED], i);
    repeats->indexed = repeats->count;
    uint64_t number = map_get(&repeats->places, key);
    return number != MAP_MISSING && number >= MAX(first, oldest);
}

bool gc_repeats_has_long_ago(const GcRepeats *repeats, uint64_t key) {
    uint64_t number = is_sampled(key) ? map_get(&repeats->sampled, key) : MAP_MISSING;
    return number != MAP_MISSING && number + REMEMBERED < repeats->count;
}

void gc_repeats_add(GcRepeats *repeats, uint64_t key) {
    if (!repeats->recent) repeats->recent = memory_resize(NULL, REMEMBERED, sizeof *repeats->recent);
    if (is_sampled(key)) map_put(&repeats->sampled, key, repeats->count);
    repeats->recent[repeats->count++ % REMEMBERED] = key;
}

void gc_repeats_destroy(GcRepeats *repeats) {
    free(repeats->recent);
    map_destroy(&repeats->places);
    map_destroy(&repeats->sampled);
}
