#include "analyzer/graph/link.h"

#include "analyzer/graph/plans.h"
#include "analyzer/store/column_writer.h"
#include "base/bits.h"
#include "base/progress.h"
#include "base/turns.h"
#include "base/wide.h"
#include "base/workers.h"
#include "hprof/items.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

// One worker's batch, from when it is parsed until it is added to the graph.
typedef struct {
    HprofWindow window, condensed;
    ObjectIndex first_object;
    size_t object_count, edge_count, edge_capacity;
    HprofId *ids;
    Slot *slots;
    ObjectIndex *targets;
    const ImplicitEdge *implicit; // the next one that is due
    uint64_t dangling, shared_objects, shared_bytes;
    // The spare items keep the rows of one object from falling into the same set of the cache.
    uint64_t addresses[BATCH_OBJECTS + 8], offsets[BATCH_OBJECTS + 8], sizes[BATCH_OBJECTS + 8];
    uint32_t classes[BATCH_OBJECTS + 16], lengths[BATCH_OBJECTS + 16], first_edges[BATCH_OBJECTS];
    Error failure;
} Linker;

// How far the parser has come. It is apart from the linker so that it can stay in registers.
typedef struct {
    size_t rows, edges;
} Filled;

// The columns that go from a batch to the index unchanged.
#define OBJECT_COLUMN(id, member)                                                                            \
    { id, offsetof(Linker, member), sizeof *((Linker *)0)->member }
static const struct {
    ColumnId id;
    size_t offset, value_bytes;
} OBJECT_COLUMNS[] = {OBJECT_COLUMN(COLUMN_ADDRESS, addresses), OBJECT_COLUMN(COLUMN_OFFSET, offsets),
                      OBJECT_COLUMN(COLUMN_SHALLOW, sizes), OBJECT_COLUMN(COLUMN_CLASS, classes),
                      OBJECT_COLUMN(COLUMN_LENGTH, lengths)};
enum { OBJECT_COLUMN_COUNT = COUNT_OF(OBJECT_COLUMNS) };

typedef struct {
    const LinkJob *job;
    Graph *graph;
    uint64_t most_edges;
    const Plan *plans;
    Linker *linkers;
    size_t class_batches; // the classes come first, in batches of their own
    ColumnWriter *writers[OBJECT_COLUMN_COUNT], *slot_writer;
    Turns graph_turns;
} Pass;

static void grow_edges(Linker *linker, size_t needed) {
    size_t capacity = linker->edge_capacity = 2 * needed;
    linker->ids = memory_resize(linker->ids, capacity, sizeof *linker->ids);
    linker->slots = memory_resize(linker->slots, capacity, sizeof *linker->slots);
    linker->targets = memory_resize(linker->targets, capacity, sizeof *linker->targets);
}

static inline void reserve_edges(Linker *linker, size_t needed) {
    if (__builtin_expect(needed > linker->edge_capacity, 0)) grow_edges(linker, needed);
}

static inline void add_edge(Linker *linker, Filled *filled, HprofId target, Slot slot) {
    reserve_edges(linker, filled->edges + 1);
    linker->ids[filled->edges] = target;
    linker->slots[filled->edges++] = slot;
}

// The edge is always written, and kept only if it is not null: a branch here would be mispredicted.
static inline void add_edge_unless_null(Linker *linker, Filled *filled, HprofId target, Slot slot) {
    add_edge(linker, filled, target, slot);
    filled->edges -= target == 0;
}

static void seek_implicit(Linker *linker, const Roots *roots, ObjectIndex first) {
    size_t low = 0, high = roots->edges.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (roots->edges.items[middle].source < first)
            low = middle + 1;
        else
            high = middle;
    }
    linker->implicit = roots->edges.items + low;
}

