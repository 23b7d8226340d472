// Where the columns of one store keep the chunks that they have loaded. They fill the same blocks, so that
// even a few megabytes lie in huge pages. `{0}` is an empty one, and the store's lock guards it.
#pragma once

#include "base/memory.h"

#include <stdint.h>

typedef struct {
    ARRAY(uint8_t *) blocks;
    uint8_t *next;
    size_t room, bytes;
    size_t chunks; // that are in use
} ChunkMemory;

uint8_t *chunk_memory_take(ChunkMemory *memory, size_t size);
// The blocks are freed when the last chunk is given back.
void chunk_memory_give_back(ChunkMemory *memory, size_t chunks);
