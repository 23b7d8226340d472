// Java threads. Each is an operating system thread with a Java stack, an allocation buffer and handles.
#pragma once

#include "base/memory.h"
#include "vm/runtime/class.h"
#include "vm/runtime/jni_refs.h"

#include <poll.h>
#include <pthread.h>

// Slots grow up from the bottom of the Java stack, and these records grow down from its top. A callee's first
// slots are the caller's last, where it put the arguments.
typedef struct {
    const Step *pc;
    Value *slots;
    Method *method; // NULL where C code called into Java.
} Frame;

// A run of frames, from the innermost up to the one after the outermost.
typedef struct {
    Frame *frame, *frames_end;
} Frames;

// A continuation that is running on a thread.
typedef struct Mount {
    struct Mount *outer;
    Frame *entry;          // That of Continuation.enterSpecial, whose first slot has the continuation.
    Handle virtual_thread; // NULL if it is that of none.
    uint32_t monitors;     // What the thread held before.
    uint32_t pins;
    bool resuming, yielded;
} Mount;

// This many zeroed records follow frames_end, so that as many can be read from any frame without a check.
enum { PADDING_FRAMES = 16 };

// The values of Thread.threadStatus.
typedef enum {
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x5,
    STATUS_SLEEPING = 0xe1,
    STATUS_WAITING = 0x191,
    STATUS_TIMED_WAITING = 0x1a1,
    STATUS_PARKED = 0x291,
    STATUS_TIMED_PARKED = 0x2a1,
    STATUS_BLOCKED = 0x401,
} ThreadStatus;

typedef struct Loading {
    Loader *loader;
    Symbol name;
    struct Loading *outer;
} Loading;

// Of a frame and those outward from it, for gc/history.h.
typedef struct {
    uint32_t list;       // An index into history_links.
    Symbol only_package; // That of all the list's frames, or NULL.
} Summary;

struct Thread {
    bool poll;                     // The thread is to call scheduler_poll soon.
    char *buffer_top, *buffer_end; // The end is kept at the top while every allocation is to be seen.
    uint64_t owner_bits;           // Its id as it stands in a mark word.
    Frame *frame, *frames_end;
    Object *exception, *object; // A collector's thread has no java.lang.Thread.
    Object *current;            // The same, or the virtual thread that it carries.
    uint32_t monitors;          // How many entries into monitors it has not yet left.

    Object **handles, **handles_top, **handles_end;
    Value *stack;
    char *buffer_limit;
    size_t buffer_size;
    ARRAY(Object *) overwritten; // What the snapshot barrier has reported.
    const Frame *summarized;     // The frames from here outward are as they were when `summaries` was filled.
    ARRAY(Summary) summaries;    // For each frame, outermost first.
    size_t mapped_size;
    const char *native_stack_limit;
    Loading *loading; // The classes whose supertypes it is loading.
    uint32_t id, hash_state;
    bool daemon;
    bool transforming; // It runs an agent's transformer.
    Mount *mount;      // The innermost.
    Object *scoped_values;
    bool calls_scheduler;
    int64_t allocated; // In bytes, with all of its buffer.
    JniLocals locals;
    unsigned critical_regions; // Of JNI.

    // The rest is guarded by the VM lock.
    Thread *next;
    pthread_cond_t wakeup;
    bool woken, permit;
    int64_t deadline;
    const void *awaited;
    const struct pollfd *descriptors; // In deterministic mode: those that it waits for.
    size_t descriptor_count;
    uint32_t quantum, turn_length; // In deterministic mode: the polls left in its turn, and in all.
    Object *monitor;               // The one that it is entering or waiting on.
    enum { QUEUE_NONE, QUEUE_ENTERING, QUEUE_WAITING } queue;
    Thread *next_in_queue;
    int64_t times_blocked, times_waited;
    clockid_t processor_clock;  // 0 until it runs.
    ARRAY(Object *) deep_locks; // One entry for each entry that a mark word could not count.
};

