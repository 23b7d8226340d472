// The management beans that memory tests use: heap dumps, memory usage, and counts of collections, classes
// and threads.
#include "vm/natives/natives.h"

#include "vm/diag/diag.h"
#include "vm/gc/heap.h"
#include "vm/runtime/options.h"

NATIVE(management_version) {
    return of_ref(string_new(thread, "4.0"));
}

NATIVE(dump_heap) {
    if (!args[1].ref) return THROW_NULL_POINTER();
    char *path = string_to_utf8(args[1].ref);
    if (args[2].i) heap_collect(CAUSE_DUMP);
    Error error;
    bool written = dump_write(path, NULL, &error);
    free(path);
    return written ? NOTHING : THROW("java/io/IOException", "%s", error.message);
}

NATIVE(memory_usage) {
    Handle result = native_instance(thread, "java/lang/management/MemoryUsage");
    if (!result) return NOTHING;
    HeapUsage usage = heap_usage();
    bool heap = args[1].i;
    size_t used = heap ? heap_used(usage) : usage.metaspace;
    CALL(thread, object_class(*result), "<init>", "(JJJJ)V", of_ref(*result),
         of_int(heap ? (int64_t)vm_options.initial_heap : 0), of_int((int64_t)used),
         of_int((int64_t)(heap ? usage.capacity : used)),
         of_int(heap ? (int64_t)MAX(heap_max_capacity(), usage.capacity) : -1));
    return of_ref(*result);
}

static const char *const COLLECTOR_BEANS[] = {"Young", "Full"};

NATIVE(collector_beans) {
    Class *interface = loader_library_class(thread, "java/lang/management/MemoryManagerMXBean");
    Handle beans =
        handle_new(thread, interface ? array_new_of(thread, interface, COUNT_OF(COLLECTOR_BEANS)) : NULL);
    for (size_t i = 0; i < COUNT_OF(COLLECTOR_BEANS) && !thread->exception; i++) {
        Handle bean = native_instance(thread, "sun/management/GarbageCollectorImpl");
        Object *name = bean ? string_new(thread, COLLECTOR_BEANS[i]) : NULL;
        if (!name) break;
        element_store(*beans, i, *bean);
        CALL(thread, object_class(*bean), "<init>", "(Ljava/lang/String;)V", of_ref(*bean), of_ref(name));
    }
    return of_ref(*beans);
}

static PauseTotals totals_of(const Object *bean) {
    return heap_pause_totals(string_to_symbol(native_get(bean, "name").ref) != symbol(COLLECTOR_BEANS[0]));
}

NATIVE(collection_count) {
    return of_int(totals_of(args[0].ref).count);
}

NATIVE(collection_millis) {
    return of_int(totals_of(args[0].ref).nanoseconds / NANOS_PER_MILLI);
}

#define COUNTER(name, value)                                                                                 \
    NATIVE(name) {                                                                                           \
        vm_lock();                                                                                           \
        int64_t count = (int64_t)(value);                                                                    \
        vm_unlock();                                                                                         \
        return of_int(count);                                                                                \
    }

COUNTER(classes_loaded, loaders.loaded_count)
COUNTER(classes_unloaded, loaders.unloaded_count)
COUNTER(threads_started, threads.started)
COUNTER(threads_live, threads.live)
COUNTER(threads_peak, threads.peak)
COUNTER(daemon_threads, threads.daemons)
COUNTER(uptime_millis, clock_uptime() / NANOS_PER_MILLI)
COUNTER(start_millis, (clock_wall() - clock_uptime()) / NANOS_PER_MILLI)

const Native MANAGEMENT_NATIVES[] = {
    {.name = "sun/management/VMManagementImpl"},
    {"getVersion0", management_version},
    {"initOptionalSupportFields", native_nothing},
    {"getTotalClassCount", classes_loaded},
    {"getUnloadedClassCount", classes_unloaded},
    {"getTotalThreadCount", threads_started},
    {"getLiveThreadCount", threads_live},
    {"getPeakThreadCount", threads_peak},
    {"getDaemonThreadCount", daemon_threads},
    {"getUptime0", uptime_millis},
    {"getStartupTime", start_millis},
    {.name = "sun/management/MemoryImpl"},
    {"getMemoryUsage0", memory_usage},
    {"getMemoryManagers0", collector_beans},
    {.name = "sun/management/GarbageCollectorImpl"},
    {"getCollectionCount", collection_count},
    {"getCollectionTime", collection_millis},
    {.name = "com/sun/management/internal/HotSpotDiagnostic"},
    {"dumpHeap0", dump_heap},
    {0},
};
