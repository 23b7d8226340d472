#include "analyzer/graph/build.h"

#include "analyzer/graph/android.h"
#include "analyzer/graph/layout_inference.h"
#include "analyzer/graph/link.h"
#include "analyzer/graph/reach.h"
#include "analyzer/graph/retained.h"
#include "analyzer/graph/unlisted.h"
#include "analyzer/store/column.h"
#include "analyzer/store/column_writer.h"
#include "base/os.h"
#include "base/pages.h"
#include "base/progress.h"
#include "base/workers.h"
#include "hprof/preload.h"
#include "hprof/zeros.h"

#include <assert.h>

// Each phase frees what the later ones do not need, since the peak of memory is as much a limit as time is.
typedef struct {
    const HeapModel *model;
    unsigned threads;
    Store *store;
    Summary summary;
    HprofOutline outline;
    Survey survey;
    Catalog catalog;
    Binding binding;
    Numbering numbering;
    Roots roots;
    Graph graph;
    Degrees degrees;
    Map context_edges;
    Reach reach;
    Chains nearest;
    SearchTree tree;
    Dominators dominators;
} Build;

// HotSpot writes a trace for each thread, and an empty one that all objects share.
static bool has_allocation_traces(Build *build) {
    Map of_threads = {0};
    for (size_t i = 0; i < build->survey.roots.count; i++)
        if (build->survey.roots.items[i].tag == HPROF_ROOT_THREAD)
            map_put(&of_threads, (uint32_t)build->survey.roots.items[i].detail, 0);
    const Map *traces = &build->outline.traces;
    uint32_t depth = 0;
    for (size_t i = 0; i < traces->capacity && depth == 0; i++)
        if (traces->entries[i].value_plus_one && !map_has(&of_threads, traces->entries[i].key))
            free(hprof_outline_trace(&build->outline, (uint32_t)traces->entries[i].key, &depth));
    map_destroy(&of_threads);
    return depth > 0;
}

// Damage is handled by cutting the file there and starting again, so all later steps see only a truncated
// dump.
static bool survey_sound_part(Build *build, HprofFile *file, unsigned dump_number, Error *error) {
    HprofOutline *outline = &build->outline;
    if (!hprof_outline_read(outline, file, dump_number, error)) return false;
    build->summary.dump_number = dump_number = outline->dump_number;
    build->summary.dump_count = outline->dump_count;
    for (;;) {
        bool ok = survey_run(&build->survey, outline, build->threads, error);
        HprofDamage damage = !ok                     ? build->survey.damage
                             : outline->is_truncated ? outline->damage
                                                     : (HprofDamage){0};
        // With nothing before the damage, the message that names it says more than an empty report would.
        if (damage.cause == HPROF_SOUND || (!ok && damage.offset == outline->segments.items[0].start))
            return ok;
        damage = hprof_damage_locate(file, damage);
        damage.offset = MAX(damage.offset, outline->segments.items[0].start);
        assert(damage.offset < file->size);
        if (file->damage.cause == HPROF_BAD_PACKING_EARLIER) damage.cause = HPROF_BAD_PACKING_EARLIER;
        file->damage = damage;
        file->size = damage.offset;
        survey_destroy(&build->survey);
        hprof_outline_destroy(outline);
        if (!hprof_outline_read(outline, file, dump_number, error)) return false;
    }
}

// HotSpot cuts an array that would pass a record's limit of 4 GiB, and so fills that segment to within one
// element.
static uint64_t count_cut_arrays(const HprofOutline *outline) {
    enum { LARGEST_ELEMENT = 8 };
    uint64_t count = 0;
    for (size_t i = 0; outline->window.file->has_segments && i < outline->segments.count; i++) {
        uint64_t length = outline->segments.items[i].end - outline->segments.items[i].start;
        count += length <= UINT32_MAX && length > UINT32_MAX - LARGEST_ELEMENT;
    }
    return count;
}

static void summarise_file(Summary *summary, const HprofOutline *outline) {
    const HprofFile *file = outline->window.file;
    summary->dump_bytes = file->size;
    summary->cut_arrays = count_cut_arrays(outline);
    summary->is_complete = !outline->is_truncated && file->damage.cause != HPROF_BAD_PACKING_EARLIER;
    summary->damage = summary->is_complete ? HPROF_SOUND : file->damage.cause;
    summary->extra_bytes = summary->is_complete ? outline->extra_bytes + file->extra_bytes : 0;
}

