#include "analyzer/diagnose/resources.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { NOTABLE_CLASSES = 500, NOTABLE_COPIES = 50, NOTABLE_DIRECT_BYTES = 1 << 20 };

// Up to JDK 8 the property is always there, as -1 if the flag was not given.
static bool was_direct_limit_given(Heap *heap, ObjectIndex properties, Arena *arena) {
    enum { MOST_PROPERTIES = 10000, LONGEST_TEXT = 64 };
    Entries entries = collection_entries(heap, properties, MOST_PROPERTIES);
    bool was_given = false;
    for (const Entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        const char *key = values_string(heap, entry->key, LONGEST_TEXT, arena);
        if (!key || strcmp(key, DIRECT_LIMIT_PROPERTY) != 0) continue;
        const char *value = values_string(heap, entry->value, LONGEST_TEXT, arena);
        was_given = !value || strcmp(value, "-1") != 0;
    }
    free(entries.items);
    return was_given;
}

// Unless MaxDirectMemorySize is given, the JDK sets its direct limit to Runtime.maxMemory(), which so
// survives in the dump.
static void read_limits(Heap *heap, Findings *findings) {
    int64_t limit = values_static_number(heap, FIELD_DIRECT_LIMIT, 0);
    facts_set(&findings->facts, FACT_DIRECT_LIMIT, (double)limit, NULL);
    ObjectIndex properties = heap_static_reference(heap, FIELD_SAVED_PROPERTIES);
    uint64_t used = summary_bytes(&heap->summary);
    if (properties != NO_OBJECT && limit > 0 && (uint64_t)limit >= used - used / 8 &&
        !was_direct_limit_given(heap, properties, &findings->arena))
        facts_set(&findings->facts, FACT_HEAP_LIMIT, (double)limit, NULL);
}

Charges resources_direct_buffers(Heap *heap) {
    Charges charges = {0};
    Objects buffers =
        search_instances(heap, search_subclasses(heap, CLASSES_DIRECT_BUFFER, &heap->arena), UINT64_MAX);
    for (const ObjectIndex *buffer = buffers.items; buffer < buffers.items + buffers.count; buffer++) {
        // Slices have no cleaner, and a mapped file's does not free memory of ours.
        if (heap_reference(heap, *buffer, FIELD_BUFFER_CLEANER) == NO_OBJECT ||
            heap_reference(heap, *buffer, FIELD_BUFFER_FILE) != NO_OBJECT)
            continue;
        int64_t capacity = values_number(heap, *buffer, FIELD_BUFFER_CAPACITY, 0);
        if (capacity > 0) ARRAY_PUSH(&charges, (Charge){*buffer, MEASURE_DIRECT, (uint64_t)capacity});
    }
    free(buffers.items);
    return charges;
}

static void count_direct_memory(Heap *heap, Findings *findings, Charges buffers) {
    double reserved = (double)values_static_number(heap, FIELD_DIRECT_RESERVED, 0), found = 0;
    for (size_t i = 0; i < buffers.count; i++) found += (double)buffers.items[i].amount;
    facts_set(&findings->facts, FACT_DIRECT_USED, MAX(reserved, found), NULL);
}

static void charge_classes(Heap *heap, Findings *findings, Charges *charges) {
    Map copies = {0}, by_loader_class = {0};
    uint64_t unloadable = 0, redefined = 0, most = 0;
    const char *commonest = NULL;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        if (klass->loader == NO_OBJECT || klass->element_type ||
            heap_above(heap, COLUMN_HOLDER, i) == NO_OBJECT)
            continue;
        ARRAY_PUSH(charges, (Charge){i, MEASURE_CLASSES, 1});
        unloadable++;
        const char *loader_class = heap_class(heap, klass->loader)->name;
        uint64_t count = map_add(&by_loader_class, map_text_key(loader_class), 1);
        if (count > most) commonest = loader_class;
        most = MAX(most, count);
        // Lambdas share a stable name, and each reflection accessor has a loader to itself; neither is a
        // copy.
        redefined +=
            !strstr(klass->name, "$$Lambda") && !text_ends_with(loader_class, ".DelegatingClassLoader") &&
            map_add(&copies, map_text_key(heap_stable_name(heap, klass->name, &findings->arena)), 1) > 1;
    }
    facts_set(&findings->facts, FACT_UNLOADABLE_CLASSES, (double)unloadable, commonest);
    facts_set(&findings->facts, FACT_REDEFINED_CLASSES, (double)redefined, NULL);
    map_destroy(&copies);
    map_destroy(&by_loader_class);
}

