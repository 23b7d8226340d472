// Looks for what would have stopped a container from growing: a bound in or beside it, or a count that it was
// to reach.
#include "analyzer/diagnose/probe.h"

#include "analyzer/heap/conditions.h"

#include <string.h>

enum {
    NEIGHBOURS = 3,       // objects up the chain whose fields are read
    KNOWN_NEIGHBOURS = 8, // the same, for what a pack knows
    WIDEST_BOUND = 64,    // times the size; a guess further off says nothing about this heap
    WIDEST_COUNT = 8,
    FAR_PAST = 4,
    LEAST_BOUND = 8,
    LEAST_COUNT = 100, // small numbers are equal by chance
    LEAST_ROUND = 200,
};
// Libraries spell "no bound" as the largest int or long.
static const double NO_BOUND = INT32_MAX - 16.0, NO_WEIGHT_BOUND = 0x1p60;

typedef struct {
    const Probe *probe;
    double size, bytes;
} Search;

// An entry is added before the eldest is dropped.
static bool is_within(double size, double bound) {
    return size <= bound + 1 + bound / 100;
}

static void keep_nearest(const Search *search, ObservationId id, double value, const FieldValue *field) {
    double known = search->probe->seen->of[id].value;
    if (known > 0 && (id == SEEN_BOUND_PASSED ? known >= value : known <= value)) return;
    observe(search->probe->seen, id, value, probe_field_name(search->probe, field));
}

// `is_near` is false for an enclosing class, whose constants may be about anything.
static void weigh_application_field(const Search *search, const FieldValue *field, double value,
                                    bool is_static, bool is_near) {
    const Probe *probe = search->probe;
    double size = search->size;
    if (probe_finds_word(probe, WORDS_BOUND, field->name)) {
        bool is_in_bytes = probe_finds_word(probe, WORDS_BYTES, field->name);
        bool is_kept = is_within(size, value);
        if (is_in_bytes && value >= search->bytes * 0.8) value = MAX(value / search->bytes, 1) * size;
        // A map that is built to evict may only have begun to fill.
        double widest =
            probe->seen->of[SEEN_EVICTS].value > 0 && !is_in_bytes ? NO_BOUND : size * WIDEST_BOUND;
        if (is_kept && value >= LEAST_BOUND && value <= widest)
            keep_nearest(search, SEEN_BOUND, value, field);
        // A limit beside a map in the order of use can hardly be for anything else.
        double far = probe->seen->of[SEEN_EVICTS].value > 1 && value >= LEAST_COUNT ? 1.5 : FAR_PAST;
        if (is_near && value >= LEAST_BOUND && value * far <= size && !is_in_bytes)
            keep_nearest(search, SEEN_BOUND_PASSED, value, field);
        return;
    }
    // A constant is in capitals. A variable that equals the size is only a count of it.
    bool is_constant = is_static && !strpbrk(field->name, "abcdefghijklmnopqrstuvwxyz");
    if (is_constant && is_within(size, value) && value >= LEAST_COUNT &&
        value <= size * (is_near ? WIDEST_COUNT : 1.05))
        keep_nearest(search, SEEN_KNOWN_COUNT, value, field);
}

// A library's names are about its own workings, so nothing is read into them. But a person chose a number
// such as 50,000, and one that is not far above the size may have been chosen to limit it.
static void weigh_library_field(const Search *search, const FieldValue *field, double value) {
    if (value < LEAST_ROUND || value > search->size * WIDEST_BOUND || !is_within(search->size, value)) return;
    // A collection's own count may be round by chance.
    if (knowledge_has_word(search->probe->query->heap->knowledge, WORDS_SIZE,
                           field->name + (field->name[0] == '_')) &&
        value <= search->size + 1)
        return;
    uint64_t digits = (uint64_t)value;
    while (digits % 10 == 0) digits /= 10;
    if (digits < 100 && (uint64_t)value % 100 == 0) keep_nearest(search, SEEN_ROUND_NUMBER, value, field);
}

