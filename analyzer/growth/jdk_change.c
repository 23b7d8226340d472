#include "analyzer/growth/jdk_change.h"

#include "analyzer/growth/field_names.h"
#include "base/text.h"

#include <string.h>

enum { MOST_CHANGE_BYTES = 4 << 20 };

// A field that a class of the JDK had then and lacks now proves that it is another release.
static bool has_lost_a_field(const Heap *heap, const Holdings *earlier) {
    FieldNames names = field_names_of(heap);
    bool has_lost = false;
    for (const Holding *holding = earlier->items; holding < earlier->items + earlier->count; holding++)
        has_lost |= link_is_field(holding->link) && link_is_in_source(holding->link) &&
                    text_starts_with(holding->link.name, "java.") && !strstr(holding->link.name, "$$") &&
                    field_names_have_class_of(&names, holding->link.name) &&
                    !field_names_have(&names, holding->link.name);
    field_names_destroy(&names);
    return has_lost;
}

const char *jdk_change_text(Query *later, const Baseline *earlier, Arena *arena) {
    const char *then = earlier->java_version, *now = baseline_java_version(later, arena);
    if (then && now)
        return strcmp(then, now) == 0
                   ? NULL
                   : arena_format(arena, "The baseline is of JDK %s, and this dump of JDK %s.", then, now);
    return has_lost_a_field(later->heap, &earlier->holdings)
               ? "The baseline is of another JDK than this dump."
               : NULL;
}

static bool names_only_the_jdk(const Heap *heap, const Holding *holding) {
    const char *class_name = holding->class_name;
    if (text_starts_with(class_name, "class ")) class_name += strlen("class ");
    return heap_origin(heap, class_name) == ORIGIN_PLATFORM &&
           (!strchr(holding->link.name, '.') || heap_origin(heap, holding->link.name) == ORIGIN_PLATFORM);
}

// A holding too small for a baseline goes with the one above it, as it does there.
static uint64_t own_bytes_of_jdk(const Heap *heap, const Holdings *holdings, uint64_t least) {
    bool *is_own = memory_new(holdings->count, sizeof *is_own);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < holdings->count; i++) {
        const Holding *holding = &holdings->items[i];
        is_own[i] = i == 0 || (is_own[holding->parent] &&
                               (holding->total[MEASURE_BYTES] < least || names_only_the_jdk(heap, holding)));
        if (is_own[i]) bytes += holding->own[MEASURE_BYTES];
    }
    free(is_own);
    return bytes;
}

int64_t jdk_change_bytes(const Heap *heap, const Holdings *earlier, const Holdings *later) {
    uint64_t least = baseline_least_holding(earlier->items->total[MEASURE_BYTES]);
    int64_t change = (int64_t)(own_bytes_of_jdk(heap, later, least) - own_bytes_of_jdk(heap, earlier, least));
    return MAX(MIN(change, MOST_CHANGE_BYTES), -MOST_CHANGE_BYTES);
}
