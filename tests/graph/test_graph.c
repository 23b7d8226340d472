// Made-up heaps go through a dump and an index, and every answer must be the naive one.
#include "analyzer/graph/survey.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "analyzer/index/index.h"
#include "tests/graph/naive.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char DUMP[] = "sample.hprof";

typedef struct {
    const Sample *sample;
    const Naive *naive;
    uint64_t seed;
    Query *query;
    ObjectIndex *objects; // by node
    NodeId *nodes;        // by object
} Trial;

static void expect(const Trial *trial, const char *what, uint64_t subject, uint64_t found,
                   uint64_t expected) {
    if (found != expected)
        fail_msg("seed %" PRIu64 ", %u threads: %s of %" PRIu64 " is %" PRIu64 ", not %" PRIu64, trial->seed,
                 trial->query->heap->threads, what, subject, found, expected);
}

static NodeId node_above(const Trial *trial, ColumnId column, NodeId node) {
    ObjectIndex above = heap_above(trial->query->heap, column, trial->objects[node]);
    return above == NO_OBJECT ? trial->naive->top : trial->nodes[above];
}

static void check_objects(const Trial *trial) {
    const Heap *heap = trial->query->heap;
    const Vertex *vertices = trial->naive->vertices;
    uint64_t objects[REACH_COUNT] = {0}, bytes[REACH_COUNT] = {0}, top_count = 0, dangling = 0;
    for (NodeId id = 0; id < trial->sample->nodes.count; id++) {
        const Node *node = &trial->sample->nodes.items[id];
        const Vertex *vertex = &vertices[id];
        ObjectIndex object = trial->objects[id];
        expect(trial, "address", id, heap_get(heap, COLUMN_ADDRESS, object), node->address);
        expect(trial, "class", id, heap_class_index(heap, object), trial->objects[node->klass]);
        expect(trial, "length", id, heap_get(heap, COLUMN_LENGTH, object), node->length);
        expect(trial, "size", id, heap_get(heap, COLUMN_SHALLOW, object), vertex->size);
        expect(trial, "reachability", id, heap_reachability(heap, object), vertex->level);
        expect(trial, "dominator", id, node_above(trial, COLUMN_DOMINATOR, id),
               vertices[vertex->dominator].object);
        expect(trial, "retained size", id, heap_get(heap, COLUMN_RETAINED, object), vertex->retained);
        objects[vertex->level]++;
        bytes[vertex->level] += vertex->size;
        top_count += vertex->level != REACH_NONE && vertex->dominator == trial->naive->top;
    }
    for (Reachability level = 0; level < REACH_COUNT; level++) {
        expect(trial, "objects at level", level, heap->summary.objects[level], objects[level]);
        expect(trial, "bytes at level", level, heap->summary.bytes[level], bytes[level]);
    }
    for (size_t i = 0; i < trial->sample->references.count; i++)
        dangling += trial->sample->references.items[i] == DANGLING_NODE;
    expect(trial, "top dominators", 0, heap->summary.top_dominators, top_count);
    expect(trial, "dangling references", 0, heap->summary.dangling_references, dangling);
    expect(trial, "object inside", 0, heap_find(heap, trial->sample->nodes.items[0].address + 4), NO_OBJECT);
}

// The index keeps the edges to locals once for each frame, and those to classes only where they matter.
static bool is_plain(Slot slot) {
    return slot != SLOT_LOCAL && slot != SLOT_CLASS;
}

static uint64_t edge_hash(NodeId node, Slot slot) {
    uint64_t mixed = ((uint64_t)node << 32 | slot) * 0x9E3779B97F4A7C15U;
    return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U;
}

