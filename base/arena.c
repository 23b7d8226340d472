#include "base/arena.h"

#include "base/memory.h"
#include "base/pages.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 64 * 1024, ALIGNMENT = 8 };

struct ArenaBlock {
    ArenaBlock *previous;
    char bytes[];
};

static char *add_block(Arena *arena, size_t bytes) {
    ArenaBlock *block = pages_new_on_heap(1, sizeof *block + bytes);
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_new(Arena *arena, size_t count, size_t item_size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes) || bytes > SIZE_MAX / 2) memory_exhausted(SIZE_MAX);
    bytes = (MAX(bytes, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > BLOCK_BYTES / 4) return add_block(arena, bytes);
    if (bytes > arena->room) {
        // Blocks grow, since only large ones can be kept in files.
        arena->room = MAX(arena->bytes / 2, BLOCK_BYTES);
        arena->next = add_block(arena, arena->room);
        arena->bytes += arena->room;
    }
    char *memory = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = arena_new(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

char *arena_text(Arena *arena, const char *text) {
    return arena_text_of(arena, text, strlen(text));
}

char *arena_text_of(Arena *arena, const char *text, size_t length) {
    char *copy = arena_new(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = arena_new(arena, size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_destroy(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *previous = arena->blocks->previous;
        pages_free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (Arena){0};
}
