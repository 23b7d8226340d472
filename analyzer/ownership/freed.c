#include "analyzer/ownership/freed.h"

#include "analyzer/store/model.h"
#include "base/bits.h"
#include "base/long_array.h"

enum { WORDS_PER_STEP = 1024 };

typedef struct {
    const Heap *heap;
    Cuts *cuts;
    bool heeds_strength;
    size_t words;
    uint64_t *is_gone, *is_freed;
    // A walk takes objects in the order of the file, which suits the columns. One that it has passed already
    // goes on the stack.
    uint64_t *is_pending;
    uint64_t passed;
    LONG_ARRAY(ObjectIndex) stack;
} Freeing;

typedef void Expansion(Freeing *freeing, ObjectIndex object);

static void add_pending(Freeing *freeing, ObjectIndex object) {
    if (object < freeing->passed)
        LONG_ARRAY_PUSH(&freeing->stack, object);
    else
        bits_add(freeing->is_pending, object);
}

static void walk(Freeing *freeing, Expansion *expand, const char *label) {
    Query *query = freeing->cuts->query;
    query_begin_step(query, label, freeing->words);
    for (size_t word = 0; word < freeing->words; word++) {
        if (word % WORDS_PER_STEP == 0 && !query_advance(query, WORDS_PER_STEP)) break;
        freeing->passed = word * 64;
        while (freeing->is_pending[word]) {
            expand(freeing, (ObjectIndex)bits_take_lowest(freeing->is_pending, freeing->passed));
            while (freeing->stack.count > 0 && !query_is_cancelled(query))
                expand(freeing, freeing->stack.items[--freeing->stack.count]);
        }
    }
    freeing->passed = 0;
}

static void add_freed(Freeing *freeing, ObjectIndex object) {
    bits_add(freeing->is_freed, object);
    add_pending(freeing, object);
}

static void add_cut_off(Freeing *freeing) {
    const Heap *heap = freeing->heap;
    const Column *column = &heap->columns[COLUMN_HOLDER];
    uint64_t holders[CHUNK_VALUES];
    query_begin_step(freeing->cuts->query, "Cutting references", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(freeing->cuts->query, 1); chunk++) {
        for (size_t i = column_read(column, chunk, holders); i-- > 0;) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            if (holders[i] != object && holders[i] < heap->object_count &&
                cuts_sever(freeing->cuts, (ObjectIndex)holders[i], heap_holder_slot(heap, object), object))
                add_freed(freeing, object);
        }
    }
}

static void add_charged(Freeing *freeing, ObjectIndex object) {
    Edges edges = heap_edges(freeing->heap, object);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        ObjectIndex target = heap_target(freeing->heap, edge);
        if (!bits_has(freeing->is_freed, target) && heap_get(freeing->heap, COLUMN_HOLDER, target) == object)
            add_freed(freeing, target);
    }
}

static void rescue(Freeing *freeing, ObjectIndex object) {
    freeing->is_freed[object / 64] &= ~((uint64_t)1 << object % 64);
    add_pending(freeing, object);
}

// As for the dominators, a weaker reference does not retain what a stronger one reaches.
static bool retains(Freeing *freeing, ObjectIndex source, uint64_t edge, ObjectIndex target) {
    const Heap *heap = freeing->heap;
    Slot slot = heap_slot(heap, edge);
    Reachability level = heap_reachability(heap, source);
    if (level == REACH_NONE || cuts_sever(freeing->cuts, source, slot, target)) return false;
    if (slot_is_referent(slot)) level = MAX(level, (Reachability)slot);
    return !freeing->heeds_strength || level <= heap_reachability(heap, target);
}

static void rescue_referred(Freeing *freeing, ObjectIndex object) {
    Edges edges = heap_edges(freeing->heap, object);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        ObjectIndex target = heap_target(freeing->heap, edge);
        if (bits_has(freeing->is_freed, target) && !bits_has(freeing->is_gone, target) &&
            retains(freeing, object, edge, target))
            rescue(freeing, target);
    }
}