// Adds the object's row and the edges that its record does not show.
__attribute__((always_inline)) static inline void begin_object(Linker *linker, Filled *filled,
                                                               const Plan *plan, const HprofItem *item,
                                                               ClassIndex klass, uint64_t size) {
    size_t row = filled->rows++;
    assert(row < BATCH_OBJECTS);
    linker->addresses[row] = item->id;
    linker->offsets[row] = item->offset;
    linker->sizes[row] = size;
    linker->classes[row] = klass;
    linker->lengths[row] = item->tag == HPROF_INSTANCE ? 0 : item->length;
    linker->first_edges[row] = (uint32_t)filled->edges;
    add_edge_unless_null(linker, filled, plan->class_edge, SLOT_CLASS);
    for (; __builtin_expect(linker->implicit->source == linker->first_object + row, 0); linker->implicit++)
        add_edge(linker, filled, linker->implicit->target, linker->implicit->slot);
}

static void parse_class(const Pass *pass, Linker *linker, Filled *filled, ClassIndex index) {
    const Catalog *catalog = pass->job->catalog;
    const ClassSource *source = &catalog->sources[index];
    const HprofClass *record = &source->record;
    begin_object(linker, filled, &pass->plans[catalog->class_class],
                 &(HprofItem){.id = record->id, .offset = source->offset}, catalog->class_class,
                 source->object_size);
    Slot slot = SLOT_FIRST;
    for (const HprofField *field = record->statics; field < record->statics + record->static_count; field++)
        if (field->type == HPROF_OBJECT) add_edge_unless_null(linker, filled, field->value, slot++);
    add_edge_unless_null(linker, filled, record->super, SLOT_SUPER);
    if (record->loader || catalog->boot_loader != NO_OBJECT)
        add_edge(linker, filled, record->loader, SLOT_LOADER);
    if (!pass->job->model->loaders_hold_classes) return;
    add_edge_unless_null(linker, filled, record->signers, SLOT_INTERNAL);
    add_edge_unless_null(linker, filled, record->protection_domain, SLOT_INTERNAL);
    for (const HprofField *entry = record->constants; entry < record->constants + record->constant_count;
         entry++)
        if (entry->type == HPROF_OBJECT) add_edge_unless_null(linker, filled, entry->value, SLOT_INTERNAL);
}

static void parse_classes(const Pass *pass, Linker *linker) {
    Filled filled = {0};
    ObjectIndex first = linker->first_object;
    const Catalog *catalog = pass->job->catalog;
    for (ObjectIndex object = first; object < MIN(first + BATCH_OBJECTS, catalog->first_dumped_object);
         object++) {
        if (object == catalog->boot_loader)
            begin_object(linker, &filled, &pass->plans[catalog->loader_class], &(HprofItem){0},
                         catalog->loader_class, pass->plans[catalog->loader_class].size);
        else
            parse_class(pass, linker, &filled, object);
    }
    linker->object_count = filled.rows;
    linker->edge_count = filled.edges;
}

__attribute__((always_inline)) static inline void parse_fields(Linker *linker, Filled *filled,
                                                               const Plan *plan, const uint8_t *fields,
                                                               uint32_t field_bytes, unsigned id_bytes) {
    uint32_t count = plan->reference_count;
    if (field_bytes < plan->field_bytes)
        while (count > 0 && plan->references[count - 1].offset + id_bytes > field_bytes) count--;
    reserve_edges(linker, filled->edges + count);
    HprofId *restrict ids = linker->ids;
    Slot *restrict slots = linker->slots;
    for (const PlannedReference *next = plan->references, *end = next + count; next < end; next++) {
        HprofId target = ids[filled->edges] = hprof_id(fields + next->offset, id_bytes);
        slots[filled->edges] = next->slot;
        filled->edges += target != 0;
    }
}

__attribute__((always_inline)) static inline void parse_elements(Linker *linker, Filled *filled,
                                                                 const uint8_t *elements, uint32_t first,
                                                                 uint32_t count, unsigned id_bytes) {
    reserve_edges(linker, filled->edges + count);
    HprofId *restrict ids = linker->ids;
    Slot *restrict slots = linker->slots;
    for (size_t i = 0; i < count; i++) {
        HprofId target = ids[filled->edges] = hprof_id(elements + i * id_bytes, id_bytes);
        slots[filled->edges] = SLOT_FIRST + first + (Slot)i;
        filled->edges += target != 0;
    }
}