static bool read_graph(Build *build, HprofFile *file, unsigned dump_number, Error *error) {
    Catalog *catalog = &build->catalog;
    hprof_preload(file);
    if (!survey_sound_part(build, file, dump_number, error) ||
        !catalog_create(catalog, &build->survey, &build->outline, build->model, error))
        return false;
    catalog->is_android = android_is_dump(catalog);
    Layout layout = layout_infer(catalog, &build->survey, build->model);
    build->numbering =
        numbering_create(&build->survey, &catalog->numbers, catalog->first_dumped_object, build->threads);
    survey_drop_ids(&build->survey);
    build->roots = roots_create(&build->survey, catalog, &build->numbering, build->model, build->store);
    *error = build->outline.window.failure;
    if (error->kind != ERROR_NONE) return false;

    Summary *summary = &build->summary;
    summarise_file(summary, &build->outline);
    summary->is_android = catalog->is_android;
    summary->has_roots = summary->is_complete || build->roots.has_threads;
    summary->has_allocation_traces = has_allocation_traces(build);
    summary->header_bytes = layout.header_bytes;
    summary->array_header_bytes = layout.array_header_bytes;
    summary->reference_bytes = layout.reference_bytes;
    summary->alignment = layout.alignment;
    summary->first_dumped_object = catalog->first_dumped_object;
    summary->roots = build->roots.objects.count;
    uint64_t *shared = catalog->is_android && build->model->has_true_sizes
                           ? android_find_shared(catalog, &build->survey)
                           : NULL;
    hprof_outline_destroy(&build->outline);
    LinkJob job = {&build->survey, catalog,      &build->numbering, &build->roots, &layout,
                   build->model,   build->store, build->threads,    shared};
    bool ok = link_run(&job, &build->graph, summary, error);
    free(shared);
    return ok;
}

static void find_chains(void *context, size_t task, unsigned worker) {
    (void)worker;
    Build *build = context;
    if (task == 0) {
        build->reach = reach_find_owners(&build->graph, &build->roots, &build->context_edges,
                                         !build->summary.is_complete);
    } else {
        build->nearest = reach_find_nearest(&build->graph, &build->roots);
    }
}

static bool is_thread_context(const Binding *binding, ClassIndex klass, Slot slot) {
    for (const Traits *traits = binding->of_class[klass].traits; traits; traits = traits->inherited)
        for (const BoundField *field = traits->fields; field < traits->fields + traits->field_count; field++)
            if (field->set == FIELD_THREAD_CONTEXT && field->handle.type == HPROF_OBJECT &&
                !field->handle.is_static && binding_slot(binding, klass, &field->handle) == slot)
                return true;
    return false;
}

static void find_context_edges(Build *build) {
    const Roots *roots = &build->roots;
    Column classes, slots;
    column_open(&classes, build->store, COLUMN_CLASS);
    column_open(&slots, build->store, COLUMN_SLOT);
    for (size_t i = roots->class_count; i < roots->class_and_thread_count; i++) {
        ClassIndex klass = (ClassIndex)column_get(&classes, roots->objects.items[i]);
        // Virtual threads are left as they are, since there may be millions.
        if (binding_is(&build->binding, klass, CLASSES_VIRTUAL_THREAD)) continue;
        EdgeRange edges = graph_edges(&build->graph, roots->objects.items[i]);
        for (uint64_t edge = edges.first; edge < edges.end; edge++)
            if (is_thread_context(&build->binding, klass, (Slot)column_get(&slots, edge)))
                map_put(&build->context_edges, edge, 0);
    }
    column_close(&slots);
    column_close(&classes);
}

// Lambdas and anonymous classes have no fields that a developer named.
static bool is_named_in_package_of(const char *name, const char *other) {
    const char *dot = strrchr(other, '.'), *inner = strrchr(name, '$');
    size_t length = dot ? (size_t)(dot - other) + 1 : 0;
    return strncmp(name, other, length) == 0 && !strpbrk(name + length, ".[") && !strstr(name, "$$") &&
           !(inner && inner[1] >= '0' && inner[1] <= '9');
}

// Many programs keep everything in an object that `main` made. Its fields name what a library's thread or a
// passing task merely reaches too.
static void find_program_objects(Build *build) {
    Roots *roots = &build->roots;
    Column classes;
    column_open(&classes, build->store, COLUMN_CLASS);
    for (size_t i = 0; i < roots->listed_locals.count; i++) {
        const Local *local = &roots->listed_locals.items[i];
        const Frame *frame = stacks_frame(&roots->stacks, local->thread, local->depth);
        if (frame && local->depth + 1 == roots->stacks.threads.items[local->thread].frame_count &&
            strcmp(frame->method, "main") == 0 &&
            is_named_in_package_of(build->catalog.classes.items[column_get(&classes, local->object)].name,
                                   frame->class_name))
            ARRAY_PUSH(&roots->program_objects, *local);
    }
    column_close(&classes);
}

// Few dumps have unlisted roots, so those that do are simply searched again.
static void find_unlisted_roots(Build *build) {
    UnlistedJob job = {&build->graph, build->reach.reachability, build->reach.lasting, &build->binding,
                       build->store};
    if (!unlisted_add_roots(&job, &build->roots, &build->summary)) return;
    build->summary.roots = build->roots.objects.count;
    reach_destroy(&build->reach);
    chains_destroy(&build->nearest);
    progress_begin("Following references", 2 * (uint64_t)build->graph.object_count);
    workers_run(build->threads, 2, find_chains, build);
}

