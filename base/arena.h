// An arena owns things that die together. `{0}` is an empty one. It is not shared between threads.
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t room, bytes; // what is left at `next`, and all the room there has been
} Arena;

// Zeroed memory for `count` items, aligned for any scalar.
void *arena_new(Arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size);
char *arena_text(Arena *arena, const char *text);
// Copies `length` bytes and ends them with a NUL.
char *arena_text_of(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_format_list(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void arena_destroy(Arena *arena);
