#include "vm/runtime/scheduler.h"

#include "vm/runtime/options.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

// In deterministic mode a turn lasts a seeded number of polls, and each poll counts as this much time.
enum { SHORTEST_TURN = 2000, LONGEST_TURN = 30000, NANOS_PER_POLL = 10 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t stopped, resumed;
    // These two are also used without the lock. Each side writes its own before it reads the other.
    _Atomic unsigned running;
    _Atomic bool stopping;
    bool follows_real_time;
    int64_t start;
    Thread *turn;
    int64_t virtual_time;
    uint64_t random;
} world = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .stopped = PTHREAD_COND_INITIALIZER,
           .resumed = PTHREAD_COND_INITIALIZER};

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

int64_t clock_uptime(void) {
    return vm_options.deterministic ? world.virtual_time : read_clock(CLOCK_MONOTONIC) - world.start;
}

int64_t clock_wall(void) {
    return vm_options.deterministic ? DETERMINISTIC_EPOCH + world.virtual_time : read_clock(CLOCK_REALTIME);
}

void clock_spend(int64_t nanoseconds) {
    if (vm_options.deterministic) world.virtual_time += nanoseconds;
}

int64_t clock_deadline(int64_t count, int64_t unit) {
    return count > NO_DEADLINE / 2 / unit ? NO_DEADLINE : clock_uptime() + MAX(count, 0) * unit;
}

void scheduler_start(void) {
    world.start = read_clock(CLOCK_MONOTONIC);
    world.random = vm_options.seed;
}

void vm_lock(void) {
    pthread_mutex_lock(&world.lock);
}

void vm_unlock(void) {
    pthread_mutex_unlock(&world.lock);
}

static void become_safe(void) {
    if (--world.running == 0 && world.stopping) pthread_cond_signal(&world.stopped);
}

static void become_running(void) {
    while (world.stopping) pthread_cond_wait(&world.resumed, &world.lock);
    world.running++;
}

static uint32_t random_below(uint32_t bound) {
    world.random = world.random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(world.random >> 33) % bound;
}

static bool is_ready(const Thread *thread) {
    return thread->woken || thread->deadline <= world.virtual_time;
}

// Wakes the threads whose descriptors are ready, and waits at most that long for one. False if none waits.
static bool wake_for_descriptors(int64_t nanoseconds) {
    static ARRAY(struct pollfd) all;
    all.count = 0;
    for (const Thread *thread = threads.first; thread; thread = thread->next)
        for (size_t i = 0; i < thread->descriptor_count; i++) ARRAY_PUSH(&all, thread->descriptors[i]);
    if (!all.count && (!nanoseconds || nanoseconds == NO_DEADLINE)) return false;
    struct timespec limit = {nanoseconds / NANOS_PER_SECOND, nanoseconds % NANOS_PER_SECOND};
    if (ppoll(all.items, all.count, nanoseconds == NO_DEADLINE ? NULL : &limit, NULL) <= 0) return true;
    size_t next = 0;
    for (Thread *thread = threads.first; thread; thread = thread->next)
        for (size_t i = 0; i < thread->descriptor_count; i++) thread->woken |= all.items[next++].revents != 0;
    return true;
}

static int64_t first_ready_time(void) {
    int64_t earliest = NO_DEADLINE;
    for (const Thread *thread = threads.first; thread; thread = thread->next)
        earliest = MIN(earliest, thread->woken ? 0 : thread->deadline);
    return earliest;
}

// Only another process can end the wait, or it may do so before the first deadline.
static void await_outside(void) {
    for (int64_t first; (first = first_ready_time()) > world.virtual_time;) {
        if (first != NO_DEADLINE && !world.follows_real_time) return;
        int64_t start = read_clock(CLOCK_MONOTONIC);
        if (!wake_for_descriptors(first == NO_DEADLINE ? first : first - world.virtual_time)) return;
        if (world.follows_real_time) world.virtual_time += read_clock(CLOCK_MONOTONIC) - start;
    }
}

// Gives the turn to a seeded choice among the ready threads. If all are waiting, time jumps to the first
// deadline.
static void pass_turn(void) {
    wake_for_descriptors(0);
    await_outside();
    int64_t earliest = first_ready_time();
    world.turn = NULL;
    if (earliest == NO_DEADLINE) return;
    world.virtual_time = MAX(world.virtual_time, earliest);
    uint32_t ready = 0;
    for (Thread *thread = threads.first; thread; thread = thread->next)
        if (is_ready(thread) && random_below(++ready) == 0) world.turn = thread;
    world.turn->quantum = SHORTEST_TURN + random_below(LONGEST_TURN - SHORTEST_TURN);
    world.turn->turn_length = world.turn->quantum;
    pthread_cond_signal(&world.turn->wakeup);
}