// Returns false if the file no longer holds what the survey saw.
__attribute__((always_inline)) static inline bool parse_objects(const Pass *pass, Linker *linker, Batch batch,
                                                                unsigned id_bytes) {
    const Catalog *catalog = pass->job->catalog;
    const Layout layout = *pass->job->layout;
    const Plan *plans = pass->plans;
    bool is_condensed = batch.condensed.end > 0;
    HprofCursor cursor =
        is_condensed ? (HprofCursor){.window = &linker->condensed, batch.condensed.start, batch.condensed.end}
                     : (HprofCursor){.window = &linker->window, batch.span.start, batch.span.end};
    uint64_t to_dump = batch.span.start - cursor.offset;
    Filled filled = {0};
    for (HprofItem item; hprof_next(&cursor, id_bytes, &item);) {
        if (!hprof_is_object(item.tag)) continue;
        item.offset += to_dump;
        if (filled.rows == batch.count && (batch.first_element == 0 || item.tag != HPROF_OBJECT_ARRAY))
            return false;
        ClassIndex klass =
            item.type ? catalog->primitive_arrays[item.type] : catalog_class(catalog, item.class_id);
        if (klass == NO_CLASS) return false;
        const Plan *plan = &plans[klass];
        if (item.tag == HPROF_INSTANCE) {
            const uint8_t *fields =
                hprof_window_at(cursor.window, item.contents, MIN(item.length, plan->field_bytes));
            if (!fields) return false;
            uint64_t size = plan->size;
            if (plan->stack_words_end && plan->stack_words_end <= item.length)
                size += layout_stack_size(&layout, hprof_u32(fields + plan->stack_words_end - 4));
            begin_object(linker, &filled, plan, &item, klass, size);
            parse_fields(linker, &filled, plan, fields, item.length, id_bytes);
        } else if (item.type) {
            begin_object(linker, &filled, plan, &item, klass,
                         layout_array_size(&layout, HPROF_TYPES[item.type].bytes, item.length));
            if (item.tag == HPROF_EMPTIED_ARRAY && is_condensed) to_dump += condensed_contents_bytes(&item);
        } else {
            uint32_t first = MIN(batch.first_element, item.length),
                     count = MIN(item.length - first, BATCH_REFERENCES);
            const uint8_t *elements = hprof_window_at(
                cursor.window, item.contents + (uint64_t)first * id_bytes, (size_t)count * id_bytes);
            if (!elements) return false;
            if (batch.first_element == 0)
                begin_object(linker, &filled, plan, &item, klass,
                             layout_array_size(&layout, layout.reference_bytes, item.length));
            parse_elements(linker, &filled, elements, first, count, id_bytes);
        }
    }
    linker->object_count = filled.rows;
    linker->edge_count = filled.edges;
    return cursor.stop == HPROF_AT_END && filled.rows == batch.count;
}

__attribute__((noinline)) static bool parse_batch(const Pass *pass, Linker *linker, const Batch *batch) {
    return linker->window.file->id_bytes == 8 ? parse_objects(pass, linker, *batch, 8)
                                              : parse_objects(pass, linker, *batch, 4);
}

static void drop_dangling_edges(Linker *linker) {
    size_t kept = 0, row = 0;
    for (size_t edge = 0; edge <= linker->edge_count; edge++) {
        for (; row < linker->object_count && linker->first_edges[row] == edge; row++)
            linker->first_edges[row] = (uint32_t)kept;
        if (edge == linker->edge_count || linker->targets[edge] == NO_OBJECT) continue;
        linker->targets[kept] = linker->targets[edge];
        linker->slots[kept++] = linker->slots[edge];
    }
    linker->dangling += linker->edge_count - kept;
    linker->edge_count = kept;
}