typedef struct {
    Thread *first; // In the order of their start.
    uint32_t live, daemons, peak;
    uint32_t services; // The collector's, which count among the others.
    uint64_t started;
    int64_t allocated_by_ended;
} Threads;

extern Threads threads;
// For the snapshot barrier alone, which is called from places that have no Thread at hand.
extern _Thread_local Thread *thread_current;

_Noreturn void vm_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Ends the process. Nothing is buffered, and other threads are still running, so no exit handlers run.
_Noreturn void vm_exit(int status);

// A handle lasts until the native method returns, or until its scope is closed.
static inline Handle handle_new(Thread *thread, Object *object) {
    if (thread->handles_top == thread->handles_end) vm_fatal("out of handles");
    *thread->handles_top = object;
    return thread->handles_top++;
}

// Releases this handle and all that came after it, and returns its object.
static inline Object *handle_close(Thread *thread, Handle first) {
    thread->handles_top = first;
    return *first;
}

// Visits the Java frames of a thread that is stopped or is the caller, or of Frames, innermost first.
#define FOR_EACH_FRAME(frame_, thread)                                                                       \
    for (Frame * (frame_) = (thread)->frame; (frame_) < (thread)->frames_end; (frame_)++)                    \
        if ((frame_)->method)

static inline Frames thread_all_frames(const Thread *thread) {
    return (Frames){thread->frame, thread->frames_end};
}

// The virtual thread that has frames on the thread's stack, or NULL.
Object *thread_carried(const Thread *thread);
// The frames that belong to its own java.lang.Thread, or to the virtual thread that it carries.
Frames thread_frames(const Thread *thread, const Object *object);

// Where a platform thread has its group, priority, status and the like. NULL early in its constructor.
static inline Object *thread_fields(const Object *object) {
    return offsets.Thread_holder ? ref_load(object, offsets.Thread_holder) : (Object *)object;
}

typedef void ThreadBody(Thread *thread);

// Starts the first thread. The body never returns.
bool thread_start_main(ThreadBody *body);
// Starts a daemon that runs no Java code, but takes part in safepoints and turns.
void thread_start_service(ThreadBody *body);
// Thread.start. A NULL body runs the object's own run method.
void thread_start(Thread *thread, Handle object, ThreadBody *body);
// Makes the calling thread, which native code has started, a running one of the VM; or returns NULL.
Thread *thread_join_vm(bool daemon);
// The calling thread stops being one of the VM.
void thread_leave_vm(Thread *thread);
// Binds a thread to its java.lang.Thread.
void thread_adopt(Thread *thread, Object *object);
// Reports an uncaught exception and wakes those who join the thread.
void thread_finish(Thread *thread);
// Waits until no other thread is left but daemons.
void thread_await_others(Thread *thread);
// With the VM lock held: the live thread of a java.lang.Thread, or NULL.
Thread *thread_of(const Object *object);
// Whether Java code may be shown it: it has been constructed, and has not ended.
bool thread_is_visible(const Thread *thread);
// With the VM lock held: the thread with this id, or NULL.
Thread *thread_with_id(uint32_t id);
// These bracket a wait in or for a monitor. Where programs count on a virtual thread to give up its carrier
// then, the scheduler is asked for a spare one. They may collect, but never throw.
bool thread_begin_keeping_carrier(Thread *thread);
void thread_end_keeping_carrier(Thread *thread, bool begun);
Name thread_name(const Thread *thread);
ThreadStatus thread_status(const Thread *thread);
void thread_set_status(Thread *thread, ThreadStatus status);
bool thread_is_interrupted(const Thread *thread);
// If the thread is interrupted, clears that and throws InterruptedException.
bool thread_check_interrupt(Thread *thread, const char *message);
// False, with StackOverflowError thrown, if C code should recurse no deeper.
bool thread_check_native_stack(Thread *thread);
// The same a little deeper, for the walk that initializes supertypes. A failure there is for good, so only a
// very deep hierarchy may cause one, and not a caller that is close to the limit.
bool thread_check_native_reserve(Thread *thread);