// The objects to which a chain may come from outside.
typedef struct {
    uint64_t *is_entry;
    uint64_t lowest, highest;
} Entrances;

static Entrances find_entrances(const Freeing *freeing) {
    Entrances found = {pages_new(freeing->words, sizeof(uint64_t)), UINT64_MAX, 0};
    for (size_t word = 0; word < freeing->words; word++) {
        for (uint64_t rest = freeing->is_freed[word] & ~freeing->is_gone[word]; rest; rest &= rest - 1) {
            ObjectIndex object = (ObjectIndex)(word * 64 + (size_t)__builtin_ctzll(rest));
            ObjectIndex dominator = heap_above(freeing->heap, COLUMN_DOMINATOR, object);
            if (dominator != NO_OBJECT && bits_has(freeing->is_freed, dominator)) continue;
            bits_add(found.is_entry, object);
            found.lowest = MIN(found.lowest, object);
            found.highest = object;
        }
    }
    return found;
}

static void rescue_from_outside(Freeing *freeing, Entrances entrances) {
    const Heap *heap = freeing->heap;
    const Column *column = &heap->columns[COLUMN_TARGET];
    uint64_t targets[CHUNK_VALUES];
    query_begin_step(freeing->cuts->query, "Finding other holders", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(freeing->cuts->query, 1); chunk++) {
        if (!column_may_hold(column, chunk, entrances.lowest, entrances.highest)) continue;
        size_t count = column_read(column, chunk, targets);
        ObjectIndex source = NO_OBJECT;
        for (size_t i = 0; i < count; i++) {
            uint64_t edge = chunk * CHUNK_VALUES + i, target = targets[i];
            if (target > entrances.highest || !bits_has(entrances.is_entry, target) ||
                !bits_has(freeing->is_freed, target))
                continue;
            if (source == NO_OBJECT) source = heap_edge_source(heap, edge);
            while (source + 1 < heap->object_count && heap_get(heap, COLUMN_FIRST_EDGE, source + 1) <= edge)
                source++;
            if (!bits_has(freeing->is_freed, source) && retains(freeing, source, edge, (ObjectIndex)target))
                rescue(freeing, (ObjectIndex)target);
        }
    }
    for (size_t word = entrances.lowest / 64; word <= entrances.highest / 64; word++) {
        for (uint64_t rest = entrances.is_entry[word] & freeing->is_freed[word]; rest; rest &= rest - 1) {
            ObjectIndex object = (ObjectIndex)(word * 64 + (size_t)__builtin_ctzll(rest));
            if (cuts_leave_root(freeing->cuts, object)) rescue(freeing, object);
        }
    }
}

uint64_t *freed_find(Cuts *cuts, const ObjectIndex *objects, size_t count) {
    const Heap *heap = cuts->query->heap;
    size_t words = bits_words(heap->object_count);
    Freeing freeing = {.heap = heap,
                       .cuts = cuts,
                       .heeds_strength = HEAP_MODELS[heap->summary.model].retains_by_strength,
                       .words = words,
                       .is_gone = pages_new(words, sizeof(uint64_t)),
                       .is_freed = pages_new(words, sizeof(uint64_t)),
                       .is_pending = pages_new(words, sizeof(uint64_t))};
    for (const ObjectIndex *object = objects; object < objects + count; object++) {
        if (heap_reachability(heap, *object) == REACH_NONE) continue;
        bits_add(freeing.is_gone, *object);
        add_freed(&freeing, *object);
    }
    if (cuts->excluded_count > 0) add_cut_off(&freeing);
    walk(&freeing, add_charged, "Finding what they hold");
    Entrances entrances = find_entrances(&freeing);
    if (entrances.lowest <= entrances.highest) {
        rescue_from_outside(&freeing, entrances);
        walk(&freeing, rescue_referred, "Finding what stays");
    }
    pages_free(entrances.is_entry);
    pages_free(freeing.is_gone);
    pages_free(freeing.is_pending);
    pages_free(freeing.stack.items);
    return freeing.is_freed;
}
