#include "analyzer/diagnose/resources.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/properties.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"

#include <ctype.h>
#include <string.h>

enum { NOTABLE_DIRECT_BYTES = 1 << 20, NOTABLE_NATIVE_BYTES = 16 << 20 };

// Up to JDK 8 the property is always there, as -1 if the flag was not given.
static bool was_direct_limit_given(Query *query, Arena *arena) {
    enum { LONGEST_TEXT = 64 };
    Properties properties = properties_read(query, FIELD_SAVED_PROPERTIES, LONGEST_TEXT, arena);
    for (const Property *each = properties.items; each < properties.items + properties.count; each++)
        if (knowledge_has_word(query->heap->knowledge, WORDS_DIRECT_LIMIT_PROPERTY, each->name))
            return !each->value || strcmp(each->value, "-1") != 0;
    return false;
}

// Unless MaxDirectMemorySize is given, the JDK sets its direct limit to Runtime.maxMemory(), which so
// survives in the dump.
static void read_limits(Query *query, Findings *findings) {
    int64_t limit = values_static_number(query, FIELD_DIRECT_LIMIT, 0);
    if (limit <= 0) return;
    observe(&findings->seen, SEEN_DIRECT_LIMIT, (double)limit, NULL);
    ObjectIndex properties = heap_static_reference(query->heap, FIELD_SAVED_PROPERTIES);
    uint64_t used = summary_bytes(&query->heap->summary);
    if (properties != NO_OBJECT && (uint64_t)limit >= used - used / 8 &&
        !was_direct_limit_given(query, &findings->arena))
        observe(&findings->seen, SEEN_HEAP_LIMIT, (double)limit, NULL);
}

static void charge_classes(const Heap *heap, Findings *findings, Charges *charges) {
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
            !name_lambda_part(klass->name) && !heap_is(heap, klass->loader, CLASSES_REFLECTION_LOADER) &&
            map_add(&copies, map_text_key(heap_stable_name(heap, klass->name, &findings->arena)), 1) > 1;
    }
    observe(&findings->seen, SEEN_UNLOADABLE_CLASSES, (double)unloadable, commonest);
    observe(&findings->seen, SEEN_REDEFINED_CLASSES, (double)redefined, NULL);
    map_destroy(&copies);
    map_destroy(&by_loader_class);
}

// Generated classes differ by a number in their names, or by a random last part as in `Order$Proxy$x7Fq2a`.
static const char *family_of(const char *name, Arena *arena) {
    char *stem = arena_text(arena, name), *out = stem, *last = strrchr(stem, '$');
    if (last && strchr(stem, '$') != last && !name_lambda_part(stem)) *last = '\0';
    for (const char *letter = stem; *letter; letter++)
        if (!isdigit((unsigned char)*letter)) *out++ = *letter;
    *out = '\0';
    return stem;
}

// A generated class with no instance has most likely served its purpose.
static void count_spent_classes(const Heap *heap, Findings *findings) {
    Map families = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        if (klass->loader == NO_OBJECT || klass->totals.instances > 0 ||
            heap_reachability(heap, i) != REACH_STRONG)
            continue;
        const char *stem = family_of(klass->name, &findings->arena);
        double count = strcmp(stem, klass->name) == 0 ? 0 : (double)map_add(&families, map_text_key(stem), 1);
        if (count > findings->seen.of[SEEN_SPENT_CLASSES].value)
            observe(&findings->seen, SEEN_SPENT_CLASSES, count, klass->name);
    }
    map_destroy(&families);
}

static void count_finalizer_backlog(Query *query, Findings *findings) {
    const Heap *heap = query->heap;
    if (heap->summary.objects[REACH_FINAL] == 0) return;
    Objects references = search_instances(
        query, search_subclasses(heap, CLASSES_FINAL_REFERENCE, &findings->arena), UINT64_MAX);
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
    observe(&findings->seen, SEEN_AWAITING_FINALIZER, (double)waiting, heap->classes.items[commonest].name);
    free(counts);
    free(references.items);
}

// Only heap and metaspace failures mark their thread, but the error itself may still be in the heap.
static void find_thrown_error(Query *query, Findings *findings) {
    const Heap *heap = query->heap;
    enum { MOST_ERRORS = 1000, LONGEST_MESSAGE = 200 };
    const Stacks *stacks = threads_stacks(heap);
    const bool *is_error = search_subclasses(heap, CLASSES_OUT_OF_MEMORY_ERROR, &findings->arena);
    Map locals = {0};
    for (size_t i = 0; i < stacks->locals.count; i++)
        if (is_error[heap_class_index(heap, stacks->locals.items[i].object)])
            map_put(&locals, stacks->locals.items[i].object, 1);
    Objects errors = search_instances(query, is_error, MOST_ERRORS);
    for (const ObjectIndex *thrown = errors.items; thrown < errors.items + errors.count; thrown++) {
        const char *message = values_string(query, heap_reference(heap, *thrown, FIELD_ERROR_MESSAGE),
                                            LONGEST_MESSAGE, &findings->arena);
        size_t length;
        const ErrorMessage *known = message ? knowledge_error(heap->knowledge, message, &length) : NULL;
        bool is_in_hand = map_has(&locals, *thrown);
        // An error with a message of the program's own counts only in a frame's hands, and as the heap's.
        if ((known && !known->is_preallocated) || (is_in_hand && (known || values_available(query))))
            observe(&findings->seen, is_in_hand ? SEEN_THROWN : SEEN_THROWN_BEFORE, 1,
                    AREA_NAMES[known ? known->area : AREA_HEAP]);
    }
    free(errors.items);
    map_destroy(&locals);
}

Charges resources_observe(Query *query, Findings *findings) {
    Charges charges = {0};
    read_limits(query, findings);
    charge_classes(query->heap, findings, &charges);
    count_spent_classes(query->heap, findings);
    count_finalizer_backlog(query, findings);
    find_thrown_error(query, findings);
    return charges;
}

bool resources_are_notable(const Findings *findings, Area area) {
    switch (area) {
    case AREA_HEAP: return true;
    case AREA_METASPACE: return findings_seen(findings, SEEN_UNLOADABLE_CLASSES) > 0;
    case AREA_DIRECT: return findings_seen(findings, SEEN_DIRECT_USED) >= NOTABLE_DIRECT_BYTES;
    case AREA_NATIVE:
        return findings_seen(findings, SEEN_ZLIB_USED) + findings_seen(findings, SEEN_OTHER_USED) >=
               NOTABLE_NATIVE_BYTES;
    default: return false;
    }
}
