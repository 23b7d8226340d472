// Who runs when: waiting, safepoints, the clocks, and the turns that threads take in deterministic mode.
//
// A thread is either running, and may touch the heap, or safe: waiting or in a system call. One lock guards
// the VM's shared state. It is held only briefly, and never across a call that may collect, except
// scheduler_wait.
#pragma once

#include "vm/runtime/thread.h"

#define NO_DEADLINE INT64_MAX
enum { NANOS_PER_MILLI = 1000000, NANOS_PER_SECOND = 1000000000 };
#define DETERMINISTIC_EPOCH ((int64_t)1577836800 * NANOS_PER_SECOND)

void scheduler_start(void);
void vm_lock(void);
void vm_unlock(void);

// With the lock held. A wait ends on a wake, at the deadline, or for no reason, so callers loop.
void scheduler_wait(Thread *thread, int64_t deadline);
void scheduler_wake(Thread *thread);
void scheduler_await(Thread *thread, const void *event);
void scheduler_announce(const void *event);

// With the lock held: a listed thread begins to run, and stops for good.
void scheduler_attach(Thread *thread);
void scheduler_detach(Thread *thread);

// These two bracket native code, or a system call that may block. No object may be touched between them.
void scheduler_begin_blocking(void);
void scheduler_end_blocking(void);
// Between those two, in deterministic mode: gives up the turn until one of the descriptors is ready, or as
// scheduler_wait does.
void scheduler_await_descriptors(Thread *thread, const struct pollfd *descriptors, size_t count,
                                 int64_t deadline);
// The program deals with another process. From now on, when all threads wait, time passes as it does for
// that.
void scheduler_follow_real_time(void);

// Called when thread->poll is set, at a place where the thread's frames can be scanned.
void scheduler_poll(Thread *thread);
void scheduler_yield(Thread *thread);
// Counts work that involves no polls against the thread's turn, in deterministic mode.
void scheduler_charge(Thread *thread, size_t polls);
// For a collector's thread, between two slices of its work.
void scheduler_offer(Thread *thread);

// Between these two every other thread is safe, and the caller holds the lock. Another thread may stop the
// world, and collect, before the first returns.
void world_stop(void);
void world_resume(void);

// Nanoseconds since the VM started, and since 1970.
int64_t clock_uptime(void);
int64_t clock_wall(void);
// An uptime for scheduler_wait, `count` units of `unit` nanoseconds from now. It saturates.
int64_t clock_deadline(int64_t count, int64_t unit);
// In deterministic mode time passes only when someone says that work was done. Otherwise this does nothing.
void clock_spend(int64_t nanoseconds);
