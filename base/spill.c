#include "base/spill.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MOST_REGIONS = 256, SLICES_PER_LIMIT = 32, SHORTEST_PERIOD = 100000, LONGEST_PERIOD = 5000000 };
// What lies above this share of the limit is for the pages that come in between two ticks.
static const double WATERMARK = 0.85;
// Below this limit, the large steps in which reading ahead makes pages resident would overshoot it.
static const uint64_t ROOM_TO_READ_AHEAD = (uint64_t)1 << 30;

typedef struct {
    char *start;
    size_t bytes;
} Region;

static struct {
    char folder[PATH_MAX], complaint[PATH_MAX + 200];
    uint64_t resident_limit, page_bytes;
    int statm;
    // A spin lock, since a signal handler takes it. It guards what follows.
    atomic_flag is_locked;
    Region regions[MOST_REGIONS];
    size_t count, hand, hand_offset; // the hand is where unmapping goes on, round and round
} spill = {.is_locked = ATOMIC_FLAG_INIT};

static _Thread_local timer_t timer;
static _Thread_local volatile sig_atomic_t has_timer, holds_lock;

static void lock(void) {
    holds_lock = true;
    while (atomic_flag_test_and_set(&spill.is_locked)) sched_yield();
}

static void unlock(void) {
    atomic_flag_clear(&spill.is_locked);
    holds_lock = false;
}

static uint64_t resident_bytes(void) {
    char text[128] = {0};
    const char *digit = pread(spill.statm, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    uint64_t pages = 0;
    while (digit && *++digit >= '0') pages = pages * 10 + (uint64_t)(*digit - '0');
    return pages * spill.page_bytes;
}

// Returns true when the hand has come round to the first region.
static bool unmap_next_slice(size_t slice) {
    if (spill.hand >= spill.count) {
        spill.hand = spill.hand_offset = 0;
        return true;
    }
    Region region = spill.regions[spill.hand];
    size_t start = MIN(spill.hand_offset, region.bytes);
    madvise(region.start + start, MIN(slice, region.bytes - start), MADV_DONTNEED);
    spill.hand_offset = start + slice < region.bytes ? start + slice : 0;
    spill.hand += spill.hand_offset == 0;
    return false;
}

// Slices grow while they free nothing, since most of a region that is many times the limit is not mapped.
static void unmap_to_watermark(void) {
    uint64_t watermark = (uint64_t)(WATERMARK * (double)spill.resident_limit), resident = resident_bytes();
    size_t least_slice = (spill.resident_limit / SLICES_PER_LIMIT | 0xFFFF) + 1, slice = least_slice;
    for (int rounds = 0; rounds < 2 && resident > watermark;) {
        rounds += unmap_next_slice(slice);
        uint64_t before = resident;
        resident = resident_bytes();
        slice = resident < before || spill.hand_offset == 0 ? least_slice : 2 * slice;
    }
}

// The next tick is counted from the end of this one, so the thread always gets on with its work.
static void arm_timer(void) {
    // A thread maps a few dozen bytes in a nanosecond at most.
    long period = (long)MIN(MAX(spill.resident_limit / 1024, SHORTEST_PERIOD), LONGEST_PERIOD);
    if (has_timer) timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = period}, NULL);
}

static void tick(int signal_number) {
    (void)signal_number;
    int saved = errno;
    if (!holds_lock) {
        lock();
        if (spill.count > 0) unmap_to_watermark();
        unlock();
    }
    arm_timer();
    errno = saved;
}

void spill_enter_thread(void) {
    if (spill.resident_limit == 0 || has_timer) return;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    has_timer = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    arm_timer();
}

void spill_leave_thread(void) {
    if (!has_timer) return;
    has_timer = false;
    timer_delete(timer);
}

void spill_configure(const char *folder, uint64_t resident_limit) {
    snprintf(spill.folder, sizeof spill.folder, "%s", folder);
    snprintf(spill.complaint, sizeof spill.complaint,
             "%s: cannot keep working data in %s: the disk is full or failed; --index FILE chooses another\n",
             program_invocation_short_name, folder);
    if (resident_limit == 0 || spill.resident_limit) return;
    spill.resident_limit = resident_limit;
    spill.page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    spill.statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    spill_enter_thread();
}

_Noreturn static void give_up(int signal_number) {
    (void)signal_number;
    ssize_t ignored = write(STDERR_FILENO, spill.complaint, strlen(spill.complaint));
    (void)ignored;
    _exit(ERROR_ENVIRONMENT);
}

void *spill_map(size_t bytes, bool reads_ahead) {
    int descriptor = output_scratch_file(spill.folder);
    if (descriptor < 0 || ftruncate(descriptor, (off_t)bytes) != 0) give_up(0);
    char *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (mapping == MAP_FAILED) memory_exhausted(bytes);
    signal(SIGBUS, give_up);
    if (!reads_ahead || (spill.resident_limit && spill.resident_limit < ROOM_TO_READ_AHEAD))
        madvise(mapping, bytes, MADV_RANDOM);
    lock();
    if (spill.count < MOST_REGIONS) spill.regions[spill.count++] = (Region){mapping, bytes};
    unlock();
    return mapping;
}

void spill_unmap(void *mapping, size_t bytes) {
    lock();
    for (size_t i = 0; i < spill.count; i++)
        if (spill.regions[i].start == mapping) spill.regions[i] = spill.regions[--spill.count];
    unlock();
    munmap(mapping, bytes);
}
