#include "analyzer/index/index.h"

#include "analyzer/diagnose/suspects.h"
#include "analyzer/graph/build.h"
#include "analyzer/index/history_file.h"
#include "analyzer/index/sites.h"
#include "analyzer/store/seal.h"
#include "base/output.h"
#include "base/pages.h"
#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { SAMPLE_BYTES = 64 * 1024 };

static const char *folder_of(const char *path, Arena *arena) {
    return dirname(arena_text(arena, path));
}

// Empty unless the index is named after a dump.
static const char *dump_path_of(const char *index_path, Arena *arena) {
    return text_ends_with(index_path, INDEX_SUFFIX)
               ? arena_text_of(arena, index_path, strlen(index_path) - strlen(INDEX_SUFFIX))
               : "";
}

static bool is_regular_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && !text_starts_with(path, "/dev/std") &&
           !text_starts_with(path, "/dev/fd/") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// Returns false for a file that cannot be read twice, or at all.
static bool take_fingerprint(const char *path, Fingerprint *fingerprint) {
    struct stat status;
    int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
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

static const char *cached_index_path(const char *dump_path, Arena *arena) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || cache[0] != '/') cache = home && *home ? arena_format(arena, "%s/.cache", home) : NULL;
    const char *folder = cache ? arena_format(arena, "%s/heapsift", cache) : NULL;
    if (cache) mkdir(cache, 0700);
    if (cache) mkdir(folder, 0700);
    if (!folder || access(folder, W_OK) != 0) return NULL;
    char *absolute = realpath(dump_path, NULL);
    uint64_t key = map_text_key(absolute ? absolute : dump_path);
    free(absolute);
    return arena_format(arena, "%s/%.200s-%016" PRIx64 INDEX_SUFFIX, folder,
                        basename(arena_text(arena, dump_path)), key);
}

bool index_is_beside(const char *path, const char *dump_path) {
    Arena arena = {0};
    const char *stem = dump_path_of(path, &arena);
    bool is_beside = output_same_file(stem, dump_path) ||
                     output_same_file(path, arena_format(&arena, "%s" INDEX_SUFFIX, dump_path));
    arena_destroy(&arena);
    return is_beside;
}

const char *index_path_of(const char *dump_path, const IndexOptions *options, Arena *arena) {
    if (options->index_path) return options->index_path;
    if (!is_regular_file(dump_path)) return NULL;
    const char *beside = arena_format(arena, "%s" INDEX_SUFFIX, dump_path);
    // Another user's index is private to them, and in a shared folder not ours to replace.
    bool is_ours = access(beside, F_OK) != 0 || access(beside, R_OK | W_OK) == 0;
    return is_ours && access(folder_of(dump_path, arena), W_OK) == 0 ? beside
                                                                     : cached_index_path(dump_path, arena);
}

static bool is_dump_wanted(const Summary *summary, const IndexOptions *options) {
    return summary->dump_number == (options->dump_number ? options->dump_number : summary->dump_count);
}

static HprofAccess access_beside(const char *index_path, unsigned threads, Arena *arena) {
    const char *folder = index_path ? folder_of(index_path, arena) : output_temporary_folder();
    return (HprofAccess){.scratch_folder = access(folder, W_OK) == 0 ? folder : output_temporary_folder(),
                         .seek_path = index_path ? arena_format(arena, "%s.seek", index_path) : NULL,
                         .threads = threads};
}

static void attach_dump(Heap *heap, const char *dump_path, const char *index_path) {
    heap->dump_path = arena_text(&heap->arena, dump_path);
    heap->dump_access = access_beside(index_path, heap->threads, &heap->arena);
    heap->dump_access.wants_little = true;
}

static Heap *open_existing(const char *index_path, unsigned threads, Error *error) {
    Store *store = store_open(index_path, error);
    return store ? heap_open(store, threads, error) : NULL;
}

// NULL unless there is a sound index of exactly this dump, history and model.
static Heap *reuse(const char *index_path, const BuildOptions *wanted, const IndexOptions *options) {
    Error ignored;
    Heap *heap = index_path && wanted->source.file_bytes && !options->must_rebuild
                     ? open_existing(index_path, options->threads, &ignored)
                     : NULL;
    if (heap && memcmp(&heap->summary.source, &wanted->source, sizeof wanted->source) == 0 &&
        memcmp(&heap->summary.history, &wanted->history, sizeof wanted->history) == 0 &&
        heap->summary.model == options->model && is_dump_wanted(&heap->summary, options))
        return heap;
    heap_close(heap);
    return NULL;
}

static Heap *open_named_index(const char *path, const IndexOptions *options, Arena *arena, Error *error) {
    Heap *heap = open_existing(path, options->threads, error);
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
    const char *dump_path = dump_path_of(path, arena);
    if (take_fingerprint(dump_path, &source) && memcmp(&summary->source, &source, sizeof source) == 0)
        attach_dump(heap, dump_path, path);
    return heap;
}

// Takes over the store.
static Heap *build(const char *dump_path, const char *index_path, Store *store, const BuildOptions *options,
                   Arena *arena, Error *error) {
    HprofFile *dump = hprof_file_open(dump_path, access_beside(index_path, options->threads, arena), error);
    Heap *heap = NULL;
    if (dump && graph_build(dump, options, store, error))
        heap = heap_open(store, options->threads, error);
    else
        store_close(store);
    if (!heap) {
        hprof_file_close(dump);
        return NULL;
    }
    heap->dump = dump;
    const char *history_path = history_file_path(dump_path, arena);
    if (!sites_record(heap, error) ||
        (is_regular_file(history_path) && !history_file_record(heap, history_path, error))) {
        heap_close(heap);
        return NULL;
    }
    findings_record(heap);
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

// An index can be damaged past recognition, so its name is enough, unless that is a link to another file.
static bool may_replace(const char *index_path, Error *error) {
    struct stat status;
    return stat(index_path, &status) != 0 || lstat(index_path, &status) != 0 || store_is_index(index_path) ||
           (S_ISREG(status.st_mode) && (status.st_size == 0 || text_ends_with(index_path, INDEX_SUFFIX))) ||
           error_input(error, "%s is not a heapsift index, so it is left as it is; give --index another name",
                       index_path);
}

static Heap *open_dump(const char *path, const IndexOptions *options, Arena *arena, Error *error) {
    BuildOptions build_options = {
        .model = options->model, .dump_number = options->dump_number, .threads = options->threads};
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
        index_path = index_path_of(path, options, arena);
        if (index_path && !may_replace(index_path, error)) return NULL;
        heap = reuse(index_path, &build_options, options);
    }
    if (!heap) {
        Store *store = store_create(index_path, error);
        if (!store) return NULL;
        // Another process may have built it while this one waited for its turn.
        if (!(heap = reuse(index_path, &build_options, options)))
            return build(path, index_path, store, &build_options, arena, error);
        store_close(store);
    }
    attach_dump(heap, path, index_path);
    return heap;
}

Heap *index_open(const char *path, const IndexOptions *options, Error *error) {
    Arena arena = {0};
    // The temporary folder is often memory itself, so working data goes where the index does.
    pages_set_limit(
        options->max_memory,
        access_beside(index_path_of(path, options, &arena), options->threads, &arena).scratch_folder);
    Heap *heap = store_is_index(path) ? open_named_index(path, options, &arena, error)
                                      : open_dump(path, options, &arena, error);
    arena_destroy(&arena);
    return heap;
}
