// The management bean of threads: their state, locks, deadlocks, processor time and allocated bytes.
#include "vm/natives/natives.h"

#include "vm/gc/heap.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"

#include <time.h>

enum { UNKNOWN = -1, MOST_LOCKS = 4096 };

static bool times_disabled, bytes_disabled;

static int64_t java_id(const Thread *thread) {
    return FIELD(int64_t, thread->object, offsets.Thread_tid);
}

// With the lock held: a live platform thread, or NULL. The id 0 means the caller.
static Thread *find(Thread *caller, int64_t id) {
    if (!id) return caller;
    for (Thread *thread = threads.first; thread; thread = thread->next)
        if (thread_is_visible(thread) && java_id(thread) == id) return thread;
    return NULL;
}

// Called with the lock held.
typedef int64_t Gauge(const Thread *thread);

// Linux names the clock of a thread's user time by the lowest bits of the id of its whole time.
static int64_t read_time(const Thread *thread, bool user_only) {
    enum { CLOCK_KIND = 3, USER_TIME = 1 };
    clockid_t clock = thread->processor_clock;
    struct timespec time;
    if (!clock) return 0;
    if (clock_gettime(user_only ? (clock & ~CLOCK_KIND) | USER_TIME : clock, &time) != 0) return UNKNOWN;
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

static int64_t total_time(const Thread *thread) {
    return read_time(thread, false);
}

static int64_t user_time(const Thread *thread) {
    return read_time(thread, true);
}

static int64_t measure(Thread *caller, int64_t id, Gauge *gauge) {
    vm_lock();
    const Thread *thread = find(caller, id);
    int64_t value = thread ? gauge(thread) : UNKNOWN;
    vm_unlock();
    return value;
}

#define GAUGE(name, gauge)                                                                                   \
    NATIVE(name##_of_one) {                                                                                  \
        return of_int(measure(thread, args[0].j, gauge));                                                    \
    }                                                                                                        \
    NATIVE(name##_of_many) {                                                                                 \
        for (int32_t i = 0; i < MIN(args[0].ref->length, args[1].ref->length); i++)                          \
            ELEMENTS(int64_t, args[1].ref)[i] = measure(thread, ELEMENTS(int64_t, args[0].ref)[i], gauge);   \
        return NOTHING;                                                                                      \
    }

GAUGE(time, total_time)
GAUGE(user_time, user_time)
GAUGE(bytes, heap_allocated_by)

NATIVE(bytes_of_all) {
    world_stop();
    int64_t total = threads.allocated_by_ended;
    for (const Thread *other = threads.first; other; other = other->next) total += heap_allocated_by(other);
    world_resume();
    return of_int(total);
}

// Processor time is not the same from run to run, so deterministic mode keeps it off.
NATIVE(times_enabled) {
    return of_int(!times_disabled && !vm_options.deterministic);
}

NATIVE(enable_times) {
    times_disabled = !args[0].i;
    return vm_options.deterministic && args[0].i
               ? THROW("UnsupportedOperationException", "-XX:+Deterministic is on")
               : NOTHING;
}

NATIVE(bytes_enabled) {
    return of_int(!bytes_disabled);
}

NATIVE(enable_bytes) {
    bytes_disabled = !args[0].i;
    return NOTHING;
}

NATIVE(reset_peak) {
    vm_lock();
    threads.peak = threads.live;
    vm_unlock();
    return NOTHING;
}

static Object *awaited_lock(const Thread *thread) {
    return thread->monitor ? thread->monitor : ref_load(thread->object, offsets.Thread_parkBlocker);
}

static Object *synchronizer_owner(const Object *lock) {
    return object_is(lock, known.Synchronizer) ? ref_load(lock, offsets.Synchronizer_exclusiveOwnerThread)
                                               : NULL;
}

// The java.lang.Thread that has what this thread waits for, or NULL.
static Object *awaited_owner(const Thread *thread) {
    if (!thread->monitor) return synchronizer_owner(awaited_lock(thread));
    const Thread *owner = monitor_owner(thread->monitor);
    return owner && owner != thread ? owner->object : NULL;
}

// One that waits to be notified is in no deadlock, whoever has the monitor meanwhile.
static const Thread *blocking_thread(const Thread *thread, bool monitors_only) {
    bool blocked = thread->object && (thread->monitor ? thread->queue == QUEUE_ENTERING : !monitors_only);
    const Object *owner = blocked ? awaited_owner(thread) : NULL;
    return owner ? thread_of(owner) : NULL;
}

// As on HotSpot, a thread that waits for a deadlocked one is not counted.
static Value find_deadlocks(Thread *thread, bool monitors_only) {
    Handle first = thread->handles_top;
    world_stop();
    for (const Thread *start = threads.first; start && thread->handles_top - first < MOST_LOCKS;
         start = start->next) {
        const Thread *next = blocking_thread(start, monitors_only);
        for (uint32_t steps = 0; next && next != start && steps < threads.live; steps++)
            next = blocking_thread(next, monitors_only);
        if (next == start) handle_new(thread, start->object);
    }
    world_resume();
    return of_ref(thread->handles_top > first
                      ? native_array_of_handles(thread, known.Thread, first, thread->handles_top)
                      : NULL);
}

NATIVE(monitor_deadlocks) {
    return find_deadlocks(thread, true);
}

NATIVE(all_deadlocks) {
    return find_deadlocks(thread, false);
}

typedef struct {
    Thread *caller;
    int32_t depth; // Of the stack traces; negative for all.
    bool lists_monitors;
    Handle synchronizers, synchronizers_end; // All that have an owner.
    // While one thread is read:
    Frames frames;
    ARRAY(int32_t) lock_depths;
} Survey;

static void note_synchronizer(Object *object, void *context) {
    Survey *survey = context;
    if (synchronizer_owner(object) && survey->synchronizers_end - survey->synchronizers < MOST_LOCKS)
        survey->synchronizers_end = handle_new(survey->caller, object) + 1;
}

static void note_monitor(Object **slot, const Frame *locker, void *context) {
    Survey *survey = context;
    int32_t depth = 0;
    FOR_EACH_FRAME (frame, &((Frames){survey->frames.frame, (Frame *)locker}))
        depth += !frame->method->hidden;
    if (survey->lock_depths.count == MOST_LOCKS || (survey->depth >= 0 && depth >= survey->depth)) return;
    handle_new(survey->caller, *slot);
    ARRAY_PUSH(&survey->lock_depths, depth);
}

// What a ThreadInfo is made of, in the order of their handles.
enum { THREAD, LOCK, OWNER, TRACE, MONITORS, DEPTHS, SYNCHRONIZERS, PART_COUNT };

static void list_locks(Thread *thread, const Survey *survey, Handle parts, Handle monitors) {
    size_t count = survey->lock_depths.count;
    if (!(parts[MONITORS] = native_array_of_handles(thread, known.Object, monitors, monitors + count)) ||
        !(parts[DEPTHS] = array_new_of(thread, known_primitive('I'), (int64_t)count)))
        return;
    for (size_t i = 0; i < count; i++) ELEMENTS(int32_t, parts[DEPTHS])[i] = survey->lock_depths.items[i];
    Handle owned = thread->handles_top;
    for (Handle lock = survey->synchronizers; lock < survey->synchronizers_end; lock++)
        if (synchronizer_owner(*lock) == parts[THREAD]) handle_new(thread, *lock);
    parts[SYNCHRONIZERS] = native_array_of_handles(thread, known.Object, owned, thread->handles_top);
}

// NULL if there is no such thread.
static Object *describe_thread(Thread *thread, Survey *survey, int64_t id) {
    Handle parts = thread->handles_top;
    for (int i = 0; i < PART_COUNT; i++) handle_new(thread, NULL);
    Handle monitors = thread->handles_top;
    CodePoints points = {0};
    int64_t status = 0, blocked = 0, waited = 0;
    survey->lock_depths.count = 0;
    world_stop();
    const Thread *target = find(thread, id);
    if (target) {
        parts[THREAD] = target->object;
        parts[LOCK] = awaited_lock(target);
        parts[OWNER] = awaited_owner(target);
        status = thread_status(target);
        blocked = target->times_blocked;
        waited = target->times_waited;
        survey->frames = thread_frames(target, target->object);
        if (survey->lists_monitors) frames_visit_locks(target, survey->frames, note_monitor, survey);
        if (survey->depth) backtrace_collect(survey->frames, NULL, &points);
        if (survey->depth > 0) points.count = MIN(points.count, (size_t)survey->depth);
        backtrace_keep_classes(thread, &points);
    }
    world_resume();
    if (target && (parts[TRACE] = backtrace_elements(thread, &points)))
        list_locks(thread, survey, parts, monitors);
    free(points.items);
    Handle info = parts[SYNCHRONIZERS] ? native_instance(thread, "java/lang/management/ThreadInfo") : NULL;
    if (info)
        CALL(thread, object_class(*info), "<init>",
             "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
             "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
             of_ref(*info), of_ref(parts[THREAD]), of_int(status), of_ref(parts[LOCK]), of_ref(parts[OWNER]),
             of_int(blocked), of_int(UNKNOWN), of_int(waited), of_int(UNKNOWN), of_ref(parts[TRACE]),
             of_ref(parts[MONITORS]), of_ref(parts[DEPTHS]), of_ref(parts[SYNCHRONIZERS]));
    *parts = info ? *info : NULL;
    return handle_close(thread, parts);
}

static void describe_threads(Thread *thread, Survey *survey, Handle ids, Handle infos) {
    for (int32_t i = 0; i < MIN((*ids)->length, (*infos)->length) && !thread->exception; i++)
        native_store_new(thread, infos, (size_t)i,
                         describe_thread(thread, survey, ELEMENTS(int64_t, *ids)[i]));
    free(survey->lock_depths.items);
}

NATIVE(thread_infos) {
    describe_threads(thread, &(Survey){.caller = thread, .depth = args[1].i}, &args[0].ref, &args[2].ref);
    return NOTHING;
}

static Object *all_ids(Thread *thread) {
    Handle all = handle_new(thread, native_all_threads(thread, NULL).ref);
    Object *ids = *all ? array_new(thread, known.longs, (*all)->length) : NULL;
    for (int32_t i = 0; ids && i < ids->length; i++)
        ELEMENTS(int64_t, ids)[i] = FIELD(int64_t, element_load(*all, (size_t)i), offsets.Thread_tid);
    return ids;
}

NATIVE(dump_threads) {
    if (!args[0].ref && !(args[0].ref = all_ids(thread))) return NOTHING;
    Handle infos = native_array(thread, "java/lang/management/ThreadInfo", (size_t)args[0].ref->length);
    if (!*infos) return NOTHING;
    Survey survey = {.caller = thread,
                     .depth = args[3].i,
                     .lists_monitors = args[1].i,
                     .synchronizers = thread->handles_top,
                     .synchronizers_end = thread->handles_top};
    if (args[2].i) {
        heap_stop_world();
        heap_walk(note_synchronizer, &survey);
        world_resume();
    }
    describe_threads(thread, &survey, &args[0].ref, infos);
    return of_ref(*infos);
}

const Native THREAD_BEAN_NATIVES[] = {
    {.name = "sun/management/ThreadImpl"},
    {"getThreads", native_all_threads},
    {"getThreadInfo1", thread_infos},
    {"dumpThreads0", dump_threads},
    {"findMonitorDeadlockedThreads0", monitor_deadlocks},
    {"findDeadlockedThreads0", all_deadlocks},
    {"getThreadTotalCpuTime0", time_of_one},
    {"getThreadTotalCpuTime1", time_of_many},
    {"getThreadUserCpuTime0", user_time_of_one},
    {"getThreadUserCpuTime1", user_time_of_many},
    {"getThreadAllocatedMemory0", bytes_of_one},
    {"getThreadAllocatedMemory1", bytes_of_many},
    {"getTotalThreadAllocatedMemory", bytes_of_all},
    {"setThreadCpuTimeEnabled0", enable_times},
    {"setThreadAllocatedMemoryEnabled0", enable_bytes},
    {"resetPeakThreadCount0", reset_peak},
    {.name = "sun/management/VMManagementImpl"},
    {"isThreadCpuTimeEnabled", times_enabled},
    {"isThreadAllocatedMemoryEnabled", bytes_enabled},
    {"isThreadContentionMonitoringEnabled", native_nothing},
    {0},
};
