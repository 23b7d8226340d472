#include "base/spill.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/output.h"
#include "base/recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DISK_FAILED "cannot keep working data in %s: the disk is full or failed"

enum { MOST_REGIONS = 256, SLICES_PER_LIMIT = 32, SHORTEST_PERIOD = 100000, LONGEST_PERIOD = 5000000 };
// Each tick unmaps down to this share of the limit. The rest is room for the pages that come in before the
// next.
static const double WATERMARK = 0.85;
// Below this limit, the large steps in which reading ahead makes pages resident would overshoot it.
static const uint64_t ROOM_TO_READ_AHEAD = (uint64_t)1 << 30;

typedef struct {
    char *start;
    size_t bytes;
} Region;

static struct {
    char folder[PATH_MAX], complaint[PATH_MAX + 200];
    uint64_t resident_limit;
    int resident_size; // a descriptor
    // A spin lock, since a signal handler takes it. It guards what follows.
    atomic_flag is_locked;
    Region regions[MOST_REGIONS];
    size_t count, hand, hand_offset; // as in the clock algorithm, the hand is where unmapping goes on
} spill = {.is_locked = ATOMIC_FLAG_INIT};

static _Thread_local volatile sig_atomic_t holds_lock;

static void lock(void) {
    holds_lock = true;
    while (atomic_flag_test_and_set(&spill.is_locked)) sched_yield();
}

static void unlock(void) {
    atomic_flag_clear(&spill.is_locked);
    holds_lock = false;
}

// Returns true when the hand has come round to the first region.
static bool unmap_next_slice(size_t slice) {
    if (spill.hand >= spill.count) {
        spill.hand = spill.hand_offset = 0;
        return true;
    }
    Region region = spill.regions[spill.hand];
    size_t start = MIN(spill.hand_offset, region.bytes);
    os_drop_pages(region.start + start, MIN(slice, region.bytes - start));
    spill.hand_offset = start + slice < region.bytes ? start + slice : 0;
    spill.hand += spill.hand_offset == 0;
    return false;
}

// Slices grow while they free nothing, since most of a region that is many times the limit is not mapped.
static void unmap_to_watermark(void) {
    uint64_t watermark = (uint64_t)(WATERMARK * (double)spill.resident_limit),
             resident = os_resident_bytes(spill.resident_size);
    size_t least_slice = (spill.resident_limit / SLICES_PER_LIMIT | 0xFFFF) + 1, slice = least_slice;
    for (int rounds = 0; rounds < 2 && resident > watermark;) {
        rounds += unmap_next_slice(slice);
        uint64_t before = resident;
        resident = os_resident_bytes(spill.resident_size);
        slice = resident < before || spill.hand_offset == 0 ? least_slice : 2 * slice;
    }
}

// The next tick is counted from the end of this one, so the thread always gets on with its work.
static void arm_timer(void) {
    // A thread maps a few dozen bytes in a nanosecond at most.
    long period = (long)MIN(MAX(spill.resident_limit / 1024, SHORTEST_PERIOD), LONGEST_PERIOD);
    os_arm_timer(period);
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
    if (spill.resident_limit == 0) return;
    os_create_timer(tick);
    arm_timer();
}

void spill_leave_thread(void) {
    os_delete_timer();
}

void spill_configure(const char *folder, uint64_t resident_limit) {
    snprintf(spill.folder, sizeof spill.folder, "%s", folder);
    snprintf(spill.complaint, sizeof spill.complaint, "%s: " DISK_FAILED "; --index FILE chooses another\n",
             os_program_name(), folder);
    if (resident_limit == 0 || spill.resident_limit) return;
    spill.resident_limit = resident_limit;
    spill.resident_size = os_open_resident_size();
    spill_enter_thread();
}

_Noreturn static void give_up(int signal_number) {
    (void)signal_number;
    ssize_t ignored = write(STDERR_FILENO, spill.complaint, strlen(spill.complaint));
    (void)ignored;
    _exit(ERROR_ENVIRONMENT);
}

// A full disk shows as SIGBUS when a page of a sparse file is first written. Nothing can recover from that,
// so a caller that must recover gets all its blocks at once.
static int create_file(size_t bytes) {
    int descriptor = output_scratch_file(spill.folder);
    if (!recovery_is_active()) {
        if (descriptor < 0 || ftruncate(descriptor, (off_t)bytes) != 0) give_up(0);
        signal(SIGBUS, give_up);
    } else if (descriptor < 0 || posix_fallocate(descriptor, 0, (off_t)bytes) != 0) {
        if (descriptor >= 0) close(descriptor);
        Error cause;
        error_environment(&cause, "out of memory, and " DISK_FAILED, spill.folder);
        recovery_fail(&cause);
    }
    return descriptor;
}

void *spill_map(size_t bytes, bool reads_ahead) {
    int descriptor = create_file(bytes);
    char *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (mapping == MAP_FAILED) memory_exhausted(bytes);
    if (!reads_ahead || (spill.resident_limit && spill.resident_limit < ROOM_TO_READ_AHEAD))
        posix_madvise(mapping, bytes, POSIX_MADV_RANDOM);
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
