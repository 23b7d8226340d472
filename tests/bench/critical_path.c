// Linked into a copy of heapsift, this runs all tasks on one thread and times each. At exit it prints the CPU
// seconds of all work, and of its critical path: what would remain with any number of cores. Their ratio is a
// bound on the gain, since it leaves out waiting and the contest for memory.
#include "base/memory.h"
#include "base/turns.h"
#include "base/workers.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

// The linker's --wrap sends calls of a function to its wrapper.
#define WRAPPED(name, ...)                                                                                   \
    void real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                  \
    void timed_##name(__VA_ARGS__) __asm__("__wrap_" #name)
WRAPPED(workers_run, unsigned threads, size_t tasks, WorkerTask *run, void *context);
WRAPPED(turns_wait, Turns *turns, size_t task);
WRAPPED(turns_pass, Turns *turns);
WRAPPED(store_lock, void *store);
WRAPPED(store_unlock, void *store);
bool timed_store_try_lock(void *store) __asm__("__wrap_store_try_lock");

// What only one task can hold at a time.
typedef struct {
    const void *address;
    unsigned depth;
    double seconds;
} Lock;

static ARRAY(Lock) locks;
static double shared_seconds; // the work that other cores could have done

static double work_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double path_clock(void) {
    return work_clock() - shared_seconds;
}

static Lock *find_lock(const void *address) {
    for (size_t i = 0; i < locks.count; i++)
        if (locks.items[i].address == address) return &locks.items[i];
    ARRAY_PUSH(&locks, (Lock){.address = address});
    return &locks.items[locks.count - 1];
}

static void enter(const void *address) {
    Lock *lock = find_lock(address);
    if (lock->depth++ == 0) lock->seconds -= path_clock();
}

// A lock may have been taken where the linker does not see the call.
static void leave(const void *address) {
    Lock *lock = find_lock(address);
    if (lock->depth > 0 && --lock->depth == 0) lock->seconds += path_clock();
}

void timed_turns_wait(Turns *turns, size_t task) {
    real_turns_wait(turns, task);
    enter(turns);
}

void timed_turns_pass(Turns *turns) {
    leave(turns);
    real_turns_pass(turns);
}

void timed_store_lock(void *store) {
    real_store_lock(store);
    enter(store);
}

// On one thread the lock is always free.
bool timed_store_try_lock(void *store) {
    timed_store_lock(store);
    return true;
}

void timed_store_unlock(void *store) {
    leave(store);
    real_store_unlock(store);
}

// Tasks take at least as long as the longest of them, and as long as any lock is held.
void timed_workers_run(unsigned threads, size_t tasks, WorkerTask *run, void *context) {
    static unsigned depth;
    if (depth++ == 0) locks.count = 0;
    double start = path_clock(), longest = 0;
    for (size_t task = 0; task < tasks; task++) {
        double task_start = path_clock();
        run(context, task, 0);
        double seconds = path_clock() - task_start;
        longest = MAX(longest, seconds);
    }
    for (size_t i = 0; i < locks.count; i++) longest = MAX(longest, locks.items[i].seconds);
    if (--depth == 0 && threads > 1) shared_seconds += path_clock() - start - longest;
}

__attribute__((destructor)) static void report(void) {
    fprintf(stderr, "%f %f\n", work_clock(), path_clock());
}
