// What the machine, and the container around the process, can spare.
#pragma once

#include <stdint.h>
#include <sys/types.h>

// The bytes that this process could still take without anything being killed for it.
uint64_t machine_free_memory(void);
// The bytes that could still be written in the folder. Where its files lie in memory, that is half of the
// above.
uint64_t machine_free_disk(const char *folder);
// The processors that this process may run on, or fewer if its container has the time of fewer.
unsigned machine_processors(void);

// Of the control group with the tightest memory limit around a process. All is 0 if none has one.
typedef struct {
    uint64_t limit, charged;
    uint64_t cache; // the part of the charge that the kernel can take back
    uint64_t kills; // processes that were killed for the limit
} GroupMemory;

// The process may be in another container.
GroupMemory machine_group_memory(pid_t pid);

// The same, with /proc and /sys looked for under `root`.
uint64_t machine_free_memory_under(const char *root);
unsigned machine_processors_under(const char *root);
GroupMemory machine_group_memory_under(const char *root, pid_t pid);
