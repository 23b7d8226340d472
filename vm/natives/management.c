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
    diag_make_way(path);
    bool written = dump_write(path, NULL, &error);
    free(path);
    return written ? NOTHING : THROW("java/io/IOException", "%s", error.message);
}

enum { UNDEFINED = -1 };

static Value usage_object(Thread *thread, int64_t initial, Usage usage, int64_t most) {
    Handle result = native_instance(thread, "java/lang/management/MemoryUsage");
    if (!result) return NOTHING;
    // Other threads allocate between the readings, and the constructor insists on their order.
    int64_t committed = (int64_t)MAX(usage.used, usage.capacity);
    CALL(thread, object_class(*result), "<init>", "(JJJJ)V", of_ref(*result), of_int(initial),
         of_int((int64_t)usage.used), of_int(committed),
         of_int(most == UNDEFINED ? most : MAX(most, committed)));
    return of_ref(*result);
}

static Value metaspace_usage(Thread *thread) {
    return usage_object(thread, 0, (Usage){.used = heap_usage().metaspace},
                        vm_options.max_metaspace > INT64_MAX ? UNDEFINED : (int64_t)vm_options.max_metaspace);
}

NATIVE(memory_usage) {
    if (!args[1].i) return metaspace_usage(thread);
    HeapUsage usage = heap_usage();
    return usage_object(thread, (int64_t)vm_options.initial_heap, (Usage){heap_used(usage), usage.capacity},
                        (int64_t)heap_max_capacity());
}

// An array of beans of one class. Their constructor takes the name and, for a pool, whether it is in the heap
// and two thresholds.
static Value make_beans(Thread *thread, const char *interface_name, const char *class_name,
                        const char *const *names, size_t count) {
    Class *interface = loader_library_class(thread, interface_name);
    Handle beans = handle_new(thread, interface ? array_new_of(thread, interface, (int64_t)count) : NULL);
    for (size_t i = 0; i < count && !thread->exception; i++) {
        Handle bean = native_instance(thread, class_name);
        Object *name = bean ? string_new(thread, names[i]) : NULL;
        if (!name) break;
        element_store(*beans, i, *bean);
        CALL(thread, object_class(*bean), "<init>", NULL, of_ref(*bean), of_ref(name),
             of_int(strcmp(names[i], "Metaspace") != 0), of_int(UNDEFINED), of_int(UNDEFINED));
    }
    return of_ref(*beans);
}

static bool is_named(const Object *bean, const char *name) {
    return string_to_symbol(native_get(bean, "name").ref) == symbol(name);
}

enum { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_METASPACE, POOL_COUNT };
static const char *const POOL_BEANS[POOL_COUNT] = {"Eden Space", "Survivor Space", "Old Gen", "Metaspace"};
static const char *const COLLECTOR_BEANS[] = {"Young", "Full"};

static Value first_pools(Thread *thread, size_t count) {
    return make_beans(thread, "java/lang/management/MemoryPoolMXBean", "sun/management/MemoryPoolImpl",
                      POOL_BEANS, count);
}

NATIVE(pool_beans) {
    return first_pools(thread, POOL_COUNT);
}

NATIVE(collected_pools) {
    return first_pools(thread, is_named(args[0].ref, COLLECTOR_BEANS[0]) ? POOL_OLD : POOL_METASPACE);
}

NATIVE(pool_usage) {
    if (is_named(args[0].ref, POOL_BEANS[POOL_METASPACE])) return metaspace_usage(thread);
    HeapUsage heap = heap_usage();
    Usage old = {heap.old.used + heap.humongous.used, heap.old.capacity + heap.humongous.capacity};
    return usage_object(thread, UNDEFINED,
                        is_named(args[0].ref, POOL_BEANS[POOL_EDEN])       ? heap.eden
                        : is_named(args[0].ref, POOL_BEANS[POOL_SURVIVOR]) ? heap.survivor
                                                                           : old,
                        UNDEFINED);
}

NATIVE(collector_beans) {
    return make_beans(thread, "java/lang/management/MemoryManagerMXBean",
                      "sun/management/GarbageCollectorImpl", COLLECTOR_BEANS, COUNT_OF(COLLECTOR_BEANS));
}

static PauseTotals totals_of(const Object *bean) {
    return heap_pause_totals(!is_named(bean, COLLECTOR_BEANS[0]));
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
    {"isThreadCpuTimeEnabled", native_nothing},
    {"isThreadAllocatedMemoryEnabled", native_nothing},
    {"isThreadContentionMonitoringEnabled", native_nothing},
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
    {"getMemoryPools0", pool_beans},
    {.name = "sun/management/MemoryManagerImpl"},
    {"getMemoryPools0", collected_pools},
    {.name = "sun/management/MemoryPoolImpl"},
    {"getUsage0", pool_usage},
    {.name = "com/sun/management/internal/OperatingSystemImpl"},
    {"initialize0", native_nothing},
    {.name = "sun/management/GarbageCollectorImpl"},
    {"getCollectionCount", collection_count},
    {"getCollectionTime", collection_millis},
    {.name = "com/sun/management/internal/HotSpotDiagnostic"},
    {"dumpHeap0", dump_heap},
    {0},
};
