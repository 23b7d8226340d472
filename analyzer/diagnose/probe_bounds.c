// Looks for what would have stopped a container from growing: a bound in or beside it, or a count that it was
// to reach.
#include "analyzer/diagnose/probes.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/values.h"

#include <string.h>

#define BOUND_WORDS "max maximum limit capacity bound cap keep retain window budget"
#define BYTE_WORDS "bytes byte weight memory"
#define OTHER_QUANTITY_WORDS                                                                                 \
    "age ms millis milliseconds nanos seconds secs minutes hours days time timeout idle ttl delay interval " \
    "retries retry attempts length len id ids seed port uid depth value amount price cents version "         \
    "threads seen so far"

enum {
    NEIGHBOURS = 3,    // objects up the chain whose fields are read
    WIDEST_BOUND = 64, // times the size; a bound further off says nothing about this heap
    WIDEST_COUNT = 8,
    FAR_PAST = 4,
    LEAST_BOUND = 8,
    LEAST_COUNT = 100, // small numbers are equal by chance
};

typedef struct {
    const Probe *probe;
    double size, bytes;
} Search;

static void keep_nearest(const Search *search, FactId id, double value, const FieldValue *field) {
    const Fact *known = &search->probe->facts->of[id];
    if (known->value > 0 && (id == FACT_BOUND_PASSED ? known->value >= value : known->value <= value)) return;
    const char *declarer = search->probe->heap->classes.items[field->declarer].name;
    facts_set(search->probe->facts, id, value,
              arena_format(search->probe->arena, "%s.%s", declarer, field->name));
}

// `is_near` is false for an enclosing class, whose constants may be about anything.
static void weigh_field(const Search *search, const FieldValue *field, bool is_static, bool is_near) {
    if ((field->type != HPROF_INT && field->type != HPROF_LONG) ||
        name_has_word(field->name, OTHER_QUANTITY_WORDS))
        return;
    double value = (double)values_integer(field->type, field->bits), size = search->size;
    // An entry is added before the eldest is dropped.
    bool is_reached = size <= value + 1 + value / 100;
    if (name_has_word(field->name, BOUND_WORDS)) {
        if (name_has_word(field->name, BYTE_WORDS) && value >= search->bytes * 0.8)
            value = MAX(value / search->bytes, 1) * size;
        if (is_reached && value >= LEAST_BOUND && value <= size * WIDEST_BOUND)
            keep_nearest(search, FACT_BOUND, value, field);
        if (is_near && value >= LEAST_BOUND && value * FAR_PAST <= size &&
            !name_has_word(field->name, BYTE_WORDS))
            keep_nearest(search, FACT_BOUND_PASSED, value, field);
        return;
    }
    // A constant is in capitals. A variable that equals the size is only a count of it.
    bool is_constant = is_static && !strpbrk(field->name, "abcdefghijklmnopqrstuvwxyz");
    if (is_constant && is_reached && value >= LEAST_COUNT && value <= size * (is_near ? WIDEST_COUNT : 1.05))
        keep_nearest(search, FACT_KNOWN_COUNT, value, field);
}

static void weigh_fields(const Search *search, ObjectIndex object, bool is_near) {
    Heap *heap = search->probe->heap;
    FieldValues values = values_fields(heap, object, search->probe->arena);
    for (const FieldValue *field = values.items; field < values.items + values.count; field++) {
        const char *declarer = heap->classes.items[field->declarer].name;
        Origin origin = heap_origin(heap, declarer);
        bool is_static = heap_is_class(heap, object),
             is_queue = strstr(declarer, "concurrent.LinkedBlocking") != NULL;
        // A library's constants and the JDK's own fields are about their workings, not about this use of
        // them.
        if (origin == ORIGIN_APPLICATION || (!is_static && (origin == ORIGIN_LIBRARY || is_queue)))
            weigh_field(search, field, is_static, is_near);
    }
}

static void weigh_class(const Search *search, ClassIndex index) {
    Heap *heap = search->probe->heap;
    const char *name = heap->classes.items[index].name;
    if (heap_origin(heap, name) != ORIGIN_APPLICATION) return;
    weigh_fields(search, index, true);
    const char *dollar = strchr(name, '$');
    ClassIndex outer =
        dollar
            ? classes_find(&heap->classes, arena_text_of(search->probe->arena, name, (size_t)(dollar - name)))
            : NO_CLASS;
    if (outer != NO_CLASS) weigh_fields(search, outer, false);
}

