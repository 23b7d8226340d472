// What the machine, and the container around the process, can spare.
#pragma once

#include <stdint.h>

// The bytes that this process could still take without anything being killed for it.
uint64_t machine_free_memory(void);
// The bytes that could still be written in the folder. Where its files lie in memory, that is half of the
// above.
uint64_t machine_free_disk(const char *folder);
// The processors that this process may run on, or fewer if its container has the time of fewer.
unsigned machine_processors(void);

// The same, with /proc and /sys looked for under `root`.
uint64_t machine_free_memory_under(const char *root);
unsigned machine_processors_under(const char *root);