static void check_edges(const Trial *trial) {
    const Heap *heap = trial->query->heap;
    size_t count = trial->sample->nodes.count;
    uint64_t *incoming = memory_new(count, sizeof *incoming);
    for (NodeId id = 0; id < count; id++) {
        const Vertex *vertex = &trial->naive->vertices[id];
        uint64_t found = 0, expected = 0;
        for (size_t i = 0; i < vertex->edges.count; i++) {
            NaiveEdge edge = vertex->edges.items[i];
            if (!is_plain(edge.slot)) continue;
            expected += edge_hash(edge.target, edge.slot);
            incoming[edge.target] += edge_hash(id, edge.slot);
        }
        for (Edges edges = heap_edges(heap, trial->objects[id]); edges.first < edges.end; edges.first++)
            if (is_plain(heap_slot(heap, edges.first)))
                found +=
                    edge_hash(trial->nodes[heap_target(heap, edges.first)], heap_slot(heap, edges.first));
        expect(trial, "hash of the edges", id, found, expected);
    }
    for (NodeId id = 0; id < count; id += count / 20 + 1) {
        Incoming edges = search_incoming(trial->query, trial->objects[id], UINT64_MAX);
        uint64_t found = 0;
        for (size_t i = 0; i < edges.count; i++) {
            Slot slot = heap_slot(heap, edges.first.items[i]);
            if (is_plain(slot))
                found += edge_hash(trial->nodes[heap_edge_source(heap, edges.first.items[i])], slot);
        }
        expect(trial, "hash of the incoming edges", id, found, incoming[id]);
        free(edges.first.items);
    }
    free(incoming);
}

// Going down from the top, along edges that both hold and are in the column, must find all that is reachable.
static void check_chains(const Trial *trial, ColumnId column) {
    const Naive *naive = trial->naive;
    bool *is_found = memory_new(naive->top + 1, sizeof *is_found);
    ARRAY(NodeId) found = {0};
    ARRAY_PUSH(&found, naive->top);
    for (size_t next = 0; next < found.count; next++) {
        const Vertex *from = &naive->vertices[found.items[next]];
        for (size_t i = 0; i < from->edges.count; i++) {
            NaiveEdge edge = from->edges.items[i];
            const Vertex *to = &naive->vertices[edge.target];
            if (is_found[edge.target] || !naive_holds(naive, found.items[next], edge)) continue;
            if (to->object == edge.target) {
                if (node_above(trial, column, edge.target) != from->object) continue;
                if (column == COLUMN_NEAREST && to->level == REACH_STRONG)
                    expect(trial, "distance", edge.target, from->distance + 1, to->distance);
            }
            is_found[edge.target] = true;
            ARRAY_PUSH(&found, edge.target);
        }
    }
    expect(trial, "objects on the chains of column", column, found.count, naive->reachable.count);
    free(found.items);
    free(is_found);
}

static void check_stacks(const Trial *trial) {
    const Stacks *stacks = threads_stacks(trial->query->heap);
    const Vertex *frame = trial->naive->vertices + trial->sample->nodes.count;
    expect(trial, "threads", 0, stacks->threads.count, trial->sample->threads.count);
    for (size_t i = 0; i < trial->sample->threads.count; i++) {
        SampleThread thread = trial->sample->threads.items[i];
        uint32_t number = threads_find(trial->query->heap, trial->objects[thread.object]);
        expect(trial, "frames", i, stacks->threads.items[number].frame_count, thread.frame_count);
        for (uint32_t depth = 0; depth < thread.frame_count; depth++, frame++)
            expect(trial, "retained size of a frame", i, stacks_frame(stacks, number, depth)->retained,
                   frame->retained);
    }
}

static Totals naive_totals(const Trial *trial, const bool is_chosen[SAMPLE_CLASS_COUNT]) {
    Totals totals = {.retained = naive_retained_by(trial->naive, trial->sample, is_chosen)};
    for (NodeId id = 0; id < trial->sample->nodes.count; id++) {
        const Vertex *vertex = &trial->naive->vertices[id];
        if (!is_chosen[trial->sample->nodes.items[id].klass] || vertex->level == REACH_NONE) continue;
        totals.instances++;
        totals.shallow += vertex->size;
    }
    return totals;
}

static void check_totals(const Trial *trial, const char *rows, const bool is_chosen[SAMPLE_CLASS_COUNT]) {
    Store *store = trial->query->heap->store;
    const char *query =
        arena_format(&trial->query->arena, "SELECT instances, shallow, retained FROM %s", rows);
    Totals found = {0}, expected = naive_totals(trial, is_chosen);
    for (sqlite3_stmt *row = store_select(store, query); store_next(store, row);)
        found = (Totals){store_number(row, 0), store_number(row, 1), store_number(row, 2)};
    expect(trial, query, 0, found.instances, expected.instances);
    expect(trial, query, 1, found.shallow, expected.shallow);
    expect(trial, query, 2, found.retained, expected.retained);
}

