// java.lang.Thread, and parking.
#include "vm/natives/natives.h"

#include "vm/runtime/monitor.h"

NATIVE(current_thread) {
    return of_ref(thread->object);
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

NATIVE(sleep_millis) {
    if (args[0].j < 0) return THROW("IllegalArgumentException", "timeout value is negative");
    int64_t deadline = clock_deadline(args[0].j, NANOS_PER_MILLI);
    vm_lock();
    thread_set_status(thread, STATUS_SLEEPING);
    while (!thread_is_interrupted(thread) && clock_uptime() < deadline) scheduler_wait(thread, deadline);
    thread_set_status(thread, STATUS_RUNNABLE);
    vm_unlock();
    thread_check_interrupt(thread, "sleep interrupted");
    return NOTHING;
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
    vm_lock();
    thread_set_status(thread, time ? STATUS_TIMED_PARKED : STATUS_PARKED);
    while (!thread->permit && !thread_is_interrupted(thread) && clock_uptime() < deadline)
        scheduler_wait(thread, deadline);
    thread->permit = false;
    thread_set_status(thread, STATUS_RUNNABLE);
    vm_unlock();
    return NOTHING;
}

// Counts the Java threads, and lists as many as the array has room for.
static int32_t list_threads(Object *array) {
    int32_t count = 0;
    vm_lock();
    for (const Thread *thread = threads.first; thread; thread = thread->next)
        if (thread->object && count++ < array->length)
            element_store(array, (size_t)count - 1, thread->object);
    vm_unlock();
    return count;
}

NATIVE(all_threads) {
    for (int32_t count = 0;;) {
        Object *array = array_new_of(thread, known.Thread, count);
        if (!array || (count = list_threads(array)) == array->length) return of_ref(array);
    }
}

// The group "main" of the first thread that has one.
static Object *default_group(void) {
    const Thread *thread = threads.first;
    while (!thread->object || !native_get(thread->object, "group").ref) thread = thread->next;
    return native_get(thread->object, "group").ref;
}

void native_adopt_thread(Thread *thread, Object *given_group, const char *name) {
    enum { NORMAL_PRIORITY = 5 };
    vm_lock();
    Handle group = handle_new(thread, given_group ? given_group : default_group());
    vm_unlock();
    Handle object = native_instance(thread, "java/lang/Thread");
    Object *text = object ? string_new(thread, name) : NULL;
    if (!thread->exception) {
        // The constructor takes its defaults from the current thread, which is the object itself.
        thread_adopt(thread, *object);
        FIELD(int32_t, *object, offsets.Thread_priority) = NORMAL_PRIORITY;
        CALL(thread, known.Thread, "<init>",
             name ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
                  : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V",
             of_ref(*object), of_ref(*group), of_ref(text));
        FIELD(bool, *object, offsets.Thread_daemon) = thread->daemon;
    }
    if (!thread->exception)
        CALL(thread, known.ThreadGroup, "add", "(Ljava/lang/Thread;)V", of_ref(*group), of_ref(*object));
    handle_close(thread, group);
}

const Native THREAD_NATIVES[] = {
    {.name = "java/lang/Thread"},
    {"currentThread", current_thread},
    {"start0", start},
    {"isAlive", is_alive},
    {"yield", yield},
    {"sleep", sleep_millis},
    {"holdsLock", holds_lock},
    {"interrupt0", interrupt},
    {"getThreads", all_threads},
    // As on HotSpot for Linux, priorities and interrupt events have no effect.
    {"setPriority0", native_nothing},
    {"clearInterruptEvent", native_nothing},
    {"setNativeName", native_nothing},
    {.name = "jdk/internal/misc/Unsafe"},
    {"park", park},
    {"unpark", unpark},
    {0},
};
