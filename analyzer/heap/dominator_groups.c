// Groups are made only above a sample of objects, taken by bytes. Then all objects are sorted into them.
#include "analyzer/heap/dominator_groups.h"

#include "analyzer/heap/climb.h"
#include "base/pages.h"
#include "base/workers.h"

enum { SAMPLES = 20000, MOST_DEPTH = 16, LARGE_PARTS = 100, CHUNKS_PER_TASK = 16 };
// An object's place is one of these, or its group's number plus FIRST_PLACE.
enum { UNKNOWN, NOWHERE, FIRST_PLACE };

typedef struct {
    ClassIndex klass;
    unsigned depth;
} Kind;

typedef struct {
    Query *query;
    uint64_t large_bytes;
    bool is_sampling;
    DominatorGroups groups;
    ARRAY(Kind) kinds; // by group
    Map children;      // a place and a class, or a large object -> a place
    _Atomic uint32_t *places;
    DominatorGroup **tallies; // by worker, then group
    Trail *paths;             // by worker
} Sorter;

static uint32_t add_group(Sorter *sorter, uint32_t above, ObjectIndex object, ClassIndex klass,
                          uint64_t key) {
    const Heap *heap = sorter->query->heap;
    unsigned depth = sorter->kinds.items[above - FIRST_PLACE].depth + 1;
    // Class objects and arrays of arrays are no lists, and do not join their dominators.
    bool can_link = !heap_is_class(heap, object) && !heap->classes.items[klass].element_type;
    ARRAY_PUSH(&sorter->kinds, (Kind){can_link ? klass : NO_CLASS, depth});
    ARRAY_PUSH(&sorter->groups, (DominatorGroup){.parent = above - FIRST_PLACE, .example = object});
    return (uint32_t)map_put_first(&sorter->children, key, sorter->groups.count - 1 + FIRST_PLACE);
}

static inline uint32_t step(Sorter *sorter, uint32_t above, ObjectIndex object, ClassIndex klass,
                            uint64_t retained) {
    if (above == NOWHERE) return NOWHERE;
    Kind kind = sorter->kinds.items[above - FIRST_PLACE];
    if (kind.klass == klass) return above;
    bool is_large = retained >= sorter->large_bytes;
    uint64_t key = is_large ? object : (uint64_t)above << 32 | klass, place = map_get(&sorter->children, key);
    if (place != MAP_MISSING) return (uint32_t)place;
    if (!sorter->is_sampling || kind.depth == MOST_DEPTH) return NOWHERE;
    return add_group(sorter, above, object, klass, key);
}

static uint32_t find_place(Sorter *sorter, ObjectIndex object, Trail *path) {
    const Heap *heap = sorter->query->heap;
    uint32_t place = climb_to_known(heap, COLUMN_DOMINATOR, sorter->places, &object, path);
    if (place == UNKNOWN)
        place = heap_reachability(heap, path->items[path->count - 1]) == REACH_NONE ? NOWHERE : FIRST_PLACE;
    while (path->count > 0) {
        object = path->items[--path->count];
        place = step(sorter, place, object, heap_class_index(heap, object),
                     heap_get(heap, COLUMN_RETAINED, object));
        atomic_store_explicit(&sorter->places[object], place, memory_order_relaxed);
    }
    return place;
}

// Uneven strides keep the sample from falling in step with a pattern of allocation.
static void sample(Sorter *sorter) {
    const Heap *heap = sorter->query->heap;
    uint64_t stride = 2 * summary_bytes(&heap->summary) / SAMPLES + 1, random = 1, sizes[CHUNK_VALUES];
    int64_t left = 0;
    for (uint64_t chunk = 0;
         chunk < heap->columns[COLUMN_SHALLOW].chunk_count && !query_is_cancelled(sorter->query); chunk++) {
        size_t count = column_read(&heap->columns[COLUMN_SHALLOW], chunk, sizes);
        for (size_t i = 0; i < count; i++) {
            if ((left -= (int64_t)(sizes[i] & INT64_MAX)) > 0) continue;
            find_place(sorter, (ObjectIndex)(chunk * CHUNK_VALUES + i), sorter->paths);
            random = random * 6364136223846793005U + 1;
            left = (int64_t)((random >> 32) % stride);
        }
    }
}

