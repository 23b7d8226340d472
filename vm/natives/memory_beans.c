// The management beans of memory: usage, pools, collectors, and the notifications of thresholds.
#include "vm/natives/natives.h"

#include "vm/gc/pools.h"
#include "vm/runtime/options.h"

enum { UNDEFINED = -1 };

typedef struct {
    const char *name;
    bool in_heap;
    int64_t usage_threshold, collection_threshold; // UNDEFINED where HotSpot supports none.
} Bean;

static const Bean POOLS[POOL_COUNT] = {
    [POOL_EDEN] = {"Eden Space", true, UNDEFINED, 0},
    [POOL_SURVIVOR] = {"Survivor Space", true, UNDEFINED, 0},
    [POOL_OLD] = {"Old Gen", true, 0, 0},
    [POOL_METASPACE] = {"Metaspace", false, 0, UNDEFINED},
};
enum { YOUNG_COLLECTOR, FULL_COLLECTOR, COLLECTOR_COUNT };
static const Bean COLLECTORS[COLLECTOR_COUNT] = {{.name = "Young"}, {.name = "Full"}};

static size_t index_of(const Object *bean, const Bean *beans) {
    size_t index = 0;
    for (Symbol name = string_to_symbol(native_get(bean, "name").ref); strcmp(beans[index].name, name) != 0;)
        index++;
    return index;
}

static Value usage_object(Thread *thread, int64_t initial, Usage usage, int64_t most) {
    Handle result = native_instance(thread, "java/lang/management/MemoryUsage");
    if (!result) return NOTHING;
    // Other threads allocate between the readings, and the constructor insists on their order.
    int64_t committed = (int64_t)MAX(usage.used, usage.capacity);
    CALL(thread, object_class(*result), "<init>", "(JJJJ)V", of_ref(*result), of_int(initial),
         of_int((int64_t)usage.used), of_int(committed),
         of_int(most == UNDEFINED ? most : MAX(most, committed)));
    return of_ref(handle_close(thread, result));
}

static Value pool_usage_object(Thread *thread, PoolId pool, Usage usage) {
    size_t old_limit = heap_usage().old_limit;
    uint64_t most = pool == POOL_METASPACE ? vm_options.max_metaspace
                    : pool == POOL_OLD     ? (old_limit ? old_limit : heap_max_capacity())
                                           : UINT64_MAX;
    return usage_object(thread, pool == POOL_METASPACE ? 0 : UNDEFINED, usage,
                        most > INT64_MAX ? UNDEFINED : (int64_t)most);
}

NATIVE(memory_usage) {
    HeapUsage usage = heap_usage();
    if (!args[1].i) return pool_usage_object(thread, POOL_METASPACE, pools_usage(usage, POOL_METASPACE));
    return usage_object(thread, (int64_t)vm_options.initial_heap, (Usage){heap_used(usage), usage.capacity},
                        (int64_t)heap_max_capacity());
}

// A collector's constructor takes only the name.
static Value make_beans(Thread *thread, const char *interface_name, const char *class_name, const Bean *beans,
                        size_t count) {
    Handle array = native_array(thread, interface_name, count);
    for (size_t i = 0; i < count && !thread->exception; i++) {
        Handle bean = native_instance(thread, class_name);
        Object *name = bean ? string_new(thread, beans[i].name) : NULL;
        if (!name) break;
        element_store(*array, i, *bean);
        CALL(thread, object_class(*bean), "<init>", NULL, of_ref(*bean), of_ref(name),
             of_int(beans[i].in_heap), of_int(beans[i].usage_threshold),
             of_int(beans[i].collection_threshold));
    }
    return of_ref(*array);
}

NATIVE(make_pools) {
    return make_beans(thread, "java/lang/management/MemoryPoolMXBean", "sun/management/MemoryPoolImpl", POOLS,
                      POOL_COUNT);
}

NATIVE(make_collectors) {
    return make_beans(thread, "java/lang/management/MemoryManagerMXBean",
                      "sun/management/GarbageCollectorImpl", COLLECTORS, COLLECTOR_COUNT);
}

// A part of the array that the class library keeps of the beans made above.
static Object *kept_beans(Thread *thread, const char *getter, int32_t first, int32_t end) {
    const Class *memory = loader_library_class(thread, "sun/management/MemoryImpl");
    Handle all = handle_new(thread, memory ? CALL(thread, memory, getter, NULL, NOTHING).ref : NULL);
    Object *part = *all ? array_new(thread, object_class(*all), end - first) : NULL;
    if (part) array_copy(part, 0, *all, first, end - first);
    handle_close(thread, all);
    return part;
}

NATIVE(pools_of_collector) {
    bool young = index_of(args[0].ref, COLLECTORS) == YOUNG_COLLECTOR;
    return of_ref(kept_beans(thread, "getMemoryPools", 0, young ? POOL_OLD : POOL_METASPACE));
}

NATIVE(collectors_of_pool) {
    bool young = index_of(args[0].ref, POOLS) < POOL_OLD;
    return of_ref(
        kept_beans(thread, "getMemoryManagers", young ? YOUNG_COLLECTOR : FULL_COLLECTOR, COLLECTOR_COUNT));
}