static void drop_shared_sizes(Linker *linker, const uint64_t *shared) {
    for (size_t row = 0; row < linker->object_count; row++) {
        if (!bits_has(shared, linker->first_object + row)) continue;
        linker->shared_objects++;
        linker->shared_bytes += linker->sizes[row];
        linker->sizes[row] = 0;
    }
}

// The next edge to a local or a referent, or the count of edges.
WIDE static size_t find_kind(const Linker *linker, size_t edge) {
    const Slot *slots = linker->slots;
    for (; edge + KIND_BLOCK_EDGES <= linker->edge_count; edge += KIND_BLOCK_EDGES) {
        Slot lowest = SLOT_FIRST;
        for (size_t i = 0; i < KIND_BLOCK_EDGES; i++) lowest = MIN(lowest, slots[edge + i]);
        if (lowest <= REACH_PHANTOM) break;
    }
    while (edge < linker->edge_count && slots[edge] > REACH_PHANTOM) edge++;
    return edge;
}

// The words at the ends are shared with the neighbouring batches.
WIDE static void mark_arrays(uint64_t *arrays, const Linker *linker) {
    for (size_t row = 0; row < linker->object_count;) {
        uint64_t first = linker->first_object + row, bits = 0;
        size_t count = MIN(64 - first % 64, linker->object_count - row);
        for (size_t i = 0; i < count; i++) bits |= (uint64_t)(linker->lengths[row + i] != 0) << i;
        if (count == 64)
            arrays[first / 64] = bits;
        else
            __atomic_fetch_or(&arrays[first / 64], bits << first % 64, __ATOMIC_RELAXED);
        row += count;
    }
}

static void join_graph(Pass *pass, Linker *linker, size_t task) {
    ObjectIndex first_object = linker->first_object;
    Graph *graph = pass->graph;
    size_t next_kind = find_kind(linker, 0);
    turns_wait(&pass->graph_turns, task);
    uint64_t first_edge = graph->edge_count;
    if (first_edge + linker->edge_count > pass->most_edges) {
        error_input(&linker->failure, "%s changed while it was read", linker->window.file->name);
        linker->object_count = linker->edge_count = 0;
    }
    graph->edge_count += linker->edge_count;
    // The rare batch in which edge numbers pass a multiple of 2^32 must record that in its turn.
    bool wraps = graph->edge_count >> 32 > graph->wraps.count;
    for (size_t row = 0; wraps && row < linker->object_count; row++)
        graph_set_first_edge(graph, first_object + (ObjectIndex)row, first_edge + linker->first_edges[row]);
    for (size_t edge = next_kind; edge < linker->edge_count; edge = find_kind(linker, edge + 1))
        graph_set_edge_kind(graph, first_edge + edge, linker->slots[edge]);
    turns_pass(&pass->graph_turns);

    for (size_t row = 0; row < linker->object_count; row++)
        graph->first_edges[first_object + row] = (uint32_t)first_edge + linker->first_edges[row];
    memcpy(graph->targets + first_edge, linker->targets, linker->edge_count * sizeof *graph->targets);
    mark_arrays(graph->arrays, linker);
}

