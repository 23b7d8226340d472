// The memory of one class, freed when the class is unloaded. Unlike an Arena it costs nothing when nearly
// empty, knows its size, and may be shared between threads. `{0}` is an empty one.
#pragma once

#include <stddef.h>

typedef struct {
    struct PoolBlock *blocks;
    size_t bytes;
} Pool;

// Zeroed memory for `count` items.
void *pool_new(Pool *pool, size_t count, size_t item_size) __attribute__((returns_nonnull));
void *pool_copy(Pool *pool, const void *items, size_t count, size_t item_size);
void pool_destroy(Pool *pool);