static MemoryPool read_pool(PoolId id) {
    vm_lock();
    pools_sample(heap_usage());
    MemoryPool pool = memory_pools[id];
    vm_unlock();
    return pool;
}

NATIVE(pool_usage) {
    PoolId id = index_of(args[0].ref, POOLS);
    return pool_usage_object(thread, id, pools_usage(heap_usage(), id));
}

NATIVE(peak_usage) {
    PoolId id = index_of(args[0].ref, POOLS);
    return pool_usage_object(thread, id, read_pool(id).peak);
}

NATIVE(usage_after_collection) {
    PoolId id = index_of(args[0].ref, POOLS);
    return POOLS[id].in_heap ? pool_usage_object(thread, id, read_pool(id).after_collection) : NOTHING;
}

NATIVE(reset_peak) {
    MemoryPool *pool = &memory_pools[index_of(args[0].ref, POOLS)];
    vm_lock();
    pool->peak = (Usage){0};
    pools_sample(heap_usage());
    vm_unlock();
    return NOTHING;
}

NATIVE(set_usage_threshold) {
    MemoryPool *pool = &memory_pools[index_of(args[0].ref, POOLS)];
    vm_lock();
    pool->on_usage.bytes = (uint64_t)args[3].j;
    __atomic_store_n(&pools_watched, true, __ATOMIC_RELAXED);
    pools_sample(heap_usage());
    vm_unlock();
    return NOTHING;
}

NATIVE(set_collection_threshold) {
    MemoryPool *pool = &memory_pools[index_of(args[0].ref, POOLS)];
    vm_lock();
    pool->on_collection.bytes = (uint64_t)args[3].j;
    vm_unlock();
    return NOTHING;
}

static void tell_sensor(Thread *thread, PoolId id, const char *field, Threshold threshold) {
    Object *pools = kept_beans(thread, "getMemoryPools", (int32_t)id, (int32_t)id + 1);
    if (!pools) return;
    Handle sensor = handle_new(thread, native_get(element_load(pools, 0), field).ref);
    Value usage = threshold.crossings ? pool_usage_object(thread, id, threshold.usage) : NOTHING;
    if (usage.ref && !thread->exception)
        CALL(thread, object_class(*sensor), "trigger", "(ILjava/lang/management/MemoryUsage;)V",
             of_ref(*sensor), of_int(threshold.crossings), usage);
    exception_take(thread);
    if (!threshold.exceeded) CALL(thread, object_class(*sensor), "clear", "()V", of_ref(*sensor));
    handle_close(thread, sensor);
}

// With the lock held, which it gives up meanwhile. False if there was nothing to tell.
static bool tell_of(Thread *thread, PoolId id, const char *sensor, Threshold *threshold) {
    if (!threshold->changed) return false;
    Threshold news = *threshold;
    threshold->changed = false;
    threshold->crossings = 0;
    vm_unlock();
    tell_sensor(thread, id, sensor, news);
    exception_take(thread);
    vm_lock();
    return true;
}

void natives_send_notifications(Thread *thread) {
    for (vm_lock();;) {
        bool told = false;
        for (PoolId id = 0; id < POOL_COUNT; id++) {
            told |= tell_of(thread, id, "usageSensor", &memory_pools[id].on_usage);
            told |= tell_of(thread, id, "gcSensor", &memory_pools[id].on_collection);
        }
        if (!told) scheduler_await(thread, memory_pools);
    }
}

static PauseTotals totals_of(const Object *bean) {
    return heap_pause_totals(index_of(bean, COLLECTORS) == FULL_COLLECTOR);
}

NATIVE(collection_count) {
    return of_int(totals_of(args[0].ref).count);
}

NATIVE(collection_millis) {
    return of_int(totals_of(args[0].ref).nanoseconds / NANOS_PER_MILLI);
}

const Native MEMORY_BEAN_NATIVES[] = {
    {.name = "sun/management/MemoryImpl"},
    {"getMemoryUsage0", memory_usage},
    {"getMemoryManagers0", make_collectors},
    {"getMemoryPools0", make_pools},
    {.name = "sun/management/MemoryManagerImpl"},
    {"getMemoryPools0", pools_of_collector},
    {.name = "sun/management/MemoryPoolImpl"},
    {"getMemoryManagers0", collectors_of_pool},
    {"getUsage0", pool_usage},
    {"getPeakUsage0", peak_usage},
    {"getCollectionUsage0", usage_after_collection},
    {"resetPeakUsage0", reset_peak},
    {"setUsageThreshold0", set_usage_threshold},
    {"setCollectionThreshold0", set_collection_threshold},
    // The sensors are read from the pool's own fields.
    {"setPoolUsageSensor", native_nothing},
    {"setPoolCollectionSensor", native_nothing},
    {.name = "sun/management/GarbageCollectorImpl"},
    {"getCollectionCount", collection_count},
    {"getCollectionTime", collection_millis},
    {0},
};
