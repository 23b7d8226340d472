#include "vm/runtime/thread.h"

#include "vm/gc/heap.h"
#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"
#include "vm/runtime/release.h"
#include "vm/runtime/scheduler.h"
#include "vm/runtime/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_THREADS = 0xffff, // What a mark word can name.
    HANDLE_COUNT = 1 << 15,
    SMALLEST_STACK = 64 << 10,
    // C code that stops recursing at the limit still has this much in which to throw, collect and write a
    // dump.
    NATIVE_STACK_RESERVE = 256 << 10,
};

Threads threads;
_Thread_local Thread *thread_current;
static Thread *by_id[MAX_THREADS + 1];

typedef struct {
    Thread *thread;
    ThreadBody *body;
    size_t native_stack_size;
} Start;

void vm_fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("heapsift-vm: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    vm_exit(1);
}

void vm_exit(int status) {
    fflush(NULL);
    _exit(status);
}

static Thread *create(size_t stack_size) {
    size_t size = HANDLE_COUNT * sizeof(Object *) + stack_size + PADDING_FRAMES * sizeof(Frame);
    Object **memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    Thread *thread = memory_new(1, sizeof *thread);
    thread->mapped_size = size;
    thread->handles = thread->handles_top = memory;
    thread->handles_end = memory + HANDLE_COUNT;
    thread->stack = (Value *)thread->handles_end;
    thread->frames_end = (Frame *)((char *)memory + size) - PADDING_FRAMES;
    thread->summarized = thread->frames_end;
    thread->frame = thread->frames_end - 1;
    thread->frame->slots = thread->stack;
    thread->woken = true;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&thread->wakeup, &attributes);
    return thread;
}

static void destroy(Thread *thread) {
    munmap(thread->handles, thread->mapped_size);
    pthread_cond_destroy(&thread->wakeup);
    free(thread->deep_locks.items);
    free(thread->overwritten.items);
    free(thread->summaries.items);
    jni_locals_destroy(&thread->locals);
    free(thread);
}

static bool enlist(Thread *thread) {
    uint32_t id = 1;
    while (id <= MAX_THREADS && by_id[id]) id++;
    if (id > MAX_THREADS) return false;
    by_id[thread->id = id] = thread;
    thread->owner_bits = (uint64_t)id << MARK_OWNER_SHIFT;
    thread->hash_state = (uint32_t)(++threads.started + vm_options.seed * MAX_THREADS) * 0x9e3779b9U | 1;
    Thread **link = &threads.first;
    while (*link) link = &(*link)->next;
    *link = thread;
    threads.live++;
    threads.daemons += thread->daemon;
    threads.peak = MAX(threads.peak, threads.live);
    return true;
}

static void unlist(Thread *thread) {
    Thread **link = &threads.first;
    while (*link != thread) link = &(*link)->next;
    *link = thread->next;
    threads.allocated_by_ended += thread->allocated;
    by_id[thread->id] = NULL;
    threads.live--;
    threads.daemons -= thread->daemon;
    if (threads.live - threads.daemons <= 1) scheduler_announce(&threads);
}

static void *run(void *argument) {
    Start start = *(Start *)argument;
    free(argument);
    Thread *thread = thread_current = start.thread;
    thread->native_stack_limit = (char *)__builtin_frame_address(0) - start.native_stack_size;
    vm_lock();
    pthread_getcpuclockid(pthread_self(), &thread->processor_clock);
    scheduler_attach(thread);
    vm_unlock();

    start.body(thread);
    thread_leave_vm(thread);
    return NULL;
}

Thread *thread_join_vm(bool daemon) {
    Thread *thread = create(round_up(MAX(vm_options.stack_size, SMALLEST_STACK), 4096));
    if (!thread) return NULL;
    thread->daemon = daemon;
    pthread_attr_t attributes;
    void *stack = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack, &size);
        pthread_attr_destroy(&attributes);
    }
    thread->native_stack_limit = (char *)stack + MIN(size / 2, NATIVE_STACK_RESERVE);
    vm_lock();
    pthread_getcpuclockid(pthread_self(), &thread->processor_clock);
    bool listed = enlist(thread);
    if (listed) scheduler_attach(thread);
    vm_unlock();
    if (!listed) destroy(thread);
    return thread_current = listed ? thread : NULL;
}

void thread_leave_vm(Thread *thread) {
    vm_lock();
    heap_flush(thread);
    unlist(thread);
    scheduler_detach(thread);
    vm_unlock();
    destroy(thread);
    thread_current = NULL;
}

static bool spawn(Start start) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, start.native_stack_size + NATIVE_STACK_RESERVE);
    Start *argument = memory_new(1, sizeof start);
    *argument = start;
    pthread_t id;
    bool started = pthread_create(&id, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) free(argument);
    return started;
}

static bool launch(ThreadBody *body, size_t stack_size, Object *object, bool daemon) {
    stack_size = round_up(MAX(stack_size, SMALLEST_STACK), 4096);
    Thread *thread = create(stack_size);
    if (!thread) return false;
    thread->daemon = daemon;
    vm_lock();
    bool listed = enlist(thread),
         started = listed && spawn((Start){thread, body, MAX(stack_size, NATIVE_STACK_RESERVE)});
    if (started && object) thread_adopt(thread, object);
    if (listed && !started) unlist(thread);
    vm_unlock();
    if (!started) destroy(thread);
    return started;
}

bool thread_start_main(ThreadBody *body) {
    return launch(body, vm_options.stack_size, NULL, false);
}

void thread_start_service(ThreadBody *body) {
    if (!launch(body, 0, NULL, true)) vm_fatal("cannot start the collector's thread");
    threads.services++;
}