static void search_depth_first(Build *build) {
    build->tree =
        depth_first_search(&build->graph, &build->degrees, &build->roots.objects, build->reach.shared);
}

static void save_edges(Build *build) {
    column_write(build->store, COLUMN_REACHABILITY, build->reach.reachability, 1, build->graph.object_count);
    PAGES_DROP(build->reach.reachability);
    graph_save_targets(&build->graph, build->store);
}

static void save_steps(Build *build) {
    chains_save_steps(&build->reach.chains, &build->nearest, &build->graph, &build->degrees, build->store);
    chains_destroy(&build->nearest);
}

static void save_labels(Build *build) {
    chains_save_labels(&build->reach.chains, &build->graph, &build->degrees, build->store);
}

static void save_first_edges(Build *build) {
    degrees_save_first_edges(&build->degrees, build->graph.object_count, build->store);
}

// The depth-first search cannot be shared out, so the graph's columns are written beside it.
static void (*const BESIDE_SEARCH[])(Build *) = {search_depth_first, save_edges, save_steps, save_labels,
                                                 save_first_edges};

static void run_beside_search(void *build, size_t task, unsigned worker) {
    (void)worker;
    BESIDE_SEARCH[task](build);
}

// The boot loader has no object in most models, and counts if it has defined a class that is reachable.
static void count_classes(Build *build) {
    const Classes *classes = &build->catalog.classes;
    bool has_boot_classes = false;
    for (ClassIndex i = 0; i < classes->count; i++) {
        if (!build->dominators.numbers[i]) continue;
        build->summary.classes++;
        has_boot_classes |= classes->items[i].loader == NO_OBJECT;
    }
    build->summary.loaders += has_boot_classes && !build->model->has_boot_loader_object;
}

static void count_loaders(Build *build) {
    const Classes *classes = &build->catalog.classes;
    for (ClassIndex i = 0; i < classes->count; i++)
        if (classes_extends(classes, i, "java.lang.ClassLoader"))
            build->summary.loaders += classes->items[i].totals.instances;
}

static void analyze_graph(Build *build) {
    Graph *graph = &build->graph;
    progress_begin("Following references", 2 * (uint64_t)graph->object_count);
    numbering_save(&build->numbering, graph->object_count, build->store);
    numbering_destroy(&build->numbering);
    os_trim_heap();
    find_context_edges(build);
    find_program_objects(build);
    // In a truncated dump the first search adds roots, which the second needs.
    workers_run(build->summary.is_complete ? build->threads : 1, 2, find_chains, build);
    build->summary.orphans = build->roots.objects.count - build->summary.roots;
    // Android's runtime writes all of its roots.
    if (build->model->has_unlisted_roots && build->summary.is_complete && !build->summary.is_android)
        find_unlisted_roots(build);
    map_destroy(&build->context_edges);
    PAGES_DROP(build->reach.lasting);
    if (build->model->retains_by_strength) reach_cut_weaker_edges(&build->reach, &build->roots, graph);
    PAGES_DROP(build->reach.weaker);
    if (build->model->has_frames) roots_insert_frames(&build->roots, graph);
    graph_drop_kinds(graph);

    progress_begin("Finding dominators", 2 * (uint64_t)graph->object_count);
    build->degrees = degrees_create(graph, build->threads);
    workers_run(build->threads, COUNT_OF(BESIDE_SEARCH), run_beside_search, build);
    reach_destroy(&build->reach);
    os_trim_heap();
    SideEdges side_edges = side_edges_gather(&build->tree, graph, &build->degrees, build->threads);
    degrees_destroy(&build->degrees);
    build->dominators = dominators_solve(&build->tree, &side_edges, build->threads);
    RetainedJob job = {build->store,   graph->object_count,     graph->node_count,
                       build->threads, &build->catalog.classes, &build->roots.stacks,
                       &build->summary};
    count_classes(build);
    retained_run(&job, &build->dominators);
    count_loaders(build);
}

bool graph_build(HprofFile *file, const BuildOptions *options, Store *store, Error *error) {
    Build build = {.model = &HEAP_MODELS[options->model],
                   .threads = options->threads,
                   .store = store,
                   .summary = {.source = options->source,
                               .history = options->history,
                               .model = options->model,
                               .epoch_milliseconds = file->epoch_milliseconds,
                               .id_bytes = file->id_bytes}};
    bool ok = read_graph(&build, file, options->dump_number, error);
    hprof_outline_destroy(&build.outline);
    survey_destroy(&build.survey);
    if (ok) {
        build.binding =
            binding_create(options->knowledge, &build.catalog.classes, file->id_bytes, &build.catalog.arena);
        analyze_graph(&build);
        classes_save(&build.catalog.classes, store);
        stacks_save(&build.roots.stacks, store);
        summary_save(&build.summary, store);
    }
    dominators_destroy(&build.dominators);
    graph_destroy(&build.graph);
    roots_destroy(&build.roots);
    numbering_destroy(&build.numbering);
    catalog_destroy(&build.catalog);
    return ok && store_check(store, error);
}
