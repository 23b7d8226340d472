// Large flat arrays, straight from the kernel: zeroed, on huge pages, and costing nothing until touched.
// Reserving an upper bound is therefore cheap, and freeing lowers the resident size at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// From now on, arrays that would not fit in the machine's `free_memory`, or under `resident_limit` unless
// that is 0, are kept in files in `folder`.
void pages_set_limit(uint64_t free_memory, uint64_t resident_limit, const char *folder);

// How many of the wanted threads have room for their buffers under that limit.
unsigned pages_most_threads(unsigned wanted);

void *pages_new(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
// For an array that is written in order, or nearly. Such an array loses least by lying in a file, so it
// leaves most of the memory to the others.
void *pages_new_in_order(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
// For maps and arenas, which are seldom large. It comes from the C heap unless a `resident_limit` was stated.
void *pages_new_on_heap(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
// For an array of which much is never touched, or not at the same time. It has small pages.
void *pages_new_sparse(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
// Whether new arrays of this size in all would stay in memory.
bool pages_have_room(uint64_t bytes);
// Gives back the memory between two offsets of an array in order or a sparse one. Its contents there are
// lost.
void pages_release(void *pages, size_t start, size_t end);
// The same where nothing before `start` is needed either, so that many short steps add up.
void pages_release_behind(void *pages, size_t start, size_t end);
// Accepts NULL.
void pages_free(void *pages);

// Frees the array and forgets it.
#define PAGES_DROP(pointer) (pages_free(pointer), (void)((pointer) = NULL))
