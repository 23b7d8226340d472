#include "vm/diag/diag.h"

#include "vm/diag/log.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUT_OF_MEMORY_STATUS = 3 };

const char *diag_cause_name(Cause cause) {
    static const char *const NAMES[CAUSE_COUNT] = {
        [CAUSE_ALLOCATION] = "Allocation Failure",
        [CAUSE_EXPLICIT] = "System.gc()",
        [CAUSE_METASPACE] = "Metadata GC Threshold",
        [CAUSE_METASPACE_LAST] = "Metadata GC Clear Soft References",
        [CAUSE_DUMP] = "Heap Dump Initiated GC",
        [CAUSE_STRESS] = "ScavengeAlot",
        [CAUSE_ERGONOMICS] = "Ergonomics",
        [CAUSE_G1_EVACUATION] = "G1 Evacuation Pause",
        [CAUSE_G1_HUMONGOUS] = "G1 Humongous Allocation",
        [CAUSE_G1_COMPACTION] = "G1 Compaction Pause",
    };
    return NAMES[cause];
}

char *diag_expand_path(const char *pattern) {
    const char *mark = strstr(pattern, "%p");
    return memory_copy_text(
        mark ? symbol_format("%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2) : pattern);
}

static void on_collection(const Collection *collection, bool ended) {
    if (log_is_configured()) gc_text_collection(collection, ended);
    if (ended) events_collection(collection);
}

static void on_class(const Class *class, const char *source) {
    if (source)
        log_line("class,load", "%s source: %s", class_name(class).text, source);
    else
        log_line("class,unload", "unloading class %s 0x%016zx", class_name(class).text, (uintptr_t) class);
}

static Symbol extra_dump; // Of an error for which HotSpot writes none.

void diag_make_way(const char *path) {
    if (__atomic_load_n(&extra_dump, __ATOMIC_ACQUIRE) != symbol(path)) return;
    __atomic_store_n(&extra_dump, NULL, __ATOMIC_RELEASE);
    Symbol aside = symbol_format("%s.first", path);
    if (renameat2(AT_FDCWD, path, AT_FDCWD, aside, RENAME_NOREPLACE) == 0)
        rename(symbol_format("%s.history.csv", path), symbol_format("%s.history.csv", aside));
}

static void dump_for_error(const Thread *thread, MemoryArea area, const char *message) {
    const char *given = vm_options.dump_path;
    struct stat status;
    bool in_folder = given && stat(given, &status) == 0 && S_ISDIR(status.st_mode);
    char *path = diag_expand_path(!given      ? "java_pid%p.hprof"
                                  : in_folder ? symbol_format("%s/java_pid%%p.hprof", given)
                                              : given);
    printf("java.lang.OutOfMemoryError: %s\nDumping heap to %s ...\n", message, path);
    fflush(stdout);
    int64_t start = clock_uptime();
    Error error;
    bool written = dump_write(path, thread, &error);
    if (written && area >= AREA_DIRECT) __atomic_store_n(&extra_dump, symbol(path), __ATOMIC_RELEASE);
    if (!written)
        printf("Unable to create %s: %s\n", path, error.message);
    else if (stat(path, &status) == 0)
        printf("Heap dump file created [%lld bytes in %.3f secs]\n", (long long)status.st_size,
               (double)(clock_uptime() - start) / NANOS_PER_SECOND);
    fflush(stdout);
    free(path);
}

// Only the first error is dumped. Threads that fail meanwhile wait, so that the dump shows what they hold.
static void on_out_of_memory(Thread *thread, MemoryArea area, const char *message, uint64_t requested) {
    static enum { NONE, REPORTING, REPORTED } progress;
    events_out_of_memory(area, requested);
    vm_lock();
    while (progress == REPORTING) scheduler_await(thread, &progress);
    bool first = progress == NONE;
    if (first) progress = REPORTING;
    vm_unlock();
    if (first && vm_options.dump_on_out_of_memory) dump_for_error(thread, area, message);
    if (vm_options.exit_on_out_of_memory && area != AREA_DIRECT && area != AREA_THREADS) {
        printf("Terminating due to java.lang.OutOfMemoryError: %s\n", message);
        diag_exit(OUT_OF_MEMORY_STATUS);
    }
    vm_lock();
    progress = REPORTED;
    scheduler_announce(&progress);
    vm_unlock();
}

bool diag_start(const char *java_version, Error *error) {
    for (size_t i = 0; i < vm_options.logs.count; i++)
        if (!log_configure(vm_options.logs.items[i], error)) return false;
    if (vm_options.event_log) {
        char *path = diag_expand_path(vm_options.event_log);
        bool opened = events_open(path, java_version, error);
        free(path);
        if (!opened) return false;
    }
    gc_text_start(java_version);
    heap_listener = on_collection;
    out_of_memory_listener = on_out_of_memory;
    if (log_is_configured()) loader_listener = on_class;
    return true;
}

void diag_exit(int status) {
    world_stop();
    gc_text_exit();
    events_exit();
    vm_exit(status);
}