static void weigh_fields(const Search *search, ObjectIndex object, bool is_near) {
    const Probe *probe = search->probe;
    const Heap *heap = probe->query->heap;
    FieldValues values = values_fields(probe->query, object, probe->arena);
    bool is_static = heap_is_class(heap, object);
    for (const FieldValue *field = values.items; field < values.items + values.count; field++) {
        if ((field->type != HPROF_INT && field->type != HPROF_LONG) ||
            probe_finds_word(probe, WORDS_OTHER_QUANTITY, field->name))
            continue;
        double value = (double)values_integer(field->type, field->bits);
        Origin origin = heap_origin(heap, heap->classes.items[field->declarer].name);
        if (origin == ORIGIN_APPLICATION) weigh_application_field(search, field, value, is_static, is_near);
        // Where a pack knows the class, it has said what its bound is.
        const Traits *traits = heap->binding.of_class[field->declarer].traits;
        if (origin == ORIGIN_LIBRARY && !is_static && !(traits && traits->klass == field->declarer))
            weigh_library_field(search, field, value);
    }
}

static void weigh_class(const Search *search, ClassIndex index) {
    const Heap *heap = search->probe->query->heap;
    const char *name = heap->classes.items[index].name;
    if (!probe_is_application(search->probe, name)) return;
    weigh_fields(search, index, true);
    const char *dollar = strchr(name, '$');
    ClassIndex outer =
        dollar
            ? classes_find(&heap->classes, arena_text_of(search->probe->arena, name, (size_t)(dollar - name)))
            : NO_CLASS;
    if (outer != NO_CLASS) weigh_fields(search, outer, false);
}

static void weigh_order(const Probe *probe, ObjectIndex container) {
    const Heap *heap = probe->query->heap;
    if (!heap_is(heap, container, CLASSES_ORDERED_MAP)) return;
    bool is_extended = heap_origin(heap, heap_class(heap, container)->name) != ORIGIN_PLATFORM;
    observe(probe->seen, SEEN_EVICTS,
            values_number(probe->query, container, FIELD_ACCESS_ORDER, 0) ? 2 : is_extended, NULL);
}

static void weigh_known_bounds(const Search *search, ObjectIndex object) {
    const Probe *probe = search->probe;
    Query *query = probe->query;
    const Heap *heap = query->heap;
    for (size_t i = heap->knowledge->bounds.count; i-- > 0 && probe->seen->of[SEEN_KNOWN_BOUND].value == 0;) {
        const KnownBound *bound = &heap->knowledge->bounds.items[i];
        if (!heap_is(heap, object, bound->classes) || (bound->of && !probe_is_held_by(probe, bound->of)) ||
            conditions_test(query, object, bound->when) != TRUTH_TRUE)
            continue;
        double limit = (double)path_number(query, path_follow(heap, object, bound->limit), 0),
               used = bound->used.count
                          ? (double)path_number(query, path_follow(heap, object, bound->used), -1)
                          : search->size;
        bool is_open = limit >= NO_WEIGHT_BOUND || (limit >= NO_BOUND && limit <= INT32_MAX);
        // Eviction may lag.
        if (limit <= 0 || is_open || used < 0 || used > 1.5 * limit + LEAST_BOUND) continue;
        observe(probe->seen, SEEN_KNOWN_BOUND, limit, bound->setting);
        observe(probe->seen, SEEN_SIZE, used, NULL);
        if (bound->fix) observe(probe->seen, SEEN_FIX_IF_NEEDED, 1, bound->fix);
    }
}

// Reads the container at that step of the chain, what it wraps, and the objects that lead to it.
static void search_around(const Search *search, size_t step) {
    const Probe *probe = search->probe;
    const Heap *heap = probe->query->heap;
    ObjectIndex inner = probe->chain.steps[step].object;
    for (unsigned depth = 0; depth < NEIGHBOURS && inner != NO_OBJECT; depth++) {
        weigh_known_bounds(search, inner);
        weigh_order(probe, inner);
        weigh_fields(search, inner, true);
        weigh_class(search, heap_class_index(heap, inner));
        inner = collection_wrapped(heap, inner);
    }
    for (size_t i = step; i-- > 0 && step - i <= KNOWN_NEIGHBOURS;) {
        ObjectIndex object = probe->chain.steps[i].object;
        // Further up, a collection's bound is on its own entries.
        if (!is_collection(collection_kind(heap, heap_class_index(heap, object))))
            weigh_known_bounds(search, object);
        bool is_about_it = i + 1 == step || probe_is_application(probe, heap_class(heap, object)->name);
        if (step - i <= NEIGHBOURS && !heap_is_class(heap, object) && is_about_it)
            weigh_fields(search, object, true);
        if (step - i <= NEIGHBOURS)
            weigh_class(search, heap_is_class(heap, object) ? object : heap_class_index(heap, object));
        if (heap_is_class(heap, object)) break;
    }
}