static void link_batch(void *context, size_t task, unsigned worker) {
    Pass *pass = context;
    const LinkJob *job = pass->job;
    Linker *linker = &pass->linkers[worker];
    const Batch *batch =
        task < pass->class_batches ? NULL : &job->survey->batches.items[task - pass->class_batches];
    ObjectIndex first =
        (ObjectIndex)(batch ? job->catalog->first_dumped_object + batch->first : task * BATCH_OBJECTS);
    linker->first_object = first;
    linker->object_count = linker->edge_count = 0;
    reserve_edges(linker, 1);
    seek_implicit(linker, job->roots, first);
    const HprofFile *file = linker->window.file;
    if (!batch) {
        parse_classes(pass, linker);
    } else if (!parse_batch(pass, linker, batch)) {
        error_input(&linker->failure, "%s: offset %" PRIu64 ": the file changed while it was read",
                    file->name, batch->span.start);
        if (linker->window.failure.kind != ERROR_NONE) linker->failure = linker->window.failure;
        if (linker->condensed.failure.kind != ERROR_NONE) linker->failure = linker->condensed.failure;
    }
    if (!numbering_find_all(job->numbering, linker->ids, linker->targets, linker->edge_count))
        drop_dangling_edges(linker);
    if (job->shared) drop_shared_sizes(linker, job->shared);
    join_graph(pass, linker, task);
    for (size_t i = 0; i < OBJECT_COLUMN_COUNT; i++)
        column_writer_append_in_turn(pass->writers[i], task, (char *)linker + OBJECT_COLUMNS[i].offset,
                                     OBJECT_COLUMNS[i].value_bytes, linker->object_count);
    column_writer_append_in_turn(pass->slot_writer, task, linker->slots, sizeof(Slot), linker->edge_count);
    progress_advance(linker->object_count);
}

static uint64_t count_most_edges(const LinkJob *job, uint64_t object_count) {
    enum { CLASS_LINKS = 4 };
    uint64_t most = job->survey->most_references + object_count + job->roots->edges.count +
                    job->roots->stacks.locals.count;
    for (ClassIndex i = 0; i < job->catalog->classes.count; i++) {
        const HprofClass *record = &job->catalog->sources[i].record;
        most += (uint64_t)record->static_count + record->constant_count + CLASS_LINKS;
    }
    return most;
}

bool link_run(const LinkJob *job, Graph *graph, Summary *summary, Error *error) {
    const Catalog *catalog = job->catalog;
    uint32_t object_count = catalog->first_dumped_object + (uint32_t)job->survey->object_count;
    Arena arena = {0};
    Pass pass = {.job = job,
                 .graph = graph,
                 .most_edges = count_most_edges(job, object_count),
                 .plans = plans_create(catalog, job->model, &arena),
                 .linkers = memory_new(job->threads, sizeof(Linker)),
                 .class_batches = (catalog->first_dumped_object + BATCH_OBJECTS - 1) / BATCH_OBJECTS,
                 .slot_writer = column_writer_create(job->store, COLUMN_SLOT)};
    *graph = graph_create(object_count, object_count + job->roots->stacks.frames.count, pass.most_edges);
    for (size_t i = 0; i < OBJECT_COLUMN_COUNT; i++)
        pass.writers[i] = column_writer_create(job->store, OBJECT_COLUMNS[i].id);
    for (unsigned i = 0; i < job->threads; i++) {
        pass.linkers[i].window = hprof_window_for_pass(catalog->file);
        pass.linkers[i].condensed.file = condensed_file(job->survey->condensed);
    }

    progress_begin("Linking objects", object_count);
    workers_run(job->threads, pass.class_batches + job->survey->batches.count, link_batch, &pass);
    graph_set_first_edge(graph, object_count, graph->object_edge_count = graph->edge_count);

    for (size_t i = 0; i < OBJECT_COLUMN_COUNT; i++) column_writer_finish(pass.writers[i]);
    column_writer_finish(pass.slot_writer);
    bool ok = true;
    for (Linker *linker = pass.linkers; linker < pass.linkers + job->threads; linker++) {
        if (ok && linker->failure.kind != ERROR_NONE) *error = linker->failure;
        ok = ok && linker->failure.kind == ERROR_NONE;
        summary->dangling_references += linker->dangling;
        summary->shared_objects += linker->shared_objects;
        summary->shared_bytes += linker->shared_bytes;
        hprof_window_destroy(&linker->window);
        hprof_window_destroy(&linker->condensed);
        free(linker->ids);
        free(linker->slots);
        free(linker->targets);
    }
    free(pass.linkers);
    arena_destroy(&arena);
    return ok && store_check(job->store, error);
}
