#include "analyzer/index/index.h"

#include "analyzer/graph/build.h"
#include "analyzer/heap/application.h"
#include "analyzer/heap/threads.h"
#include "analyzer/index/history_file.h"
#include "analyzer/index/sites.h"
#include "analyzer/store/seal.h"
#include "base/pages.h"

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
    if (heap->provenance.facts_version == 0) application_find(heap);
    return heap;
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
    heap->dump = dump;
    application_find(heap);
    const char *history_path = history_file_path(dump_path, arena);
    if (!sites_record(heap, error) ||
        (index_can_reread(history_path) && !history_file_record(heap, history_path, error))) {
        heap_close(heap);
        return NULL;
    }
    threads_record_details(heap);
    if (index_options->complete) index_options->complete(heap);
    seal_apply(store);
    Fingerprint now = {0};
    take_fingerprint(dump_path, &now);
    bool is_unchanged =
        memcmp(&now, &options->source, sizeof now) == 0 ||
        error_input(error, "%s changed while it was read; wait until the JVM has finished writing it",
                    dump_path);
    if (is_unchanged && heap_check(heap, error) && store_commit(store, error)) return heap;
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
        if (!(heap = reuse(index_path, &build_options, options)))
            return build(path, index_path, store, &build_options, options, arena, error);
        store_close(store);
    }
    attach_dump(heap, path, index_path);
    return heap;
}

Heap *index_open(const char *path, const IndexOptions *options, Error *error) {
    Arena arena = {0};
    // The temporary folder is often memory itself, so working data goes where the index does.
    pages_set_limit(options->max_memory, index_dump_access(index_path_of(path, options->index_path, &arena),
                                                           options->threads, &arena)
                                             .scratch_folder);
    index_remove_old_seek_tables(path, options->index_path);
    IndexOptions fitted = *options;
    fitted.threads = pages_most_threads(options->threads);
    Knowledge *built_in = NULL;
    if (!fitted.knowledge) fitted.knowledge = built_in = knowledge_load((KnowledgeOptions){0}, error);
    Heap *heap = !fitted.knowledge      ? NULL
                 : store_is_index(path) ? open_named_index(path, &fitted, &arena, error)
                                        : open_dump(path, &fitted, &arena, error);
    if (heap && options->shows_values) threads_read_whole_names(heap);
    if (heap)
        heap->own_knowledge = built_in;
    else
        knowledge_destroy(built_in);
    arena_destroy(&arena);
    return heap;
}
