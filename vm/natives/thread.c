// java.lang.Thread, and parking.
#include "vm/natives/natives.h"

#include "vm/runtime/monitor.h"
#include "vm/runtime/release.h"

NATIVE(current_thread) {
    return of_ref(thread->current);
}

NATIVE(start) {
    thread_start(thread, &args[0].ref, NULL);
    return NOTHING;
}

NATIVE(is_alive) {
    return of_int(__atomic_load_n(&FIELD(int64_t, args[0].ref, offsets.Thread_eetop), __ATOMIC_SEQ_CST) != 0);
}

NATIVE(yield) {
    scheduler_yield(thread);
    return NOTHING;
}

static Value sleep_for(Thread *thread, int64_t count, int64_t unit) {
    if (count < 0) return THROW("IllegalArgumentException", "timeout value is negative");
    int64_t deadline = clock_deadline(count, unit);
    vm_lock();
    thread_set_status(thread, STATUS_SLEEPING);
    while (!thread_is_interrupted(thread) && clock_uptime() < deadline) scheduler_wait(thread, deadline);
    thread_set_status(thread, STATUS_RUNNABLE);
    vm_unlock();
    thread_check_interrupt(thread, "sleep interrupted");
    return NOTHING;
}

NATIVE(sleep_millis) {
    return sleep_for(thread, args[0].j, NANOS_PER_MILLI);
}

NATIVE(sleep_nanos) {
    return sleep_for(thread, args[0].j, 1);
}

// Java code counts ids up from that of the first thread, which is the caller.
NATIVE(next_id_address) {
    int64_t *counter = native_memory_resize(NULL, sizeof *counter);
    if (!counter) memory_exhausted(sizeof *counter);
    *counter = FIELD(int64_t, thread->object, offsets.Thread_tid) + 1;
    return of_address(counter);
}

NATIVE(holds_lock) {
    return args[0].ref ? of_int(monitor_is_held(thread, args[0].ref)) : THROW_NULL_POINTER();
}

static Value give_permit(const Object *object) {
    vm_lock();
    Thread *target = object ? thread_of(object) : NULL;
    if (target) {
        target->permit = true;
        scheduler_wake(target);
    }
    vm_unlock();
    return NOTHING;
}

NATIVE(interrupt) {
    return give_permit(args[0].ref);
}

NATIVE(unpark) {
    return give_permit(args[1].ref);
}

NATIVE(park) {
    bool absolute = args[1].i;
    int64_t time = args[2].j;
    int64_t deadline = absolute
                           ? clock_deadline(MAX(time, 0) - clock_wall() / NANOS_PER_MILLI, NANOS_PER_MILLI)
                       : time ? clock_deadline(time, 1)
                              : NO_DEADLINE;
    bool keeps_carrier = thread_begin_keeping_carrier(thread);
    vm_lock();
    thread_set_status(thread, time ? STATUS_TIMED_PARKED : STATUS_PARKED);
    while (!thread->permit && !thread_is_interrupted(thread) && clock_uptime() < deadline)
        scheduler_wait(thread, deadline);
    // The permit may be meant for the wait that the call to the scheduler prepares.
    if (!thread->calls_scheduler) thread->permit = false;
    thread_set_status(thread, STATUS_RUNNABLE);
    vm_unlock();
    thread_end_keeping_carrier(thread, keeps_carrier);
    return NOTHING;
}

// Counts the Java threads, and lists as many as the array has room for.
static int32_t list_threads(Object *array) {
    int32_t count = 0;
    vm_lock();
    for (const Thread *thread = threads.first; thread; thread = thread->next)
        if (thread_is_visible(thread) && count++ < array->length)
            element_store(array, (size_t)count - 1, thread->object);
    vm_unlock();
    return count;
}

Value native_all_threads(Thread *thread, __attribute__((unused)) Value *args) {
    for (int32_t count = 0;;) {
        Object *array = array_new_of(thread, known.Thread, count);
        if (!array || (count = list_threads(array)) == array->length) return of_ref(array);
    }
}

static Object *group_of(const Thread *thread) {
    return thread_is_visible(thread) ? ref_load(thread_fields(thread->object), offsets.ThreadFields_group)
                                     : NULL;
}

// The group "main" of the first thread that has one.
static Object *default_group(void) {
    vm_lock();
    const Thread *thread = threads.first;
    while (!group_of(thread)) thread = thread->next;
    Object *group = group_of(thread);
    vm_unlock();
    return group;
}

static void construct(Thread *thread, Handle object, Handle group, const char *name) {
    Object *text = string_new(thread, name);
    if (!thread->exception)
        CALL(thread, known.Thread, "<init>",
             name ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
                  : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V",
             of_ref(*object), of_ref(*group), of_ref(text));
}

static void tell_group(Thread *thread, Object *object) {
    if (!thread->exception && release_rename(release->members, "ThreadGroup", "add", "add"))
        CALL(thread, known.ThreadGroup, "add", "(Ljava/lang/Thread;)V",
             of_ref(ref_load(thread_fields(object), offsets.ThreadFields_group)), of_ref(object));
}

static void describe_self(Thread *thread) {
    enum { NORMAL_PRIORITY = 5 };
    Object *fields = thread_fields(thread->object);
    if (!fields) return;
    FIELD(int32_t, fields, offsets.ThreadFields_priority) = NORMAL_PRIORITY;
    FIELD(bool, fields, offsets.ThreadFields_daemon) = thread->daemon;
    thread_set_status(thread, STATUS_RUNNABLE);
}

void native_become_thread(Thread *thread, Object *given_group, const char *name) {
    Handle group = handle_new(thread, given_group ? given_group : default_group()),
           object = native_instance(thread, "java/lang/Thread");
    if (object) {
        // The constructor either takes its defaults from the current thread, which is the object itself, or
        // only makes the place for them.
        thread_adopt(thread, *object);
        describe_self(thread);
        construct(thread, object, group, name);
        describe_self(thread);
    }
    handle_close(thread, group);
}

void native_adopt_thread(Thread *thread, Object *group, const char *name) {
    native_become_thread(thread, group, name);
    tell_group(thread, thread->object);
}

void natives_start_daemon(Thread *thread, Handle group, const char *name, ThreadBody *body) {
    Handle object = native_instance(thread, "java/lang/Thread");
    if (object) construct(thread, object, group, name);
    if (thread->exception) return;
    FIELD(bool, thread_fields(*object), offsets.ThreadFields_daemon) = true;
    tell_group(thread, *object);
    if (!thread->exception) thread_start(thread, object, body);
}

const Native THREAD_NATIVES[] = {
    {.name = "java/lang/Thread"},
    {"currentThread", current_thread},
    {"start0", start},
    {"isAlive", is_alive},
    {"yield", yield},
    {"sleep", sleep_millis},
    {"sleepNanos0", sleep_nanos},
    {"holdsLock", holds_lock},
    {"interrupt0", interrupt},
    {"getThreads", native_all_threads},
    {"getAllThreads", native_all_threads},
    {"getNextThreadIdOffset", next_id_address},
    // As on HotSpot for Linux, priorities and interrupt events have no effect.
    {"setPriority0", native_nothing},
    {"clearInterruptEvent", native_nothing},
    {"setNativeName", native_nothing},
    {.name = "jdk/internal/misc/Unsafe"},
    {"park", park},
    {"unpark", unpark},
    {0},
};
