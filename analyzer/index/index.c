#include "analyzer/index/index.h"

#include "analyzer/graph/build.h"
#include "analyzer/heap/application.h"
#include "analyzer/heap/threads.h"
#include "analyzer/index/added_tables.h"
#include "analyzer/index/history_file.h"
#include "analyzer/index/sites.h"
#include "analyzer/knowledge/load.h"
#include "base/machine.h"
#include "base/pages.h"
#include "hprof/open.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { SAMPLE_BYTES = 64 * 1024 };

// Returns false for a file that cannot be read twice, or at all.
static bool take_fingerprint(const char *path, Fingerprint *fingerprint) {
    struct stat status;
    int descriptor = index_can_reread(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool ok = descriptor >= 0 && fstat(descriptor, &status) == 0;
    if (ok) {
        uint8_t *ends = memory_new(2, SAMPLE_BYTES);
        ok = pread(descriptor, ends, SAMPLE_BYTES, 0) >= 0 &&
             pread(descriptor, ends + SAMPLE_BYTES, SAMPLE_BYTES, MAX(status.st_size - SAMPLE_BYTES, 0)) >= 0;
        *fingerprint =
            (Fingerprint){(uint64_t)status.st_size,
                          (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec,
                          XXH3_64bits(ends, (size_t)2 * SAMPLE_BYTES)};
        free(ends);
    }
    if (descriptor >= 0) close(descriptor);
    return ok;
}

static bool is_dump_wanted(const Summary *summary, const IndexOptions *options) {
    return summary->dump_number == (options->dump_number ? options->dump_number : summary->dump_count);
}

static void attach_dump(Heap *heap, const char *dump_path, const char *index_path) {
    heap->dump_path = arena_text(&heap->arena, dump_path);
    heap->dump_access = index_dump_access(index_path, heap->threads, &heap->arena);
    heap->dump_access.wants_little = true;
    heap->dump_access.size = heap->summary.dump_bytes;
}

static Heap *open_existing(const char *index_path, const IndexOptions *options, Error *error) {
    Store *store = store_open(index_path, error);
    return store ? heap_open(store, options->knowledge, options->threads, error) : NULL;
}

// NULL unless there is a sound index of exactly this dump, history and model.
static Heap *reuse(const char *index_path, const BuildOptions *wanted, const IndexOptions *options) {
    Error ignored;
    Heap *heap = index_path && wanted->source.file_bytes && !options->must_rebuild
                     ? open_existing(index_path, options, &ignored)
                     : NULL;
    if (heap && memcmp(&heap->summary.source, &wanted->source, sizeof wanted->source) == 0 &&
        memcmp(&heap->summary.history, &wanted->history, sizeof wanted->history) == 0 &&
        heap->provenance.facts_version == options->facts_version &&
        (options->accepts_other_knowledge || !options->complete ||
         heap->provenance.knowledge_digest == options->knowledge->digest) &&
        heap->summary.model == options->model && is_dump_wanted(&heap->summary, options))
        return heap;
    heap_close(heap);
    return NULL;
}

static void keep_added_tables(const char *index_path, const Fingerprint *source, const IndexOptions *options,
                              Store *fresh) {
    Error ignored;
    Heap *old = index_path && source->file_bytes ? open_existing(index_path, options, &ignored) : NULL;
    if (old && memcmp(&old->summary.source, source, sizeof *source) == 0)
        added_tables_copy(old->store, fresh);
    heap_close(old);
}

static void find_packages(Heap *heap, Query *query) {
    PackageOrigins packages = application_find(query);
    heap_set_packages(heap, packages.items, packages.count);
    free(packages.items);
}

static Heap *open_named_index(const char *path, const IndexOptions *options, Arena *arena, Error *error) {
    Heap *heap = open_existing(path, options, error);
    if (!heap) return NULL;
    const Summary *summary = &heap->summary;
    bool ok = true;
    if (options->is_model_given && summary->model != options->model)
        ok = error_input(error, "the index %s was built with --model %s; name its dump to use another", path,
                         HEAP_MODELS[summary->model].name);
    else if (options->dump_number && !is_dump_wanted(summary, options))
        ok = error_input(error, "the index %s is of dump %" PRIu64 "; name the dump file to read another",
                         path, summary->dump_number);
    if (!ok) {
        heap_close(heap);
        return NULL;
    }
    Fingerprint source;
    const char *dump_path = index_dump_path(path, arena);
    if (take_fingerprint(dump_path, &source) && memcmp(&summary->source, &source, sizeof source) == 0)
        attach_dump(heap, dump_path, path);
    return heap;
}

static bool record_history(Heap *heap, Query *query, const char *dump_path, Error *error) {
    const char *history_path = history_file_path(dump_path, &query->arena);
    if (!sites_record(query, error) ||
        (index_can_reread(history_path) && !history_file_record(heap, history_path, error)))
        return false;
    for (ColumnId id = COLUMN_SITE;
         (heap->summary.has_allocation_traces || index_can_reread(history_path)) && id < COLUMN_COUNT; id++) {
        column_close(&heap->columns[id]);
        column_open(&heap->columns[id], heap->store, id);
    }
    return true;
}

static void record_provenance(Heap *heap, uint64_t facts_version) {
    Provenance *provenance = &heap->provenance;
    provenance->facts_version = facts_version;
    provenance->knowledge_digest = heap->knowledge->digest;
    provenance->packs = heap->knowledge->packs.items;
    provenance->pack_count = heap->knowledge->packs.count;
    provenance_save(provenance, heap->store);
}

// Adds all that is worked out from the graph, and seals the index.
static bool complete(Heap *heap, const char *dump_path, const IndexOptions *options, Error *error) {
    Query *query = query_begin(heap);
    find_packages(heap, query);
    bool ok = record_history(heap, query, dump_path, error);
    if (ok) {
        threads_record_details(query);
        if (options->complete) {
            options->complete(query);
            record_provenance(heap, options->facts_version);
        }
        store_seal(heap->store);
    }
    Fingerprint now = {0};
    take_fingerprint(dump_path, &now);
    if (ok && memcmp(&now, &heap->summary.source, sizeof now) != 0)
        ok = error_input(error, "%s changed while it was read; wait until the JVM has finished writing it",
                         dump_path);
    ok = ok && query_check(query, error);
    query_end(query);
    return ok;
}

// Takes over the store.
static Heap *build(const char *dump_path, const char *index_path, Store *store, const BuildOptions *options,
                   const IndexOptions *index_options, Arena *arena, Error *error) {
    HprofFile *dump =
        hprof_file_open(dump_path, index_dump_access(index_path, options->threads, arena), error);
    Heap *heap = NULL;
    if (dump && graph_build(dump, options, store, error))
        heap = heap_open(store, index_options->knowledge, options->threads, error);
    else
        store_close(store);
    if (!heap) {
        hprof_file_close(dump);
        return NULL;
    }
    heap->cache->dump = dump;
    if (complete(heap, dump_path, index_options, error) && store_commit(store, error)) return heap;
    heap_close(heap);
    return NULL;
}

static Heap *open_dump(const char *path, const IndexOptions *options, Arena *arena, Error *error) {
    BuildOptions build_options = {.knowledge = options->knowledge,
                                  .model = options->model,
                                  .dump_number = options->dump_number,
                                  .threads = options->threads};
    if (strcmp(path, "-") != 0 && access(path, R_OK) != 0) {
        error_errno(error, "cannot open %s", path);
        const char *beside = arena_format(arena, "%s" INDEX_SUFFIX, path);
        if (store_is_index(beside))
            error_input(error, "%s; its index can stand in for it: name %s", error->message, beside);
        return NULL;
    }
    take_fingerprint(path, &build_options.source);
    take_fingerprint(history_file_path(path, arena), &build_options.history);
    const char *index_path =
        options->index_path ? options->index_path : arena_format(arena, "%s" INDEX_SUFFIX, path);
    Heap *heap = reuse(index_path, &build_options, options);
    if (!heap) {
        index_path = index_path_of(path, options->index_path, arena);
        if (index_path && !index_may_replace(index_path, error)) return NULL;
        heap = reuse(index_path, &build_options, options);
    }
    if (!heap) {
        Store *store = store_create(index_path, error);
        if (!store) return NULL;
        // Another process may have built it while this one waited for its turn.
        if (!(heap = reuse(index_path, &build_options, options))) {
            keep_added_tables(index_path, &build_options.source, options, store);
            return build(path, index_path, store, &build_options, options, arena, error);
        }
        store_close(store);
    }
    attach_dump(heap, path, index_path);
    return heap;
}

// Reads what the heap needs of its dump and the index does not hold. Damage to the index is left for the
// first query to report, whose caller can then have it built again.
static bool read_unstored(Heap *heap, const IndexOptions *options, bool is_named_index, Error *error) {
    Query *query = query_begin(heap);
    if (is_named_index && heap->provenance.facts_version == 0) find_packages(heap, query);
    if (options->shows_values) threads_read_whole_names(query);
    bool ok = query_check(query, error) || heap_needs_rebuild(heap);
    query_end(query);
    return ok;
}

Heap *index_open(const char *path, const IndexOptions *options, Error *error) {
    Arena arena = {0};
    // The temporary folder is often memory itself, so working data goes where the index does.
    pages_set_limit(
        machine_free_memory(), options->max_memory,
        index_dump_access(index_path_of(path, options->index_path, &arena), options->threads, &arena)
            .scratch_folder);
    index_remove_old_seek_tables(path, options->index_path);
    IndexOptions fitted = *options;
    fitted.threads = pages_most_threads(options->threads);
    Knowledge *built_in = NULL;
    if (!fitted.knowledge) fitted.knowledge = built_in = knowledge_load((KnowledgeOptions){0}, error);
    bool is_named_index = store_is_index(path);
    Heap *heap = !fitted.knowledge ? NULL
                 : is_named_index  ? open_named_index(path, &fitted, &arena, error)
                                   : open_dump(path, &fitted, &arena, error);
    if (heap && !read_unstored(heap, options, is_named_index, error)) {
        heap_close(heap);
        heap = NULL;
    }
    if (heap)
        heap->own_knowledge = built_in;
    else
        knowledge_destroy(built_in);
    arena_destroy(&arena);
    return heap;
}
