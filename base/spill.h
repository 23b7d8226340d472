// Memory that lives in nameless files, for when there is more data than the process may keep resident.
//
// The kernel can always take such pages back, so they never get a process killed. To keep a stated resident
// size as well, a timer interrupts each working thread, which then unmaps pages itself if there are too many;
// they return from the file when touched. A separate watching thread would fall behind on a busy machine.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// With a `resident_limit` of 0 the kernel alone decides what stays resident. Call it while no other thread
// runs.
void spill_configure(const char *folder, uint64_t resident_limit);
// Every other thread that touches spilled memory does so between these.
void spill_enter_thread(void);
void spill_leave_thread(void);

// Zeroed. When the disk fails or fills up, now or on a later touch, the process says so and exits with
// status 3. Under recovery_run() the disk's room is taken at once, and a failure goes there.
void *spill_map(size_t bytes, bool reads_ahead);
void spill_unmap(void *mapping, size_t bytes);
