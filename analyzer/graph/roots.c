#include "analyzer/graph/roots.h"

#include "base/bits.h"

#include <assert.h>
#include <string.h>

typedef struct {
    Roots roots;
    Catalog *catalog;
    const Numbering *numbering;
    const HeapModel *model;
    Store *store;
    sqlite3_stmt *insert;
    uint64_t *is_root;
    Map threads_by_serial, threads_by_object;
    Map thread_positions; // serial -> the place of its record among the roots
} Gathering;

static void add_root(Gathering *gathering, ObjectIndex object, HprofId address, const char *kind) {
    if (object == NO_OBJECT || bits_has(gathering->is_root, object)) return;
    bits_add(gathering->is_root, object);
    LONG_ARRAY_PUSH(&gathering->roots.objects, object);
    if (object < gathering->catalog->classes.count) gathering->catalog->sources[object].is_root = true;
    store_run(gathering->store, gathering->insert, "ult", object, address, kind);
}

static void add_dumped_root(Gathering *gathering, const HprofRoot *root) {
    add_root(gathering, numbering_find(gathering->numbering, root->object), root->object,
             HPROF_ITEM_SHAPES[root->tag].root_name);
}

static void resolve_loaders(Gathering *gathering) {
    Catalog *catalog = gathering->catalog;
    for (ClassIndex i = 0; i < catalog->classes.count; i++) {
        HprofClass *record = &catalog->sources[i].record;
        ObjectIndex loader =
            record->loader ? numbering_find(gathering->numbering, record->loader) : NO_OBJECT;
        catalog->classes.items[i].loader = loader;
        if (loader == NO_OBJECT) record->loader = 0;
    }
}

static void add_class_roots(Gathering *gathering, const Survey *survey) {
    const Catalog *catalog = gathering->catalog;
    bool has_sticky_classes = false;
    for (size_t i = 0; i < survey->roots.count; i++) {
        if (survey->roots.items[i].tag != HPROF_ROOT_STICKY_CLASS) continue;
        has_sticky_classes = true;
        add_dumped_root(gathering, &survey->roots.items[i]);
    }
    const HprofId lasting_loaders[] = {
        0, catalog_static(catalog, "jdk.internal.loader.ClassLoaders", "APP_LOADER"),
        catalog_static(catalog, "jdk.internal.loader.ClassLoaders", "PLATFORM_LOADER"),
        catalog_static(catalog, "java.lang.ClassLoader", "scl")};
    for (ClassIndex i = 0; i < catalog->classes.count; i++) {
        const Class *klass = &catalog->classes.items[i];
        HprofId loader = catalog->sources[i].record.loader;
        bool is_lasting = !has_sticky_classes && !loader && !klass->element_type;
        for (size_t k = 0; gathering->model->loaders_hold_classes && k < COUNT_OF(lasting_loaders); k++)
            is_lasting |= loader == lasting_loaders[k];
        if (is_lasting)
            add_root(gathering, i, klass->address, "system class");
        else if (gathering->model->loaders_hold_classes)
            LONG_ARRAY_PUSH(&gathering->roots.edges,
                            (ImplicitEdge){klass->loader, SLOT_DEFINED, klass->address});
    }
}

// A dump may name a class that it does not describe.
static const char *frame_class_name(Catalog *catalog, const HprofFrame *frame) {
    HprofId id = map_get(&catalog->outline->class_ids, frame->class_serial);
    ClassIndex klass = catalog_class(catalog, id);
    const char *name = klass == NO_CLASS ? hprof_outline_class_name(catalog->outline, id, &catalog->arena)
                                         : catalog->classes.items[klass].name;
    return name ? name : "unknown";
}

