// Memory outside the heap. Its addresses end up in Java fields, and so in dumps. In deterministic mode, where
// only one thread runs at a time, it therefore comes from a fixed range, in powers of two with a free list
// each.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <sys/mman.h>

typedef struct Block {
    size_t order;
    struct Block *next;
} Block;

enum { SMALLEST_ORDER = 12, ORDERS = 40 };

static Block *free_blocks[ORDERS];
static Map blocks; // By the address that they give out.

void *native_memory_hint(size_t size) {
    static uintptr_t next = (uintptr_t)0x2000 << 32;
    if (!vm_options.deterministic) return NULL;
    uintptr_t start = next;
    next += round_up(size, 2 << 20);
    return (void *)start;
}

static Block *take_block(size_t size) {
    size_t order = SMALLEST_ORDER;
    while (order < ORDERS && ((size_t)1 << order) - sizeof(Block) < size) order++;
    if (order == ORDERS) return NULL;
    Block *block = free_blocks[order];
    if (block) {
        free_blocks[order] = block->next;
        return block;
    }
    size = (size_t)1 << order;
    block = mmap(native_memory_hint(size), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return NULL;
    block->order = order;
    map_put(&blocks, (uintptr_t)(block + 1), true);
    return block;
}

void *native_memory_resize(void *memory, size_t size) {
    if (memory ? !map_has(&blocks, (uintptr_t)memory) : !vm_options.deterministic)
        return realloc(memory, size);
    Block *block = take_block(size);
    if (!block) return NULL;
    if (memory)
        memcpy(block + 1, memory, MIN(size, ((size_t)1 << ((Block *)memory - 1)->order) - sizeof(Block)));
    native_memory_free(memory);
    return block + 1;
}

void native_memory_free(void *memory) {
    if (!map_has(&blocks, (uintptr_t)memory)) {
        free(memory);
        return;
    }
    Block *block = (Block *)memory - 1;
    block->next = free_blocks[block->order];
    free_blocks[block->order] = block;
}
