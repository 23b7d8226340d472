// Large flat arrays, straight from the kernel: zeroed, on huge pages, and costing nothing until touched.
// Reserving an upper bound is therefore cheap, and freeing lowers the resident size at once.
#pragma once

#include <stddef.h>
#include <stdint.h>

// From now on, arrays that would not fit in the machine's free memory, or under `resident_limit` unless that
// is 0, are kept in files in `folder`.
void pages_set_limit(uint64_t resident_limit, const char *folder);

void *pages_new(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
// Gives back the memory between two offsets, whose contents are not needed again.
void pages_release(void *pages, size_t start, size_t end);
// Accepts NULL.
void pages_free(void *pages);

// Frees the array and forgets it.
#define PAGES_DROP(pointer) (pages_free(pointer), (void)((pointer) = NULL))