static bool evicts(Heap *heap, ObjectIndex container) {
    // The one reason to extend LinkedHashMap is removeEldestEntry, and the one use of access order is
    // eviction.
    return heap_is(heap, container, CLASSES_ORDERED_MAP) &&
           (heap_origin(heap, heap_class(heap, container)->name) == ORIGIN_APPLICATION ||
            values_number(heap, container, FIELD_ACCESS_ORDER, 0));
}

// Reads the container at that step of the chain, what it wraps, and the objects that lead to it.
static void search_around(const Search *search, size_t step) {
    const Probe *probe = search->probe;
    Heap *heap = probe->heap;
    ObjectIndex container = probe->chain.steps[step].object, inner = container;
    for (unsigned depth = 0; depth < NEIGHBOURS && inner != NO_OBJECT; depth++) {
        if (evicts(heap, inner)) facts_set(probe->facts, FACT_EVICTS, 1, NULL);
        weigh_fields(search, inner, true);
        weigh_class(search, heap_class_index(heap, inner));
        inner = collection_wrapped(heap, inner);
    }
    for (size_t i = step; i-- > 0 && step - i <= NEIGHBOURS;) {
        ObjectIndex object = probe->chain.steps[i].object;
        bool is_about_it =
            i + 1 == step || heap_origin(heap, heap_class(heap, object)->name) == ORIGIN_APPLICATION;
        if (!heap_is_class(heap, object) && is_about_it) weigh_fields(search, object, true);
        weigh_class(search, heap_is_class(heap, object) ? object : heap_class_index(heap, object));
        if (heap_is_class(heap, object)) break;
    }
    if (heap_field(heap, container, FIELD_FIXED_QUEUE_SLOTS))
        facts_set(
            probe->facts, FACT_BOUND,
            (double)heap_get(heap, COLUMN_LENGTH, heap_reference(heap, container, FIELD_FIXED_QUEUE_SLOTS)),
            "java.util.concurrent.ArrayBlockingQueue.items");
}

// A group of containers may be the entries of a cache that has a bound and has not reached it.
static void search_outer_container(const Probe *probe, double bytes) {
    size_t step = probe->chain.count - 1;
    while (step-- > 0 && !is_collection(collection_kind(
                             probe->heap, heap_class_index(probe->heap, probe->chain.steps[step].object))))
        continue;
    if (step == SIZE_MAX) return;
    Facts outer = facts_none();
    Probe outer_probe = *probe;
    outer_probe.facts = &outer;
    Search search = {&outer_probe, (double)collection_size(probe->heap, probe->chain.steps[step].object),
                     bytes};
    if (search.size >= LEAST_BOUND && search.size * FAR_PAST >= suspect_fact(probe->suspect, FACT_GROUP))
        search_around(&search, step);
    if (outer.of[FACT_BOUND].value == 0 && outer.of[FACT_EVICTS].value == 0) return;
    probe->facts->of[FACT_BOUND] = outer.of[FACT_BOUND];
    probe->facts->of[FACT_EVICTS] = outer.of[FACT_EVICTS];
    facts_set(probe->facts, FACT_SIZE, search.size, NULL);
}

void probe_bounds(const Probe *probe) {
    Heap *heap = probe->heap;
    const Suspect *suspect = probe->suspect;
    double group = MAX(suspect_fact(suspect, FACT_GROUP), 1),
           size = (double)collection_size(heap, suspect->object);
    bool is_linked = size < 0 && suspect_fact(suspect, FACT_LINKED) > 0;
    if (is_linked) size = group;
    if (heap_class(heap, suspect->object)->element_type) size = suspect_fact(suspect, FACT_CONTENTS) / group;
    facts_set(probe->facts, FACT_SIZE, MAX(size, 0), NULL);
    double bytes =
        suspect->area == AREA_DIRECT ? suspect_fact(suspect, FACT_AMOUNT) : (double)suspect->retained;
    if (size > 0)
        search_around(&(Search){probe, size, is_linked ? bytes : bytes / group}, probe->chain.count - 1);
    if (group > 1 && !is_linked && suspect_fact(suspect, FACT_BOUND) == 0)
        search_outer_container(probe, bytes);
    // Some other quantity's limit may lie below the size by chance.
    if (suspect_fact(suspect, FACT_BOUND) > 0) facts_set(probe->facts, FACT_BOUND_PASSED, 0, NULL);
}
