#include "analyzer/growth/baseline.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/properties.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "analyzer/ownership/owner_sizes.h"
#include "analyzer/store/model.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_HOLDING_BYTES = 4096, HEAP_PARTS = 8192 };

const char *const BASELINE_LINK_NAMES[LINK_KIND_COUNT] = {
    [LINK_ROOT] = "root",
    [LINK_CLASS_ROOT] = "class",
    [LINK_THREAD] = "thread",
    [LINK_STATIC] = "static",
    [LINK_FIELD] = "field",
    [LINK_LOCAL] = "local",
    [LINK_THREAD_LOCAL] = "thread-local",
    [LINK_KEY] = "key",
    [LINK_VALUE] = "value",
    [LINK_ELEMENT] = "element",
    [LINK_REFERENT] = "referent",
    [LINK_IMPLICIT] = "implicit",
};

static NamedSizes notable_classes(const Heap *heap, Arena *arena) {
    NamedSizes all = named_sizes_of_classes(heap, arena), kept = {all.items, 0};
    for (const NamedSize *size = all.items; size < all.items + all.count; size++)
        if (size->bytes >= BASELINE_LEAST_BYTES || heap_origin(heap, size->name) == ORIGIN_APPLICATION)
            kept.items[kept.count++] = *size;
    return kept;
}

static NamedSizes notable_owners(Query *query, Arena *arena) {
    OwnerSizes *owners = owner_sizes_open(query);
    size_t count = owner_sizes_count(owners), *all = memory_new(count, sizeof *all);
    for (size_t i = 0; i < count; i++) owner_sizes_want(owners, all[i] = i);
    OwnerSize *sizes = owner_sizes_measure_each(owners, all, count);
    NamedSizes kept = {arena_new(arena, count, sizeof(NamedSize)), 0};
    for (size_t i = 0; i < count; i++)
        if (sizes[i].bytes > BASELINE_LEAST_BYTES)
            kept.items[kept.count++] =
                (NamedSize){arena_text(arena, owner_sizes_name(owners, i)), 0, sizes[i].bytes};
    free(sizes);
    free(all);
    owner_sizes_close(owners);
    named_sizes_merge(&kept);
    return kept;
}

// A power of two, so that it stays the same from run to run.
uint64_t baseline_least_holding(uint64_t heap_bytes) {
    uint64_t least = LEAST_HOLDING_BYTES;
    while (least < heap_bytes / HEAP_PARTS) least *= 2;
    return least;
}

// Last first, since they go onto a stack.
static int compare_siblings(const void *left_item, const void *right_item) {
    const Holding *left = *(Holding *const *)left_item, *right = *(Holding *const *)right_item;
    int order = COMPARE(right->link.kind, left->link.kind);
    if (order == 0) order = strcmp(right->link.name, left->link.name);
    if (order == 0) order = strcmp(right->class_name, left->class_name);
    return order ? order : COMPARE(right->total[MEASURE_BYTES], left->total[MEASURE_BYTES]);
}

// What is left out counts for the holding above it.
static void fold_small_holdings(Holdings *holdings, uint64_t least) {
    for (uint32_t i = holdings->count; i-- > 1;) {
        Holding *holding = &holdings->items[i], *parent = &holdings->items[holding->parent];
        if (holding->total[MEASURE_BYTES] >= least) continue;
        parent->others += holding->objects + holding->others;
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            parent->own[measure] += holding->own[measure];
    }
}

static Holdings notable_holdings(const Heap *heap, Arena *arena) {
    Arena scratch = {0};
    Holdings all = holdings_load(heap, &scratch), kept = {arena_new(arena, all.count, sizeof(Holding)), 0};
    uint64_t least = baseline_least_holding(summary_bytes(&heap->summary));
    fold_small_holdings(&all, least);
    ARRAY(Holding *) waiting = {0};
    ARRAY_PUSH(&waiting, all.items);
    while (waiting.count > 0) {
        const Holding *holding = waiting.items[--waiting.count];
        Holding *copy = &kept.items[kept.count];
        *copy = (Holding){.parent = holding->parent,
                          .link = {holding->link.kind, arena_text(arena, holding->link.name)},
                          .class_name = arena_text(arena, holding->class_name),
                          .objects = holding->objects,
                          .folded = holding->folded,
                          .others = holding->others};
        memcpy(copy->own, holding->own, sizeof copy->own);
        size_t first = waiting.count;
        for (uint32_t at = holding->first_child; at; at = all.items[at].next_sibling) {
            all.items[at].parent = kept.count;
            if (all.items[at].total[MEASURE_BYTES] >= least) ARRAY_PUSH(&waiting, &all.items[at]);
        }
        qsort(waiting.items + first, waiting.count - first, sizeof *waiting.items, compare_siblings);
        kept.count++;
    }
    free(waiting.items);
    arena_destroy(&scratch);
    holdings_finish(&kept);
    return kept;
}

const char *baseline_java_version(Query *query, Arena *arena) {
    enum { LONGEST_TEXT = 40 };
    const Property *found =
        properties_find(properties_read(query, FIELD_SYSTEM_PROPERTIES, LONGEST_TEXT, arena), "java.version");
    const char *version = found ? found->value : NULL;
    return version && isdigit((unsigned char)*version) ? version : NULL;
}

Baseline *baseline_of_heap(Query *query, uint64_t direct_bytes, bool with_owners) {
    const Heap *heap = query->heap;
    const Summary *summary = &heap->summary;
    Baseline *baseline = memory_new(1, sizeof *baseline);
    *baseline = (Baseline){.path = "",
                           .objects = summary_objects(summary),
                           .bytes = summary_bytes(summary),
                           .class_count = summary->classes,
                           .loaders = summary->loaders,
                           .threads = threads_list(heap)->count,
                           .model = summary->model,
                           .header_bytes = summary->header_bytes,
                           .reference_bytes = summary->reference_bytes,
                           .version = BASELINE_VERSION,
                           .direct_bytes = direct_bytes,
                           .is_complete = summary->is_complete,
                           .has_owners = with_owners};
    baseline->java_version = baseline_java_version(query, &baseline->arena);
    baseline->holdings = notable_holdings(heap, &baseline->arena);
    baseline->classes = notable_classes(heap, &baseline->arena);
    if (with_owners) baseline->owners = notable_owners(query, &baseline->arena);
    return baseline;
}

void baseline_destroy(Baseline *baseline) {
    if (baseline) arena_destroy(&baseline->arena);
    free(baseline);
}

bool baseline_check_model(const Baseline *baseline, const Heap *heap, Error *error) {
    return baseline->model == heap->summary.model ||
           error_input(error, "%s was measured with --model %s, and the later dump with --model %s",
                       baseline->path, HEAP_MODELS[baseline->model].name,
                       HEAP_MODELS[heap->summary.model].name);
}

bool baseline_has_layout_of(const Baseline *baseline, const Heap *heap) {
    return baseline->header_bytes == heap->summary.header_bytes &&
           baseline->reference_bytes == heap->summary.reference_bytes;
}