static void check_groups(const Trial *trial) {
    Arena *arena = &trial->query->arena;
    const NodeId *loaders = trial->sample->loaders;
    for (SampleClassId id = 0; id < SAMPLE_CLASS_COUNT; id++) {
        bool itself[SAMPLE_CLASS_COUNT], package[SAMPLE_CLASS_COUNT], loader[SAMPLE_CLASS_COUNT];
        for (SampleClassId other = 0; other < SAMPLE_CLASS_COUNT; other++) {
            itself[other] = other == id;
            package[other] = strcmp(SAMPLE_CLASSES[other].package, SAMPLE_CLASSES[id].package) == 0;
            loader[other] = loaders[other] == loaders[id];
        }
        check_totals(trial, arena_format(arena, "classes WHERE id = %u", trial->objects[id]), itself);
        if (memchr(package, true, id) == NULL)
            check_totals(trial,
                         arena_format(arena, "package_totals WHERE name = '%s'", SAMPLE_CLASSES[id].package),
                         package);
        if (memchr(loader, true, id) == NULL)
            check_totals(trial,
                         loaders[id] == NULL_NODE ? "loader_totals WHERE loader IS NULL"
                                                  : arena_format(arena, "loader_totals WHERE loader = %u",
                                                                 trial->objects[loaders[id]]),
                         loader);
    }
}

// A wrong guess of where blobs lie would show only in the speed.
static void check_reads_pass_sqlite_by(const Trial *trial) {
    Column column;
    column_open(&column, trial->query->heap->store, COLUMN_ADDRESS);
    column_get(&column, 0);
    if (column.starts[column.chunk_count] > BLOB_BYTES) assert_null(column.cache->blob);
    column_close(&column);
}

static void check_index(Trial trial) {
    check_reads_pass_sqlite_by(&trial);
    size_t count = trial.sample->nodes.count;
    expect(&trial, "objects", 0, trial.query->heap->object_count, count);
    trial.objects = arena_new(&trial.query->arena, count, sizeof *trial.objects);
    trial.nodes = arena_new(&trial.query->arena, count, sizeof *trial.nodes);
    for (NodeId id = 0; id < count; id++) {
        trial.objects[id] = heap_find(trial.query->heap, trial.sample->nodes.items[id].address);
        expect(&trial, "presence", id, trial.objects[id] != NO_OBJECT, true);
        trial.nodes[trial.objects[id]] = id;
    }
    check_objects(&trial);
    check_edges(&trial);
    check_chains(&trial, COLUMN_NEAREST);
    check_chains(&trial, COLUMN_HOLDER);
    check_stacks(&trial);
    check_groups(&trial);
    Error error;
    if (!query_check(trial.query, &error)) fail_msg("%s", error.message);
}

// Takes over the sample. Six seeds in a row give each size of id with each order of addresses.
static void check_sample(Sample *sample, uint64_t seed) {
    static const unsigned THREAD_COUNTS[] = {1, 2, 3, 8};
    sample_write(sample, (AddressOrder)(seed % ADDRESS_ORDER_COUNT), DUMP);
    Naive naive = naive_solve(sample);
    for (size_t i = 0; i < COUNT_OF(THREAD_COUNTS); i++) {
        Error error;
        Heap *heap =
            index_open(DUMP, &(IndexOptions){.threads = THREAD_COUNTS[i], .must_rebuild = true}, &error);
        if (!heap) fail_msg("seed %" PRIu64 ": %s", seed, error.message);
        Query *query = query_begin(heap);
        check_index((Trial){.sample = sample, .naive = &naive, .seed = seed, .query = query});
        query_end(query);
        heap_close(heap);
    }
    naive_destroy(&naive);
    sample_destroy(sample);
}

// GRAPH_ROUNDS=N in the environment tries N times as many seeds.
static uint64_t seed_count(uint64_t usual) {
    const char *rounds = getenv("GRAPH_ROUNDS");
    return usual * (rounds ? strtoull(rounds, NULL, 10) : 1);
}

static void small_random_heaps(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seed_count(36); seed++) {
        Sample sample = sample_create(seed);
        sample_add_random(&sample, 5 + sample_random(&sample, seed % 5 ? 150 : 1200));
        check_sample(&sample, seed);
    }
}

