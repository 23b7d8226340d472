// Monitors. The owner and the count live in the mark word; threads that block queue in a table on the side.
#pragma once

#include "vm/runtime/thread.h"

Object *monitor_enter_slowly(Thread *thread, Object *object);
bool monitor_exit_slowly(Thread *thread, Object *object);

static inline bool monitor_try_enter(const Thread *thread, Object *object) {
    uint64_t mark = __atomic_load_n(&object->mark, __ATOMIC_RELAXED);
    return !(mark & MARK_OWNER) &&
           __atomic_compare_exchange_n(&object->mark, &mark, mark | thread->owner_bits, false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

// Returns the object, which may have moved.
static inline Object *monitor_enter(Thread *thread, Object *object) {
    thread->monitors++;
    return monitor_try_enter(thread, object) ? object : monitor_enter_slowly(thread, object);
}

// False if the thread is not the owner. Never throws or collects.
static inline bool monitor_exit(Thread *thread, Object *object) {
    uint64_t mark = __atomic_load_n(&object->mark, __ATOMIC_RELAXED);
    bool left = ((mark & (MARK_OWNER | MARK_REENTRIES | MARK_CONTENDED)) == thread->owner_bits &&
                 __atomic_compare_exchange_n(&object->mark, &mark, mark & ~MARK_OWNER, false,
                                             __ATOMIC_RELEASE, __ATOMIC_RELAXED)) ||
                monitor_exit_slowly(thread, object);
    thread->monitors -= left;
    return left;
}

bool monitor_is_held(const Thread *thread, const Object *object);
// With the lock held: its owner, or NULL.
Thread *monitor_owner(const Object *object);
void monitor_wait(Thread *thread, Handle object, int64_t millis);
void monitor_notify(Thread *thread, Object *object, bool all);
