// The invariant: while a thread is queued to enter a monitor, either its object is marked contended or a
// thread that has been woken for it is on its way. The queues and that mark change only under the VM lock.
#include "vm/runtime/monitor.h"

#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

enum { QUEUE_COUNT = 1024, SPINS = 200 };

// Objects move, so a queue is chosen by identity hash. Each is first in, first out.
static Thread *queues[QUEUE_COUNT];

static Thread **queue_of(Thread *thread, Object *object) {
    return &queues[object_hash(thread, object) % QUEUE_COUNT];
}

static void enqueue(Thread *thread) {
    Thread **link = queue_of(thread, thread->monitor);
    while (*link) link = &(*link)->next_in_queue;
    thread->next_in_queue = NULL;
    *link = thread;
}

static void dequeue(Thread *thread, Thread *member) {
    Thread **link = queue_of(thread, member->monitor);
    while (*link != member) link = &(*link)->next_in_queue;
    *link = member->next_in_queue;
    member->queue = QUEUE_NONE;
}

static Thread *next_queued(Thread *member, const Object *object, unsigned queue) {
    while (member && (member->monitor != object || member->queue != queue)) member = member->next_in_queue;
    return member;
}

static uint64_t mark_of(const Object *object) {
    return __atomic_load_n(&object->mark, __ATOMIC_RELAXED);
}

bool monitor_is_held(const Thread *thread, const Object *object) {
    return (mark_of(object) & MARK_OWNER) == thread->owner_bits;
}

Thread *monitor_owner(const Object *object) {
    return thread_with_id((uint32_t)((mark_of(object) & MARK_OWNER) >> MARK_OWNER_SHIFT));
}

// With the lock held: takes thread->monitor.
static void acquire(Thread *thread) {
    while (!monitor_try_enter(thread, thread->monitor)) {
        if (!(__atomic_fetch_or(&thread->monitor->mark, MARK_CONTENDED, __ATOMIC_SEQ_CST) & MARK_OWNER))
            continue;
        thread_set_status(thread, STATUS_BLOCKED);
        thread->queue = QUEUE_ENTERING;
        enqueue(thread);
        while (thread->queue != QUEUE_NONE) scheduler_wait(thread, NO_DEADLINE);
    }
    thread_set_status(thread, STATUS_RUNNABLE);
}

// With the lock held.
static void release(Thread *thread, Object *object) {
    __atomic_fetch_and(&object->mark, ~(MARK_OWNER | MARK_REENTRIES), __ATOMIC_SEQ_CST);
    Thread *heir = next_queued(*queue_of(thread, object), object, QUEUE_ENTERING);
    if (!heir || !next_queued(heir->next_in_queue, object, QUEUE_ENTERING))
        __atomic_fetch_and(&object->mark, ~MARK_CONTENDED, __ATOMIC_SEQ_CST);
    if (!heir) return;
    dequeue(thread, heir);
    scheduler_wake(heir);
}

Object *monitor_enter_slowly(Thread *thread, Object *object) {
    if (monitor_is_held(thread, object)) {
        if ((mark_of(object) & MARK_REENTRIES) == MARK_REENTRIES)
            ARRAY_PUSH(&thread->deep_locks, object);
        else
            __atomic_fetch_add(&object->mark, MARK_REENTRY_ONE, __ATOMIC_RELAXED);
        return object;
    }
    for (int spin = 0; spin < SPINS && !vm_options.deterministic; spin++)
        if (monitor_try_enter(thread, object)) return object;
    Handle kept = handle_new(thread, object);
    bool keeps_carrier = thread_begin_keeping_carrier(thread);
    vm_lock();
    thread->monitor = handle_close(thread, kept);
    acquire(thread);
    kept = handle_new(thread, thread->monitor);
    thread->monitor = NULL;
    vm_unlock();
    thread_end_keeping_carrier(thread, keeps_carrier);
    return handle_close(thread, kept);
}

static bool leave_deep_lock(Thread *thread, const Object *object) {
    for (size_t i = thread->deep_locks.count; i--;) {
        if (thread->deep_locks.items[i] != object) continue;
        thread->deep_locks.items[i] = thread->deep_locks.items[--thread->deep_locks.count];
        return true;
    }
    return false;
}

bool monitor_exit_slowly(Thread *thread, Object *object) {
    if (!monitor_is_held(thread, object)) return false;
    uint64_t reentries = mark_of(object) & MARK_REENTRIES;
    if (reentries == MARK_REENTRIES && leave_deep_lock(thread, object)) return true;
    if (reentries) {
        __atomic_fetch_sub(&object->mark, MARK_REENTRY_ONE, __ATOMIC_RELAXED);
        return true;
    }
    vm_lock();
    release(thread, object);
    vm_unlock();
    return true;
}

static bool check_owner(Thread *thread, const Object *object) {
    return monitor_is_held(thread, object) ||
           throw_new(thread, "IllegalMonitorStateException", "current thread is not owner");
}

void monitor_wait(Thread *thread, Handle object, int64_t millis) {
    if (!check_owner(thread, *object) || !thread_check_interrupt(thread, NULL)) return;
    int64_t deadline = millis ? clock_deadline(millis, NANOS_PER_MILLI) : NO_DEADLINE;
    bool keeps_carrier = thread_begin_keeping_carrier(thread);
    uint64_t reentries = mark_of(*object) & MARK_REENTRIES;
    vm_lock();
    thread->monitor = *object;
    thread->queue = QUEUE_WAITING;
    enqueue(thread);
    thread_set_status(thread, millis ? STATUS_TIMED_WAITING : STATUS_WAITING);
    release(thread, *object);
    while (thread->queue == QUEUE_WAITING && !thread_is_interrupted(thread) && clock_uptime() < deadline)
        scheduler_wait(thread, deadline);
    bool notified = thread->queue != QUEUE_WAITING;
    if (!notified) dequeue(thread, thread);
    while (thread->queue != QUEUE_NONE) scheduler_wait(thread, NO_DEADLINE);
    acquire(thread);
    thread->monitor = NULL;
    vm_unlock();
    __atomic_fetch_or(&(*object)->mark, reentries, __ATOMIC_RELAXED);
    thread_end_keeping_carrier(thread, keeps_carrier);
    // A thread that was both notified and interrupted returns normally, so that no notification is lost.
    if (!notified) thread_check_interrupt(thread, NULL);
}

void monitor_notify(Thread *thread, Object *object, bool all) {
    // An object that was never hashed was never waited on.
    if (!check_owner(thread, object) || !(mark_of(object) >> MARK_HASH_SHIFT)) return;
    vm_lock();
    for (Thread *member = *queue_of(thread, object); (member = next_queued(member, object, QUEUE_WAITING));) {
        member->queue = QUEUE_ENTERING;
        thread_set_status(member, STATUS_BLOCKED);
        __atomic_fetch_or(&object->mark, MARK_CONTENDED, __ATOMIC_SEQ_CST);
        if (!all) break;
    }
    vm_unlock();
}
