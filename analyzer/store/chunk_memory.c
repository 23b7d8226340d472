#include "analyzer/store/chunk_memory.h"

#include "base/bits.h"
#include "base/pages.h"

enum { FIRST_BLOCK = 512 << 10, BLOCK_STEP = 2 << 20 };

uint8_t *chunk_memory_take(ChunkMemory *memory, size_t size) {
    if (size > memory->room) {
        size_t room = memory->bytes ? round_up(memory->bytes / 2, BLOCK_STEP) : FIRST_BLOCK;
        uint8_t *block = pages_new(room, 1);
        ARRAY_PUSH(&memory->blocks, block);
        memory->next = block;
        memory->room = room;
        memory->bytes += room;
    }
    memory->chunks++;
    memory->room -= size;
    memory->next += size;
    return memory->next - size;
}

void chunk_memory_give_back(ChunkMemory *memory, size_t chunks) {
    if ((memory->chunks -= chunks) > 0) return;
    for (size_t i = 0; i < memory->blocks.count; i++) pages_free(memory->blocks.items[i]);
    free(memory->blocks.items);
    *memory = (ChunkMemory){0};
}
