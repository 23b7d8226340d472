// java.lang.Thread, parking, and signals.
#include "vm/natives/natives.h"

#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"

#include <fcntl.h>
#include <signal.h>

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

// A handler can do next to nothing, so it passes the signal's number to a thread.
static int signal_pipe[2];

static void forward_signal(int number) {
    int error = errno;
    if (write(signal_pipe[1], &(char){(char)number}, 1) < 0) errno = error;
}

static void dispatch_signals(Thread *thread) {
    for (char number; BLOCKING(read(signal_pipe[0], &number, 1)) == 1; exception_take(thread)) {
        const Class *class = loader_library_class(thread, "jdk/internal/misc/Signal");
        if (class) CALL(thread, class, "dispatch", NULL, of_int(number));
    }
}

static bool open_signal_pipe(void) {
    // A signal comes at no fixed point of a run, so deterministic mode leaves signals to the operating
    // system.
    return !vm_options.deterministic && (signal_pipe[1] || pipe2(signal_pipe, O_CLOEXEC) == 0);
}

void natives_start_signal_thread(Thread *thread, Handle group) {
    Handle object = open_signal_pipe() ? native_instance(thread, "java/lang/Thread") : NULL;
    Object *name = object ? string_new(thread, "Signal Dispatcher") : NULL;
    if (!name) return;
    CALL(thread, known.Thread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", of_ref(*object),
         of_ref(*group), of_ref(name));
    FIELD(bool, *object, offsets.Thread_daemon) = true;
    if (!thread->exception)
        CALL(thread, known.ThreadGroup, "add", "(Ljava/lang/Thread;)V", of_ref(*group), of_ref(*object));
    if (!thread->exception) thread_start(thread, object, dispatch_signals);
}

NATIVE(find_signal) {
    Symbol name = string_to_symbol(args[0].ref);
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(sigabbrev_np(number), name) == 0) return of_int(number);
    return of_int(-1);
}

// Handlers are numbered: 0 is the default, 1 ignores, 2 is Java's, and -1 means refused.
NATIVE(handle_signal) {
    void (*const HANDLERS[])(int) = {SIG_DFL, SIG_IGN, forward_signal};
    int number = args[0].i;
    struct sigaction old;
    if ((uint64_t)args[1].j >= COUNT_OF(HANDLERS) || !open_signal_pipe() ||
        sigaction(number, NULL, &old) != 0)
        return of_int(-1);
    // Under nohup, a signal that would end the VM stays ignored.
    if (old.sa_handler == SIG_IGN && (number == SIGHUP || number == SIGINT || number == SIGTERM))
        return of_int(1);
    if (sigaction(number, &(struct sigaction){.sa_handler = HANDLERS[args[1].j], .sa_flags = SA_RESTART},
                  NULL) != 0)
        return of_int(-1);
    return of_int(old.sa_handler == forward_signal ? 2 : old.sa_handler == SIG_IGN);
}

NATIVE(raise_signal) {
    raise(args[0].i);
    return NOTHING;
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
    {.name = "jdk/internal/misc/Signal"},
    {"findSignal0", find_signal},
    {"handle0", handle_signal},
    {"raise0", raise_signal},
    {0},
};