// These span several segments of the dump, batches of the builder and chunks of the index.
static void large_random_heaps(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seed_count(3); seed++) {
        Sample sample = sample_create(seed);
        sample_add_random(&sample, 30000);
        ARRAY_PUSH(&sample.handles, sample_add(&sample, ARRAY_CLASS, BATCH_REFERENCES + seed % 3));
        sample_add(&sample, ARRAY_CLASS, 2 * BATCH_REFERENCES + 9000);
        for (int i = 0; i < 50000; i++) sample_add(&sample, i % 3 ? PAIR_CLASS : BYTES_CLASS, 0);
        sample_add_random(&sample, 10000);
        check_sample(&sample, seed);
    }
}

// The searches reorder the children of such tables.
static void wide_tables_in_hash_order(void **state) {
    (void)state;
    enum { ENTRIES = 6007, STEP = 2477 };
    for (uint64_t seed = 0; seed < 2; seed++) {
        Sample sample = sample_create(seed);
        NodeId first = (NodeId)sample.nodes.count;
        for (NodeId i = 0; i < 2 * ENTRIES; i++) {
            NodeId entry = sample_add(&sample, PAIR_CLASS, 0);
            sample_references(&sample, entry)[0] = first + sample_random(&sample, 2 * ENTRIES);
        }
        for (NodeId table = 0; table < 3; table++) {
            NodeId array = sample_add(&sample, ARRAY_CLASS, ENTRIES);
            for (NodeId i = 0; i < ENTRIES; i++)
                sample_references(&sample, array)[i] = first + table * (ENTRIES / 2) + i * STEP % ENTRIES;
            ARRAY_PUSH(&sample.handles, array);
        }
        check_sample(&sample, seed);
    }
}

// Gives the three references of step `at` in a row of `count`, as steps. Those outside the row are null.
typedef void Shape(int64_t at, int64_t count, int64_t targets[3]);

static void list(int64_t at, int64_t count, int64_t targets[3]) {
    (void)count;
    targets[0] = at + 1;
    targets[1] = at - 1;
}

static void ladder(int64_t at, int64_t count, int64_t targets[3]) {
    list(at, count, targets);
    targets[2] = at + 2;
}

// A path whose second half is also entered from the first, in the opposite order.
static void hairpin(int64_t at, int64_t count, int64_t targets[3]) {
    targets[0] = at + 1;
    targets[1] = at < count / 2 ? count - 1 - at : -1;
}

// A path that ends in a tree, each of whose leaves also hangs from a step of the path. The climb from a
// leaf's parent to its dominator is long, which makes plain Semi-NCA quadratic.
static void broom(int64_t at, int64_t count, int64_t targets[3]) {
    int64_t third = count / 3;
    if (at >= 2 * third) return;
    targets[0] = at < third ? at + 1 : 2 * at - third + 1;
    targets[1] = at < third ? 2 * third + at : 2 * at - third + 2;
}

// A list entered at both ends, where no step dominates another and iteration converges most slowly.
static void ring(int64_t at, int64_t count, int64_t targets[3]) {
    list(at, count, targets);
    if (at == 0) targets[2] = count - 1;
}

static void check_shape(Shape *shape, uint32_t count, uint64_t seed) {
    Sample sample = sample_create(seed);
    ARRAY_PUSH(&sample.handles, SAMPLE_CLASS_COUNT);
    for (uint32_t at = 0; at < count; at++) {
        int64_t targets[3] = {-1, -1, -1};
        shape(at, count, targets);
        NodeId *references = sample_references(&sample, sample_add(&sample, TRIPLE_CLASS, 0));
        // A search may take references in either order.
        for (size_t i = 0; i < 3; i++)
            if (targets[i] >= 0 && targets[i] < count)
                references[seed % 2 ? i : 2 - i] = SAMPLE_CLASS_COUNT + (NodeId)targets[i];
    }
    check_sample(&sample, seed);
}

static void hard_shapes(void **state) {
    (void)state;
    Shape *const shapes[] = {list, ladder, hairpin, broom, ring};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(shapes); seed++) check_shape(shapes[seed / 2], 1000, seed);
}

static void a_list_deeper_than_any_stack(void **state) {
    (void)state;
    check_shape(list, 200000, 0);
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    char folder[] = "/tmp/heapsift-graph-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_random_heaps), cmocka_unit_test(hard_shapes),
                                       cmocka_unit_test(large_random_heaps),
                                       cmocka_unit_test(wide_tables_in_hash_order),
                                       cmocka_unit_test(a_list_deeper_than_any_stack)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(DUMP);
    unlink("sample.hprof" INDEX_SUFFIX);
    rmdir(folder);
    return failures;
}