static void run_java_thread(Thread *thread) {
    CALL(thread, object_class(thread->object), "run", "()V", of_ref(thread->object));
    thread_finish(thread);
}

void thread_start(Thread *thread, Handle object, ThreadBody *body) {
    int64_t asked = FIELD(int64_t, thread_fields(*object), offsets.ThreadFields_stackSize);
    size_t stack_size = asked > 0 ? (size_t)asked : vm_options.stack_size;
    if (!launch(body ? body : run_java_thread, stack_size, *object,
                FIELD(bool, thread_fields(*object), offsets.ThreadFields_daemon)))
        throw_out_of_memory(thread, AREA_THREADS, stack_size);
}

void thread_adopt(Thread *thread, Object *object) {
    thread->object = thread->current = object;
    FIELD(int64_t, object, offsets.Thread_eetop) = thread->id;
    thread_set_status(thread, STATUS_RUNNABLE);
}

Thread *thread_of(const Object *object) {
    return by_id[FIELD(int64_t, object, offsets.Thread_eetop) & MAX_THREADS];
}

bool thread_is_visible(const Thread *thread) {
    return thread->object && thread_of(thread->object) && ref_load(thread->object, offsets.Thread_name) &&
           thread_fields(thread->object);
}

Thread *thread_with_id(uint32_t id) {
    return by_id[id];
}

static const Mount *virtual_mount(const Thread *thread) {
    const Mount *mount = thread->mount;
    while (mount && !mount->virtual_thread) mount = mount->outer;
    return mount;
}

Object *thread_carried(const Thread *thread) {
    const Mount *mount = virtual_mount(thread);
    return mount ? *mount->virtual_thread : NULL;
}

Frames thread_frames(const Thread *thread, const Object *object) {
    const Mount *mount = virtual_mount(thread);
    if (!mount) return thread_all_frames(thread);
    return object == thread->object ? (Frames){mount->entry, thread->frames_end}
                                    : (Frames){thread->frame, mount->entry};
}

// The scheduler's own code may wait for monitors too.
static bool call_blocker(Thread *thread, const char *method) {
    Handle pending = handle_new(thread, exception_take(thread));
    thread->calls_scheduler = true;
    const Class *blocker = loader_library_class(thread, "jdk/internal/misc/Blocker");
    bool result = blocker && CALL(thread, blocker, method, NULL, of_int(true)).i;
    thread->calls_scheduler = false;
    thread->exception = handle_close(thread, pending);
    return result;
}

bool thread_begin_keeping_carrier(Thread *thread) {
    return release->unmounts_in_monitors && virtual_mount(thread) && !thread->mount->pins &&
           !thread->calls_scheduler && call_blocker(thread, "begin");
}

void thread_end_keeping_carrier(Thread *thread, bool begun) {
    if (begun) call_blocker(thread, "end");
}

void thread_finish(Thread *thread) {
    if (thread->exception) {
        Object *uncaught = exception_take(thread);
        CALL(thread, known.Thread, "dispatchUncaughtException", NULL, of_ref(thread->object),
             of_ref(uncaught));
    }
    if (thread->exception)
        fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_name(object_class(exception_take(thread))).text, thread_name(thread).text);
    CALL(thread, known.Thread, "exit", NULL, of_ref(thread->object));
    exception_take(thread);

    monitor_enter(thread, thread->object);
    thread_set_status(thread, STATUS_TERMINATED);
    __atomic_store_n(&FIELD(int64_t, thread->object, offsets.Thread_eetop), 0, __ATOMIC_SEQ_CST);
    monitor_notify(thread, thread->object, true);
    monitor_exit(thread, thread->object);
}

void thread_await_others(Thread *thread) {
    vm_lock();
    while (threads.live - threads.daemons > 1) scheduler_await(thread, &threads);
    vm_unlock();
}

Name thread_name(const Thread *thread) {
    return string_to_name(thread->current ? ref_load(thread->current, offsets.Thread_name) : NULL);
}

ThreadStatus thread_status(const Thread *thread) {
    const Object *fields = thread->object ? thread_fields(thread->object) : NULL;
    return fields ? FIELD(int32_t, fields, offsets.ThreadFields_threadStatus) : STATUS_RUNNABLE;
}

void thread_set_status(Thread *thread, ThreadStatus status) {
    enum { ANY_WAIT = 0x80 };
    Object *fields = thread->object ? thread_fields(thread->object) : NULL;
    if (!fields) return;
    thread->times_blocked += status == STATUS_BLOCKED && thread_status(thread) != status;
    thread->times_waited += (status & ANY_WAIT) != 0;
    __atomic_store_n(&FIELD(int32_t, fields, offsets.ThreadFields_threadStatus), status, __ATOMIC_RELEASE);
}

bool thread_is_interrupted(const Thread *thread) {
    return __atomic_load_n(&FIELD(bool, thread->object, offsets.Thread_interrupted), __ATOMIC_SEQ_CST);
}

bool thread_check_interrupt(Thread *thread, const char *message) {
    if (!thread_is_interrupted(thread)) return true;
    __atomic_store_n(&FIELD(bool, thread->object, offsets.Thread_interrupted), false, __ATOMIC_SEQ_CST);
    return throw_wrapped(thread, "InterruptedException", message);
}

bool thread_check_native_stack(Thread *thread) {
    enum { HANDLES_FOR_ONE_CALL = 1024 };
    return ((const char *)__builtin_frame_address(0) > thread->native_stack_limit &&
            thread->handles_end - thread->handles_top > HANDLES_FOR_ONE_CALL) ||
           throw_stack_overflow(thread);
}

bool thread_check_native_reserve(Thread *thread) {
    return (const char *)__builtin_frame_address(0) > thread->native_stack_limit - NATIVE_STACK_RESERVE / 4 ||
           throw_stack_overflow(thread);
}
