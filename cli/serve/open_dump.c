#include "cli/serve/open_dump.h"

#include "analyzer/diagnose/gather.h"
#include "analyzer/heap/descent.h"
#include "analyzer/heap/inverse.h"
#include "base/output.h"
#include "base/progress.h"
#include "cli/session.h"

#include <sys/stat.h>

struct OpenDump {
    char *path;
    struct stat status;
    const Options *settings;
    pthread_rwlock_t lock; // Queries share it, and replacing the heap excludes them.
    Heap *heap;            // NULL if building it again failed
    Knowledge *knowledge;  // Opening a heap changes its knowledge, so no two can share one.

    bool has_preparer;
    pthread_t preparer;
    pthread_mutex_t preparation_lock;
    Query *preparation; // NULL once it has ended
};

static void end_preparation(OpenDump *dump) {
    pthread_mutex_lock(&dump->preparation_lock);
    query_end(dump->preparation);
    dump->preparation = NULL;
    pthread_mutex_unlock(&dump->preparation_lock);
}

static void *prepare(void *context) {
    OpenDump *dump = context;
    inverse_keep(dump->preparation);
    // Where the inverses did not fit, memory is short.
    if (inverse_kept(dump->heap, COLUMN_TARGET)) descent_load(dump->preparation);
    end_preparation(dump);
    return NULL;
}

void open_dump_prepare(OpenDump *dump) {
    dump->preparation = query_begin(dump->heap);
    dump->has_preparer = pthread_create(&dump->preparer, NULL, prepare, dump) == 0;
    if (!dump->has_preparer) end_preparation(dump);
}

static void close_heap(OpenDump *dump) {
    pthread_mutex_lock(&dump->preparation_lock);
    if (dump->preparation) query_cancel(dump->preparation);
    pthread_mutex_unlock(&dump->preparation_lock);
    if (dump->has_preparer) pthread_join(dump->preparer, NULL);
    dump->has_preparer = false;
    heap_close(dump->heap);
    knowledge_destroy(dump->knowledge);
    dump->heap = NULL;
    dump->knowledge = NULL;
}

static bool open_heap(OpenDump *dump, bool must_rebuild, Error *error) {
    close_heap(dump);
    IndexOptions options = session_index_options(dump->settings);
    options.must_rebuild = must_rebuild;
    if (!options_load_knowledge(dump->settings, &dump->knowledge, error)) return false;
    options.knowledge = dump->knowledge;
    dump->heap = gather_open_heap(dump->path, options, error);
    progress_end();
    return dump->heap;
}

OpenDump *open_dump_create(const char *path, const Options *settings, Error *error) {
    OpenDump *dump = memory_new(1, sizeof *dump);
    dump->path = memory_copy_text(path);
    dump->settings = settings;
    stat(path, &dump->status);
    pthread_mutex_init(&dump->preparation_lock, NULL);
    pthread_rwlock_init(&dump->lock, NULL);
    if (open_heap(dump, false, error)) return dump;
    open_dump_destroy(dump);
    return NULL;
}

void open_dump_destroy(OpenDump *dump) {
    if (!dump) return;
    close_heap(dump);
    pthread_mutex_destroy(&dump->preparation_lock);
    pthread_rwlock_destroy(&dump->lock);
    free(dump->path);
    free(dump);
}

bool open_dump_is(const OpenDump *dump, const char *path) {
    return output_same_file(dump->path, path);
}

bool open_dump_is_current(const OpenDump *dump) {
    struct stat now;
    const struct stat *then = &dump->status;
    return stat(dump->path, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static bool needs_mending(const OpenDump *dump) {
    return !dump->heap ||
           (heap_needs_rebuild(dump->heap) && dump->heap->dump_path && !store_is_index(dump->path));
}

Query *open_dump_begin(OpenDump *dump, Error *error) {
    pthread_rwlock_rdlock(&dump->lock);
    if (!needs_mending(dump)) return query_begin(dump->heap);
    pthread_rwlock_unlock(&dump->lock);

    pthread_rwlock_wrlock(&dump->lock);
    bool is_open = !needs_mending(dump) || open_heap(dump, true, error);
    pthread_rwlock_unlock(&dump->lock);
    if (!is_open) return NULL;

    pthread_rwlock_rdlock(&dump->lock);
    if (dump->heap) return query_begin(dump->heap);
    pthread_rwlock_unlock(&dump->lock);
    error_environment(error, "%s: its index is damaged, and cannot be built again", dump->path);
    return NULL;
}

bool open_dump_end(OpenDump *dump, Query *query) {
    query_end(query);
    bool can_mend = needs_mending(dump);
    pthread_rwlock_unlock(&dump->lock);
    return can_mend;
}