// Generated classes differ by a number in their names. One with no instance has most likely served its
// purpose.
static void count_spent_classes(Heap *heap, Findings *findings) {
    Map families = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        if (klass->loader == NO_OBJECT || klass->totals.instances > 0 ||
            heap_reachability(heap, i) != REACH_STRONG)
            continue;
        char *stem = arena_text(&findings->arena, klass->name), *out = stem;
        for (const char *letter = stem; *letter; letter++)
            if (!isdigit((unsigned char)*letter)) *out++ = *letter;
        *out = '\0';
        double count = strcmp(stem, klass->name) == 0 ? 0 : (double)map_add(&families, map_text_key(stem), 1);
        if (count > findings->facts.of[FACT_SPENT_CLASSES].value)
            facts_set(&findings->facts, FACT_SPENT_CLASSES, count, klass->name);
    }
    map_destroy(&families);
}

static void count_finalizer_backlog(Heap *heap, Findings *findings) {
    if (heap->summary.objects[REACH_FINAL] == 0) return;
    Objects references = search_instances(
        heap, search_subclasses(heap, CLASSES_FINAL_REFERENCE, &findings->arena), UINT64_MAX);
    uint64_t *counts = memory_new(heap->classes.count, sizeof *counts), waiting = 0;
    ClassIndex commonest = 0;
    for (size_t i = 0; i < references.count; i++) {
        Edges edges = heap_edges(heap, references.items[i]);
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            ObjectIndex referent = heap_target(heap, edge);
            if (heap_slot(heap, edge) != REACH_FINAL || heap_reachability(heap, referent) != REACH_FINAL)
                continue;
            waiting++;
            if (++counts[heap_class_index(heap, referent)] > counts[commonest])
                commonest = heap_class_index(heap, referent);
        }
    }
    facts_set(&findings->facts, FACT_AWAITING_FINALIZER, (double)waiting,
              heap->classes.items[commonest].name);
    free(counts);
    free(references.items);
}

// Only heap and metaspace failures mark their thread, but the error itself may still be in the heap.
static void find_thrown_error(Heap *heap, Findings *findings) {
    enum { MOST_ERRORS = 1000, LONGEST_MESSAGE = 200 };
    const Stacks *stacks = threads_stacks(heap);
    const bool *is_error = search_subclasses(heap, CLASSES_OUT_OF_MEMORY_ERROR, &findings->arena);
    Map locals = {0};
    for (size_t i = 0; i < stacks->locals.count; i++)
        if (is_error[heap_class_index(heap, stacks->locals.items[i].object)])
            map_put(&locals, stacks->locals.items[i].object, 1);
    Objects errors = search_instances(heap, is_error, MOST_ERRORS);
    for (const ObjectIndex *thrown = errors.items; thrown < errors.items + errors.count; thrown++) {
        const char *message = values_string(heap, heap_reference(heap, *thrown, FIELD_ERROR_MESSAGE),
                                            LONGEST_MESSAGE, &findings->arena);
        size_t length;
        const ErrorMessage *known = message ? knowledge_error(heap->knowledge, message, &length) : NULL;
        if ((known && !known->is_preallocated) || map_has(&locals, *thrown))
            facts_set(&findings->facts, FACT_THROWN, 1, AREA_NAMES[known ? known->area : AREA_HEAP]);
    }
    free(errors.items);
    map_destroy(&locals);
}

Charges resources_measure(Heap *heap, Findings *findings) {
    Charges charges = resources_direct_buffers(heap);
    read_limits(heap, findings);
    count_direct_memory(heap, findings, charges);
    charge_classes(heap, findings, &charges);
    count_spent_classes(heap, findings);
    count_finalizer_backlog(heap, findings);
    find_thrown_error(heap, findings);
    return charges;
}

bool resources_are_notable(const Facts *facts, Area area) {
    if (area == AREA_DIRECT) return facts->of[FACT_DIRECT_USED].value >= NOTABLE_DIRECT_BYTES;
    return facts->of[FACT_REDEFINED_CLASSES].value >= NOTABLE_COPIES ||
           facts->of[FACT_UNLOADABLE_CLASSES].value >= NOTABLE_CLASSES;
}