static void add_tally(DominatorGroup *sum, DominatorGroup more) {
    sum->objects += more.objects;
    sum->shallow += more.shallow;
    sum->retained += more.retained;
    if (more.largest < sum->largest || (more.largest == sum->largest && more.example > sum->example)) return;
    sum->largest = more.largest;
    sum->example = more.example;
}

static void tally_chunks(void *context, size_t task, unsigned worker) {
    Sorter *sorter = context;
    const Heap *heap = sorter->query->heap;
    uint64_t dominators[CHUNK_VALUES], classes[CHUNK_VALUES], sizes[CHUNK_VALUES], retained[CHUNK_VALUES];
    for (uint64_t chunk = task * CHUNKS_PER_TASK;
         chunk < (task + 1) * CHUNKS_PER_TASK && !query_is_cancelled(sorter->query); chunk++) {
        size_t count = column_read(&heap->columns[COLUMN_DOMINATOR], chunk, dominators);
        column_read(&heap->columns[COLUMN_CLASS], chunk, classes);
        column_read(&heap->columns[COLUMN_SHALLOW], chunk, sizes);
        column_read(&heap->columns[COLUMN_RETAINED], chunk, retained);
        for (size_t i = 0; i < count; i++) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            if (dominators[i] >= heap->object_count || classes[i] >= heap->classes.count) continue;
            uint32_t above = dominators[i] != object
                                 ? find_place(sorter, (ObjectIndex)dominators[i], &sorter->paths[worker])
                             : heap_reachability(heap, object) == REACH_NONE ? NOWHERE
                                                                             : FIRST_PLACE;
            uint32_t place = step(sorter, above, object, (ClassIndex)classes[i], retained[i]);
            atomic_store_explicit(&sorter->places[object], place, memory_order_relaxed);
            if (place != NOWHERE)
                add_tally(
                    &sorter->tallies[worker][place - FIRST_PLACE],
                    (DominatorGroup){0, object, 1, sizes[i], place == above ? 0 : retained[i], retained[i]});
        }
        query_advance(sorter->query, count);
    }
}

DominatorGroups dominator_groups_find(Query *query) {
    const Heap *heap = query->heap;
    Sorter sorter = {query,
                     summary_bytes(&heap->summary) / LARGE_PARTS + 1,
                     .is_sampling = true,
                     .places = pages_new(heap->object_count, sizeof(uint32_t)),
                     .tallies = memory_new(heap->threads, sizeof(DominatorGroup *)),
                     .paths = memory_new(heap->threads, sizeof(Trail))};
    ARRAY_PUSH(&sorter.groups, (DominatorGroup){.example = NO_OBJECT});
    ARRAY_PUSH(&sorter.kinds, (Kind){NO_CLASS, 0});
    query_begin_step(query, "Grouping dominators", heap->object_count);
    sample(&sorter);
    sorter.is_sampling = false;
    for (unsigned i = 0; i < heap->threads; i++)
        sorter.tallies[i] = memory_new(sorter.groups.count, sizeof(DominatorGroup));
    workers_run(heap->threads, heap->columns[COLUMN_CLASS].chunk_count / CHUNKS_PER_TASK + 1, tally_chunks,
                &sorter);
    for (unsigned i = 0; i < heap->threads; i++) {
        for (size_t k = 1; k < sorter.groups.count; k++)
            if (sorter.tallies[i][k].objects) add_tally(&sorter.groups.items[k], sorter.tallies[i][k]);
        free(sorter.tallies[i]);
        pages_free(sorter.paths[i].items);
    }
    pages_free((void *)sorter.places);
    map_destroy(&sorter.children);
    free(sorter.kinds.items);
    free(sorter.tallies);
    free(sorter.paths);
    return sorter.groups;
}
