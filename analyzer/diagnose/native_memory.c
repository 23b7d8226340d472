#include "analyzer/diagnose/native_memory.h"

#include "analyzer/heap/conditions.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/values.h"

typedef struct {
    Query *query;
    NativeMemory blocks;
    Map lent; // by the object that stands for a pool's block: what others have borrowed of it
} Search;

static void examine(void *context, ObjectIndex object) {
    Search *search = context;
    Query *query = search->query;
    const Heap *heap = query->heap;
    for (size_t i = heap->knowledge->native.count; i-- > 0;) {
        const NativeUse *use = &heap->knowledge->native.items[i];
        if (!heap_is(heap, object, use->classes) || conditions_test(query, object, use->when) != TRUTH_TRUE)
            continue;
        int64_t bytes =
            use->size.count ? path_number(query, path_follow(heap, object, use->size), 0) : use->bytes;
        ObjectIndex charged = path_object(heap, object, use->on);
        if (bytes <= 0 || charged == NO_OBJECT) return;
        ARRAY_PUSH(&search->blocks, (NativeBlock){charged, use->kind, (uint64_t)bytes});
        if (use->from.count) map_add(&search->lent, path_object(heap, object, use->from), (uint64_t)bytes);
        return;
    }
}

NativeMemory native_memory_find(Query *query) {
    const Heap *heap = query->heap;
    Search search = {.query = query};
    bool *is_chosen = memory_new(heap->classes.count, sizeof *is_chosen);
    for (ClassIndex klass = 0; klass < heap->classes.count; klass++)
        for (size_t i = 0; heap->classes.items[klass].totals.instances && i < heap->knowledge->native.count;
             i++)
            is_chosen[klass] |= binding_is(&heap->binding, klass, heap->knowledge->native.items[i].classes);
    search_visit_instances(query, is_chosen, UINT64_MAX, examine, &search);
    for (size_t i = 0; i < search.blocks.count; i++) {
        NativeBlock *block = &search.blocks.items[i];
        if (map_has(&search.lent, block->object))
            block->bytes -= MIN(map_get(&search.lent, block->object), block->bytes);
    }
    map_destroy(&search.lent);
    free(is_chosen);
    return search.blocks;
}

static uint64_t total_of(const NativeMemory *memory, NativeKind kind) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < memory->count; i++)
        bytes += memory->items[i].kind == kind ? memory->items[i].bytes : 0;
    return bytes;
}

// The direct memory in use: the blocks' or, where that is more, what the JDK's and the libraries' own
// counters say.
static uint64_t direct_bytes(Query *query, const NativeMemory *memory) {
    uint64_t counted = 0;
    for (ClassIndex klass = binding_declarer(&query->heap->binding, FIELD_DIRECT_RESERVED); klass != NO_CLASS;
         klass = binding_next_declarer(&query->heap->binding, FIELD_DIRECT_RESERVED, klass)) {
        int64_t bytes = values_number(query, klass, FIELD_DIRECT_RESERVED, 0);
        counted += (uint64_t)MAX(bytes, 0);
    }
    return MAX(counted, total_of(memory, NATIVE_DIRECT));
}

void native_memory_charge(const NativeMemory *memory, Charges *charges) {
    for (size_t i = 0; i < memory->count; i++) {
        NativeBlock block = memory->items[i];
        // A mapped file gets its holding, but is not weighed: the kernel takes its pages back when it must.
        ARRAY_PUSH(charges,
                   (Charge){block.object, block.kind == NATIVE_DIRECT ? MEASURE_DIRECT : MEASURE_NATIVE,
                            block.kind == NATIVE_MAPPED ? 0 : block.bytes});
    }
}

static const char *main_owner(const Heap *heap, const NativeMemory *memory, NativeKind kind,
                              const HoldingMap *map, const Holdings *holdings) {
    Map by_holding = {0}, by_owner = {0};
    for (const NativeBlock *block = memory->items; block < memory->items + memory->count; block++)
        if (block->kind == kind) map_add(&by_holding, holding_map_get(map, block->object), block->bytes);
    const char *main = NULL;
    uint64_t most = 0;
    for (uint32_t holding = 1; by_holding.count > 0 && holding < holdings->count; holding++) {
        if (!map_has(&by_holding, holding)) continue;
        const char *owner = holdings_owner(heap, holdings, holding);
        uint64_t bytes = map_add(&by_owner, map_text_key(owner), map_get(&by_holding, holding));
        if (bytes > most) main = owner;
        most = MAX(most, bytes);
    }
    map_destroy(&by_holding);
    map_destroy(&by_owner);
    return main;
}

void native_memory_observe(Query *query, const NativeMemory *memory, const HoldingMap *map,
                           Findings *findings) {
    static const ObservationId TOTALS[NATIVE_KIND_COUNT] = {[NATIVE_DIRECT] = SEEN_DIRECT_USED,
                                                            [NATIVE_MAPPED] = SEEN_MAPPED_USED,
                                                            [NATIVE_ZLIB] = SEEN_ZLIB_USED,
                                                            [NATIVE_OTHER] = SEEN_OTHER_USED};
    for (NativeKind kind = 0; kind < NATIVE_KIND_COUNT; kind++)
        observe(&findings->seen, TOTALS[kind],
                (double)(kind == NATIVE_DIRECT ? direct_bytes(query, memory) : total_of(memory, kind)),
                main_owner(query->heap, memory, kind, map, &findings->holdings));
}