static bool has_bound(const Observations *seen) {
    return seen->of[SEEN_KNOWN_BOUND].value > 0 || seen->of[SEEN_BOUND].value > 0;
}

// The members of a container that was filled at one go lie together. Those of one that is added to all along
// lie all over its group's part of the heap.
static bool is_added_to_all_along(const Probe *probe) {
    enum { STRETCHES = 16 };
    const Heap *heap = probe->query->heap;
    if (suspect_seen(probe->suspect, SEEN_GROUP) < STRETCHES / 2.0) return false;
    uint64_t width = probe->suspect->bytes / STRETCHES + 1;
    Map stretches = {0};
    for (const Entry *entry = probe->sample.items; entry < probe->sample.items + probe->sample.count; entry++)
        if (entry->value != NO_OBJECT && heap_above(heap, COLUMN_HOLDER, entry->value) == entry->node)
            map_put(&stretches, heap_get(heap, COLUMN_ADDRESS, entry->value) / width, 1);
    bool is_spread = stretches.count >= STRETCHES * 3 / 4;
    map_destroy(&stretches);
    return is_spread;
}

// A group of containers may be the entries of a cache or pool that has a bound. That limits their number, and
// not what is added to each.
static void search_outer_container(const Probe *probe, double bytes) {
    static const ObservationId TAKEN[] = {SEEN_KNOWN_BOUND, SEEN_BOUND, SEEN_ROUND_NUMBER, SEEN_KNOWN_COUNT,
                                          SEEN_EVICTS,      SEEN_SIZE,  SEEN_FIX_IF_NEEDED};
    const Heap *heap = probe->query->heap;
    size_t step = probe->chain.count - 1;
    while (step-- > 0 &&
           !is_collection(collection_kind(heap, heap_class_index(heap, probe->chain.steps[step].object))))
        continue;
    if (step == SIZE_MAX) return;
    Observations outer = observations_none();
    Probe outer_probe = *probe;
    outer_probe.seen = &outer;
    Search search = {&outer_probe, (double)collection_size(probe->query, probe->chain.steps[step].object),
                     bytes};
    observe(&outer, SEEN_SIZE, search.size, NULL);
    if (search.size >= LEAST_BOUND && search.size * FAR_PAST >= suspect_seen(probe->suspect, SEEN_GROUP))
        search_around(&search, step);
    if (!has_bound(&outer) && outer.of[SEEN_EVICTS].value <= 1) return;
    probe->seen->of[SEEN_OUTER_BOUND] =
        outer.of[outer.of[SEEN_KNOWN_BOUND].value > 0 ? SEEN_KNOWN_BOUND : SEEN_BOUND];
    if (is_added_to_all_along(probe)) return;
    for (size_t i = 0; i < COUNT_OF(TAKEN); i++) probe->seen->of[TAKEN[i]] = outer.of[TAKEN[i]];
}

void probe_bounds(const Probe *probe) {
    static const ObservationId SOUGHT[] = {SEEN_KNOWN_BOUND,  SEEN_BOUND,  SEEN_ROUND_NUMBER,
                                           SEEN_BOUND_PASSED, SEEN_EVICTS, SEEN_KNOWN_COUNT};
    Query *query = probe->query;
    const Suspect *suspect = probe->suspect;
    double group = MAX(suspect_seen(suspect, SEEN_GROUP), 1),
           size = (double)collection_size(query, suspect->object);
    bool is_linked = size < 0 && suspect_seen(suspect, SEEN_LINKED) > 0;
    if (is_linked) size = group;
    if (heap_class(query->heap, suspect->object)->element_type)
        size = suspect_seen(suspect, SEEN_CONTENTS) / group;
    observe(probe->seen, SEEN_SIZE, size, NULL);
    if (!values_available(query)) return;
    for (size_t i = 0; i < COUNT_OF(SOUGHT); i++) observe(probe->seen, SOUGHT[i], 0, NULL);
    double bytes = suspect->area == AREA_DIRECT ? suspect_seen(suspect, SEEN_AMOUNT) : (double)suspect->bytes;
    search_around(&(Search){probe, MAX(size, 0), is_linked ? bytes : bytes / group}, probe->chain.count - 1);
    if (group > 1 && !is_linked && !has_bound(probe->seen)) search_outer_container(probe, bytes);
    // Some other quantity's limit may lie below the size by chance.
    if (has_bound(probe->seen) || suspect_seen(suspect, SEEN_OUTER_BOUND) > 0)
        observe(probe->seen, SEEN_BOUND_PASSED, 0, NULL);
}