static void await_turn(Thread *thread) {
    while (world.turn != thread) pthread_cond_wait(&thread->wakeup, &world.lock);
}

static void end_turn(Thread *thread) {
    clock_spend((int64_t)(thread->turn_length - thread->quantum + 1) * NANOS_PER_POLL);
    pass_turn();
}

static void sleep_until(Thread *thread, int64_t deadline) {
    if (deadline == NO_DEADLINE) {
        while (!thread->woken) pthread_cond_wait(&thread->wakeup, &world.lock);
        return;
    }
    int64_t time = world.start + deadline;
    struct timespec limit = {time / NANOS_PER_SECOND, time % NANOS_PER_SECOND};
    while (!thread->woken && pthread_cond_timedwait(&thread->wakeup, &world.lock, &limit) != ETIMEDOUT) {
    }
}

void scheduler_wait(Thread *thread, int64_t deadline) {
    thread->woken = false;
    thread->deadline = deadline;
    become_safe();
    if (vm_options.deterministic) {
        end_turn(thread);
        await_turn(thread);
    } else {
        sleep_until(thread, deadline);
    }
    become_running();
}

void scheduler_wake(Thread *thread) {
    thread->woken = true;
    if (!vm_options.deterministic)
        pthread_cond_signal(&thread->wakeup);
    else if (!world.turn)
        pass_turn();
}

void scheduler_await(Thread *thread, const void *event) {
    thread->awaited = event;
    scheduler_wait(thread, NO_DEADLINE);
    thread->awaited = NULL;
}

void scheduler_announce(const void *event) {
    for (Thread *thread = threads.first; thread; thread = thread->next)
        if (thread->awaited == event) scheduler_wake(thread);
}

void scheduler_attach(Thread *thread) {
    if (vm_options.deterministic) {
        if (!world.turn) pass_turn();
        await_turn(thread);
    }
    become_running();
    __atomic_store_n(&thread->poll, vm_options.deterministic, __ATOMIC_RELAXED);
}

void scheduler_detach(Thread *thread) {
    become_safe();
    if (vm_options.deterministic) end_turn(thread);
}

// A thread keeps its turn through a system call, so that the time the call takes decides nothing. Every JNI
// function passes through these two, so they take the lock only when the world is being stopped.
void scheduler_begin_blocking(void) {
    if (--world.running || !world.stopping) return;
    vm_lock();
    pthread_cond_signal(&world.stopped);
    vm_unlock();
}

void scheduler_end_blocking(void) {
    world.running++;
    if (!world.stopping) return;
    int error = errno;
    vm_lock();
    become_safe();
    become_running();
    vm_unlock();
    errno = error;
}

void scheduler_await_descriptors(Thread *thread, const struct pollfd *descriptors, size_t count,
                                 int64_t deadline) {
    vm_lock();
    become_running();
    thread->descriptors = descriptors;
    thread->descriptor_count = count;
    scheduler_wait(thread, deadline);
    thread->descriptor_count = 0;
    become_safe();
    vm_unlock();
}

void scheduler_follow_real_time(void) {
    world.follows_real_time = true;
}

void scheduler_poll(Thread *thread) {
    vm_lock();
    if (vm_options.deterministic) {
        scheduler_wait(thread, 0);
    } else {
        become_safe();
        become_running();
    }
    vm_unlock();
}

void scheduler_yield(Thread *thread) {
    if (!vm_options.deterministic) sched_yield();
    scheduler_poll(thread);
}

void scheduler_charge(Thread *thread, size_t polls) {
    if (thread->quantum) thread->quantum -= (uint32_t)MIN(polls, thread->quantum - 1);
}

void scheduler_offer(Thread *thread) {
    scheduler_charge(thread, SHORTEST_TURN);
    if (thread->quantum <= 1 && __atomic_load_n(&thread->poll, __ATOMIC_RELAXED)) scheduler_poll(thread);
}

static void set_polls(bool poll) {
    for (Thread *thread = threads.first; thread; thread = thread->next)
        __atomic_store_n(&thread->poll, poll || vm_options.deterministic, __ATOMIC_RELAXED);
}

void world_stop(void) {
    vm_lock();
    become_safe();
    while (world.stopping) pthread_cond_wait(&world.resumed, &world.lock);
    world.stopping = true;
    set_polls(true);
    while (world.running) pthread_cond_wait(&world.stopped, &world.lock);
}

void world_resume(void) {
    world.stopping = false;
    world.running++;
    set_polls(false);
    pthread_cond_broadcast(&world.resumed);
    vm_unlock();
}