static void add_frames(Gathering *gathering, Thread *thread, uint32_t trace_serial) {
    Catalog *catalog = gathering->catalog;
    // In a forged dump many threads could share one long trace, so the frames are limited by the file's size.
    const HprofFile *file = catalog->file;
    if (gathering->roots.stacks.frames.count > file->size / file->id_bytes) return;
    uint32_t count;
    HprofFrame *records = hprof_outline_trace(catalog->outline, trace_serial, &count);
    for (const HprofFrame *record = records; record < records + count; record++) {
        Frame frame = {.class_name = frame_class_name(catalog, record),
                       .method = catalog_symbol(catalog, record->method),
                       .file = frame_file(catalog_symbol(catalog, record->source_file)),
                       .line = record->line};
        // HotSpot marks the thread that ran out of memory with a frame that it makes up.
        if (record == records && strcmp(frame.class_name, "java.lang.OutOfMemoryError") == 0 &&
            strcmp(frame.method, "<init>") == 0) {
            thread->ran_out_of_memory = true;
            continue;
        }
        LONG_ARRAY_PUSH(&gathering->roots.stacks.frames, frame);
        thread->frame_count++;
    }
    free(records);
}

static void add_threads(Gathering *gathering, const Survey *survey) {
    Stacks *stacks = &gathering->roots.stacks;
    for (size_t i = 0; i < survey->roots.count; i++) {
        const HprofRoot *root = &survey->roots.items[i];
        if (root->tag != HPROF_ROOT_THREAD) continue;
        add_dumped_root(gathering, root);
        ObjectIndex object = root->object ? numbering_find(gathering->numbering, root->object) : NO_OBJECT;
        if (object == NO_OBJECT) continue;
        uint64_t index = map_put_first(&gathering->threads_by_object, object, stacks->threads.count);
        map_put_first(&gathering->threads_by_serial, root->thread_serial, index);
        map_put_first(&gathering->thread_positions, root->thread_serial, i);
        if (index < stacks->threads.count) continue;
        Thread thread = {
            .object = object, .address = root->object, .first_frame = (uint32_t)stacks->frames.count};
        add_frames(gathering, &thread, (uint32_t)root->detail);
        LONG_ARRAY_PUSH(&stacks->threads, thread);
    }
}

// A truncated dump may have lost its thread roots, but the traces come earlier in the file and are still
// there.
static void add_failing_stack(Gathering *gathering) {
    const Map *traces = &gathering->catalog->outline->traces;
    Thread thread = {0};
    for (size_t i = 0; i < traces->capacity && !thread.ran_out_of_memory; i++) {
        if (traces->entries[i].value_plus_one)
            add_frames(gathering, &thread, (uint32_t)traces->entries[i].key);
        if (!thread.ran_out_of_memory) gathering->roots.stacks.frames.count = 0;
    }
}

// Returns false if the root belongs to no thread.
static bool add_local(Gathering *gathering, const HprofRoot *root, size_t position) {
    uint64_t index = map_get(&gathering->threads_by_serial, root->thread_serial);
    if (!HPROF_ITEM_SHAPES[root->tag].is_local || index == MAP_MISSING) return false;
    if (!gathering->model->has_frames &&
        map_get(&gathering->thread_positions, root->thread_serial) > position)
        return false;
    const Thread *thread = &gathering->roots.stacks.threads.items[index];
    uint32_t depth = (uint32_t)root->detail - (thread->ran_out_of_memory && root->detail > 0);
    Local local = {.object = numbering_find(gathering->numbering, root->object),
                   .thread = (uint32_t)index,
                   .depth = depth < thread->frame_count ? depth : NO_FRAME,
                   .address = root->object};
    if (local.object == NO_OBJECT) return true;
    LONG_ARRAY_PUSH(&gathering->roots.stacks.locals, local);
    LONG_ARRAY_PUSH(&gathering->roots.listed_locals, local);
    return true;
}

static int compare_locals(const void *left_item, const void *right_item) {
    const Local *left = left_item, *right = right_item;
    if (left->thread != right->thread) return COMPARE(left->thread, right->thread);
    return left->depth != right->depth ? COMPARE(left->depth, right->depth)
                                       : COMPARE(left->object, right->object);
}

static int compare_edges(const void *left_item, const void *right_item) {
    const ImplicitEdge *left = left_item, *right = right_item;
    return left->source != right->source ? COMPARE(left->source, right->source)
                                         : COMPARE(left->target, right->target);
}

