#include "vm/classfile/pool.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

struct PoolBlock {
    struct PoolBlock *next;
    char bytes[];
};

void *pool_new(Pool *pool, size_t count, size_t item_size) {
    size_t size = sizeof(struct PoolBlock) + count * item_size;
    struct PoolBlock *block = memory_new(1, size);
    block->next = __atomic_exchange_n(&pool->blocks, block, __ATOMIC_RELAXED);
    __atomic_fetch_add(&pool->bytes, size, __ATOMIC_RELAXED);
    return block->bytes;
}

void *pool_copy(Pool *pool, const void *items, size_t count, size_t item_size) {
    void *copy = pool_new(pool, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

void pool_destroy(Pool *pool) {
    for (struct PoolBlock *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *pool = (Pool){0};
}