static void order_locals(Roots *roots) {
    Stacks *stacks = &roots->stacks;
    LONG_ARRAY_SORT(&stacks->locals, compare_locals);
    size_t kept = 0;
    for (size_t i = 0; i < stacks->locals.count; i++) {
        Local local = stacks->locals.items[i];
        if (kept > 0 && compare_locals(&stacks->locals.items[kept - 1], &local) == 0) continue;
        Thread *thread = &stacks->threads.items[local.thread];
        if (thread->local_count++ == 0) thread->first_local = (uint32_t)kept;
        stacks->locals.items[kept++] = local;
        LONG_ARRAY_PUSH(&roots->edges, (ImplicitEdge){thread->object, SLOT_LOCAL, local.address});
    }
    stacks->locals.count = kept;
}

Roots roots_create(const Survey *survey, Catalog *catalog, const Numbering *numbering, const HeapModel *model,
                   Store *store) {
    Gathering gathering = {
        .catalog = catalog,
        .numbering = numbering,
        .model = model,
        .store = store,
        .insert = store_prepare(store, "INSERT INTO roots VALUES (?, ?, ?)"),
        .is_root =
            memory_new(bits_words(catalog->first_dumped_object + survey->object_count), sizeof(uint64_t))};
    Roots *roots = &gathering.roots;
    for (size_t i = 0; i < survey->roots.count; i++) {
        roots->has_threads |= survey->roots.items[i].tag == HPROF_ROOT_THREAD;
        roots->has_frame_roots |= survey->roots.items[i].tag == HPROF_ROOT_JAVA_FRAME;
    }
    resolve_loaders(&gathering);
    add_class_roots(&gathering, survey);
    roots->class_count = roots->objects.count;
    add_threads(&gathering, survey);
    if (roots->stacks.threads.count == 0) add_failing_stack(&gathering);
    roots->class_and_thread_count = roots->objects.count;
    for (size_t i = 0; i < survey->roots.count; i++)
        if (!add_local(&gathering, &survey->roots.items[i], i))
            add_dumped_root(&gathering, &survey->roots.items[i]);
    order_locals(roots);
    LONG_ARRAY_PUSH(&roots->edges, (ImplicitEdge){.source = NO_OBJECT});
    LONG_ARRAY_SORT(&roots->edges, compare_edges);

    sqlite3_finalize(gathering.insert);
    free(gathering.is_root);
    map_destroy(&gathering.threads_by_serial);
    map_destroy(&gathering.threads_by_object);
    map_destroy(&gathering.thread_positions);
    return *roots;
}

void roots_destroy(Roots *roots) {
    pages_free(roots->objects.items);
    free(roots->class_value_maps.items);
    pages_free(roots->listed_locals.items);
    free(roots->program_objects.items);
    pages_free(roots->edges.items);
    stacks_destroy(&roots->stacks);
}

void roots_insert_frames(const Roots *roots, Graph *graph) {
    const Stacks *stacks = &roots->stacks;
    for (const Thread *thread = stacks->threads.items; thread < stacks->threads.items + stacks->threads.count;
         thread++) {
        // The thread has one edge for each local, and each is turned to that local's frame.
        EdgeRange edges = graph_edges(graph, thread->object);
        uint32_t next = 0;
        for (uint64_t edge = edges.first; edge < edges.end && next < thread->local_count; edge++) {
            if (graph_edge_kind(graph, edge) != SLOT_LOCAL) continue;
            const Local *local = &stacks->locals.items[thread->first_local + next++];
            graph_redirect(graph, edge,
                           local->depth == NO_FRAME
                               ? local->object
                               : graph->object_count + thread->first_frame + local->depth);
        }
        assert(next == thread->local_count);
        next = 0;
        for (uint32_t depth = 0; depth < thread->frame_count; depth++) {
            for (; next < thread->local_count &&
                   stacks->locals.items[thread->first_local + next].depth == depth;
                 next++)
                graph->targets[graph->edge_count++] = stacks->locals.items[thread->first_local + next].object;
            graph_set_first_edge(graph, ++graph->node_count, graph->edge_count);
        }
    }
}
